"""The odds that a hand wins at Texas hold'em when nobody folds."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import sqrt
from time import monotonic
from typing import Any

import numpy as np

from .cards import RANKS, parse_cards
from .games import every_game, random_games
from .inputs import read_count, read_rng, read_table

MOST_OPPONENTS = 9
_QUIET_SECONDS = 2.0
_SECONDS_BETWEEN_REPORTS = 0.5


@dataclass(frozen=True, repr=False)
class Odds:
    """`win`, `lose` and `tie` are fractions of `games`, and sum to 1.

    `equity` is `win` plus your share of the split pots. `stderr` is the standard error of `win`.
    """

    win: float
    lose: float
    tie: float
    equity: float
    stderr: float
    games: int
    exact: bool

    def _figures(self) -> dict[str, str]:
        figures = {name: _percent(getattr(self, name)) for name in ("win", "lose", "tie", "equity")}
        if not self.exact:
            figures["win"] += f" ± {_percent(self.stderr)}"
        return figures

    def _basis(self) -> str:
        plural = "" if self.games == 1 else "s"
        if self.exact:
            return f"exact, over {self.games:,} board{plural}"
        return f"{self.games:,} simulated game{plural}; ± is one standard error"

    def __repr__(self) -> str:
        return ", ".join(f"{name} {value}" for name, value in self._figures().items()) + f" ({self._basis()})"

    def _repr_html_(self) -> str:
        figures = self._figures()
        head = "".join(f'<th scope="col">{name.capitalize()}</th>' for name in figures)
        body = "".join(f"<td>{value}</td>" for value in figures.values())
        return (
            f"<table><thead><tr>{head}</tr></thead><tbody><tr>{body}</tr></tbody>"
            f'<tfoot><tr><td colspan="4">{self._basis()}</td></tr></tfoot></table>'
        )


def _percent(fraction: float) -> str:
    """Two decimals, or as many as it takes not to round a small chance to none or a large one to all."""
    decimals = 2
    while 0 < fraction < 1 and round(100 * fraction, decimals) in (0, 100):
        decimals += 1
    return f"{fraction:.{decimals}%}"


def simulate_odds(
    hand: Any, opponents: int = 1, board: Any = (), games: int = 100_000, rng: Any = None
) -> Odds:
    """Estimate the odds of `hand` against 1 to 9 opponents who hold random cards.

    >>> round(simulate_odds("As Ah", games=1_000_000, rng=1).win, 2)
    0.85
    """
    return _tally(_simulate(hand, opponents, board, games, rng), exact=False)


def simulate_wins(
    hand: Any, opponents: int = 1, board: Any = (), games: int = 100_000, rng: Any = None
) -> np.ndarray:
    """The games behind `simulate_odds`, one by one: True for each outright win.

    >>> simulate_wins("As Ks", board="Qs Js Ts", games=3)
    array([ True,  True,  True])
    """
    return np.concatenate([ways == 1 for ways in _simulate(hand, opponents, board, games, rng)])


def exact_odds(hand: Any, other_hands: Any, board: Any = ()) -> Odds:
    """The odds of `hand` against 1 to 9 known hands, over every way to finish the board.

    >>> exact_odds("Ah As", ["Kd Kc"]).games
    1712304
    """
    mine, others, shared = read_table(hand, other_hands, board, "other_hands")
    if not 1 <= len(others) <= MOST_OPPONENTS:
        raise ValueError(f"other_hands must hold 1 to {MOST_OPPONENTS} hands, but it holds {len(others)}.")
    return _tally(every_game(mine, others, shared), exact=True)


def starting_hands() -> dict[str, np.ndarray]:
    """The 169 kinds of starting hand, each with two example cards, row by row as the chart has them.

    >>> list(starting_hands())[:3]
    ['AA', 'AKs', 'AQs']
    """
    hands = {}
    for row in reversed(range(13)):
        for column in reversed(range(13)):
            high, low = RANKS[max(row, column)], RANKS[min(row, column)]
            suffix = "" if row == column else "s" if row > column else "o"
            hands[high + low + suffix] = parse_cards([high + "s", low + ("s" if suffix == "s" else "h")])
    return hands


def _simulate(hand: Any, opponents: Any, board: Any, games: Any, rng: Any) -> Iterator[np.ndarray]:
    mine, _, shared = read_table(hand, (), board, "opponents")
    opponents = read_count(opponents, "opponents", MOST_OPPONENTS)
    games = read_count(games, "games")
    return _with_progress(random_games(mine, opponents, shared, games, read_rng(rng)), games)


def _with_progress(chunks: Iterable[np.ndarray], games: int) -> Iterator[np.ndarray]:
    # Jupyter paints stderr red, which a beginner reads as an error.
    stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
    next_report, played, reported = monotonic() + _QUIET_SECONDS, 0, False
    for ways in chunks:
        played += len(ways)
        if monotonic() >= next_report or (reported and played == games):
            line = f"\rPlayed {played:,} of {games:,} games ({100 * played // games}%)"
            print(line, end="\n" if played == games else "", file=stream, flush=True)
            next_report, reported = monotonic() + _SECONDS_BETWEEN_REPORTS, True
        yield ways


def _tally(chunks: Iterable[np.ndarray], exact: bool) -> Odds:
    games = wins = ties = 0
    shares = 0.0
    for ways in chunks:
        splits = ways[ways > 1]
        games += len(ways)
        wins += int(np.count_nonzero(ways == 1))
        ties += len(splits)
        shares += float((1 / splits.astype(float)).sum())
    # All wins or none would claim an error of zero, so those count as if one game in games + 2 had differed.
    rate = wins / games if 0 < wins < games else 1 / (games + 2)
    stderr = 0.0 if exact else sqrt(rate * (1 - rate) / games)
    losses = games - wins - ties
    return Odds(wins / games, losses / games, ties / games, (wins + shares) / games, stderr, games, exact)
