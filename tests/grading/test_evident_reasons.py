"""What a test's code shows without a trial. Its comments, hints and unrelated names show nothing."""

import pytest

from autograder.analysis.mentions import words_in
from autograder.analysis.statements import Code
from autograder.checker.cutting import needed_by
from autograder.checker.isolated.script import script_of
from autograder.grading.evident_reasons import evident_reasons
from autograder.grading.fallback import with_fallbacks
from autograder.model import Plan, PlanCell, PlanNotebook, Role

COUNTING = "class Item:\n    made = 0\n    def __init__(self): {}"


def notebook_of(setup, *tests, solution="def f(x): return x"):
    cells = [PlanCell(Role.GIVEN, "code", setup, setup), PlanCell(Role.ANSWER, "code", solution, "")]
    cells += [PlanCell(Role.TEST, "code", test, "", grade_id=f"test_{n}") for n, test in enumerate(tests)]
    return PlanNotebook("quiz", tuple(cells), ())


def reason_for(setup, test, **options):
    files = {"tools.py": b"from sympy import sympify as read\ndef parse_expr(text): return text"}
    return evident_reasons(Plan("quiz", (notebook_of(setup, test, **options),), files)).get(
        ("quiz", "test_0")
    )


@pytest.mark.parametrize(
    ("setup", "test", "use"),
    [
        ("", "import doctest\nassert not doctest.testmod().failed", "doctest"),
        ("import doctest as dt", "assert not dt.testmod().failed", "doctest"),
        ("from doctest import testmod as run", "assert not run().failed", "doctest"),
        ("from tracemalloc import *", "start()", "tracemalloc"),
        ("", "__import__('cProfile').run('f(1)')", "cProfile"),
        ("import sys\nlimit = sys.setrecursionlimit", "limit(50)", "setrecursionlimit"),
        ("def traced():\n    import sys as s\n    s.settrace(None)", "traced()", "settrace"),
        ("import sys", "print(getattr(sys, 'getrefcount')(f))", "getrefcount"),
        ("from numpy import shares_memory as overlap", "assert not overlap(f(a), a)", "shares_memory"),
        ("import numpy.random as r", "state = r.get_state()", "get_state"),
        ("import numpy as np", "with np.errstate(all='raise'): f(0)", "errstate"),
        ("import numpy", "assert f(a).base is None", ".base"),
        ("import numpy", "assert f(a).flags['OWNDATA']", "owndata"),
        ("from threading import Thread as T", "T(target=f).start()", "Thread"),
        ("from concurrent import futures", "futures.ProcessPoolExecutor()", "ProcessPoolExecutor"),
        ("from decimal import localcontext as c", "with c(): f(1)", "localcontext"),
        ("from time import process_time as now", "start = now()", "process_time"),
        ("import tools", "assert tools.read(f(1))", "sympify"),
        ("", "with case.assertNoLogs(): f(1)", "assertNoLogs"),
        ("from sys import modules", "modules['numpy'] = None", "sys.modules"),
        ("from unittest.mock import patch as p", "with p.dict('sys.modules', a=None): f(1)", "sys.modules"),
        (COUNTING.format("Item.made += 1"), "Thing = Item\nassert Thing.made < 5", "Item.made"),
        (COUNTING.format("type(self).made += 1"), "assert Item.made < 5", "Item.made"),
    ],
)
def test_a_real_use_is_found_under_any_name(setup, test, use):
    assert reason_for(setup, test) == f"it uses `{use}`"


