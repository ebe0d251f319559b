"""The opening and closing cells that `release` adds to a hand-out.

The opening cell finds or unpacks the hand-out's files. The closing cell runs the saved notebook, and tells
the student how each question stands. Students install nothing of ours, so each cell holds the whole text of a
module in `in_notebook`, followed by a call to its `main` with this notebook's data as literals:

    <the text of in_notebook/opening.py>
    main(['poker_helpers'], 'The notebook is ready.\\n')

Students can read that data, so it must hold nothing from a solution or a hidden test. The cells are no part
of the plan, so no score or digest sees them. `course.additions` takes them out of a submission again.
"""

import base64
import copy
import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from autograder.analysis.imports import imports, module_of
from autograder.authoring.description import describe_handout
from autograder.course import CourseFolder
from autograder.course.additions import CLOSING, OPENING, file_reminder, module_reminder, sealed_source
from autograder.course.checksum import checksum
from autograder.course.notebook_files import Document
from autograder.files import zip_bytes
from autograder.model import Plan, PlanNotebook
from autograder.text import decode_python
from autograder.views.pictures import picture_names

_PROGRAMS = Path(__file__).with_name("in_notebook")
_READY_MESSAGE = "The notebook is ready.\n"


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
    for name in course.settings.packages:
        packages += [name, f"{name}.py"]
    packed = base64.b64encode(zip_bytes(files)).decode()
    return _program("opening", [], "") + _program("unpacking", assignment, packages, packed)


def with_reminder(document: Document, files: Collection[str]) -> Document:
    """Copy a single-file hand-out, and have it say what to do if its opening cell was skipped.

    The reminder goes into the first of the course's cells that needs one of `files`, which would fail there.
    """
    cells = list(document["cells"])
    for index, cell in enumerate(cells):
        source = "".join(cell["source"])
        marks = cell["metadata"].get("nbgrader", {})
        is_course_code = cell["cell_type"] == "code" and not marks.get("solution")
        # A cell magic must stay on the first line.
        if not is_course_code or source.lstrip().startswith("%%"):
            continue
        modules = sorted({module_of(name) for name in files if imports(source, module_of(name))})
        data_files = [name for name in files if name in source and not name.endswith(".py")]
        if modules or data_files:
            line = module_reminder(modules[0]) if modules else file_reminder(data_files[0])
            cells[index] = _with_source(cell, line + source)
            break
    return document | {"cells": cells}


def _with_source(cell: dict[str, Any], source: str) -> dict[str, Any]:
    """Copy a cell with other text, and a checksum by which `nbgrader validate` finds it unchanged."""
    metadata = copy.deepcopy(cell["metadata"])
    marks = metadata.get("nbgrader", {})
    if "checksum" in marks:
        marks["checksum"] = checksum(source, cell["cell_type"], marks)
    return cell | {"source": source, "metadata": metadata}


# The closing cell


def closing_program(
    course: CourseFolder, plan: Plan, notebook: PlanNotebook, files: Mapping[str, bytes]
) -> str:
    """Make the program that tells a student whether a notebook is ready. `files` are those beside it."""
    paths = sorted((_PROGRAMS / "readiness").glob("*.py"), key=lambda path: path.name)
    modules = {path.name: decode_python(path.read_bytes()) for path in paths}
    handout = describe_handout(course, plan, notebook, files)
    return _program("closing", modules, json.dumps(asdict(handout)))
