"""Running a test, and finding, calling and watching what a notebook defines."""

import math
import statistics

import numpy as np
import pytest

from tests.checks.support import containing_itself, each_awkward, failure, run

NOT_DEFINED = "`x` is not defined. Check its spelling, and run the cell with your answer."
TEST = "@nbchecks.test('x', passed='Good.')\ndef _():\n    {}"


def test_a_test_runs_at_once_and_then_says_so(capsys):
    assert run(TEST.format("print(x); return 0.5"), x=None)["_"] is None
    assert capsys.readouterr().out == "None\nGood.\n"


def test_a_failed_test_prints_nothing(capsys):
    assert failure(run, TEST.format("print('ran')")) == NOT_DEFINED
    assert failure(run, TEST.format("assert x, 'Why?'"), x=0) == "Why?"
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("assert x == 2", ["This check failed."]),
        ("nbchecks.number('x', 2, 'Why?')", ["`x` is 1. Why?"]),
    ],
)
def test_jupyter_shows_a_failure_without_a_traceback(body, lines):
    with pytest.raises(AssertionError) as caught:
        run(TEST.format(body), x=1)
    assert caught.value._render_traceback_() == lines


@pytest.mark.parametrize("kind", [AssertionError, KeyError])
def test_a_crash_in_the_answer_keeps_its_traceback(kind):
    def crash():
        raise kind

    with pytest.raises(kind) as caught:
        run(TEST.format("nbchecks.call('x')"), x=crash)
    assert not hasattr(caught.value, "_render_traceback_")


def test_a_variable_that_hides_a_built_in_is_named():
    with pytest.raises(TypeError) as caught:
        run(TEST.format("assert [len(range(n)) for n in x]"), x=[1], range=9, sum=len)
    assert caught.value.__notes__ == [
        "Your variable `range` hides Python's own. Give yours another name, and run `del range`."
    ]


@each_awkward()
def test_any_value_is_defined(value):
    assert run("found = nbchecks.defined('x')", x=value)["found"].value is value


def test_neither_a_local_name_nor_a_built_in_is_defined():
    assert failure(run, "(lambda x: nbchecks.defined('x'))(1)") == NOT_DEFINED
    assert "not defined" in failure(run, "nbchecks.defined('sum')")


def test_a_call_is_quoted_as_it_was_before_the_arguments_changed():
    def spoil(rows, cards):
        rows[0].clear()
        cards[0] = 9
        return 5

    names = run("got = nbchecks.call('f', [[1]], cards)", f=spoil, cards=np.array([2]))
    assert str(names["got"]) == "f([[1]], array([2])) returned 5"
    assert names["cards"] == [9]
    assert str(run("got = nbchecks.call('f', -1, shown='It')", f=abs)["got"]) == "It returned 1"


def test_only_a_function_is_called():
    assert failure(run, "nbchecks.call('x')") == NOT_DEFINED
    assert "expected a function" in failure(run, "nbchecks.call('x')", x=3)


@pytest.mark.parametrize(("key", "ending"), [("negative", " Too small."), ("other", "")])
def test_a_crash_gains_the_call_and_a_hint_that_fits(key, ending):
    with pytest.raises(ValueError, match="negative") as caught:
        run("nbchecks.call('f', -1, errors=errors)", f=math.factorial, errors={key: "Too small."})
    assert caught.value.__notes__ == [f"That happened in f(-1).{ending}"]


def followed(**names):
    return run("found = nbchecks.following(lambda a, b: a / b, 'a', 'b', between=(0, 9))", **names)["found"]


def test_following_needs_numbers_in_range_that_the_formula_can_use():
    assert followed(a=9, b=np.int64(2)) == [4.5]
    assert followed(a=10, b=2) == followed(a=-1, b=2) == followed(a=1, b=0) == followed(a=1) == []


@each_awkward()
def test_nothing_follows_from_an_awkward_value(value):
    assert run("found = nbchecks.following(float, 'x')", x=value)["found"] == []


def test_watching_records_arguments_and_results_as_they_were():
    source = """
def deal(deck, n):
    return [deck.pop() for _ in range(n)]
def play():
    deal([1, 2, 3], n=2).clear()
with nbchecks.watch('deal', 'absent') as calls:
    play()
play()
"""
    names = run(source)
    assert names["calls"] == [(([1, 2, 3],), {"n": 2}, [3, 2])]
    assert "absent" not in names


def test_a_watched_library_function_is_put_back_after_a_crash():
    original, seen = statistics.mean, []
    source = """
with nbchecks.watch('statistics.mean') as calls:
    seen.append(calls)
    statistics.mean([1, 3])
    statistics.mean([])
"""
    with pytest.raises(statistics.StatisticsError):
        run(source, statistics=statistics, seen=seen)
    assert statistics.mean is original
    assert seen == [[(([1, 3],), {}, 2)]]


def test_a_list_that_contains_itself_can_be_an_argument():
    run("nbchecks.call('f', x)", f=len, x=containing_itself())
