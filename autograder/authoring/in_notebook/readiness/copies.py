"""Finding a second version of an answer, which grading might use in place of the one that is meant.

The visible checks cannot settle this, since an old version may pass them and fail the hidden tests. A copy is
harmless if it has the same code, or other names, or stands above the answer, which then replaces it.
"""

from __future__ import annotations

import ast
from itertools import takewhile

from .handout import Question
from .layout import Cell, Layout
from .references import references_in
from .syntax import DEFINITIONS, names_bound_by, names_bound_in, statements_in


def describe_second_version(question: Question, answer: Cell, layout: Layout) -> str:
    """Tell the student of a cell that defines part of an answer again with other code, or return ""."""
    below = layout.cells_below(answer)
    for cell in layout.cells:
        is_later = cell in below or cell.position > answer.position  # The answer may have been put back.
        if cell.original or not cell.is_code or not is_later or _code_of(cell) == _code_of(answer):
            continue
        if cell.copy_of and cell.copy_of.place == question.answer:
            what = "a copy of its answer cell"
            names = _replaced_by_copy(cell, question, answer, layout)
        else:
            what = "another cell"
            names = _replaced_by_other_cell(cell, question, answer, layout)
        if names:
            return (
                f"Further down, {what} defines `{names[0]}` again, and grading may use that version. It is "
                f"the {cell.description}. Keep the version that you mean in the answer cell. Then delete "
                f"the other cell, or give `{names[0]}` a new name there."
            )
    return ""


def _replaced_by_copy(copy: Cell, question: Question, answer: Cell, layout: Layout) -> list[str]:
    """List the answer's names, and then its helpers', whose values may come from a changed copy."""
    # Right under the answer, it may be the second half of a cell that was split, which only goes on.
    is_right_under = copy in layout.own_cells_under(answer)
    replaced = set(_definitions(copy)) if is_right_under else names_bound_in(copy.source)
    names = sorted(replaced & names_bound_in(answer.source) & set(question.names))

    # A helper is never run ahead of its place, so it counts only for the questions below it.
    if any(cell.role in ("coded answer", "check") for cell in layout.cells_below(copy)):
        functions = [one for one in statements_in(answer.source) if isinstance(one, DEFINITIONS)]
        helpers = {reference[0] for function in functions for reference in references_in(function)}
        names += sorted(helpers & _defined_differently(copy, answer))
    return names


def _replaced_by_other_cell(cell: Cell, question: Question, answer: Cell, layout: Layout) -> list[str]:
    """List the answer's names of which a cell that is no copy holds another version, and not scratch."""
    is_right_under = cell in layout.own_cells_under(answer)
    section = takewhile(lambda other: other.role != "coded answer", layout.cells_below(answer))
    is_in_section = cell in section
    names = []
    for name in sorted(_defined_differently(cell, answer).intersection(question.names)):
        is_asked_once = sum(name in other.names for other in layout.handout.questions) == 1
        if isinstance(_definitions(cell)[name], DEFINITIONS):
            counts = is_asked_once or is_right_under
        else:  # Right under the answer, a variable may still be being worked out.
            counts = is_asked_once and is_in_section and not is_right_under
        if counts:
            names.append(name)
    return names


def _code_of(cell: Cell) -> list[str]:
    """Return a value that is equal for cells which differ only in layout and comments."""
    return [ast.dump(statement) for statement in statements_in(cell.source)]


def _defined_differently(cell: Cell, answer: Cell) -> set[str]:
    """Return the names that both cells set afresh, and by different statements."""
    first = _definitions(answer)
    second = _definitions(cell)
    return {name for name in first.keys() & second.keys() if ast.dump(first[name]) != ast.dump(second[name])}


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
