"""An invented class, with model-written answers from the bank, as Canvas would hand it over."""

import csv
import io
import json
import random
import unicodedata
from collections.abc import Sequence
from typing import Any

from autograder.authoring.bank import Answer
from autograder.authoring.handout import notebook_text
from autograder.files import zip_bytes
from autograder.model import Plan, PlanNotebook

STUDENTS = (
    *("Quill, Ada", "Okafor, Ben", "Lindqvist, Carin", "Moreau, Désirée", "Tanabe, Eiji", "Haddad, Farah"),
    *("Novak, Goran", "Whitlock, Hana", "Petrenko, Ivan", "Núñez, Julia", "Mensah, Kofi", "Zhou, Lian"),
    *("Rao, Meera", "Brandt, Nils", "Adeyemi, Ola", "Ferreira, Paulo"),
)
_FIRST_ID = 48213
# Who, by position above, has which mishap. The first student gets everything right.
_RENAMED, _STRIPPED, _UNFINISHED, _BORROWER, _TRUNCATED, _ABSENT = 3, 6, 9, 12, 14, 15


def roster(assignments: Sequence[Plan]) -> str:
    text = io.StringIO()
    rows = csv.writer(text)
    titles = [f"{plan.assignment} ({5521 + number})" for number, plan in enumerate(assignments)]
    rows.writerow(["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles])
    rows.writerow(["Points Possible", "", "", "", "", *(f"{plan.max_score:g}" for plan in assignments)])
    for number, name in enumerate(STUDENTS):
        rows.writerow([name, _FIRST_ID + number, "", "", "Section 1", *[""] * len(assignments)])
    return text.getvalue()


def download(plan: Plan, bank: dict[str, list[Answer]]) -> bytes:
    files = {}
    for notebook in plan.notebooks:
        for number, answers in enumerate(_deal(notebook, bank)):
            name = unicodedata.normalize("NFKD", STUDENTS[number]).lower()
            slug = "".join(letter for letter in name if letter.isascii() and letter.isalpha())
            file = f"{notebook.name} (1).ipynb" if number == _RENAMED else f"{notebook.name}.ipynb"
            data = _filled(notebook, answers, strip_metadata=number == _STRIPPED)
            if number != _ABSENT:
                cut = len(data) // 2 if number == _TRUNCATED else None
                files[f"{slug}_{_FIRST_ID + number}_{9917001 + number}_{file}"] = data[:cut]
    return zip_bytes(files)


def _deal(notebook: PlanNotebook, bank: dict[str, list[Answer]]) -> list[dict[str, str]]:
    """Each student's answers. The bank lists common mistakes first, and big questions draw more of them."""
    shuffler = random.Random(notebook.name)
    total = sum(cell.points or 0 for cell in notebook.cells)
    students: list[dict[str, str]] = [{} for _ in STUDENTS]
    fallible = [n for n in range(1, len(STUDENTS)) if n not in (_UNFINISHED, _BORROWER, _TRUNCATED, _ABSENT)]
    borrowed = {}
    for question in notebook.questions:
        right, wrong, review = (
            [a.source for a in bank[question.key] if a.kind == k] for k in ("right", "wrong", "review")
        )
        for number, answers in enumerate(students if right else ()):
            answers[question.key] = right[number % len(right)]
        points = sum(cell.points or 0 for cell in notebook.cells if cell.question == question.key)
        mistakes = [*wrong[:4], *wrong[:1]] if points >= total / 5 else wrong[:2]
        for number, source in zip(shuffler.sample(fallible, len(mistakes)), mistakes, strict=True):
            students[number][question.key] = source
        if review:
            borrowed = {question.key: review[0]}
    students[_BORROWER] |= borrowed
    for question in notebook.questions[-2:]:
        students[_UNFINISHED].pop(question.key, None)
    return students


def _filled(planned: PlanNotebook, answers: dict[str, str], strip_metadata: bool) -> bytes:
    notebook: dict[str, Any] = json.loads(notebook_text(planned))
    for cell, entry in zip(planned.cells, notebook["cells"], strict=True):
        if entry["metadata"].get("nbgrader", {}).get("solution"):
            entry["source"] = answers.get(str(cell.question), cell.released)
        if strip_metadata:
            entry["metadata"] = {}
    return json.dumps(notebook, indent=1).encode()
