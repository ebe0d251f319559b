"""Drafts that a mail program opens: with a feedback page, or with a link to the site."""

import re
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP

from autograder.lms.summaries import score_summary
from autograder.model import Person, Standing
from autograder.notes import printable

DRAFT_HEADER = "X-Pokergrade"  # tells our drafts from other mail in their folder
_ADDRESS = re.compile(r"[\w!#$%&'*+/^`{|}~-]+(\.[\w!#$%&'*+/^`{|}~-]+)*@[\w-]+(\.[\w-]+)+", re.ASCII)


def is_address(text: str) -> bool:
    """Whether the text is one plain email address, which is safe to put into a header."""
    return bool(_ADDRESS.fullmatch(text))


def as_mail(assignment: str, standing: Standing, address: str, page: bytes) -> bytes:
    """An .eml file with the student's score in its text, and their page attached. `address` may be empty."""
    score = "" if standing.score is None else f"{score_summary(standing)}\n\n"
    text = f"{score}Your feedback on {assignment} is attached.\n"
    message = _draft("feedback", standing.person, address, f"Feedback on {assignment}", text)
    message.add_attachment(page, "text", "html", filename=f"{assignment}.html", params={"charset": "utf-8"})
    return message.as_bytes()


def is_feedback_draft(eml: bytes) -> bool:
    """Whether `as_mail` wrote this .eml file."""
    return eml.startswith(f"{DRAFT_HEADER}: feedback".encode())


def invitation_mail(person: Person, link: str) -> bytes:
    """An .eml file with a student's link to the site."""
    text = (
        f"This link opens your assignments. You hand them in there, and read your feedback.\n\n{link}\n\n"
        "It works for the whole term. Keep it to yourself: whoever has it can act in your name.\n"
    )
    address = person.email if is_address(person.email) else ""
    return _draft("link", person, address, "Your link for handing in assignments", text).as_bytes()


def _draft(kind: str, person: Person, address: str, subject: str, text: str) -> EmailMessage:
    name = printable(" ".join(person.name.split()))
    message = EmailMessage(SMTP)
    message[DRAFT_HEADER] = kind
    message["X-Unsent"] = "1"  # so that it opens as a draft
    if address:
        # In a header, "=?" would start an encoded word.
        message["To"] = Address(name.replace("=?", "= ?"), addr_spec=address)
    message["Subject"] = subject
    greeting = f"Hello {name}".rstrip()
    message.set_content(f"{greeting},\n\n{text}", cte="8bit")  # which leaves a link in one piece
    return message
