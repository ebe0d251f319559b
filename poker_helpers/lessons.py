"""The checks of the lessons' exercises. Spoilers inside!

They live here because in a notebook any name, even `sum`, may have been given to something else.
"""

from collections.abc import Mapping
from math import comb, sqrt
from typing import Any

from .cards import cardNameToInt, parse_cards
from .exercises import check_answer, check_function
from .odds import exact_odds
from .strength import evaluate

# Lesson 1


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


# Lesson 2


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


def _check_fraction(answer: Any, right: float, within: float, hints: Mapping[Any, str], **words: Any) -> None:
    is_marked = isinstance(answer, str) and answer.strip().endswith("%")
    if is_marked or (isinstance(answer, int | float) and 1 < answer < 100):
        print("Not yet. That looks like a percentage. Give a number from 0 to 1, such as 0.25 for 25%.")
    else:
        check_answer(answer, right, within=within, hints=hints, **words)


def check_heart_comes(answer: Any) -> None:
    right = 1 - comb(38, 2) / comb(47, 2)
    _check_fraction(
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


# Lesson 3


def _standard_error(p: float, games: int) -> float:
    return sqrt(p * (1 - p) / games)


def check_typical_error(answer: Any) -> None:
    right = _standard_error(0.2, 2500)
    _check_fraction(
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
    _check_fraction(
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
