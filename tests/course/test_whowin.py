"""The whowin assignment: the strength and fairness of its hidden tests, and the odds that they quote."""

import csv
import itertools
import json
import re

import numpy as np
import pytest

import poker_helpers
from tests.course import trials
from tests.support import REPO

NAME = "whowin"
DATA = REPO.parent / "shared" / "data"
QUESTIONS = trials.questions(NAME)


def answer(question, title):
    return {entry.title: entry.source for entry in trials.bank(NAME, question)}[title]


def helpers():
    """The names that the cell `test_helpers` defines."""
    names = {}
    list(in_one_namespace(names, questions=[]))
    return names


def in_one_namespace(namespace, questions, answers=None):
    """Runs the cells as stock nbgrader does, and yields each one afterwards."""
    for cell in trials.code_cells(NAME):
        if cell.role != "test" or cell.question in questions or cell.grade_id == "test_helpers":
            exec((answers or {}).get(cell.grade_id, cell.source), namespace)
            yield cell


def test_the_reference_gets_all_17_coded_points_of_20():
    results = trials.run_all(NAME).values()
    notebook = json.loads((REPO / "source" / NAME / f"{NAME}.ipynb").read_text(encoding="utf-8"))

    assert [trials.failures(result) for result in results] == [{}] * len(QUESTIONS)
    assert sum(result.score for result in results) == 17
    assert sum(cell["metadata"].get("nbgrader", {}).get("points", 0) for cell in notebook["cells"]) == 20


@pytest.mark.parametrize("value", ["None", "'text'", "0.5", "[[1], [2, 3]]", "np.ones(3) / 3", "(1, 2)"])
def test_nonsense_scores_nothing_and_gets_a_hint_rather_than_an_error(value):
    answers = {question: f"def {question}(*args): return {value}" for question in QUESTIONS}
    answers["start_cards"] = f"start_cards = {value}"

    for result in trials.run_all(NAME, answers).values():
        assert result.score == 0
        assert trials.hints(result)


def test_constants_do_not_excuse_each_other():
    constants = {
        "cardNameToInt": "def cardNameToInt(card): return 0",
        "start_cards": "start_cards = np.array([0, 0])",
        "whowin": "def whowin(*args): return np.array([1, 0, 0])",
        "estimateOdds": "def estimateOdds(*args): return np.array([1, 0, 0])",
        "monteCarloSimulation": "def monteCarloSimulation(M, *args): return np.ones(M)",
    }
    results = trials.run_all(NAME, constants, only=list(constants))
    assert {result.score for result in results.values()} == {0}


def test_whowin_meets_every_kind_of_table_with_real_cards():
    tables, names = [], {}
    for cell in in_one_namespace(names, ["whowin"]):
        if cell.grade_id == "whowin":
            names["whowin"] = lambda *table, right=names["whowin"]: tables.append(table) or right(*table)

    orders = set()
    for hand, opponents, board in tables:
        cards = [*hand, *opponents.ravel(), *board]
        assert len(set(cards)) == len(cards)
        orders.add("".join("WLT"[poker_helpers.compareTwoPlayers(hand, other, board)] for other in opponents))

    assert orders >= {"".join(order) for n in range(1, 5) for order in itertools.product("WLT", repeat=n)}
    assert orders >= {outcome * n for outcome in "WLT" for n in range(5, 10)}
    for rest in ("L", "T", "LT"):
        for seats in itertools.permutations(range(9), len(rest)):
            special = dict(zip(seats, rest, strict=True))
            assert "".join(special.get(seat, "W") for seat in range(9)) in orders


def test_the_quoted_odds_against_one_opponent_are_the_exact_ones():
    path = DATA / "preflop_headsup_exact.csv"
    if not path.exists():
        pytest.skip(f"{path.name} is not in ../shared/data")
    rows = {row["hand"]: row for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines())}

    def exact(hand, outcome):
        first, second = hand.split()
        name = first[0] + second[0] + ("" if first[0] == second[0] else "s" if first[1] == second[1] else "o")
        return pytest.approx(int(rows[name][outcome]) / int(rows[name]["total"]), abs=5e-5)

    names = helpers()
    for table in names["__HEADS_UP_TABLES"]:
        assert (table.win, table.tie) == (exact(table.hand, "win"), exact(table.hand, "tie"))
    for table in names["__CROWDED_TABLES"]:
        assert names["__WIN_HEADS_UP"][table.hand] == exact(table.hand, "win")


