"""A small assignment that nbgrader really releases, and ways to hand it in."""

import atexit
import copy
import functools
import json
import tempfile
from itertools import product
from pathlib import Path

from autograder.backends.local import LocalBackend
from autograder.checker.job import Environment, job_for
from autograder.course.folder import CourseFolder
from autograder.course.plan import build_plan
from autograder.intake.submission import read_submission
from autograder.model import Role
from tests.support import KERNEL, code, marked


def cell(kind, source, grade_id=None, role=None, points=None):
    flags = {"solution": role == "answer", "locked": role != "answer", "task": role == "task"}
    flags |= {} if points is None else {"grade": role != "task", "points": points}
    made = marked(grade_id, source, kind, **flags) if role else code(source, kind)
    return made | ({"id": f"id-{grade_id}"} if grade_id else {})


def prose(source):
    return cell("markdown", source)


def solution(text, indent=""):
    return "\n".join(indent + line for line in ("### BEGIN SOLUTION", *text.split("\n"), "### END SOLUTION"))


def hidden(text):
    return f"### BEGIN HIDDEN TESTS\n{text}\n### END HIDDEN TESTS"


SHAPES = [
    cell("markdown", "# Shapes\n\nAreas of a few shapes, café tables among them ♠.", "intro"),
    cell("code", "import math\nfrom math import floor\n\nSIDE = 3", "setup", "setup"),
    cell("markdown", "Define `square(side)`, which returns the area of a square.", "ask_square", "setup"),
    cell(
        "code",
        'def square(side):\n    """Its area."""\n' + solution("return side**2", "    "),
        "square",
        "answer",
    ),
    cell(
        "code",
        f"example = 2\nassert square(example) == 4\n{hidden('assert square(5) == 25')}",
        "test_square",
        "test",
        2,
    ),
    cell("markdown", "Set `area` and `perimeter` for the table whose width is given.", "ask_table"),
    cell("code", "WIDTH = 2 * SIDE  # of the table", "setup_table", "setup"),
    cell("code", solution("area = WIDTH**2\nperimeter = 4 * WIDTH"), "table", "answer"),
    cell(
        "code",
        f"assert area > 0, 'An area is positive.'\n{hidden('assert area == 36')}",
        "test_area",
        "test",
        1,
    ),
    cell("code", hidden("assert perimeter == 24"), "test_perimeter", "test", 1),
    cell("code", "colour = 'red'  # choose any colour that you like", "taste"),
    cell("markdown", "Now write `cube(side)`. The helper `times` is there for you.", "ask_cube"),
    cell(
        "code",
        "from operator import mul\n\ndef times(a, b):\n    return mul(a, b)\n\n"
        f"def cube(side):\n{solution('return times(side, side * side)', '    ')}",
        "cube",
        "answer",
    ),
    cell(
        "code",
        f"assert cube(2) == 8, 'Try a side of 2.'\n{hidden('assert cube(3) == 27')}",
        "test_cube",
        "test",
        3,
    ),
    cell("markdown", "Why does doubling the side give four times the area?", "ask_why", "setup"),
    cell("markdown", "Both sides double.", "why", "answer", 2),
    cell("markdown", "Draw a square on paper, and bring it to class.", "drawing", "task", 1),
]
GIVEN_FOR_CUBE = "from operator import mul\n\ndef times(a, b):\n    return mul(a, b)\n\n"
RIGHT = {
    "square": "def square(side):\n    return side * side",
    "table": "area = square(WIDTH)\nperimeter = floor(4 * WIDTH)",
    "cube": f"{GIVEN_FOR_CUBE}def cube(side):\n    return times(side, side) * side",
    "why": "Because the width and the height both double, naïvely.",
}
WRONG_SQUARE = "def square(side):\n    return side + side"
TESTS = {"test_square", "test_area", "test_perimeter", "test_cube"}


def plan_of(notebooks, settings="", files=()):
    """The plan of an assignment `shapes` with these source notebooks: {name: cells}."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "nbgrader_config.py").write_text("c = get_config()\n")
        (root / "course.toml").write_text(f"format = 1\n{settings}")
        sources = {f"{name}.ipynb": json.dumps(notebook(cells)) for name, cells in notebooks.items()}
        for name, text in (sources | dict(files)).items():
            (root / "source/shapes" / name).parent.mkdir(parents=True, exist_ok=True)
            (root / "source/shapes" / name).write_text(text, encoding="utf-8")
        return build_plan(CourseFolder.open(root), "shapes")


@functools.cache
def shapes():
    files = {"sizes.txt": "1 2 3", "kit/__init__.py": "def ruler(): pass"}
    return plan_of({"shapes": SHAPES}, files=files)


def notebook(cells):
    return {"cells": cells, "metadata": copy.deepcopy(KERNEL), "nbformat": 4, "nbformat_minor": 5}


def hand_in(answers=RIGHT, plan=None, index=0):
    """The released notebook with these answers, by grade id, typed into it."""
    cells = []
    for planned in (one for one in (plan or shapes()).notebooks[index].cells if not one.is_withheld):
        made = cell(planned.cell_type, answers.get(planned.grade_id, planned.released))
        cells.append(made | {"id": planned.cell_id, "metadata": json.loads(json.dumps(planned.metadata))})
    return notebook(cells)


def at(document, name):
    """The index of the first cell with this id."""
    return next(i for i, c in enumerate(document["cells"]) if c.get("id") in (name, f"id-{name}"))


def without(*names):
    return {key: text for key, text in RIGHT.items() if key not in names}


def insert(document, after, *cells):
    index = at(document, after) + 1
    document["cells"][index:index] = [code(entry) if isinstance(entry, str) else entry for entry in cells]
    return document


def entry(document, name):
    return document["cells"][at(document, name)]


def copy_of(name, source):
    return entry(hand_in(), name) | {"source": source, "id": "copy"}


def as_bytes(document):
    return json.dumps(document, indent=1, ensure_ascii=False).encode("utf-8", "surrogatepass")


def read(folder, files, plan=None):
    """Write files ({name: notebook or bytes}, or one notebook) and read them as a submission."""
    plan = plan or shapes()
    if isinstance(files, bytes) or "nbformat" in files:
        files = {f"{plan.notebooks[0].name}.ipynb": files}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else as_bytes(content))
    return read_submission(plan, folder)


@functools.cache
def _backend():
    atexit.register((backend := LocalBackend(Environment({}), 1)).close)
    return backend


def passed(submission, plan=None):
    """The tests that it passes on the real engine."""
    plan = plan or shapes()
    for planned, reading in product(plan.notebooks, filter(None, (submission, submission.other_alignment))):
        cells = reading.notebooks[planned.name]
        assert [c.plan_index for c in cells if c.role is not Role.OWN] == list(range(len(planned.cells)))
        assert all(c.source == planned.cells[c.plan_index].released for c in cells if c.role is Role.TEST)
    result = _backend().run(job_for(plan, submission)).result
    return {part.grade_id for q in result.questions for part in q.parts if part.verdict == "passed"}


def repairs(read):
    return tuple(note.text for note in read.notes if not note.needs_person)


def doubts(read):
    return tuple(note.text for note in read.notes if note.needs_person)


def answer(submission, grade_id, plan=None):
    planned = (plan or shapes()).notebooks[0]
    index = next(i for i, c in enumerate(planned.cells) if c.grade_id == grade_id)
    return next(c for c in submission.notebooks[planned.name] if c.plan_index == index)


def own(submission):
    return [c.source for cells in submission.notebooks.values() for c in cells if c.role is Role.OWN]
