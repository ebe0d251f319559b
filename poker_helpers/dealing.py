"""Deal cards at random from what is left of a deck."""

from typing import Any

import numpy as np

from .cards import read_cards
from .inputs import read_count, read_rng

_FULL_DECK = bytes(range(52))


def generatePlayersCards(
    n_players: int, available_deck: Any, rng: Any = None
) -> tuple[np.ndarray, np.ndarray]:
    """Deal two cards to each of `n_players` opponents: `(players_cards, remaining_deck)`.

    >>> players_cards, deck = generatePlayersCards(3, np.arange(52))
    >>> players_cards.shape, deck.shape
    ((3, 2), (46,))
    """
    dealt, remaining_deck = _deal(2 * read_count(n_players, "n_players"), available_deck, rng)
    return dealt.reshape(-1, 2), remaining_deck


def generateDealerCards(available_deck: Any, rng: Any = None) -> tuple[np.ndarray, np.ndarray]:
    """Deal the five community cards: `(dealer_cards, remaining_deck)`.

    >>> dealer_cards, deck = generateDealerCards(np.arange(52))
    >>> dealer_cards.shape, deck.shape
    ((5,), (47,))
    """
    return _deal(5, available_deck, rng)


def _deal(n_cards: int, available_deck: Any, rng: Any) -> tuple[np.ndarray, np.ndarray]:
    deck = _copy_deck(available_deck)
    if len(deck) < n_cards:
        raise ValueError(f"This deal needs {n_cards} cards, but available_deck holds only {len(deck)}.")
    fractions = np.random.random(n_cards) if rng is None else read_rng(rng).random(n_cards)
    dealt = [deck.pop(int(fraction * len(deck))) for fraction in fractions.tolist()]
    return np.array(dealt, dtype=int), np.frombuffer(deck, np.uint8).astype(int)


def _copy_deck(deck: Any) -> bytearray:
    """The deck, checked, as bytes: the quickest thing to check, deal from and turn back into an array."""
    if type(deck) is np.ndarray and deck.ndim == 1 and deck.dtype.kind in "iu":
        try:
            cards = bytearray(deck.tolist())
        except ValueError:
            pass
        else:
            # Striking these from a full deck removes one card each only if all are real and different.
            if len(_FULL_DECK.translate(None, cards)) == 52 - len(cards):
                return cards
    return bytearray(read_cards(deck, "available_deck"))
