"""Hand-outs as single files: notebooks that need nothing beside them, as for Colab.

The opening cell carries the side files and unpacks them, and the pictures are inside the Markdown. All
assignments' single files lie together in release/, so each names its assignment in its metadata.
"""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.authoring.added_cells import (
    closing_program,
    unpacking_program,
    with_added_cells,
    with_reminder,
)
from autograder.authoring.figures import with_pictures_inside
from autograder.authoring.guides import helper_pages
from autograder.authoring.handout import document_bytes, packed_files, released_document
from autograder.authoring.headroom import require_headroom
from autograder.authoring.lesson import read_lesson
from autograder.course import CourseFolder
from autograder.course.additions import LESSON_ENDING, single_file_name
from autograder.course.notebook_files import Document
from autograder.errors import Refused
from autograder.files import write_atomically
from autograder.listener import as_warning
from autograder.model import Plan

_ADVICE_IF_TOO_LARGE = "Or do without single files: delete any in release/, and leave out --single."


def single_files(course: CourseFolder, plan: Plan, warn: Callable[[str], None]) -> dict[Path, bytes]:
    """Make a single file for each notebook and one for the lesson, by path. Nothing is written.

    Raises `Refused` if one would be too large, or would replace a file that is not this assignment's.
    """
    assignment = plan.assignment
    folder = _folder_for(course, assignment)
    files_beside = packed_files(course, plan)
    carried_files = helper_pages(course, files_beside) | files_beside
    opening = unpacking_program(course, assignment, carried_files)

    def make(path: Path, document: Document, pictures: Mapping[str, bytes], closing: str = "") -> bytes:
        if path.exists() and _assignment_of(path) != assignment:
            raise Refused(f"{assignment} was not released: {path} is in the way. Move or delete it.")
        faults: list[str] = []
        cells = [with_pictures_inside(cell, pictures, faults.append) for cell in document["cells"]]
        for fault in dict.fromkeys(faults):
            warn(as_warning(f"{path.name}: {fault}, so it may not show."))
        cells = [_folded_in_colab(cell) for cell in cells]
        metadata = document["metadata"] | {"pokergrade": {"single_file_of": assignment}}
        document = document | {"cells": cells, "metadata": metadata}
        document = with_reminder(document, files_beside)
        return document_bytes(with_added_cells(document, opening, closing))

    made = {}
    for notebook in plan.notebooks:
        path = folder / single_file_name(assignment, notebook.name, is_only=len(plan.notebooks) == 1)
        closing = "" if course.is_stock_nbgrader else closing_program(course, plan, notebook, files_beside)
        made[path] = make(path, released_document(notebook), carried_files, closing)
        require_headroom(plan, path.name, made[path], _ADVICE_IF_TOO_LARGE)

    if lesson := read_lesson(course, assignment):
        path = folder / (assignment + LESSON_ENDING)
        if path in made:
            raise Refused(
                f"{assignment} was not released: its lesson and a notebook would both be {path.name}."
            )
        if lesson.document:
            made[path] = make(path, lesson.document, lesson.pictures | carried_files)
        else:
            warn(as_warning(f"the lesson of {assignment} is no notebook, so it has no single file."))
    return made


def existing_single_files(course: CourseFolder, assignment: str) -> list[Path]:
    """List the single files that an earlier release of an assignment wrote."""
    notebooks = sorted(_folder_for(course, assignment).glob("*.ipynb"))
    candidates = [path for path in notebooks if path.name.startswith(assignment)]
    return [path for path in candidates if _assignment_of(path) == assignment]


def rename_single_files(course: CourseFolder, old: str, new: str) -> None:
    """Give a renamed assignment its single files, so that its next release replaces them."""
    for path in existing_single_files(course, old):
        renamed = _folder_for(course, new) / (new + path.name.removeprefix(old))
        document = json.loads(path.read_bytes())
        document["metadata"]["pokergrade"]["single_file_of"] = new
        if not renamed.exists():
            write_atomically(renamed, document_bytes(document))
        path.unlink()


def _folder_for(course: CourseFolder, assignment: str) -> Path:
    """Single files lie beside the assignment's own folder in release/."""
    return course.path("release", assignment).parent


def _assignment_of(path: Path) -> str | None:
    """Read which assignment a single file belongs to, or return None for any other file.

    Its name does not tell: ps1-extra.ipynb may belong to ps1, to ps1-extra, or to the staff.
    """
    with suppress(OSError, ValueError, LookupError, TypeError):
        return json.loads(path.read_bytes())["metadata"]["pokergrade"]["single_file_of"]
    return None


def _folded_in_colab(cell: dict[str, Any]) -> dict[str, Any]:
    """Have Colab hide the code of a cell that JupyterLab hides."""
    if cell["cell_type"] == "code" and cell["metadata"].get("jupyter", {}).get("source_hidden"):
        return cell | {"metadata": cell["metadata"] | {"cellView": "form"}}
    return cell
