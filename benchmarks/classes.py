"""Courses with a class of distinct submissions, to be graded against the clock."""

import contextlib
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.bank import read_bank
from autograder.authoring.handout import notebook_text
from autograder.authoring.scaffold import init_course
from autograder.course import CourseFolder
from autograder.course.plan import build_plan
from autograder.files import write_atomically
from autograder.model import Plan
from benchmarks.timing import pokergrade
from benchmarks.works import WORKS, write_work

_SHARE_WRONG = 0.15


def make_class(root: Path, assignment: str, size: int, as_reference: bool = False) -> None:
    """Each student has their own draw from the answer bank, and their own name in every answer."""
    init_course(root)
    if assignment in WORKS:
        write_work(root, assignment)
    course, plan = CourseFolder.open(root), plan_in(root, assignment)
    bank, draws = read_bank(course, plan), random.Random(0)

    def draw(key: str) -> str:
        kind = "wrong" if draws.random() < _SHARE_WRONG else "right"
        return draws.choice([answer.source for answer in bank[key] if answer.kind == kind])

    for student in map(student_id, range(size)):
        chosen = {key: own if as_reference else draw(key) for key, own in plan.reference_answers.items()}
        answers = {key: f"# {student}\n{text}" for key, text in chosen.items()}
        path = course.path("submitted", assignment, student) / f"{assignment}.ipynb"
        write_atomically(path, notebook_text(plan.notebooks[0], answers))


def plan_in(root: Path, assignment: str) -> Plan:
    return build_plan(CourseFolder.open(root), assignment)


def student_id(number: int) -> str:
    return f"student{number:04}"


@contextlib.contextmanager
def released_class(assignment: str, size: int, as_reference: bool = False) -> Iterator[Path]:
    """Like stock nbgrader, it carries nothing forward."""
    with tempfile.TemporaryDirectory() as folder:
        make_class(course := Path(folder, "course"), assignment, size, as_reference)
        set_carrying(course, False)
        pokergrade(course, "release", assignment)
        yield course


def set_carrying(course: Path, on: bool) -> None:
    old, new = (f"carry_forward = {str(value).lower()}" for value in (not on, on))
    (settings := course / "course.toml").write_text(settings.read_text().replace(old, new))
