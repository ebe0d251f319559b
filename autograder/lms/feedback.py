"""`FeedbackFormat`: how one LMS takes the feedback pages back, as a zip with a file for each student."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from pathlib import Path

from autograder.course import CourseFolder
from autograder.roster.accounts import Account
from autograder.roster.class_record import ClassRecord


class FeedbackFormat(ABC):
    """The zip that `feedback --to` writes for one system. Only `file_name` has to be written."""

    # Follows "This will not reach ...": why a student may get no file, and what to do about it.
    unreached_advice = "The LMS takes feedback only for those who handed in there."

    # Whether the page must go as a notebook, and not as HTML.
    needs_notebook = False

    # Whether the system may show one member's file to their whole group. If so, the file shows the group's
    # score, and nothing that is that member's alone. A file for a team's own folder is always shared.
    member_file_reaches_group = True

    @abstractmethod
    def file_name(self, account: Account, folder: Path, page_name: str) -> str | None:
        """Say where in the zip a page must lie to reach `account`, or return None if it cannot.

        `folder` is theirs in submitted/, and does not exist if they sent nothing. `page_name` is the name
        that the student should see, such as "whowin.html".
        """

    def file_content(self, name: str, page: bytes) -> bytes:
        """Return the bytes of the file that `file_name` called `name`."""
        return page

    def recipients(self, accounts: dict[str, Account], team_folders: Collection[str]) -> dict[str, Account]:
        """Choose who gets a file, from this system's accounts of students and of teams, by folder id."""
        return accounts

    def after_packing(self, course: CourseFolder, assignment: str, record: ClassRecord) -> list[str]:
        """Remember what a later upload must know of the zip that was just written. Return any messages."""
        return []
