"""Courses with a class of distinct submissions, to be graded against the clock."""

import contextlib
import random
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from autograder import Course
from autograder.authoring.bank import read_bank
from autograder.authoring.handout import notebook_text
from autograder.authoring.scaffold import init_course
from autograder.course import CourseFolder
from autograder.course.plan import build_plan
from autograder.files import write_atomically
from autograder.model import Plan
from benchmarks.timing import pokergrade
from benchmarks.works import MADE_UP, write_work

_SHARE_WRONG = 0.15


def make_class(root: Path, assignment: str, size: int) -> None:
    """Each student has their own draw from the answer bank, and their own name in every answer."""
    init_course(root)
    if assignment in MADE_UP:
        write_work(root, assignment)
    course, plan = CourseFolder.open(root), plan_in(root, assignment)
    bank, draws = read_bank(course, plan), random.Random(0)

    def draw(key: str) -> str:
        kind = "wrong" if draws.random() < _SHARE_WRONG else "right"
        return draws.choice([answer.source for answer in bank[key] if answer.kind == kind])

    for student in map(student_id, range(size)):
        answers = {key: f"# {student}\n{draw(key)}" for key in plan.reference_answers}
        path = course.path("submitted", assignment, student) / f"{assignment}.ipynb"
        write_atomically(path, notebook_text(plan.notebooks[0], answers))


def plan_in(root: Path, assignment: str) -> Plan:
    return build_plan(CourseFolder.open(root), assignment)


def student_id(number: int) -> str:
    return f"student{number:04}"


@contextlib.contextmanager
def released_class(assignment: str, size: int) -> Iterator[Path]:
    """A course with the settings that `init` writes, and the cache that `release` leaves."""
    with tempfile.TemporaryDirectory() as folder:
        make_class(course := Path(folder, "course"), assignment, size)
        pokergrade(course, "release", assignment)
        yield course


def keep_students(course: Path, count: int) -> None:
    """Take all but the first students out of a class that is not graded yet."""
    for folder in sorted((course / "submitted").iterdir())[count:]:
        shutil.rmtree(folder)


def switch_carrying_off(course: Path, assignment: str) -> None:
    """No peer carries a slip forward, so scores are compared without."""
    Course(course).configure({("carry_forward",): False})
    pokergrade(course, "release", assignment)
