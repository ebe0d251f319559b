"""The checks of lesson 1, on cards and hands."""

from typing import Any

from ..cards import cardNameToInt, parse_cards
from ..exercises import check_answer, check_function
from ..strength import evaluate


def check_card(answer: Any) -> None:
    check_answer(
        answer,
        29,
        read=cardNameToInt,
        hints={cardNameToInt("7d"): "The suit is right. But column 0 holds the twos, so count on."},
        advice="Work out divmod(29, 4), and count columns and rows from 0 in the picture of the deck.",
        why="29 is 4 × 7 + 1: column 7 and row 1.",
    )


def check_winners(answer: Any) -> None:
    check_answer(
        answer,
        [2, 1, 0],
        hints={
            (1, 1, 0): "Look again at deal A. Where does the ace stand in that straight?",
            (2, 2, 0): "Look again at deal B. Which cards of a full house are compared first?",
            (2, 1, 1): "Look again at deal C. Do suits break ties?",
            (2, 1, 2): "Look again at deal C. Do suits break ties?",
        },
        advice="Give a list of three numbers. Lay out each hand with the cards that matter most in front.",
        why="A low ace counts as one, the three cards lead a full house, and suits never break a tie.",
    )


def _strength(cards: Any, size: int, board: str = "") -> int:
    numbers = parse_cards(cards)
    if len(numbers) != size:
        raise ValueError(f"it should hold {size} cards, not {len(numbers)}.")
    return int(evaluate([*numbers, *parse_cards(board)]))


def check_just_better(answer: Any) -> None:
    target = _strength("Ac Ad Ah Ks Qd", 5)
    check_answer(
        answer,
        1,
        read=lambda cards: min(max(_strength(cards, 5) - target, 0), 3),  # steps above the target
        hints={
            0: "That does not beat it, and nor does any three of a kind. Which category comes next?",
            2: "That wins, and only one hand lies between. How low can an ace go?",
            3: "That wins, but so do weaker hands. What is the worst hand of the next category?",
        },
        why="The lowest straight stands one step above the best three of a kind.",
    )


def check_nuts(answer: Any) -> None:
    def on_board(cards: Any) -> int:
        return _strength(cards, 2, "9h 8h 5h 5c Kd")

    check_answer(
        answer,
        on_board("7h 6h"),
        read=on_board,
        hints={
            on_board("5d 5s"): "Four of a kind is very good, but one holding beats it.",
            on_board("Kc Ks"): "That is the best full house, but two holdings beat it.",
            on_board("Ah Kh"): "That is the best flush, but there is a pair on the board.",
        },
        advice="Start at the top of the ladder, and ask of each category whether two cards could make it.",
        why="Two small hearts make a straight flush, and beat even four fives.",
    )


def check_standing(function: Any) -> None:
    check_function(
        function,
        {(9, 3, 25, 13): (30, 12, 25), (0, 4, 2, 9): (4, -7, 2), (5, 0, 8, 8): (15, 0, 8)},
        advice="The order is points, goal difference, goals scored.",
        why="Python can now sort any league. A poker hand can be treated in the same way.",
    )
