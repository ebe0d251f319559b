"""A feedback page as a draft that a mail program opens."""

import re
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP

from autograder.lms.summaries import score_summary
from autograder.model import Standing
from autograder.notes import printable

DRAFT_HEADER = "X-Pokergrade"  # tells our drafts from other mail in their folder
_ADDRESS = re.compile(r"[\w!#$%&'*+/^`{|}~-]+(\.[\w!#$%&'*+/^`{|}~-]+)*@[\w-]+(\.[\w-]+)+", re.ASCII)


def is_address(text: str) -> bool:
    """Whether the text is one plain email address, which is safe to put into a header."""
    return bool(_ADDRESS.fullmatch(text))


def as_mail(assignment: str, standing: Standing, address: str, page: bytes) -> bytes:
    """An .eml file with the student's score in its text, and their page attached. `address` may be empty."""
    name = printable(" ".join(standing.person.name.split()))
    message = EmailMessage(SMTP)
    message[DRAFT_HEADER] = "feedback"
    message["X-Unsent"] = "1"  # so that it opens as a draft
    if address:
        # In a header, "=?" would start an encoded word.
        message["To"] = Address(name.replace("=?", "= ?"), addr_spec=address)
    message["Subject"] = f"Feedback on {assignment}"
    greeting = f"Hello {name}".rstrip()
    score = "" if standing.score is None else f"{score_summary(standing)}\n\n"
    message.set_content(f"{greeting},\n\n{score}Your feedback on {assignment} is attached.\n")
    message.add_attachment(page, "text", "html", filename=f"{assignment}.html", params={"charset": "utf-8"})
    return message.as_bytes()
