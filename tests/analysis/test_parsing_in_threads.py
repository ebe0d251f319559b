import gc
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

from autograder.analysis.parsing import parse
from autograder.course import CourseFolder


@pytest.fixture
def threads_switch_in_each_collection():
    """As they do whenever the garbage has a finaliser, which can be halfway through building a tree."""

    def give_way(phase, details):
        time.sleep(0.0001)

    gc.callbacks.append(give_way)
    yield
    gc.callbacks.remove(give_way)


@pytest.mark.usefixtures("threads_switch_in_each_collection")
def test_cells_are_parsed_while_other_threads_parse_and_open_courses(tmp_path):
    (tmp_path / "source").mkdir()
    (tmp_path / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'odds'\n" * 500)
    filters = list(warnings.filters)
    with ThreadPoolExecutor(4) as threads:
        trees, courses = [], []
        for _ in range(10):
            trees.append(threads.submit(parse, "total = [1, [2, [3]]]\n" * 500))
            courses.append(threads.submit(CourseFolder.open, tmp_path))
    assert [len(tree.result().body) for tree in trees] == [500] * 10
    assert [course.exception() for course in courses] == [None] * 10
    assert warnings.filters == filters
