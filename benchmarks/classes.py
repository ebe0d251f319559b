"""Courses with a class of distinct submissions, to be graded against the clock."""

import json
import random
from pathlib import Path
from typing import Any

from autograder.authoring.bank import Answer, read_bank
from autograder.authoring.handout import notebook_text
from autograder.authoring.scaffold import init_course
from autograder.course import CourseFolder
from autograder.course.plan import build_plan
from autograder.files import write_atomically

TRIVIAL = "trivial"
_TRIVIAL_QUESTIONS = 10
_SHARE_WRONG = 0.15


def make_class(root: Path, assignment: str, size: int) -> None:
    """Each student has their own draw from the answer bank, and their own name in every answer."""
    init_course(root)
    if assignment == TRIVIAL:
        _write_trivial(root)
    course = CourseFolder.open(root)
    plan = build_plan(course, assignment)
    bank, planned = read_bank(course, plan), plan.notebooks[0]
    draws = random.Random(0)
    for number in range(size):
        student = f"student{number:04}"
        answers = {key: f"# {student}\n{_draw(bank[key], draws)}" for key in plan.reference_answers}
        path = course.path("submitted", assignment, student) / f"{assignment}.ipynb"
        write_atomically(path, notebook_text(planned, answers))


def _draw(answers: list[Answer], draws: random.Random) -> str:
    kind = "wrong" if draws.random() < _SHARE_WRONG else "right"
    return draws.choice([answer.source for answer in answers if answer.kind == kind])


def _write_trivial(root: Path) -> None:
    cells = []
    for n in range(_TRIVIAL_QUESTIONS):
        solution = f"def add{n}(x):\n    return x + {n}"
        test = f"assert add{n}(0) == {n}, 'Add.'\n### BEGIN HIDDEN TESTS\nassert add{n}(5) == {n + 5}, 'Add.'"
        cells += [
            answer_cell(f"add{n}", solution),
            checking_cell(f"test_add{n}", f"{test}\n### END HIDDEN TESTS"),
        ]
        bank = f"# %% right: adds\n{solution}\n# %% wrong: adds one more\n{solution} + 1\n"
        write_atomically(root / "answers" / TRIVIAL / f"add{n}.py", bank)
    write_source(root, TRIVIAL, cells)


def write_source(root: Path, assignment: str, cells: list[dict[str, Any]]) -> None:
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": kernel, "cells": cells}
    write_atomically(root / "source" / assignment / f"{assignment}.ipynb", json.dumps(notebook))


def answer_cell(grade_id: str, source: str) -> dict[str, Any]:
    return _cell(grade_id, source, solution=True)


def checking_cell(grade_id: str, source: str) -> dict[str, Any]:
    return _cell(grade_id, source, grade=True, locked=True, points=1)


def _cell(grade_id: str, source: str, **flags: Any) -> dict[str, Any]:
    marks = {"grade": False, "solution": False, "locked": False, "schema_version": 3, "grade_id": grade_id}
    empty: dict[str, Any] = {"cell_type": "code", "outputs": [], "execution_count": None}
    return empty | {"id": grade_id, "source": source, "metadata": {"nbgrader": marks | flags}}
