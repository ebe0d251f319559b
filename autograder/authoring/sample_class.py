"""The demo's invented class, with model-written answers from the bank, as Canvas would hand it over.

Some students get a mix of right and wrong answers, and most show one thing that grading must cope with.
Nothing is left to chance, so the demo's grades are the same on every run.
"""

import ast
import random
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.analysis.names import assigned_names, parameter_names
from autograder.analysis.parsing import parse
from autograder.authoring.bank import Answer, AnswerKind, Bank, read_bank
from autograder.authoring.handout import notebook_text
from autograder.course import CourseFolder, bundled_course
from autograder.course.plan import build_plan
from autograder.files import write_atomically, zip_bytes
from autograder.model import Plan, PlanNotebook, Role
from autograder.roster.spelling import squashed
from autograder.spreadsheets import csv_text

Answers = dict[str, str]  # one student's, by question

STUDENTS = (
    "Quill, Ada",
    "Okafor, Ben",
    "Lindqvist, Carin",
    "Moreau, Désirée",
    "Tanabe, Eiji",
    "Núñez, Julia",
    "Novak, Goran",
    "Whitlock, Hana",
    "Rao, Meera",
    "Adeyemi, Ola",
    "Ferreira, Paulo",
    "Sandoval, Quinn",
)
_USUAL_STYLES = 4  # The bank lists these right answers first. Its rarer ones take long to grade.
_FIRST_USER_ID = 48213
_FIRST_ASSIGNMENT_ID = 5521
_FIRST_ATTACHMENT_ID = 9917001

# The students who stand out, by their position above.
_PERFECT = 0
_RENAMED_FILE = 3
_UNFINISHED = 5
_LOST_METADATA = 6
_COPIED_FROM = 7  # with _COPIER, the pair that `similar` is to find
_NEEDS_REVIEW = 8
_TRUNCATED_FILE = 9
_ABSENT = 10
_COPIER = 11
_DEALT_NO_MISTAKES = (_PERFECT, _UNFINISHED, _NEEDS_REVIEW, _TRUNCATED_FILE, _ABSENT, _COPIER)


def write_downloads(course: CourseFolder, folder: Path) -> tuple[Path, dict[str, Path]]:
    """Write the gradebook and a zip for each poker assignment into `folder`, and return their paths."""
    plans = [build_plan(course, name) for name in CourseFolder.open(bundled_course()).assignments()]
    gradebook = folder / "canvas-gradebook.csv"
    write_atomically(gradebook, csv_text(_gradebook(plans)))
    zips = {}
    for plan in plans:
        zips[plan.assignment] = folder / f"{plan.assignment}-submissions.zip"
        write_atomically(zips[plan.assignment], _download(plan, read_bank(course, plan)))
    return gradebook, zips


def _gradebook(plans: list[Plan]) -> list[list[Any]]:
    titles = [f"{plan.assignment} ({number})" for number, plan in enumerate(plans, _FIRST_ASSIGNMENT_ID)]
    max_scores = [plan.max_score for plan in plans]
    no_grades = [""] * len(plans)
    rows: list[list[Any]] = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles],
        ["Points Possible", "", "", "", "", *max_scores],
    ]
    for user_id, name in enumerate(STUDENTS, _FIRST_USER_ID):
        rows.append([name, user_id, "", "", "Section 1", *no_grades])
    return rows


def _download(plan: Plan, bank: Bank) -> bytes:
    """Make the zip of one assignment's submissions."""
    files = {}
    for notebook in plan.notebooks:
        for student, answers in enumerate(_deal(notebook, bank)):
            if student != _ABSENT:
                files[_file_name(student, notebook)] = _file_content(student, notebook, answers)
    return zip_bytes(files)


def _file_name(student: int, notebook: PlanNotebook) -> str:
    stem = f"{notebook.name} (1)" if student == _RENAMED_FILE else notebook.name
    name = squashed(STUDENTS[student])
    return f"{name}_{_FIRST_USER_ID + student}_{_FIRST_ATTACHMENT_ID + student}_{stem}.ipynb"


