"""`check` and `release` on a small assignment, sound and then broken in each way."""

import json

import pytest

from autograder.authoring.leaked_numbers import stated_numbers
from autograder.authoring.leaks import copied_secrets, student_texts
from autograder.authoring.rules import lint_tests
from autograder.course import CourseFolder
from tests.support import answer, checks, given, make_course, plan_of, pokergrade, quiz_cells, save_notebook

pytestmark = pytest.mark.slow

SOLUTION = "def spread(values):\n    ordered = sorted(values)\n    return ordered[-1] - ordered[0]"


@pytest.fixture
def course(tmp_path):
    root = make_course(tmp_path)
    pokergrade("new", "week1", "--ipynb", "--course", root, expect=0)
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


def test_a_staff_file_that_a_test_reads_by_compiled_code_is_not_held_against_the_reference(course):
    (course / "course.toml").write_text("[assignments.week1]\nstaff_files = ['key.db']\n")
    (course / "source/week1/key.db").touch()
    reads = "import sqlite3\nsqlite3.connect('file:key.db?mode=ro', uri=True).execute('PRAGMA user_version')"
    edit(course, "test_median_even", "### BEGIN HIDDEN TESTS", f"### BEGIN HIDDEN TESTS\n{reads}")
    pokergrade("check", "week1", "--course", course, expect=0)


def test_a_weakened_test_an_unfair_one_and_a_wrong_hint_are_gaps(course):
    edit(course, "test_median_even", "[[1, 2], [1, 3, 7, 50]]", "[[2, 2]]")
    edit(
        course, "test_median_odd", "=mistakes)", "=mistakes)\n    assert type(median([1])) is int, 'An int.'"
    )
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
        (course / "source/week1/notes.txt").write_text(plan_of(course, "week1").reference_answers["median"])
    assert complaint in pokergrade("check", "week1", "--course", course, expect=1).stdout
    assert complaint in pokergrade("release", "week1", "--course", course, expect=1).stderr
    assert not (course / "release").exists()


def test_a_solution_outside_its_markers_stops_a_release(tmp_path):
    cells = quiz_cells()
    cells[2]["source"] = "def double(x):\n    return 2 * x\n### BEGIN SOLUTION\n### END SOLUTION"
    done = pokergrade("release", "--course", make_course(tmp_path, cells), expect=1)
    assert "The blank hand-out earns 2 on test_double_negative" in done.stderr


def findings(tmp_path, test, prose="Write `spread`."):
    solution = f"{SOLUTION}\nclass Box: pass\ndef scale(x, by=2): pass"
    cells = [given("setup", "data = [1]"), given("ask", prose, "markdown"), answer("spread", solution), test]
    return list(lint_tests(plan_of(make_course(tmp_path, cells), "quiz").notebooks[0]))


@pytest.mark.parametrize(
    ("hidden", "rule", "problem"),
    [
        ("data = [2]\nassert spread(data) == 0, 'x'", "overwrite", "overwrites `data` in hidden code"),
        ("spread([1]) == 0", "last-value", "ends in a bare expression"),
        ("def f():\n    return spread([1]) == 0\nf()", "last-value", "ends in a bare expression"),
        ("assert spread([1]) == 0", "message", "with no message"),
        ("assert callable(spread) and isinstance(spread([1]), int), 'x'", "form", "type or shape alone"),
        ("assert spread(values=[1]) == 0, 'x'", "keyword", "by name"),
    ],
)
def test_each_rule_for_tests_is_enforced_unless_waived_with_a_reason(tmp_path, hidden, rule, problem):
    [found] = findings(tmp_path / "a", checks("test_spread", 1, hidden))
    assert problem in str(found) and f"# waive {rule}: " in str(found) and not found.waived_for
    [waived] = findings(tmp_path / "b", checks("test_spread", 1, f"# waive {rule}: On purpose.\n{hidden}"))
    assert waived.waived_for == "On purpose."
    bare = findings(tmp_path / "c", checks("test_spread", 1, f"# waive {rule}\n{hidden}"))
    assert "without a reason" in str(bare[0]) and problem in str(bare[1])


def test_a_waiver_passes_check_and_shows_there_but_a_misspelt_one_does_not(course):
    edit(
        course,
        "test_median_odd",
        "### END HIDDEN",
        "# waive message: Too plain.\nassert median([1]) == 1\n### END HIDDEN",
    )
    assert (
        "waives the rule `message`: Too plain."
        in pokergrade("check", "week1", "--course", course, expect=0).stdout
    )
    edit(course, "test_median_odd", "waive message", "waive mesage")
    assert "`mesage`, which is no rule" in pokergrade("check", "week1", "--course", course, expect=1).stdout


@pytest.mark.parametrize(
    "sound",
    [
        "import math\nfor n in range(3):\n    assert math.isclose(spread([0, n]), n), f'Try {n}.'",
        "assert spread(data) == 0 and Box(), 'x'",
        "import random\nrandom.seed(1)\nassert spread([1]) == 0, 'x'",
        "import pytest\nassert spread([0.1, 0.3]) == pytest.approx(0.2)",
        "assert scale(1, by=3) == 3, 'x'",
        "assert spread(numbers=[1]) == 0, 'x'",
        "kept, spread = spread, None\nassert scale(1) == 2, 'x'\nspread = kept",
    ],
)
def test_an_ordinary_test_breaks_no_rule(tmp_path, sound):
    assert findings(tmp_path, checks("test_spread", 1, sound), "Write `spread(numbers)`.") == []


def test_a_test_needs_its_prefix(tmp_path):
    assert "starts with `test_`" in findings(tmp_path, checks("check_it", 1, "assert spread, 'x'"))[0].problem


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


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        (b"# \xff is no UTF-8\n", "utf-8"),
        (b"# coding: latin-1\n", "utf-8"),
        (b"# coding: latin-1\n", "latin-1"),
    ],
)
def test_a_module_is_searched_however_it_is_encoded(tmp_path, header, encoding):
    solution = "résumé = sorted(values)[-1] - min(values)"
    plan = plan_of(make_course(tmp_path, [answer("spread", solution)]), "quiz")
    texts = student_texts(plan, {"helper.py": header + solution.encode(encoding)})
    [leak] = copied_secrets(CourseFolder.open(tmp_path), plan, texts)
    assert leak.startswith("helper.py would show")
