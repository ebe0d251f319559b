"""Card names and numbers. A card is `4 * rank + suit`: 2c is 0, 2d is 1 and As is 51."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, cast

import numpy as np

RANKS = "23456789TJQKA"
SUITS = "cdhs"
RANK_WORDS = (
    "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace",
)  # fmt: skip
SUIT_WORDS = ("clubs", "diamonds", "hearts", "spades")
NAMES = tuple(rank + suit for rank in RANKS for suit in SUITS)
DECK = frozenset(range(52))
# Not bool: True equals 1, so a look-up by value would take it for a card.
NUMBER_TYPES = frozenset({int, float, np.int64, np.int32, np.float64})

_NUMBERS = {name.lower(): card for card, name in enumerate(NAMES)}
_NUMBERS |= {"10" + suit: _NUMBERS["t" + suit] for suit in SUITS}


def cardNameToInt(card: str) -> int:
    """The number of a named card. Either case will do, and ten is `T` or `10`.

    >>> cardNameToInt("Th")
    34
    """
    if not isinstance(card, str):
        raise ValueError(
            f"cardNameToInt needs one card's name, such as 'Th', but got {brief(card)}. "
            "Use parse_cards for several names, or cardIntToName for a number."
        )
    try:
        return _NUMBERS[card.strip().lower()]
    except KeyError:
        raise ValueError(
            f"{brief(card)} is not a card's name. Write a rank (2 to 9, T, J, Q, K or A) "
            "and then a suit (c, d, h or s), as in 'Th'."
        ) from None


def cardIntToName(card: Any) -> str:
    """The name of a card's number.

    >>> cardIntToName(34)
    'Th'
    """
    if not is_whole(card) or not 0 <= card < 52:
        raise ValueError(f"cardIntToName needs one whole number from 0 to 51, but got {brief(card)}.")
    return NAMES[int(card)]


def parse_cards(cards: Any) -> np.ndarray:
    """Card numbers, as an array, from a string of names or a list of them.

    >>> parse_cards("As Kd")
    array([51, 45])
    """
    return np.array(read_cards(cards, "cards"), dtype=int)


def brief(value: Any) -> str:
    """A value as a student would type it, short enough for an error message."""
    text = repr(value.tolist() if isinstance(value, np.generic | np.ndarray) else value)
    return text if len(text) <= 60 else text[:57] + "..."


def is_number(value: Any) -> bool:
    """True for any real number, but not for True or False."""
    return isinstance(value, Real) and not isinstance(value, bool)


def is_whole(value: Any) -> bool:
    """True for 3 and 3.0; false for 1.5, NaN, True and anything that is not a number."""
    if type(value) is int or isinstance(value, np.integer):
        return True
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    return is_number(value) and float(value).is_integer()


def is_group(value: Any) -> bool:
    """True for a list, an array or the like, as opposed to a single number or a string."""
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def split_names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def label(card: int) -> str:
    return f"{NAMES[card]} (card {card})"


def read_card(card: Any, where: str) -> int:
    """One card's number, from its name or number. `where` names the argument in an error."""
    if isinstance(card, str):
        return cardNameToInt(card)
    if is_whole(card) and 0 <= card < 52:
        return int(card)
    raise ValueError(
        f"{where} holds {brief(card)}, which is not a card. "
        "A card is a whole number from 0 to 51, or a name such as 'Th'."
    )


def read_cards(cards: Any, where: str) -> list[int]:
    """A new flat list of different cards, from names or numbers."""
    items: list[Any]
    if isinstance(cards, str):
        items = split_names(cards)
    elif isinstance(cards, np.ndarray) and cards.ndim > 0:
        if cards.ndim > 1:
            raise ValueError(f"{where} must be one flat row of cards, but its shape is {cards.shape}.")
        items = cards.tolist()
    elif type(cards) is list or is_group(cards):
        items = list(cards)
    else:
        raise ValueError(f"{where} must be a list or array of cards, but it is {brief(cards)}.")

    # Simulations come through here for every deal, so the usual case is checked in bulk.
    kinds = set(map(type, items))
    if kinds <= NUMBER_TYPES and len(DECK.intersection(items)) == len(items):
        return list(map(int, items)) if kinds - {int} else cast(list[int], items)

    for item in items:
        if is_group(item):
            raise ValueError(f"{where} must be one flat row of cards, but it holds the list {brief(item)}.")
    numbers = [read_card(item, where) for item in items]
    require_different({where: numbers})
    return numbers


def require_different(groups: Mapping[str, list[int]]) -> None:
    """Refuse a card that appears twice, within a group or across groups."""
    seen: dict[int, str] = {}
    for where, cards in groups.items():
        for card in cards:
            if card in seen:
                place = f"twice in {where}" if seen[card] == where else f"in both {seen[card]} and {where}"
                raise ValueError(f"{label(card)} is {place}, but a deck has only one of each card.")
            seen[card] = where
