"""`nbchecks.calls` in an isolated test: it gives what a loop gives, in few exchanges."""

import numpy as np
import pytest

from autograder.rpc import batches
from tests.checker.cases import Question, assert_holds, cells_of, named, refused, right, trials_of, wrong
from tests.support import given

TAMPERS = """
    import autograder.rpc.batches
    autograder.rpc.batches._pack = lambda results: {}
    def double(n): return 0
"""
QUESTIONS = {
    "double": Question(
        "def double(n): return 2 * n",
        "nbchecks.function('double', [(n,) for n in range(4500)], lambda n: 2 * n)",
        {
            "numpy": right("import numpy\ndef double(n): return numpy.int64(2 * n)"),
            "a class": right("class double(int):\n    def __new__(cls, n): return 2 * n"),
            "wrong at the end": wrong("def double(n): return 2 * n % 8998", "double(4499) returned 0"),
            "crashes midway": wrong(
                "def double(n): return 2 * n + 0 // (n - 2500)",
                "on line 1, `def double(n): return 2 * n + 0 // (n - 2500)`: "
                "integer division or modulo by zero\nThat happened in double(2500).",
            ),
            "crashes at once": wrong("def double(n): return 1 // n", "That happened in double(0)."),
            "equals anything": refused(
                """
                class Yes(int):
                    def __eq__(self, other): return True
                def double(n): return Yes(-1)
                """
            ),
            "sends no results": wrong(TAMPERS.format("('values', ())")),
            "sends too many": wrong(TAMPERS.format("('values', tuple(range(0, 9000, 2)))")),
        },
    ),
    "top": Question(
        "def top(deck): return deck[:2], len(deck)",
        """
        for got in nbchecks.calls('top', [(np.arange(5),)] * 300):
            nbchecks.equal(got, (np.array([0, 1]), 5))
        """,
        {
            "spoils its argument": right(
                "def top(deck):\n    two = deck[:2].copy()\n    deck[:] = 9\n    return two, 5"
            ),
            "gives a list": wrong("def top(deck): return [deck[:2], 5]", "returned [array([0, 1]), 5]"),
        },
    ),
    "apply": Question(
        "def apply(f, n): return f(n)",
        "nbchecks.function('apply', [(abs, -1), (lambda n: n + 1, 1), (str, 2)], lambda f, n: f(n))",
        {"ignores it": wrong("def apply(f, n): return abs(n)", "returned 1, expected 2")},
    ),
    "pairs": Question(
        "def pairs(n): return [(i, 'a') for i in range(n)]",
        "assert {len(got.value) for got in nbchecks.calls('pairs', [(30_000,)] * 13)} == {30_000}, 'Count.'",
        {"more in all than one message holds": right("def pairs(n): return [('a', i) for i in range(n)]")},
    ),
    "total": Question(
        "def total(n): return n * (n - 1) // 2",
        "assert nbchecks.cost('total', 1000).lines < 100, 'Use no loop.'",
        {"loops": wrong("def total(n): return sum(i for i in range(n))", "Use no loop.")},
    ),
}


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    cells = [given("setup", "import numpy as np\nimport nbchecks"), *cells_of(QUESTIONS)]
    with trials_of(tmp_path_factory.mktemp("course"), cells) as opened:
        yield opened


@pytest.mark.parametrize(("key", "name"), named(QUESTIONS))
def test_an_answer_gets_what_it_would_from_a_loop(trials, key, name):
    assert_holds(trials, QUESTIONS, key, name)


def test_plain_batches_and_costs_need_no_second_opinion(trials):
    spoiling = {"top": QUESTIONS["top"].answers["spoils its argument"].source}
    outcome = trials.run({0: trials.job(spoiling, only=["double", "top", "total"])})[0]
    assert outcome.second_opinions == ()


@pytest.mark.parametrize(
    "results",
    [
        [1, "a", None],
        [(), (), ()],
        [(1, 2), (3,), (4, 5)],
        [(np.arange(2), (1, 2))] * 3,
        [np.arange(2), np.arange(2.0)],
        [np.arange(2), np.arange(3)],
        [np.zeros((0, 2), dtype=">i2")] * 2,
        [np.float32(1), np.float32(2)],
        [np.array(1), np.array(2)],
    ],
    ids=repr,
)
def test_results_are_unpacked_as_they_were(results):
    packed = batches.Batches().call_each(results.__getitem__, [(n,) for n in range(len(results))])
    assert repr(batches.unpack(packed, most=len(results))) == repr(results)


@pytest.mark.parametrize(
    "packed",
    [
        None,
        (),
        ("values", [1]),
        ("values", ()),
        ("values", (1, 2, 3)),
        ("array", np.array(1)),
        ("array", np.zeros((10**9, 0))),
        ("columns", ()),
        ("columns", (("values", (1,)), ("values", (1, 2)))),
        ("columns", np.zeros((2, 2))),
    ],
)
def test_nonsense_is_refused(packed):
    with pytest.raises((TypeError, ValueError, IndexError)):
        batches.unpack(packed, most=2)


def test_only_small_plain_cases_go_together():
    assert len(batches.leading_batch([(1, "a", [np.arange(3)], {"k": 1.5})] * 50)) == 50
    assert batches.leading_batch([(1,), (abs,), (2,)]) == ((1,),)
    assert batches.leading_batch([(np.zeros(10**6),), (1,)]) == ()
