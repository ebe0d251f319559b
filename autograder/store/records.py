"""What the gradebook holds on one student's assignment."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum

from autograder.model import Result, RubricItem

FORMAT = 3

CellKey = tuple[str, str]  # notebook and grade_id
Digests = dict[str, dict[str, str]]  # of answers, by notebook and grade_id


def is_same_answer(marked_on: str, answer: str) -> bool:
    """Of two digests. An older one, or none at all, cannot show a change in what it did not cover."""
    return marked_on in (answer, answer.partition("+")[0], "")


@dataclass(frozen=True)
class RubricSelection:
    """The rubric items behind a mark. It holds only while that answer has that mark."""

    cell: CellKey
    answer: str  # a digest, as in SetAside
    score: float
    items: tuple[RubricItem, ...]
    offset: float  # what the marker gave beyond the items

    def explains(self, cell: CellKey, answer: str, score: float | None) -> bool:
        return (cell, score) == (self.cell, self.score) and is_same_answer(self.answer, answer)


@dataclass(frozen=True)
class ScoreBox:
    """What the marks of one cell are given against."""

    cell: CellKey
    points: float
    question: str  # the grade_id of the question that the cell belongs to
    scheme: str | None = None  # a digest of its mark scheme, or None where that was not recorded
    # What shows which cell of the source this is, whatever its grade_id. Stored resolutions rest on the repr.
    identity: str = field(default="", compare=False, repr=False)


class Fate(StrEnum):
    """What became of a mark when the points of its cell changed."""

    SCALED = "scaled"  # it keeps its share of the points
    UNSETTLED = "unsettled"  # the mark scheme changed too, and staff have yet to say what follows
    SETTLED = "settled"  # staff gave it a value that is not its share
    PART_OF_TOTAL = "part of a total"  # nothing yet: it was never given to this test, but to its question


@dataclass(frozen=True)
class OriginalMark:
    """A mark as a person gave it, before the points of its cell changed.

    It holds only while the mark is still `now`, so formgrader can change a mark, knowing nothing of this.
    """

    box: ScoreBox
    score: float
    award: RubricSelection | None
    now: float
    fate: Fate


@dataclass(frozen=True)
class SetAside:
    """What a person gave to an answer that has since changed, or to a cell that is gone."""

    notebook: str
    grade_id: str
    answer: str  # a digest of the answer that it was given to
    score: float | None = None
    extra_credit: float | None = None
    comment: str | None = None
    # Stored resolutions rest on the repr, which must not change with these two.
    original: OriginalMark | None = field(default=None, repr=False)
    successors: tuple[CellKey, ...] = field(default=(), repr=False)  # what its lost cell may have become

    @property
    def holds_points(self) -> bool:
        return self.score is not None or self.extra_credit is not None

    @property
    def cell(self) -> CellKey:
        return self.notebook, self.grade_id


@dataclass(frozen=True)
class LastGrading:
    """Our own row. It is written in the same transaction as nbgrader's rows."""

    result: Result | None = None
    files: str = ""  # a digest of the submitted files
    setup: str = ""  # a digest of the tests and limits; empty if the next run should try again
    answers: Digests = field(default_factory=dict)
    set_aside: tuple[SetAside, ...] = ()
    resolutions: dict[str, str] = field(default_factory=dict)  # by the keys of the notes that they close
    awards: tuple[RubricSelection, ...] = ()
    boxes: tuple[ScoreBox, ...] = ()  # that the marks stand against now, also of cells that are gone
    originals: tuple[OriginalMark, ...] = ()  # of the marks that count

    def box(self, cell: CellKey) -> ScoreBox | None:
        return next((box for box in self.boxes if box.cell == cell), None)

    def with_boxes(self, boxes: Sequence[ScoreBox]) -> "LastGrading":
        """These take the place of the same cells' boxes, and the other boxes stay."""
        by_cell = {box.cell: box for box in (*self.boxes, *boxes)}
        return replace(self, boxes=tuple(by_cell.values()))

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

    def is_marked(self, cell: CellKey) -> bool:
        """Whether a person has given this cell a mark, extra credit or a comment."""
        mark = self.marks.get(cell, Mark())
        return mark.manual is not None or bool(mark.extra_credit) or cell in self.comments

    @property
    def has_marks_by_hand(self) -> bool:
        return any(map(self.is_marked, (*self.marks, *self.comments)))

    def award(self, cell: CellKey) -> RubricSelection | None:
        now = cell, self.grading.answer_to(cell), self.marks.get(cell, Mark()).manual
        return next((award for award in self.grading.awards if award.explains(*now)), None)

    def original(self, cell: CellKey) -> OriginalMark | None:
        """The cell's mark as it was given, if that was against other points."""
        for original in self.grading.originals:
            if original.box.cell == cell and original.now == self.marks.get(cell, Mark()).manual:
                return original
        return None

    def is_unsettled(self, cell: CellKey) -> bool:
        """Whether the cell's mark was given under another mark scheme, and waits for staff."""
        original = self.original(cell)
        return original is not None and original.fate is Fate.UNSETTLED

    def set_original(self, cell: CellKey, original: OriginalMark | None) -> None:
        originals = [one for one in self.grading.originals if one.box.cell != cell]
        if original:
            originals.append(original)
        self.grading = replace(self.grading, originals=tuple(originals))


