"""The files that students receive: an assignment's folder in release/, and its zip."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import nbformat

from autograder.analysis.imports import module_of
from autograder.authoring.added_cells import closing_program, opening_program, with_added_cells
from autograder.authoring.guides import helper_pages, how_to
from autograder.authoring.lesson import read_lesson
from autograder.authoring.requirements import libraries_to_install, needed_packages
from autograder.course import CourseFolder
from autograder.course.notebook_files import Document
from autograder.course.settings import TOOLKIT
from autograder.course.source import package_files
from autograder.errors import UserError
from autograder.model import Plan, PlanNotebook, Role
from autograder.notes import listed

# Notebooks


def released_document(notebook: PlanNotebook, answers: Mapping[str, str] | None = None) -> Document:
    """Make a notebook's JSON as stock nbgrader releases it, with any `answers` filled in by question key."""
    has_cell_ids = all(cell.cell_id for cell in notebook.cells)
    cells = []
    for cell in notebook.cells:
        if cell.is_withheld:
            continue
        entry: dict[str, Any] = {
            "cell_type": cell.cell_type,
            "metadata": cell.metadata,
            "source": cell.filled_in(answers or {}),
        }
        if has_cell_ids:
            entry["id"] = cell.cell_id
        if cell.attachments:
            entry["attachments"] = cell.attachments
        if cell.cell_type == "code":
            entry["execution_count"] = None
            entry["outputs"] = []
        cells.append(entry)
    minor_version = 5 if has_cell_ids else 4  # Cell ids came with format 4.5.
    return {"nbformat": 4, "nbformat_minor": minor_version, "metadata": notebook.metadata, "cells": cells}


def document_bytes(document: Document) -> bytes:
    """Write a notebook's JSON as Jupyter would save it."""
    return (nbformat.v4.writes_json(nbformat.from_dict(document)) + "\n").encode()


def notebook_text(notebook: PlanNotebook, answers: Mapping[str, str] | None = None) -> str:
    """Write a notebook as stock nbgrader releases it, without our added cells, and with any `answers`."""
    return document_bytes(released_document(notebook, answers)).decode()


def _released_notebooks(course: CourseFolder, plan: Plan, files_beside: Iterable[str]) -> dict[str, bytes]:
    """Write each notebook of a hand-out. Only a course with a course.toml gets our added cells."""
    files_in_zip = {} if course.is_stock_nbgrader else packed_files(course, plan)
    notebooks = {}
    for notebook in plan.notebooks:
        document = released_document(notebook)
        if not course.is_stock_nbgrader:
            opening = opening_program(document, files_beside)
            closing = closing_program(course, plan, notebook, files_in_zip)
            document = with_added_cells(document, opening, closing)
        notebooks[f"{notebook.name}.ipynb"] = document_bytes(document)
    return notebooks


# Other files


def _held_back(course: CourseFolder, plan: Plan) -> dict[str, str]:
    """Find the files that an option of nbgrader's keeps from students, each with that option.

    As under nbgrader, they are still there in grading. Handed-out packages are never held back.
    """
    options_by_file = {}
    for name, data in plan.files.items():
        if module_of(name) in course.settings.packages:
            continue
        if option := course.held_back(name, len(data)):
            options_by_file[name] = option
    return options_by_file


def held_back_warnings(course: CourseFolder, plan: Plan) -> Iterator[str]:
    """Warn that a file which an option leaves out of the hand-out is not thereby secret."""
    options_by_file = _held_back(course, plan)
    for option in sorted(set(options_by_file.values())):
        names = listed(name for name in options_by_file if options_by_file[name] == option)
        yield (
            f"{plan.assignment}: {option} leaves {names} out of the hand-out. In grading, students' code can "
            "read such a file, unless course.toml names it in `staff_files`."
        )


def side_files(course: CourseFolder, plan: Plan) -> dict[str, bytes]:
    """Return the files that students may have beside the notebooks, with all the handed-out packages."""
    held_back = _held_back(course, plan)
    return {name: data for name, data in plan.files.items() if name not in held_back}


def packed_files(course: CourseFolder, plan: Plan) -> dict[str, bytes]:
    """Return the side files of the zip and the single files, which hold the lesson too."""
    try:
        lesson = read_lesson(course, plan.assignment)
    except UserError:  # `release` has refused a missing lesson by now, and `preview` does without it.
        lesson = None
    return _side_files_for(course, plan, lesson.text if lesson else "")


def _side_files_for(course: CourseFolder, plan: Plan, lesson_text: str) -> dict[str, bytes]:
    """Return the side files, with only those packages that the notebooks or a lesson import."""
    files = side_files(course, plan)
    text = "\n".join([lesson_text, *(cell.source for cell in plan.cells)])
    needed = needed_packages(text, files, course.settings.packages)
    if TOOLKIT in needed and TOOLKIT not in map(module_of, files):
        files |= package_files(course, TOOLKIT)
    unused = set(course.settings.hand_out) - needed
    return {name: data for name, data in files.items() if module_of(name) not in unused}


def lesson_files(course: CourseFolder, assignment: str) -> dict[str, bytes]:
    """Return the lesson, its pictures and all the helpers' pages: what students may get to read."""
    lesson = read_lesson(course, assignment)
    files = helper_pages(course)
    if lesson:
        files |= lesson.files
    return files


# Whole hand-outs


def release_files(course: CourseFolder, plan: Plan) -> dict[str, bytes]:
    """Return what goes in release/<assignment>/, without a handed-out package that no notebook imports."""
    files = _side_files_for(course, plan, lesson_text="")
    return files | _released_notebooks(course, plan, files)


def archive_files(course: CourseFolder, plan: Plan) -> dict[str, bytes]:
    """Return what goes in the zip: all that a student needs, in one folder named after the assignment."""
    lesson = read_lesson(course, plan.assignment)
    files_beside = packed_files(course, plan)
    pages = helper_pages(course, files_beside)
    # Students need what the solutions import, and not what the hidden tests do.
    texts = [cell.source if cell.role is Role.ANSWER else cell.released for cell in plan.cells]
    libraries = libraries_to_install("\n".join([*texts, lesson.text if lesson else ""]), files_beside)

    files = {"HOW-TO.txt": how_to(plan, libraries, pages, lesson.name if lesson else "").encode()}
    files |= pages
    files |= lesson.files if lesson else {}
    files |= files_beside
    files |= release_files(course, plan)
    if lesson and lesson.document:
        opening = opening_program(lesson.document, files_beside)
        files[lesson.name] = document_bytes(with_added_cells(lesson.document, opening))
    return {f"{plan.assignment}/{name}": data for name, data in files.items()}
