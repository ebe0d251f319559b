"""The notebooks in autograded/, which formgrader shows."""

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


def write_autograded(
    folder: Path, plan: Plan, sent: Submission, outcome: Outcome, at: datetime | None
) -> None:
    """Beside the notebooks go the files that the student handed in, and those that their code wrote."""
    theirs = {**sent.files, **outcome.files}
    files: dict[str, bytes | str] = {name: data for name, data in theirs.items() if _is_harmless(name, plan)}
    for planned in plan.notebooks if outcome.outputs else ():
        notebook = _notebook(planned, sent.notebooks[planned.name], outcome.outputs[planned.name])
        files[f"{planned.name}.ipynb"] = json.dumps(notebook, ensure_ascii=False)
        prose = "".join(cell.released for cell in planned.cells if cell.cell_type == "markdown")
        files |= {name: plan.files[name] for name in picture_names(prose, plan.files)}  # for formgrader
    if files and at:
        files[TIMESTAMP_FILE] = timestamp_text(at)
    remove_all_but(folder, files)
    for name, content in files.items():
        try:
            write_atomically(folder / name, content)
        except (OSError, ValueError) as error:
            # Not every name that the student chose can be had on every disk.
            if not _is_harmless(name, plan) or getattr(error, "errno", None) == errno.ENOSPC:
                raise


def _is_harmless(name: str, plan: Plan) -> bool:
    """nbgrader would take these for a graded notebook, its time or its feedback page."""
    ours = (TIMESTAMP_FILE, *(f"{notebook.name}.html".lower() for notebook in plan.notebooks))
    return not any(part.endswith(".ipynb") or part in ours for part in name.lower().split("/"))


def _notebook(planned: PlanNotebook, cells: Iterable[Cell], outputs: list[list[Output]]) -> dict[str, Any]:
    """With only the released text of tests, since feedback tools copy from here."""
    entries = []
    for number, (cell, cell_outputs) in enumerate(zip(cells, outputs, strict=True), start=1):
        given = None if cell.plan_index is None else planned.cells[cell.plan_index]
        entry: dict[str, Any] = {"id": f"cell-{number}", "cell_type": cell.cell_type, "source": cell.source}
        entry["metadata"] = dict(given.metadata) if given else {}
        if cell.cell_type == "code":
            entry.update(execution_count=number, outputs=list(map(for_formgrader, cell_outputs)))
        elif planned.is_by_student(cell) and (cell.cell_type != "markdown" or not is_inert(cell.source)):
            entry.update(cell_type="markdown", source=fenced(cell.source))
        elif attachments := cell.attachments or (given and given.attachments):
            entry["attachments"] = attachments
        entries.append(entry)
    return {"nbformat": 4, "nbformat_minor": 5, "metadata": planned.metadata, "cells": entries}


def is_inert(markdown: str) -> bool:
    return not _COULD_BE_ACTIVE.search(_ATTACHED_IMAGE.sub(" ", markdown))


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}"
