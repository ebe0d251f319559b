"""What grading found: a part for each score box, a result for each question, and a student's standing."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from autograder.model.submission import Person
from autograder.notes import GIVEN_ZERO, Note

Output = dict[str, Any]  # one entry of a code cell's `outputs`, in the notebook format
NO_ANSWER = "No answer was found for this question."


class Status(StrEnum):
    """Where a student's work on one assignment stands."""

    GRADED = "graded"
    REVIEW = "review"
    UNREADABLE = "unreadable"
    MISSING = "missing"
    UNGRADED = "ungraded"  # handed in, or changed, since `grade` last ran
    EXCUSED = "excused"


class Verdict(StrEnum):
    """What became of one test or question."""

    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"
    TIMEOUT = "timeout"
    BLANK = "blank"
    MANUAL = "manual"


class Credit(StrEnum):
    """How a question counts, where that is not as usual."""

    DROPPED = "dropped"  # it is out of the score and out of the maximum
    EVERYONE = "everyone"  # all who handed in get full marks
    BONUS = "bonus"  # it is out of the maximum, and its points come on top


_FAILURES = (Verdict.TIMEOUT, Verdict.ERROR, Verdict.FAILED)  # worst first


@dataclass(frozen=True)
class RubricItem:
    """One thing that a marker can tick, and the points that it adds or takes away."""

    id: str
    text: str  # students who get it read it
    points: float
    # A private item is kept from those who miss it. Stored items without this field were promised that.
    is_private: bool = field(default=True, compare=False, repr=False)


@dataclass(frozen=True)
class Part:
    """One score box: a test, a written answer or a task."""

    grade_id: str
    title: str
    points: float
    score: float | None  # None until a person marks it
    verdict: Verdict
    message: str = ""
    cause: str = ""  # of an error or a timeout: the exception's type, or why the code was stopped
    overruled: float | None = None  # what a test gave, where staff gave another score
    extra_credit: float = 0.0  # `score` includes it
    rubric: tuple[RubricItem, ...] = ()  # the items behind a mark
    missed: tuple[RubricItem, ...] = ()  # those that would have earned more, as far as the student may know

    @property
    def raised_exception(self) -> bool:
        """Whether `cause` is the name of an exception. The reason for a stop is a phrase."""
        return self.cause.isidentifier()


@dataclass(frozen=True)
class QuestionResult:
    """The score boxes of one question."""

    key: str
    notebook: str
    grade_id: str
    parts: tuple[Part, ...]
    blank: bool = False
    comment: str = ""  # given by hand
    heading: str = ""  # its number and title in the hand-out, if it has any
    credit: Credit | None = None  # only a standing's questions have one

    @property
    def title(self) -> str:
        """What a student's page heads it with."""
        return self.heading or self.key

    @property
    def label(self) -> str:
        """What a sentence for a student calls it, such as "Question 2"."""
        number, _, _ = self.title.partition(": ")
        return number

    @property
    def cell(self) -> tuple[str, str]:
        """The question's answer cell, as the gradebook knows it."""
        return self.notebook, self.grade_id

    @property
    def subjects(self) -> set[str]:
        """The subjects of the notes that are about it: its key, and the ids of its cells."""
        return {self.key, self.grade_id, *(part.grade_id for part in self.parts)}

    @property
    def points(self) -> float:
        """What the source gives for it, whatever its credit."""
        return round(sum((part.points for part in self.parts), 0.0), 6)

    @property
    def merited(self) -> float:
        """What the answer has been given so far, whatever the question's credit."""
        return round(sum((part.score or 0.0 for part in self.parts), 0.0), 6)

    @property
    def is_marked(self) -> bool:
        """Whether every part has a score."""
        return all(part.score is not None for part in self.parts)

    @property
    def answer_counts(self) -> bool:
        """Whether the points depend on the answer."""
        return self.credit not in (Credit.DROPPED, Credit.EVERYONE)

    @property
    def max_score(self) -> float:
        return 0.0 if self.credit is Credit.DROPPED else self.points

    @property
    def earned(self) -> float:
        """The points that count so far, with nothing for what is not marked yet."""
        if self.credit is Credit.DROPPED:
            return 0.0
        if self.credit is Credit.EVERYONE:
            return round(self.points + sum(part.extra_credit for part in self.parts), 6)
        return self.merited

    @property
    def score(self) -> float | None:
        """The points that count, or None while they wait for a mark."""
        return self.earned if self.is_marked or not self.answer_counts else None

    @property
    def failed(self) -> list[Part]:
        """The tests that did not pass, whether or not they carry points."""
        return [part for part in self.parts if part.verdict in _FAILURES]

    @property
    def lost_points(self) -> bool:
        """Whether a test that it has failed has cost it points."""
        return any((part.score or 0.0) < part.points for part in self.failed)

    @property
    def is_wrong(self) -> bool:
        """Whether it was left blank, or has failed a test that carries points, even at no cost."""
        return any(part.points for part in self.failed) or self.verdict is Verdict.BLANK

    @property
    def verdict(self) -> Verdict:
        """One verdict for all the parts.

        With full marks it is a pass, whatever a test without points says.
        """
        if self.blank and not self.merited:
            return Verdict.BLANK
        verdicts = {part.verdict for part in self.parts}
        if Verdict.MANUAL in verdicts:
            return Verdict.MANUAL
        if self.merited >= self.points > 0:
            return Verdict.PASSED
        return next((verdict for verdict in _FAILURES if verdict in verdicts), Verdict.PASSED)

    @property
    def message(self) -> str:
        """What the student reads: the message of each part, once."""
        if self.verdict is Verdict.BLANK:
            return NO_ANSWER
        return "\n".join(dict.fromkeys(part.message for part in self.parts if part.message))


