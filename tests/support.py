"""Making small courses, and using them through the real command line.

A command costs a few seconds to start and a submission a few milliseconds, so grade many at once.
"""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from autograder import Listener
from tests.warm_python import run_module

REPO = Path(__file__).resolve().parents[1]
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def command(*arguments):
    return [sys.executable, "-m", "autograder", *map(str, arguments)]


def pokergrade(*arguments, expect=None, env=None, cwd=None):
    """Run the command. `expect` is its exit status, if that matters."""
    done = run_module("autograder", arguments, os.environ | (env or {}), cwd)
    assert "Traceback (most recent call last)" not in done.stderr, done.stderr
    assert expect is None or done.returncode == expect, (
        f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    )
    return done


def grade(course, assignment, *options, env=None):
    """What `grade --json` prints, by student."""
    done = pokergrade("grade", assignment, "--course", course, "--json", *options, env=env)
    assert done.returncode in (0, 1), done.stderr
    return {row["student"]: row for row in json.loads(done.stdout)}


def scores(row):
    return {key: question["score"] for key, question in row["questions"].items()}


def git(*arguments):
    """What it prints about the project's history."""
    done = shutil.which("git") and subprocess.run(["git", *arguments], cwd=REPO, capture_output=True)
    if not done or done.returncode:
        pytest.skip("needs git, and a clone with the released commit")
    return done.stdout


def venv_environment():
    """Stock nbgrader looks for `alembic` and `python` on the PATH."""
    return os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def nbgrader(course, *arguments):
    done = run_module("nbgrader", arguments, venv_environment(), course)
    assert done.returncode == 0, done.stderr
    return done


def automatic_scores(course, assignment):
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        return {
            (submission.student_id, notebook.name, mark.name): mark.auto_score
            for submission in book.assignment_submissions(assignment)
            for notebook in submission.notebooks
            for mark in notebook.grades
        }


def code(source, cell_type="code"):
    """A cell without nbgrader's metadata, as a student would add."""
    extra = {"outputs": [], "execution_count": None} if cell_type == "code" else {}
    return {"cell_type": cell_type, "metadata": {}, "source": source, **extra}


def marked(grade_id, source, cell_type="code", **flags):
    marks = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    metadata = {"nbgrader": {**marks, "grade_id": grade_id, **flags}}
    return code(source, cell_type) | {"id": grade_id, "metadata": metadata}


def given(grade_id, source, cell_type="code"):
    return marked(grade_id, source, cell_type, locked=True)


