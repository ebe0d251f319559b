"""What staff are told of marks given by hand that do not simply count."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from autograder.files import digest
from autograder.model import QuestionResult
from autograder.notes import Audience, Note, listed
from autograder.store.records import CellKey, Mark, SetAside, StudentState

SCHEME_CHANGED = "scheme_changed"  # the code of the note on a mark that was given under another mark scheme


def notes_on_marks(
    assignment: str, questions: Sequence[QuestionResult], state: StudentState
) -> Iterator[Note]:
    for question in questions:
        for part in question.parts:
            cell = question.notebook, part.grade_id
            score = state.marks.get(cell, Mark()).manual
            if state.is_unsettled(cell):
                yield _note_on_other_scheme(assignment, question.key, cell, part.points, state)
            elif score is not None and score > part.points:
                yield _note_on_excess(part.grade_id, score, part.points)
    for item in state.grading.set_aside:
        yield _note_on_set_aside(assignment, item, questions, state)


def _note_on_other_scheme(
    assignment: str, key: str, cell: CellKey, points: float, state: StudentState
) -> Note:
    original = state.original(cell)
    assert original
    text = (
        f"`{cell[1]}` was given {original.score:g} of {original.box.points:g}. It now has {points:g} points "
        f"and another mark scheme, so the mark was not scaled, and counts as {min(original.score, points):g}."
    )
    advice = f"`pokergrade settle {assignment} {key} HOW` decides it for everyone."
    return Note(SCHEME_CHANGED, text, Audience.STAFF, True, advice, cell[1], digest(original, points))


def _note_on_excess(grade_id: str, score: float, points: float) -> Note:
    text = f"`{grade_id}` has the mark {score:g}, but only {points:g} points, so it counts as {points:g}."
    advice = "Mark it again. What is meant to pass the maximum goes in as extra credit."
    return Note("mark_above_maximum", text, Audience.STAFF, True, advice, grade_id, digest(score, points))


def _note_on_set_aside(
    assignment: str, item: SetAside, questions: Sequence[QuestionResult], state: StudentState
) -> Note:
    given = [
        *([f"the mark {item.score:g}"] if item.score is not None else []),
        *([f"{item.extra_credit:g} extra credit"] if item.extra_credit else []),
        *([f'the comment "{item.comment}"'] if item.comment else []),
    ]
    place = f" in {item.notebook}" if {question.notebook for question in questions} - {item.notebook} else ""
    text = f"Earlier, `{item.grade_id}`{place} was given {' and '.join(given) or 'a mark'} by hand."
    as_given = replace(item, score=item.original.score) if item.original else item
    if not all(_is_given_again(item, cell, state) for cell in item.successors):
        names = listed(f"`{grade_id}`" for _, grade_id in item.successors)
        text += f" That cell is gone, and may have become {names}."
        advice = _advice_on_renaming(assignment, item)
        return Note("marked_cell_gone", text, Audience.STAFF, True, advice, item.grade_id, digest(as_given))
    if not _awaits_a_look(item, questions, state):
        return Note("set_aside", f"{text} That is kept here and no longer counts.", Audience.STAFF)
    text += " The answer has changed since, so it needs marking again."
    basis = digest(as_given, state.grading.answers.get(item.notebook, {}).get(item.grade_id))
    return Note("set_aside", text, Audience.STAFF, needs_person=True, subject=item.grade_id, basis=basis)


def _advice_on_renaming(assignment: str, item: SetAside) -> str:
    notebook, grade_id = item.successors[0]
    if notebook != item.notebook and grade_id == item.grade_id:
        names = f"{assignment}/{item.notebook}.ipynb {notebook}.ipynb"
    else:
        names = f"{assignment}/{item.grade_id} {'NEW' if item.successors[1:] else grade_id}"
    return (
        f"If so, run `pokergrade rename {names}`. If not, `pokergrade settle {assignment} {item.grade_id} "
        "discard` closes this for everyone."
    )


def _is_given_again(item: SetAside, cell: CellKey, state: StudentState) -> bool:
    """Whether this cell has a mark by hand, or a comment if that is all that `item` holds."""
    mark = state.marks.get(cell, Mark())
    is_marked = mark.manual is not None or mark.extra_credit is not None
    return is_marked or (not item.holds_points and cell in state.comments)


def _awaits_a_look(item: SetAside, questions: Sequence[QuestionResult], state: StudentState) -> bool:
    """Until its cell is marked again; a comment alone is also settled by a new comment."""
    for question in questions:
        cells = [part.grade_id for part in question.parts]
        if question.notebook == item.notebook and item.grade_id in (question.grade_id, *cells):
            cells = [item.grade_id] if item.holds_points else cells
            marks = [state.marks.get((item.notebook, cell), Mark()) for cell in cells]
            remarked = any(mark.manual is not None or mark.extra_credit is not None for mark in marks)
            return not remarked and (item.holds_points or not question.comment)
    return False
