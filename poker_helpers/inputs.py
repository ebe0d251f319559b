"""Checks on what callers pass in, with errors written for beginners."""

import math
from typing import Any

import numpy as np

from .cards import (
    brief,
    is_group,
    is_number,
    is_whole,
    read_card,
    read_cards,
    require_different,
    split_names,
)


def read_count(value: Any, where: str, most: int | None = None) -> int:
    """A whole number that is at least 1."""
    if not is_whole(value) or value < 1 or (most is not None and value > most):
        allowed = "of at least 1" if most is None else f"from 1 to {most}"
        raise ValueError(f"{where} must be a whole number {allowed}, but it is {brief(value)}.")
    return int(value)


def read_probability(value: Any, where: str) -> float:
    """A number from 0 to 1."""
    if isinstance(value, np.ndarray) and value.ndim == 0:  # as `np.where` gives
        value = value.item()
    if not is_number(value) or not 0 <= float(value) <= 1:
        raise ValueError(f"{where} must be a probability from 0 to 1, but it is {brief(value)}.")
    return float(value)


def read_amount(value: Any, where: str, least: float = -math.inf) -> float:
    """A finite number of chips."""
    if not is_number(value) or not math.isfinite(value) or float(value) < least:
        allowed = "" if least == -math.inf else f" of at least {least:g}"
        raise ValueError(f"{where} must be a number{allowed}, but it is {brief(value)}.")
    return float(value)


def read_rng(rng: Any) -> np.random.Generator:
    """A generator. Without a seed it is drawn from NumPy's global state, so `np.random.seed` governs it."""
    if isinstance(rng, np.random.Generator):
        return rng
    if rng is None:
        return np.random.default_rng(np.random.randint(2**32, size=4, dtype=np.uint32))
    if isinstance(rng, np.random.SeedSequence):
        return np.random.default_rng(rng)
    if is_whole(rng) and rng >= 0:
        return np.random.default_rng(int(rng))
    raise ValueError(
        f"rng must be a seed (a whole number, 0 or more) or a numpy.random.Generator, but it is {brief(rng)}."
    )


def read_exactly(size: int, cards: Any, where: str) -> list[int]:
    numbers = read_cards(cards, where)
    if len(numbers) != size:
        raise ValueError(
            f"{where} must hold {size} cards, shape ({size},), but its shape is ({len(numbers)},)."
        )
    return numbers


def holds_rows(items: list[Any]) -> bool:
    """True for [[0, 1], [2, 3]] and ["As Kd", "Qh Qc"]; false for a flat list of cards."""
    return any(is_group(item) or (isinstance(item, str) and len(split_names(item)) > 1) for item in items)


def read_table(
    hand: Any, others: Any, board: Any, where: str
) -> tuple[list[int], list[list[int]], list[int]]:
    """Your two cards, the other players' cards (the argument called `where`) and a board of up to five."""
    mine = read_exactly(2, hand, "hand")
    if is_group(others):
        others = list(others)
    if isinstance(others, list) and (not others or holds_rows(others)):
        rows = {f"{where}[{seat}]": row for seat, row in enumerate(others)}
    else:
        rows = {where: read_cards(others, where)}
        if len(rows[where]) != 2:
            raise ValueError(
                f"{where} must hold two cards for each player, shape (n, 2), but its shape is "
                f"({len(rows[where])},). Pass community cards as board=..."
            )
    theirs = {name: read_exactly(2, row, name) for name, row in rows.items()}
    shared = read_cards(() if board is None else board, "board")
    if len(shared) > 5:
        raise ValueError(f"board can hold at most 5 cards, but it holds {len(shared)}.")
    require_different({"hand": mine, **theirs, "board": shared})
    return mine, list(theirs.values()), shared


def read_array(cards: Any, where: str) -> np.ndarray:
    """An integer array of any shape. The caller still has to check the range and look for repeats."""
    if hasattr(cards, "__array__"):
        cards = np.asarray(cards)
        if cards.dtype.kind in "iu":
            return cards
        if cards.dtype.kind == "f":
            wrong = ~((cards >= 0) & (cards < 52) & (cards == np.floor(cards)))
            if wrong.any():
                read_card(cards[wrong][0], where)
            return cards.astype(np.intp)
        cards = cards.tolist()
    rows = _read_nested(cards, where)
    try:
        return np.array(rows, dtype=np.intp)
    except ValueError:
        raise ValueError(
            f"The hands in {where} are not all the same size. Give each the same number of cards."
        ) from None


def _read_nested(cards: Any, where: str) -> list[Any]:
    # NumPy would quietly turn True into 1, so lists are read item by item.
    if is_group(cards):
        cards = list(cards)
        if set(map(type, cards)) != {int} and holds_rows(cards):
            if not all(isinstance(row, str) or is_group(row) for row in cards):
                raise ValueError(f"{where} mixes single cards with lists of cards: {brief(cards)}.")
            return [_read_nested(row, where) for row in cards]
    return read_cards(cards, where)
