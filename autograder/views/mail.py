"""A feedback page as a draft that a mail program opens."""

import re
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP

from autograder.lms.worksheets import summary
from autograder.model import Standing
from autograder.notes import printable

MARK = "X-Pokergrade"  # tells our drafts from other mail in their folder
_ADDRESS = re.compile(r"[\w!#$%&'*+/^`{|}~-]+(\.[\w!#$%&'*+/^`{|}~-]+)*@[\w-]+(\.[\w-]+)+", re.ASCII)


def is_address(text: str) -> bool:
    return bool(_ADDRESS.fullmatch(text))


def as_mail(assignment: str, standing: Standing, address: str, page: bytes) -> bytes:
    name, message = printable(" ".join(standing.person.name.split())), EmailMessage(SMTP)
    message[MARK], message["X-Unsent"] = "feedback", "1"
    if address:
        message["To"] = Address(name.replace("=?", "= ?"), addr_spec=address)
    message["Subject"] = f"Feedback on {assignment}"
    score = "" if standing.score is None else f"{summary(standing)}\n\n"
    message.set_content(
        f"Hello {name}".rstrip() + f",\n\n{score}Your feedback on {assignment} is attached.\n"
    )
    message.add_attachment(page, "text", "html", filename=f"{assignment}.html", params={"charset": "utf-8"})
    return message.as_bytes()
