"""The questions that a person marks, and what that person needs to see of each answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from autograder.analysis.names import identifiers
from autograder.course import CourseFolder
from autograder.course.scheme import Scheme, read_scheme
from autograder.files import digest
from autograder.model import Plan, PlanCell, PlanNotebook, Role
from autograder.store.records import CellKey
from autograder.store.work import GradedCell, Work, whole_answer
from autograder.views.pictures import named_pictures

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")  # in memory, as a plot's text shows it
_LOOKS_BACK = re.compile(
    r"(?i)\b(above|previous|earlier|your answers? (to|in|from)|(part|question) \(?\w\)?\W)"
)


@dataclass(frozen=True)
class HandQuestion:
    key: str
    cell: CellKey
    points: float
    prompt: tuple[str, ...]  # the Markdown that leads up to it, the question itself last
    pictures: dict[str, Any]  # of the prompt
    scheme: Scheme
    cell_type: str
    leans_on: frozenset[str]  # the grade_ids of the answers that it speaks of


@dataclass(frozen=True)
class Reading:
    """All that a mark rests on. Two students with the same `identity` deserve the same mark."""

    answer: list[GradedCell]
    leaned_on: list[GradedCell]

    @property
    def identity(self) -> str:
        return digest(list(map(_essence, self.answer)), list(map(_essence, self.leaned_on)))


def hand_questions(course: CourseFolder, plan: Plan) -> dict[str, HandQuestion]:
    return {one.key: one for notebook in plan.notebooks for one in _questions_in(course, plan, notebook)}


def _questions_in(course: CourseFolder, plan: Plan, notebook: PlanNotebook) -> Iterator[HandQuestion]:
    lead: list[PlanCell] = []
    previous = ""
    for cell in notebook.cells:
        if cell.role is Role.TASK or (cell.role is Role.GIVEN and cell.cell_type == "markdown"):
            lead.append(cell)
        if cell.role in (Role.ANSWER, Role.TASK) and cell.points is not None:
            scheme, text = read_scheme(course, cell), "\n".join(given.released for given in lead)
            quoted = identifiers(" ".join(re.findall("`([^`]+)`", f"{text} {scheme.text}")))
            named = {q.grade_id for q in notebook.questions if quoted.intersection(q.tested_names or q.names)}
            body = (
                lead[-1].released.lstrip("#* ").removeprefix("Question").removeprefix("Part") if lead else ""
            )
            pictures = {name: data for given in lead for name, data in given.attachments.items()}
            yield HandQuestion(
                str(cell.question),
                (notebook.name, str(cell.grade_id)),
                cell.points,
                tuple(given.released for given in lead),
                pictures | named_pictures(text, plan.files),
                scheme,
                cell.cell_type,
                frozenset(named | ({previous} if _LOOKS_BACK.search(body) else set())),
            )
        if cell.role is not Role.GIVEN:
            lead, previous = [], str(cell.grade_id) if cell.role is Role.ANSWER else previous


def reading_of(question: HandQuestion, work: Work) -> Reading:
    """It leans on the answers that it speaks of, the last coded one, and what was run or added since."""
    cells = work.notebooks.get(question.cell[0], [])
    ids = [cell.marks.get("grade_id") for cell in cells]
    if question.cell[1] not in ids:
        return Reading([], [])
    at = ids.index(question.cell[1])
    answer = whole_answer(cells, at)
    coded = [n for n, cell in enumerate(cells[:at]) if cell.role is Role.ANSWER and cell.cell_type == "code"]
    if cells[at].role is Role.TASK and not answer:  # it is about the whole notebook
        return Reading([], [cell for cell in cells if cell.source.strip()])

    def is_leaned_on(n: int) -> bool:
        is_written = cells[n].role is Role.ANSWER and n not in coded
        return ids[n] in question.leans_on or (n >= max(coded, default=0) and not is_written)

    return Reading(answer, [cells[n] for n in range(at) if cells[n].source.strip() and is_leaned_on(n)])


def _essence(cell: GradedCell) -> tuple[object, ...]:
    text = [line.rstrip() for line in cell.source.strip().splitlines()]
    outputs = [_ADDRESS.sub("", repr({**output, "execution_count": None})) for output in cell.outputs]
    return cell.cell_type, text, outputs, cell.all_pictures
