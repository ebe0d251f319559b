"""Every kind of question runs apart from the student's code, and scores as under stock nbgrader."""

import shutil
from collections import ChainMap
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.kinds import data_science, objects, programming
from tests.support import (
    answer,
    automatic_scores,
    checks,
    given,
    grade,
    handout,
    make_course,
    nbgrader,
    submit,
)

pytestmark = pytest.mark.slow

KINDS = programming.KINDS + objects.KINDS + data_science.KINDS
POINTS = 2
RIGHT = ["reference", "style_two", "style_three"]
STUDENTS = {
    **{student: {kind.name: kind.right[style] for kind in KINDS} for style, student in enumerate(RIGHT)},
    "wrong": {kind.name: kind.wrong for kind in KINDS},
    "blank": {},
}


def cells_of(kind):
    if kind.setup:
        yield given(f"setup_{kind.name}", kind.setup)
    yield answer(kind.name, kind.right[0])
    yield checks(f"test_{kind.name}", POINTS, kind.hidden, kind.visible)


def with_submissions(course, students):
    for student in students:
        submit(course, "kinds", student, handout(course, "kinds", STUDENTS[student]))
    return course


def stock_scores(course):
    nbgrader(course, "autograde", "kinds")
    return automatic_scores(course, "kinds")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("kinds")
    cells = [cell for kind in KINDS for cell in cells_of(kind)]
    ours = make_course(root / "ours", cells, "format = 1\nseparate_tests = true\n", "kinds")
    nbgrader(ours, "generate_assignment", "kinds")
    # Stock nbgrader grades one student at a time, so it gets the class in two halves.
    halves = [
        with_submissions(shutil.copytree(ours, root / half[0]), half) for half in (RIGHT, ["wrong", "blank"])
    ]
    with ThreadPoolExecutor() as pool:
        by_stock = pool.map(stock_scores, halves)
        rows = grade(with_submissions(ours, STUDENTS), "kinds")
    return SimpleNamespace(rows=rows, ours=automatic_scores(ours, "kinds"), theirs=ChainMap(*by_stock))


@pytest.mark.parametrize("name", [kind.name for kind in KINDS])
def test_only_right_answers_get_full_marks_as_under_stock_nbgrader(graded, name):
    ours, theirs = (
        {student: scores[student, "kinds", f"test_{name}"] for student in STUDENTS}
        for scores in (graded.ours, graded.theirs)
    )
    assert [student for student in STUDENTS if theirs[student] == POINTS] == RIGHT, "The kind is at fault."
    assert theirs["blank"] == 0
    assert ours == theirs, {
        student: graded.rows[student]["questions"][name]
        for student in STUDENTS
        if ours[student] != theirs[student]
    }


@pytest.mark.parametrize("student", RIGHT)
def test_right_answers_need_no_review(graded, student):
    assert graded.rows[student]["status"] == "graded", graded.rows[student]["notes"]
