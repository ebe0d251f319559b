"""Where a test that the hand-out never showed runs, among the cells that a student added in its place.

The student saw only their answer and the next question, so the cells between them may go on with the answer:

    totals = {}       # the answer cell
    fill(totals)      # goes on with it, so the test runs below
    print(totals)     # only looks, so the test need not wait for it

They may as well be experiments, which spoil a finished answer. So a second alignment runs the test first.
"""

import ast
import builtins
from collections.abc import Collection, Sequence
from itertools import takewhile

from autograder.analysis.statements import Statement, names_used_by
from autograder.intake.source_index import SourceCell
from autograder.intake.submitted_cell import SubmittedCell, names_bound_in, statements_of

_READ_ONLY_FUNCTIONS = {*dir(builtins), "display"} - {"delattr", "eval", "exec", "map", "setattr"}


def count_cells_above_tests(
    own_cells: list[SubmittedCell], earlier: list[SubmittedCell], in_notebook_order: bool
) -> int:
    """Return how many of `own_cells` run before the withheld tests. `earlier` are the cells above those.

    Following the latest work, all of them run first. In notebook order, the tests come above the first cell
    that overwrites an answer, or else above them all, where stock nbgrader puts them. Either way the tests do
    not wait for last cells that only look: even a look can use an answer up, as `list(numbers)` does to a
    generator.
    """
    if in_notebook_order:
        first_overwriting = _first_overwriting(own_cells, earlier)
        if first_overwriting is None:
            return 0
        own_cells = own_cells[:first_overwriting]
    defined = names_bound_in([*earlier, *own_cells])
    count = 0
    for number, cell in enumerate(own_cells, 1):
        if not all(is_read_only(statement, defined) for statement in cell.statements):
            count = number
    return count


def is_overwritten_below_withheld_test(cells: Sequence[SubmittedCell]) -> bool:
    """Whether a student's own cell right below a withheld test gives an earlier name a new value."""
    for rank, cell in enumerate(cells):
        if cell.matched_to and cell.matched_to.is_withheld:
            earlier = [other for other in cells[:rank] if other.matched_to and not other.is_test]
            own_cells = list(takewhile(lambda other: other.is_own, cells[rank + 1 :]))
            if _first_overwriting(own_cells, earlier) is not None:
                return True
    return False


def with_scratch_cells_as_own(cells: list[SubmittedCell]) -> list[SubmittedCell]:
    """Treat code in an empty cell of the hand-out, right below a withheld test, as a cell that was added."""
    present = {cell.matched_to for cell in cells}
    result = []
    for cell in cells:
        index = cell.source_index
        source_cell = cell.matched_to
        if source_cell and source_cell.index > 0 and _is_used_scratch_cell(cell, source_cell):
            above = index.cells[source_cell.index - 1]
            if above.is_withheld and above not in present:
                result.append(SubmittedCell(index, cell.cell_type, cell.source, cell.position))
                result.append(SubmittedCell.restored(index, source_cell, cell.position, is_in_order=True))
                continue
        result.append(cell)
    return result


def _is_used_scratch_cell(cell: SubmittedCell, source_cell: SourceCell) -> bool:
    """Whether a cell was handed out unlocked and with no code, and now stands in its place with code."""
    if not (source_cell.is_editable and source_cell.is_code and cell.is_in_order):
        return False
    is_scratch = not source_cell.code.statements and source_cell not in cell.source_index.gaps
    return is_scratch and bool(cell.statements)


def is_read_only(statement: Statement, defined: Collection[str]) -> bool:
    """Whether a statement only shows or checks values, and calls only built-ins such as `print` and `len`.

    `defined` are the notebook's own names, which may hide those.
    """
    harmless = _READ_ONLY_FUNCTIONS.difference(defined)
    for node in ast.walk(statement.node):
        if isinstance(node, ast.stmt) and not isinstance(node, ast.Expr | ast.Assert | ast.For | ast.If):
            return False
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") not in harmless:
            return False
    return True


def _first_overwriting(own_cells: list[SubmittedCell], earlier: list[SubmittedCell]) -> int | None:
    """Return the index of the first of `own_cells` that overwrites a value of the `earlier` cells, if any."""
    at_stake = _values_at_stake(earlier)
    for number, cell in enumerate(own_cells):
        for statement in cell.statements:
            replaced = [at_stake[name] for name in _names_replaced_by(statement) if name in at_stake]
            if any(binding.key != statement.key for binding in replaced):
                return number
    return None


def _values_at_stake(cells: list[SubmittedCell]) -> dict[str, Statement]:
    """Map each name that a test or a function may read to the last statement of `cells` that binds it.

    A start that nothing has built on yet, such as `total = 0`, is no value that could be lost.
    """
    statements = statements_of(cells)
    may_be_read = names_used_by(statement for statement in statements if statement.is_definition)
    for cell in cells:
        if cell.matched_to:
            may_be_read |= cell.matched_to.answer_names | cell.matched_to.binds

    last_bindings = {}
    for statement in statements:
        for name in statement.binds & may_be_read:
            last_bindings[name] = statement
    built_on = names_used_by(statement for statement in statements if not statement.is_definition)
    return {
        name: statement
        for name, statement in last_bindings.items()
        if name in built_on or not statement.assigns_empty_value
    }


def _names_replaced_by(statement: Statement) -> Collection[str]:
    """Return the names that a statement deletes, or sets without regard to the values that they had."""
    if isinstance(statement.node, ast.Delete):
        return [target.id for target in statement.node.targets if isinstance(target, ast.Name)]
    if isinstance(statement.node, ast.Assign | ast.AnnAssign):
        return statement.binds - statement.uses
    if statement.is_definition or statement.is_import:
        return statement.binds
    return ()
