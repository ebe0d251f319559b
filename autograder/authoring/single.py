"""Hand-outs as single files, which need nothing beside them."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from autograder.authoring.added_cells import Document, closing_program, unpacking_program, with_added_cells
from autograder.authoring.figures import with_pictures_inside
from autograder.authoring.guides import helper_pages
from autograder.authoring.handout import document_bytes, handed_out, released_document
from autograder.authoring.lesson import read_lesson
from autograder.authoring.room import require_room
from autograder.course import CourseFolder
from autograder.course.additions import LESSON_ENDING, single_name
from autograder.errors import Refused
from autograder.files import write_atomically
from autograder.model import Plan


def single_files(course: CourseFolder, plan: Plan, warn: Callable[[str], None]) -> dict[Path, bytes]:
    """One for each notebook and one for the lesson."""
    assignment, is_ours = plan.assignment, course.settings_file.exists()
    files, folder = helper_pages(course) | handed_out(course, plan), course.path("release", assignment).parent
    opening = unpacking_program(course, assignment, files)

    def single(name: str, document: Document, pictures: Mapping[str, bytes], closing: str = "") -> bytes:
        if (folder / name).exists() and _owner(folder / name) != assignment:
            raise Refused(f"{assignment} was not released: {folder / name} is in the way. Move or delete it.")
        faults: list[str] = []
        cells = [with_pictures_inside(cell, pictures, faults.append) for cell in document["cells"]]
        for fault in dict.fromkeys(faults):
            warn(f"Warning: {name}: {fault}, so it may not show.")
        metadata = document["metadata"] | {"pokergrade": {"single_file_of": assignment}}
        document = document | {"cells": list(map(_folded_in_colab, cells)), "metadata": metadata}
        return document_bytes(with_added_cells(document, opening, closing))

    singles = {}
    for notebook in plan.notebooks:
        name = single_name(assignment, notebook.name, len(plan.notebooks) == 1)
        closing = closing_program(course, plan, notebook) if is_ours else ""
        singles[folder / name] = single(name, released_document(notebook), files, closing)
        way_out = "Or do without single files: delete any in release/, and leave out --single."
        require_room(plan, name, singles[folder / name], way_out)
    if lesson := read_lesson(course, assignment):
        if folder / (name := assignment + LESSON_ENDING) in singles:
            raise Refused(f"{assignment} was not released: its lesson and a notebook would both be {name}.")
        if lesson.document:
            singles[folder / name] = single(name, lesson.document, lesson.pictures | files)
        else:
            warn(f"Warning: the lesson of {assignment} is no notebook, so it has no single file.")
    return singles


def released_singles(course: CourseFolder, assignment: str) -> list[Path]:
    folder = course.path("release", assignment).parent
    named = (path for path in sorted(folder.glob("*.ipynb")) if path.name.startswith(assignment))
    return [path for path in named if _owner(path) == assignment]


def hand_singles_over(course: CourseFolder, old: str, new: str) -> None:
    """For a renamed assignment, so that its next release replaces them."""
    for path in released_singles(course, old):
        renamed = course.path("release", new).parent / (new + path.name.removeprefix(old))
        document = json.loads(path.read_bytes())
        document["metadata"]["pokergrade"]["single_file_of"] = new
        if not renamed.exists():
            write_atomically(renamed, document_bytes(document))
        path.unlink()


def _owner(path: Path) -> str | None:
    """Its name does not tell: ps1-extra.ipynb may belong to ps1, to ps1-extra, or to the staff."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        return json.loads(path.read_bytes())["metadata"]["pokergrade"]["single_file_of"]
    return None


def _folded_in_colab(cell: Document) -> Document:
    if cell["cell_type"] == "code" and cell["metadata"].get("jupyter", {}).get("source_hidden"):
        return cell | {"metadata": cell["metadata"] | {"cellView": "form"}}
    return cell
