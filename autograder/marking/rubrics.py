"""Rubrics, and the marks that are made of their items.

A mark is an offset plus the points of the chosen items, kept between 0 and the maximum. The offset is 0, or
full marks where the rubric has only deductions, or whatever makes the items come to a number that the marker
typed. Changing an item changes the mark of everyone who has it: with items of 3 and 1 and a typed 3.5, the
offset is -0.5, so lowering the first item to 2 gives 2.5.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from uuid import uuid4

from autograder.errors import Conflict, UserError
from autograder.grading.class_list import ClassList
from autograder.marking.questions import ManualQuestion
from autograder.marking.validation import points_have_changed
from autograder.marking.versions import item_version, require_version
from autograder.model import RubricItem
from autograder.store.hand_marks import current_selection, is_behind, set_mark
from autograder.store.records import AuditEntry, RubricSelection, StudentState, audit_entry

_ITEM_HAS_CHANGED = "Someone has changed this item meanwhile."


def starting_mark(question: ManualQuestion, rubric: list[RubricItem]) -> float:
    """The mark that items are added to. A rubric of nothing but deductions counts down from full marks."""
    has_deductions = any(item.points < 0 for item in rubric)
    has_credits = any(item.points > 0 for item in rubric)
    return question.points if has_deductions and not has_credits else 0.0


def selection_of(
    question: ManualQuestion, items: Sequence[RubricItem], offset: float, answer: str = ""
) -> RubricSelection:
    """These items with the score that they come to. They cannot take it below 0, or past the maximum."""
    total = sum(item.points for item in items) + offset
    score = round(min(max(total, 0.0), question.points), 6)
    return RubricSelection(question.cell, answer, score, tuple(items), offset)


def item_as_seen(rubric: Sequence[RubricItem], item_id: str, version: str) -> RubricItem:
    """The rubric's item with this id. Raises Conflict if it is gone, or no longer has that version."""
    item = next((item for item in rubric if item.id == item_id), None)
    require_version(version, item_version(item) if item else None, _ITEM_HAS_CHANGED)
    assert item
    return item


def change_item(
    class_list: ClassList,
    question: ManualQuestion,
    old: RubricItem | None,
    text: str,
    points: float | None,
    by: str,
) -> int:
    """Add an item, change the item `old`, or remove it if there are no `points`.

    The marks of all who have the item follow. Returns how many students those are.
    """
    new = None
    if points is not None:
        limit = question.points
        if not (text.strip() and abs(points) <= limit):
            raise UserError(f"A rubric item needs some words, and points from {-limit:g} to {limit:g}.")
        new = RubricItem(old.id if old else uuid4().hex[:12], text.strip(), points)

    with class_list.book.writing():
        _require_points(class_list, question)
        shared = class_list.book.rubrics_and_locks()
        rubric = shared.rubric(question.key, question.scheme.items)
        if old:
            if old not in rubric:
                raise Conflict(_ITEM_HAS_CHANGED)
            rubric = _replaced(rubric, old, new)
        elif new:
            rubric.append(new)
        shared.keep_rubric(question.key, question.scheme.items, rubric)
        shared.earlier_rubrics.pop(question.key, None)  # which would undo this change
        class_list.book.write_rubrics_and_locks(shared)

        change = f"from {_in_words(old)} to {_in_words(new)}"
        entry = audit_entry(by, "rubric", subject=question.key, change=change)
        class_list.book.log(entry)
        return _update_marks(class_list, question, old, new, entry) if old else 0


def _require_points(class_list: ClassList, question: ManualQuestion) -> None:
    """An item is worth a part of the points that the marks stand against, so those must be the source's."""
    if class_list.book.cells().get(question.cell, question.points) != question.points:
        raise points_have_changed(class_list, question.key)
    if not question.points:
        raise UserError(f"{question.key} has no points, so its rubric cannot be changed.")


def _update_marks(
    class_list: ClassList,
    question: ManualQuestion,
    old: RubricItem,
    new: RubricItem | None,
    entry: AuditEntry,
) -> int:
    """Put `new` in place of `old` in every mark. Returns how many of those marks count now."""
    count = 0
    for student, selection in _students_with_item(class_list, question, old):
        items = _replaced(selection.items, old, new)
        changed = selection_of(question, items, selection.offset, selection.answer)
        with class_list.editing(student) as state:
            if state.is_unsettled(question.cell):
                raise UserError(
                    f"Some marks of {question.key} are from an earlier mark scheme. "
                    "Settle them first, from any such student's review."
                )
            counts_now = _rescore(state, selection, changed)
            if counts_now:
                count += 1
            if counts_now and changed.score != selection.score:
                change = f"from {selection.score:g} to {changed.score:g}, as the rubric changed"
                class_list.book.log(replace(entry, kind="mark", student=student, change=change))
    return count


def _students_with_item(
    class_list: ClassList, question: ManualQuestion, item: RubricItem
) -> list[tuple[str, RubricSelection]]:
    found = []
    for student, state in class_list.book.read().items():
        for selection in state.grading.selections:
            if selection.cell == question.cell and item in selection.items and student in class_list.people:
                found.append((student, selection))
    return found


def _rescore(state: StudentState, old: RubricSelection, new: RubricSelection) -> bool:
    """Give the score of `new` to the marks that `old` is behind. Returns whether one of them counts now.

    A mark that is set aside follows too, since its answer may come back.
    """
    counts_now = current_selection(state, old.cell) == old
    if counts_now:
        set_mark(state, old.cell, new.score)

    is_in_use = counts_now
    set_aside = []
    for item in state.grading.set_aside:
        if is_behind(old, item.cell, item.answer, item.score):
            item = replace(item, score=new.score, original=None)
            is_in_use = True
        set_aside.append(item)

    # A selection that a plain mark has replaced goes, or its new score might match that mark by chance.
    selections = [selection for selection in state.grading.selections if selection != old]
    if is_in_use:
        selections.append(new)
    state.grading = replace(state.grading, set_aside=tuple(set_aside)).with_selections(selections)
    return counts_now


def _replaced(items: Iterable[RubricItem], old: RubricItem, new: RubricItem | None) -> list[RubricItem]:
    """The items with `new` in place of `old`, or without `old` if there is no `new`."""
    if new is None:
        return [item for item in items if item != old]
    return [new if item == old else item for item in items]


def _in_words(item: RubricItem | None) -> str:
    return f"{item.text!r} ({item.points:+g})" if item else "nothing"
