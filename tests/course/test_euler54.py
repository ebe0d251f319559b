"""The euler54 assignment: its reference answers, its poker.txt, and the strength of its hidden tests."""

import contextlib
import functools
import itertools
import random
import re
from collections import Counter

import numpy as np
import pytest

import poker_helpers
from tests.course import trials
from tests.support import REPO

NAME = "euler54"
FOLDER = REPO / "source" / NAME
DATA = REPO.parent / "shared" / "data"
QUESTIONS = trials.questions(NAME)
RANKS = "23456789TJQKA"

# How many ranks can decide between two hands of a category. One deck holds no second three or four of
# a rank, and a straight's top card fixes the rest.
DECIDING_PLACES = {
    "High Card": 5,
    "One Pair": 4,
    "Two Pair": 3,
    "Three of a Kind": 1,
    "Straight": 1,
    "Flush": 5,
    "Full House": 1,
    "Four of a Kind": 1,
    "Straight Flush": 1,
}
TIE_BREAKS = {(name, place) for name, places in DECIDING_PLACES.items() for place in range(places)}
CAN_TIE = set(poker_helpers.CATEGORIES) - {"Three of a Kind", "Full House", "Four of a Kind"}


@functools.cache
def strength(hand):
    return int(poker_helpers.evaluate(poker_helpers.parse_cards(hand)))


def category(hand):
    return poker_helpers.category(strength(hand))


def true_winner(hand1, hand2):
    return 0 if strength(hand1) == strength(hand2) else 1 if strength(hand1) > strength(hand2) else 2


def is_wheel(hand):
    return set(hand[::3]) == set("A2345")


def deciding_ranks(hand):
    counts = Counter(RANKS.index(rank) for rank in hand[::3])
    return [3] if is_wheel(hand) else sorted(counts, key=lambda rank: (counts[rank], rank), reverse=True)


def kind(hand1, hand2):
    """What settles a deal: (category, category), (category, place of the first difference) or a tie."""
    if category(hand1) != category(hand2):
        return category(hand1), category(hand2)
    if strength(hand1) == strength(hand2):
        return category(hand1), "tie"
    pairs = zip(deciding_ranks(hand1), deciding_ranks(hand2), strict=False)
    return category(hand1), next(place for place, (a, b) in enumerate(pairs) if a != b)


def wrong_winners():
    return [entry for entry in trials.bank(NAME, "winner") if entry.kind == "wrong"]


def failed_tests(namespace, question):
    """Runs a question's hidden tests in `namespace`, as stock nbgrader does. Gives the ids that fail."""
    failed = []
    for cell in trials.code_cells(NAME):
        if cell.grade_id == "test_helpers" or (cell.question == question and cell.points):
            try:
                exec(cell.source, namespace)
            except AssertionError:
                failed.append(cell.grade_id)
    return failed


def outside_lines(name):
    if not (DATA / name).exists():
        pytest.skip(f"{name} is not in ../shared/data")
    return (DATA / name).read_text(encoding="utf-8").splitlines()


@pytest.fixture(scope="module")
def reference():
    namespace = {}
    for cell in trials.code_cells(NAME):
        if cell.role != "test" and cell.grade_id != "player1_wins":
            exec(cell.source, namespace)
    return namespace


@pytest.fixture(scope="module")
def deals():
    return [(line[:14], line[15:]) for line in (FOLDER / "poker.txt").read_text("utf-8").splitlines()]


@pytest.fixture(scope="module")
def hidden_calls(reference):
    """{name: the arguments of each call that the hidden tests make to that function}."""
    seen = {name: [] for name in QUESTIONS[:-1]}
    for name, calls in seen.items():

        def recording(*arguments, name=name, calls=calls):
            calls.append(arguments)
            return reference[name](*arguments)

        assert failed_tests(reference | {name: recording}, name) == []
    return seen


def test_a_right_answer_is_called_few_times(hidden_calls):
    assert sum(map(len, hidden_calls.values())) <= 1600


def test_reference_gives_376_on_eulers_file(reference):
    assert reference["count_player1_wins"](outside_lines("p054_poker.txt")) == 376


def test_reference_names_the_labelled_hands(reference):
    for line in outside_lines("poker-hand-training-true.data"):
        *numbers, label = map(int, line.split(","))
        cards = zip(numbers[::2], numbers[1::2], strict=True)
        hand = " ".join("A23456789TJQK"[rank - 1] + "CDHS"[suit - 1] for suit, rank in cards)
        assert reference["hand_category"](hand) == poker_helpers.CATEGORIES[label], hand


def test_reference_orders_all_7462_strengths_as_poker_helpers_does(reference):
    rng, hands = random.Random(0), []
    for ranks in itertools.combinations_with_replacement(RANKS, 5):
        for suits in {1: [], 5: ["CDHSC", "HHHHH"]}.get(len(set(ranks)), ["CDHSC"]):
            hands.append(" ".join(rng.sample([r + s for r, s in zip(ranks, suits, strict=True)], 5)))
    hands.sort(key=strength)
    assert [strength(hand) for hand in hands] == list(range(1, 7463))
    assert [reference["hand_category"](hand) for hand in hands] == [category(hand) for hand in hands]
    assert [pair for pair in itertools.pairwise(hands) if reference["winner"](*pair) != 2] == []


