"""The checks of lesson 4, on reading a hand."""

from typing import Any

from ..cards import split_names
from ..exercises import check_answer, check_fraction
from ..ranges import read_name


def check_gutshot(answer: Any) -> None:
    check_fraction(
        answer,
        4 / 46,
        within=0.0005,
        hints={
            4 / 47: "That was the chance for the turn. How many cards are unseen now?",
            8 / 46: "Only a ten will do this time. How many are there?",
            43 / 47 * 4 / 46: "That is the chance of a miss and then a hit. But the miss has happened.",
            1 - 43 / 47 * 42 / 46: "That was the chance with two cards to come. Only one is left.",
        },
        advice="Give a number from 0 to 1, to three decimals or more: the outs over the unseen cards.",
        why="Four tens among the 46 cards that you have not seen.",
    )


def check_independent(answer: Any) -> None:
    check_answer(
        answer,
        [True, False, False, True],
        hints={
            (False, False, False, True): "Look again at (a). What share of the spades are aces?",
            (True, True, False, True): "Look again at (b). If it is a heart, how likely is it to be red?",
            (True, False, True, True): "Look again at (c). If it is a club, can it still be a diamond?",
            (True, False, False, False): "Look again at (d). What share of the face cards are black?",
        },
        advice="Give a list of four. For each pair, ask whether the first changes the chance of the second.",
        why="A card's rank says nothing about its suit or its colour.",
    )


def check_ace_king(answer: Any) -> None:
    check_answer(
        answer,
        3 * 2,
        hints={
            4 * 4: "That is for a full deck. Which aces and kings can you see?",
            4 * 2: "Your kings are out of the deck. So is the ace on the board.",
            3 * 4: "The ace on the board is out of the deck. So are your kings.",
            16 - 3: "Each card that you see crosses out a whole row or column.",
        },
        advice="How many aces are left, and how many kings?",
        why="Any of three aces with either of two kings.",
    )


def check_checked(answer: Any) -> None:
    good, other = 201 * 0.1, 1024 * 0.9
    check_fraction(
        answer,
        good / (good + other),
        within=0.0005,
        hints={
            0.1: "That is the chance of a check given a good hand. We want it the other way round.",
            201 / 1225: "That is the prior. His check is evidence too.",
            good / 1225: "Normalise: divide by the total of the two products, not by all of his hands.",
            other / (good + other): "That is the chance that his hand is not good.",
        },
        advice="Give three decimals or more. He checks with 10% of the good hands, and 90% of the others.",
        why="20.1 out of 20.1 + 921.6. A check nearly rules a good hand out.",
    )


def check_likeliest(answer: Any) -> None:
    check_answer(
        answer,
        ["22", "77"],
        read=lambda names: sorted(map(read_name, split_names(names) if isinstance(names, str) else names)),
        hints={
            ("77", "QQ"): "He would bet queens all the way. But how many queens can you see?",
            ("AA", "QQ"): "Those are strong hands. But how many aces and queens can you see?",
        },
        advice='Press "Start again", and then "Opponent bets" four times.',
        why="Both made three of a kind on the flop. So did queens, but you can see two of those.",
    )
