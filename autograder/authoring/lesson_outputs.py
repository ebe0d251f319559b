"""Running a lesson that was written from a text, so that students can read it with its figures.

A text holds no outputs. So whenever its notebook has a cell that has not run, all of it runs once, in a real
kernel and among the files that students will have, and is saved with its outputs.
"""

import json
import re
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import nbformat

from autograder.authoring.handout import document_bytes, packed_files
from autograder.authoring.lesson import read_lesson
from autograder.course import CourseFolder
from autograder.course.notebook_files import Document
from autograder.course.texts.lessons import lesson_text, sync_lesson
from autograder.errors import UserError
from autograder.files import write_atomically
from autograder.model import Plan

_SECONDS_FOR_A_CELL = 600
_COLOURS = re.compile(r"\x1b\[[\d;]*m")


def run_lesson(course: CourseFolder, plan: Plan, tell: Callable[[str], None]) -> None:
    """Give an assignment's lesson the outputs that it lacks. A cell that fails raises `UserError`."""
    setting = course.settings.of(plan.assignment).lesson
    text = lesson_text(course.root / setting) if setting else None
    if not text:
        return
    sync_lesson(course, plan.assignment, tell)
    path = text.with_suffix(".ipynb")
    lesson = read_lesson(course, plan.assignment)
    if not lesson or not lesson.document or not any(map(_has_not_run, lesson.document["cells"])):
        return

    finished = _run(lesson.document, packed_files(course, plan) | lesson.pictures, text)
    if path.read_bytes() != lesson.data:
        raise UserError(f"{path} was saved while it was being run, and is kept as it is. Try again.")
    write_atomically(path.resolve(), document_bytes(finished))
    tell(f"Ran {path.name}, and saved it with its outputs.")


def _has_not_run(cell: dict[str, Any]) -> bool:
    is_skipped = "skip-execution" in cell["metadata"].get("tags", ())
    has_code = cell["cell_type"] == "code" and "".join(cell["source"]).strip()
    return bool(has_code) and not is_skipped and cell.get("execution_count") is None


def _run(document: Document, files: Mapping[str, bytes], text: Path) -> Document:
    """Run a notebook in a folder with these `files`, and return a copy with its outputs."""
    from jupyter_client.kernelspec import NoSuchKernel
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

    notebook = nbformat.v4.reads(json.dumps(document))
    started: list[int] = []  # the positions of the cells, so far
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name, data in files.items():
            write_atomically(Path(folder, name), data)
        client = NotebookClient(
            notebook,
            timeout=_SECONDS_FOR_A_CELL,
            resources={"metadata": {"path": folder}},
            record_timing=False,
            coalesce_streams=True,
            on_cell_start=lambda cell, cell_index: started.append(cell_index),
        )
        try:
            client.execute(stderr=subprocess.DEVNULL)  # The kernel's own log would only puzzle staff.
        except NoSuchKernel as error:
            raise UserError(f"{text} asks for the kernel {error.name!r}, which is not installed.") from None
        except CellExecutionError as error:
            raise _failure(text, started[-1], f"fails with {error.ename}: {error.evalue}") from None
        except CellTimeoutError:
            raise _failure(text, started[-1], f"takes more than {_SECONDS_FOR_A_CELL} seconds.") from None
        except DeadKernelError:
            raise _failure(text, started[-1], "crashes the kernel.") from None
    notebook.metadata.language_info = {"name": "python"}  # The rest would differ between machines.
    return notebook


def _failure(text: Path, position: int, what: str) -> UserError:
    from autograder.course.texts.reading import read_text_file

    line = read_text_file(text).cells[position].line
    return UserError(
        f"{text}, line {line}: with only the files that students get, this cell {_COLOURS.sub('', what)}"
    )
