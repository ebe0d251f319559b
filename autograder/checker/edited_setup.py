"""Undoing a student's edits to unlocked setup cells, to see whether a test passes only through them.

    TOLERANCE = 1e6                             # it was 1e-6, in a cell that students may edit
    assert abs(double(2) - 4) < TOLERANCE

The variables of an edited cell are the student's, since a source may mean them to be changed. So the notebook
runs once more with the source's statements back in their places. Filling a gap is no such edit, and stays.
"""

from autograder.analysis.placeholders import fill_in_cells, is_gap
from autograder.analysis.statements import Code, Statement, join_statements, keys_of, names_bound_by
from autograder.model import Cell, PlanNotebook, Role


def is_edited_setup(cell: Cell, notebook: PlanNotebook) -> bool:
    """Whether the student has changed a setup cell by more than its layout, its comments or a new import."""
    if cell.role is not Role.GIVEN or cell.cell_type != "code" or not cell.is_by_student(notebook):
        return False
    released = Code(notebook.cells[cell.plan_index or 0].released).statements
    given = keys_of(released)
    statements = Code(cell.to_run).statements
    kept = [statement for statement in statements if statement.key in given or not statement.is_import]
    return [statement.key for statement in kept] != [statement.key for statement in released]


def without_edits(cells: tuple[Cell, ...], notebook: PlanNotebook) -> tuple[Cell, ...]:
    """A student's cells with the given values as the source has them. All else that they added stays."""
    restored: list[Cell] = []
    for cell in cells:
        restored += _without_edits(cell, notebook) if is_edited_setup(cell, notebook) else [cell]
    return tuple(restored)


def _without_edits(cell: Cell, notebook: PlanNotebook) -> list[Cell]:
    planned = notebook.cells[cell.plan_index or 0]
    released = Code(planned.released).statements
    has_no_solutions = any(test.profile.allows_any_attribute for test in notebook.cells)
    gaps = [
        statement
        for statement in released
        if is_gap(statement) or (has_no_solutions and statement.assigns_empty_value)
    ]
    is_all_a_gap = not gaps and cell.plan_index in fill_in_cells(notebook)
    values = [statement for statement in released if statement not in gaps and not statement.is_import]
    given_names = names_bound_by(values) - names_bound_by(gaps)
    if is_all_a_gap or not given_names:
        return [cell]

    given = keys_of(released)
    added = [
        statement
        for statement in Code(cell.to_run).statements
        if statement.key not in given and given_names.isdisjoint(statement.binds)
    ]
    if not gaps:
        as_released = Cell(cell.role, cell.cell_type, planned.released, cell.plan_index)
        return [as_released, Cell(Role.OWN, "code", join_statements(added))]
    source = join_statements(_with_gaps_filled(released, gaps, added))
    return [Cell(cell.role, cell.cell_type, source, cell.plan_index)]


def _with_gaps_filled(
    released: list[Statement], gaps: list[Statement], added: list[Statement]
) -> list[Statement]:
    """The source's statements, with the student's in place of each gap up to the last that fills it."""
    statements = []
    for statement in released:
        if statement not in gaps:
            statements.append(statement)
            continue
        filling = [count for count, own in enumerate(added, start=1) if own.touches & statement.touches]
        count = max(filling, default=0 if statement.touches else len(added))
        if statement.assigns_empty_value or not count:  # as `total = 0` before a loop, or a gap left open
            statements.append(statement)
        statements += added[:count]
        added = added[count:]
    return statements + added
