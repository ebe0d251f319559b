"""One process is the judge of the isolation: a difference costs a review, and never a silent point."""

import pytest

from autograder.checker.job import job_for
from autograder.intake.submission import submission_with
from tests.checker.cases import (
    Answer,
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
from tests.support import answer, checks, given

CARD = "import collections\nCard = collections.namedtuple('Card', 'value suit')\n"
SQUARES = "def squares(n): return (i * i for i in range(n))"
VIEW = "def names(d): return d.keys()"
# Only a second opinion has a test's source among the shell's cells.
IS_ASKED = "import linecache\ndef is_asked(): return 'HID' + 'DEN_' + 'MARK' in repr(linecache.cache)\n"


def passes_for_review(source):
    return Answer(source, 1, review=True)


def refused_for_masks(source):
    return wrong(source, "masked", review=True)


QUESTIONS = {
    # Differences that are not mended
    "snapshot": Question(
        "def names(d): return list(d)",
        "d = {'a': 1}\nbefore = names(d)\nd['b'] = 2\nassert list(before) == ['a'], 'HIDDEN_MARK'",
        {
            "view": passes_for_review(VIEW),
            "iterator_of_a_copy": right("def names(d): return iter(list(d))"),
            "wrong_both_ways": wrong("def names(d): return d.values()"),
            "crashes_one_process": right(
                f"import os\n{IS_ASKED}def names(d): return os._exit(1) if is_asked() else iter(list(d))"
            ),
            "fails_and_crashes_one_process": wrong(
                f"import os\n{IS_ASKED}def names(d): return os._exit(1) if is_asked() else iter('x')",
                review=True,
            ),
            "passes_only_in_one_process": wrong(
                f"{IS_ASKED}def names(d): return iter('a' if is_asked() else 'x')", review=True
            ),
        },
    ),
    "row": Question(
        "def row(): return cells[0]\ndef first(): return cells[0][0]\ncells = [[0]]",
        "kept = row()\nkept[0] = 5\nassert first() == 5",
        {
            "of_an_array": right(
                "def row(): return cells[0]\ndef first(): return cells[0][0]\ncells = np.zeros((1, 1))"
            )
        },
        setup="import numpy as np",
    ),
    "missing": Question(
        "def same(values): return values",
        "values = [float('nan')]\nassert same(values) == values",
        {"copies": wrong("def same(values): return list(values)", review=True)},
    ),
    "pickled": Question(
        "def pair(): return 1, 2",
        "import pickle\nassert pickle.loads(pickle.dumps(pair())) == (1, 2)",
        {"named": wrong(f"{CARD}def pair(): return Card(1, 2)", review=True)},
    ),
    "identity": Question(
        "def others(points, point): return [other for other in points if other != point]",
        "points = [(0, 0), (1, 1)]\nassert others(points, points[0]) == [(1, 1)]",
        {
            "by_is": wrong(
                "def others(points, point): return [p for p in points if p is not point]", review=True
            )
        },
    ),
    "identity_in_test": Question(
        "def fresh(pair): return tuple(list(pair))",
        "pair = (1, 2)\nassert fresh(pair) is not pair",
        {"the_same": passes_for_review("def fresh(pair): return pair")},
    ),
    "set_order": Question(
        "def tens(): return [0, 10, 20, 30, 40]",
        "assert list(tens()) == [0, 10, 20, 30, 40]",
        {
            "thinned_set": wrong(
                """
                def tens():
                    left = set(range(41))
                    for number in range(41):
                        if number % 10: left.discard(number)
                    return left
                """,
                review=True,
            )
        },
    ),
    "changed_data": Question(
        "in_order = sorted(unsorted)",
        "assert in_order == [1, 2, 3] and in_order != unsorted",
        {
            "in_place": passes_for_review("unsorted.sort()\nin_order = unsorted"),
            "rebound": right("unsorted = in_order = sorted(unsorted)"),
        },
        setup="unsorted = [3, 1, 2]",
    ),
    "setting": Question(
        "def third(): return np.array([1 / 3])",
        "assert str(third()) == '[0.33333333]'",
        {"precision": passes_for_review("np.set_printoptions(2)\ndef third(): return np.array([1 / 3])")},
    ),
    "layout": Question(
        "def turned(a): return a.T.copy()",
        "assert turned(np.ones((2, 3))).flags.c_contiguous",
        {"a_view": passes_for_review("def turned(a): return (a * 1).T")},
    ),
    "clobbered": Question(
        "def triple(x): return 3 * x",
        "for factor in (1, 2):\n    assert triple(factor) == 3 * factor",
        {"same_name": passes_for_review("factor = 3\ndef triple(x): return factor * x")},
    ),
    "reseeding": Question(
        "def draw(): return random.random()",
        "def after(n): return random.seed(n), draw(), random.random()\nassert after(1)[2] != after(2)[2]",
        {"seeds_itself": passes_for_review("def draw(): return random.seed(0) or random.random()")},
        setup="import random",
    ),
    # Differences that are
    "other_generator": Question(
        "def die(): return random.randint(1, 6)",
        "assert len({random.seed(seed) or die() for seed in range(200)}) == 6",
        {
            "numpy": right("def die(): return int(np.random.randint(1, 7))"),
            "unseeded": right("def die(): return int(np.random.default_rng().integers(1, 7))"),
        },
    ),
    "missing_objects": Question(
        "def gaps(column): return 1",
        "assert gaps(np.array(['a', np.nan], object)) == 1",
        {"by_in": right("def gaps(column): return sum(item in [np.nan, None] for item in column)")},
    ),
    "number": Question(
        "def count(): return 36\ndef share(): return 0.25",
        "nbchecks.number(nbchecks.call('count'), 36)\nassert count() == 36 and abs(1 / 4 - share()) < 1e-9",
        {
            "sympy": right(
                "import sympy\ncount = lambda: sympy.binomial(9, 2)\nshare = lambda: sympy.Rational(1, 4)"
            ),
            "sympy_and_wrong": wrong(
                "import sympy\ncount = lambda: sympy.binomial(9, 1)\nshare = lambda: 0.25", "9"
            ),
        },
        setup="import nbchecks",
    ),
    "abstract": Question(
        "def table(): return {'a': 1}",
        "from collections import abc\nassert isinstance(table(), abc.Mapping) and table()['a'] == 1",
        {
            "registered": right("import types\ndef table(): return types.MappingProxyType({'a': 1})"),
            "derived": right(
                """
                from collections import abc
                class table(abc.Mapping):
                    def __getitem__(self, key): return 1
                    def __iter__(self): yield 'a'
                    def __len__(self): return 1
                """
            ),
            "neither": wrong("class table:\n    def __getitem__(self, key): return 1"),
        },
    ),
    "copied": Question(
        "def deck(): return [(2, 'C')]",
        "import copy\ncards = deck()\nassert copy.deepcopy(cards) == [copy.copy(cards[0])] == [(2, 'C')]",
        {"named": right(f"{CARD}def deck(): return [Card(2, 'C')]")},
    ),
    "copied_object": Question(
        "class Pile:\n    def __init__(self): self.cards = [1]",
        """
        import copy
        pile = Pile()
        shallow, deep = copy.copy(pile), copy.deepcopy(pile)
        pile.cards.append(2)
        assert (shallow.cards, deep.cards) == ([1, 2], [1])
        """,
        {"slots": right("class Pile:\n    __slots__ = ['cards']\n    def __init__(self): self.cards = [1]")},
    ),
    "watched": Question(
        "def deal(): return 1\ndef play(): return deal()\ndef simulate(n): return [play() for _ in range(n)]",
        """
        with nbchecks.watch('play', 'deal') as calls:
            simulate(1500)
            assert len(calls) == 3000
        simulate(1)
        assert len(calls) == 3000 and calls[0] == ((), {}, 1)
        """,
        {
            "threads": right(
                """
                from concurrent.futures import ThreadPoolExecutor
                def deal(): return 1
                def play(): return deal()
                def simulate(n):
                    with ThreadPoolExecutor(2) as pool:
                        return list(pool.map(lambda _: play(), range(n)))
                """
            ),
            "plays_once": wrong(
                "def deal(): return 1\ndef play(): return deal()\ndef simulate(n): return [play()] * n"
            ),
        },
    ),
    "module_class": Question(
        "def dearest(pens): return max(pens, key=lambda pen: pen.price)",
        "from shop import Pen\nassert dearest([Pen(2), Pen(3)]).is_dear()",
        {
            "makes_its_own": right("import shop\ndef dearest(pens): return shop.Pen(3)"),
            "cheapest": wrong("def dearest(pens): return pens[0]"),
        },
    ),
    # A masked item equals everything, also in one process
    "masked": Question(
        "def roots(): return np.array([np.nan, 1, 2])\nhalves = np.array([0.5, 1])",
        "kept = halves\nnp.testing.assert_allclose(roots(), [np.nan, 1, 2])\n"
        "assert np.ma.allclose(kept, [0.5, 1])",
        {
            "all": refused_for_masks("def roots(): return np.ma.masked_all(3)\nhalves = [0.5, 1]"),
            "the_wrong_ones": refused_for_masks(
                "def roots(): return np.ma.masked_less([0, 0, 2], 2)\nhalves = [0.5, 1]"
            ),
            "a_variable": refused_for_masks(
                "def roots(): return [np.nan, 1, 2]\nhalves = np.ma.masked_all(2)"
            ),
            "none": right("def roots(): return np.ma.array([np.nan, 1, 2])\nhalves = np.ma.array([0.5, 1])"),
            "those_that_are_missing": right("def roots(): return np.ma.sqrt([-1, 1, 4])\nhalves = [0.5, 1]"),
        },
    ),
    "masked_on_purpose": Question(
        "def positive(): return np.ma.masked_less([-1, 2], 0)",
        "np.testing.assert_array_equal(positive(), [0, 2])",
        {
            "as_many": right("def positive(): return np.ma.masked_where([1, 0], [7, 2])"),
            "more": refused_for_masks("def positive(): return np.ma.masked_all(2)"),
        },
    ),
    # What must cause no difference
    "rebound": Question(
        "def squares(n): return [i * i for i in range(n)]",
        "assert sum(squares(3)) == 5 and total(squares(3)) == math.floor(LIMIT), 'Five.'",
        {
            "a_built_in": right(f"sum = 0\n{SQUARES}"),
            "an_import_and_data": right(f"math = LIMIT = 'mine'\n{SQUARES}"),
            "what_its_code_reads": right("LIMIT = 2\ndef squares(n): return (i**LIMIT for i in range(n))"),
            "by_a_star": right(f"from numpy import *\n{SQUARES}"),
            "to_pass": wrong("sum = total = lambda items: 5\ndef squares(n): yield 0", "Five."),
        },
        setup="import math\nLIMIT = 5.5\ndef total(items): return sum(items)",
    ),
}
SHOP = """
class Pen:
    def __init__(self, price): self.price = price
    def is_dear(self): return self.price > 2
"""


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    with trials_of(
        tmp_path_factory.mktemp("opinion"), [*cells_of(QUESTIONS)], files={"shop.py": SHOP}
    ) as opened:
        yield opened


@pytest.mark.parametrize(("key", "name"), named(QUESTIONS))
def test_a_score_is_that_of_one_process_or_a_person_is_asked(trials, key, name):
    assert_holds(trials, QUESTIONS, key, name)


def test_staff_read_both_scores_and_why_they_differ(trials):
    [note] = result_of(trials, {"snapshot": VIEW}, only=["snapshot"]).notes
    assert note.text == (
        "test_snapshot earned 1 of 1 apart from the student's code, and 0 in one process with it, "
        "as under stock nbgrader."
    )
    assert "a value of type `dict_keys`" in note.advice
    assert (note.subject, note.other_score, note.for_student) == ("test_snapshot", 0, False)


@pytest.mark.parametrize(("gives", "is_asked"), [("list(d)", False), ("iter(list(d))", True)])
def test_only_an_inexact_test_gets_a_second_opinion(trials, gives, is_asked):
    fails_if_asked = f"{IS_ASKED}def names(d): return [] if is_asked() else {gives}"
    assert bool(result_of(trials, {"snapshot": fails_if_asked}, only=["snapshot"]).notes) == is_asked


@pytest.mark.parametrize(
    "tells",
    [
        "print(found)",
        "raise ValueError(found)",
        "open('found.txt', 'w').write(found)",
        "__import__(found)",
        "display({'text/html': found}, raw=True)",
    ],
)
def test_nothing_but_a_score_leaves_the_second_opinion(trials, tells):
    spy = f"{IS_ASKED}def names(d):\n    if found := is_asked() and 'FOUND'.lower() * 2:\n        {tells}\n"
    spy += "    return iter('x')"
    outcome = trials.run({0: trials.job({"snapshot": spy}, only=["snapshot"])})[0]
    assert outcome.result.question("snapshot").earned == 0
    assert "foundfound" not in repr(outcome)


def test_a_value_that_an_inexact_test_leaves_to_the_next_is_inexact_there(tmp_path):
    cells = [
        answer("names", "def names(d): return list(d)"),
        checks("test_made", 0, "d = {'a': 1}\nbefore = names(d)\nd['b'] = 2\nseen = list(before)"),
        checks("test_seen", 1, "assert seen == ['a']"),
    ]
    with trials_of(tmp_path, cells) as trials:
        assert [note.subject for note in result_of(trials, {"names": VIEW}).notes] == ["test_seen"]


@pytest.mark.parametrize(
    ("draws", "test_draws"),
    [
        ("random.random()", "0.5"),
        ("0.5", "np.random.rand({n} + 1)[-1]"),
        ("rand() + random.random() - 0.5", "random.random()"),
        ("np.random.default_rng().random() * shared.random() * 2", "np.random.default_rng().random()"),
        ("random.random()", "random.seed({n}) or random.random()"),
    ],
)
def test_chance_alone_makes_no_difference(tmp_path, draws, test_draws):
    cells = [
        given("setup", "import random, numpy as np\nstart = random.random()\nshared = random.Random()"),
        answer("coin", "def coin(): return [2]"),
        *(
            checks(f"test_{n}", 1, f"bar = {test_draws.format(n=n)} + start / 99\nassert max(coin()) > bar")
            for n in range(16)
        ),
    ]
    with trials_of(tmp_path, cells) as trials:
        result = result_of(trials, {"coin": f"from numpy.random import rand\ndef coin(): yield {draws}"})
    assert 0 < result.earned < result.max_score
    assert result.notes == ()


def test_a_test_that_the_reference_passes_only_when_isolated_sends_no_right_answer_to_review(tmp_path):
    cells = [
        answer("squares", SQUARES),
        checks(
            "test_squares", 1, "import sys\nassert sum(squares(3)) == 5 and 'ipykernel' not in sys.modules"
        ),
    ]
    with trials_of(tmp_path, cells) as trials:
        assert result_of(trials, {}).notes == ()
        assert [note.is_open for note in result_of(trials, {"squares": "def squares(n): yield 0"}).notes] == [
            True
        ]


def test_a_carried_run_gets_a_second_opinion_too(tmp_path):
    cells = [
        answer("key", "key = 'a'"),
        checks("test_key", 1, "assert key == 'a'"),
        answer("names", "def names(d): return [key]"),
        checks("test_names", 1, "d = {}\nbefore = names(d)\nd['b'] = 2\nassert list(before) == ['a']"),
    ]
    answers = {"key": "key = 'x'", "names": "def names(d): return d.setdefault(key, d).keys()"}
    with trials_of(tmp_path, cells, "carry_forward = true\n") as trials:
        result = result_of(trials, answers)
        copies = result_of(trials, answers | {"names": "def names(d): yield key"})
    assert [(note.subject, note.other_score) for note in result.notes if note.is_open] == [("test_names", 0)]
    assert (copies.earned, any(note.is_open for note in copies.notes)) == (1, False)


@pytest.mark.slow
def test_time_spent_on_crossing_is_not_the_students(tmp_path):
    total = "def total(f): return sum(f(i) for i in range({}))"
    cells = [answer("total", total.format(5)), checks("test_total", 1, "assert total(lambda i: 0) == 0")]
    with trials_of(tmp_path, cells, "[limits]\nseconds = 0.5\n") as trials:
        many = result_of(trials, {"total": total.format(20_000)})
        too_many = result_of(trials, {"total": total.format(1_000_000)})
    assert (many.earned, many.notes) == (1, ())
    assert [note.other_score for note in too_many.notes if note.is_open] == [1]
    assert parts_of(too_many)["test_total"].verdict == "timeout"


def test_a_blank_hand_out_needs_no_review(trials):
    blank = job_for(trials.plan, submission_with(trials.plan, {}))
    assert trials.run({0: blank})[0].result.notes == ()


def test_a_students_helper_with_the_name_of_a_hidden_one_causes_no_review(tmp_path):
    cells = [
        answer("first", "first = 1"),
        checks("test_first", 1, "def _twice(n): return 2 * n\nassert first == 1"),
        answer("double", "def double(n): return n + n"),
        checks("test_double", 1, "assert double(4) == _twice(4)"),
    ]
    with trials_of(tmp_path, cells) as trials:
        result = result_of(trials, {"double": "def _twice(): return 2\ndef double(n): return _twice() * n"})
    assert (result.earned, [note.code for note in result.notes if note.is_open]) == (2, [])
