"""`pokergrade settle`: one decision for all the marks of a cell that an edit to the source left in doubt."""

from dataclasses import dataclass, replace

from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.grading.following import follow_source
from autograder.marking.validation import name_in_log
from autograder.store.log import audit_entry, revision_between
from autograder.store.planned_scales import planned_scales
from autograder.store.records import CellKey, PlannedScale, StudentState, is_name_of
from autograder.store.rescaling import Settlement, settle_marks


@dataclass(frozen=True)
class Settled:
    """The students whose marks were settled, and those whose marks could not be, in that way."""

    students: list[str]
    left: list[str]


def settle_question(class_list: ClassList, target: str, how: str, by: str) -> Settled:
    """Settle the whole class's marks for `target`, in one transaction. `how` names a `Settlement`.

    `target` is a question whose mark scheme changed with its points, or a marked cell that is gone. Raises
    UserError if none of its marks waits for a decision.
    """
    if how not in list(Settlement):
        raise UserError(f"{how!r} is no way to settle marks. Choose from: {', '.join(Settlement)}.")
    settlement = Settlement(how)
    entry = audit_entry(name_in_log(by), "resolve", subject=target)
    planned = _find_in_source(class_list, target)
    class_list.back_up()

    book = class_list.book
    settled = Settled([], [])
    with book.writing():
        follow_source(class_list, class_list.plan, tell=False)
        rubric = (
            book.rubrics_and_locks().rubric(planned.question_key, planned.scheme_items) if planned else []
        )
        for student, state in sorted(book.read().items()):
            before = state.copy()
            if planned:
                settle_marks(state, planned.scale.cell, settlement, rubric)
                change = _change_in_words(before, state, planned.scale.cell, settlement)
            else:
                _confirm_deleted(class_list, state, target, settlement)
                change = "the cell is gone, and what it was given does not count"
            if state != before:
                book.write_marks(student, state)
                revision = revision_between(before, state, is_side_effect=True)
                book.log(replace(entry, student=student, change=change, revision=revision))
                settled.students.append(student)
            if planned and state.is_unsettled(planned.scale.cell):
                settled.left.append(student)
    if not (settled.students or settled.left):
        raise UserError(f"No mark for {target!r} in {class_list.assignment} waits to be settled.")
    return settled


def _find_in_source(class_list: ClassList, target: str) -> PlannedScale | None:
    for cell, planned in planned_scales(class_list.course, class_list.plan).items():
        if is_name_of(target, cell):
            return planned
    return None


def _confirm_deleted(class_list: ClassList, state: StudentState, target: str, how: Settlement) -> None:
    """Record that a lost cell was not renamed. What it was given stays set aside, in case it returns."""
    set_aside = []
    for item in state.grading.set_aside:
        if item.successors and is_name_of(target, item.cell):
            if how is not Settlement.DISCARD:
                raise UserError(
                    f"{target} is gone, so its marks can only be discarded, or moved with "
                    f"`pokergrade rename {class_list.assignment}/{target} NEW`."
                )
            item = replace(item, successors=())
        set_aside.append(item)
    state.grading = replace(state.grading, set_aside=tuple(set_aside))


def _change_in_words(before: StudentState, after: StudentState, cell: CellKey, how: Settlement) -> str:
    def mark_in(state: StudentState) -> str:
        score = state.mark(cell).manual
        return "no mark" if score is None else f"{score:g}"

    return f"from {mark_in(before)} to {mark_in(after)}, by `settle {how}` after the mark scheme changed"
