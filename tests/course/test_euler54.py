"""The euler54 assignment: its reference answers, its poker.txt, and the strength of its hidden tests."""

import contextlib
import functools
import itertools
import random
import re
from collections import Counter
from unittest import mock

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


def losses(namespace, question):
    """Runs a question's hidden tests in `namespace`, as stock nbgrader does. Gives each failure's cost."""
    lost = {}
    for cell in trials.code_cells(NAME):
        if cell.grade_id == "test_helpers" or (cell.question == question and cell.points):
            with mock.patch("sys.displayhook") as shown:
                try:
                    exec(cell.source, namespace)
                except AssertionError:
                    lost[cell.grade_id] = cell.points
            if shown.called and isinstance(score := shown.call_args.args[0], float):
                lost[cell.grade_id] = round(cell.points - score, 2)
    return lost


def with_winner(reference, source):
    """The reference's names, with another `winner`."""
    exec(source, names := dict(reference))
    return names


def misnaming(*names, given="High Card"):
    """A `hand_category` that gives one name to all the hands of these categories."""
    return lambda hand: given if category(hand) in names else category(hand)


def ranking_by(name_of):
    """A `winner` that is right, but for taking each hand's category from `name_of`."""

    def winner(*hands):
        first, second = (
            (poker_helpers.CATEGORIES.index(name_of(hand)), deciding_ranks(hand)) for hand in hands
        )
        return 0 if first == second else 1 if first > second else 2

    return winner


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

        assert losses(reference | {name: recording}, name) == {}
    return seen


def test_a_right_answer_is_called_few_times(hidden_calls):
    assert sum(map(len, hidden_calls.values())) <= 4000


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
        names = with_winner(reference, source)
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


@pytest.mark.parametrize("demoted", poker_helpers.CATEGORIES[1:])
def test_a_slip_in_a_shared_helper_costs_winner_nothing(reference, demoted):
    name_of = misnaming(demoted)
    shared = losses(reference | {"hand_category": name_of, "winner": ranking_by(name_of)}, "winner")
    assert shared and not any(shared.values())
    assert sum(losses(reference | {"winner": ranking_by(name_of)}, "winner").values()) > 0


@pytest.mark.parametrize(("n_misnamed", "is_excused"), [(3, True), (4, False)])
def test_nothing_is_excused_unless_seven_categories_are_mostly_right(reference, n_misnamed, is_excused):
    name_of = misnaming(*poker_helpers.CATEGORIES[-n_misnamed:])
    lost = losses(reference | {"hand_category": name_of, "winner": ranking_by(name_of)}, "winner")
    assert any(lost.values()) != is_excused


def test_misnaming_the_common_hands_excuses_no_constant_winner(reference):
    name_of = misnaming(*poker_helpers.CATEGORIES[:3], given="Flush")
    lost = losses(reference | {"hand_category": name_of, "winner": lambda *_: 1}, "winner")
    assert sum(lost.values()) == 9


@pytest.mark.parametrize("given", ["Pair", None])
def test_what_names_no_category_excuses_no_wrong_tie_break(reference, given):
    [source] = [entry.source for entry in wrong_winners() if entry.title == "ignores kickers"]
    names = with_winner(reference, source)
    misspelling = names | {"hand_category": misnaming("One Pair", given=given)}
    assert losses(misspelling, "winner") == losses(names, "winner")


def test_a_shared_slip_that_spoils_the_count_costs_only_hand_category():
    def with_own_helper(question):
        return trials.reference(NAME, question).replace("hand_category(", "classify(")

    never_a_full_house = with_own_helper("hand_category").replace("counts == [2, 3]", "False")
    answers = {
        "hand_category": f"{never_a_full_house}\nhand_category = classify",
        "winner": with_own_helper("winner"),
    }
    results = trials.run_all(NAME, answers)
    assert [key for key, result in results.items() if result.lost_points] == ["hand_category"]
    assert "costs nothing here" in results["winner"].message
    assert trials.run_all(NAME, answers, carry_forward=False)["player1_wins"].earned == 0


