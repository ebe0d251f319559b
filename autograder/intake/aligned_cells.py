"""The last step of aligning: from the cells in their running order to the `Cell`s of a `Submission`.

Repairs can make several cells out of one. The result never has more of the student's own cells than were
handed in: any beyond that are joined to a neighbour.
"""

from dataclasses import replace

from autograder.analysis.statements import cached_code, join_statements
from autograder.intake.submitted_cell import SubmittedCell
from autograder.model import Cell, Role

_Results = dict[SubmittedCell, Cell]  # in running order


def to_aligned_cells(
    cells: list[SubmittedCell], code_to_run: dict[SubmittedCell, str], max_own_cells: int = 0
) -> tuple[Cell, ...]:
    """Return the cells as the checker gets them. `code_to_run` has what runs instead of a cell's text."""
    results: _Results = {}
    for cell in cells:
        if result := _to_cell(cell, code_to_run.get(cell)):
            results[cell] = result

    unmatched = [cell for cell in results if cell.matched_to is None]
    # Only where few cells held much are there too many. Those that we made are the first to be joined.
    unmatched.sort(key=lambda cell: (not cell.stub_of, not cell.copy_of, not cell.is_code))
    excess = len(unmatched) - max_own_cells
    for cell in unmatched:
        if excess > 0 and _join_to_neighbour(cell, results):
            excess -= 1
    return tuple(results.values())


def _to_cell(cell: SubmittedCell, runs: str | None) -> Cell | None:
    """Return the `Cell` for one cell, or None for a spare stub that has nothing to run."""
    if source_cell := cell.matched_to:
        role = source_cell.planned.role
        return Cell(
            role, cell.cell_type, cell.source, source_cell.index, cell.is_blank, runs, cell.attachments
        )
    if cell.stub_of:  # the answer stands in another cell, which may need what the stub gave
        return Cell(Role.OWN, "code", runs) if runs else None
    return Cell(Role.OWN, cell.cell_type, cell.source, runs=runs, attachments=cell.attachments)


def _join_to_neighbour(cell: SubmittedCell, results: _Results) -> bool:
    """Make an unmatched cell part of a neighbour of its kind, and return whether there was one.

    That is the next cell, unless it is a test; then the nearest above; then the nearest further down. Text
    joins only the student's own text.
    """
    if cell.is_code:
        same_kind = [other for other in results if other.is_code]
    else:
        same_kind = [other for other in results if not other.is_code and other.matched_to is None]
    number = same_kind.index(cell)
    upwards = same_kind[:number][::-1]
    downwards = same_kind[number + 1 :]
    neighbours = [other for other in (*downwards[:1], *upwards, *downwards) if not other.is_test]
    if not neighbours:
        return False

    neighbour = neighbours[0]
    joining = results.pop(cell)
    receiving = results[neighbour]
    both = (receiving, joining) if neighbour in upwards else (joining, receiving)
    source = receiving.source
    if receiving.role is Role.OWN:
        source = "\n\n".join(part.source for part in both)
    runs = "\n".join(_joinable_code(part) for part in both) if cell.is_code else None
    attachments = joining.attachments | receiving.attachments
    results[neighbour] = replace(receiving, source=source, runs=runs, attachments=attachments)
    return True


def _joinable_code(cell: Cell) -> str:
    """Return a cell's code without what works only at the top of a cell, or would stop its neighbour."""
    return join_statements(cached_code(cell.to_run).statements)
