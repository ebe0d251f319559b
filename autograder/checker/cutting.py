"""Leaving out of a notebook's tests all that some of them do not need."""

import ast
from collections.abc import Collection
from dataclasses import replace

from autograder.analysis.mentions import asserts
from autograder.analysis.statements import Code, Statement
from autograder.model import PlanNotebook, Role


def cut_to(notebook: PlanNotebook, questions: Collection[str], with_visible: bool) -> PlanNotebook:
    """Of the other questions' tests there stay the statements that these lean on."""
    cells = list(notebook.cells)
    own = [at for at, cell in enumerate(cells) if cell.role is Role.TEST and cell.question in questions]
    for at, text in needed_by(notebook, own, with_visible).items():
        if at not in own:
            cells[at] = replace(
                cells[at], source=text, in_process_reason=cells[at].in_process_reason if text else ""
            )
    return replace(notebook, cells=tuple(cells))


def needed_by(notebook: PlanNotebook, tests: Collection[int], with_visible: bool) -> dict[int, str]:
    """Of each test, the statements that `tests` lean on. All by their places in the notebook."""
    cells = {
        at: Code(cell.source).statements for at, cell in enumerate(notebook.cells) if cell.cell_type == "code"
    }
    later: set[str] = set()  # what functions use, which may be bound below them
    while True:
        known, found = len(later), _read_upwards(notebook, cells, tests, with_visible, later)
        if len(later) == known:
            return found


def _read_upwards(
    notebook: PlanNotebook,
    cells: dict[int, list[Statement]],
    tests: Collection[int],
    with_visible: bool,
    later: set[str],
) -> dict[int, str]:
    imported = {name for statements in cells.values() for s in statements if s.is_import for name in s.binds}
    needed: set[str] = set()
    found = {}
    for index, statements in reversed(cells.items()):
        cell, kept = notebook.cells[index], []
        visible = {s.key for s in Code(cell.released).statements} if with_visible else set()
        for statement in reversed(statements):
            changed_in_place = set() if asserts(statement) else statement.touches - imported
            changes = statement.binds | changed_in_place
            is_needed = index <= max(tests, default=-1) and not changes.isdisjoint({"*", *needed, *later})
            if index in tests or is_needed or (cell.role is Role.TEST and statement.key in visible):
                kept.append(statement.text)
                if statement.is_import or statement.is_definition or isinstance(statement.node, ast.Assign):
                    needed -= statement.binds
                (later if statement.is_definition else needed).update(
                    statement.uses if cell.role is Role.TEST else ()
                )
        if cell.role is Role.TEST:
            found[index] = "\n".join(reversed(kept))
    return found
