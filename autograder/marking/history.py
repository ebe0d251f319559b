"""The log as people read it: as acts, which `undoing` can take back, and as who gave a mark."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.store.log import AuditEntry, GivenToCell, Revision, RubricChange
from autograder.store.records import CellKey, StudentState


@dataclass(frozen=True)
class Act:
    """One thing that a person did, with its lines in the log."""

    entries: list[AuditEntry]
    is_undone: bool

    @property
    def first(self) -> AuditEntry:
        return self.entries[0]

    @property
    def students(self) -> list[str]:
        return list(dict.fromkeys(entry.student for entry in self.entries if entry.student))

    @property
    def rubric_change(self) -> RubricChange | None:
        changes = (entry.revision.rubric for entry in self.entries if entry.revision)
        return next(filter(None, changes), None)

    @property
    def can_be_undone(self) -> bool:
        return not self.is_undone and any(entry.revision for entry in self.entries)

    @property
    def is_instructors(self) -> bool:
        """Whether it is an excusal or an adjustment, or the undoing of one. Markers cannot do those."""
        revision = self.first.revision
        return self.first.kind in ("excuse", "adjust") or bool(revision and revision.override)


def acts_in(entries: Iterable[AuditEntry]) -> list[Act]:
    """Gather the lines of the log, which come oldest first, into acts, newest first."""
    by_act: dict[object, list[AuditEntry]] = {}
    for number, entry in enumerate(entries):
        by_act.setdefault(entry.act or number, []).append(entry)

    acts = []
    undone = set()
    for act_id, lines in reversed(by_act.items()):
        act = Act(lines, is_undone=act_id in undone)
        if not act.is_undone:
            undone.add(act.first.undoes)
        acts.append(act)
    return acts


def marker_of(class_list: ClassList, student: str, state: StudentState, cells: Collection[CellKey]) -> str:
    """Who last marked any of these cells, or "" if they have changed outside the log, as in formgrader."""
    logged: dict[CellKey, GivenToCell] = {}
    marker = ""
    for entry in class_list.book.history(student):
        revision = entry.revision or Revision()
        for change in revision.cells:
            if change.after.cell not in cells:
                continue
            logged[change.after.cell] = change.after
            if not revision.is_side_effect:
                marker = entry.by
    is_accounted_for = all(_is_as_logged(state, cell, logged.get(cell)) for cell in cells)
    return marker if is_accounted_for else ""


def _is_as_logged(state: StudentState, cell: CellKey, logged: GivenToCell | None) -> bool:
    if logged is None:
        return not state.is_marked(cell)
    now = GivenToCell.of(state, cell)
    # It may have been scaled since.
    scores = [now.score, now.original.score] if now.original else [now.score]
    return logged.score in scores and (logged.extra_credit, logged.comment) == (now.extra_credit, now.comment)


def find_act(acts: Iterable[Act], act_id: str) -> Act:
    """Look an act up. Raises UserError if none has that id."""
    for act in acts:
        if act_id and act.first.act == act_id:
            return act
    raise UserError("The history has no such entry.")
