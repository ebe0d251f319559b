"""Finding a second version of an answer, which grading might use in place of the one that is meant.

The visible checks cannot settle this, since an old version may pass them and fail the hidden tests. A copy is
harmless if it has the same code, or other names, or stands above the answer, which then replaces it.
"""

from __future__ import annotations

import ast
from itertools import takewhile

from .handout import Question
from .layout import Cell, Layout
from .syntax import DEFINITIONS, names_bound_by, statements_in


def describe_second_version(question: Question, answer: Cell, layout: Layout) -> str:
    """Tell the student of a cell that defines part of an answer again with other code, or return ""."""
    first = _definitions(answer)
    below = layout.cells_below(answer)
    for cell in layout.cells:
        is_later = cell in below or cell.position > answer.position
        if cell.original or not cell.is_code or not is_later:
            continue
        for name, statement in _definitions(cell).items():
            differs = name in first and ast.dump(statement) != ast.dump(first[name])
            if differs and _could_count(name, statement, cell, question, answer, layout):
                what = "a copy of its answer cell" if cell.copy_of else "another cell"
                return (
                    f"Further down, {what} defines `{name}` again, and grading may use that version. It is "
                    f"the {cell.description}. Keep the version that you mean in the answer cell. Then delete "
                    f"the other cell, or give `{name}` a new name there."
                )
    return ""


def _definitions(cell: Cell) -> dict[str, ast.stmt]:
    """Map each name that a cell sets afresh to the last statement that does. `x = x + 1` only goes on."""
    definitions: dict[str, ast.stmt] = {}
    for statement in statements_in(cell.source):
        if isinstance(statement, DEFINITIONS):
            definitions[statement.name] = statement
        elif isinstance(statement, ast.Assign):
            used = {node.id for node in ast.walk(statement.value) if isinstance(node, ast.Name)}
            definitions.update(dict.fromkeys(set(names_bound_by(statement)) - used, statement))
    return definitions


def _could_count(
    name: str, statement: ast.stmt, cell: Cell, question: Question, answer: Cell, layout: Layout
) -> bool:
    """Whether a later definition of one of an answer's names could be the one that its tests meet."""
    is_copy = cell.copy_of is not None and cell.copy_of.place == question.answer
    is_function = isinstance(statement, DEFINITIONS)
    if name not in question.names:
        # A helper is never run ahead of its place, so it counts only for the questions below it.
        has_question_below = any(
            other.role in ("coded answer", "check") for other in layout.cells_below(cell)
        )
        return is_copy and is_function and has_question_below

    is_asked_once = sum(name in other.names for other in layout.handout.questions) == 1
    if is_copy or (is_function and is_asked_once):
        return True
    if cell in layout.own_cells_under(answer):
        return is_function  # A variable may be worked out over several cells.
    up_to_next_answer = takewhile(lambda other: other.role != "coded answer", layout.cells_below(answer))
    return is_asked_once and cell in up_to_next_answer
