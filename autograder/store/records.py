"""The types of what the gradebook holds on each student's submission.

These dataclasses are stored as JSON, so their field names are the file format: a renamed field with a default
would silently load as empty. Where a stored name is not the word that the code uses, a property gives that
word, and only this module touches the field.

| Stored field    | Property                  |
|-----------------|---------------------------|
| `box`, `boxes`  | `scale`, `scales`         |
| `award(s)`      | `selection`, `selections` |
| `fate`          | `status`                  |
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum

from autograder.model import Result, RubricItem

FORMAT = 3

CellKey = tuple[str, str]  # a notebook's name and a grade_id
Digests = dict[str, dict[str, str]]  # of answers, by notebook and grade_id


@dataclass(frozen=True)
class RubricSelection:
    """The rubric items that a marker chose for one answer.

    The mark itself lives in nbgrader's row, where formgrader can change it. So a selection counts only while
    that answer still has this score.
    """

    cell: CellKey
    answer: str  # the digest of the answer
    score: float
    items: tuple[RubricItem, ...]
    offset: float  # what the marker gave beyond the items


@dataclass(frozen=True)
class MarkScale:
    """What the marks of one cell are given against: its points and its mark scheme."""

    cell: CellKey
    points: float
    question: str  # the grade_id of the question that the cell belongs to
    scheme: str | None = None  # a digest of its mark scheme, or None where that was not recorded
    identity: str = field(default="", compare=False)  # which source cell this is, whatever its grade_id

    @property
    def notebook(self) -> str:
        return self.cell[0]

    @property
    def grade_id(self) -> str:
        return self.cell[1]


@dataclass(frozen=True)
class PlannedScale:
    """A cell's scale as the source has it now, with what else the source says of it. It is not stored."""

    scale: MarkScale
    question_key: str
    scheme_items: tuple[RubricItem, ...]
    is_test: bool


class ScalingStatus(StrEnum):
    """What became of a mark when the points of its cell changed."""

    SCALED = "scaled"  # it keeps its share of the points
    UNSETTLED = "unsettled"  # the mark scheme changed too, and staff have yet to say what follows
    SETTLED = "settled"  # staff gave it a value that is not its share
    PART_OF_TOTAL = "part of a total"  # nothing yet: it was never given to this test, but to its question


@dataclass(frozen=True)
class OriginalMark:
    """A mark as a person gave it, before the points of its cell changed.

    It counts only while the cell's mark still equals `now`. So formgrader can change a mark, knowing nothing
    of this record.
    """

    box: MarkScale
    score: float
    award: RubricSelection | None
    now: float  # the mark that it has become
    fate: ScalingStatus

    @property
    def scale(self) -> MarkScale:
        return self.box

    @property
    def selection(self) -> RubricSelection | None:
        return self.award

    @property
    def status(self) -> ScalingStatus:
        return self.fate

    def with_scale(self, scale: MarkScale) -> "OriginalMark":
        return replace(self, box=scale)

    def become(self, score: float, status: ScalingStatus) -> "OriginalMark":
        """A copy which records that the mark now counts as `score`, and why."""
        return replace(self, now=score, fate=status)


@dataclass(frozen=True)
class SetAside:
    """What a person gave to an answer that has since changed, or to a cell that is gone.

    It does not count, but it comes back if that answer or cell does.
    """

    notebook: str
    grade_id: str
    answer: str  # the digest of the answer that it was given to
    score: float | None = None
    extra_credit: float | None = None
    comment: str | None = None
    original: OriginalMark | None = None
    successors: tuple[CellKey, ...] = ()  # the new cells that its lost cell may have become

    @property
    def has_points(self) -> bool:
        """Whether it is more than a comment."""
        return self.score is not None or self.extra_credit is not None

    @property
    def cell(self) -> CellKey:
        return self.notebook, self.grade_id


@dataclass(frozen=True)
class RegradeRequest:
    """A student's wish that staff look at a question again. It is open until its note has a resolution."""

    number: int  # among those on this submission, from 1
    question: str  # its key
    reason: str
    when: datetime
    reply: str = ""


