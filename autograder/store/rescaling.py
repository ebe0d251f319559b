"""What becomes of marks and rubrics when the points of their cell change.

A mark keeps its share: 3 of 4 becomes 1.5 of 2. It is always worked out from the mark as it was given, so a
question can go from 4 points to 0 and back and lose nothing. Where the mark scheme changed with the points,
a share may mean nothing. The mark then stays as it was given, until staff say how to settle it.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from autograder.model import Result, RubricItem
from autograder.store.records import (
    CellKey,
    EarlierRubric,
    Fate,
    Mark,
    OriginalMark,
    RubricsAndLocks,
    RubricSelection,
    ScoreBox,
    StudentState,
)


class Settlement(StrEnum):
    """What staff can do with the marks that were given under another mark scheme."""

    KEEP = "keep"  # as they are, up to the new maximum
    SCALE = "scale"  # to the same share of the new maximum
    ITEMS = "items"  # add their rubric items up again, at the items' new points
    DISCARD = "discard"  # so that the answers are marked again


@dataclass(frozen=True)
class _HandMark:
    """A mark with what explains it, whether it counts or is set aside."""

    score: float | None
    award: RubricSelection | None = None
    original: OriginalMark | None = None


def follow_box(state: StudentState, old: ScoreBox, new: ScoreBox, rubric: Sequence[RubricItem] = ()) -> None:
    """Restate a student's marks for `old`'s cell against `new`. `rubric` has followed already."""
    _change_marks(state, old.cell, lambda mark: _followed(mark, old, new, rubric))


def spread_total(state: StudentState, tests: Sequence[ScoreBox]) -> None:
    """If a question was marked as a whole, give each of its tests the same share.

    The question then keeps that share, however the points move between its tests.
    """
    tests = [box for box in tests if box.points]
    originals = [state.original(box.cell) for box in tests]
    parts = [one for one in originals if one and one.fate is Fate.PART_OF_TOTAL]
    for part in parts:
        state.set_original(part.box.cell, None)
    if parts and len(parts) == len(tests):
        share = sum(part.score for part in parts) / sum(box.points for box in tests)
        for box in tests:
            state.marks[box.cell] = replace(state.marks[box.cell], manual=round(share * box.points, 6))


def settle_marks(state: StudentState, cell: CellKey, how: Settlement, rubric: Sequence[RubricItem]) -> None:
    """Settle a student's marks for this cell, if they wait for that and can be settled in this way."""
    if box := state.grading.box(cell):
        _change_marks(state, cell, lambda mark: _settled(mark, box, how, rubric))


def boxes_behind(state: StudentState, result: Result) -> list[tuple[ScoreBox, float]]:
    """The boxes whose points have changed since `result` was graded, each with the points that it had."""
    then = {(q.notebook, part.grade_id): part.points for q in result.questions for part in q.parts}
    boxes = (box for box in state.grading.boxes if box.cell in then)
    return [(box, then[box.cell]) for box in boxes if box.points != then[box.cell]]


def as_against(state: StudentState, result: Result) -> StudentState:
    """A copy of `state` whose marks stand against the points of `result`, which may not be today's."""
    copy = replace(state, marks=dict(state.marks))
    for box, points in boxes_behind(state, result):
        follow_box(copy, box, replace(box, points=points))
    return copy


def _followed(mark: _HandMark, old: ScoreBox, new: ScoreBox, rubric: Sequence[RubricItem]) -> _HandMark:
    assert mark.score is not None
    original = None if mark.original and mark.original.fate is Fate.PART_OF_TOTAL else mark.original
    if original and new.points == original.box.points:
        return _HandMark(original.score, original.award)
    if new.points == old.points and not (original and original.fate is Fate.UNSETTLED):
        return replace(mark, original=original and _under_scheme(original, new))
    if not original or original.fate is Fate.SETTLED:
        original = OriginalMark(old, mark.score, mark.award, mark.score, Fate.SCALED)
    if not original.box.points:
        return _HandMark(None)  # 0 of 0 is no share, so the cell is unmarked again
    if new.points and new.scheme != original.box.scheme:
        return _restated(original, original.score, original.award, Fate.UNSETTLED)
    return _scaled(original, new.points, rubric)


def _under_scheme(original: OriginalMark, box: ScoreBox) -> OriginalMark:
    return replace(original, box=replace(original.box, scheme=box.scheme))


def _restated(original: OriginalMark, score: float, award: RubricSelection | None, fate: Fate) -> _HandMark:
    score = round(score, 6)
    return _HandMark(score, award and replace(award, score=score), replace(original, now=score, fate=fate))


def _scaled(original: OriginalMark, points: float, rubric: Sequence[RubricItem]) -> _HandMark:
    ratio = points / original.box.points
    award = original.award
    if award:
        items = (_as_in(rubric, item) for item in _scaled_items(award.items, ratio))
        award = replace(award, items=tuple(items), offset=award.offset * ratio)
    return _restated(original, original.score * ratio, award, Fate.SCALED)


