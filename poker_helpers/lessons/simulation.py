"""The checks of lesson 3, on simulation."""

from math import comb, sqrt
from typing import Any

from ..exercises import check_answer, check_fraction
from ..odds import exact_odds


def _standard_error(p: float, games: int) -> float:
    return sqrt(p * (1 - p) / games)


def check_typical_error(answer: Any) -> None:
    right = _standard_error(0.2, 2500)
    check_fraction(
        answer,
        right,
        within=0.00005,
        hints={
            right**2: "Nearly there: take the square root.",
            100 * right: "That is in percentage points. Give it as a fraction of 1.",
            _standard_error(0.2, 500): "N is the number of games, not the number of wins.",
        },
        advice="First estimate p from the games. Then use the formula.",
        why="So the true chance is probably between 18.4% and 21.6%.",
    )


def check_minutes(answer: Any) -> None:
    check_answer(
        answer,
        75,
        hints={
            15: "Five times the games would not give a fifth of the error. Look at the square root.",
            25: "That is the factor by which the games must grow. How long do they take?",
        },
        advice="By what factor must the number of games grow?",
        why="A fifth of the error takes 25 times the games.",
    )


def check_overcard(answer: Any) -> None:
    right = 1 - comb(42, 3) / comb(50, 3)
    check_fraction(
        answer,
        right,
        within=4 * _standard_error(right, 100_000),
        hints={
            1 - right: "That is the chance that no ace or king comes.",
            1 - comb(44, 3) / comb(52, 3): "Are your two queens still in the deck?",
            1 - comb(42, 2) / comb(50, 2): "A flop has three cards.",
        },
        advice="Play 100,000 games, drawing three different cards from the 50 that you do not hold.",
        why=f"Counting gives {right:.4f}, and you are as close as luck allows.",
    )


def check_crowd(answer: Any) -> None:
    check_answer(
        answer,
        4,
        hints={3: "The queens still win a little more than half of those.", 5: "Do not count yourself."},
        advice='Try ph.simulate_odds("Qs Qh", opponents=2).win, and then other numbers.',
        why="They win about 53% of games against three, and 44% against four.",
    )


def check_ace_cracker(answer: Any) -> None:
    check_answer(
        answer,
        True,
        read=lambda cards: exact_odds(cards, ["As Ah"]).equity > 0.22,
        advice="High cards are little use against aces. Which cards make straights and flushes?",
        why="Middling suited cards, close in rank and in a suit that the aces lack, do best.",
    )
