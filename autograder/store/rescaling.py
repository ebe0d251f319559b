"""What becomes of marks and rubrics when the points of their cell change.

A mark keeps its share: 3 of 4 becomes 1.5 of 2. It is always worked out from the mark as it was given, so a
question can go from 4 points to 0 and back and lose nothing.

>>> from autograder.store.records import Mark
>>> cell = ("hw", "why")
>>> four, two, zero = (MarkScale(cell, points, "why", "a scheme") for points in (4, 2, 0))
>>> state = StudentState(marks={cell: Mark(manual=3)})
>>> for old, new in [(four, two), (two, zero), (zero, four)]:
...     rescale_marks(state, old, new)
...     print(state.marks[cell].manual)
1.5
0.0
3

Where the mark scheme changed with the points, a share may mean nothing. The mark then stays as it was given,
until staff say how to settle it.

>>> eight = MarkScale(cell, 8, "why", "another scheme")
>>> rescale_marks(state, four, eight)
>>> state.marks[cell].manual, state.is_unsettled(cell)
(3, True)
>>> state.grading = state.grading.with_scales([eight])
>>> settle_marks(state, cell, Settlement.SCALE, rubric=())
>>> state.marks[cell].manual, state.is_unsettled(cell)
(6.0, False)
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from autograder.model import Result, RubricItem
from autograder.store.hand_marks import find_selection
from autograder.store.records import (
    CellKey,
    MarkScale,
    OriginalMark,
    RubricSelection,
    ScalingStatus,
    StudentState,
)
from autograder.store.rubrics_and_locks import EarlierRubric, RubricsAndLocks


class Settlement(StrEnum):
    """What staff can do with the marks that were given under another mark scheme."""

    KEEP = "keep"  # as they are, up to the new maximum
    SCALE = "scale"  # to the same share of the new maximum
    ITEMS = "items"  # add their rubric items up again, at the items' new points
    DISCARD = "discard"  # so that the answers are marked again


class PointsChange(NamedTuple):
    """A cell whose points have changed since a result was graded."""

    scale: MarkScale  # that its marks stand against now
    graded_with: float


@dataclass(frozen=True)
class _HandMark:
    """A mark with what explains it, whether it counts or is set aside."""

    score: float | None
    selection: RubricSelection | None = None
    original: OriginalMark | None = None


_NO_MARK = _HandMark(None)


def rescale_marks(
    state: StudentState, old: MarkScale, new: MarkScale, rubric: Sequence[RubricItem] = ()
) -> None:
    """Restate a student's marks for `old`'s cell against `new`. `rubric` has been rescaled already."""
    _change_marks(state, old.cell, lambda mark: _rescaled(mark, old, new, rubric))


def spread_total(state: StudentState, tests: Sequence[MarkScale]) -> None:
    """If the question with these tests was marked as a whole, give each of them the same share.

    The question then keeps that share, however the points move between its tests.
    """
    tests = [scale for scale in tests if scale.points]
    scores = []
    for scale in tests:
        original = state.original(scale.cell)
        if original and original.status is ScalingStatus.PART_OF_TOTAL:
            scores.append(original.score)
            state.set_original(scale.cell, None)
    if scores and len(scores) == len(tests):
        share = sum(scores) / sum(scale.points for scale in tests)
        for scale in tests:
            state.marks[scale.cell] = replace(state.marks[scale.cell], manual=round(share * scale.points, 6))


def settle_marks(state: StudentState, cell: CellKey, how: Settlement, rubric: Sequence[RubricItem]) -> None:
    """Settle a student's marks for this cell, if they wait for that and can be settled in this way."""
    if scale := state.grading.scale_of(cell):
        _change_marks(state, cell, lambda mark: _settled(mark, scale, how, rubric))


def points_changed_since(state: StudentState, result: Result) -> list[PointsChange]:
    """The cells whose marks stand against other points than `result` was graded with."""
    graded_with = {cell: part.points for cell, part in result.parts_by_cell.items()}
    return [
        PointsChange(scale, graded_with[scale.cell])
        for scale in state.grading.scales
        if scale.cell in graded_with and scale.points != graded_with[scale.cell]
    ]