def test_the_quoted_odds_at_crowded_tables_agree_with_a_long_simulation():
    for table in helpers()["__CROWDED_TABLES"]:
        odds = poker_helpers.simulate_odds(table.hand, table.n_players, games=300_000, rng=1)
        for quoted, found in [(table.win, odds.win), (table.tie, odds.tie)]:
            assert quoted == pytest.approx(found, abs=4 * (found * (1 - found) / 300_000) ** 0.5)


def test_the_quoted_ties_of_two_slips_agree_with_a_simulation():
    names, n_games = helpers(), 40_000
    for table in names["__CROWDED_TABLES"]:
        hand = poker_helpers.parse_cards(table.hand)
        decks = np.random.default_rng(0).permuted(
            np.tile(np.delete(np.arange(52), hand), (n_games, 1)), axis=1
        )
        seats = [
            np.tile(hand, (n_games, 1)),
            *np.hsplit(decks[:, 5 : 5 + 2 * table.n_players], table.n_players),
        ]
        mine, *theirs = poker_helpers.evaluate(np.array([np.hstack([seat, decks[:, :5]]) for seat in seats]))
        is_tied = mine == np.array(theirs)
        for slip, found in [("ANYONE", is_tied.any(axis=0)), ("EVERYONE", is_tied.all(axis=0))]:
            quoted = names[f"__TIE_WITH_{slip}"][table.hand]
            assert quoted == pytest.approx(found.mean(), abs=4 * found.std() / n_games**0.5)


def games_in_each_test(title, delay):
    """How many games the tests ask of an answer whose `whowin` starts with the statement `delay`."""
    played, counts = [], []
    slow = trials.reference(NAME, "whowin").replace(
        "    results =", f"    played.append(1); {delay}\n    results ="
    )
    answers = {"whowin": slow, "estimateOdds": answer("estimateOdds", title)}
    for _ in in_one_namespace({"played": played}, ["estimateOdds", "monteCarloSimulation"], answers):
        counts.append(len(played) - sum(counts))
    return counts


@pytest.mark.parametrize(
    "title", ["the student's own functions, and a mean", "binds whowin as a default argument"]
)
def test_an_answer_that_waits_10_ms_a_game_has_time_for_every_test(title):
    assert 500 < max(games_in_each_test(title, "import time; False and time.sleep(0.01)")) < 2500


def test_a_cheap_answer_that_cannot_be_watched_plays_many_games():
    assert max(games_in_each_test("binds whowin as a default argument", "pass")) > 20_000


def test_estimates_that_are_only_compared_with_estimateOdds_do_not_rest_on_it():
    right = answer("monteCarloSimulation", "plays all the games at once")
    comparing = right.replace(
        "    return", "    print(estimateOdds(starting_hand, n_players, 30))\n    return"
    )
    engine = trials.engine(NAME)
    job = engine.job({"monteCarloSimulation": comparing}, only=["monteCarloSimulation"])
    result = engine.run({0: job})[0].result
    assert (result.question("monteCarloSimulation").earned, result.notes) == (2, ())


def test_a_slip_that_fails_three_tests_is_named_once():
    last_only = (
        "def whowin(hand, others, board):\n    return np.eye(3)[compareTwoPlayers(hand, others[-1], board)]"
    )
    result = trials.run(NAME, "whowin", last_only)
    assert len([part for part in result.failed if part.points]) == 3
    assert result.message.count("Only the last opponent counts.") == 1


def test_no_test_reads_a_clock():
    assert not [
        cell.grade_id for cell in trials.code_cells(NAME) if re.search(r"import.* time|time\.\w", cell.source)
    ]


@pytest.mark.parametrize(
    ("question", "title", "hint"),
    [
        ("generateDealerCards", "assumes that the deck is shuffled", "Shuffle"),
        ("monteCarloSimulation", "swaps N and n_players", "order of the arguments"),
    ],
)
def test_the_visible_check_catches_a_slip_that_keeps_the_shape(question, title, hint):
    failures = trials.failures(trials.run(NAME, question, answer(question, title)))
    assert hint in failures[f"test_{question}_shape"]


def test_the_tests_work_in_the_students_namespace_and_leave_it_alone():
    """Stock nbgrader runs every cell in one namespace, where a beginner may have shadowed builtins."""
    namespace = dict.fromkeys(["sum", "max", "min", "list", "set", "round", "abs", "all", "type", "tuple"], 0)
    np.random.seed(0)
    for cell in trials.code_cells(NAME):
        before = dict(namespace)
        exec(cell.source, namespace)
        if cell.role == "test":
            assert all(name == "_" or name.startswith("__") for name in namespace.keys() - before.keys())
            assert all(namespace[name] is value for name, value in before.items())
        elif cell.role == "given":
            assert all(namespace.get(name) is before.get(name) for name in QUESTIONS)
