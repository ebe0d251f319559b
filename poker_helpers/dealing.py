"""Deal cards at random from what is left of a deck."""

from typing import Any

import numpy as np

from .cards import read_cards
from .inputs import read_count, read_rng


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
    deck = read_cards(available_deck, "available_deck")
    if len(deck) < n_cards:
        raise ValueError(f"This deal needs {n_cards} cards, but available_deck holds only {len(deck)}.")
    fractions = np.random.random(n_cards) if rng is None else read_rng(rng).random(n_cards)
    dealt = [deck.pop(int(fraction * len(deck))) for fraction in fractions.tolist()]
    return np.array(dealt, dtype=int), np.array(deck, dtype=int)
