"""The notes that tell staff of marks given by hand that do not simply count."""

from collections.abc import Iterator, Sequence

from autograder.files import digest
from autograder.model import Part, QuestionResult
from autograder.notes import Audience, Note, listed
from autograder.store import resolutions
from autograder.store.records import CellKey, OriginalMark, SetAside, StudentState

SCHEME_CHANGED = "scheme_changed"  # the code of the note on a mark that was given under another mark scheme


def notes_on_marks(
    assignment: str, questions: Sequence[QuestionResult], state: StudentState
) -> Iterator[Note]:
    """A note for each mark that is unsettled, above its maximum or set aside."""
    for question in questions:
        for part in question.parts:
            cell = question.notebook, part.grade_id
            score = state.mark(cell).manual
            if state.is_unsettled(cell):
                original = state.original(cell)
                assert original
                yield _note_on_other_scheme(assignment, question.key, part, original)
            elif score is not None and score > part.points:
                yield _note_on_excess(part.grade_id, score, part.points)
    for item in state.grading.set_aside:
        yield _note_on_set_aside(assignment, item, questions, state)


def _review_note(code: str, text: str, grade_id: str, basis: str, advice: str = "") -> Note:
    return Note(code, text, Audience.STAFF, needs_person=True, advice=advice, subject=grade_id, basis=basis)


def _note_on_other_scheme(assignment: str, question_key: str, part: Part, original: OriginalMark) -> Note:
    text = (
        f"`{part.grade_id}` was given {original.score:g} of {original.scale.points:g}. It now has "
        f"{part.points:g} points and another mark scheme, so the mark was not scaled, and counts as "
        f"{min(original.score, part.points):g}."
    )
    advice = f"`pokergrade settle {assignment} {question_key} HOW` decides it for everyone."
    basis = resolutions.basis_of_unsettled_mark(original, part.points)
    return _review_note(SCHEME_CHANGED, text, part.grade_id, basis, advice)


def _note_on_excess(grade_id: str, score: float, points: float) -> Note:
    text = f"`{grade_id}` has the mark {score:g}, but only {points:g} points, so it counts as {points:g}."
    advice = "Mark it again. What is meant to pass the maximum goes in as extra credit."
    return _review_note("mark_above_maximum", text, grade_id, digest(score, points), advice)


def _note_on_set_aside(
    assignment: str, item: SetAside, questions: Sequence[QuestionResult], state: StudentState
) -> Note:
    has_other_notebooks = any(question.notebook != item.notebook for question in questions)
    place = f" in {item.notebook}" if has_other_notebooks else ""
    text = f"Earlier, `{item.grade_id}`{place} was given {_in_words(item)} by hand."

    if not all(_is_given_again(item, cell, state) for cell in item.successors):
        names = listed(f"`{grade_id}`" for _, grade_id in item.successors)
        text += f" That cell is gone, and may have become {names}."
        advice = _advice_on_renaming(assignment, item)
        basis = resolutions.basis_of_lost_cell(item)
        return _review_note("marked_cell_gone", text, item.grade_id, basis, advice)
    if _needs_marking_again(item, questions, state):
        text += " The answer has changed since, so it needs marking again."
        basis = resolutions.basis_of_changed_answer(item, state.grading.answer_to(item.cell) or None)
        return _review_note("set_aside", text, item.grade_id, basis)
    return Note("set_aside", f"{text} That is kept here and no longer counts.", Audience.STAFF)


def _in_words(item: SetAside) -> str:
    given = []
    if item.score is not None:
        given.append(f"the mark {item.score:g}")
    if item.extra_credit:
        given.append(f"{item.extra_credit:g} extra credit")
    if item.comment:
        given.append(f'the comment "{item.comment}"')
    return " and ".join(given) or "a mark"


def _advice_on_renaming(assignment: str, item: SetAside) -> str:
    notebook, grade_id = item.successors[0]
    if notebook != item.notebook and grade_id == item.grade_id:
        arguments = f"{assignment}/{item.notebook}.ipynb {notebook}.ipynb"
    else:
        new_id = grade_id if len(item.successors) == 1 else "NEW"
        arguments = f"{assignment}/{item.grade_id} {new_id}"
    return (
        f"If so, run `pokergrade rename {arguments}`. If not, `pokergrade settle {assignment} "
        f"{item.grade_id} discard` closes this for everyone."
    )


def _is_given_again(item: SetAside, cell: CellKey, state: StudentState) -> bool:
    """Whether this cell has a mark by hand, or a comment if that is all that `item` holds."""
    return state.mark(cell).is_given_by_hand or (not item.has_points and cell in state.comments)


def _needs_marking_again(item: SetAside, questions: Sequence[QuestionResult], state: StudentState) -> bool:
    """Whether the cell of `item` is still there, and nobody has looked at its new answer.

    Points wait until that very cell is marked. For a comment, any mark or comment on the question will do.
    """
    for question in questions:
        part_ids = [part.grade_id for part in question.parts]
        if question.notebook != item.notebook or item.grade_id not in (question.grade_id, *part_ids):
            continue
        if item.has_points:
            return not state.mark(item.cell).is_given_by_hand
        is_marked = any(state.mark((item.notebook, grade_id)).is_given_by_hand for grade_id in part_ids)
        return not (is_marked or question.comment)
    return False
