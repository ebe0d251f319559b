"""From source notebooks to the plan, through nbgrader's own release steps."""

import copy
import json
import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from nbgrader.nbgraderformat import MetadataValidator, SchemaTooOldError
from traitlets.config import Config

from autograder.analysis.names import defined_names, has_code, identifiers
from autograder.course.folder import CourseFolder
from autograder.course.options import options_of
from autograder.course.source import Source, autotests_file, is_skipped, read_source
from autograder.errors import UserError
from autograder.model import Plan, PlanCell, PlanNotebook, Question, Role

# The steps of `nbgrader generate_assignment`, less the one that writes to the gradebook.
_FRAME_STEPS = (preprocessors.IncludeHeaderFooter, preprocessors.InstantiateTests)
_RELEASE_STEPS = (
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearOutput,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ComputeChecksums,
)

# nbgrader logs a cell's full text before it raises; we report the error ourselves.
_SILENT = logging.Logger("nbgrader", level=logging.CRITICAL)


def build_plan(course: CourseFolder, assignment: str, source: Source | None = None) -> Plan:
    source = source or read_source(course, assignment)
    several = len(source.notebooks) > 1
    notebooks = tuple(
        _plan_notebook(course, assignment, name, raw, f"{name}/" if several else "")
        for name, raw in source.notebooks.items()
    )
    keys = [question.key for notebook in notebooks for question in notebook.questions]
    if unknown := sorted(set(course.settings.of(assignment).questions) - set(keys)):
        raise UserError(
            f"{course.settings_file} has settings for the question {unknown[0]!r}, which {assignment} "
            f"does not have. Delete them, or use one of: {', '.join(keys)}."
        )
    plan = Plan(assignment, notebooks, source.files, course.limits(), course.settings.separates(assignment))
    return replace(
        plan,
        policies=course.policies,
        staff_files=source.staff_files,
        editable=course.editable(assignment),
        ignored=course.ignored,
        carry_forward=course.settings.carries_forward(assignment),
    )


def _plan_notebook(course: CourseFolder, assignment: str, name: str, raw: Any, prefix: str) -> PlanNotebook:
    folder = course.path("source", assignment)
    path = folder / f"{name}.ipynb"
    _require_python(raw, str(path))
    resources = {"nbgrader": {"assignment": assignment, "notebook": name}, "metadata": {"path": str(folder)}}
    try:
        full = _apply(_FRAME_STEPS, nbformat.v4.to_notebook_json(raw), course, resources)
        validator = MetadataValidator()
        validator.log = _SILENT
        validator.validate_nb(full)
        released = _apply(_RELEASE_STEPS, copy.deepcopy(full), course, resources)
    except Exception as error:
        cause = str(getattr(error, "message", error)).strip().partition("\n")[0]
        hint = " Run `nbgrader update` on it." if isinstance(error, SchemaTooOldError) else " Mend it."
        raise UserError(f"nbgrader cannot release {path}: {cause.rstrip('.')}.{hint}") from None

    cells = _with_questions(
        [_plan_cell(course, *pair) for pair in zip(full.cells, released.cells, strict=True)], prefix
    )
    ids = {cell.cell_id for cell in cells}
    if None in ids or len(ids) < len(cells):  # the notebook format wants all or none
        cells = [replace(cell, cell_id=None) for cell in cells]
    if course.option("add_missing_cells", False, "OverwriteCells"):
        cells = list(_withholding(cells))
    questions = _questions(cells, course, assignment)
    return PlanNotebook(name, tuple(cells), tuple(questions), _plain(released.metadata))


def _require_python(raw: dict[str, Any], path: str) -> None:
    metadata = raw.get("metadata", {})
    kernel = metadata.get("kernelspec", {})
    language = kernel.get("language") or metadata.get("language_info", {}).get("name") or "python"
    if not language.lower().startswith("python"):
        raise UserError(
            f"{path} uses the {language} kernel {kernel.get('name', '')!r}, and pokergrade runs only Python. "
            "Grade this assignment with `nbgrader autograde`."
        )


