"""The zip that Canvas takes as "Re-Upload Submissions"."""

from pathlib import Path

from autograder.files import zip_bytes
from autograder.lms.canvas.migration import read_migrated_receipt
from autograder.lms.feedback import FeedbackFormat
from autograder.lms.unpacking import is_zip
from autograder.roster.accounts import Account


class CanvasFeedback(FeedbackFormat):
    """A file for each student, named by their user id and one of their attachments.

    Canvas hands it over under that attachment's name. So the page goes as a notebook, and in a zip of its own
    to whoever sent a zip.
    """

    unreached_advice = "Canvas needs a notebook or zip that the student sent it. If they did, collect again."
    needs_notebook = True

    def file_name(self, account: Account, folder: Path, page_name: str) -> str | None:
        attachment_id, _, attachment_name = read_migrated_receipt(folder).attachment.partition("_")
        is_anonymous = not account.key.isdigit()
        if not attachment_id or is_anonymous:
            return None
        ending = "zip" if is_zip(attachment_name) else "ipynb"
        return f"student_{account.key}_{attachment_id}_feedback.{ending}"

    def file_content(self, name: str, page: bytes) -> bytes:
        return zip_bytes({"feedback.ipynb": page}) if is_zip(name) else page
