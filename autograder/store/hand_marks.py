"""Marks and comments given by hand: giving them, and what becomes of them when work is graded again."""

from dataclasses import replace

from autograder.model import Part
from autograder.store.records import CellKey, Digests, LastGrading, Mark, SetAside, StudentState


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
        key, answer = (
            (item.notebook, item.grade_id),
            grading.answers.get(item.notebook, {}).get(item.grade_id),
        )
        # Without a digest there is nothing to show that the answer changed.
        unchanged = item.answer in (answer, "") or (grading.files == old.files and item in current)
        has_a_box = key in state.marks or not item.holds_points
        if answer is None or not unchanged or not has_a_box or key in placed:
            kept_aside.append(item)
            continue
        placed.add(key)
        if key in state.marks:
            state.marks[key] = replace(state.marks[key], manual=item.score, extra_credit=item.extra_credit)
        if item.comment:
            state.comments[key] = item.comment
    state.grading = replace(grading, set_aside=tuple(reversed(kept_aside)), resolutions=old.resolutions)


def set_aside_all_but(state: StudentState, remaining: StudentState) -> LastGrading:
    """For when cells have left the assignment, and their rows with them."""
    gone = _given(state, state.grading.answers, remaining)
    return replace(state.grading, set_aside=(*state.grading.set_aside, *gone))


def _given(state: StudentState, marked_on: Digests, excepted: StudentState) -> list[SetAside]:
    items = []
    for key in dict.fromkeys([*state.marks, *state.comments]):
        mark = Mark() if key in excepted.marks else state.marks.get(key, Mark())
        comment = None if key in excepted.comments else state.comments.get(key)
        items.append(
            SetAside(*key, marked_on.get(key[0], {}).get(key[1], ""), mark.manual, mark.extra_credit, comment)
        )
    return [item for item in items if item.holds_something]


def shared_out(total: float, parts: list[Part]) -> list[float]:
    """Scores that add up to `total`. Points go to the first parts that lack them, and leave the last first."""
    scores = [part.score or 0.0 for part in parts]
    order = range(len(parts)) if total > sum(scores) else reversed(range(len(parts)))
    for index in order:
        scores[index] = round(min(max(scores[index] + total - sum(scores), 0.0), parts[index].points), 6)
    return scores
