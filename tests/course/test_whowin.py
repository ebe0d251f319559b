"""The whowin assignment: the strength and fairness of its hidden tests, and the odds that they quote."""

import ast
import csv
import itertools
import json

import numpy as np
import pytest

import poker_helpers
from tests.course import mutation, trials
from tests.support import REPO

NAME = "whowin"
DATA = REPO.parent / "shared" / "data"
QUESTIONS = trials.questions(NAME)
PUBLIC_MISTAKES = [
    "scores beating some and tying others as a loss",
    "returns at the first tie",
    "looks only at the first opponent",
    "keeps only the last comparison",
]


def answer(question, title):
    return {entry.title: entry.source for entry in trials.bank(NAME, question)}[title]


def questions_that_lose_points(answers):
    return {name for name, result in trials.run_all(NAME, answers).items() if result.score < result.max_score}


def cases_in(test_id):
    """The literal list that a test cell's main loop runs through."""
    [source] = [cell.source for cell in trials.code_cells(NAME) if cell.grade_id == test_id]
    loops = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.For)]
    [cases] = [loop.iter for loop in loops if isinstance(loop.iter, ast.List)]
    return ast.literal_eval(cases)


def test_the_reference_gets_all_17_coded_points_of_20():
    results = trials.run_all(NAME).values()
    notebook = json.loads((REPO / "source" / NAME / f"{NAME}.ipynb").read_text(encoding="utf-8"))

    assert [trials.failures(result) for result in results] == [{}] * len(QUESTIONS)
    assert sum(result.score for result in results) == 17
    assert sum(cell["metadata"].get("nbgrader", {}).get("points", 0) for cell in notebook["cells"]) == 20


@pytest.mark.parametrize(
    "value", ["None", "'text'", "0.5", "[[1], [2, 3]]", "{}", "np.ones(3) / 3", "(1, 2)"]
)
def test_nonsense_scores_nothing_and_gets_a_hint_rather_than_an_error(value):
    answers = {question: f"def {question}(*args): return {value}" for question in QUESTIONS}
    answers["start_cards"] = f"start_cards = {value}"

    for result in trials.run_all(NAME, answers).values():
        assert result.score == 0
        assert trials.hints(result)


@pytest.mark.parametrize("question", QUESTIONS)
def test_every_mutant_is_caught(question):
    assert mutation.survivors(NAME, question) == []


@pytest.mark.parametrize("title", PUBLIC_MISTAKES)
def test_a_public_mistake_costs_points_once(title):
    assert questions_that_lose_points({"whowin": answer("whowin", title)}) == {"whowin"}


def test_slips_in_the_warm_ups_cost_points_once():
    slips = {
        "cardNameToInt": answer("cardNameToInt", "lines the deck up by suit"),
        "generatePlayersCards": answer("generatePlayersCards", "deals with replacement"),
        "generateDealerCards": answer("generateDealerCards", "deals from a new full deck"),
    }
    assert questions_that_lose_points(slips) == set(slips)


def test_wrong_odds_from_estimateOdds_cost_points_once():
    slip = {"estimateOdds": answer("estimateOdds", "always plays one opponent")}
    assert questions_that_lose_points(slip) == {"estimateOdds"}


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
    for cell in trials.code_cells(NAME):
        if cell.role != "test":
            exec(cell.source, names)
        elif cell.question == "whowin":
            exec(cell.source, {"whowin": lambda *table: tables.append(table) or names["whowin"](*table)})

    orders = set()
    for hand, opponents, board in tables:
        cards = [*hand, *opponents.ravel(), *board]
        assert len(set(cards)) == len(cards)
        orders.add("".join("WLT"[poker_helpers.compareTwoPlayers(hand, other, board)] for other in opponents))

    assert orders >= {"".join(order) for n in range(1, 5) for order in itertools.product("WLT", repeat=n)}
    for n in range(5, 10):
        assert orders >= {outcome * n for outcome in "WLT"}
        for rest in ("L", "T", "LT"):
            for seats in itertools.permutations(range(n), len(rest)):
                special = dict(zip(seats, rest, strict=True))
                assert "".join(special.get(seat, "W") for seat in range(n)) in orders


def test_the_quoted_odds_against_one_opponent_are_the_exact_ones():
    path = DATA / "preflop_headsup_exact.csv"
    if not path.exists():
        pytest.skip(f"{path.name} is not in ../shared/data")
    rows = {row["hand"]: row for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines())}
    kinds = {"As Ad": "AA", "3h 2c": "32o", "8c Qd": "Q8o"}

    for hand, _, quoted in cases_in("test_estimateOdds_one_opponent"):
        row = rows[kinds[hand]]
        exact = [int(row[outcome]) / int(row["total"]) for outcome in ("win", "lose", "tie")]
        assert quoted == pytest.approx(exact, abs=1e-4)


def test_the_quoted_chances_of_winning_agree_with_a_long_simulation():
    quoted = [(hand, n, chance) for hand, n, _, chance in cases_in("test_estimateOdds_many_opponents")]
    quoted += [(hand, n, chance) for *_, n, hand, chance in cases_in("test_monteCarloSimulation_odds")]

    for hand, n_players, chance in quoted:
        odds = poker_helpers.simulate_odds(hand, n_players, games=200_000, rng=1)
        assert chance == pytest.approx(odds.win, abs=4 * odds.stderr)


def test_the_public_mistakes_come_first_in_the_bank():
    wrong = [entry.title for entry in trials.bank(NAME, "whowin") if entry.kind == "wrong"]
    assert wrong[:4] == PUBLIC_MISTAKES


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
            assert namespace.keys() == before.keys()
            assert all(namespace[name] is value for name, value in before.items())
        elif cell.role == "given":
            assert all(namespace.get(name) is before.get(name) for name in QUESTIONS)
