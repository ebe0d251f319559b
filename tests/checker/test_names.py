"""Whose each name is, what the two sides share during a test, and what is left after it."""

from dataclasses import replace

import pytest

from autograder.checker.job import job_for
from autograder.intake.submission import submission_with
from autograder.sandbox.launch import LAUNCHERS
from tests.checker.cases import (
    Question,
    assert_holds,
    cells_of,
    named,
    parts_of,
    result_of,
    right,
    trials_of,
    wrong,
)
from tests.support import answer, checks, code, given, save_notebook

QUESTIONS = {
    "derived": Question(
        "side = 3",
        "assert side == 3",
        {},
    ),
    "derived_by_setup": Question(
        "unit = 'cm'", "assert (area, unit) == (9, 'cm')", {}, setup="area = side**2"
    ),
    "changed_by_a_helper": Question(
        "stock_up('tea')",
        "assert shelf == ['tea']",
        {"directly": right("shelf += ['tea']"), "not_at_all": wrong("pass")},
        setup="shelf = []\ndef stock_up(item): shelf.append(item)",
    ),
    "changed_in_the_test": Question(
        "def log(line): diary.append(line)",
        "diary.append('a')\nlog('b')\nassert diary == ['a', 'b']",
        {
            "rebinds": right("def log(line):\n    global diary\n    diary = diary + [line]"),
            "drops": wrong("log = len"),
        },
        setup="diary = []",
    ),
    "unseeded": Question(
        "biggest = max(*draws, *more)",
        "assert biggest == max(*draws, *more)",
        {
            "after_other_draws": right("biggest = sorted([*draws, *more])[-1]"),
            "overwrites": wrong("draws = more = [0]\nbiggest = 0", review=True),
        },
        setup="import random, numpy as np\ndraws = np.random.default_rng().random(3)\n"
        "more = [random.Random().random(), np.random.rand()]",
    ),
    "constant": Question(
        "def gross(net): return net * (1 + TAX)",
        "TAX = 1\nassert gross(2) == 4",
        {"ignores_it": wrong("def gross(net): return net * 1.5")},
        setup="TAX = 0.5",
    ),
    "shadowed_built_in": Question(
        "def least(a, b): return a if a < b else b",
        "min = None\ntry: assert least(1, 2) == 1\nfinally: del min",
        {"uses_it": wrong("def least(a, b): return min(a, b)", "not callable")},
    ),
    "banned_method": Question(
        "def mean(s): return s.sum() / len(s)",
        """
        import pandas as pd
        from unittest import mock
        for _ in range(80): mean(pd.Series([1]))
        with mock.patch.object(pd.Series, "mean", side_effect=AssertionError("Not .mean()")):
            assert mean(pd.Series([1, 3])) == 2
        """,
        {"uses_it": wrong("def mean(s): return s.mean()", "Not .mean()")},
    ),
    "banned_by_the_handout": Question(
        "def middle(v): return sorted(v)[1]",
        "import bans\nbans.ban()\nassert middle([3, 1, 2]) == 2",
        {"uses_it": wrong("import statistics\ndef middle(v): return statistics.median(v)", "not callable")},
    ),
    "ban_on_what_we_use": Question(
        "def count(v): return sum(1 for _ in v)",
        """
        from unittest.mock import patch
        with patch("builtins.max", None), patch("builtins.open", None), patch("time.monotonic", None):
            assert all(count(range(n)) == n for n in range(900))
        """,
        {"uses_it": wrong("def count(v): return max(v, default=-1) + 1", "not callable")},
    ),
    "attribute": Question(
        "class Bag:\n    def __init__(self, v): self.things = list(v)\n"
        "    def copy(self): return self.things[:]",
        """
        start = [1]
        bag = Bag(start)
        bag.things.append(2)
        bag.copy().append(3)
        assert (start, bag.things) == ([1], [1, 2])
        """,
        {
            "keeps_the_argument": wrong(
                "class Bag:\n    def __init__(self, v): self.things = v\n    def copy(self): return []"
            ),
            "hands_out_its_own": wrong(
                "class Bag:\n    def __init__(self, v): self.things = v[:]\n"
                "    def copy(self): return self.things"
            ),
        },
    ),
    "beside_a_large_value": Question(
        "def squares(n): return [i * i for i in range(n)]\ndef flip(v): v.reverse()",
        "large = squares(50_000)\nfor n in range(2, 60):\n    few = [*range(n)]\n    flip(few)\n"
        "    assert few[-1] == 0",
        {
            "cached": right(
                "import functools\nsquares = functools.cache(lambda n: [0] * n)\nflip = list.reverse"
            )
        },
    ),
    "no_file": Question(
        "def keep(text): return text and open('kept.txt', 'w').write(text)",
        "import os\nkeep('')\nassert not os.path.exists('kept.txt'), 'Not when empty.'",
        {"writes_it": wrong("def keep(text): open('kept.txt', 'w').close()", "Not when empty.")},
    ),
    "no_name": Question(
        "half = 0.5",
        "assert half == 0.5 and 'sqrt' not in globals(), 'No sqrt.'",
        {"imports_it": wrong("from math import sqrt\nhalf = 0.5", "No sqrt.")},
    ),
    "closure": Question(
        "def twice(f): return lambda x: f(f(x))",
        "with open('bans.py') as f:\n    assert twice(abs)(-1) == 1",
        {"named_alike": right("def twice(f):\n    def both(x): return f(f(x))\n    return both")},
    ),
    "view": Question(
        "def flipped(a): return a[::-1].copy()",
        "source = np.arange(4)\nout = flipped(source)\nassert out[0] == 3\nout[0] = 9\n"
        "assert source[3] == 3, 'A copy.'",
        {"gives_a_view": wrong("def flipped(a): return a[::-1]", "A copy.")},
    ),
    "like_a_built_in": Question(
        "def pow(a, b): return a**b",
        "assert pow(2, 3) == 8",
        {"blank": wrong("def pow(a, b):\n    # YOUR CODE HERE\n    raise NotImplementedError()")},
    ),
    "subclass_of_a_list": Question(
        "class Stack(list):\n    def push(self, x): self.append(x)",
        "stack = Stack()\nstack.push(1)\nstack.append(2)\nstack.push(3)\n"
        "assert stack == [1, 2, 3] and type(stack) is Stack",
        {"at_the_front": wrong("class Stack(list):\n    def push(self, x): self.insert(0, x)")},
    ),
    "own_class": Question(
        "class Pile:\n    def size(self): return 0",
        "assert isinstance(Pile(), Pile) and Pile().size() == 0",
        {
            "on_a_wrapper": right(
                "import collections\nclass Pile(collections.UserList):\n    size = lambda s: 0"
            )
        },
    ),
    "overrides": Question(
        "class Pet:\n    def name(self): pass\nclass Dog(Pet): pass",
        "import bans\nassert Dog.__bases__ == (Pet,) and not bans.defines(Dog, 'name'), 'Inherit it.'",
        {"repeats": wrong("class Pet: pass\nclass Dog(Pet):\n    def name(self): pass", "Inherit it.")},
    ),
    "own_module": Question(
        "def triple(x): return 3 * x",
        "from made import triple\nassert triple(2) == 6",
        {"other": wrong("%%writefile made.py\ndef triple(x): return x")},
    ),
    "warning_as_error": Question(
        "import warnings\ndef old(): warnings.warn('old', DeprecationWarning)",
        "import warnings, pytest\n"
        "with warnings.catch_warnings(action='error'), pytest.raises(Warning): old()\nold()",
        {"silent": wrong("def old(): pass", "Nothing was raised")},
    ),
}
BANS = "import statistics\ndef ban(): statistics.median = None\ndef defines(c, name): return name in vars(c)"


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    cells = [*cells_of(QUESTIONS)]
    writer, stub = (next(c for c in cells if c["id"] == key) for key in ("own_module", "like_a_built_in"))
    stub["source"] = "def pow(a, b):\n    ### BEGIN SOLUTION\n    return a**b\n    ### END SOLUTION"
    writer["source"] = "%%writefile made.py\n" + writer["source"]
    with trials_of(tmp_path_factory.mktemp("names"), cells, files={"bans.py": BANS}) as opened:
        yield opened


