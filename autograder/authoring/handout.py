"""The files that students receive."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import nbformat

from autograder.analysis.imports import imports, module_of
from autograder.course import CourseFolder
from autograder.course.settings import TOOLKIT
from autograder.errors import UserError
from autograder.files import list_files, write_atomically, zip_bytes
from autograder.model import Plan, PlanNotebook, code_in
from autograder.notes import listed

HOW_TO = """\
How to do {assignment}

1. Install Python 3.11 or later. Then, in a terminal:

       python -m pip install jupyterlab numpy pandas matplotlib

2. Unzip this folder, and keep everything in it together. In a terminal in this folder, run:

       python -m jupyterlab

3. {first}Open {notebooks}. Write each answer in place of the lines that say
   YOUR CODE HERE or YOUR ANSWER HERE, and press Shift+Enter to run a cell. Add as many cells as you like.

4. Check your work. Run the checks below each answer; one that fails says what is wrong. Passing them is
   only a start: grading runs hidden tests too, so try cases of your own. When you are done, choose
   Kernel > Restart Kernel and Run All Cells, see that no cell fails, and save.

5. Hand in {notebooks} only: the notebook file itself, not a PDF or a link.
"""


def notebook_text(planned: PlanNotebook, answers: Mapping[str, str] | None = None) -> str:
    with_ids, cells = all(cell.cell_id for cell in planned.cells), []
    for cell in (cell for cell in planned.cells if not cell.is_withheld):
        entry: dict[str, Any] = {"cell_type": cell.cell_type, "metadata": cell.metadata}
        entry["source"] = cell.filled_in(answers or {})
        entry |= {"id": cell.cell_id} if with_ids else {}
        entry |= {"attachments": cell.attachments} if cell.attachments else {}
        entry |= {"execution_count": None, "outputs": []} if cell.cell_type == "code" else {}
        cells.append(entry)
    notebook = {"nbformat": 4, "nbformat_minor": 4 + with_ids, "metadata": planned.metadata, "cells": cells}
    return nbformat.v4.writes_json(nbformat.from_dict(notebook)) + "\n"


def _notebooks(plan: Plan) -> dict[str, bytes]:
    return {f"{notebook.name}.ipynb": notebook_text(notebook).encode() for notebook in plan.notebooks}


def _held_back(course: CourseFolder, plan: Plan) -> dict[str, str]:
    """The option that keeps each from students. As under nbgrader, it is still there in grading."""
    packages = (*course.settings.hand_out, TOOLKIT)
    own = {name: data for name, data in plan.files.items() if module_of(name) not in packages}
    return {name: option for name, data in own.items() if (option := course.held_back(name, len(data)))}


def held_back_warnings(course: CourseFolder, plan: Plan) -> Iterator[str]:
    held = _held_back(course, plan)
    for option in sorted(set(held.values())):
        names = listed(name for name in held if held[name] == option)
        yield (
            f"{plan.assignment}: {option} leaves {names} out of the hand-out. In grading, students' code can "
            "read such a file, unless course.toml names it in `staff_files`."
        )


def handed_out(course: CourseFolder, plan: Plan) -> dict[str, bytes]:
    """The files that go with the notebooks."""
    held = _held_back(course, plan)
    return {name: data for name, data in plan.files.items() if name not in held}


def release_files(course: CourseFolder, plan: Plan) -> dict[str, bytes]:
    """What goes in release/<assignment>/: a handed-out package only where a notebook imports it."""
    unused = [package for package in course.settings.hand_out if not imports(code_in(plan.cells), package)]
    files = {name: data for name, data in handed_out(course, plan).items() if module_of(name) not in unused}
    return files | _notebooks(plan)


def lesson_files(course: CourseFolder, assignment: str) -> dict[str, bytes]:
    if (lesson := course.settings.of(assignment).lesson) is None:
        return {}
    path = course.root / lesson
    if not path.is_file():
        raise UserError(f"course.toml names {path} as the lesson for {assignment}. There is no such file.")
    return {f"lesson-{Path(lesson).name}": path.read_bytes()}


def archive_files(course: CourseFolder, plan: Plan) -> dict[str, bytes]:
    """All that a student needs, in one folder named after the assignment."""
    notebooks, lesson = _notebooks(plan), lesson_files(course, plan.assignment)
    first = "".join(f"Read {name} first; it is not graded.\n   " for name in lesson)
    how_to = HOW_TO.format(assignment=plan.assignment, notebooks=" and ".join(notebooks), first=first)
    files = {"HOW-TO.txt": how_to.encode(), **lesson, **handed_out(course, plan), **notebooks}
    return {f"{plan.assignment}/{name}": data for name, data in files.items()}


def write_release(course: CourseFolder, plan: Plan, as_zip: bool) -> list[Path]:
    folder = course.path("release", plan.assignment)
    archive = folder.with_name(f"{plan.assignment}.zip")
    _mirror(folder, release_files(course, plan))
    if not (as_zip or archive.exists()):  # an old archive must not outlive its notebook
        return [folder]
    write_atomically(archive, zip_bytes(archive_files(course, plan)))
    return [folder, archive]


def _mirror(folder: Path, files: dict[str, bytes]) -> None:
    """A file that left the source may have been a leak, so it leaves the release too."""
    for name, data in files.items():
        write_atomically(folder / name, data)
    for name, path in list_files(folder, ignore=()).items():
        if name not in files:
            path.unlink()
            with contextlib.suppress(OSError):
                for parent in path.parents:
                    parent.rmdir()
