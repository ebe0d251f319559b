"""Giving 0 to work that cannot be read."""

import pytest
from nbgrader.api import Gradebook

from autograder import Course, UserError
from tests.support import by_student, feedback_page, hand_in, make_course, pokergrade, records, submit


@pytest.fixture
def course(tmp_path):
    course = make_course(tmp_path)
    hand_in(course, "ada")
    submit(course, "quiz", "gus", b'{"cells": [')
    Course(course).assignment("quiz").grade(jobs=1)
    return course


@pytest.fixture
def quiz(course):
    return Course(course).assignment("quiz")


def gus(quiz):
    return by_student(quiz.standings())["gus"]


def test_it_gives_a_grade_and_a_total_also_after_a_plain_resolution(course, quiz):
    quiz.resolve("gus")
    assert gus(quiz).score is None
    assert "gave this work 0" in pokergrade("resolve", "quiz", "gus", "--zero", "--course", course).stdout
    quiz.grade(force=True, jobs=1)

    export = quiz.export()
    assert records(export)[1]["score"] == "0" and "Unreadable" not in " ".join(export.warnings)
    assert records(Course(course).export())[1]["total"] == "0"
    page = feedback_page(course, "quiz", "gus")
    assert "0 / 10" in page and "staff gave this work 0" in page and "cut off" in page
    assert "gus" in quiz.report().read_text()
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        assert [one.student_id for one in book.assignment_submissions("quiz")] == ["ada"]


def test_an_adjustment_adds_to_it_and_an_excusal_ends_it(quiz):
    quiz.resolve("gus", zero=True)
    assert quiz.adjust("gus", 4, "Marked from the PDF.").score == 4
    quiz.excuse("gus", "Ill.")
    assert gus(quiz).score is None


def test_it_holds_for_those_files_alone(course, quiz):
    quiz.resolve("gus", zero=True)
    submit(course, "quiz", "gus", b'{"cells": [{')
    quiz.grade(jobs=1)
    assert (gus(quiz).score, gus(quiz).needs_person) == (None, True)

    quiz.resolve("gus", zero=True)
    hand_in(course, "gus")
    quiz.grade(jobs=1)
    assert (gus(quiz).score, gus(quiz).notes) == (7, ())


def test_graded_work_is_refused(quiz):
    with pytest.raises(UserError, match="Only unreadable work"):
        quiz.resolve("ada", zero=True)
