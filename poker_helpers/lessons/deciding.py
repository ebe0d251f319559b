"""The checks of lesson 5, on calling, folding and bluffing."""

from typing import Any

from ..exercises import check_answer, check_fraction


def check_break_even(answer: Any) -> None:
    check_fraction(
        answer,
        30 / 180,
        within=0.005,
        hints={
            30 / 150: "One win pays for five losses. So out of how many calls must you win one?",
            30 / 210: "The 150 already holds his bet. Do not add it again.",
            150 / 180: "That is how often you can afford to lose.",
        },
        advice="Give a number from 0 to 1. How many losses of 30 does one win of 150 pay for?",
        why="The pot odds are 5 to 1, so one win in six is enough. Your 8 outs would just do.",
    )


def check_safe_bankroll(answer: Any) -> None:
    check_answer(
        answer,
        30,
        hints={
            10: "With 10 chips, about 30 players in 100 go broke.",
            20: "On a lucky run it can look so. Play them several times, and take the average.",
            40: "That is safe enough, but so is a smaller one.",
        },
        advice="Choose from 10, 20, 30 and 40.",
        why="The risks are about 30%, 9%, 2% and 1%: each further 10 chips multiply it by about 0.3.",
    )


def check_sessions(answer: Any) -> None:
    check_answer(
        answer,
        (2 * 80 / 10) ** 2,
        within=0.5,
        hints={
            512: "Twice the win rate needs fewer than half the sessions. Look at the square root.",
            16: "That is the square root of n.",
            64: "The funnel is two standard errors wide on each side.",
        },
        advice="Solve 2 * 80 / sqrt(n) = 10.",
        why="Twice the win rate shows in a quarter of the sessions. That is still over 25,000 hands.",
    )


def check_bluffing(answer: Any) -> None:
    check_fraction(
        answer,
        1 / 3,
        within=0.005,
        hints={
            1 / 2: "That is the chance of a bet given a jack. We want it the other way round.",
            1 / 4: "That is the chance of a jack and a bet. Divide it by the chance of a bet.",
            2 / 3: "That is the chance that you hold the king.",
        },
        advice="The priors are equal, and the likelihoods are 1 and 0.5. Multiply, and normalise.",
        why="0.5 out of 0.5 + 1. That is more than the one time in four that a call needs.",
    )


def check_queen_calls(answer: Any) -> None:
    check_answer(
        answer,
        3 / 3 - 2 / 3,
        within=0.02,
        hints={
            1: "That leaves out the chip that it loses to your king, or takes half of your bets for bluffs.",
            -2 / 3: "That is its result for the whole hand. A fold would lose its ante too.",
            0: "It loses its 1 only when you hold the king. And you now bluff with half of your jacks.",
        },
        advice="It gains 3 if you are bluffing, and otherwise loses 1. Use your answer to exercise 4.",
        why="A third of a chip, so it calls with every queen. That is the right-hand side of the V.",
    )