def _apply(steps: Iterable[Any], notebook: Any, course: CourseFolder, resources: Any) -> NotebookNode:
    for step in steps:
        # A copy, since nbgrader rewrites options as it reads them, which would change their digest.
        preprocessor = step(
            config=Config({step.__name__: options_of(course.config, step.__name__)}), log=_SILENT
        )
        # nbgrader looks for these files in the working directory, which it takes to be the course.
        for option in ("header", "footer"):
            if name := getattr(preprocessor, option, ""):
                setattr(preprocessor, option, str(course.root / name))
        if step is preprocessors.InstantiateTests:
            preprocessor.autotest_filename = str(autotests_file(course, resources["nbgrader"]["assignment"]))
        if preprocessor.enabled:
            notebook, resources = preprocessor.preprocess(notebook, resources)
    return notebook


def _plain(node: Any) -> dict[str, Any]:
    """Plain dicts, so that a process which unpickles the plan need not import nbformat."""
    return json.loads(json.dumps(node))


def _plan_cell(course: CourseFolder, full: NotebookNode, released: NotebookNode) -> PlanCell:
    if utils.is_task(full):
        role = Role.TASK
    elif utils.is_solution(full):
        role = Role.ANSWER
    else:
        role = Role.TEST if utils.is_grade(full) else Role.GIVEN
    marks, attached = full.metadata.get("nbgrader", {}), _plain(released.get("attachments", {}))
    return PlanCell(
        role,
        full.cell_type,
        full.source,
        released.source,
        cell_id=full.get("id"),
        grade_id=marks.get("grade_id"),
        points=float(marks["points"]) if utils.is_grade(full) or utils.is_task(full) else None,
        locked=bool(utils.is_locked(full)),
        metadata=_plain(released.metadata),
        # A picture that only the solution showed must not travel with the hand-out.
        attachments={name: data for name, data in attached.items() if name in unquote(released.source)},
        is_skipped=is_skipped(course, full),
    )


def _with_questions(cells: list[PlanCell], prefix: str) -> list[PlanCell]:
    """A test belongs to the last coded answer above it, or stands alone if there is none."""
    keyed, coded = [], None
    for cell in cells:
        key = None if cell.role is Role.GIVEN else f"{prefix}{cell.grade_id}"
        if cell.role is Role.ANSWER and cell.cell_type == "code":
            coded = key
        elif cell.role is Role.TEST:
            key = coded or key
        keyed.append(replace(cell, question=key))
    return keyed


def _withholding(cells: list[PlanCell]) -> Iterator[PlanCell]:
    """Stock nbgrader can put a test back only below another test or an answer."""
    above = Role.GIVEN
    for cell in cells:
        is_empty = cell.role is Role.TEST and cell.source != cell.released and not has_code(cell.released)
        yield replace(cell, is_withheld=is_empty and above in (Role.ANSWER, Role.TEST))
        above = cell.role if cell.grade_id or cell.cell_type == "code" else above


def _questions(cells: list[PlanCell], course: CourseFolder, assignment: str) -> Iterable[Question]:
    settings = course.settings.of(assignment)
    mentioned = identifiers("\n".join(cell.source for cell in cells if cell.role is Role.TEST))
    for key in dict.fromkeys(cell.question for cell in cells if cell.question):
        first = next(cell for cell in cells if cell.question == key)
        coded = first.role is Role.ANSWER and first.cell_type == "code"
        names = defined_names(first.source, imports=False) if coded else ()
        own_rule = settings.questions[key].review_if_uses if key in settings.questions else ()
        yield Question(
            key,
            first.grade_id or key,
            names,
            tested_names=tuple(name for name in names if name in mentioned),
            review_if_uses=(*course.settings.review_if_uses, *settings.review_if_uses, *own_rule),
        )
