"""The opening and closing cells that `release` adds to a hand-out.

The opening cell finds or unpacks the hand-out's files. The closing cell tells the student how each question
stands. Students install nothing of ours, so each cell holds the whole text of a module in `in_notebook`,
followed by a call to its `main` with this notebook's data as literals:

    <the text of in_notebook/opening.py>
    main(['poker_helpers'], 'The notebook is ready.\\n')

Students can read that data, so it must hold nothing from a solution or a hidden test. The cells are no part
of the plan, so no score or digest sees them. `course.additions` takes them out of a submission again.
"""

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from autograder.analysis.imports import module_of
from autograder.analysis.names import has_code, identifiers
from autograder.analysis.statements import Code
from autograder.course import CourseFolder
from autograder.course.additions import CLOSING, OPENING, sealed_source
from autograder.course.settings import TOOLKIT, in_zone
from autograder.files import zip_bytes
from autograder.model import Plan, PlanCell, PlanNotebook, Question, Role
from autograder.text import decode_python
from autograder.views.pictures import picture_names

Document = dict[str, Any]  # a notebook's JSON

_PROGRAMS = Path(__file__).with_name("in_notebook")
_READY_MESSAGE = "The notebook is ready.\n"
_HEADING = re.compile(r"(?m)^#{1,6} +(.+)|^\*\*(.+?)\.?\*\*")  # or bold words at the start of a line
_FENCED_CODE = re.compile(r"(?s)```.*?```")
_GENERATED_GRADE_ID = re.compile(r"cell-[0-9a-f]+")  # as nbgrader's toolbar makes them


def with_added_cells(document: Document, opening: str, closing: str = "") -> Document:
    """Copy a notebook, with a cell for the `opening` program and one for any `closing` program."""
    cells = list(document["cells"])
    has_cell_ids = document.get("nbformat_minor", 0) >= 5
    opening_cell = _folded_cell(OPENING, opening, "pokergrade-opening" if has_cell_ids else None)
    cells.insert(_place_for_opening(cells), opening_cell)
    if closing:
        cells.append(_folded_cell(CLOSING, closing, "pokergrade-closing" if has_cell_ids else None))
    return document | {"cells": cells}


def _place_for_opening(cells: list[dict[str, Any]]) -> int:
    """Find the place right above the setup code, where whoever skips the prose still meets it.

    If the first code is an answer, that would part it from its question, so the place is the very top.
    """
    for index, cell in enumerate(cells):
        if cell["cell_type"] == "code":
            is_answer = cell["metadata"].get("nbgrader", {}).get("solution")
            return 0 if is_answer else index
    return 0


def _folded_cell(title: str, program: str, cell_id: str | None) -> dict[str, Any]:
    """Make a read-only code cell whose code Colab and JupyterLab hide."""
    metadata = {"cellView": "form", "jupyter": {"source_hidden": True}, "deletable": False, "editable": False}
    cell: dict[str, Any] = {
        "cell_type": "code",
        "metadata": metadata,
        "source": sealed_source(title, program),
        "execution_count": None,
        "outputs": [],
    }
    if cell_id:
        cell["id"] = cell_id
    return cell


def _program(module: str, *arguments: object) -> str:
    """Return the text of a module in `in_notebook`, and then a call to its `main`."""
    text = decode_python((_PROGRAMS / f"{module}.py").read_bytes())
    return f"{text}main{arguments!a}\n"


# The opening cell


def opening_program(document: Document, files: Iterable[str]) -> str:
    """Make the opening for a notebook that comes with `files` beside it.

    It insists on those files and folders that the notebook names. One can work without a picture.
    """
    text = "\n".join("".join(cell["source"]) for cell in document["cells"])
    top_level_names = {name.partition("/")[0] for name in files if not picture_names(name, [name])}
    needed = sorted(name for name in top_level_names if module_of(name) in text)
    return _program("opening", needed, _READY_MESSAGE)


def unpacking_program(course: CourseFolder, assignment: str, files: Mapping[str, bytes]) -> str:
    """Make the opening for a single-file hand-out, which carries `files` as a zip and unpacks them."""
    if not files:
        return _program("opening", [], _READY_MESSAGE)
    packages = []
    for name in (*course.settings.hand_out, TOOLKIT):
        packages += [name, f"{name}.py"]
    packed = base64.b64encode(zip_bytes(files)).decode()
    return _program("opening", [], "") + _program("unpacking", assignment, packages, packed)


# The closing cell. A "place" is an index among the cells that students get.


def closing_program(course: CourseFolder, plan: Plan, notebook: PlanNotebook) -> str:
    """Make the program that tells a student how each question stands, and how to hand in."""
    cells = [cell for cell in notebook.cells if not cell.is_withheld]
    visible_names = identifiers("\n".join(cell.released for cell in cells))  # Any other is a secret.
    questions = []
    for question in notebook.questions:
        if description := _describe_question(question, cells, visible_names):
            questions.append(description)
    given_digests = [_digest_of_given_code(cell) for cell in cells]
    last_set = _places_last_set(cells, visible_names)
    advice = list(_advice(course, plan, cells))
    return _program("closing", questions, given_digests, last_set, advice)


