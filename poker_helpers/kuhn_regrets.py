"""Judging a strategy of Kuhn poker: what it regrets, and what a player who knows it can win.

Both rest on the *worth* of a move: what it would gain in one situation, added up over the cards that the
opponent may hold there, each weighted by the chance of the deal and of the opponent's moves so far. Arrays
have an entry for each card, so one product with a matrix tries every card against every other.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .cards import brief
from .inputs import read_amount, read_probability
from .kuhn import TURNS, Situation, Strategy, read_deck_size, read_seat

_Chances = dict[str, np.ndarray]  # of putting chips in with each card, by the moves so far
_Worths = tuple[np.ndarray, np.ndarray]  # of holding back, and of putting chips in


class Visit(NamedTuple):
    """What the walk finds in one situation."""

    regret_out: float  # how much better than the strategy it would have been to check or fold
    regret_in: float  # the same, for betting or calling
    reach: float  # the chance that the player's own earlier move leads here


class Reply(NamedTuple):
    """The best way to play against a strategy that one knows."""

    gain: float  # in each game, on average
    strategy: Strategy


def kuhn_walk(strategy: Any, n_cards: int, bet: float) -> dict[Situation, Visit]:
    """Let a strategy play itself in every deal, and return a `Visit` for each situation.

    >>> from .kuhn import kuhn_situations
    >>> coin_tosser = dict.fromkeys(kuhn_situations(2), 0.5)
    >>> kuhn_walk(coin_tosser, 2, 1)[1, "check bet"]
    Visit(regret_out=-0.375, regret_in=0.375, reach=0.5)
    """
    game = _Game(n_cards, bet)
    chances = game.read(strategy, "first") | game.read(strategy, "second")
    worths = game.worths_for_second(chances) | game.worths_for_first(chances, chances["check bet"])

    visits = {}
    for moves, (out, put_in) in worths.items():
        edges = (put_in - out).tolist()  # of putting chips in over holding back
        for card, chance in enumerate(chances[moves].tolist()):
            reach = 1 - chances[""].item(card) if moves == "check bet" else 1.0
            visits[card, moves] = Visit(-chance * edges[card], (1 - chance) * edges[card], reach)
    return visits


def kuhn_best_reply(strategy: Any, seat: str, n_cards: int = 3, bet: float = 1) -> Reply:
    """Find how the player in `seat` does best, if the other follows `strategy`.

    >>> never_bets_or_calls = {(card, moves): 0 for card in range(3) for moves in ("", "check bet")}
    >>> round(kuhn_best_reply(never_bets_or_calls, "second").gain, 6)
    1.0
    """
    game = _Game(n_cards, bet)
    if read_seat(seat) == "second":
        worths = game.worths_for_second(game.read(strategy, "first"))
        gain = np.maximum(*worths["check"]).sum() + np.maximum(*worths["bet"]).sum()
    else:
        chances = game.read(strategy, "second")
        fold, call = game.worths_facing_bet(chances["check"])
        worths = game.worths_for_first(chances, calls=call > fold)
        gain = np.maximum(*worths[""]).sum()

    reply = {}
    for moves, (out, put_in) in worths.items():
        for card in range(game.n_cards):
            reply[card, moves] = float(put_in[card] > out[card])
    return Reply(float(gain), reply)


def kuhn_exploitability(strategy: Any, n_cards: int = 3, bet: float = 1) -> float:
    """What a best reply wins in each game, if the two players take turns to go first. It is 0 for best play.

    >>> from .kuhn import kuhn_bot
    >>> round(kuhn_exploitability(kuhn_bot()), 9)
    0.0
    """
    gains = [kuhn_best_reply(strategy, seat, n_cards, bet).gain for seat in TURNS]
    return max(0.0, sum(gains) / 2)  # Rounding can leave best play a hair below 0.


class _Game:
    """A deck and a size of bet."""

    def __init__(self, n_cards: Any, bet: Any) -> None:
        self.n_cards = read_deck_size(n_cards)
        self._stake = 1 + read_amount(bet, "bet", least=0)
        self._deal, self._showdown = _deals(self.n_cards)

    def read(self, strategy: Any, seat: str) -> _Chances:
        """Take one seat's part of a strategy."""
        if not isinstance(strategy, Mapping):
            raise ValueError(f"A strategy must be a dict from situations to chances, not {brief(strategy)}.")
        cards = range(self.n_cards)
        return {
            moves: np.array([_chance(strategy, (card, moves)) for card in cards]) for moves in TURNS[seat]
        }

    def worths_facing_bet(self, bettors: np.ndarray) -> _Worths:
        """The worths of folding and calling. `bettors` has the chance that each card has come to bet."""
        return -(self._deal @ bettors), self._stake * (self._showdown @ bettors)

    def worths_for_first(self, chances: _Chances, calls: np.ndarray) -> dict[str, _Worths]:
        """The first player's worths against the second's `chances`, if they answer a bet as `calls` says."""
        fold, call = self.worths_facing_bet(chances["check"])
        check = self._showdown @ (1 - chances["check"]) + fold + calls * (call - fold)
        bet = self._worth_of_bet(np.ones(self.n_cards), chances["bet"])
        return {"": (check, bet), "check bet": (fold, call)}

    def worths_for_second(self, chances: _Chances) -> dict[str, _Worths]:
        """The second player's worths against the first's `chances`."""
        checkers = 1 - chances[""]
        after_check = self._showdown @ checkers, self._worth_of_bet(checkers, chances["check bet"])
        return {"check": after_check, "bet": self.worths_facing_bet(chances[""])}

    def _worth_of_bet(self, holders: np.ndarray, calls: np.ndarray) -> np.ndarray:
        """`holders` has the chance that each of the opponent's cards is still in play here."""
        callers = holders * calls
        return self._deal @ (holders - callers) + self._stake * (self._showdown @ callers)


@lru_cache(maxsize=8)
def _deals(n_cards: int) -> tuple[np.ndarray, np.ndarray]:
    """In row i and column j, the chance that I get card i and you card j; and that, negative if I lose."""
    cards = np.arange(n_cards)
    showdown = np.sign(cards[:, np.newaxis] - cards) / (n_cards * (n_cards - 1))
    return np.abs(showdown), showdown


def _chance(strategy: Mapping, situation: Situation) -> float:
    if situation not in strategy:
        raise ValueError(f"The strategy has no chance for the situation {situation}.")
    chance = strategy[situation]
    if type(chance) is float and 0 <= chance <= 1:  # The usual case, which comes up in every iteration.
        return chance
    return read_probability(chance, f"The strategy's chance for {situation}")
