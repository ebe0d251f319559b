"""Keeping a broken copy of a function, tried out below its tests, from failing the later questions."""

import ast

from autograder.analysis.names import identifiers
from autograder.analysis.statements import Statement
from autograder.intake.outline import Slot, keys_of
from autograder.intake.pieces import Piece
from autograder.intake.running_order import RunningOrder
from autograder.notes import listed


def end_experiments(order: RunningOrder) -> None:
    """Define the answer's function again after a copy of it. The other reading uses the copy throughout."""
    holders = {piece.slot: piece for piece in order.pieces if piece.slot}
    contested = {slot: copies for slot in order.outline.answers if (copies := _copies(order, slot, holders))}
    if len(contested) != 1:
        return  # one copy may mend and another break, and then this must be the reading that Jupyter has
    [(slot, copies)] = contested.items()
    answer, last_test = holders[slot], holders[order.outline.tests[slot][-1]]
    for copy in copies:
        is_near = order.rank(copy) < order.rank(last_test) or all(
            p.is_own for p in order.between(last_test, copy)
        )
        originals = [s for s in answer.work if any(_is_replaced(s, other) for other in copy.work)]
        originals = [s for s in originals if s.binds.isdisjoint(order.outline.shared_names)]
        later = [piece for piece in order.pieces[order.rank(copy) :] if piece.slot and piece.is_code]
        is_used = any(
            slot.names & identifiers(p.source) or (p.slot and slot.names & p.slot.asked) for p in later
        )
        if originals and is_used and (is_near or copy.label is slot):
            again = answer.excerpt(originals)
            again.origin = answer
            order.splice(order.rank(later[0]), order.rank(later[0]), [again])
            names = listed(sorted(again.binds))
            text = f"Below the copy of {slot.title}, later cells went on with {names} as in the answer cell."
            order.notes.note("cell_copied", text)


def _copies(order: RunningOrder, slot: Slot, holders: dict[Slot, Piece]) -> list[Piece]:
    tests, answer = order.outline.tests[slot], holders[slot]
    below = order.pieces[order.rank(holders[tests[0]]) :] if tests and answer.is_students else []
    order.spend(len(below))
    own = (piece for piece in below if piece.is_own and piece.is_code and piece.defines & slot.names)
    return [
        piece
        for piece in own
        if not keys_of(answer.work) >= keys_of(piece.work) and piece.position != answer.position
    ]


def _is_replaced(original: Statement, other: Statement) -> bool:
    """With other parameters it is no experiment, but a new function that later cells need."""
    if not (original.is_definition and other.is_definition and original.binds == other.binds):
        return False
    return original.key != other.key and _parameters(original) == _parameters(other)


def _parameters(definition: Statement) -> int:
    arguments = getattr(definition.node, "args", None)
    return sum(isinstance(node, ast.arg) for node in ast.walk(arguments)) if arguments else 0
