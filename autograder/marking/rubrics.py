"""Rubrics, and the marks that are made of their items.

A mark is an offset plus the points of the chosen items, kept between 0 and the maximum. The offset is 0, or
full marks where the rubric has only deductions, or whatever makes the items come to a number that the marker
typed. Changing an item changes the mark of everyone who has it: with items of 3 and 1 and a typed 3.5, the
offset is -0.5, so lowering the first item to 2 gives 2.5.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from uuid import uuid4

from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.marking.questions import ManualQuestion
from autograder.marking.validation import points_have_changed
from autograder.marking.versions import require_version, whole_rubric_version
from autograder.model import RubricItem
from autograder.store.hand_marks import current_selection, is_behind, set_mark
from autograder.store.log import AuditEntry, Revision, RubricChange, audit_entry, revision_between
from autograder.store.records import RubricSelection, StudentState

_Successors = Mapping[RubricItem, RubricItem | None]  # what each changed item became, or None if it is gone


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


def new_item(text: str, points: float, is_private: bool = False) -> RubricItem:
    """An item that a marker adds."""
    return RubricItem(uuid4().hex[:12], text, points, is_private)


def sum_warning(question: ManualQuestion, rubric: Sequence[RubricItem]) -> str:
    """Say so if the items that earn points do not add up to the question's. Deductions alone need not."""
    total = round(sum(item.points for item in rubric if item.points > 0), 4)
    if not total or total == round(question.points, 4):
        return ""
    effect = "Nobody can get more than that." if total > question.points else "They cannot give full marks."
    return f"The items add up to {total:g}, but the question is worth {question.points:g}. {effect}"


def edit_rubric(
    class_list: ClassList, question: ManualQuestion, version: str, items: list[RubricItem], by: str
) -> int:
    """Make `items` the question's rubric, in place of the one that had this `version`.

    An item is known by its id. The marks of all who have one that is changed or gone follow it. Returns how
    many students those are.
    """
    return replace_rubric(
        class_list, question, version, items, audit_entry(by, "rubric", subject=question.key)
    )


def replace_rubric(
    class_list: ClassList, question: ManualQuestion, version: str, items: list[RubricItem], entry: AuditEntry
) -> int:
    """Do `edit_rubric` as part of the act that `entry` starts."""
    with class_list.book.writing():
        _require_points(class_list, question)
        shared = class_list.book.rubrics_and_locks()
        rubric = shared.rubric(question.key, question.scheme.items)
        if whole_rubric_version(items) == whole_rubric_version(rubric):
            return 0  # as when a reply was lost, and it is sent again
        require_version(version, whole_rubric_version(rubric), "Someone has changed the rubric meanwhile.")
        for item in items:
            if item not in rubric:
                _require_valid(item, question.points)

        shared.keep_rubric(question.key, question.scheme.items, items)
        shared.earlier_rubrics.pop(question.key, None)  # which would undo this change
        class_list.book.write_rubrics_and_locks(shared)
        revision = Revision(rubric=RubricChange(tuple(rubric), tuple(items)))
        class_list.book.log(replace(entry, change=_changes_in_words(rubric, items), revision=revision))
        return _update_marks(class_list, question, _successors(rubric, items), entry)


def _require_valid(item: RubricItem, limit: float) -> None:
    if not (item.text and abs(item.points) <= limit):
        raise UserError(f"A rubric item needs some words, and points from {-limit:g} to {limit:g}.")


def _require_points(class_list: ClassList, question: ManualQuestion) -> None:
    """An item is worth a part of the points that the marks stand against, so those must be the source's."""
    if class_list.book.cells().get(question.cell, question.points) != question.points:
        raise points_have_changed(class_list, question.key)
    if not question.points:
        raise UserError(f"{question.key} has no points, so its rubric cannot be changed.")


def _update_marks(
    class_list: ClassList, question: ManualQuestion, successors: _Successors, entry: AuditEntry
) -> int:
    """Put each item's successor in its place in every mark. Returns how many of those marks count now."""
    count = 0
    for student, selections in _selections_with(class_list, question, successors).items():
        with class_list.editing(student) as state:
            if state.is_unsettled(question.cell):
                raise UserError(
                    f"Some marks of {question.key} are from an earlier mark scheme. "
                    "Settle them first, from any such student's review."
                )
            before = state.copy()
            for selection in selections:
                count += _rescore(state, selection, _with_successors(question, selection, successors))

            old, new = before.mark(question.cell).manual, state.mark(question.cell).manual
            change = "the mark stays" if old == new else f"from {old:g} to {new:g}"
            line = replace(entry, student=student, change=f"{change}, as the rubric changed")
            revision = revision_between(before, state, is_side_effect=True)
            class_list.book.log(replace(line, kind="undo" if entry.undoes else "mark", revision=revision))
    return count


def catch_up(
    state: StudentState, question: ManualQuestion, then: Sequence[RubricItem], now: Sequence[RubricItem]
) -> None:
    """Let a mark that has been put back follow the rubric, from how that was `then` to how it is `now`."""
    successors = _successors(then, now)
    for selection in state.grading.selections:
        if selection.cell == question.cell and any(item in successors for item in selection.items):
            _rescore(state, selection, _with_successors(question, selection, successors))


def _successors(before: Sequence[RubricItem], after: Sequence[RubricItem]) -> _Successors:
    by_id = {item.id: item for item in after}
    return {old: by_id.get(old.id) for old in before if old != by_id.get(old.id)}


def _with_successors(
    question: ManualQuestion, selection: RubricSelection, successors: _Successors
) -> RubricSelection:
    items = filter(None, (successors.get(item, item) for item in selection.items))
    return selection_of(question, list(items), selection.offset, selection.answer)


def _selections_with(
    class_list: ClassList, question: ManualQuestion, items: Collection[RubricItem]
) -> dict[str, list[RubricSelection]]:
    """Find the marks that have any of these items, by student. Those that are set aside are among them."""
    found = defaultdict(list)
    for student, state in class_list.book.read().items():
        for selection in state.grading.selections:
            has_item = any(item in items for item in selection.items)
            if selection.cell == question.cell and has_item and student in class_list.people:
                found[student].append(selection)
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


def _changes_in_words(before: Sequence[RubricItem], after: Sequence[RubricItem]) -> str:
    old = {item.id: _in_words(item) for item in before}
    new = {item.id: _in_words(item) for item in after}
    changes = [
        f"from {old.get(item_id, 'nothing')} to {new.get(item_id, 'nothing')}"
        for item_id in old | new
        if old.get(item_id) != new.get(item_id)
    ]
    return "; ".join(changes)


def _in_words(item: RubricItem) -> str:
    privacy = ", private" if item.is_private else ""
    return f"{item.text!r} ({item.points:+g}{privacy})"
