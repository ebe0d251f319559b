"""Marks and comments given by hand: giving them, and what becomes of them when work is graded again.

A mark belongs to the answer that the marker saw, which is known by its digest. When a regrade finds another
answer in that cell, the mark is set aside: it stops counting, but is not lost. If the first answer comes
back, so does its mark.

>>> from autograder.model import QuestionResult, Result, Verdict
>>> part = Part("why", "Marked by hand", 4, None, Verdict.MANUAL)
>>> result = Result(4, (QuestionResult("why", "hw", "why", (part,)),))
>>> def regrade(state, answer):
...     grading = LastGrading(result, files=answer, answers={"hw": {"why": answer}})
...     carry_over(state, state.grading.answers, grading)
...     return state.marks["hw", "why"].manual, [item.score for item in state.grading.set_aside]
>>> state = StudentState()
>>> regrade(state, "first")
(None, [])
>>> set_mark(state, ("hw", "why"), 3)
>>> regrade(state, "second")
(None, [3])
>>> regrade(state, "first")
(3, [])

The functions here change a `StudentState` in memory. Their callers save it.
"""

from collections.abc import Collection
from dataclasses import replace

from autograder.model import Part
from autograder.store.migration import stored_forms
from autograder.store.records import (
    CellKey,
    Digests,
    LastGrading,
    Mark,
    OriginalMark,
    RubricSelection,
    ScalingStatus,
    SetAside,
    StudentState,
    automatic_scores,
)

# Giving marks.


def set_mark(state: StudentState, cell: CellKey, score: float | None) -> None:
    """Give a mark against today's points, or take it back with None."""
    state.marks[cell] = replace(state.marks[cell], manual=score)
    scale = state.grading.scale_of(cell)
    # 0 of 0 says nothing, so the mark that was given against real points is kept for their return.
    if score is None or not scale or scale.points:
        state.set_original(cell, None)


def set_total(state: StudentState, notebook: str, parts: list[Part], total: float | None) -> str:
    """Mark a question as a whole, or take its marks back with None. Returns the change, in words.

    nbgrader has a score only for each part. So points go to the first parts that lack them, and leave the
    last parts first. Any extra credit goes.
    """
    cells = [(notebook, part.grade_id) for part in parts]
    marks = [state.marks[cell] for cell in cells]
    scores = [min(_counting_score(mark), part.points) for mark, part in zip(marks, parts, strict=True)]
    total_before = sum(scores) + sum(mark.extra_credit or 0.0 for mark in marks)

    to_add = (total or 0.0) - sum(scores)
    in_order = list(zip(cells, parts, scores, strict=True))
    if to_add <= 0:
        in_order.reverse()
    for cell, part, score in in_order:
        new_score = round(min(max(score + to_add, 0.0), part.points), 6)
        to_add += score - new_score
        state.marks[cell] = replace(state.marks[cell], extra_credit=None)
        set_mark(state, cell, None if total is None else new_score)
        scale = state.grading.scale_of(cell)
        if total is not None and len(parts) > 1 and part.points and scale:
            original = OriginalMark(scale, new_score, None, new_score, ScalingStatus.PART_OF_TOTAL)
            state.set_original(cell, original)

    total_after = "the automatic score" if total is None else f"{total:g}"
    return f"from {total_before:g} to {total_after}"


def _counting_score(mark: Mark) -> float:
    score = mark.auto if mark.manual is None else mark.manual
    return score or 0.0


def set_comment(state: StudentState, cell: CellKey, comment: str, append: bool) -> str:
    """Give a question's cell a comment. Returns words for the log if that loses the earlier comment.

    A test has no comment of its own, so one about it is added to its question's, with `append`.
    """
    earlier = state.comments.get(cell, "")
    if append and earlier:
        comment = earlier if comment in earlier else f"{earlier}\n{comment}"
    state.comments[cell] = comment
    return "" if earlier in comment else f"; the comment was {earlier!r}"


# The rubric items behind a mark.


def is_behind(selection: RubricSelection, cell: CellKey, answer: str, score: float | None) -> bool:
    """Whether these are the items behind that score, as given to that answer in that cell."""
    return selection.cell == cell and selection.score == score and selection.answer in stored_forms(answer)


def find_selection(
    grading: LastGrading, cell: CellKey, answer: str, score: float | None
) -> RubricSelection | None:
    """The rubric items behind a mark, whether it counts or is set aside."""
    for selection in grading.selections:
        if is_behind(selection, cell, answer, score):
            return selection
    return None


def current_selection(state: StudentState, cell: CellKey) -> RubricSelection | None:
    """The rubric items behind the mark that counts in this cell."""
    return find_selection(state.grading, cell, state.grading.answer_to(cell), state.mark(cell).manual)


def put_selection(state: StudentState, cell: CellKey, selection: RubricSelection | None) -> None:
    """Record the items behind a cell's new mark, in place of all earlier ones. None is for no mark."""
    others = [other for other in state.grading.selections if other.cell != cell]
    state.grading = state.grading.with_selections([*others, selection] if selection else others)


