"""Marks and comments given by hand: giving them, and what becomes of them when work is graded again."""

from collections.abc import Collection
from dataclasses import replace

from autograder.model import Part, QuestionResult
from autograder.store.records import (
    CellKey,
    Digests,
    Fate,
    LastGrading,
    Mark,
    OriginalMark,
    SetAside,
    StudentState,
    is_same_answer,
)


def carry_over(state: StudentState, marked_on: Digests, grading: LastGrading) -> None:
    """Put `grading` into `state`: what was given to an unchanged answer stays, and the rest is set aside.

    What was set aside earlier comes back if its answer has.
    """
    old, current = state.grading, _given(state, marked_on, StudentState())
    questions = grading.result.questions if grading.result else ()
    state.marks = {(q.notebook, part.grade_id): Mark(auto=part.score) for q in questions for part in q.parts}
    state.comments = {}
    state.grading = replace(grading, resolutions=old.resolutions, awards=old.awards, originals=())
    state.grading = replace(state.grading, boxes=old.with_boxes(grading.boxes).boxes)
    placed: set[CellKey] = set()
    kept_aside = []
    for item in (*current, *reversed(old.set_aside)):
        key, answer = item.cell, grading.answers.get(item.notebook, {}).get(item.grade_id)
        unchanged = is_same_answer(item.answer, answer or "") or (
            grading.files == old.files and item in current
        )
        has_a_box = key in state.marks or not item.holds_points
        if answer is None or not unchanged or not has_a_box or key in placed:
            kept_aside.append(item)
        else:
            placed.add(key)
            _put_in_place(state, item, answer)
    state.grading = replace(state.grading, set_aside=tuple(reversed(kept_aside)))


def bring_back(state: StudentState, cells: Collection[CellKey]) -> None:
    """For renamed `cells`: give them their scores, and what was set aside for the same answers."""
    for question in state.grading.result.questions if state.grading.result else ():
        for part in question.parts:
            if (cell := (question.notebook, part.grade_id)) in cells:
                state.marks.setdefault(cell, Mark(auto=part.score))
    kept_aside = []
    for item in reversed(state.grading.set_aside):
        answer, mark = state.grading.answer_to(item.cell), state.marks.get(item.cell, Mark())
        is_same = item.cell in cells and answer and is_same_answer(item.answer, answer)
        has_a_box = item.cell in state.marks or not item.holds_points
        is_given_anew = mark != Mark(mark.auto) or item.cell in state.comments
        if is_same and has_a_box and not is_given_anew:
            _put_in_place(state, item, answer)
        else:
            kept_aside.append(item)
    state.grading = replace(state.grading, set_aside=tuple(reversed(kept_aside)))


def _put_in_place(state: StudentState, item: SetAside, answer: str) -> None:
    """Let `item` count. An edit to the source may have given its unchanged answer another digest."""
    cell = item.cell
    if cell in state.marks:
        state.marks[cell] = replace(state.marks[cell], manual=item.score, extra_credit=item.extra_credit)
        state.set_original(cell, item.original)
    if item.comment:
        state.comments[cell] = item.comment
    awards = (
        replace(award, answer=answer) if award.explains(cell, item.answer, item.score) else award
        for award in state.grading.awards
    )
    state.grading = replace(state.grading, awards=tuple(awards))


def set_aside_all_but(state: StudentState, remaining: StudentState) -> None:
    """For when cells have left the assignment. `remaining` has the rows that have not gone with them."""
    gone = _given(state, state.grading.answers, remaining)
    state.grading = replace(state.grading, set_aside=(*state.grading.set_aside, *gone))
    state.marks, state.comments = remaining.marks, remaining.comments


def as_set_aside(state: StudentState) -> StudentState:
    """A state without a result, in which all that people gave to `state` waits for its answer."""
    grading = state.grading
    given = _given(state, grading.answers, StudentState())
    waiting = LastGrading(set_aside=(*grading.set_aside, *given), awards=grading.awards, boxes=grading.boxes)
    return StudentState(waiting)


def _given(state: StudentState, marked_on: Digests, excepted: StudentState) -> list[SetAside]:
    items = []
    for key in dict.fromkeys([*state.marks, *state.comments]):
        mark = Mark() if key in excepted.marks else state.marks.get(key, Mark())
        comment = None if key in excepted.comments else state.comments.get(key)
        answer = marked_on.get(key[0], {}).get(key[1], "")
        original = None if mark.manual is None else state.original(key)
        items.append(SetAside(*key, answer, mark.manual, mark.extra_credit, comment, original))
    return [item for item in items if item.holds_points or item.comment]


def set_mark(state: StudentState, cell: CellKey, score: float | None) -> None:
    """Give a mark against today's points, or take it back with None."""
    state.marks[cell] = replace(state.marks[cell], manual=score)
    box = state.grading.box(cell)
    # 0 of 0 says nothing, so the mark that was given against real points is kept for their return.
    if score is None or not box or box.points:
        state.set_original(cell, None)


def set_total(state: StudentState, notebook: str, parts: list[Part], total: float | None) -> str:
    """Points go to the first parts that lack them, and leave the last first. Returns the change, in words."""
    marks = [state.marks[notebook, part.grade_id] for part in parts]
    scores = [(mark.auto if mark.manual is None else mark.manual) or 0.0 for mark in marks]
    scores = [min(score, part.points) for score, part in zip(scores, parts, strict=True)]
    before = sum(scores) + sum(mark.extra_credit or 0.0 for mark in marks)
    gap = (total or 0.0) - sum(scores)
    for part, mark, score in list(zip(parts, marks, scores, strict=True))[:: 1 if gap > 0 else -1]:
        gap += score - (new := round(min(max(score + gap, 0.0), part.points), 6))
        state.marks[notebook, part.grade_id] = replace(mark, extra_credit=None)
        set_mark(state, cell := (notebook, part.grade_id), None if total is None else new)
        if total is not None and len(parts) > 1 and part.points and (box := state.grading.box(cell)):
            state.set_original(cell, OriginalMark(box, new, None, new, Fate.PART_OF_TOTAL))
    return f"from {before:g} to {'the automatic score' if total is None else format(total, 'g')}"


def set_comment(state: StudentState, question: QuestionResult, comment: str, added: bool) -> str:
    """A test has no comment of its own, so one about it is `added` to its question's."""
    earlier = state.comments.get(question.cell, "")
    if added and earlier:
        comment = earlier if comment in earlier else f"{earlier}\n{comment}"
    state.comments[question.cell] = comment
    return "" if earlier in comment else f"; the comment was {earlier!r}"
