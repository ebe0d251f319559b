"""The notebooks in autograded/, which formgrader shows and feedback is made from."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.files import digest
from autograder.model import Cell, Output, PlanNotebook, Role

Notebook = dict[str, Any]

_ATTACHED_IMAGE = re.compile(r"!\[[\w .-]*\]\(attachment:[\w.-]+\)")
# Formgrader passes HTML in Markdown through untouched. Links and some TeX commands can run code too.
_COULD_BE_ACTIVE = re.compile(
    r"<[A-Za-z/!?]|\]\s*[(:]|&#|\\(href|url|require|style|class|cssId|unicode|def|newc)"
)


def build_notebook(planned: PlanNotebook, cells: Iterable[Cell], outputs: list[list[Output]]) -> Notebook:
    """With only the released text of tests, since feedback tools copy from here."""
    entries = []
    for number, (cell, cell_outputs) in enumerate(zip(cells, outputs, strict=True), start=1):
        given = None if cell.plan_index is None else planned.cells[cell.plan_index]
        entry: dict[str, Any] = {"id": f"cell-{number}", "cell_type": cell.cell_type, "source": cell.source}
        entry["metadata"] = dict(given.metadata) if given else {}
        if by_student := planned.is_by_student(cell):
            entry["metadata"]["pokergrade"] = {"own": cell.role is not Role.ANSWER}
        if cell.cell_type == "code":
            entry.update(execution_count=number, outputs=cell_outputs)
        elif by_student and (cell.cell_type != "markdown" or _is_risky(cell.source)):
            entry["metadata"]["pokergrade"]["source"] = cell.source
            entry.update(cell_type="markdown", source=_fenced(cell.source))
        elif attachments := cell.attachments or (given and given.attachments):
            entry["attachments"] = attachments
        entries.append(entry)
    return {"nbformat": 4, "nbformat_minor": 5, "metadata": planned.metadata, "cells": entries}


def _is_risky(markdown: str) -> bool:
    return _COULD_BE_ACTIVE.search(_ATTACHED_IMAGE.sub(" ", markdown)) is not None


def _fenced(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{text}\n{fence}"


def read_notebooks(folder: Path) -> dict[str, Notebook]:
    """Those that can be read, whether we wrote them or stock nbgrader did."""
    notebooks = {}
    for path in sorted(folder.glob("*.ipynb")):
        try:
            notebooks[path.stem] = {"cells": list(json.loads(path.read_bytes())["cells"])}
        except (OSError, ValueError, LookupError, TypeError):
            continue
    return notebooks


@dataclass(frozen=True)
class Work:
    """A cell that the student wrote."""

    is_code: bool
    source: str
    outputs: list[Output]
    is_answer: bool


def _role(cell: dict[str, Any]) -> tuple[Role, str]:
    marks = cell["metadata"].get("nbgrader", {})
    for flag, role in (("task", Role.TASK), ("solution", Role.ANSWER), ("grade", Role.TEST)):
        if marks.get(flag):
            return role, marks["grade_id"]
    return Role.OWN if cell["metadata"].get("pokergrade", {}).get("own") else Role.GIVEN, ""


def _source(cell: dict[str, Any]) -> str:
    return "".join(cell["metadata"].get("pokergrade", {}).get("source", cell["source"]))


def work_by_question(notebook: Notebook) -> dict[str, list[Work]]:
    """Each answer, by grade_id, with the student's own cells near it. Never a test or a setup cell."""
    found: dict[str, list[Work]] = {}
    current: list[Work] = []
    waiting: list[Work] = []
    question_is_open = False
    for cell in notebook["cells"]:
        role, grade_id = _role(cell)
        work = Work(cell["cell_type"] == "code", _source(cell), cell.get("outputs", []), role is Role.ANSWER)
        if role in (Role.ANSWER, Role.TASK):
            current = found[grade_id] = [*waiting, *([work] if role is Role.ANSWER else [])]
            waiting, question_is_open = [], True
        elif role is Role.OWN and work.source.strip():
            (current if question_is_open else waiting).append(work)
        elif role is Role.GIVEN:
            question_is_open = False
    current += waiting
    return found


def answer_digests(notebook: Notebook) -> dict[str, str]:
    """For each cell that can be marked by hand, a digest of what the mark is about."""
    cells = [(*_role(cell), " ".join(_source(cell).split())) for cell in notebook["cells"]]
    everything = [text for role, _, text in cells if role is Role.ANSWER]
    digests, coded = {}, digest(everything)
    for index, (role, grade_id, text) in enumerate(cells):
        cell = notebook["cells"][index]
        if role is Role.ANSWER and cell["cell_type"] == "code":
            coded = digests[grade_id] = digest([line.rstrip() for line in _source(cell).strip().splitlines()])
        elif role is Role.ANSWER:
            digests[grade_id] = digest(text)
        elif role is Role.TEST:
            digests[grade_id] = coded
        elif role is Role.TASK:
            digests[grade_id] = digest(_task_work(notebook["cells"][index + 1 :]) or everything)
    return digests


def _task_work(following: list[dict[str, Any]]) -> list[str]:
    """A task has no answer cell of its own: its work is what stands below it, up to the next score box."""
    work = []
    for cell in following:
        marks = cell["metadata"].get("nbgrader", {})
        if marks.get("grade") or marks.get("task"):
            break
        if not marks.get("locked") and (text := " ".join(_source(cell).split())):
            work.append(text)
    return work