def has_lost(questions: Iterable[QuestionResult]) -> bool:
    """Whether a test has failed an answer."""
    return any(question.failed and not question.blank for question in questions)


@dataclass(frozen=True)
class Result:
    """What the tests found in one submission, before any marks by hand or late penalty."""

    max_score: float
    questions: tuple[QuestionResult, ...] = ()
    notes: tuple[Note, ...] = ()
    protection: tuple[str, ...] = ()  # what the student process was really kept from
    unreadable: bool = False  # nothing could be graded, and a note says why

    @property
    def earned(self) -> float:
        return round(sum((question.earned for question in self.questions), 0.0), 6)

    @property
    def parts_by_cell(self) -> dict[tuple[str, str], Part]:
        """Each score box, by its notebook and its grade id."""
        return {
            (question.notebook, part.grade_id): part for question in self.questions for part in question.parts
        }

    def question(self, key: str) -> QuestionResult:
        return next(question for question in self.questions if question.key == key)


@dataclass(frozen=True)
class Standing:
    """A result as it counts today: with the marks given by hand and the late penalty."""

    person: Person
    status: Status
    max_score: float
    questions: tuple[QuestionResult, ...] = ()
    notes: tuple[Note, ...] = ()
    protection: tuple[str, ...] = ()
    submitted_at: datetime | None = None
    late_penalty: float = 0.0
    outdated: bool = False  # the tests, or a shared file, have changed since this was graded
    adjustment: float = 0.0  # by staff, for this student alone
    group: str = ""

    @property
    def student(self) -> str:
        return self.person.id

    @property
    def needs_person(self) -> bool:
        """Whether a review is open."""
        return any(note.is_open for note in self.notes)

    @property
    def is_graded(self) -> bool:
        """Whether it has the scores of its questions, and they count."""
        return self.status in (Status.GRADED, Status.REVIEW)

    @property
    def lacks_score(self) -> bool:
        """Whether work was handed in, counts, and has no score."""
        return self.score is None and self.status not in (Status.MISSING, Status.EXCUSED)

    @property
    def raw_score(self) -> float | None:
        """The points before the late penalty and any adjustment.

        It is None unless the work has been graded, or is unreadable and staff have given it 0.
        """
        if not self.is_graded:
            return 0.0 if GIVEN_ZERO in self.notes else None
        return round(sum((question.earned for question in self.questions), 0.0), 6)

    @property
    def score(self) -> float | None:
        """The points that count, which are never below zero. It is None where `raw_score` is."""
        raw_score = self.raw_score
        if raw_score is None:
            return None
        return round(max(0.0, raw_score - self.late_penalty + self.adjustment), 6)

    @property
    def unfinished(self) -> str:
        """Why the score may still change, if it may."""
        causes = {
            "has answers that are not marked": self.unmarked,
            "has an open review": self.needs_person,
            "was scored by tests that have changed since": self.outdated,
        }
        return " and ".join(cause for cause, holds in causes.items() if holds)

    @property
    def unmarked(self) -> tuple[str, ...]:
        """The keys of the questions that still wait for a mark by hand."""
        if self.status is Status.EXCUSED:
            return ()
        return tuple(question.key for question in self.questions if question.score is None)
