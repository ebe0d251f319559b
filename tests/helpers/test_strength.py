import json
from itertools import chain, combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from poker_helpers import CATEGORIES, best_five, category, compareTwoPlayers, describe, evaluate, parse_cards
from tests.helpers.oracle import deals, outside, value

# Narrow decks make the rare categories common.
DECKS = [range(52), range(0, 52, 2), [*range(16), *range(48, 52)], range(28, 52)]


def test_all_five_card_hands():
    hands = np.fromiter(chain.from_iterable(combinations(range(52), 5)), np.int8).reshape(-1, 5)
    strengths, first, counts = np.unique(evaluate(hands), return_index=True, return_counts=True)
    assert strengths.tolist() == list(range(1, 7463))
    totals = [counts[category(strengths) == name].sum() for name in CATEGORIES]
    assert totals == [1302540, 1098240, 123552, 54912, 10200, 5108, 3744, 624, 36, 4]
    values = [value(hand) for hand in hands[first]]
    assert values == sorted(set(values))


@pytest.mark.parametrize("size", [6, 7])
@pytest.mark.parametrize("deck", DECKS)
def test_a_larger_hand_is_as_strong_as_its_best_five(size, deck):
    hands = deals(30_000, size, deck=deck)
    subsets = hands[:, list(combinations(range(size), 5))]
    assert np.array_equal(evaluate(hands), evaluate(subsets).max(axis=1))


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.sampled_from(DECKS).flatmap(st.permutations), st.integers(5, 7), st.permutations(range(4)))
def test_one_hand(deck, size, suits):
    hand = deck[:size]
    five = best_five(hand)
    assert set(five) <= set(hand)
    assert value(five) == value(hand)
    assert evaluate(hand) == evaluate([hand])[0] == evaluate(five)
    assert evaluate(hand) == evaluate([card - card % 4 + suits[card % 4] for card in sorted(hand)])
    assert describe(hand).split(",")[0] == category(evaluate(hand))


@pytest.mark.parametrize("deck", DECKS)
@pytest.mark.parametrize("kind", [np.asarray, np.ndarray.tolist, np.float64, np.int8, tuple])
def test_a_showdown_agrees_with_the_array_path(deck, kind):
    cards = deals(2000, 9, deck=deck)
    lead = evaluate(cards[:, :7]) - evaluate(cards[:, 2:])
    results = [compareTwoPlayers(kind(row[:2]), kind(row[7:]), kind(row[2:7])) for row in cards]
    assert results == np.select([lead > 0, lead < 0], [0, 1], 2).tolist()
    assert set(results) == {0, 1, 2}


@pytest.mark.parametrize(
    ("cards", "five", "words"),
    [
        ("2c 4d 7h 9s Jc Kd 3h", "Kd Jc 9s 7h 4d", "High Card, king, jack, nine, seven, four"),
        ("2c 6d 6h 9s Ac", "6d 6h Ac 9s 2c", "One Pair, sixes, with ace, nine and two"),
        ("5s 5c Kh Kd 9h 9c 2c", "Kh Kd 9h 9c 5s", "Two Pair, kings and nines, five kicker"),
        ("7c 7d 7h 2s Qc", "7c 7d 7h Qc 2s", "Three of a Kind, sevens, with queen and two"),
        ("Ac 2d 3h 4s 5c Kd Qh", "5c 4s 3h 2d Ac", "Straight, five high"),
        ("Qc Kd Ah 2s 3c", "Ah Kd Qc 3c 2s", "High Card, ace, king, queen, three, two"),
        ("9s 9h 2h 4h Jh Kh 3h", "Kh Jh 9h 4h 3h", "Flush, king, jack, nine, four, three"),
        ("3c 3d 3h 8c 8d 8h Ac", "8c 8d 8h 3c 3d", "Full House, eights full of threes"),
        ("3c 3d 3h 3s 8d 8h Ac", "3c 3d 3h 3s Ac", "Four of a Kind, threes, ace kicker"),
        ("6c 5c Ad 2d 3d 4d 5d", "5d 4d 3d 2d Ad", "Straight Flush, five high"),
        ("9s Ts Js Qs Ks As", "As Ks Qs Js Ts", "Royal Flush"),
    ],
)
def test_words_and_the_five_that_play(cards, five, words):
    assert describe(cards) == words
    assert best_five(cards).tolist() == parse_cards(five).tolist()


def test_results_keep_the_leading_shape():
    hands = deals(12, 7).reshape(3, 4, 7)
    assert evaluate(hands).shape == category(evaluate(hands)).shape == (3, 4)
    assert np.array_equal(evaluate(hands), evaluate(hands.tolist()))
    assert np.array_equal(evaluate(hands), evaluate(np.asfortranarray(hands, dtype=float)))
    assert evaluate(np.zeros((0, 5))).shape == category([]).shape == (0,)
    assert type(evaluate(hands[0, 0])) is int
    assert type(category(np.int64(1))) is str


@pytest.mark.parametrize(
    "strength", [0, -1, 7463, 1.5, np.nan, True, "As", None, [1, True], [[1], [1, 2]], np.array([5, -1])]
)
def test_bad_strengths(strength):
    with pytest.raises(ValueError, match="from 1 to 7462"):
        category(strength)


def test_project_euler():
    lines = outside("p054_poker.txt").splitlines()
    strengths = evaluate([[line[:14], line[15:]] for line in lines])
    assert (strengths[:, 0] > strengths[:, 1]).sum() == 376


def test_uci_labels():
    rows = np.loadtxt(outside("poker-hand-training-true.data").splitlines(), delimiter=",", dtype=int)
    hands = 4 * ((rows[:, 1:10:2] - 2) % 13) + rows[:, 0:10:2] - 1
    assert len(hands) == 25_010
    assert category(evaluate(hands)).tolist() == [CATEGORIES[label] for label in rows[:, 10]]


def test_exercism_cases():
    cases = json.loads(outside("exercism-poker-canonical-data.json"))["cases"]
    replaced = {case.get("reimplements") for case in cases}
    cases = [case for case in cases if case["uuid"] not in replaced]
    assert len(cases) > 30
    for case in cases:
        hands = case["input"]["hands"]
        best = evaluate(hands).max()
        assert [hand for hand in hands if evaluate(hand) == best] == case["expected"], case["description"]
