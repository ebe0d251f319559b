"""Leaving out of a notebook's tests all that some of them do not need.

Tests share one namespace, so one may rely on what another has defined:

    SIDE = 3                        # in test_shape: kept for test_square
    assert Shape(SIDE).side == 3    # in test_shape: left out
    assert area(SIDE) == 9          # test_square

That makes a rerun quick, and keeps other hidden tests out of a process that the student's code shares.
"""

import ast
from collections.abc import Collection
from dataclasses import replace

from autograder.analysis.mentions import asserts
from autograder.analysis.statements import Statement, source_statements
from autograder.model import PlanNotebook, Role


def cut_to(notebook: PlanNotebook, questions: Collection[str], with_visible: bool) -> PlanNotebook:
    """A notebook whose other questions' tests keep only the statements that these questions' tests need."""
    cells = list(notebook.cells)
    kept = [
        index for index, cell in enumerate(cells) if cell.role is Role.TEST and cell.question in questions
    ]
    for index, source in needed_by(notebook, kept, with_visible).items():
        if index not in kept:
            reason = cells[index].in_process_reason if source else ""
            cells[index] = replace(cells[index], source=source, in_process_reason=reason)
    return replace(notebook, cells=tuple(cells))


def needed_by(notebook: PlanNotebook, tests: Collection[int], with_visible: bool) -> dict[int, str]:
    """For each test, the text of its statements that `tests` need. All go by their indexes in the notebook.

    `with_visible` also keeps what the hand-out has, on which the student's own cells may rely.
    """
    statements = {
        index: source_statements(index, cell.source)
        for index, cell in enumerate(notebook.cells)
        if cell.cell_type == "code"
    }
    # A function may use a name that is bound below it, so read again until no more of those turn up.
    used_by_functions: set[str] = set()
    while True:
        count_before = len(used_by_functions)
        sources = _read_upwards(notebook, statements, tests, with_visible, used_by_functions)
        if len(used_by_functions) == count_before:
            return sources


def _read_upwards(
    notebook: PlanNotebook,
    statements: dict[int, list[Statement]],
    tests: Collection[int],
    with_visible: bool,
    used_by_functions: set[str],
) -> dict[int, str]:
    """One pass of `needed_by`, which adds to `used_by_functions`.

    This is no plain walk over dependencies, since an assignment ends the need for what lies above it.
    """
    imports = [statement for cell in statements.values() for statement in cell if statement.is_import]
    imported = {name for statement in imports for name in statement.binds}
    last_test = max(tests, default=-1)
    needed: set[str] = set()  # by the statements that are kept below
    sources = {}
    for index in reversed(statements):
        cell = notebook.cells[index]
        is_test = cell.role is Role.TEST
        visible = set()
        if is_test and with_visible:
            visible = {statement.key for statement in source_statements(index, cell.released)}
        kept = []
        for statement in reversed(statements[index]):
            changes = _changed_by(statement, imported)
            is_needed = index <= last_test and not changes.isdisjoint({"*", *needed, *used_by_functions})
            if not (index in tests or is_needed or statement.key in visible):
                continue
            kept.append(statement.text)
            if statement.is_import or statement.is_definition or isinstance(statement.node, ast.Assign):
                needed -= statement.binds
            if is_test and statement.is_definition:
                used_by_functions.update(statement.uses)
            elif is_test:
                needed.update(statement.uses)
        if is_test:
            sources[index] = "\n".join(reversed(kept))
    return sources


def _changed_by(statement: Statement, imported: set[str]) -> frozenset[str]:
    """The names that a statement binds or may change in place.

    A check, or a module's function, changes none.
    """
    if asserts(statement):
        return statement.binds
    return statement.binds | (statement.touches - imported)
