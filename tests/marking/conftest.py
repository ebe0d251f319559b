import pytest

from autograder import Course
from tests.marking.course import graded_course


@pytest.fixture
def course(tmp_path):
    return graded_course(tmp_path)


@pytest.fixture
def quiz(course):
    return Course(course).assignment("quiz")