@dataclass(frozen=True)
class Override:
    """What staff decided of one student's assignment, whatever was handed in."""

    excused: bool = False
    adjustment: float = 0.0
    reason: str = ""  # for the adjustment
    known_as: tuple[tuple[str, str], ...] = ()  # lasting ids, since handing in can give a student a new id


@dataclass(frozen=True)
class AuditEntry:
    """A line of the log: something that a person did."""

    when: datetime
    by: str
    kind: str  # "mark", "rubric", "points", "rename", "resolve", "excuse" or "adjust"
    student: str  # empty for what concerns no one student
    subject: str  # the question or test, or the codes of the notes
    change: str  # in words, with what was there before
    why: str


@dataclass(frozen=True)
class AnswerLock:
    """An answer that a marker has open."""

    by: str
    question: str
    answer: str  # a digest of all that the marker sees of it
    until: float  # seconds since 1970


@dataclass(frozen=True)
class EarlierRubric:
    """A question's part of `RubricsAndLocks`, as it was before the question's points changed."""

    box: ScoreBox
    items: tuple[RubricItem, ...]
    taken_over: tuple[str, ...]  # the items' ids


@dataclass
class RubricsAndLocks:
    """What an assignment's markers share."""

    rubrics: dict[str, list[RubricItem]] = field(default_factory=dict)  # by question, once they are in use
    taken_over: list[str] = field(default_factory=list)  # the ids of the mark schemes' items among those
    holds: list[AnswerLock] = field(default_factory=list)
    earlier_rubrics: dict[str, list[EarlierRubric]] = field(default_factory=dict)  # by question, oldest first

    def rubric(self, question: str, scheme: Sequence[RubricItem]) -> list[RubricItem]:
        """It follows the mark scheme's items until it is used. After that, the scheme can only add to it."""
        in_use = self.rubrics.get(question, [])
        texts = {item.text for item in in_use}
        taken_over = self.ids_taken_over(question)
        return [*in_use, *(item for item in scheme if item.id not in taken_over and item.text not in texts)]

    def keep_rubric(self, question: str, scheme: Sequence[RubricItem], items: list[RubricItem]) -> None:
        """Put `items` into use as the question's rubric, in place of those of its mark scheme."""
        self.rubrics[question] = items
        self.set_taken_over(question, [*self.ids_taken_over(question), *(item.id for item in scheme)])

    def ids_taken_over(self, question: str) -> list[str]:
        entries = (entry.rpartition(" ") for entry in self.taken_over)
        return [item_id for key, _, item_id in entries if key == question]

    def set_taken_over(self, question: str, ids: Sequence[str]) -> None:
        others = (entry for entry in self.taken_over if entry.rpartition(" ")[0] != question)
        self.taken_over = sorted({*others, *(f"{question} {item_id}" for item_id in ids)})

    def move_rubric(self, question: str, new_key: str) -> bool:
        """Keep a question's rubric under another key, unless that has one. Returns whether it moved."""
        if question not in self.rubrics or self.rubrics.get(new_key):
            return False
        self.rubrics[new_key] = self.rubrics.pop(question)
        self.earlier_rubrics[new_key] = self.earlier_rubrics.pop(question, [])
        self.set_taken_over(new_key, self.ids_taken_over(question))
        self.set_taken_over(question, [])
        return True
