"""The first and last cells of a hand-out. They are no part of the plan, so no score or digest sees them."""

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
from autograder.course.settings import TOOLKIT, local
from autograder.files import zip_bytes
from autograder.model import Plan, PlanCell, PlanNotebook, Role
from autograder.views.pictures import picture_names

Document = dict[str, Any]  # a notebook's JSON
_HEADING = re.compile(r"(?m)^#{1,6} +(.+)|^\*\*(.+?)\.?\*\*")
_READY = "The notebook is ready.\n"
_FENCED = re.compile(r"(?s)```.*?```")


def opening_program(document: Document, files: Iterable[str]) -> str:
    """It insists on those of `files` that the notebook names. One can work without a picture."""
    text, files = "\n".join("".join(cell["source"]) for cell in document["cells"]), list(files)
    wanted = {name.partition("/")[0] for name in files if not picture_names(name, [name])}
    return _program("opening", sorted(name for name in wanted if module_of(name) in text), _READY)


def unpacking_program(course: CourseFolder, assignment: str, files: Mapping[str, bytes]) -> str:
    packages = [f"{name}{ending}" for name in (*course.settings.hand_out, TOOLKIT) for ending in ("", ".py")]
    packed = base64.b64encode(zip_bytes(files)).decode()
    unpacking = _program("unpacking", assignment, packages, packed) if files else ""
    return _program("opening", [], "" if unpacking else _READY) + unpacking


def closing_program(course: CourseFolder, plan: Plan, notebook: PlanNotebook) -> str:
    cells = [cell for cell in notebook.cells if not cell.is_withheld]
    visible = identifiers("\n".join(cell.released for cell in cells))  # any other name is the staff's secret
    last_set: dict[str, int] = {}
    for place, cell in enumerate(cells):
        code = Code(cell.source if cell.role is Role.ANSWER else cell.released)
        for statement in code.statements if cell.cell_type == "code" else ():
            last_set |= dict.fromkeys(sorted(statement.touches & visible), place)
    fixed = [_short_digest(cell) for cell in cells]
    questions = list(_questions(notebook, cells, visible))
    return _program("closing", questions, fixed, last_set, list(_advice(course, plan, cells)))


def with_added_cells(document: Document, opening: str, closing: str = "") -> Document:
    """The opening goes right above the setup code, where whoever skips the prose still meets it."""
    cells, has_ids = list(document["cells"]), document.get("nbformat_minor", 0) >= 5
    first = next((at for at, cell in enumerate(cells) if cell["cell_type"] == "code"), 0)
    is_answer = cells and cells[first]["metadata"].get("nbgrader", {}).get("solution")
    cells.insert(0 if is_answer else first, _cell(OPENING, opening, "pokergrade-opening" * has_ids))
    cells += [_cell(CLOSING, closing, "pokergrade-closing" * has_ids)] if closing else []
    return document | {"cells": cells}


def _cell(title: str, program: str, cell_id: str) -> dict[str, Any]:
    metadata = {"cellView": "form", "jupyter": {"source_hidden": True}, "deletable": False, "editable": False}
    cell = {"cell_type": "code", "metadata": metadata, "source": sealed_source(title, program)}
    return {**cell, "execution_count": None, "outputs": [], **({"id": cell_id} if cell_id else {})}


def _program(name: str, *arguments: object) -> str:
    text = (Path(__file__).with_name("in_notebook") / f"{name}.py").read_text(encoding="utf-8")
    return f"{text}main{arguments!a}\n"


def _short_digest(cell: PlanCell) -> str:
    """As the closing program makes it."""
    if cell.cell_type != "code" or cell.role is Role.ANSWER:
        return ""
    return hashlib.sha256("".join(cell.released.split()).encode("utf-8", "replace")).hexdigest()[:8]


def _questions(notebook: PlanNotebook, cells: list[PlanCell], visible: set[str]) -> Iterator[dict[str, Any]]:
    for question in notebook.questions:
        own = [(place, cell) for place, cell in enumerate(cells) if cell.question == question.key]
        checks = [
            {"place": place, "code": cell.released, "points": cell.points}
            for place, cell in own
            if cell.role is Role.TEST and has_code(cell.released)
        ]
        if not own or (own[0][1].role is Role.TEST and not checks):
            continue
        place, first = own[0]
        names = [name for name in question.tested_names if name in visible]
        is_made_up = re.fullmatch(r"cell-[0-9a-f]+", question.grade_id)  # by nbgrader's toolbar
        label = ", ".join(names) if is_made_up else question.grade_id
        title = " ".join(filter(None, (_heading(cells[: place + 1]), label and f"[{label}]")))
        yield {
            "id": question.grade_id,
            "cell_id": first.cell_id,
            "title": title or f"Cell {place + 1}",
            "kind": "task" if first.role is Role.TASK else "code" if first.cell_type == "code" else "written",
            "place": place,
            "stub": first.released if first.role is Role.ANSWER else "",
            "names": names,
            "checks": checks,
        }


def _heading(cells: list[PlanCell]) -> str:
    """The last that has a number, such as "Question 2", or else the last of all."""
    prose = [cell.released for cell in cells if cell.cell_type == "markdown" and cell.role is not Role.ANSWER]
    found = [a or b for text in prose for a, b in _HEADING.findall(_FENCED.sub("", text))]
    return ["", *([one for one in found if re.search(r"\b\d", one)] or found)][-1].replace("`", "").strip()


def _advice(course: CourseFolder, plan: Plan, cells: list[PlanCell]) -> Iterator[str]:
    also = "".join(f" and {name}" for name in plan.editable)
    yield "To hand in:"
    yield "  1. Save. Restart the kernel and run all cells, as grading will. Then read this list again."
    yield "  2. Save once more. In Colab, choose File > Download > Download .ipynb."
    yield f"  3. Hand in this .ipynb file{also}, not a PDF or a link."
    yield ""
    if due := course.settings.of(plan.assignment).due:
        when, zone = local(due, course.settings.zone), course.settings.timezone
        offset = "" if zone == "UTC" else f" time, UTC{when.isoformat()[-6:]}"
        yield f"Due: {when:%A} {when.day} {when:%B %Y at %H:%M} ({zone}{offset})."
    each, total = plan.limits.seconds, plan.limits.submission_seconds
    yield f"Time limit: in grading, each cell may run for {_span(each)}, and all of them for {_span(total)}."
    if any(cell.role is Role.TEST for cell in plan.cells):
        yield "The checks are locked. If your editor lets you change one, grading puts it back."
    if any(cell.role is Role.TEST and cell.source != cell.released for cell in plan.cells):
        yield "Grading runs hidden tests too, so passing a check does not promise the points."
    if any(cell.role is Role.ANSWER and cell.cell_type != "code" for cell in cells):
        yield "To edit a written answer, double-click it, type, and press Shift+Enter."


def _span(seconds: float) -> str:
    return f"{seconds / 60:g} minutes" if seconds >= 120 and not seconds % 60 else f"{seconds:g} seconds"
