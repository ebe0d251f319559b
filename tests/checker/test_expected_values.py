"""A library's assertion in a hidden test does not tell a student what a variable should hold."""

import pytest

from tests.checker.cases import parts_of, result_of, trials_of
from tests.support import answer, checks, given, marked

SETUP = """
import unittest
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose as close
import nbchecks
case = unittest.TestCase()
prices = [1]
def same_table(got, wanted):
    pd.testing.assert_frame_equal(got, wanted)
"""
REFERENCE = """
np.random.seed(0)
total = 7919
cleaned = pd.DataFrame({"a": [7919.0], "b": ["a secret phrase"]})
prices.append(7919)
fit = np.poly1d([1, 7919])
def double(n): return 2 * n
"""
WRONG = """
total = 0
cleaned = pd.DataFrame({"a": [0.0], "b": ["mine"]})
prices.append(0)
fit = np.poly1d([1, 0])
def double(n): return 0
"""
FILES = {
    "marking.py": "import numpy as np\ndef verify(got):\n    np.testing.assert_array_equal(got, 7919)",
    "frames/__init__.py": "",
    "frames/testing.py": "def assert_identical(a, b):\n    assert a == b, f'Left {a}, right {b}'",
}
TABLE = 'pd.DataFrame({"a": [7919.0], "b": ["a secret phrase"]})'
TOTAL = "`total` is not right."
CLEANED = "`cleaned` is not right."

# Each hidden test, and the whole message that the wrong answer gets.
HIDDEN = {
    f"pd.testing.assert_frame_equal(cleaned, {TABLE})": CLEANED,
    f"expected = {TABLE}\npd.testing.assert_frame_equal(\n    expected,\n    cleaned,\n)": CLEANED,
    "pd.testing.assert_series_equal(cleaned.b, pd.Series(['a secret phrase'], name='b'))": CLEANED,
    "pd.testing.assert_index_equal(pd.Index(cleaned.a), pd.Index([7919.0], name='a'))": CLEANED,
    f"same_table(cleaned, {TABLE})": CLEANED,
    "close(cleaned['a'].mean(), 7919)": CLEANED,
    "mean = cleaned.a.mean()\nnp.testing.assert_almost_equal(desired=7919, actual=mean)": CLEANED,
    "np.testing.assert_equal(globals()['total'], 7919)": TOTAL,
    "np.testing.assert_equal(prices, [1, 7919])": "`prices` is not right.",
    "for got, want in [(total, 7919)]:\n    case.assertEqual(got, want)": TOTAL,
    "got = double(0)\nclose(got, 0)\ngot = total\nclose(got, 7919)": TOTAL,
    "def check(got):\n    case.assertListEqual([got], [7919])\ncheck(total)": TOTAL,
    "@nbchecks.test('total', 'cleaned')\ndef _():\n    close(len(cleaned), 1)\n    close(total, 7919)": TOTAL,
    "close(double(1) + total, 7921)": "`double` or `total` is not right.",
    "close(fit(0), 7919)": "`fit` is not right.",
    "import marking\nmarking.verify(total)": TOTAL,
    "from frames.testing import assert_identical\nassert_identical(total, 7919)": TOTAL,
    "for name in ['total']:\n    close(globals()[name] + double(0), 7919)": "A check failed.",
    "found = []\nfound.append(total)\nclose(double(0), 0); close(found, [7919])": "`double` or " + TOTAL,
    "\n\nclose(double(0), 0)\nclose(total, 7919)\nclose(double(0), 0)": TOTAL,
    "close(total, 7919, err_msg='Add them all.')": f"{TOTAL} Add them all.",
    "case.assertEqual(total, 7919, 'Add up each one.')": f"{TOTAL} Add up each one.",
    "case.assertAlmostEqual(total, 7919, msg='Do not round.')": f"{TOTAL} Do not round.",
    "case.assertAlmostEqual(total, 7919)": TOTAL,
    f"pd.testing.assert_frame_equal(cleaned, {TABLE}, obj='The tidy table')": f"{CLEANED} The tidy table",
    "try:\n    close(total, 7919)\nexcept AssertionError as error:\n"
    "    raise AssertionError(f'Look again: {error}') from None": f"Look again: {TOTAL}",
    "try:\n    close(total, 7919)\nexcept AssertionError:\n    assert False, 'Try again.'": "Try again.",
}
SETTINGS = {
    "by default": "[assignments.quiz]\nstaff_files = ['marking.py']\n",
    "in process": "separate_tests = false\n[assignments.quiz]\nstaff_files = ['marking.py']\n",
    "without a course.toml": None,
}
OTHERS = {
    "visible": checks("visible", 1, visible="close(total, 7919)"),
    "visible_part": checks("visible_part", 1, "close(total, 7919.0)", "close(total, 7919)"),
    "repeated": checks("repeated", 1, "want = 7919\nclose(total, want)", "want = total\nclose(total, want)"),
    "call": checks(
        "call", 1, "close(len(cleaned), 1)\ngot = double(21)\ncase.assertEqual(got, np.int8(42).item())"
    ),
    "kind": checks("kind", 1, "case.assertIsInstance(cleaned.b[0] == 'mine' or '', str)"),
}


