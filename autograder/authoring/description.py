"""Describing a notebook to its closing cell, in the terms of `in_notebook.readiness.handout`.

Students can read the description. So a name goes into it only if the hand-out shows that name too, and what
course.toml says of forbidden helpers and shared folders goes in only as digests.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from autograder.analysis.names import defined_names, has_code, identifiers
from autograder.analysis.statements import Code, free_names
from autograder.authoring.in_notebook.readiness import handout
from autograder.authoring.in_notebook.readiness.handout import Handout, HandoutCell, file_digest, text_digest
from autograder.course import CourseFolder
from autograder.course.notebook_files import GENERATED_ID
from autograder.files import digest
from autograder.intake.source_index import index_of
from autograder.model import Plan, PlanCell, PlanNotebook, Question, Role

_NUMBERED_LABEL = re.compile(r"\W*(?:[^\W\d]+\W+)?[^\W\d]*\W*\d")  # as in "Q2", "2." or "Bonus question 2"
_HEADING = re.compile(r"(?m)^#{1,6} +(.+)|^\*\*(.+?)\.?\*\*")  # or bold words at the start of a line
_FENCED_CODE = re.compile(r"(?s)```.*?```")


def describe_handout(
    course: CourseFolder, plan: Plan, notebook: PlanNotebook, files: Mapping[str, bytes]
) -> Handout:
    """Describe one notebook of a plan, which students get with `files` beside it."""
    cells = [cell for cell in notebook.cells if not cell.is_withheld]
    visible_names = identifiers("\n".join(cell.released for cell in cells))  # Any other is a secret.
    # A test's comment can match a name of the reference's by chance. Aligning tells those apart.
    asked_names = visible_names & index_of(notebook).answer_names
    questions = [_describe_question(question, cells, asked_names) for question in notebook.questions]
    return Handout(
        key=digest(plan.assignment, notebook.name),
        file_name=f"{notebook.name}.ipynb",
        other_notebooks=[f"{other.name}.ipynb" for other in plan.notebooks if other is not notebook],
        cells=[_describe_cell(cell, cells[:place]) for place, cell in enumerate(cells)],
        questions=[question for question in questions if question],
        written_stub=course.option("text_stub", "YOUR ANSWER HERE", "ClearSolutions"),
        files={name: file_digest(files[name]) for name in sorted(files)},
        editable=list(plan.editable),
        shared_folders=[text_digest(str(Path(folder))) for folder in plan.shared.folders],
        cell_seconds=plan.limits.seconds,
        total_seconds=plan.limits.submission_seconds,
        advice=list(_advice(course, plan, cells)),
    )


def _describe_cell(cell: PlanCell, cells_above: list[PlanCell]) -> HandoutCell:
    role = _role(cell)
    names_read = free_names(Code(cell.released).statements) if role == "check" else set()
    return HandoutCell(
        place=len(cells_above),
        role=role,
        source="" if role == "prose" else cell.released,
        digest=text_digest(cell.released),
        grade_id=cell.grade_id,
        cell_id=cell.cell_id,
        is_locked=cell.locked,
        # Without its hidden part, a test's last value is not its score.
        points=cell.points if role == "check" and cell.source.split() == cell.released.split() else None,
        may_write_to_stderr=cell.profile.writes_to_stderr,
        given_names=sorted(names_read & _given_names(cells_above)) if names_read else [],
    )


def _role(cell: PlanCell) -> handout.Role:
    is_code = cell.cell_type == "code"
    if cell.role is Role.ANSWER:
        return "coded answer" if is_code else "written answer"
    if cell.is_skipped or not is_code:
        return "prose"
    return "check" if cell.role is Role.TEST else "setup"


def _given_names(cells_above: list[PlanCell]) -> set[str]:
    """Return the names that locked setup cells have assigned so far, and that no answer was to change."""
    given: set[str] = set()
    for cell in cells_above:
        role = _role(cell)
        if role == "setup" and cell.locked:
            given.update(defined_names(cell.released, imports=False))
        elif role in ("setup", "coded answer"):
            given.difference_update(*(statement.touches for statement in Code(cell.source).statements))
    return given


def _describe_question(
    question: Question, cells: list[PlanCell], asked_names: set[str]
) -> handout.Question | None:
    """Describe a question, or return None if students see nothing of it."""
    places = [place for place, cell in enumerate(cells) if cell.question == question.key]
    if not places:
        return None
    checks = [place for place in places if cells[place].role is Role.TEST and has_code(cells[place].released)]
    first_place = places[0]
    first_role = cells[first_place].role
    if first_role is Role.TEST and not checks:
        return None

    names = [name for name in question.tested_names if name in asked_names]
    rules = question.review_if_uses
    return handout.Question(
        title=_title(question, names, cells[: first_place + 1]) or f"Cell {first_place + 1}",
        is_task=first_role is Role.TASK,
        answer=first_place if first_role is Role.ANSWER else None,
        checks=checks,
        names=names,
        forbidden=sorted({text_digest(rule) for rule in rules}),
        guarded_packages=sorted({text_digest(rule.partition(".")[0]) for rule in rules}),
    )


def _title(question: Question, names: list[str], cells_so_far: list[PlanCell]) -> str:
    """Make a title such as "Question 2 [spread]". An id that means nothing gives way to the tested names."""
    label = ", ".join(names) if GENERATED_ID.fullmatch(question.grade_id) else question.grade_id
    parts = []
    if heading := _last_heading(cells_so_far):
        parts.append(heading)
    if label:
        parts.append(f"[{label}]")
    return " ".join(parts)


def _last_heading(cells: list[PlanCell]) -> str:
    """Find the last heading that has a number, such as "Question 2", or else the last of all."""
    headings = []
    numbered = []
    for cell in cells:
        if cell.cell_type == "markdown" and cell.role is not Role.ANSWER:
            prose = _FENCED_CODE.sub("", cell.released)
            for heading, bold in _HEADING.findall(prose):
                headings.append(heading or bold)
                # Bold words are often only stressed, as in "p may be 0.5", so their number must come early.
                if re.search(r"\b\d", heading) or _NUMBERED_LABEL.match(bold):
                    numbered.append(heading or bold)
    candidates = numbered or headings
    return candidates[-1].replace("`", "").strip() if candidates else ""


def _advice(course: CourseFolder, plan: Plan, cells: list[PlanCell]) -> Iterator[str]:
    """Yield the lines that the closing cell prints last."""
    other_files = "".join(f" and {name}" for name in plan.editable)
    yield "To hand in:"
    yield "  1. Save, and run this cell again after any change. It checks only what is saved."
    yield "  2. In Colab, choose File > Download > Download .ipynb."
    yield f"  3. Hand in this .ipynb file{other_files}, not a PDF or a link."
    if len(plan.notebooks) > 1:
        yield f"  4. Do the same for each of the assignment's {len(plan.notebooks)} notebooks."
    yield ""
    if due := course.settings.due_of(plan.assignment):
        zone = course.settings.timezone
        if zone != "UTC":
            offset = due.isoformat()[-len("+00:00") :]
            zone += f" time, UTC{offset}"
        yield f"Due: {due:%A} {due.day} {due:%B %Y at %H:%M} ({zone})."
    each = _duration(plan.limits.seconds)
    total = _duration(plan.limits.submission_seconds)
    yield f"Time limit: in grading, each cell may run for {each}, and all of them for {total}."

    tests = [cell for cell in plan.cells if cell.role is Role.TEST]
    if tests:
        yield "The checks are locked. If your editor lets you change one, grading puts it back."
    if any(test.source != test.released for test in tests):
        yield "Grading runs hidden tests too, so passing a check does not promise the points."
    if any(cell.role is Role.ANSWER and cell.cell_type != "code" for cell in cells):
        yield "To edit a written answer, double-click it, type, and press Shift+Enter."


def _duration(seconds: float) -> str:
    if seconds >= 120 and seconds % 60 == 0:
        return f"{seconds / 60:g} minutes"
    return f"{seconds:g} seconds"