def _scaled_items(items: Sequence[RubricItem], ratio: float) -> list[RubricItem]:
    """They are not rounded, so that three thirds still come to full marks."""
    return [replace(item, points=item.points * ratio) for item in items]


def _as_in(rubric: Sequence[RubricItem], item: RubricItem) -> RubricItem:
    """The rubric's own item with these words and points, so that a change to it reaches this mark."""
    twins = (one for one in rubric if one.text == item.text and math.isclose(one.points, item.points))
    return next(twins, item)


def _settled(mark: _HandMark, box: ScoreBox, how: Settlement, rubric: Sequence[RubricItem]) -> _HandMark:
    if not mark.original or mark.original.fate is not Fate.UNSETTLED:
        return mark
    original = _under_scheme(mark.original, box)
    if how is Settlement.DISCARD:
        return _HandMark(None)
    if how is Settlement.SCALE:
        return _scaled(original, box.points, rubric)
    if how is Settlement.KEEP:
        return _restated(original, min(original.score, box.points), original.award, Fate.SETTLED)
    award = _at_todays_points(original, box, rubric)
    return _restated(original, award.score, award, Fate.SETTLED) if award else mark


def _at_todays_points(
    original: OriginalMark, box: ScoreBox, rubric: Sequence[RubricItem]
) -> RubricSelection | None:
    """None unless the mark was just the sum of its items, and the rubric has each in the same words."""
    award = original.award
    by_text = {item.text: item for item in rubric}
    if not (award and award.items and all(item.text in by_text for item in award.items)):
        return None
    if award.offset not in (0, original.box.points):  # deductions count down from full marks
        return None
    items = tuple(by_text[item.text] for item in award.items)
    offset = box.points if award.offset else 0.0
    total = offset + sum(item.points for item in items)
    return replace(award, items=items, offset=offset, score=min(max(total, 0.0), box.points))


def _change_marks(state: StudentState, cell: CellKey, change: Callable[[_HandMark], _HandMark]) -> None:
    """Apply `change` to the cell's mark, and to those that are set aside, whose answers may come back."""
    earlier_awards = state.grading.awards
    awards = [award for award in earlier_awards if award.cell != cell]

    def changed(answer: str, score: float, original: OriginalMark | None) -> _HandMark:
        award = next((one for one in earlier_awards if one.explains(cell, answer, score)), None)
        mark = change(_HandMark(score, award, original))
        if mark.award:
            awards.append(replace(mark.award, cell=cell, answer=award.answer if award else answer))
        return mark

    if (score := state.marks.get(cell, Mark()).manual) is not None:
        mark = changed(state.grading.answer_to(cell), score, state.original(cell))
        state.marks[cell] = replace(state.marks[cell], manual=mark.score)
        state.set_original(cell, mark.original)
    set_aside = []
    for item in state.grading.set_aside:
        if item.cell == cell and item.score is not None:
            mark = changed(item.answer, item.score, item.original)
            item = replace(item, score=mark.score, original=mark.original)
        if item.holds_points or item.comment:
            set_aside.append(item)
    state.grading = replace(state.grading, set_aside=tuple(set_aside), awards=tuple(dict.fromkeys(awards)))


def follow_rubric(
    teamwork: RubricsAndLocks, question: str, scheme: Sequence[RubricItem], old: ScoreBox, new: ScoreBox
) -> None:
    """Restate a question's rubric against `new`, whose mark scheme has the items `scheme`."""
    earlier = teamwork.earlier_rubrics.get(question, [])
    in_use = teamwork.rubrics.get(question, [])
    taken_over = teamwork.ids_taken_over(question)
    has_new_points = new.points != old.points
    if has_new_points and old.points:
        earlier = [one for one in earlier if one.box.points != old.points]
        earlier.append(EarlierRubric(old, tuple(in_use), tuple(taken_over)))
        teamwork.earlier_rubrics[question] = earlier

    with_these_points = [one for one in earlier if has_new_points and one.box.points == new.points]
    with_this_scheme = [one for one in earlier if one.box.scheme == new.scheme]
    if fitting := with_these_points or with_this_scheme:
        latest = fitting[-1]
        teamwork.rubrics[question] = list(latest.items)
        teamwork.set_taken_over(question, latest.taken_over)
        if latest.box.points != new.points:
            items = _scaled_items(teamwork.rubric(question, scheme), new.points / latest.box.points)
            teamwork.keep_rubric(question, scheme, items)
    elif has_new_points:
        # The new mark scheme takes the place of the old one. What markers added stays.
        teamwork.rubrics[question] = [item for item in in_use if item.id not in taken_over]
        teamwork.set_taken_over(question, [])
