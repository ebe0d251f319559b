"""The notebooks in autograded/, which formgrader shows.

Formgrader trusts what it finds there, so a student's Markdown and outputs are first made harmless.
"""

import errno
import json
import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder.checker.job import Outcome
from autograder.files import remove_all_but, write_atomically
from autograder.intake.arrival import TIMESTAMP_FILE
from autograder.intake.timestamps import timestamp_text
from autograder.model import Cell, Output, Plan, PlanNotebook, Submission
from autograder.views.displays import for_formgrader
from autograder.views.pictures import picture_names

_ATTACHED_IMAGE = re.compile(r"!\[[\w .-]*\]\(attachment:[\w.-]+\)")
# Formgrader passes HTML in Markdown through untouched. Links and some TeX commands can run code too.
_COULD_BE_ACTIVE = re.compile(
    r"<[A-Za-z/!?]|\]\s*[(:]|&#|\\(href|url|require|style|class|cssId|unicode|def|newc)"
)


def autograded_files(plan: Plan, submission: Submission, outcome: Outcome) -> dict[str, bytes]:
    """A student's graded notebooks, the files that they handed in, and those that their code wrote."""
    student_files = submission.files | outcome.files
    files = {name: data for name, data in student_files.items() if not _is_reserved(name, plan)}
    if outcome.outputs:
        for planned in plan.notebooks:
            notebook = _notebook(planned, submission.notebooks[planned.name], outcome.outputs[planned.name])
            text = json.dumps(notebook, ensure_ascii=False)
            files[f"{planned.name}.ipynb"] = text.encode("utf-8", "replace")
            prose = "".join(cell.released for cell in planned.cells if cell.cell_type == "markdown")
            for name in picture_names(prose, plan.files):  # so that formgrader can show the staff's pictures
                files[name] = plan.files[name]
    return files


def write_autograded(
    folder: Path, plan: Plan, files: dict[str, bytes], submitted_at: datetime | None
) -> None:
    """Replace what is in a student's folder with their `autograded_files`."""
    if files and submitted_at:
        files = files | {TIMESTAMP_FILE: timestamp_text(submitted_at).encode()}
    remove_all_but(folder, files)
    for name, content in files.items():
        try:
            write_atomically(folder / name, content)
        except (OSError, ValueError) as error:
            # Not every name that the student chose can be had on every disk, so such a file is left out.
            is_disk_full = getattr(error, "errno", None) == errno.ENOSPC
            if _is_reserved(name, plan) or is_disk_full:
                raise


def is_inert(markdown: str) -> bool:
    """Whether Jupyter and formgrader can render this Markdown without running or fetching anything."""
    return not _COULD_BE_ACTIVE.search(_ATTACHED_IMAGE.sub(" ", markdown))


def fenced(text: str, language: str = "") -> str:
    """The text as a Markdown code block, whose fence is too long for the text to close."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def _is_reserved(name: str, plan: Plan) -> bool:
    """Whether nbgrader would take this file for a graded notebook, its time or its feedback page."""
    reserved = (TIMESTAMP_FILE, *(f"{notebook.name}.html".lower() for notebook in plan.notebooks))
    return any(part.endswith(".ipynb") or part in reserved for part in name.lower().split("/"))


def _notebook(planned: PlanNotebook, cells: Iterable[Cell], outputs: list[list[Output]]) -> dict[str, Any]:
    """A notebook's JSON. It has only the released text of tests, since feedback tools copy from here."""
    entries = [
        _cell_json(planned, cell, cell_outputs, number)
        for number, (cell, cell_outputs) in enumerate(zip(cells, outputs, strict=True), start=1)
    ]
    return {"nbformat": 4, "nbformat_minor": 5, "metadata": planned.metadata, "cells": entries}


def _cell_json(planned: PlanNotebook, cell: Cell, outputs: list[Output], number: int) -> dict[str, Any]:
    in_plan = None if cell.plan_index is None else planned.cells[cell.plan_index]
    entry: dict[str, Any] = {
        "id": f"cell-{number}",
        "cell_type": cell.cell_type,
        "source": cell.source,
        "metadata": dict(in_plan.metadata) if in_plan else {},
    }
    attachments = cell.attachments or (in_plan.attachments if in_plan else {})
    if cell.cell_type == "code":
        entry.update(execution_count=number, outputs=[for_formgrader(output) for output in outputs])
    elif cell.is_by_student(planned) and (cell.cell_type != "markdown" or not is_inert(cell.source)):
        entry.update(cell_type="markdown", source=fenced(cell.source))
    elif attachments:
        entry["attachments"] = attachments
    return entry
