"""Making an assignment's plan from its source notebooks, through nbgrader's own release steps.

`release_steps` gives each notebook in two forms: the *full* one, and the *released* one, which has no
solutions, hidden tests or mark schemes. A `PlanCell` holds both texts of a cell.

Cells are then grouped into questions. An answer or a task starts one, and a test joins the last answer in
code above it. This module imports nbgrader, which is slow, so import it only where no cached plan will do.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from nbformat import NotebookNode
from nbgrader import utils

from autograder.analysis.names import defined_names, has_code, identifiers
from autograder.course.folder import CourseFolder
from autograder.course.notebook_files import GENERATED_ID
from autograder.course.prompts import read_prompts
from autograder.course.release_steps import run_release_steps
from autograder.course.source import Source, frame_cells, is_skipped, read_source
from autograder.course.stray_delimiters import DelimiterFinder
from autograder.course.texts.lines import lines_of_cells
from autograder.errors import UserError
from autograder.model import Plan, PlanCell, PlanNotebook, Question, Role, SharedData


def build_plan(course: CourseFolder, assignment: str, source: Source | None = None) -> Plan:
    """Make an assignment's plan, before any trial. Raises `UserError` for a source that nbgrader refuses."""
    source = source or read_source(course, assignment)
    notebooks = []
    for name, document in source.notebooks.items():
        # A grade id is unique only within its notebook.
        key_prefix = f"{name}/" if len(source.notebooks) > 1 else ""
        notebooks.append(_plan_notebook(course, assignment, name, document, key_prefix))
    _require_known_questions(course, assignment, notebooks)
    return Plan(
        assignment,
        tuple(notebooks),
        source.files,
        course.limits(),
        course.settings.separates(assignment),
        policies=course.policies,
        staff_files=source.staff_files,
        editable=course.editable(assignment),
        ignored=course.ignored,
        carry_forward=course.settings.carries_forward(assignment),
        shared=SharedData(_shared_folders(course, assignment)),
    )


def _shared_folders(course: CourseFolder, assignment: str) -> tuple[str, ...]:
    """The folders of `shared_data`. Whether they exist is for the machine that grades to say."""
    folders = course.settings.shared_folders(assignment)
    for folder in folders:
        if Path(folder).is_absolute() and Path(folder).resolve().is_relative_to(course.root):
            raise UserError(
                f"`shared_data` in {course.settings_file} names {folder}, which is in the course folder, and "
                "that stays closed to students' code. Move the data out, or put it beside the notebook."
            )
    return folders


def _require_known_questions(course: CourseFolder, assignment: str, notebooks: list[PlanNotebook]) -> None:
    keys = [question.key for notebook in notebooks for question in notebook.questions]
    if unknown := sorted(set(course.settings.of(assignment).questions) - set(keys)):
        raise UserError(
            f"{course.settings_file} has settings for the question {unknown[0]!r}, which {assignment} "
            f"does not have. Delete them, or use one of: {', '.join(keys)}."
        )


def _plan_notebook(
    course: CourseFolder, assignment: str, name: str, document: dict[str, Any], key_prefix: str
) -> PlanNotebook:
    lines = lines_of_cells(course, assignment, name)
    full, released = run_release_steps(course, assignment, name, document, lines)
    line_by_index = dict(enumerate(lines, start=len(frame_cells(course, "header"))))
    cells = []
    for index, (full_cell, released_cell) in enumerate(zip(full.cells, released.cells, strict=True)):
        cells.append(replace(_plan_cell(course, full_cell, released_cell), line=line_by_index.get(index)))
    cells = list(_with_question_keys(cells, key_prefix))

    cell_ids = {cell.cell_id for cell in cells}
    if None in cell_ids or len(cell_ids) < len(cells):  # The format wants unique ids for all or none.
        cells = [replace(cell, cell_id=None) for cell in cells]
    if course.option("add_missing_cells", False, "OverwriteCells"):
        cells = list(_with_withheld_tests(cells))

    questions = _questions(cells, course, assignment, name if key_prefix else "")
    return PlanNotebook(name, tuple(cells), tuple(questions), _as_plain_dict(released.metadata))


def _as_plain_dict(node: Any) -> dict[str, Any]:
    """Copy a `NotebookNode` as dicts, so that a process which unpickles the plan need not import nbformat."""
    return json.loads(json.dumps(node))


# Cells and questions