def test_the_score_of_winner_follows_its_rate_of_error(reference):
    rng = random.Random(0)
    deck = [rank + suit for rank in RANKS for suit in "CDHS"]
    cards = [rng.sample(deck, 10) for _ in range(1500)]
    deals = [(" ".join(ten[:5]), " ".join(ten[5:])) for ten in cards]
    titles = [
        "all flushes tie",
        "one pair: kickers from the bottom up",
        "highest card first, even against a pair",
        "compares ranks as letters",
        "categories only",
    ]
    sources = {entry.title: entry.source for entry in wrong_winners()}
    errors, lost = [], []
    for names in (with_winner(reference, sources[title]) for title in titles):
        errors.append(sum(names["winner"](*deal) != true_winner(*deal) for deal in deals))
        lost.append(sum(losses(names, "winner").values()))
    assert errors == sorted(set(errors))
    assert lost == sorted(set(lost))


def test_each_test_scores_alone_as_it_does_after_the_others(reference):
    names = reference | {"winner": ranking_by(misnaming("Straight"))}
    in_order = losses(dict(names), "winner")
    with mock.patch.object(trials, "code_cells", return_value=with_tests_reversed(trials.code_cells(NAME))):
        assert losses(dict(names), "winner") == in_order
    assert len(in_order) > 1


def with_tests_reversed(cells):
    helpers = [cell for cell in cells if cell.grade_id == "test_helpers"]
    return helpers + [cell for cell in reversed(cells) if cell not in helpers]


@pytest.mark.parametrize(
    ("name_of", "absent"),
    [
        (misnaming("Straight"), ["five different values", "plays high", "may play low"]),
        (lambda hand: misnaming("Straight")(hand) if "T" in hand else category(hand), ["plays high"]),
        (misnaming("Straight", given="Straight Flush"), ["Four are not enough", "wrap round"]),
    ],
)
def test_no_hint_names_a_cause_that_the_results_do_not_show(reference, capsys, name_of, absent):
    messages = []
    for question, names in [
        ("hand_category", {"hand_category": name_of}),
        ("winner", {"winner": ranking_by(name_of)}),
    ]:
        namespace = reference | names
        for cell in trials.code_cells(NAME):
            if cell.grade_id == "test_helpers" or (cell.question == question and cell.points):
                try:
                    exec(cell.source, namespace)
                except AssertionError as failure:
                    messages.append(str(failure))
    said = " ".join([*messages, capsys.readouterr().out])
    assert "Straight" in said
    assert [cause for cause in absent if cause in said] == []


@pytest.mark.parametrize(
    ("working", "needs_review"), [([], True), (["winner"], False), (QUESTIONS[2:4], False)]
)
def test_a_typed_count_gets_a_review_unless_the_code_gives_it(working, needs_review):
    answers = {question: "" for question in ["winner", "count_player1_wins"] if question not in working}
    engine = trials.engine(NAME)
    result = engine.run({0: engine.job(answers | {"player1_wins": "player1_wins = 554"})})[0].result
    assert result.question("player1_wins").earned == 1
    assert [note.for_student for note in result.notes if note.is_open] == [False] * needs_review


@pytest.mark.parametrize("value", [None, 1, "text", [], [[]] * 5, {}, np.ones((5, 2))])
@pytest.mark.parametrize("question", QUESTIONS)
def test_nonsense_gets_a_hint_and_no_points(reference, monkeypatch, question, value):
    monkeypatch.chdir(FOLDER)
    names = reference | {question: value if question == "player1_wins" else lambda *_: value}
    tests = [cell for cell in trials.code_cells(NAME) if cell.question == question and cell.points]
    assert losses(names, question) == {cell.grade_id: cell.points for cell in tests}


def test_tests_survive_a_shared_namespace_and_leave_it_alone(reference, monkeypatch):
    monkeypatch.chdir(FOLDER)
    names = reference | {"player1_wins": 554}
    names |= dict.fromkeys(["list", "tuple", "str", "set", "sum", "max", "min", "round", "abs", "all"])
    names |= dict.fromkeys(["type", "sorted", "random"])
    before = dict(names)
    assert [losses(names, question) for question in QUESTIONS] == [{}] * 5
    assert names.items() >= before.items()
    assert all(name == "_" or name.startswith("__") for name in names.keys() - before)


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
