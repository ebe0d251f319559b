"""The questions that a person marks, and what that person needs to see of each answer.

A written answer seldom stands alone. "It levels off" is right or wrong depending on the plot above it. So a
marker sees an answer with its context, and two answers count as identical only if their contexts are too.
The context is the last coded answer above it, all that was run or added since, and any answer that the
question speaks of: by quoting a name that it defines, or by words such as "your previous answer".
"""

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

_MEMORY_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")  # as a plot's text shows it
_REFERS_BACK = re.compile(
    r"(?i)\b(above|previous|earlier|your answers? (to|in|from)|(part|question) \(?\w\)?\W)"
)


@dataclass(frozen=True)
class ManualQuestion:
    """A question that is marked by hand: an answer cell with points of its own, or a task."""

    key: str
    heading: str  # its number and title in the hand-out, if it has any
    cell: CellKey
    points: float
    prompt: tuple[str, ...]  # the Markdown that leads up to it, the question itself last
    pictures: dict[str, Any]  # of the prompt
    scheme: Scheme
    cell_type: str
    refers_to: frozenset[str]  # the grade_ids of the answers that it speaks of


@dataclass(frozen=True)
class AnswerView:
    """One student's answer with its context: all that a mark rests on."""

    answer: list[GradedCell]
    context: list[GradedCell]

    @property
    def identity(self) -> str:
        """A digest of the view. Two students with the same one deserve the same mark."""
        return digest(
            [_comparable(cell) for cell in self.answer], [_comparable(cell) for cell in self.context]
        )

    @property
    def words(self) -> str:
        """A digest of the answer without its context."""
        return digest([_comparable(cell) for cell in self.answer])


def manual_questions(course: CourseFolder, plan: Plan) -> dict[str, ManualQuestion]:
    """The plan's questions that are marked by hand, by key and in order."""
    questions = {}
    for notebook in plan.notebooks:
        for question in _questions_in(course, plan, notebook):
            questions[question.key] = question
    return questions


def _questions_in(course: CourseFolder, plan: Plan, notebook: PlanNotebook) -> Iterator[ManualQuestion]:
    prompt: list[PlanCell] = []
    previous_answer = ""
    headings = {question.key: question.heading for question in notebook.questions}
    for cell in notebook.cells:
        if cell.role is Role.TASK or (cell.role is Role.GIVEN and cell.cell_type == "markdown"):
            prompt.append(cell)
        if cell.is_marked_by_hand:
            assert cell.points is not None
            scheme = read_scheme(course, cell)
            texts = tuple(given.released for given in prompt)
            yield ManualQuestion(
                key=str(cell.question),
                heading=headings[str(cell.question)],
                cell=(notebook.name, str(cell.grade_id)),
                points=cell.points,
                prompt=texts,
                pictures=_pictures_in(prompt, plan),
                scheme=scheme,
                cell_type=cell.cell_type,
                refers_to=_answers_referred_to(notebook, texts, scheme, previous_answer),
            )
        if cell.role is not Role.GIVEN:
            prompt = []
        if cell.role is Role.ANSWER:
            previous_answer = str(cell.grade_id)


def _pictures_in(prompt: list[PlanCell], plan: Plan) -> dict[str, Any]:
    """The prompt's attachments, and the hand-out's picture files that it names."""
    pictures: dict[str, Any] = {}
    for cell in prompt:
        pictures.update(cell.attachments)
    return pictures | named_pictures("\n".join(cell.released for cell in prompt), plan.files)


def _answers_referred_to(
    notebook: PlanNotebook, prompt: tuple[str, ...], scheme: Scheme, previous_answer: str
) -> frozenset[str]:
    """The grade_ids of the answers that a question's prompt or mark scheme speaks of."""
    text = "\n".join(prompt) + " " + scheme.text
    quoted_names = identifiers(" ".join(re.findall("`([^`]+)`", text)))
    grade_ids = set()
    for question in notebook.questions:
        if quoted_names.intersection(question.answer_names):
            grade_ids.add(question.grade_id)
    if prompt:
        # The question's own heading, such as "Question 3.", refers to nothing.
        body = prompt[-1].lstrip("#* ").removeprefix("Question").removeprefix("Part")
        if _REFERS_BACK.search(body):
            grade_ids.add(previous_answer)
    return frozenset(grade_ids)


def answer_view(question: ManualQuestion, work: Work) -> AnswerView:
    """What a marker sees of one student's answer. It is empty if the work has no such cell."""
    notebook, grade_id = question.cell
    cells = work.notebooks.get(notebook, [])
    position = next((index for index, cell in enumerate(cells) if cell.grade_id == grade_id), None)
    if position is None:
        return AnswerView([], [])
    answer = whole_answer(cells, position)
    if cells[position].role is Role.TASK and not answer:  # the task is about the whole notebook
        return AnswerView([], [cell for cell in cells if cell.source.strip()])
    return AnswerView(answer, _context(question, cells[:position]))


def _context(question: ManualQuestion, above: list[GradedCell]) -> list[GradedCell]:
    """Those of the cells `above` an answer that it may rest on."""
    last_coded_answer = 0
    for index, cell in enumerate(above):
        if cell.role is Role.ANSWER and cell.cell_type == "code":
            last_coded_answer = index

    context = []
    for index, cell in enumerate(above):
        is_referred_to = bool(cell.grade_id) and cell.grade_id in question.refers_to
        is_written_answer = cell.role is Role.ANSWER and cell.cell_type != "code"
        is_recent = index >= last_coded_answer and not is_written_answer
        if cell.source.strip() and (is_referred_to or is_recent):
            context.append(cell)
    return context


def _comparable(cell: GradedCell) -> tuple[object, ...]:
    """A cell without what can differ between two runs of the same work."""
    lines = [line.rstrip() for line in cell.source.strip().splitlines()]
    outputs = [_MEMORY_ADDRESS.sub("", repr({**output, "execution_count": None})) for output in cell.outputs]
    return cell.cell_type, lines, outputs, cell.all_pictures
