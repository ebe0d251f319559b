"""Students' links, written out for staff to send: as a table for a mail merge, or as drafts of mail."""

from collections.abc import Iterable
from pathlib import Path

from autograder.files import write_atomically
from autograder.model import Person
from autograder.roster.links import LinkedStudent
from autograder.spreadsheets import csv_text
from autograder.views.mail import invitation_mail, is_address


class Invitations(dict[Person, str]):
    """Each student's link. Its `str` is the CSV that `links` prints."""

    @classmethod
    def of(cls, students: Iterable[LinkedStudent], address: str) -> "Invitations":
        """Make the links to the site at `address`. A student whose link is revoked has none."""
        return cls(
            {student.person: f"{address}/?token={student.token}" for student in students if student.token}
        )

    def __str__(self) -> str:
        rows = [[person.id, person.name, person.email, link] for person, link in self.items()]
        return csv_text([["student", "name", "email", "link"], *rows])

    @property
    def without_address(self) -> list[Person]:
        return [person for person in self if not is_address(person.email)]

    def drafts(self) -> dict[str, bytes]:
        """Make a draft of mail for each student, by file name."""
        return {f"{person.id}.eml": invitation_mail(person, link) for person, link in self.items()}

    def write_drafts(self, folder: Path) -> None:
        """Write the drafts so that only their owner can read them, since each holds a token."""
        for name, draft in self.drafts().items():
            write_atomically(folder / name, draft, private=True)
