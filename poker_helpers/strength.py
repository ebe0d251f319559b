"""How strong a hand is, and what to call it."""

from typing import Any

import numpy as np

from .cards import RANK_WORDS, brief, is_whole, read_cards
from .inputs import read_array
from .showdown import strength_of
from .tables import CATEGORIES, CATEGORY_INDEX, KEYS, MASKS, PATTERNS, STRONGEST, SUITED, look_up

_CHUNK = 4096  # Hands at a time: few enough for the working arrays to stay in the processor's cache.
_CATEGORY_NAMES = np.array(CATEGORIES)
# {0} to {4} are the ranks that play, most important first; {5} to {9} are their plurals.
_DETAILS = (
    ", {0}, {1}, {2}, {3}, {4}",
    ", {5}, with {2}, {3} and {4}",
    ", {5} and {7}, {4} kicker",
    ", {5}, with {3} and {4}",
    ", {0} high",
    ", {0}, {1}, {2}, {3}, {4}",
    ", {5} full of {8}",
    ", {5}, {4} kicker",
    ", {0} high",
    "",
)


def evaluate(cards: Any) -> Any:
    """The strength of the best five of 5, 6 or 7 cards, from 1 (worst) to 7462 (a royal flush).

    One hand gives an int. An array of hands, with cards along the last axis, gives an array.

    >>> evaluate("As Ks Qs Js Ts")
    7462
    """
    hands = read_array(cards, "cards")
    if hands.ndim == 0 or not 5 <= hands.shape[-1] <= 7:
        raise ValueError(
            f"A hand must hold 5, 6 or 7 cards (one hand to a row), but cards has shape {hands.shape}."
        )
    size = hands.shape[-1]
    if hands.ndim == 1:
        return strength_of(read_cards(hands, "cards"))

    rows = hands.reshape(-1, size)
    strengths = np.empty(len(rows), dtype=int)
    for start in range(0, len(rows), _CHUNK):
        columns = np.ascontiguousarray(rows[start : start + _CHUNK].T, dtype=np.int64)
        # Read as unsigned, a negative number is huge, so one comparison checks both ends.
        if columns.view(np.uint64).max() > 51:
            _refuse(hands, start)
        bits = MASKS.take(columns, mode="wrap")
        masks = bits.sum(axis=0)
        if (masks != np.bitwise_or.reduce(bits, axis=0)).any():
            _refuse(hands, start)
        keys = KEYS.take(columns, mode="wrap", out=bits).sum(axis=0)
        strengths[start : start + _CHUNK] = look_up(keys, masks, size)
    return strengths.reshape(hands.shape[:-1])


def _refuse(hands: np.ndarray, start: int) -> None:
    """Raise the error for the first faulty hand from `start` on."""
    for row in range(start, start + _CHUNK):
        index = np.unravel_index(row, hands.shape[:-1])
        read_cards(hands[index], f"cards[{', '.join(map(str, index))}]")


def category(strength: Any) -> Any:
    """The name of a strength's category, or an array of names for an array of strengths.

    >>> category(7462)
    'Royal Flush'
    """
    values = np.asarray(strength, dtype=None if hasattr(strength, "dtype") else object)
    if values.dtype.kind in "iuf":
        wrong = values[~((values >= 1) & (values <= STRONGEST) & (values == np.floor(values)))]
    else:
        wrong = [value for value in values.flat if not (is_whole(value) and 1 <= value <= STRONGEST)]
    if len(wrong):
        raise ValueError(
            f"A strength is a whole number from 1 to {STRONGEST}, but got {brief(wrong[0])}. "
            "For a hand's category, use category(evaluate(cards))."
        )
    names = _CATEGORY_NAMES[CATEGORY_INDEX[values.astype(np.intp)]]
    return str(names) if values.ndim == 0 else names


def describe(cards: Any) -> str:
    """The best five of 5, 6 or 7 cards, in words.

    >>> describe("4c 4d 4s 2h 2d")
    'Full House, fours full of twos'
    """
    strength = evaluate(read_cards(cards, "cards"))
    words = [RANK_WORDS[rank] for rank in PATTERNS[strength]]
    plurals = [word + ("es" if word == "six" else "s") for word in words]
    index = CATEGORY_INDEX[strength]
    return CATEGORIES[index] + _DETAILS[index].format(*words, *plurals)


def best_five(cards: Any) -> np.ndarray:
    """The five cards that play, most important first. Of two equally good cards, the earlier plays.

    >>> best_five("2c 3d Kh Kd 5s 5c 9h")
    array([46, 45, 15, 12, 30])
    """
    pool = read_cards(cards, "cards")
    strength = evaluate(pool)
    if SUITED[strength]:
        suit = np.bincount(np.array(pool) % 4).argmax()
        pool = [card for card in pool if card % 4 == suit]
    chosen: list[int] = []
    for rank in PATTERNS[strength]:
        chosen.append(next(card for card in pool if card // 4 == rank and card not in chosen))
    return np.array(chosen)
