"""What there is to say about a submission, to whom, and whether a person must look."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

# Control characters drive a terminal, and direction marks reorder what it shows.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
SLOW = "slow"  # the code of the note on work that lost points only to the time limit
CARRIED = "carried_forward"  # of the note on a question that also ran with an earlier function replaced


class Audience(StrEnum):
    STUDENT = "student"  # and staff
    STAFF = "staff"


@dataclass(frozen=True)
class Note:
    code: str  # its kind. Resolutions are stored under it, so it never changes.
    text: str
    audience: Audience = Audience.STUDENT
    needs_person: bool = False
    advice: str = ""  # for staff alone, whoever may read the text
    subject: str = ""  # tells it from other notes of its kind, as a question's key does
    basis: str = ""  # a digest of the work that it is about, if that is not the whole submission
    resolution: str = ""  # for staff alone: who closed it, when and why

    @property
    def is_open(self) -> bool:
        return self.needs_person and not self.resolution

    @property
    def for_student(self) -> bool:
        return self.audience is Audience.STUDENT

    @property
    def words(self) -> str:
        return f"{self.text} {self.advice}".rstrip()

    def __str__(self) -> str:
        """As staff read it."""
        return f"{self.words} {self.resolution}".rstrip()


class Notes(list[Note]):
    """Notes as they are gathered. `more` are further fields of Note."""

    def note(self, code: str, text: str, **more: Any) -> None:
        if (note := Note(code, text, **more)) not in self:
            self.append(note)

    def flag_for_review(self, code: str, text: str, **more: Any) -> None:
        """A person must look: the score may be wrong."""
        self.note(code, text, needs_person=True, **more)


def listed(names: Iterable[str], most: int = 5) -> str:
    unique = list(dict.fromkeys(names))
    return ", ".join(unique[:most]) + (f" and {len(unique) - most} more" if len(unique) > most else "")


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)
