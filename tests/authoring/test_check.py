"""`check` and `release` on a small assignment, sound and then broken in each way."""

import json

import pytest

from autograder.authoring.leaks import copied_secrets, stated_numbers, student_texts
from autograder.authoring.rules import read_tests
from autograder.course import CourseFolder
from tests.support import answer, checks, given, make_course, plan_of, pokergrade, quiz_cells, save_notebook

SOLUTION = "def spread(values):\n    ordered = sorted(values)\n    return ordered[-1] - ordered[0]"


@pytest.fixture
def course(tmp_path):
    root = make_course(tmp_path)
    pokergrade("new", "week1", "--course", root, expect=0)
    return root


def edit(course, cell_id, old, new):
    path = course / "source/week1/week1.ipynb"
    notebook = json.loads(path.read_text())
    cell = next(cell for cell in notebook["cells"] if cell["id"] == cell_id)
    assert old in "".join(cell["source"])
    cell["source"] = "".join(cell["source"]).replace(old, new)
    save_notebook(path, notebook)


def test_a_new_assignment_passes_and_says_what_caught_what(course):
    printed = pokergrade("check", "week1", "--course", course, expect=0).stdout
    assert "takes one of the two middle numbers: 2/3, caught by test_median_even" in printed
    assert "exists already" in pokergrade("new", "week1", "--course", course, expect=2).stderr
    assert "cannot name an assignment" in pokergrade("new", "../up", "--course", course, expect=2).stderr


def test_a_weakened_test_an_unfair_one_and_a_wrong_hint_are_gaps(course):
    edit(course, "test_median_even", "got == expected,", "got is not False,")
    edit(course, "test_median_odd", "got == expected,", "got == expected and type(got) is int,")
    edit(course, "test_median_odd", "Did you sort", "Did you count")
    printed = pokergrade("check", "week1", "--course", course, expect=1).stdout
    assert "'takes one of the two middle numbers' gets full marks" in printed
    assert "test_median_even catches no wrong answer" in printed
    assert "'averages the middle from both ends' fails test_median_odd" in printed
    assert "does not get the hint 'Did you sort'" in printed


@pytest.mark.parametrize(
    ("cell_id", "old", "new", "complaint"),
    [
        ("median", "sorted(numbers)", "list(numbers)", "The reference fails test_median_odd"),
        ("test_median_odd", "HIDDEN TESTS", "HIDEN TESTS", "misspelt"),
        ("median", "    ### END SOLUTION", "    ### END SOLUTION\n    pass", None),
    ],
)
def test_a_broken_reference_or_a_leak_stops_a_release(course, cell_id, old, new, complaint):
    edit(course, cell_id, old, new)
    if complaint is None:
        complaint = "notes.txt would show students the solution of median"
        (course / "source/week1/notes.txt").write_text(plan_of(course, "week1").notebooks[0].cells[2].source)
    assert complaint in pokergrade("check", "week1", "--course", course, expect=1).stdout
    assert complaint in pokergrade("release", "week1", "--course", course, expect=1).stderr
    assert not (course / "release").exists()


def test_a_solution_outside_its_markers_stops_a_release(tmp_path):
    cells = quiz_cells()
    cells[2]["source"] = "def double(x):\n    return 2 * x\n### BEGIN SOLUTION\n### END SOLUTION"
    done = pokergrade("release", "--course", make_course(tmp_path, cells), expect=1)
    assert "The blank hand-out earns 2 on test_double_negative" in done.stderr


def findings(tmp_path, test):
    cells = [given("setup", "data = [1]"), answer("spread", f"{SOLUTION}\nclass Box: pass"), test]
    return list(read_tests(plan_of(make_course(tmp_path, cells), "quiz").notebooks[0]))


@pytest.mark.parametrize(
    ("hidden", "problem", "blocks"),
    [
        ("%time spread([1])", "is not plain Python", True),
        ("assert spread(data) == 0, 'x'", "uses `data` without importing", True),
        ("def f():\n    assert np.isclose(spread([1]), 0), 'x'\nf()", "uses `np` without importing", True),
        ("assert Box(), 'x'", "the student's class `Box`", True),
        ("del spread", "replaces or deletes the student's `spread`", True),
        ("data = [2]\nassert spread(data) == 0, 'x'", "overwrites `data` in hidden code", False),
        ("spread([1]) == 0", "ends in a bare expression", False),
        ("def f():\n    return spread([1]) == 0\nf()", "ends in a bare expression", False),
        ("assert spread([1]) == 0", "with no message", False),
        ("assert callable(spread) and isinstance(spread([1]), int), 'x'", "type or shape alone", False),
        ("assert spread(values=[1]) == 0, 'x'", "by name", False),
        (
            "import random\nrandom.seed(1)\nassert spread([1]) == 0, 'x'",
            "seeds the global random stream",
            False,
        ),
    ],
)
def test_each_rule_for_tests_is_enforced(tmp_path, hidden, problem, blocks):
    found = [f for f in findings(tmp_path, checks("test_spread", 1, hidden)) if problem in f.problem]
    assert [finding.blocks_separation for finding in found] == [blocks]


def test_a_sound_test_breaks_no_rule_but_needs_its_prefix(tmp_path):
    sound = "import math\nfor n in range(3):\n    assert math.isclose(spread([0, n]), n), f'Try {n}.'"
    assert findings(tmp_path / "a", checks("test_spread", 1, sound)) == []
    assert "starts with `test_`" in findings(tmp_path / "b", checks("check_spread", 1, sound))[0].problem


def test_leaks_are_found_however_they_are_laid_out(tmp_path):
    quoted = "Hint:\n\n    ordered=sorted( values )\n    return ordered[-1]-ordered[0]"
    cells = [given("hint", quoted, "markdown"), answer("spread", SOLUTION)]
    plan = plan_of(make_course(tmp_path, cells), "quiz")
    lesson = json.dumps({"cells": [{"source": SOLUTION.splitlines(keepends=True)}]}).encode()
    texts = student_texts(plan, {"lesson.ipynb": lesson, "data.txt": b"sorted(values)"})
    leaks = copied_secrets(CourseFolder.open(tmp_path), plan, texts)
    assert [leak.partition(" would")[0] for leak in leaks] == ["quiz.ipynb, cell 1 (hint)", "lesson.ipynb"]


@pytest.mark.parametrize(
    ("test", "value", "leaks"),
    [
        (checks("test_n", 1, "assert n == 54912, 'Count again.'"), 54912, False),
        (checks("test_n", 1, "assert n == 54912, f'Got {n}, expected 54,912.'"), 54912, True),
        (checks("test_n", 1, visible="assert n == 36, 'No.'"), 36, True),
        (checks("test_n", 1, visible="assert abs(n - 0.02113) < 1e-3, 'No.'"), 0.0211285, True),
    ],
)
def test_no_hint_or_visible_test_states_a_numeric_answer(tmp_path, test, value, leaks):
    plan = plan_of(make_course(tmp_path, [answer("n", "n = 0"), test]), "quiz")
    assert bool(list(stated_numbers(plan, student_texts(plan, {}), {"n": {"n": value}}))) == leaks


def test_comments_at_the_ends_of_lines_are_no_leak(tmp_path):
    cells = [given("setup", "full_deck = list(range(52))  # all\nhalf_deck = full_deck[::2]  # half")]
    plan = plan_of(make_course(tmp_path, cells), "quiz")
    assert list(copied_secrets(CourseFolder.open(tmp_path), plan, student_texts(plan, {}))) == []
