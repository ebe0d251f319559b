"""In an intact notebook, letting a question have the answer that was typed into another question's cell.

No cell of an intact notebook is added or moved. An answer in an earlier cell has run in time anyway. One in a
later cell is also run at the end of the answer cell that lacks it, if that can change nothing else.
"""

from autograder.analysis.statements import Statement, join_statements, needed_for
from autograder.intake.running_order import RunningOrder
from autograder.intake.submitted_cell import SubmittedCell


def share_answers(order: RunningOrder, code_to_run: dict[SubmittedCell, str]) -> None:
    """Add to `code_to_run` what each answer cell needs from the others. It is then not blank."""
    answer_cells = [cell for cell in order.cells if cell.is_answer_cell and cell.is_code]
    for number, cell in enumerate(answer_cells):
        missing = _missing_names(cell)
        if not missing:
            continue
        upwards = answer_cells[:number][::-1]
        downwards = answer_cells[number + 1 :]
        for other in (*upwards, *downwards):
            if other.is_blank:
                continue
            names = missing & other.answered_names
            if not names:
                continue
            missing -= names
            if order.rank(other) > order.rank(cell):
                needed = needed_for(other.work, names)
                if not cell.code.parses or any(map(_changes_in_place, needed)):
                    continue
                next_cell = order.cells[order.rank(cell) + 1]
                if order.would_disturb(other, next_cell, for_names=names):
                    continue
                code_to_run[cell] = f"{code_to_run.get(cell, cell.source)}\n{join_statements(needed)}"
            cell.is_blank = False


def _missing_names(cell: SubmittedCell) -> frozenset[str]:
    """Return the names that an answer cell lacks, of those that only its question asks for."""
    assert cell.matched_to
    distinctive = cell.matched_to.answer_names - cell.source_index.shared_names
    if cell.is_blank:
        return distinctive
    return distinctive - cell.answered_names


def _changes_in_place(statement: Statement) -> bool:
    """Whether a statement changes an object, so that running it a second time could give another result."""
    return statement.changes != statement.binds
