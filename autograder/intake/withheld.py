"""Where a test that the hand-out never showed runs, among the cells that a student added in its place.

The student saw only their answer and the next question, so the cells between them may go on with the answer:

    totals = {}       # the answer cell
    fill(totals)      # goes on with it, so the test runs below
    print(totals)     # only looks, so the test need not wait for it
"""

import ast
import builtins
from collections.abc import Collection, Iterator

from autograder.analysis.statements import Statement
from autograder.intake.pieces import Piece, restored

_LOOKING = {*dir(builtins), "display"} - {"delattr", "eval", "exec", "map", "setattr"}


def above_withheld_tests(own: list[Piece], earlier: list[Piece], as_it_stands: bool) -> int:
    """How many of the student's `own` cells run before the tests. `earlier` are the cells above those.

    A cell that gives an earlier name a new value may be a second try or an experiment. One reading runs it
    first. As the notebook stands, the tests come before it, where stock nbgrader puts them.
    """
    if as_it_stands:
        values = _values_at_stake(earlier)
        own = own[: next((at for at, piece in enumerate(own) if _overwrites(piece, values)), len(own))]
    # Even a look can use an answer up, as `list(numbers)` does to a generator.
    acting = [at for at, piece in enumerate(own) if not all(map(is_look, piece.statements))]
    return acting[-1] + 1 if acting else 0


def with_scratch_cells_as_own(pieces: list[Piece]) -> Iterator[Piece]:
    """Code in an empty cell of the hand-out, right below a withheld test, counts as a cell that was added."""
    held = {piece.slot for piece in pieces}
    for piece in pieces:
        slot = piece.slot
        if slot and slot.index and slot.is_editable and slot.is_code and piece.in_order:
            above = piece.outline.slots[slot.index - 1]
            is_scratch = not slot.code.statements and slot not in piece.outline.gaps
            if is_scratch and piece.statements and above.cell.is_withheld and above not in held:
                yield Piece(piece.outline, piece.cell_type, piece.source, piece.position)
                yield restored(piece.outline, slot, piece.position, in_order=True)
                continue
        yield piece


def is_look(statement: Statement) -> bool:
    """Whether it only shows or checks values, and calls nothing but built-ins such as `print` and `len`."""
    for node in ast.walk(statement.node):
        if isinstance(node, ast.stmt) and not isinstance(node, ast.Expr | ast.Assert | ast.For | ast.If):
            return False
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") not in _LOOKING:
            return False
    return True


def _values_at_stake(earlier: list[Piece]) -> dict[str, Statement]:
    """The last statement to bind each name that a test or a function may read.

    A start that nothing has built on yet, such as `total = 0`, is no value that could be lost.
    """
    statements = [statement for piece in earlier for statement in piece.statements]
    read = {name for statement in statements if statement.is_definition for name in statement.uses}
    for piece in earlier:
        read |= (piece.slot.names | piece.slot.binds) if piece.slot else set()
    last = {name: statement for statement in statements for name in statement.binds & read}
    built_on = {name for statement in statements if not statement.is_definition for name in statement.uses}
    return {name: s for name, s in last.items() if name in built_on or not s.is_first_value}


def _overwrites(piece: Piece, values: dict[str, Statement]) -> bool:
    """Whether it deletes one of these names, or sets it without regard to the value that it had."""
    for statement in piece.statements:
        replaced: Collection[str] = ()
        if isinstance(statement.node, ast.Delete):
            replaced = [target.id for target in statement.node.targets if isinstance(target, ast.Name)]
        elif isinstance(statement.node, ast.Assign | ast.AnnAssign):
            replaced = statement.binds - statement.uses
        elif statement.is_definition or statement.is_import:
            replaced = statement.binds
        if any(name in values and values[name].key != statement.key for name in replaced):
            return True
    return False
