"""Many calls at once, and what a call costs, in the notebook's own process."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.checks.support import run


def answers(function, cases, options=""):
    return run(f"got = nbchecks.calls('f', cases{options})", f=function, cases=cases)["got"]


def cost(function, *arguments):
    return run("got = nbchecks.cost('f', *arguments)", f=function, arguments=arguments)["got"]


def test_each_answer_quotes_its_own_call():
    assert list(map(str, answers(pow, iter([(2, 3), [3, 2]])))) == [
        "f(2, 3) returned 8",
        "f(3, 2) returned 9",
    ]
    assert str(*answers(abs, [(-1,)], ", shown=lambda n: f'the size of {n}'")) == "the size of -1 returned 1"
    assert answers(abs, []) == []


def test_each_call_has_its_own_copy_of_the_arguments():
    deck = [1, 2, 3]
    assert [got.value for got in answers(list.pop, [(deck,)] * 4)] == [3] * 4
    assert deck == [1, 2, 3]


def test_a_result_is_kept_as_it_was_when_it_was_returned():
    kept = []
    assert [got.value for got in answers(lambda n: kept.append(n) or kept, [(1,), (2,)])] == [[1], [1, 2]]


def test_a_crash_names_its_case_and_ends_the_calls():
    seen = []
    with pytest.raises(ZeroDivisionError) as caught:
        answers(lambda n: seen.append(n) or 1 / n, [(2,), (0,), (1,)], ", errors={'zero': 'Mind 0.'}")
    assert (seen, caught.value.__notes__) == ([2, 0], ["That happened in f(0). Mind 0."])


def add_up(n):
    total = 0
    for number in range(n):
        total += number


def test_the_lines_of_a_loop_grow_and_those_of_an_array_do_not():
    assert cost(add_up, 1100).lines - cost(add_up, 100).lines == 2000
    few, many = cost(np.ones, 10), cost(np.ones, 100_000)
    assert few.lines == many.lines
    assert few.peak_bytes < 8_000 < 800_000 <= many.peak_bytes


def in_a_thread():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(add_up, 10).result()


@pytest.mark.parametrize(
    ("function", "waits"),
    [(lambda: time.sleep(0), True), (in_a_thread, True), (lambda: np.random.default_rng().random(), False)],
)
def test_a_cost_says_whether_its_lines_miss_some_work(function, waits):
    assert cost(function).waits == waits


def test_measuring_leaves_a_debugger_in_place_even_after_a_crash():
    before = sys.gettrace()
    with pytest.raises(ZeroDivisionError) as caught:
        cost(lambda n: 1 / n, 0)
    assert (sys.gettrace(), caught.value.__notes__) == (before, ["That happened in f(0)."])
