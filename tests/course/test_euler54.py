"""The euler54 assignment: its reference answers, its poker.txt, and the strength of its hidden tests."""

import functools
import itertools
import json
import random
import re
from collections import Counter

import pytest

import poker_helpers
from tests.course import mutation, trials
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

EQUIVALENT = {
    "hand_category": {
        "hand_category: len({suit for value, suit in cards}) == 1 -> "
        "len({suit for value, suit in cards}) <= 1": "a hand has at least one suit",
        "hand_category: values[0] == 10 -> values[0] >= 10": "no straight starts above the ten",
        "hand_category: counts == [2, 3] -> counts >= [2, 3]": "no list of counts is greater",
        "hand_category: counts == [1, 2, 2] -> counts >= [1, 2, 2]": "the greater ones have returned",
        "hand_category: counts == [1, 1, 1, 2] -> counts >= [1, 1, 1, 2]": "the greater ones have returned",
    },
    "winner": {
        "strength: ordered[1:] -> ordered[1:-1]": "a straight's first value decides",
        "strength: 1: -> 2:": "led by its four, A-2-3-4-5 is still the lowest straight",
        "winner: first > second -> first >= second": "equal hands have returned",
    },
}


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


def answer(question, title):
    return next(entry.source for entry in trials.bank(NAME, question) if entry.title == title)


def scores(answers):
    return {question: result.score for question, result in trials.run_all(NAME, answers).items()}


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
def hidden_deals(reference):
    """{test id: the deals that it gives to `winner`}."""
    seen = {}
    for cell in trials.code_cells(NAME):
        if cell.question == "winner" and cell.points:
            calls = seen[cell.grade_id] = []

            def recording(*hands, calls=calls):
                calls.append(hands)
                return reference["winner"](*hands)

            exec(cell.source, {"winner": recording})
    return seen


def test_reference_gets_twenty_points_in_few_calls(reference, monkeypatch):
    results = trials.run_all(NAME).values()
    assert [trials.failures(result) for result in results] == [{}] * 5
    assert sum(result.score for result in results) == 20

    calls = []

    def counted(function):
        return lambda *arguments: calls.append(function) or function(*arguments)

    monkeypatch.chdir(FOLDER)
    exec(trials.reference(NAME, "player1_wins"), names := dict(reference))
    for cell in trials.code_cells(NAME):
        if cell.role == "test":
            exec(cell.source, {q: counted(names[q]) if callable(names[q]) else names[q] for q in QUESTIONS})
    assert 0 < len(calls) <= 1700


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


def test_only_hidden_code_states_the_count(deals):
    count = str([true_winner(*deal) for deal in deals].count(1))
    notebook = json.loads((FOLDER / f"{NAME}.ipynb").read_text(encoding="utf-8"))
    texts = ["".join(cell["source"]) for cell in notebook["cells"]]
    assert sum(text.count(count) for text in texts) == 1
    assert not any(count in text.partition("### BEGIN HIDDEN TESTS")[0] for text in texts)
    for entry in trials.bank(NAME, "player1_wins"):
        if entry.kind == "wrong":
            messages = trials.hints(trials.run(NAME, "player1_wins", entry.source))
            assert not re.search(rf"(?<![.\d]){count}\b", " ".join(messages))


def test_hidden_deals_come_from_one_deck_and_cover_every_kind(hidden_deals):
    deals = [deal for calls in hidden_deals.values() for deal in calls]
    assert all(len({*hand1.split(), *hand2.split()}) == 10 for hand1, hand2 in deals)
    seen = {(kind(*deal), true_winner(*deal)) for deal in deals}
    for weaker, stronger in itertools.combinations(poker_helpers.CATEGORIES, 2):
        assert {((stronger, weaker), 1), ((weaker, stronger), 2)} <= seen
    assert seen >= {(tie_break, seat) for tie_break in TIE_BREAKS for seat in (1, 2)}
    assert seen >= {((name, "tie"), 0) for name in CAN_TIE}


def test_hidden_hands_are_shuffled(hidden_deals):
    for calls in hidden_deals.values():
        tops = {max(range(5), key=lambda i: RANKS.index(hand[3 * i])) for deal in calls for hand in deal}
        assert tops == set(range(5))


@pytest.mark.parametrize("winner", ["A-2-3-4-5 is ranked ace-high", "misses A-2-3-4-5", "tuples"])
@pytest.mark.parametrize("naming", ["misses A-2-3-4-5", "a chain of tests"])
def test_a_mistake_about_the_low_ace_costs_half_a_point_in_two_questions_at_most(naming, winner):
    earned = scores({"hand_category": answer("hand_category", naming), "winner": answer("winner", winner)})
    assert earned["hand_category"] >= 5.5 and earned["winner"] >= 8.5
    assert (earned["count_player1_wins"], earned["player1_wins"]) == (2, 1)


@pytest.mark.parametrize("title", ["ignores kickers", "only the first kicker", "categories only"])
def test_a_weak_winner_changes_the_count_but_spares_the_counting_function(title):
    results = trials.run_all(NAME, {"winner": answer("winner", title)})
    assert results["count_player1_wins"].score == 2
    assert results["player1_wins"].score == 0
    assert "It follows from your functions" in trials.hints(results["player1_wins"])[0]


def test_a_constant_winner_earns_nothing_in_later_questions():
    for result in (0, 1, 2):
        earned = scores({"winner": f"def winner(hand1, hand2): return {result}"})
        assert earned["winner"] == earned["count_player1_wins"] == earned["player1_wins"] == 0


@pytest.mark.parametrize("value", ["None", "'text'", "[]", "[[]] * 5", "{}", "np.ones((5, 2))"])
@pytest.mark.parametrize("question", QUESTIONS)
def test_a_wrong_type_gets_a_hint_and_no_points(question, value):
    code = f"{question} = {value}" if question == "player1_wins" else f"{question} = lambda *_: {value}"
    result = trials.run(NAME, question, f"import numpy as np\n{code}")
    assert result.score == 0
    assert all(message.startswith(question) for message in trials.hints(result))


def test_tests_survive_a_shared_namespace_and_leave_it_alone(reference, monkeypatch):
    monkeypatch.chdir(FOLDER)
    namespace = {name: reference[name] for name in QUESTIONS[:-1]}
    exec(trials.reference(NAME, "player1_wins"), namespace)
    namespace |= dict.fromkeys(["list", "tuple", "str", "set", "sum", "max", "min", "all", "type", "sorted"])
    before = dict(namespace)
    for cell in trials.code_cells(NAME):
        if cell.points:
            exec(cell.source, namespace)
    assert namespace == before


@pytest.mark.parametrize("question", QUESTIONS)
def test_every_mutant_is_caught_or_equivalent(question):
    assert set(mutation.survivors(NAME, question)) == set(EQUIVALENT.get(question, {}))