def scaled_to_result(state: StudentState, result: Result) -> StudentState:
    """A copy of `state` whose marks stand against the points of `result`, which may not be today's."""
    copy = state.copy()
    for scale, graded_with in points_changed_since(state, result):
        rescale_marks(copy, scale, replace(scale, points=graded_with))
    return copy


def _rescaled(mark: _HandMark, old: MarkScale, new: MarkScale, rubric: Sequence[RubricItem]) -> _HandMark:
    """One mark, which stands against `old`, restated against `new`."""
    assert mark.score is not None
    original = mark.original
    if original and original.status is ScalingStatus.PART_OF_TOTAL:
        original = None
    is_unsettled = original is not None and original.status is ScalingStatus.UNSETTLED

    if original and new.points == original.scale.points:  # the points that it was given against are back
        return _HandMark(original.score, original.selection)
    if new.points == old.points and not is_unsettled:  # a new mark scheme alone changes no mark
        return replace(mark, original=original and _with_scheme_of(original, new))
    if not original or original.status is ScalingStatus.SETTLED:  # today's mark is the one to work from
        original = OriginalMark(old, mark.score, mark.selection, mark.score, ScalingStatus.SCALED)
    if not original.scale.points:  # 0 of 0 is no share, so the cell is unmarked again
        return _NO_MARK
    if new.points and new.scheme != original.scale.scheme:
        return _restated(original, original.score, original.selection, ScalingStatus.UNSETTLED)
    return _same_share(original, new.points, rubric)


def _with_scheme_of(original: OriginalMark, scale: MarkScale) -> OriginalMark:
    """The mark as if it had been given under that mark scheme, so that this is no longer seen as a change."""
    return original.with_scale(replace(original.scale, scheme=scale.scheme))


def _restated(
    original: OriginalMark, score: float, selection: RubricSelection | None, status: ScalingStatus
) -> _HandMark:
    """A mark of `score` that remembers its original."""
    score = round(score, 6)
    if selection:
        selection = replace(selection, score=score)
    return _HandMark(score, selection, original.become(score, status))


def _same_share(original: OriginalMark, points: float, rubric: Sequence[RubricItem]) -> _HandMark:
    """The mark, with its rubric items, as the same share of `points`."""
    ratio = points / original.scale.points
    selection = original.selection
    if selection:
        items = [_as_in_rubric(item, rubric) for item in _scaled_items(selection.items, ratio)]
        selection = replace(selection, items=tuple(items), offset=selection.offset * ratio)
    return _restated(original, original.score * ratio, selection, ScalingStatus.SCALED)


def _scaled_items(items: Sequence[RubricItem], ratio: float) -> list[RubricItem]:
    # They are not rounded, so that three thirds still come to full marks.
    return [replace(item, points=item.points * ratio) for item in items]


def _as_in_rubric(item: RubricItem, rubric: Sequence[RubricItem]) -> RubricItem:
    """The rubric's own item with these words and points, so that a change to it reaches this mark."""
    for candidate in rubric:
        if candidate.text == item.text and math.isclose(candidate.points, item.points):
            return candidate
    return item


def _settled(mark: _HandMark, scale: MarkScale, how: Settlement, rubric: Sequence[RubricItem]) -> _HandMark:
    """One mark, settled against `scale`. It stays as it is if it need not be, or cannot be in that way."""
    if not mark.original or mark.original.status is not ScalingStatus.UNSETTLED:
        return mark
    original = _with_scheme_of(mark.original, scale)
    if how is Settlement.DISCARD:
        return _NO_MARK
    if how is Settlement.SCALE:
        return _same_share(original, scale.points, rubric)
    if how is Settlement.KEEP:
        score = min(original.score, scale.points)
        return _restated(original, score, original.selection, ScalingStatus.SETTLED)
    selection = _added_up_again(original, scale, rubric)
    if selection is None:
        return mark
    return _restated(original, selection.score, selection, ScalingStatus.SETTLED)