def _file_content(student: int, notebook: PlanNotebook, answers: Answers) -> bytes:
    if student == _LOST_METADATA:
        notebook = replace(notebook, cells=tuple(replace(cell, metadata={}) for cell in notebook.cells))
    data = notebook_text(notebook, answers).encode()
    return data[: len(data) // 2] if student == _TRUNCATED_FILE else data


def _deal(notebook: PlanNotebook, bank: Bank) -> list[Answers]:
    """Give each student their answers: right ones first, and then mistakes on some of the questions."""
    shuffler = random.Random(notebook.name)
    biggest = _biggest_question(notebook)
    dealt: list[Answers] = [{} for _ in STUDENTS]
    answer_for_review: Answers = {}  # to the last question that has one
    for position, question in enumerate(notebook.questions):
        key = question.key
        right = _sources(bank[key], AnswerKind.RIGHT)[:_USUAL_STYLES]
        if right:
            for student, answers in enumerate(dealt):
                answers[key] = _right_answer(right, student, position)
        if key == biggest or position % 2:
            wrong = _sources(bank[key], AnswerKind.WRONG)
            for student, mistake in _mistakes(wrong, key == biggest, shuffler).items():
                dealt[student][key] = mistake
        for_review = _sources(bank[key], AnswerKind.REVIEW)
        if for_review:
            answer_for_review = {key: for_review[0]}

    dealt[_NEEDS_REVIEW] |= answer_for_review
    for question in notebook.questions[-2:]:
        dealt[_UNFINISHED].pop(question.key, None)
    dealt[_COPIER] = _disguised_copy(notebook, dealt[_COPIED_FROM])
    return dealt


def _sources(answers: list[Answer], kind: AnswerKind) -> list[str]:
    return [answer.source for answer in answers if answer.kind is kind]


def _right_answer(right: list[str], student: int, question_position: int) -> str:
    """Deal the right answers round the class.

    Each round of functions starts further on for each question, so that no two students agree throughout.
    """
    shift = question_position if right[0].startswith("def ") else 0
    round_number = student // len(right)
    return right[(student + shift * round_number) % len(right)]


def _biggest_question(notebook: PlanNotebook) -> str:
    def points(key: str) -> float:
        return sum(cell.points or 0 for cell in notebook.cells if cell.question == key)

    return max((question.key for question in notebook.questions), key=points)


def _mistakes(wrong: list[str], is_biggest: bool, shuffler: random.Random) -> dict[int, str]:
    """Choose who makes which of a question's mistakes. The bank lists common ones first."""
    may_err = [student for student in range(len(STUDENTS)) if student not in _DEALT_NO_MISTAKES]
    if not is_biggest:
        return {shuffler.choice(may_err): mistake for mistake in wrong[:1]}
    # The commonest is made twice and then copied, so that the report has a mistake for the class to discuss.
    others = shuffler.sample([student for student in may_err if student != _COPIED_FROM], 2)
    return dict(zip([_COPIED_FROM, *others], wrong[:1] + wrong[:2], strict=False))


def _disguised_copy(notebook: PlanNotebook, answers: Answers) -> Answers:
    code_questions = {
        cell.question for cell in notebook.cells if cell.role is Role.ANSWER and cell.cell_type == "code"
    }
    return {key: _disguised(text) if key in code_questions else text for key, text in answers.items()}


def _disguised(source: str) -> str:
    """Rewrite code as a copier would: other names for functions' variables, a new layout and no comments."""
    tree = parse(source)
    if not tree:
        return source
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef):
            _rename_variables(statement)
    return ast.unparse(tree)


def _rename_variables(function: ast.FunctionDef) -> None:
    variables = set(assigned_names(function)) - parameter_names(function) - {"_"}
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and node.id in variables:
            node.id = f"my_{node.id}"