def test_poker_txt_holds_1000_clear_deals_in_eulers_format(deals):
    card = "[2-9TJQKA][CDHS]"
    assert re.fullmatch(f"({card}( {card}){{9}}\n){{1000}}", (FOLDER / "poker.txt").read_bytes().decode())
    assert len(set(deals)) == 1000
    assert all(len({*hand1.split(), *hand2.split()}) == 10 for hand1, hand2 in deals)
    assert {true_winner(*deal) for deal in deals} == {1, 2}
    # So that losing a line at either end changes the count.
    assert true_winner(*deals[0]) == true_winner(*deals[-1]) == 1


def test_poker_txt_holds_every_category_and_tie_break(deals):
    for seat in (0, 1):
        assert {category(deal[seat]) for deal in deals} == set(poker_helpers.CATEGORIES)
        assert {kind(*deal) for deal in deals if true_winner(*deal) == seat + 1} >= TIE_BREAKS
    assert any(is_wheel(a) and category(a) == category(b) for a, b in deals)


def test_reference_judges_poker_txt_as_poker_helpers_does(reference, deals):
    assert [reference["winner"](*deal) for deal in deals] == [true_winner(*deal) for deal in deals]


def test_each_wrong_winner_miscounts_poker_txt_unless_it_errs_on_ties_alone(reference, deals):
    def count(source):
        exec(source, names := dict(reference))
        with contextlib.suppress(ValueError):  # a crash gives no count
            return [names["winner"](*deal) for deal in deals].count(1)

    assert [true_winner(*deal) for deal in deals].count(1) == 554  # as in the hand-outs already released
    assert {entry.title for entry in wrong_winners() if count(entry.source) == 554} <= {
        "a tie goes to player 1",
        "crashes on a tie",
        "returns nothing on a tie",
        "suits break a tie",
        "tosses a coin",
    }


def test_hidden_deals_come_from_one_deck_and_cover_every_kind(hidden_calls):
    deals = hidden_calls["winner"]
    assert all(len({*hand1.split(), *hand2.split()}) == 10 for hand1, hand2 in deals)
    seen = {(kind(*deal), true_winner(*deal)) for deal in deals}
    for weaker, stronger in itertools.combinations(poker_helpers.CATEGORIES, 2):
        assert {((stronger, weaker), 1), ((weaker, stronger), 2)} <= seen
    assert seen >= {(tie_break, seat) for tie_break in TIE_BREAKS for seat in (1, 2)}
    assert seen >= {((name, "tie"), 0) for name in CAN_TIE}


@pytest.mark.parametrize("question", ["hand_category", "winner"])
def test_hidden_hands_are_shuffled(hidden_calls, question):
    hands = [hand for arguments in hidden_calls[question] for hand in arguments]
    for name in poker_helpers.CATEGORIES[:-1]:
        ranks = [hand[::3] for hand in hands if category(hand) == name]
        assert len({one.index(max(one, key=RANKS.index)) for one in ranks}) >= 3


@pytest.mark.parametrize("demoted", poker_helpers.CATEGORIES[4:])
def test_a_winner_that_misses_a_category_fails_no_tie_break(reference, demoted):
    names = dict(reference)
    names["hand_category"] = lambda hand: "High Card" if category(hand) == demoted else category(hand)
    exec(trials.reference(NAME, "winner"), names)
    failed = set(failed_tests(names, "winner"))
    if demoted == "Straight":  # then A-2-3-4-5 is missed too
        failed.remove("test_winner_low_ace")
    assert len(failed) == 1
    assert failed <= {"test_winner_straight_or_flush", "test_winner_full_house", "test_winner_straight_flush"}


@pytest.mark.parametrize("value", [None, 1, "text", [], [[]] * 5, {}, np.ones((5, 2))])
@pytest.mark.parametrize("question", QUESTIONS)
def test_nonsense_gets_a_hint_and_no_points(reference, monkeypatch, question, value):
    monkeypatch.chdir(FOLDER)
    names = reference | {question: value if question == "player1_wins" else lambda *_: value}
    tests = [cell.grade_id for cell in trials.code_cells(NAME) if cell.question == question and cell.points]
    assert failed_tests(names, question) == tests


def test_tests_survive_a_shared_namespace_and_leave_it_alone(reference):
    names = reference | {"player1_wins": 554}
    names |= dict.fromkeys(["list", "tuple", "str", "set", "sum", "max", "min", "round", "abs", "all"])
    names |= dict.fromkeys(["type", "sorted", "random"])
    before = dict(names)
    assert [failed_tests(names, question) for question in QUESTIONS] == [[]] * 5
    assert names.items() >= before.items()
    assert all(name.startswith("_") for name in names.keys() - before)


@pytest.mark.parametrize(
    ("question", "slip"),
    [
        ("hand_category", "misses A-2-3-4-5"),
        ("hand_category", "any straight flush with an ace is royal"),
        ("winner", "misses A-2-3-4-5"),
        ("winner", "A-2-3-4-5 is ranked ace-high"),
    ],
)
def test_the_visible_check_shows_a_slip_with_the_low_ace(question, slip):
    (wrong,) = [answer for answer in trials.bank(NAME, question) if answer.title == slip]
    assert " low" in trials.failures(trials.run(NAME, question, wrong.source))[f"test_{question}_examples"]