@pytest.mark.parametrize(("key", "name"), named(QUESTIONS))
def test_both_sides_see_the_same(trials, key, name):
    assert_holds(trials, QUESTIONS, key, name)


def test_the_reference_passes_outside_a_trial_and_setup_follows_the_answer(trials):
    assert {part.message for part in parts_of(result_of(trials, {})).values()} == {""}
    assert parts_of(result_of(trials, {"derived": "side = 4"}))["test_derived_by_setup"].score == 0


TICKETS = [
    code("size = 3\nlimit = 10"),
    given("rows", "rows = list(range(size))"),
    answer("ticket", "import itertools\nticket = itertools.count(1).__next__\nclass Till: total = 0"),
    checks(
        "test_first",
        1,
        "secret, till = 7919, Till()",
        "import fractions\nfirst = ticket()\ndrawer = Till()\nassert first == 1",
    ),
    answer("later", "later = fractions.Fraction(first + ticket() + drawer.total)\nlength = len(rows)"),
    checks("test_later", 1, "assert later == 3"),
    checks("test_length", 1, "assert length == len(rows)"),
    answer("risky", "def risky(): return 1"),
    checks("test_risky", 1, "assert risky() == 1"),
    checks("test_old_object", 1, "assert till.total == 0"),
    checks("test_new_object", 1, "assert Till().total == 0 and later == first + 2"),
]