# Setting marks aside, and bringing them back.


def carry_over(state: StudentState, marked_on: Digests, grading: LastGrading) -> None:
    """Put a new `grading` into `state`: the marks of unchanged answers stay, and the rest are set aside.

    `marked_on` has the digests of the answers that today's marks were given to. What was set aside earlier
    comes back if its answer has.
    """
    previous = state.grading
    counting = _given_by_hand(state, marked_on)
    state.marks = {cell: Mark(auto=score) for cell, score in automatic_scores(grading.result).items()}
    state.comments = {}
    state.grading = (
        replace(grading, resolutions=previous.resolutions, originals=(), requests=previous.requests)
        .with_selections(previous.selections)
        .with_scales([*previous.scales, *grading.scales])
    )

    restored: set[CellKey] = set()
    still_aside = []
    for item in (*counting, *reversed(previous.set_aside)):  # newest first, since a cell takes only one
        answer = grading.answer_to(item.cell)
        # With the same files, another digest can only come from an edit to the source.
        has_same_files = grading.files == previous.files and item in counting
        is_unchanged = has_same_files or item.answer in stored_forms(answer)
        if answer and is_unchanged and _has_place_for(state, item) and item.cell not in restored:
            restored.add(item.cell)
            _restore(state, item, answer)
        else:
            still_aside.append(item)
    state.grading = replace(state.grading, set_aside=tuple(reversed(still_aside)))


def bring_back(state: StudentState, renamed: Collection[CellKey]) -> None:
    """Give cells that have just been renamed their scores, and what was set aside for the same answers."""
    for cell, score in automatic_scores(state.grading.result).items():
        if cell in renamed:
            state.marks.setdefault(cell, Mark(auto=score))

    still_aside = []
    for item in reversed(state.grading.set_aside):
        answer = state.grading.answer_to(item.cell)
        is_unchanged = item.cell in renamed and answer and item.answer in stored_forms(answer)
        is_given_anew = state.mark(item.cell).is_given_by_hand or item.cell in state.comments
        if is_unchanged and _has_place_for(state, item) and not is_given_anew:
            _restore(state, item, answer)
        else:
            still_aside.append(item)
    state.grading = replace(state.grading, set_aside=tuple(reversed(still_aside)))


def set_aside_all_but(state: StudentState, remaining: StudentState) -> list[SetAside]:
    """Set aside what was given to cells that have left the assignment, and return it.

    `remaining` has those of the student's rows that have not gone with the cells.
    """
    lost = _given_by_hand(state, state.grading.answers, remaining.marks, remaining.comments)
    state.grading = replace(state.grading, set_aside=(*state.grading.set_aside, *lost))
    state.marks = remaining.marks
    state.comments = remaining.comments
    return lost


def as_set_aside(state: StudentState) -> StudentState:
    """A state without a result, in which all that people gave to `state` waits for its answer."""
    grading = state.grading
    waiting = LastGrading(set_aside=(*grading.set_aside, *_given_by_hand(state, grading.answers)))
    return StudentState(waiting.with_selections(grading.selections).with_scales(grading.scales))


def _given_by_hand(
    state: StudentState,
    marked_on: Digests,
    skip_marks: Collection[CellKey] = (),
    skip_comments: Collection[CellKey] = (),
) -> list[SetAside]:
    """The marks and comments that count in `state`, in the form in which they are set aside."""
    items = []
    for cell in dict.fromkeys([*state.marks, *state.comments]):
        notebook, grade_id = cell
        mark = Mark() if cell in skip_marks else state.mark(cell)
        comment = None if cell in skip_comments else state.comments.get(cell)
        if mark.is_given_by_hand or comment:
            answer = marked_on.get(notebook, {}).get(grade_id, "")
            original = None if mark.manual is None else state.original(cell)
            items.append(
                SetAside(notebook, grade_id, answer, mark.manual, mark.extra_credit, comment, original)
            )
    return items


def _has_place_for(state: StudentState, item: SetAside) -> bool:
    """A comment can go on any answer, but points need a cell that is scored."""
    return item.cell in state.marks or not item.has_points


def _restore(state: StudentState, item: SetAside, answer: str) -> None:
    """Let `item` count again, for the answer whose digest is now `answer`."""
    cell = item.cell
    if cell in state.marks:
        state.marks[cell] = replace(state.marks[cell], manual=item.score, extra_credit=item.extra_credit)
        state.set_original(cell, item.original)
    if item.comment:
        state.comments[cell] = item.comment

    # An edit to the source may have given the unchanged answer another digest.
    selections = []
    for selection in state.grading.selections:
        if is_behind(selection, cell, item.answer, item.score):
            selection = replace(selection, answer=answer)
        selections.append(selection)
    state.grading = state.grading.with_selections(selections)