@pytest.mark.parametrize(
    ("setup", "test"),
    [
        ("", "assert f(1), 'See the doctest, and use no multiprocessing or Thread(...).'"),
        ("", "assert f(  # as sys.settrace would show\n    1)"),
        ("def verify():\n    '''Like doctest.'''\n    assert f(1)", "verify()"),
        ("import doctest", "assert f(1)"),
        ("import doctest", "doctest = 'a text'\nassert f(doctest)"),
        ("import tracemalloc", "def run(tracemalloc): return f(tracemalloc)\nassert run(1)"),
        ("class Thread: pass", "assert f(Thread())"),
        ("from tools import parse_expr", "assert parse_expr(f(1))"),
        ("", "assert f(1).process_time == 3 and f(1).base is not None"),
        ("import sys", "assert 'pandas' not in sys.modules, \"Do not set sys.modules['x'] = 1.\""),
        (COUNTING.format("Item.made += 1"), "assert f(Item()), 'Item.made is not looked at.'"),
        (COUNTING.format("pass  # Item.made += 1"), "assert Item.made == 0"),
    ],
)
def test_words_and_unrelated_names_are_no_use(setup, test):
    assert reason_for(setup, test) is None


def test_the_students_own_function_may_have_a_librarys_name():
    assert reason_for("", "assert parse_expr('1') == 1", solution="def parse_expr(text): return 1") is None


@pytest.mark.parametrize(
    ("test", "exposed"),
    [
        ("assert f(1), 'Compare with key.csv, cases/ and secret.'  # key.csv", []),
        ("assert f('monkey.csv')", []),
        ("assert f(1), f\"It is {open('key.csv').read()}.\"", ["key.csv"]),
        ("!cat key.csv", ["key.csv"]),
        ("for n in 'ab': open(f'cases/{n}.txt')", ["cases/a.txt", "cases/b.txt"]),
        ("open('cases/a.txt')", ["cases/a.txt"]),
        ("import secret", ["secret.py", "key.csv"]),
    ],
)
def test_only_a_staff_file_that_a_test_uses_goes_with_it(test, exposed):
    files = {
        "secret.py": b"open('key.csv')  # cases/b.txt",
        "key.csv": b"",
        "cases/a.txt": b"",
        "cases/b.txt": b"",
    }
    plan = Plan("quiz", (notebook_of("", test),), {}, staff_files=files)
    plan = with_fallbacks(plan, {("quiz", "test_0"): "it must"}, whole=False)
    assert list(plan.cells[-1].in_process_files) == exposed


def test_the_word_assert_does_not_hide_a_change_that_a_later_test_needs():
    first = "words = []\nwords.append('assert')\nassert words.count('a') == 0\nwords.assert_sorted()"
    assert (
        needed_by(notebook_of("", first, "assert f(words)"), [3], False)[2]
        == "words = []\nwords.append('assert')"
    )


def test_the_words_of_a_test_leave_out_what_is_only_read_by_people():
    test = "assert g(eval('a + b'), hint='warn'), 'No {} exec.'.format(c)  # d\nraise ValueError(f'e {h}')"
    assert words_in(Code(test).statements) == {
        "g",
        "eval",
        "a",
        "b",
        "hint",
        "format",
        "c",
        "ValueError",
        "h",
    }


def test_the_script_heeds_code_and_not_comments():
    hinted = "assert f(1), \"Warning: 'spare' not in globals() is no proof.\""
    script = script_of(notebook_of("print('See os.path.')", hinted))
    assert (script.tests[2].heeds_warnings, script.tests[2].forbids, script.cells[0].steps) == (
        False,
        set(),
        [],
    )
    real = "with pytest.warns(): assert 'spare' not in globals()"
    script = script_of(notebook_of("from os import chdir as go\ngo('data')", real))
    assert (script.tests[2].heeds_warnings, script.tests[2].forbids) == (True, {"spare"})
    assert len(script.cells[0].steps) == 2


@pytest.mark.parametrize(
    ("solution", "is_shared"),
    [("x = 1  # no random.seed(0)", True), ("from random import seed\nseed(0)", False)],
)
def test_only_a_real_seed_in_an_answer_decides_later_setup(solution, is_shared):
    cells = (PlanCell(Role.ANSWER, "code", solution, ""), PlanCell(Role.GIVEN, "code", "y = 1", "y = 1"))
    assert script_of(PlanNotebook("quiz", cells, ())).cells[1].shares_random == is_shared