def _added_up_again(
    original: OriginalMark, scale: MarkScale, rubric: Sequence[RubricItem]
) -> RubricSelection | None:
    """The mark's items at the points that they have in `rubric`.

    None unless the mark was just the sum of its items, and the rubric has each in the same words.
    """
    selection = original.selection
    by_text = {item.text: item for item in rubric}
    if not (selection and selection.items and all(item.text in by_text for item in selection.items)):
        return None
    if selection.offset not in (0, original.scale.points):  # deductions count down from full marks
        return None
    items = tuple(by_text[item.text] for item in selection.items)
    offset = scale.points if selection.offset else 0.0
    total = offset + sum(item.points for item in items)
    return replace(selection, items=items, offset=offset, score=min(max(total, 0.0), scale.points))


def _change_marks(state: StudentState, cell: CellKey, change: Callable[[_HandMark], _HandMark]) -> None:
    """Apply `change` to the cell's mark, and to those that are set aside, whose answers may come back."""
    before = state.grading
    selections = [selection for selection in before.selections if selection.cell != cell]

    def changed(answer: str, score: float, original: OriginalMark | None) -> _HandMark:
        """Change the mark of one answer, and add its new rubric items to `selections`."""
        selection = find_selection(before, cell, answer, score)
        mark = change(_HandMark(score, selection, original))
        if mark.selection:
            stored_answer = selection.answer if selection else answer
            selections.append(replace(mark.selection, cell=cell, answer=stored_answer))
        return mark

    score = state.mark(cell).manual
    if score is not None:
        mark = changed(before.answer_to(cell), score, state.original(cell))
        state.marks[cell] = replace(state.marks[cell], manual=mark.score)
        state.set_original(cell, mark.original)

    set_aside = []
    for item in before.set_aside:
        if item.cell == cell and item.score is not None:
            mark = changed(item.answer, item.score, item.original)
            item = replace(item, score=mark.score, original=mark.original)
        if item.has_points or item.comment:
            set_aside.append(item)
    state.grading = replace(state.grading, set_aside=tuple(set_aside))
    state.grading = state.grading.with_selections(dict.fromkeys(selections))


def rescale_rubric(
    shared: RubricsAndLocks, question: str, scheme: Sequence[RubricItem], old: MarkScale, new: MarkScale
) -> None:
    """Restate a question's rubric against `new`, whose mark scheme has the items `scheme`.

    A rubric is remembered when its points change. If those points return, so does that rubric. Otherwise the
    latest rubric with the same mark scheme is scaled.
    """
    earlier = shared.earlier_rubrics.get(question, [])
    in_use = shared.rubrics.get(question, [])
    taken_over = shared.ids_taken_over(question)
    has_new_points = new.points != old.points
    if has_new_points and old.points:
        earlier = [rubric for rubric in earlier if rubric.scale.points != old.points]
        earlier.append(EarlierRubric(old, tuple(in_use), tuple(taken_over)))
        shared.earlier_rubrics[question] = earlier

    with_these_points = [rubric for rubric in earlier if has_new_points and rubric.scale.points == new.points]
    with_this_scheme = [rubric for rubric in earlier if rubric.scale.scheme == new.scheme]
    fitting = with_these_points or with_this_scheme
    if fitting:
        latest = fitting[-1]
        shared.rubrics[question] = list(latest.items)
        shared.set_taken_over(question, latest.taken_over)
        if latest.scale.points != new.points:
            items = _scaled_items(shared.rubric(question, scheme), new.points / latest.scale.points)
            shared.keep_rubric(question, scheme, items)
    elif has_new_points:
        # The new mark scheme takes the place of the old one. What markers added stays.
        shared.rubrics[question] = [item for item in in_use if item.id not in taken_over]
        shared.set_taken_over(question, [])
        if any(item.is_private for item in in_use if item.id in taken_over):
            # Nobody can say which new item stands for a private one, so staff must open each again.
            new_ids = {item.id for item in scheme}
            items = shared.rubric(question, scheme)
            items = [replace(item, is_private=True) if item.id in new_ids else item for item in items]
            shared.keep_rubric(question, scheme, items)