def answer(grade_id, solution):
    return marked(grade_id, f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION", solution=True)


def checks(grade_id, points, hidden="", visible=""):
    """A test cell."""
    source = visible + (f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" if hidden else "")
    return marked(grade_id, source.strip(), grade=True, locked=True, points=points)


def written(grade_id, points, solution="Because of the law of large numbers."):
    return marked(grade_id, solution, "markdown", grade=True, solution=True, points=points)


def task(grade_id, points, text):
    return marked(grade_id, text, "markdown", task=True, locked=True, points=points)


def save_notebook(path, notebook):
    """`notebook` is a whole notebook, a list of cells, or bytes."""
    if isinstance(notebook, list):
        cells = [{"id": f"added-{number}", **cell} for number, cell in enumerate(notebook)]
        notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": KERNEL, "cells": cells}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(notebook if isinstance(notebook, bytes) else json.dumps(notebook, indent=1).encode())
    return path


def quiz_cells():
    """Ten points: `double` 3, `total` 2, `halve` 2, and the written `why` 3."""
    return [
        given(
            "intro", "# A small quiz\n\nDefine `double`, `total` and `halve`, and then explain.", "markdown"
        ),
        given("setup", "import math\nprices = [120, 345]"),
        answer("double", "def double(x):\n    return 2 * x"),
        checks("test_double_example", 1, visible="assert double(2) == 4, 'double(2) should be 4.'"),
        checks(
            "test_double_negative",
            2,
            "assert double(-7919) == -15838, 'Mind negative numbers.'",
            "# Negatives",
        ),
        answer("total", "total = sum(prices)"),
        checks("test_total", 2, "assert total == 465, 'Add up all the prices.'", "# The total"),
        answer("halve", "def halve(x):\n    return x / 2"),
        checks("test_halve", 2, "assert halve(9) == 4.5, 'Do not round.'", "# Odd numbers"),
        written("why", 3),
    ]


QUIZ_ANSWERS = {
    "double": "def double(x):\n    return x + x",
    "total": "total = prices[0] + prices[1]",
    "halve": "def halve(x):\n    return 0.5 * x",
    "why": "It evens out.",
}


def make_course(root, cells=None, settings="format = 1\n", assignment="quiz"):
    """One assignment, the quiz unless `cells` are given. `settings=None` writes no course.toml."""
    save_notebook(root / "source" / assignment / f"{assignment}.ipynb", cells or quiz_cells())
    (root / "nbgrader_config.py").write_text("c = get_config()\n")
    if settings is not None:
        (root / "course.toml").write_text(settings, encoding="utf-8")
    return root


def copy_course(root, carry_forward=True):
    """A copy of the poker course."""
    for name in ("source", "answers", "notebooks"):
        shutil.copytree(REPO / name, root / name)
    for name in ("course.toml", "nbgrader_config.py"):
        shutil.copy(REPO / name, root / name)
    if not carry_forward:
        settings = root / "course.toml"
        settings.write_text(settings.read_text().replace("carry_forward = true", "carry_forward = false"))
    return root


_plans = {}


def plan_of(course, assignment):
    from autograder.course import CourseFolder
    from autograder.course.plan import build_plan
    from autograder.course.source import read_source

    opened = CourseFolder.open(course)
    source = read_source(opened, assignment)
    key = (assignment, source.fingerprint, source.options, repr(opened.settings), opened.limits())
    if key not in _plans:
        _plans[key] = build_plan(opened, assignment, source)
    return _plans[key]


def reference_answers(course, assignment):
    cells = [cell for notebook in plan_of(course, assignment).notebooks for cell in notebook.cells]
    return {cell.grade_id: cell.source for cell in cells if cell.role == "answer"}


def handout(course, assignment, answers=None, notebook=0):
    """The released notebook, with the answer cells in `answers` (by grade_id) filled in."""
    from autograder.authoring.handout import notebook_text

    released = json.loads(notebook_text(plan_of(course, assignment).notebooks[notebook]))
    for cell in released["cells"]:
        grade_id = cell["metadata"].get("nbgrader", {}).get("grade_id")
        cell["source"] = (answers or {}).get(grade_id, "".join(cell["source"]))
    return released


def insert_after(notebook, cell_id, *sources):
    """Add code cells of the student's own."""
    at = 1 + next(index for index, cell in enumerate(notebook["cells"]) if cell.get("id") == cell_id)
    notebook["cells"][at:at] = [code(source) | {"id": f"own-{at}-{n}"} for n, source in enumerate(sources)]
    return notebook


def submit(course, assignment, student, notebook, name=None):
    return save_notebook(
        course / "submitted" / student / assignment / (name or f"{assignment}.ipynb"), notebook
    )


def mark_by_hand(course, assignment, student, grade_id, score=None, comment=None, notebook=None):
    """Through nbgrader's own API, as formgrader does."""
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        place = (grade_id, notebook or assignment, assignment, student)
        if score is not None:
            book.find_grade(*place).manual_score = score
            book.find_grade(*place).needs_manual_grade = False
        if comment is not None:
            book.find_comment(*place).manual_comment = comment
        book.db.commit()


def files_in(archive):
    """Of a zip, given as a path or as bytes."""
    with zipfile.ZipFile(io.BytesIO(archive) if isinstance(archive, bytes) else archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def feedback_page(course, assignment, student):
    return (course / "feedback" / student / assignment / f"{assignment}.html").read_text(encoding="utf-8")


class Heard(Listener):
    def __init__(self):
        self.messages, self.steps = [], []

    def message(self, text):
        self.messages.append(text)

    def progress(self, label, done, total):
        self.steps.append((done, total))


def hand_in(course, student, **changes):
    """The quiz, with right answers but for `changes`."""
    return submit(course, "quiz", student, handout(course, "quiz", QUIZ_ANSWERS | changes))


def by_student(standings):
    return {standing.student: standing for standing in standings}
