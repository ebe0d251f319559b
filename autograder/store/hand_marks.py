"""Marks and comments given by hand: giving them, and what becomes of them when work is graded again."""

from dataclasses import replace

from autograder.model import Part, QuestionResult
from autograder.store.records import (
    CellKey,
    Digests,
    LastGrading,
    Mark,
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
            continue
        placed.add(key)
        if key in state.marks:
            state.marks[key] = replace(state.marks[key], manual=item.score, extra_credit=item.extra_credit)
        if item.comment:
            state.comments[key] = item.comment
    grading = replace(grading, resolutions=old.resolutions, awards=old.awards)
    state.grading = replace(grading, set_aside=tuple(reversed(kept_aside)))


def set_aside_all_but(state: StudentState, remaining: StudentState) -> LastGrading:
    """For when cells have left the assignment, and their rows with them."""
    gone = _given(state, state.grading.answers, remaining)
    return replace(state.grading, set_aside=(*state.grading.set_aside, *gone))


def _given(state: StudentState, marked_on: Digests, excepted: StudentState) -> list[SetAside]:
    items = []
    for key in dict.fromkeys([*state.marks, *state.comments]):
        mark = Mark() if key in excepted.marks else state.marks.get(key, Mark())
        comment = None if key in excepted.comments else state.comments.get(key)
        answer = marked_on.get(key[0], {}).get(key[1], "")
        items.append(SetAside(*key, answer, mark.manual, mark.extra_credit, comment))
    return [item for item in items if item.holds_points or item.comment]


def set_total(state: StudentState, notebook: str, parts: list[Part], total: float | None) -> str:
    """Points go to the first parts that lack them, and leave the last first. Returns the change, in words."""
    marks = [state.marks[notebook, part.grade_id] for part in parts]
    scores = [(mark.auto if mark.manual is None else mark.manual) or 0.0 for mark in marks]
    before = sum(scores) + sum(mark.extra_credit or 0.0 for mark in marks)
    gap = (total or 0.0) - sum(scores)
    for part, mark, score in list(zip(parts, marks, scores, strict=True))[:: 1 if gap > 0 else -1]:
        gap += score - (new := round(min(max(score + gap, 0.0), part.points), 6))
        state.marks[notebook, part.grade_id] = Mark(mark.auto, None if total is None else new)
    return f"from {before:g} to {'the automatic score' if total is None else format(total, 'g')}"


def set_comment(state: StudentState, question: QuestionResult, comment: str, added: bool) -> str:
    """A test has no comment of its own, so one about it is `added` to its question's."""
    earlier = state.comments.get(question.cell, "")
    if added and earlier:
        comment = earlier if comment in earlier else f"{earlier}\n{comment}"
    state.comments[question.cell] = comment
    return "" if earlier in comment else f"; the comment was {earlier!r}"
