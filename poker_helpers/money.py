"""Made-up winnings: the paths of a bankroll, and a player's results."""

from typing import Any

import numpy as np

from .inputs import read_amount, read_count, read_probability, read_rng


def simulate_bankrolls(bankroll: int, p: float, bets: int, players: int = 100, rng: Any = None) -> np.ndarray:
    """Each player's chips, at the start and after every bet: an array of shape `(players, bets + 1)`.

    Every bet is of one chip, and is won with the chance `p`. A player who reaches 0 stays there.

    >>> simulate_bankrolls(2, p=0, bets=4, players=1)
    array([[2, 1, 0, 0, 0]])
    """
    bankroll = read_count(bankroll, "bankroll")
    shape = (read_count(players, "players"), read_count(bets, "bets"))
    is_won = read_rng(rng).random(shape) < read_probability(p, "p")
    changes = np.insert(np.where(is_won, 1, -1), 0, bankroll, axis=1)
    paths = changes.cumsum(axis=1)
    paths[np.logical_or.accumulate(paths == 0, axis=1)] = 0
    return paths


def simulate_results(win_rate: float, spread: float, sessions: int, rng: Any = None) -> np.ndarray:
    """The whole chips won in each session, with the mean `win_rate` and the standard deviation `spread`.

    >>> simulate_results(5, spread=0, sessions=3)
    array([5, 5, 5])
    """
    win_rate = read_amount(win_rate, "win_rate")
    spread = read_amount(spread, "spread", least=0)
    results = read_rng(rng).normal(win_rate, spread, read_count(sessions, "sessions"))
    return results.round().astype(int)
