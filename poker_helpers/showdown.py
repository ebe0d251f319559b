"""One hand or one showdown at a time, in plain Python, which beats NumPy on so few cards."""

from typing import Any

import numpy as np

from .cards import DECK, NUMBER_TYPES, require_different
from .inputs import read_exactly
from .tables import BY_RANKS, BY_SUIT_MASK, EMPTY_KEY, FLUSH_BITS, KEYS, MASKS, ONE_SUIT, RANK_BITS

_MASK_SHIFT = 40
# Key and mask share one integer. It is a dict because a list would accept -1.
_CODES = {card: int(KEYS[card]) | int(MASKS[card]) << _MASK_SHIFT for card in range(52)}
_BY_RANKS = BY_RANKS[7].data
_BY_SUIT_MASK = BY_SUIT_MASK.tolist()
_FLUSH_SHIFTS = {FLUSH_BITS & int(KEYS[suit]) << 3: _MASK_SHIFT + 13 * suit for suit in range(4)}
_INT = np.dtype(int)


def compareTwoPlayers(player1_cards: Any, player2_cards: Any, dealer_cards: Any) -> int:
    """Whose best five cards of seven are better: 0 for player 1, 1 for player 2, 2 if they are equal.

    >>> compareTwoPlayers("As Ad", "Ks Kd", "2c 7d 9h Jc 3s")
    0
    """
    try:
        if not (player1_cards.dtype is player2_cards.dtype is dealer_cards.dtype is _INT):
            raise TypeError
        a, b = player1_cards.tolist()
        c, d = player2_cards.tolist()
        e, f, g, h, i = dealer_cards.tolist()
        board = _CODES[e] + _CODES[f] + _CODES[g] + _CODES[h] + _CODES[i] + EMPTY_KEY
        first = board + _CODES[a] + _CODES[b]
        hole = _CODES[c] + _CODES[d]
        # A repeated card carries in the sum of masks, which leaves fewer than nine bits.
        if (first + hole >> _MASK_SHIFT).bit_count() != 9:
            raise ValueError
    except (AttributeError, KeyError, TypeError, ValueError):
        first = 0
    if not first:
        board, first, hole = _read_carefully(player1_cards, player2_cards, dealer_cards)
    second = board + hole

    # This is strength_of, twice, written out to save the cost of the calls.
    if flush := first & FLUSH_BITS:
        first = _BY_SUIT_MASK[first >> _FLUSH_SHIFTS[flush] & ONE_SUIT]
    else:
        first = _BY_RANKS[first & RANK_BITS]
    if flush := second & FLUSH_BITS:
        second = _BY_SUIT_MASK[second >> _FLUSH_SHIFTS[flush] & ONE_SUIT]
    else:
        second = _BY_RANKS[second & RANK_BITS]
    return 0 if first > second else 1 if first < second else 2


def _read_carefully(player1_cards: Any, player2_cards: Any, dealer_cards: Any) -> tuple[int, int, int]:
    """The same three sums from lists, names or floats, or an error that says what is wrong."""
    one, two, shared = (
        cards.tolist() if type(cards) is np.ndarray else cards
        for cards in (player1_cards, player2_cards, dealer_cards)
    )
    if not (
        type(one) is type(two) is type(shared) is list
        and (len(one), len(two), len(shared)) == (2, 2, 5)
        and NUMBER_TYPES.issuperset(map(type, nine := one + two + shared))
        and len(DECK.intersection(nine)) == 9
    ):
        one = read_exactly(2, player1_cards, "player1_cards")
        two = read_exactly(2, player2_cards, "player2_cards")
        shared = read_exactly(5, dealer_cards, "dealer_cards")
        require_different({"player1_cards": one, "player2_cards": two, "dealer_cards": shared})
    board = sum(map(_CODES.__getitem__, shared), EMPTY_KEY)
    return board, board + _CODES[one[0]] + _CODES[one[1]], _CODES[two[0]] + _CODES[two[1]]


def strength_of(hand: list[int]) -> int:
    """The strength of one hand of five to seven cards that have been checked already."""
    total = sum(map(_CODES.__getitem__, hand), EMPTY_KEY)
    if flush := total & FLUSH_BITS:
        return _BY_SUIT_MASK[total >> _FLUSH_SHIFTS[flush] & ONE_SUIT]
    return BY_RANKS[len(hand)].item(total & RANK_BITS)