def _role_of(cell: NotebookNode) -> Role:
    if utils.is_task(cell):
        return Role.TASK
    if utils.is_solution(cell):
        return Role.ANSWER
    return Role.TEST if utils.is_grade(cell) else Role.GIVEN


def _plan_cell(course: CourseFolder, full: NotebookNode, released: NotebookNode) -> PlanCell:
    nbgrader_metadata = full.metadata.get("nbgrader", {})
    has_points = utils.is_grade(full) or utils.is_task(full)
    # A picture that only the solution showed must not travel with the hand-out.
    attachments = _as_plain_dict(released.get("attachments", {}))
    shown_attachments = {name: data for name, data in attachments.items() if name in unquote(released.source)}
    return PlanCell(
        _role_of(full),
        full.cell_type,
        full.source,
        released.source,
        cell_id=full.get("id"),
        grade_id=nbgrader_metadata.get("grade_id"),
        points=float(nbgrader_metadata["points"]) if has_points else None,
        locked=bool(utils.is_locked(full)),
        metadata=_as_plain_dict(released.metadata),
        attachments=shown_attachments,
        is_skipped=is_skipped(course, full),
    )


def _is_code_answer(cell: PlanCell) -> bool:
    return cell.role is Role.ANSWER and cell.cell_type == "code"


def _with_question_keys(cells: list[PlanCell], key_prefix: str) -> Iterator[PlanCell]:
    """Give each cell its question. A test joins the last answer in code above it, or else stands alone."""
    last_code_answer = None
    for cell in cells:
        key = None if cell.role is Role.GIVEN else f"{key_prefix}{cell.grade_id}"
        if _is_code_answer(cell):
            last_code_answer = key
        elif cell.role is Role.TEST and last_code_answer:
            key = last_code_answer
        yield replace(cell, question=key)


def _with_withheld_tests(cells: list[PlanCell]) -> Iterator[PlanCell]:
    """Mark the wholly hidden tests that the hand-out can leave out.

    Stock nbgrader must be able to put each back, which it can do only below another test or an answer.
    """
    role_above = Role.GIVEN
    for cell in cells:
        has_hidden_part = cell.role is Role.TEST and cell.source != cell.released
        is_wholly_hidden = has_hidden_part and not has_code(cell.released)
        yield replace(cell, is_withheld=is_wholly_hidden and role_above in (Role.ANSWER, Role.TEST))
        if cell.grade_id or cell.cell_type == "code":  # Plain prose in between does not matter.
            role_above = cell.role


def _without_doubtful_prose(course: CourseFolder, cells: list[PlanCell]) -> list[PlanCell]:
    """Empty the Markdown that has a misspelt delimiter, and so may still hold a solution or a mark scheme.

    `release` refuses such a cell, but it may have been edited since, and `grade` must not pass it on.
    """
    finder = DelimiterFinder(course)
    return [
        replace(cell, released="")
        if cell.cell_type == "markdown" and finder.stray_in_cell(cell.source)
        else cell
        for cell in cells
    ]


def _questions(
    cells: list[PlanCell], course: CourseFolder, assignment: str, notebook: str
) -> Iterator[Question]:
    """Describe one notebook's questions. Its name is `notebook`, which is empty if it is the only one."""
    prompts = read_prompts(_without_doubtful_prose(course, cells))
    settings = course.settings.of(assignment)
    names_in_tests = identifiers("\n".join(cell.source for cell in cells if cell.role is Role.TEST))
    first_cells: dict[str, PlanCell] = {}
    for cell in cells:
        if cell.question:
            first_cells.setdefault(cell.question, cell)

    for position, (key, first) in enumerate(first_cells.items(), start=1):
        names = defined_names(first.source, imports=False) if _is_code_answer(first) else ()
        review_if_uses = course.settings.review_if_uses + settings.review_if_uses
        if key in settings.questions:
            review_if_uses += settings.questions[key].review_if_uses
        tested_names = tuple(name for name in names if name in names_in_tests)
        heading = prompts[key].heading
        if not heading and GENERATED_ID.fullmatch(str(first.grade_id)):
            heading = f"Question {position}: {', '.join(tested_names)}".removesuffix(": ")
        yield Question(
            key,
            first.grade_id or key,
            names,
            tested_names=tested_names,
            review_if_uses=review_if_uses,
            heading=f"{notebook}, {heading}" if notebook and heading else heading,
            prompt=prompts[key].text,
            attachments=prompts[key].attachments,
        )
