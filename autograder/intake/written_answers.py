"""Find the text that answers a written question, so that whoever marks it sees it in its cell."""

import ast
import re
from itertools import takewhile

from autograder.intake.outline import Slot
from autograder.intake.pieces import Piece
from autograder.intake.running_order import RunningOrder

SHORTEST_STRAY = 40  # characters; anything shorter is a heading or a remark

_WORDS = re.compile(r"\b\w++,? \w++,? \w++,? \w|[^\x00-\x7f]{4}")


def place_written(order: RunningOrder, slot: Slot) -> None:
    holders = {piece.slot.index: piece for piece in order.pieces if piece.slot}
    holder, above, below = holders[slot.index], holders.get(slot.index - 1), holders.get(slot.index + 1)
    parts = [piece for piece in order.pieces if piece.is_own and piece.label is slot and _is_prose(piece)]
    if holder.blank and not parts:
        parts = _nearby(order, holder, above, below) or _strays(order, holder, above)
    if not parts:
        if holder.blank:
            _doubt_blank(order, slot, holder, above)
        return

    for piece in parts:
        order.remove(piece)
    parts = sorted(parts if holder.blank else [holder, *parts], key=lambda piece: piece.position)
    texts = {piece.form: piece.source for piece in parts}
    holder.source, holder.blank, holder.stub_of = "\n\n".join(texts.values()), False, None
    holder.attachments = {name: data for piece in parts for name, data in piece.attachments.items()}
    text = f"Text of the answer to {slot.title} stood outside its answer cell, and was put into it."
    order.notes.note("answer_moved", text)


def _nearby(order: RunningOrder, holder: Piece, above: Piece | None, below: Piece | None) -> list[Piece]:
    """The text under the stub, or else under the question, or else in the place where the stub belongs."""
    theirs = sorted((p for p in order.pieces if p.position >= 0), key=lambda piece: piece.position)
    places = [
        list(takewhile(lambda piece: piece.slot is None, theirs[theirs.index(start) + 1 :]))
        for start in (holder, above)
        if start in theirs
    ]
    if places or below in theirs:  # a hand-out without the question holds no answer to it
        places.append(order.pieces[order.rank(above) + 1 if above else 0 : order.rank(below)])
    found = ([piece for piece in place if piece.is_own and _is_prose(piece)] for place in places)
    return next(filter(None, found), [])


def _is_prose(piece: Piece) -> bool:
    if not piece.is_code:
        return not (piece.label and piece.label.is_answer and piece.label.is_code)
    if not piece.code.parses:
        return not piece.code.attempts and _WORDS.search(piece.source) is not None
    # Nothing but comments, strings and numbers.
    nodes = [statement.node for statement in piece.statements]
    return all(isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) for node in nodes)


def _strays(order: RunningOrder, holder: Piece, above: Piece | None) -> list[Piece]:
    """Longer text on the way to the next answer. Taking it costs nothing, since a person then reads it."""

    def on_the_way(pieces: list[Piece]) -> list[Piece]:
        passed = takewhile(lambda piece: not (piece.slot and piece.slot.is_answer), pieces)
        return [piece for piece in passed if _is_stray(piece)]

    if holder.position < 0 and not _was_deleted(holder, above):
        return []
    rank = order.rank(holder)
    upwards = on_the_way(order.pieces[:rank][::-1])[:1] if holder.position < 0 else []
    return on_the_way(order.pieces[rank + 1 :]) or upwards


def _is_stray(piece: Piece) -> bool:
    is_text = piece.is_own and not (piece.is_code or piece.label or piece.locked)
    return is_text and len(piece.form) >= SHORTEST_STRAY


def _was_deleted(holder: Piece, above: Piece | None) -> bool:
    return holder.position < 0 and above is not None and above.position >= 0


def _doubt_blank(order: RunningOrder, slot: Slot, holder: Piece, above: Piece | None) -> None:
    """An answer counted as blank is never shown for marking, so say where one may be hiding."""
    asked = above.slot.cell.released if above and above.slot and not above.is_code else None
    in_question = above and asked and len(above.source) >= len(asked) + SHORTEST_STRAY
    if in_question or (_was_deleted(holder, above) and any(map(_is_stray, order.pieces))):
        text = f"The answer cell of {slot.title} is blank, but other text may be meant for it."
        order.notes.flag_for_review("maybe_not_blank", text, subject=slot.title)