@pytest.fixture(scope="module", params=SETTINGS)
def graded(request, tmp_path_factory):
    """The course's setting, and the wrong answer's parts."""
    tests = [checks(f"test_{number}", 1, hidden) for number, hidden in enumerate(HIDDEN)]
    cells = [given("setup", SETUP.strip()), answer("all", REFERENCE.strip()), *OTHERS.values(), *tests]
    with trials_of(tmp_path_factory.mktemp("course"), cells, SETTINGS[request.param], FILES) as trials:
        assert {part.score for part in parts_of(trials.baseline.reference.result).values()} == {1}
        return request.param, parts_of(result_of(trials, {"all": WRONG}))


def test_a_message_names_the_variable_and_gives_only_the_authors_words(graded):
    _, parts = graded
    assert {test: parts[f"test_{number}"].message for number, test in enumerate(HIDDEN)} == HIDDEN
    assert {part.score for part in parts.values()} == {0}


def test_a_visible_line_that_is_repeated_among_the_hidden_ones_is_hidden(graded):
    _, parts = graded
    assert parts["repeated"].message == TOTAL


def test_a_visible_test_a_call_and_a_check_of_type_keep_their_messages(graded):
    setting, parts = graded
    if setting == "in process":  # where a process that holds a staff file shows no value at all
        assert parts["call"].message == "A check failed."
        return
    assert "DESIRED: array(7919)" in parts["visible"].message
    assert "DESIRED: array(7919)" in parts["visible_part"].message
    assert parts["call"].message == "0 != 42"
    assert parts["kind"].message == "True is not an instance of <class 'str'>"


def test_a_carried_run_and_a_students_module_follow_the_same_rule(tmp_path):
    module = "%%writefile shapes.py\nSIDE = {0}\ndef area(n): return {0} * n"
    cells = [
        given("setup", "from numpy.testing import assert_equal"),
        answer("base", "base = 7000"),
        checks("test_base", 1, "assert_equal(base, 7000)"),
        answer("total", "total = base + 919"),
        checks("test_total", 1, "assert_equal(total, 7919)"),
        marked(
            "shapes",
            module.format("7919").replace("\n", "\n### BEGIN SOLUTION\n", 1) + "\n### END SOLUTION",
            solution=True,
        ),
        checks("test_side", 1, "import shapes\nassert_equal(shapes.SIDE, 7919)"),
        checks("test_area", 1, "from shapes import area\nassert_equal(area(2), 15838)"),
    ]
    answers = {"base": "base = 1", "total": "total = base", "shapes": module.format(0)}
    with trials_of(tmp_path, cells, "carry_forward = true\n") as trials:
        result = result_of(trials, answers)
    parts = parts_of(result)
    assert any("also tested with the staff's `base`" in note.text for note in result.notes)
    assert parts["test_total"].message == TOTAL
    assert parts["test_side"].message == "`shapes` is not right."
    assert "DESIRED: 15838" in parts["test_area"].message
