"""Partial credit, reviews that a test asks for, and each hint once, wherever the tests run."""

import shutil

import pytest

from tests.checks.support import run
from tests.support import (
    answer,
    automatic_scores,
    checks,
    given,
    grade,
    handout,
    make_course,
    nbgrader,
    pokergrade,
    submit,
)

IN_STEPS = """
@nbchecks.test("double", points=2)
def _():
    nbchecks.equal(nbchecks.call("double", 2), 4, "Multiply the number by two.")
    nbchecks.credit(0.25)
    nbchecks.equal(nbchecks.call("double", 0), 0, "Mind the zero.")
    nbchecks.credit(1)
    nbchecks.equal(nbchecks.call("double", "a"), "aa", "Text was not asked for.")
"""
AFTERWARDS = """
@nbchecks.test("double", points=1)
def _():
    nbchecks.review("Its result for 5 is a float.") if isinstance(double(5), float) else None
    nbchecks.equal(nbchecks.call("double", 3), 6, "Multiply the number by two.")
"""
ANSWERS = {  # each with its score
    "right": ("def double(x): return 2 * x", 3),
    "wrong": ("def double(x): return x * 1.0", 0),
    "partly": ("def double(x): return 2 * x or 1", 1.5),
    "crashes": ("def double(x): return 2 * x * x // x", 1.5),
    "forgiven": ("def double(x): return 2 * x if x != 'a' else x", 3),
    "doubtful": ("def double(x): return 10.0 if x == 5 else 2 * x", 3),
}


def course_with(root, settings="", points=2):
    cells = [
        given("setup", "import nbchecks"),
        answer("double", ANSWERS["right"][0]),
        checks("test_steps", points, IN_STEPS.strip()),
        checks("test_afterwards", 1, AFTERWARDS.strip()),
    ]
    course = make_course(root, cells, f"format = 1\n{settings}")
    for student, (source, _) in ANSWERS.items():
        submit(course, "quiz", student, handout(course, "quiz", {"double": source}))
    return course


def messages(row):
    return row["questions"]["double"]["message"].splitlines()


@pytest.fixture(scope="module", params=["true", "false"])
def rows(request, tmp_path_factory):
    return grade(
        course_with(tmp_path_factory.mktemp("course"), f"separate_tests = {request.param}\n"), "quiz"
    )


def test_a_failure_keeps_the_credit_that_its_test_has_given(rows):
    assert {student: row["score"] for student, row in rows.items()} == {
        student: score for student, (_, score) in ANSWERS.items()
    }


def test_a_failure_with_credit_keeps_its_message(rows):
    assert messages(rows["partly"])[0].endswith("Mind the zero.")
    assert messages(rows["forgiven"])[0].endswith("Text was not asked for.")
    assert messages(rows["crashes"])[0].startswith("`double` raised ZeroDivisionError on line 1")


def test_an_unanswered_question_keeps_no_credit():
    def double(x):
        raise NotImplementedError

    with pytest.raises(NotImplementedError):
        run("@nbchecks.test(points=2)\ndef _():\n    nbchecks.credit(0.5)\n    double(1)", double=double)


def test_only_a_test_that_passes_asks_for_a_review(rows):
    assert [student for student, row in rows.items() if row["status"] == "review"] == ["doubtful"]


def test_a_hint_is_given_once_and_each_test_keeps_its_case(tmp_path):
    assert messages(grade(course_with(tmp_path), "quiz")["wrong"]) == [
        "double(2) returned 2.0, expected 4. Multiply the number by two.",
        "double(3) returned 3.0, expected 6.",
    ]


def test_credit_is_a_share_of_the_cells_points_and_check_wants_them_stated(tmp_path):
    course = course_with(tmp_path, points=8)
    assert grade(course, "quiz")["partly"]["score"] == 2 + 1
    assert "test_steps says `points=2`, but its cell has 8" in pokergrade("check", "quiz", cwd=course).stdout


@pytest.mark.slow
def test_stock_nbgrader_gives_the_same_scores(tmp_path):
    course = course_with(tmp_path / "ours")
    pokergrade("release", "quiz", cwd=course, expect=0)
    stock = shutil.copytree(course, tmp_path / "stock")
    grade(course, "quiz")
    nbgrader(stock, "autograde", "quiz")
    assert automatic_scores(stock, "quiz") == automatic_scores(course, "quiz")
