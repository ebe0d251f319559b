"""A worker's part of grading, which needs nothing of the course's folder."""

import json
import pickle
import shutil

import pytest

from autograder.backends.choice import open_backend
from autograder.course import CourseFolder
from autograder.course.source import read_source
from autograder.grading.task import task_for
from autograder.intake.listing import Listing
from tests.support import QUIZ_ANSWERS, handout, make_course, plan_of


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("course"), settings="separate_tests = false\n")


@pytest.fixture(scope="module")
def backend(course):
    opened = CourseFolder.open(course)
    with open_backend(opened, read_source(opened, "quiz"), jobs=1) as backend:
        yield backend


def sent_away(course, folder):
    """A folder's task as a worker on another machine gets it."""
    task = pickle.dumps(task_for(plan_of(course, "quiz"), folder, ()))
    shutil.rmtree(folder)
    return pickle.loads(task)


@pytest.mark.parametrize("size, is_read_by_worker", [(10, True), (5_000_000, False)])
def test_a_task_carries_the_students_files(course, backend, tmp_path, size, is_read_by_worker):
    answers = QUIZ_ANSWERS | {"total": f"total = 465 * len(open('mine.txt').read()) // {size}"}
    (tmp_path / "quiz.ipynb").write_text(json.dumps(handout(course, "quiz", answers)))
    (tmp_path / "mine.txt").write_text("x" * size)
    task = sent_away(course, tmp_path)
    assert isinstance(task.handed_in, Listing) == is_read_by_worker

    graded = backend.perform(task)
    assert graded.result.earned == 7
    assert set(graded.autograded) == {"quiz.ipynb", "mine.txt"} and "mine.txt" in graded.rendered.html


def test_a_worker_says_why_work_cannot_be_read(course, backend, tmp_path):
    (tmp_path / "quiz.pdf").write_bytes(b"%PDF")
    graded = backend.perform(sent_away(course, tmp_path))
    assert graded.result.unreadable and not graded.is_our_failure
    assert "No notebook was handed in, only quiz.pdf" in graded.result.notes[0].text


def test_the_jobs_of_a_class_share_one_plan_in_each_process(course):
    plan = plan_of(course, "quiz").without_files
    first, second = (pickle.loads(pickle.dumps(plan)) for _ in range(2))
    assert first is second and first == plan
