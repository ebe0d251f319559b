"""The lines of the log: who did what, and all that is needed to undo it.

One *act*, such as saving a mark for three identical answers, gives a line for each student, and they share
its id. A line's `Revision` holds what was there before and after:

>>> from autograder.store.records import Mark
>>> cell = ("hw", "why")
>>> before = StudentState(marks={cell: Mark(manual=3)})
>>> state = before.copy()
>>> state.marks[cell] = Mark(manual=None)
>>> [change] = revision_between(before, state).cells
>>> change.before.put_into(state)
>>> state == before
True

As in `records`, the field names are the file format.
"""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal
from uuid import uuid4

from autograder.model import RubricItem
from autograder.store.records import CellKey, OriginalMark, Override, RubricSelection, SetAside, StudentState

AuditKind = Literal[
    "mark", "rubric", "points", "rename", "resolve", "excuse", "adjust", "accept", "setting", "undo"
]


@dataclass(frozen=True)
class GivenToCell:
    """All that people have given to one cell of a submission, and what they gave it against."""

    cell: CellKey
    answer: str  # its digest
    points: float | None
    score: float | None
    extra_credit: float | None
    comment: str
    selections: tuple[RubricSelection, ...]
    set_aside: tuple[SetAside, ...]
    original: OriginalMark | None

    @classmethod
    def of(cls, state: StudentState, cell: CellKey) -> "GivenToCell":
        grading = state.grading
        scale = grading.scale_of(cell)
        mark = state.mark(cell)
        set_aside = tuple(item for item in grading.set_aside if item.cell == cell)
        # Items that are behind no mark are left over, and may be cleared away at any time.
        scores = {mark.manual, *(item.score for item in set_aside)}
        return cls(
            cell,
            grading.answer_to(cell),
            scale.points if scale else None,
            mark.manual,
            mark.extra_credit,
            state.comments.get(cell, ""),
            tuple(
                selection
                for selection in grading.selections
                if selection.cell == cell and selection.score in scores
            ),
            set_aside,
            state.original(cell),
        )

    def put_into(self, state: StudentState) -> None:
        """Give the cell all this, in place of what it has."""
        cell = self.cell
        if cell in state.marks:
            state.marks[cell] = replace(state.marks[cell], manual=self.score, extra_credit=self.extra_credit)
        state.comments.pop(cell, None)
        if self.comment:
            state.comments[cell] = self.comment
        state.set_original(cell, self.original)

        grading = state.grading
        selections = [selection for selection in grading.selections if selection.cell != cell]
        set_aside = [item for item in grading.set_aside if item.cell != cell]
        grading = grading.with_selections([*selections, *self.selections])
        state.grading = replace(grading, set_aside=(*set_aside, *self.set_aside))


@dataclass(frozen=True)
class CellChange:
    before: GivenToCell
    after: GivenToCell


@dataclass(frozen=True)
class ResolutionChange:
    """A key of a note, with its resolutions. An empty one stands for none."""

    key: str
    before: str
    after: str


@dataclass(frozen=True)
class OverrideChange:
    before: Override
    after: Override

    @property
    def parts(self) -> set[str]:
        """Which of "excuse" and "adjust" it changed. They are stored together, and undone apart."""
        before, after = self.before, self.after
        differs = {
            "excuse": before.excused != after.excused,
            "adjust": (before.adjustment, before.reason) != (after.adjustment, after.reason),
        }
        return {part for part in differs if differs[part]}


@dataclass(frozen=True)
class RubricChange:
    before: tuple[RubricItem, ...]
    after: tuple[RubricItem, ...]


@dataclass(frozen=True)
class Revision:
    """What one line of the log changed: something of its student's, or the rubric of its subject."""

    cells: tuple[CellChange, ...] = ()
    resolutions: tuple[ResolutionChange, ...] = ()
    override: OverrideChange | None = None
    rubric: RubricChange | None = None
    # The marks only followed a rubric or a mark scheme, so they stay their marker's.
    is_side_effect: bool = False

    def __bool__(self) -> bool:
        """Whether anything changed."""
        has_override = self.override is not None and bool(self.override.parts)
        return bool(self.cells or self.resolutions or self.rubric) or has_override


@dataclass(frozen=True)
class AuditEntry:
    """A line of the log: something that a person did."""

    when: datetime
    by: str
    kind: AuditKind
    student: str  # empty for what concerns no one student
    subject: str  # the question or test, the codes of the notes, or the setting
    change: str  # in words, with what was there before
    why: str
    act: str = field(default="", repr=False)  # empty in an older release's log
    undoes: str = field(default="", repr=False)  # the act that this one took back
    revision: Revision | None = field(default=None, repr=False)  # None for what cannot be undone


def audit_entry(
    by: str, kind: AuditKind, *, student: str = "", subject: str = "", change: str = "", why: str = ""
) -> AuditEntry:
    """The first line of a new act, with the present time. Make any further lines from it, with `replace`."""
    return AuditEntry(datetime.now(UTC), by, kind, student, subject, change, why, act=uuid4().hex)


def revision_between(before: StudentState, after: StudentState, is_side_effect: bool = False) -> Revision:
    """Compare what people have given to a submission, and resolved, in two of its states."""
    changes = []
    for cell in dict.fromkeys([*_cells_in(before), *_cells_in(after)]):
        change = CellChange(GivenToCell.of(before, cell), GivenToCell.of(after, cell))
        if change.before != change.after:
            changes.append(change)

    old, new = before.grading.resolutions, after.grading.resolutions
    resolutions = [
        ResolutionChange(key, old.get(key, ""), new.get(key, ""))
        for key in old | new
        if old.get(key) != new.get(key)
    ]
    return Revision(tuple(changes), tuple(resolutions), is_side_effect=is_side_effect)


def _cells_in(state: StudentState) -> list[CellKey]:
    return [*state.marks, *state.comments, *(item.cell for item in state.grading.set_aside)]