@dataclass(frozen=True)
class LastGrading:
    """Our record of one submission. It is written in the same transaction as nbgrader's rows."""

    result: Result | None = None  # None where only stock nbgrader has graded the work, or nobody has
    files: str = ""  # a digest of the submitted files
    setup: str = ""  # a digest of the tests and limits; empty if the next run should try again
    answers: Digests = field(default_factory=dict)
    set_aside: tuple[SetAside, ...] = ()  # oldest first
    resolutions: dict[str, str] = field(default_factory=dict)  # by the keys of the notes that they close
    awards: tuple[RubricSelection, ...] = ()
    boxes: tuple[MarkScale, ...] = ()
    originals: tuple[OriginalMark, ...] = ()  # of the marks that count
    requests: tuple[RegradeRequest, ...] = ()
    shared_files: dict[str, str] = field(default_factory=dict)  # a digest of each that it ran on, by path

    @property
    def selections(self) -> tuple[RubricSelection, ...]:
        """The rubric items behind its marks, also behind those that are set aside."""
        return self.awards

    def with_selections(self, selections: Iterable[RubricSelection]) -> "LastGrading":
        return replace(self, awards=tuple(selections))

    @property
    def scales(self) -> tuple[MarkScale, ...]:
        """The scales that the marks stand against now, also of cells that are gone."""
        return self.boxes

    def with_scales(self, scales: Iterable[MarkScale]) -> "LastGrading":
        """A copy with just these scales. Where several are of one cell, the last counts."""
        by_cell = {scale.cell: scale for scale in scales}
        return replace(self, boxes=tuple(by_cell.values()))

    def scale_of(self, cell: CellKey) -> MarkScale | None:
        return next((scale for scale in self.scales if scale.cell == cell), None)

    def answer_to(self, cell: CellKey) -> str:
        """The digest of the answer that was graded in this cell. It is empty if none is known."""
        notebook, grade_id = cell
        return self.answers.get(notebook, {}).get(grade_id, "")


@dataclass(frozen=True)
class Mark:
    """The scores in nbgrader's row for one cell. `manual`, where there is one, overrules `auto`."""

    auto: float | None = None
    manual: float | None = None
    extra_credit: float | None = None

    @property
    def is_given_by_hand(self) -> bool:
        """Whether a person has filled in a mark or extra credit, even a zero."""
        return self.manual is not None or self.extra_credit is not None


@dataclass
class StudentState:
    """All that is stored of one student's submission: our record, and what nbgrader's rows hold."""

    grading: LastGrading = field(default_factory=LastGrading)
    marks: dict[CellKey, Mark] = field(default_factory=dict)
    comments: dict[CellKey, str] = field(default_factory=dict)  # given by hand
    late_penalty: float = 0.0

    def copy(self) -> "StudentState":
        """A copy that later changes to this state leave alone."""
        return replace(self, marks=dict(self.marks), comments=dict(self.comments))

    def mark(self, cell: CellKey) -> Mark:
        """The cell's scores, which are all None if it has no row."""
        return self.marks.get(cell) or Mark()

    def is_marked(self, cell: CellKey) -> bool:
        """Whether a person has given this cell a mark, extra credit or a comment."""
        mark = self.mark(cell)
        return mark.manual is not None or bool(mark.extra_credit) or cell in self.comments

    @property
    def has_marks_by_hand(self) -> bool:
        return any(self.is_marked(cell) for cell in (*self.marks, *self.comments))

    def original(self, cell: CellKey) -> OriginalMark | None:
        """The cell's mark as it was given, if that was against other points."""
        for original in self.grading.originals:
            if original.scale.cell == cell and original.now == self.mark(cell).manual:
                return original
        return None

    def is_unsettled(self, cell: CellKey) -> bool:
        """Whether the cell's mark was given under another mark scheme, and waits for staff."""
        original = self.original(cell)
        return original is not None and original.status is ScalingStatus.UNSETTLED

    def set_original(self, cell: CellKey, original: OriginalMark | None) -> None:
        """Record how the cell's mark was given, or forget that with None."""
        originals = [other for other in self.grading.originals if other.scale.cell != cell]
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


def is_name_of(name: str, cell: CellKey) -> bool:
    """Whether a name that someone typed, as CELL or NOTEBOOK/CELL, can mean this cell."""
    notebook, grade_id = cell
    return name in (grade_id, f"{notebook}/{grade_id}")


def automatic_scores(result: Result | None) -> dict[CellKey, float | None]:
    """What grading gave to each cell that has points. It is None for one that waits for a person."""
    return {cell: part.score for cell, part in result.parts_by_cell.items()} if result else {}
