"""One decision for all the marks of a cell that an edit to the source has left in doubt."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.grading.following import PlannedBox, follow_source, planned_boxes
from autograder.marking.decisions import name_in_log
from autograder.store.records import AuditEntry, Mark, StudentState
from autograder.store.rescaling import Settlement, settle_marks


@dataclass(frozen=True)
class Settled:
    """The students whose marks were settled, and those whose marks could not be, in that way."""

    students: list[str]
    left: list[str]


def settle_question(students: ClassList, target: str, how: str, by: str) -> Settled:
    """`target` is a question whose mark scheme changed with its points, or a marked cell that is gone."""
    if how not in list(Settlement):
        raise UserError(f"{how!r} is no way to settle marks. Choose from: {', '.join(Settlement)}.")
    act = AuditEntry(datetime.now(UTC), name_in_log(by), "resolve", "", target, "", "")
    boxes = planned_boxes(students.course, students.plan).values()
    planned = next((box for box in boxes if _names(target, *box.box.cell)), None)
    students.back_up()
    settled = Settled([], [])
    with students.book.writing():
        follow_source(students, students.plan, tell=False)
        rubric = students.book.teamwork().rubric(planned.key, planned.scheme) if planned else []
        for student, state in sorted(students.book.read().items()):
            before = replace(state, marks=dict(state.marks))
            if planned:
                settle_marks(state, planned.box.cell, Settlement(how), rubric)
            else:
                _let_go(students, state, target, Settlement(how))
            if state != before:
                students.book.write_marks(student, state)
                students.book.log(replace(act, student=student, change=_change(before, state, planned, how)))
                settled.students.append(student)
            if planned and state.is_unsettled(planned.box.cell):
                settled.left.append(student)
    if not (settled.students or settled.left):
        raise UserError(f"No mark for {target!r} in {students.assignment} waits to be settled.")
    return settled


def _names(target: str, notebook: str, grade_id: str) -> bool:
    return target in (grade_id, f"{notebook}/{grade_id}")


def _let_go(students: ClassList, state: StudentState, target: str, how: Settlement) -> None:
    """The cell was not renamed. What it was given stays set aside, in case it returns."""
    set_aside = []
    for item in state.grading.set_aside:
        if item.successors and _names(target, *item.cell):
            if how is not Settlement.DISCARD:
                raise UserError(
                    f"{target} is gone, so its marks can only be discarded, or moved with "
                    f"`pokergrade rename {students.assignment}/{target} NEW`."
                )
            item = replace(item, successors=())
        set_aside.append(item)
    state.grading = replace(state.grading, set_aside=tuple(set_aside))


def _change(before: StudentState, after: StudentState, planned: PlannedBox | None, how: str) -> str:
    if not planned:
        return "the cell is gone, and what it was given does not count"
    scores = (state.marks.get(planned.box.cell, Mark()).manual for state in (before, after))
    old, new = ("no mark" if score is None else f"{score:g}" for score in scores)
    return f"from {old} to {new}, by `settle {how}` after the mark scheme changed"
