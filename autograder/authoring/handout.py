"""The files that students receive."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import nbformat

from autograder.analysis.imports import imports, module_of
from autograder.authoring.added_cells import Document, closing_program, opening_program, with_added_cells
from autograder.authoring.guides import helper_pages, how_to
from autograder.authoring.lesson import read_lesson
from autograder.course import CourseFolder
from autograder.course.settings import TOOLKIT
from autograder.model import Plan, PlanNotebook, code_in
from autograder.notes import listed


def released_document(planned: PlanNotebook, answers: Mapping[str, str] | None = None) -> Document:
    with_ids, cells = all(cell.cell_id for cell in planned.cells), []
    for cell in (cell for cell in planned.cells if not cell.is_withheld):
        entry: dict[str, Any] = {"cell_type": cell.cell_type, "metadata": cell.metadata}
        entry["source"] = cell.filled_in(answers or {})
        entry |= {"id": cell.cell_id} if with_ids else {}
        entry |= {"attachments": cell.attachments} if cell.attachments else {}
        entry |= {"execution_count": None, "outputs": []} if cell.cell_type == "code" else {}
        cells.append(entry)
    return {"nbformat": 4, "nbformat_minor": 4 + with_ids, "metadata": planned.metadata, "cells": cells}


def document_bytes(document: Document) -> bytes:
    return (nbformat.v4.writes_json(nbformat.from_dict(document)) + "\n").encode()


def notebook_text(planned: PlanNotebook, answers: Mapping[str, str] | None = None) -> str:
    """As stock nbgrader releases it, without our added cells."""
    return document_bytes(released_document(planned, answers)).decode()


def _notebooks(course: CourseFolder, plan: Plan, files: Iterable[str]) -> dict[str, bytes]:
    notebooks = {}
    for planned in plan.notebooks:
        document = released_document(planned)
        if course.settings_file.exists():
            opening, closing = opening_program(document, files), closing_program(course, plan, planned)
            document = with_added_cells(document, opening, closing)
        notebooks[f"{planned.name}.ipynb"] = document_bytes(document)
    return notebooks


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


def _used(course: CourseFolder, plan: Plan) -> dict[str, bytes]:
    """With a handed-out package only where a notebook imports it."""
    unused = [package for package in course.settings.hand_out if not imports(code_in(plan.cells), package)]
    return {name: data for name, data in handed_out(course, plan).items() if module_of(name) not in unused}


def release_files(course: CourseFolder, plan: Plan) -> dict[str, bytes]:
    """What goes in release/<assignment>/."""
    return (files := _used(course, plan)) | _notebooks(course, plan, files)


def reading_files(course: CourseFolder, assignment: str) -> dict[str, bytes]:
    """The lesson and the helpers' reference, which go into the zip and the single files."""
    lesson = read_lesson(course, assignment)
    return helper_pages(course) | (lesson.files if lesson else {})


def archive_files(course: CourseFolder, plan: Plan) -> dict[str, bytes]:
    """All that a student needs, in one folder named after the assignment."""
    lesson, given = read_lesson(course, plan.assignment), handed_out(course, plan)
    files = {"HOW-TO.txt": how_to(course, plan, lesson.name if lesson else "").encode()}
    files |= reading_files(course, plan.assignment) | given | release_files(course, plan)
    if lesson and (document := lesson.document):
        files[lesson.name] = document_bytes(with_added_cells(document, opening_program(document, given)))
    return {f"{plan.assignment}/{name}": data for name, data in files.items()}
