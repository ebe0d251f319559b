"""Where a test that the hand-out never showed runs, among the cells that a student added in its place.

The student saw only their answer and the next question, so the cells between them may go on with the answer:

    totals = {}       # the answer cell
    fill(totals)      # goes on with it, so the test runs below
    print(totals)     # only looks, so the test need not wait for it

They may as well be experiments, which spoil a finished answer. So a second reading runs the test above them.
"""

import ast
import builtins
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from autograder.analysis.statements import Statement
from autograder.intake.pieces import Piece, restored

_LOOKING = {*dir(builtins), "display"} - {"delattr", "eval", "exec", "map", "setattr"}


def above_withheld_tests(own: list[Piece], earlier: list[Piece], as_it_stands: bool) -> int:
    """How many of the student's `own` cells run before the tests. `earlier` are the cells above those.

    One reading runs all of them first. As the notebook stands, the tests come above any cell that overwrites
    an answer, or else above them all, where stock nbgrader puts them.
    """
    if as_it_stands:
        own = own[: _first_overwriting(own, earlier) or 0]
    # Even a look can use an answer up, as `list(numbers)` does to a generator.
    defined = {name for piece in (*earlier, *own) for name in piece.binds}
    acting = [at for at, piece in enumerate(own) if not all(is_look(s, defined) for s in piece.statements)]
    return acting[-1] + 1 if acting else 0


def has_second_try(pieces: Sequence[Piece]) -> bool:
    """Whether a cell right below a withheld test gives an earlier name a new value."""
    for at, piece in enumerate(pieces):
        if piece.slot and piece.slot.cell.is_withheld:
            earlier = [one for one in pieces[:at] if one.slot and not one.slot.is_test]
            own = list(takewhile(lambda one: one.is_own, pieces[at + 1 :]))
            if _first_overwriting(own, earlier) is not None:
                return True
    return False


def _first_overwriting(own: list[Piece], earlier: list[Piece]) -> int | None:
    values = _values_at_stake(earlier)
    return next((at for at, piece in enumerate(own) if _overwrites(piece, values)), None)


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


def is_look(statement: Statement, defined: Collection[str]) -> bool:
    """Whether it only shows or checks values, and calls nothing but built-ins such as `print` and `len`.

    `defined` are the notebook's own names, which may hide those.
    """
    harmless = _LOOKING.difference(defined)
    for node in ast.walk(statement.node):
        if isinstance(node, ast.stmt) and not isinstance(node, ast.Expr | ast.Assert | ast.For | ast.If):
            return False
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") not in harmless:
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
