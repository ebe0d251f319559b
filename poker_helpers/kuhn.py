"""Kuhn poker: its rules, and a bot that plays it as well as can be.

Each of two players antes 1 and gets one card, a number from 0 to `n_cards - 1`. The first checks or bets.
After a check, so does the second. Whoever faces a bet folds or calls, and unless one folds, the higher card
wins. *Moves* are written as words, such as "check bet".

A *situation* is what a player knows on their turn: their card and the moves so far, as in `(2, "check")`.
A *strategy* is a dict from situations to the chance of putting chips in, by a bet or a call.
"""

from typing import Any

from .cards import brief, is_whole
from .inputs import read_amount

Situation = tuple[int, str]
Strategy = dict[Situation, float]

TURNS = {"first": ("", "check bet"), "second": ("check", "bet")}  # the moves after which each seat acts
KUHN_ENDINGS = ("check check", "check bet fold", "check bet call", "bet fold", "bet call")


def kuhn_situations(n_cards: int, seat: str | None = None) -> list[Situation]:
    """Every situation of the game, or those of the "first" or the "second" player.

    >>> kuhn_situations(2, "second")
    [(0, 'check'), (0, 'bet'), (1, 'check'), (1, 'bet')]
    """
    seats = TURNS if seat is None else [read_seat(seat)]
    cards = range(read_deck_size(n_cards))
    return [(card, moves) for one in seats for card in cards for moves in TURNS[one]]


def kuhn_payoff(first_card: int, second_card: int, moves: str, bet: float) -> float:
    """What the first player gains in a game that ended with these moves.

    >>> kuhn_payoff(0, 2, "bet fold", 1), kuhn_payoff(0, 2, "bet call", 1)
    (1, -2)
    """
    if not (is_whole(first_card) and is_whole(second_card)):
        raise ValueError(f"Cards are whole numbers, but these are {brief([first_card, second_card])}.")
    if first_card == second_card:
        raise ValueError(f"Both players hold {brief(first_card)}, but a deck has only one of each card.")
    if moves not in KUHN_ENDINGS:
        raise ValueError(f"A game cannot end with the moves {brief(moves)}, but only with {KUHN_ENDINGS}.")
    read_amount(bet, "bet", least=0)

    if moves.endswith("fold"):
        return 1 if moves == "bet fold" else -1
    stake = 1 + bet if moves.endswith("call") else 1
    return stake if first_card > second_card else -stake


def kuhn_bot() -> Strategy:
    """Best play in both seats, with three cards and a bet of 1.

    >>> kuhn_bot()[2, "bet"]
    1.0
    """
    chances_by_card = {
        "": (1 / 3, 0.0, 1.0),
        "check bet": (0.0, 2 / 3, 1.0),
        "check": (1 / 3, 0.0, 1.0),
        "bet": (0.0, 1 / 3, 1.0),
    }
    return {(card, moves): chances_by_card[moves][card] for card, moves in kuhn_situations(3)}


def read_seat(seat: Any) -> str:
    """The word "first" or "second"."""
    if not isinstance(seat, str) or seat not in TURNS:
        raise ValueError(f"seat must be 'first' or 'second', but it is {brief(seat)}.")
    return seat


def read_deck_size(n_cards: Any) -> int:
    """A number of cards that is enough for two players."""
    if not is_whole(n_cards) or n_cards < 2:
        raise ValueError(f"n_cards must be a whole number of at least 2, but it is {brief(n_cards)}.")
    return int(n_cards)
