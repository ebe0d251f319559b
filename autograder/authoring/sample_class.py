"""An invented class, with model-written answers from the bank, as Canvas would hand it over."""

import ast
import random
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.analysis.names import parse
from autograder.authoring.bank import Answer, read_bank
from autograder.authoring.handout import notebook_text
from autograder.course import CourseFolder, bundled_course
from autograder.course.plan import build_plan
from autograder.files import write_atomically, zip_bytes
from autograder.model import Plan, PlanNotebook, Role
from autograder.roster.spelling import squashed
from autograder.spreadsheets import csv_text

STUDENTS = (
    *("Quill, Ada", "Okafor, Ben", "Lindqvist, Carin", "Moreau, Désirée", "Tanabe, Eiji", "Haddad, Farah"),
    *("Novak, Goran", "Whitlock, Hana", "Petrenko, Ivan", "Núñez, Julia", "Mensah, Kofi", "Zhou, Lian"),
    *("Rao, Meera", "Brandt, Nils", "Adeyemi, Ola", "Ferreira, Paulo", "Sandoval, Quinn"),
)
_FIRST_ID = 48213
# Who, by position above, has which mishap. The first student gets everything right.
_RENAMED, _STRIPPED, _UNFINISHED, _BORROWER, _TRUNCATED, _ABSENT = 3, 6, 9, 12, 14, 15
_COPIED, _COPIER = 7, 16  # the planted pair, for `similar`


def write_downloads(course: CourseFolder, folder: Path) -> tuple[Path, dict[str, Path]]:
    """The gradebook, and the zip of each poker assignment."""
    plans = [build_plan(course, name) for name in CourseFolder.open(bundled_course()).assignments()]
    titles = [f"{plan.assignment} ({5521 + number})" for number, plan in enumerate(plans)]
    rows: list[list[Any]] = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles]]
    rows += [["Points Possible", "", "", "", "", *(plan.max_score for plan in plans)]]
    rows += [[name, n, "", "", "Section 1", *[""] * len(plans)] for n, name in enumerate(STUDENTS, _FIRST_ID)]
    write_atomically(roster := folder / "canvas-gradebook.csv", csv_text(rows))
    zips = {plan.assignment: folder / f"{plan.assignment}-submissions.zip" for plan in plans}
    for plan in plans:
        write_atomically(zips[plan.assignment], _download(plan, read_bank(course, plan)))
    return roster, zips


def _download(plan: Plan, bank: dict[str, list[Answer]]) -> bytes:
    files = {}
    for notebook in plan.notebooks:
        bare = replace(notebook, cells=tuple(replace(cell, metadata={}) for cell in notebook.cells))
        for number, answers in enumerate(_deal(notebook, bank)):
            if number == _ABSENT:
                continue
            file = f"{notebook.name} (1).ipynb" if number == _RENAMED else f"{notebook.name}.ipynb"
            data = notebook_text(bare if number == _STRIPPED else notebook, answers).encode()
            name = f"{squashed(STUDENTS[number])}_{_FIRST_ID + number}_{9917001 + number}_{file}"
            files[name] = data[: len(data) // 2] if number == _TRUNCATED else data
    return zip_bytes(files)


def _deal(notebook: PlanNotebook, bank: dict[str, list[Answer]]) -> list[dict[str, str]]:
    """Each student's answers. The bank lists common mistakes first, and big questions draw more of them."""
    shuffler = random.Random(notebook.name)
    total = sum(cell.points or 0 for cell in notebook.cells)
    students: list[dict[str, str]] = [{} for _ in STUDENTS]
    fallible = [n for n in range(1, _ABSENT) if n not in (_UNFINISHED, _BORROWER, _TRUNCATED)]
    borrowed = {}
    coded = {
        cell.question for cell in notebook.cells if cell.role is Role.ANSWER and cell.cell_type == "code"
    }
    for turn, question in enumerate(notebook.questions):
        right, wrong, review = (
            [a.source for a in bank[question.key] if a.kind == k] for k in ("right", "wrong", "review")
        )
        # Functions are dealt in another order each time, so that no two students agree throughout.
        shift = turn if right and right[0].startswith("def ") else 0
        for number, answers in enumerate(students if right else ()):
            answers[question.key] = right[(number + shift * (number // len(right))) % len(right)]
        points = sum(cell.points or 0 for cell in notebook.cells if cell.question == question.key)
        mistakes = [*wrong[:4], *wrong[:1]] if points >= total / 5 else wrong[:2]
        for number, source in zip(shuffler.sample(fallible, len(mistakes)), mistakes, strict=True):
            students[number][question.key] = source
        if review:
            borrowed = {question.key: review[0]}
    students[_BORROWER] |= borrowed
    for question in notebook.questions[-2:]:
        students[_UNFINISHED].pop(question.key, None)
    students[_COPIER] = {
        key: _disguised(text) if key in coded else text for key, text in students[_COPIED].items()
    }
    return students


def _disguised(source: str) -> str:
    """With other names for the functions' variables, a new layout and no comments."""
    if not (tree := parse(source)):
        return source
    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
        own = {name.id for name in names if isinstance(name.ctx, ast.Store)} - {"_"}
        own -= {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
        for name in names:
            name.id = f"my_{name.id}" if name.id in own else name.id
    return ast.unparse(tree)