def _places_last_set(cells: list[PlanCell], visible_names: set[str]) -> dict[str, int]:
    """Find, for each name, the last cell that changes it in the reference."""
    last_set = {}
    for place, cell in enumerate(cells):
        if cell.cell_type != "code":
            continue
        code = Code(cell.source if cell.role is Role.ANSWER else cell.released)
        for statement in code.statements:
            for name in sorted(statement.touches & visible_names):
                last_set[name] = place
    return last_set


def _digest_of_given_code(cell: PlanCell) -> str:
    """Fingerprint a setup or test cell just as the closing program does. Other cells get ""."""
    if cell.cell_type != "code" or cell.role is Role.ANSWER:
        return ""
    without_spaces = "".join(cell.released.split())
    return hashlib.sha256(without_spaces.encode("utf-8", "replace")).hexdigest()[:8]


def _describe_question(
    question: Question, cells: list[PlanCell], visible_names: set[str]
) -> dict[str, Any] | None:
    """Describe a question for the closing program, or return None if students see nothing of it."""
    places = [place for place, cell in enumerate(cells) if cell.question == question.key]
    if not places:
        return None
    checks = []
    for place in places:
        cell = cells[place]
        if cell.role is Role.TEST and has_code(cell.released):
            checks.append({"place": place, "code": cell.released, "points": cell.points})
    first_place = places[0]
    first = cells[first_place]
    if first.role is Role.TEST and not checks:
        return None

    names = [name for name in question.tested_names if name in visible_names]
    title = _title(question, names, cells[: first_place + 1])
    return {
        "id": question.grade_id,
        "cell_id": first.cell_id,
        "title": title or f"Cell {first_place + 1}",
        "kind": _kind_of_question(first),
        "place": first_place,
        "stub": first.released if first.role is Role.ANSWER else "",
        "names": names,
        "checks": checks,
    }


def _kind_of_question(first_cell: PlanCell) -> str:
    if first_cell.role is Role.TASK:
        return "task"
    return "code" if first_cell.cell_type == "code" else "written"


def _title(question: Question, names: list[str], cells_so_far: list[PlanCell]) -> str:
    """Make a title such as "Question 2 [spread]". An id that means nothing gives way to the tested names."""
    label = ", ".join(names) if _GENERATED_GRADE_ID.fullmatch(question.grade_id) else question.grade_id
    parts = []
    if heading := _last_heading(cells_so_far):
        parts.append(heading)
    if label:
        parts.append(f"[{label}]")
    return " ".join(parts)


def _last_heading(cells: list[PlanCell]) -> str:
    """Find the last heading that has a number, such as "Question 2", or else the last of all."""
    headings = []
    for cell in cells:
        if cell.cell_type == "markdown" and cell.role is not Role.ANSWER:
            prose = _FENCED_CODE.sub("", cell.released)
            headings += [heading or bold for heading, bold in _HEADING.findall(prose)]
    numbered = [heading for heading in headings if re.search(r"\b\d", heading)]
    candidates = numbered or headings
    return candidates[-1].replace("`", "").strip() if candidates else ""


def _advice(course: CourseFolder, plan: Plan, cells: list[PlanCell]) -> Iterator[str]:
    """Yield the lines that the closing cell prints last."""
    other_files = "".join(f" and {name}" for name in plan.editable)
    yield "To hand in:"
    yield "  1. Save. Restart the kernel and run all cells, as grading will. Then read this list again."
    yield "  2. Save once more. In Colab, choose File > Download > Download .ipynb."
    yield f"  3. Hand in this .ipynb file{other_files}, not a PDF or a link."
    yield ""
    if due := course.settings.of(plan.assignment).due:
        due = in_zone(due, course.settings.zone)
        zone = course.settings.timezone
        if zone != "UTC":
            offset = due.isoformat()[-len("+00:00") :]
            zone += f" time, UTC{offset}"
        yield f"Due: {due:%A} {due.day} {due:%B %Y at %H:%M} ({zone})."
    each = _duration(plan.limits.seconds)
    total = _duration(plan.limits.submission_seconds)
    yield f"Time limit: in grading, each cell may run for {each}, and all of them for {total}."

    tests = [cell for cell in plan.cells if cell.role is Role.TEST]
    if tests:
        yield "The checks are locked. If your editor lets you change one, grading puts it back."
    if any(test.source != test.released for test in tests):
        yield "Grading runs hidden tests too, so passing a check does not promise the points."
    if any(cell.role is Role.ANSWER and cell.cell_type != "code" for cell in cells):
        yield "To edit a written answer, double-click it, type, and press Shift+Enter."


def _duration(seconds: float) -> str:
    if seconds >= 120 and seconds % 60 == 0:
        return f"{seconds / 60:g} minutes"
    return f"{seconds:g} seconds"
