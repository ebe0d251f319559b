"""What the gradebook holds on one student's assignment."""

from dataclasses import dataclass, field
from datetime import datetime

from autograder.model import Result, RubricItem

FORMAT = 2

CellKey = tuple[str, str]  # notebook and grade_id
Digests = dict[str, dict[str, str]]  # of answers, by notebook and grade_id


def is_same_answer(marked_on: str, answer: str) -> bool:
    """Of two digests. An older one, or none at all, cannot show a change in what it did not cover."""
    return marked_on in (answer, answer.partition("+")[0], "")


@dataclass(frozen=True)
class SetAside:
    """What a person gave to an answer that has since changed, or to a cell that is gone."""

    notebook: str
    grade_id: str
    answer: str  # a digest of the answer that it was given to
    score: float | None = None
    extra_credit: float | None = None
    comment: str | None = None

    @property
    def holds_points(self) -> bool:
        return self.score is not None or self.extra_credit is not None

    @property
    def cell(self) -> CellKey:
        return self.notebook, self.grade_id


@dataclass(frozen=True)
class Award:
    """The rubric items behind a mark. It holds only while that answer has that mark."""

    cell: CellKey
    answer: str  # a digest, as in SetAside
    score: float
    items: tuple[RubricItem, ...]
    offset: float  # what the marker gave beyond the items

    def explains(self, cell: CellKey, answer: str, score: float | None) -> bool:
        return (cell, score) == (self.cell, self.score) and is_same_answer(self.answer, answer)


@dataclass(frozen=True)
class LastGrading:
    """Our own row. It is written in the same transaction as nbgrader's rows."""

    result: Result | None = None
    files: str = ""  # a digest of the submitted files
    setup: str = ""  # a digest of the tests and limits; empty if the next run should try again
    answers: Digests = field(default_factory=dict)
    set_aside: tuple[SetAside, ...] = ()
    resolutions: dict[str, str] = field(default_factory=dict)  # by the keys of the notes that they close
    awards: tuple[Award, ...] = ()

    def answer_to(self, cell: CellKey) -> str:
        return self.answers.get(cell[0], {}).get(cell[1], "")


@dataclass(frozen=True)
class Mark:
    auto: float | None = None
    manual: float | None = None
    extra_credit: float | None = None


@dataclass
class StudentState:
    """Our row and nbgrader's."""

    grading: LastGrading = field(default_factory=LastGrading)
    marks: dict[CellKey, Mark] = field(default_factory=dict)
    comments: dict[CellKey, str] = field(default_factory=dict)  # given by hand
    late_penalty: float = 0.0

    def award(self, cell: CellKey) -> Award | None:
        now = cell, self.grading.answer_to(cell), self.marks.get(cell, Mark()).manual
        return next((award for award in self.grading.awards if award.explains(*now)), None)


@dataclass(frozen=True)
class Ruling:
    """What staff decided of one student's assignment, whatever was handed in."""

    excused: bool = False
    adjustment: float = 0.0
    reason: str = ""  # for the adjustment
    known_as: tuple[tuple[str, str], ...] = ()  # lasting ids, since handing in can give a student a new id


@dataclass(frozen=True)
class Act:
    """A line of the log: something that a person did."""

    when: datetime
    by: str
    kind: str  # "mark", "rubric", "resolve", "excuse" or "adjust"
    student: str  # empty for a change to a rubric
    subject: str  # the question or test, or the codes of the notes
    change: str  # in words, with what was there before
    why: str


@dataclass(frozen=True)
class Hold:
    """An answer that a marker has open."""

    by: str
    question: str
    answer: str  # a digest of all that the marker sees of it
    until: float  # seconds since 1970


@dataclass
class Teamwork:
    """What an assignment's markers share."""

    rubrics: dict[str, list[RubricItem]] = field(default_factory=dict)  # by question, once they are in use
    taken_over: list[str] = field(default_factory=list)  # the ids of the mark schemes' items among those
    holds: list[Hold] = field(default_factory=list)
