"""Answer cells of a hand-out that went out before the staff renamed or renumbered its questions.

Such a cell has a grade id that the plan lacks, or that is now another question's. It is known by Jupyter's
own cell id or, where the notebook has none, by the fixed cell that stands above it. Say that the staff have
deleted `q1`, and renumbered `q2` as `q1`:

    in the student's notebook    becomes
    q1                           q1 (deleted)
    q2                           q1
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from autograder.intake.notebook import RawCell
from autograder.intake.source_index import SourceCell, SourceIndex, bare_text

_Answers = dict[int, SourceCell]  # which answer cell of the source stands at each position


def with_current_ids(index: SourceIndex, cells: Sequence[RawCell]) -> Sequence[RawCell]:
    """Return `cells`, with the grade id of each answer as the plan has it now."""
    answers = _answers_by_cell_id(index, cells) or _answers_by_cell_above(index, cells)
    current_ids = {cells[position].grade_id: answer.planned.grade_id for position, answer in answers.items()}
    if all(former == current for former, current in current_ids.items()):
        return cells
    # A deleted question's answer must not pass for that of the question which got its id.
    for current in list(current_ids.values()):
        current_ids.setdefault(current, f"{current} (deleted)")
    return [replace(cell, grade_id=current_ids.get(cell.grade_id, cell.grade_id)) for cell in cells]


def _claims_to_be_answer(cell: RawCell) -> bool:
    return bool(cell.grade_id) and not cell.locked


def _answers_by_cell_id(index: SourceIndex, cells: Sequence[RawCell]) -> _Answers:
    """Find the answer cells by Jupyter's cell ids.

    This finds none if an editor has numbered the cells afresh, which can give one the id of another.
    """
    answers = {}
    for position, cell in enumerate(cells):
        source_cell = index.by_cell_id.get(cell.cell_id or "")
        if source_cell is None:
            continue
        if source_cell.planned.grade_id and source_cell.is_answer != _claims_to_be_answer(cell):
            return {}
        if source_cell.is_answer:
            answers[position] = source_cell
    return answers


def _answers_by_cell_above(index: SourceIndex, cells: Sequence[RawCell]) -> _Answers:
    """Find the answer cells by the fixed cells that stand right above them.

    This finds none if the notebook has just the plan's ids: it is then the student who has moved a cell.
    """
    submitted_ids = {cell.grade_id for cell in cells if _claims_to_be_answer(cell)}
    planned_ids = {answer.planned.grade_id for answer in index.answers}
    if submitted_ids == planned_ids:
        return {}

    answers: _Answers = {}
    for position in range(len(cells)):
        answers.update(_answers_below(index, cells, position))
    if len({cells[position].grade_id for position in answers}) < len(answers):
        return {}

    # One known id in another's place is likelier to be a cell that the student has copied or moved there.
    misplaced = sum(
        cells[position].grade_id != answer.planned.grade_id for position, answer in answers.items()
    )
    has_unknown_id = not submitted_ids <= planned_ids
    return answers if misplaced > 1 or has_unknown_id else {}


def _answers_below(index: SourceIndex, cells: Sequence[RawCell], position: int) -> _Answers:
    """Pair the answer cells right below one cell with those right below the same cell in the source."""
    text = cells[position].source
    same_text = index.by_bare_text.get(bare_text(text), [])
    if len(same_text) != 1 or same_text[0].is_answer or not text.strip():
        return {}
    expected = list(takewhile(lambda cell: cell.is_answer, index.cells[same_text[0].index + 1 :]))
    found = list(takewhile(_claims_to_be_answer, cells[position + 1 :]))
    has_distinct_ids = len({cell.grade_id for cell in found}) == len(found)
    has_same_types = [cell.cell_type for cell in found] == [answer.planned.cell_type for answer in expected]
    if has_distinct_ids and has_same_types:
        return dict(enumerate(expected, position + 1))
    return {}
