"""What there is to say about a submission, to whom, and whether a person must look."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

# Control characters drive a terminal, and direction marks reorder what it shows.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
SLOW = "slow"  # the code of the note on work that lost points only to the time limit
CARRIED = "carried_forward"  # of the note on a question that also ran with the reference's earlier answers
SECOND_OPINION = "second_opinion"  # of the note on a test that one process scores otherwise


class Audience(StrEnum):
    """Who may read a note."""

    STUDENT = "student"  # and staff
    STAFF = "staff"


@dataclass(frozen=True)
class Note:
    """One remark on a submission. It is data: no code looks at its words."""

    code: str  # its kind. Resolutions are stored under it, so it never changes.
    text: str
    audience: Audience = Audience.STUDENT
    needs_person: bool = False
    advice: str = ""  # for staff alone, whoever may read the text
    subject: str = ""  # tells it from other notes of its kind, as a question's key does
    basis: str = ""  # a digest of the work that it is about, if that is not the whole submission
    resolution: str = ""  # for staff alone: who closed it, when and why
    other_score: float | None = None  # that staff may give the test `subject` in place of its own

    @property
    def is_open(self) -> bool:
        """Whether a person must look, and has not yet. That makes the submission's status `review`."""
        return self.needs_person and not self.resolution

    @property
    def for_student(self) -> bool:
        return self.audience is Audience.STUDENT

    @property
    def words(self) -> str:
        """The text and the advice."""
        return f"{self.text} {self.advice}".rstrip()

    def __str__(self) -> str:
        """The note as staff read it, with any resolution."""
        return f"{self.words} {self.resolution}".rstrip()


# On unreadable work that staff have resolved with 0. Gradebooks hold a digest of its code.
GIVEN_ZERO = Note("given_zero", "Since nothing could be graded, staff gave this work 0.")


class Notes(list[Note]):
    """Notes as they are gathered. `more` are further fields of Note."""

    def note(self, code: str, text: str, **more: Any) -> None:
        """Add a note, unless the very same is there."""
        note = Note(code, text, **more)
        if note not in self:
            self.append(note)

    def has(self, code: str, subject: str) -> bool:
        """Whether there is a note of this kind on this subject, whatever its words."""
        return any(note.code == code and note.subject == subject for note in self)

    def flag_for_review(self, code: str, text: str, **more: Any) -> None:
        """Add a note that a person must look at, since the score may be wrong."""
        self.note(code, text, needs_person=True, **more)


def listed(names: Iterable[str], most: int = 5) -> str:
    """Names for a sentence, each once, with a count of any beyond the first `most`."""
    unique = list(dict.fromkeys(names))
    text = ", ".join(unique[:most])
    if len(unique) > most:
        text += f" and {len(unique) - most} more"
    return text


def printable(text: str) -> str:
    """A text that is safe to print: characters that could drive a terminal are written as escapes."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)
