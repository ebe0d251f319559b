"""Ids and names that pass from one question or assignment to another."""

import pytest

from autograder import Course, UserError
from tests.marking.editing import marked_course, outcomes, rubric, scheme
from tests.support import KERNEL, answer, checks, given, handout, make_course, save_notebook, submit, written

TOPICS = ("mean", "median", "mode")
MARKS = {"mean": 1, "median": 2, "mode": 3}


def essays(ids):
    """A question on each topic that `ids` has an id for."""
    cells = [given("setup", "x = 1")]
    for topic, grade_id in ids.items():
        cells.append(given(f"ask-{topic}", f"What is a {topic}?", "markdown"))
        cells.append(written(grade_id, 4, scheme(MARKS[topic], 1)) | {"id": topic})
    return cells


class Essays:
    """Ada has answered q1 to q3, and has the mark of each one's topic."""

    def __init__(self, root, with_cell_ids):
        self.root, self.with_cell_ids = make_course(root, essays({"mean": "q1"})), with_cell_ids
        self.save(mean="q1", median="q2", mode="q3")
        answers = {f"q{number}": f"On the {topic}." for number, topic in enumerate(TOPICS, 1)}
        submit(root, "quiz", "ada", handout(root, "quiz", answers))
        self.course = Course(root)
        self.quiz = self.course.assignment("quiz")
        self.quiz.grade(jobs=1)
        with self.quiz.marking().session() as session:
            for groups in session.questions.values():
                groups.save("ada", groups.group_of("ada").version, [groups.rubric()[0].id], None, "", "ana")

    def save(self, **ids):
        cells = essays(ids)
        if not self.with_cell_ids:
            bare = [{key: value for key, value in cell.items() if key != "id"} for cell in cells]
            cells = {"nbformat": 4, "nbformat_minor": 4, "metadata": KERNEL, "cells": bare}
        save_notebook(self.root / "source/quiz/quiz.ipynb", cells)

    def rename(self, *steps):
        for old, new in map(str.split, steps):
            self.course.rename(f"quiz/{old}", new)

    def graded(self):
        [ada] = self.quiz.grade(jobs=1)
        return ada.status, {question.key: question.score for question in ada.questions}


@pytest.fixture(params=[True, False], ids=["cell ids", "no cell ids"])
def course(tmp_path, request):
    return Essays(tmp_path, request.param)


def test_answers_and_marks_move_up_with_their_questions(course):
    course.rename("q3 q4", "q2 q3", "q1 q2")
    assert course.graded() == ("graded", {"q2": 1, "q3": 2, "q4": 3})


def test_a_deleted_question_leaves_nothing_to_the_one_that_gets_its_id(course):
    course.save(median="q2", mode="q3")
    course.rename("q2 q1", "q3 q2")
    assert course.graded() == ("graded", {"q1": 2, "q2": 3})
    assert rubric(course.quiz, "q1") == [("Law", 2), ("Rate", 1)]


@pytest.mark.parametrize(
    "ids", [{"median": "q1", "mode": "q2"}, {"mean": "q2", "median": "q1", "mode": "q3"}]
)
def test_renumbering_by_hand_is_refused_and_loses_nothing(course, ids):
    course.save(**ids)
    with pytest.raises(UserError, match="`q2` is now `q1`.*pokergrade rename quiz/"):
        course.quiz.grade(jobs=1)
    course.save(mean="q1", median="q2", mode="q3")
    assert course.graded() == ("graded", {"q1": 1, "q2": 2, "q3": 3})


def test_two_questions_swap_their_ids(tmp_path):
    course = Essays(tmp_path, with_cell_ids=True)
    course.rename("q1 spare", "q2 q1", "spare q2")
    assert course.graded() == ("graded", {"q2": 1, "q1": 2, "q3": 3})


def test_an_overruled_test_does_not_pass_to_the_test_that_gets_its_id(tmp_path):
    cells = [answer("n", "n = 1"), checks("t1", 1, "assert n == 1"), checks("t2", 1, "assert n < 2")]
    submit(make_course(tmp_path, cells), "quiz", "ada", handout(tmp_path, "quiz", {"n": "n = 5"}))
    (quiz := Course(tmp_path).assignment("quiz")).grade(jobs=1)
    quiz.mark("ada", "t1", 1)
    make_course(tmp_path, [cells[0], cells[2]])
    Course(tmp_path).rename("quiz/t2", "t1")
    assert outcomes(quiz.grade(jobs=1)) == {"ada": ("graded", 0)}


def test_assignments_that_were_renumbered_by_hand_are_refused(tmp_path):
    course = make_course(marked_course(tmp_path), [answer("n", "n = 1"), checks("t", 1, "1")], None, "quiz2")
    submit(course, "quiz2", "ada", handout(course, "quiz2", {"n": "n = 1"}))
    before = outcomes(Course(course).assignment("quiz2").grade(jobs=1))

    def move(*steps):
        for old, new in map(str.split, steps):
            for folder in (*course.glob(f"source/{old}"), *course.glob(f"submitted/*/{old}")):
                folder.rename(folder.with_name(new))

    move("quiz2 quiz3", "quiz quiz2")
    for old, new in (("quiz2", "quiz3"), ("quiz", "quiz2")):
        with pytest.raises(UserError, match=f"renumbered by hand.*pokergrade rename {old} {new}"):
            Course(course).assignment(new).grade()
    move("quiz2 quiz", "quiz3 quiz2")
    assert outcomes(Course(course).rename("quiz2", "quiz3").grade(jobs=1)) == before
