"""The checks of lesson 2, on counting."""

from math import comb
from typing import Any

from ..exercises import check_answer, check_fraction, check_function


def check_faces(answer: Any) -> None:
    check_answer(
        answer,
        comb(12, 2),
        hints={
            12 * 11: "That counts deals. Does it matter which card came first?",
            12 * 12: "Once the first card is dealt, it cannot be dealt again.",
        },
        advice="How many face cards are there? Choose two of them.",
        why="Two of the twelve face cards: comb(12, 2).",
    )


def check_one_suit(answer: Any) -> None:
    check_answer(
        answer,
        4 * comb(13, 3),
        hints={
            comb(13, 3): "That is the count for one suit. How many suits could it be?",
            52 * 12 * 11: "That counts each flop once for every order of its three cards.",
        },
        advice="Choose the suit, and then choose the cards from it together.",
        why="A suit, then three of its cards: 4 * comb(13, 3).",
    )


def check_two_and_two(answer: Any) -> None:
    right = comb(4, 2) * comb(13, 2) ** 2
    check_answer(
        answer,
        right,
        hints={2 * right: "Take two hearts and two spades. In how many ways does your recipe build them?"},
        advice="Choose the suits, and then two cards from each.",
        why="The suits are chosen together: comb(4, 2) * comb(13, 2) ** 2.",
    )


def check_heart_comes(answer: Any) -> None:
    right = 1 - comb(38, 2) / comb(47, 2)
    check_fraction(
        answer,
        right,
        within=0.0005,
        hints={
            1 - right: "That is the chance of no heart. One more step!",
            18 / 47: "That counts twice the cases in which both cards are hearts.",
            1 - (38 / 47) ** 2: "Close, but the first card does not go back into the deck.",
            right * comb(47, 2): "That is the count. Divide it by the number of ways to deal two cards.",
        },
        advice="Give a number from 0 to 1, to three decimals or more. How many unseen cards are not hearts?",
        why="By the complement: 1 - comb(38, 2) / comb(47, 2), or about 35%.",
    )


def check_strangers(function: Any) -> None:
    sizes = [(3, 2), (2, 5), (4, 1), (7, 6), (13, 4)]
    check_function(
        function,
        {(ranks, suits): 2 * comb(ranks, 2) * comb(suits, 2) for ranks, suits in sizes},
        advice="How many cards can follow the first? And could either card have been the first?",
        why="Your formula is right for five different decks.",
    )