@pytest.fixture(scope="module")
def tickets(tmp_path_factory):
    with trials_of(tmp_path_factory.mktemp("tickets"), TICKETS) as opened:
        yield opened


def failed(result):
    return {name: part.message for name, part in parts_of(result).items() if not part.score}


def test_calls_happen_once_and_later_cells_get_only_what_the_visible_part_bound(tickets):
    assert failed(result_of(tickets, {})) == {}
    assert "'secret' is not defined" in failed(result_of(tickets, {"later": "later = secret"}))["test_later"]


def test_a_function_keeps_seeing_what_a_visible_test_bound(tickets):
    assert failed(result_of(tickets, {"risky": "def risky(): return first"})) == {}
    reader = "import itertools\ncount = itertools.count(1)\nclass Till: total = 0\n"
    reader += "def ticket(): return next(count) + (first - 1 if 'first' in globals() else 0)"
    assert failed(result_of(tickets, {"ticket": reader})) == {}


def test_a_crash_fails_only_the_tests_that_use_a_lost_object(tickets):
    lost = failed(result_of(tickets, {"risky": "import os\ndef risky(): os._exit(1)"}))
    assert list(lost) == ["test_risky", "test_old_object"]
    assert "was lost when your code was stopped" in lost["test_old_object"]


def test_the_variables_of_an_unlocked_cell_are_the_students_once_edited(tickets):
    submission = submission_with(tickets.plan, tickets.plan.reference_answers)
    cells = submission.notebooks["quiz"]
    submission.notebooks["quiz"] = (replace(cells[0], source="size = 5"), *cells[1:])
    assert failed(tickets.run({0: job_for(tickets.plan, submission)})[0].result) == {}
    assert "test_length" in failed(result_of(tickets, {"later": "rows, length, later = [], 0, 3"}))


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_nothing_that_a_test_did_for_one_student_is_there_for_the_next(tmp_path, monkeypatch, launcher):
    monkeypatch.setenv("POKERGRADE_LAUNCHER", launcher)
    test = """\
import builtins, os, tally
assert (data, tally.seen, os.listdir("notes"), builtins.round(1)) == ([1], [], ["a.txt"], 1), "Left over."
data.append(2); tally.seen.append(2); open("notes/b.txt", "w").close(); builtins.round = None
assert one() == 1, "One."
"""
    cells = [given("setup", "data = [1]"), answer("one", "def one(): return 1"), checks("test_one", 1, test)]
    with trials_of(tmp_path, cells, files={"tally.py": "seen = []", "notes/a.txt": ""}) as trials:
        outcomes = trials.run({n: trials.job({"one": f"def one(): return {n % 2}"}) for n in range(4)})
    assert [outcomes[n].result.questions[0].message for n in range(4)] == ["One.", ""] * 2


def test_each_student_finds_the_first_notebooks_folder_after_the_second_notebook(tmp_path):
    save_notebook(
        tmp_path / "source/quiz/then.ipynb", [answer("n", "n = 1"), checks("test_n", 1, "assert n")]
    )
    cells = [
        answer("out", "open('out.txt', 'w').write('hi')"),
        checks("test_out", 1, "assert open('out.txt').read()"),
    ]
    with trials_of(tmp_path, cells) as trials:
        assert [failed(result_of(trials, {})) for _ in range(3)] == [{}] * 3


def test_a_name_in_an_earlier_tests_table_is_fetched(tmp_path):
    table, lookup = (
        "RIGHT = {'one': 1}",
        "assert all(globals()[name] == RIGHT[name] for name in RIGHT), 'No.'",
    )
    cells = [answer("one", "one = 1"), checks("test_table", 0, table), checks("test_one", 1, lookup)]
    with trials_of(tmp_path, cells) as trials:
        assert trials.baseline.reference.result.earned == 1


@pytest.mark.parametrize(
    ("reference", "check"),
    [
        ("def make():\n    yield 0", "next(got) == 0"),
        ("class Box:\n    size = 0\ndef make():\n    return Box()", "got.size == 0"),
        ("def make():\n    return lambda: 0", "got() == 0"),
    ],
)
def test_a_later_test_can_reuse_a_name_that_held_the_students_object(tmp_path, reference, check):
    cells = [
        answer("make", reference),
        checks("test_make", 1, visible=f"got = make()\nassert {check}"),
        answer("double", "def double(x):\n    got = twice = 2 * x\n    return twice"),
        checks("test_double", 1, visible="got = [1]\ntwice = double(2)\nassert twice == 4"),
        checks("test_hidden", 1, "got = 5\nassert double(got) == 10"),
    ]
    with trials_of(tmp_path, cells) as trials:
        assert trials.baseline.reference.result.earned == result_of(trials, {}).earned == 3
        assert result_of(trials, {"double": "double = lambda got: got"}).earned == 1
