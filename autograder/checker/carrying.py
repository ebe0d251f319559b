"""Carrying forward: a question that leans on an earlier wrong function runs again with the reference's."""

import ast
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from autograder.analysis.names import FUNCTIONS, defined_names
from autograder.analysis.statements import Code, code_of, needed_for
from autograder.checker.cutting import cut_to
from autograder.checker.isolated.replacements import Replacements
from autograder.checker.job import Job
from autograder.checker.notebook_run import NotebookRun
from autograder.intake.outline import outline_of
from autograder.model import Cell, Part, PlanNotebook, QuestionResult, Role, Submission, Verdict
from autograder.notes import CARRIED, Audience, Notes

_SENTENCES = re.compile(r"(?s)(?:^\s*|[.?!]\s+)([A-Z`].* .*)")
_FAILS = {Verdict.ERROR: "Your code stops with an error", Verdict.TIMEOUT: "Your code takes too long"}


@dataclass(frozen=True)
class Slip:
    """Functions that a question got wrong or left blank."""

    question: str
    names: tuple[str, ...]
    end: int  # the place in the plan of that question's last cell


Rerun = Callable[[Job, Sequence[Slip]], NotebookRun]


def carry_forward(job: Job, first: NotebookRun, rerun: Rerun, notes: Notes) -> list[QuestionResult]:
    """Each question's better result."""
    notebook, results = first.notebook, {question.key: question for question in first.questions()}
    cells = job.submission.notebooks[notebook.name]
    lost = [key for key, result in results.items() if _is_wrong(result)]
    pending = {key: _slips(notebook, cells, key, lost) for key in lost[1:] if not results[key].blank}
    while pending:
        # What an earlier rerun has proved right stays the student's. Questions with the same slips share one.
        still_wrong = {
            key: [slip for slip in slips if _is_wrong(results[slip.question])]
            for key, slips in pending.items()
        }
        slips = next(iter(still_wrong.values()))
        keys = [key for key in still_wrong if still_wrong[key] == slips]
        pending = {key: found for key, found in still_wrong.items() if key not in keys}
        if slips:
            again = rerun(_cut(job, notebook, keys), slips)
            for second in (question for question in again.questions() if question.key in keys):
                results[second.key] = _better(results[second.key], second, slips, notebook, notes)
            _pass_on_doubts(again.notes, keys, results, notes)
    return list(results.values())


def _is_wrong(question: QuestionResult) -> bool:
    return question.verdict is Verdict.BLANK or question.lost_points


def _end(notebook: PlanNotebook, question: str) -> int:
    return max(index for index, cell in enumerate(notebook.cells) if cell.question == question)


def _slips(notebook: PlanNotebook, cells: Sequence[Cell], question: str, lost: Collection[str]) -> list[Slip]:
    end, answers = _end(notebook, question), outline_of(notebook).answers
    own = next((slot for slot in answers if slot.cell.question == question and slot.is_code), None)
    if own is None:
        return []
    code = [c for c in _up_to(cells, end) if c.cell_type == "code" and c.role is not Role.TEST]
    start = next((at for at, cell in enumerate(code) if cell.plan_index == own.index), len(code))
    answer = [cell for cell in code[start:] if cell.plan_index in (own.index, None)]  # which may go on below
    roots = [statement for cell in answer for statement in code_of(cell.to_run).statements]
    statements = [statement for cell in code for statement in code_of(cell.to_run).statements]
    roots += needed_for(statements, own.names.union(*(statement.uses for statement in roots)))
    used, slips = {name for statement in roots for name in statement.uses}, []
    for slot in (slot for slot in answers if slot.index < own.index and slot.cell.question in lost):
        later = (c for c in notebook.cells[slot.index + 1 : end] if c.role in (Role.ANSWER, Role.GIVEN))
        rebound = {name for cell in later if cell.cell_type == "code" for name in defined_names(cell.source)}
        if names := sorted(used & slot.names & set(_functions(slot.cell.source)) - rebound):
            key = str(slot.cell.question)
            slips.append(Slip(key, tuple(names), _end(notebook, key)))
    return slips


def _functions(source: str) -> Iterator[str]:
    for statement in Code(source).statements:
        node = statement.node
        if isinstance(node, FUNCTIONS) or isinstance(getattr(node, "value", None), ast.Lambda):
            yield from statement.binds


def _up_to(cells: Sequence[Cell], end: int) -> tuple[Cell, ...]:
    return tuple(cells[: 1 + next(at for at, cell in enumerate(cells) if cell.plan_index == end)])


def _cut(job: Job, notebook: PlanNotebook, questions: Sequence[str]) -> Job:
    cells = _up_to(job.submission.notebooks[notebook.name], _end(notebook, questions[-1]))
    cut = cut_to(notebook, questions, with_visible=True)
    return replace(job, plan=replace(job.plan, notebooks=(cut,)), submission=Submission({cut.name: cells}))


class Lockstep:
    """Takes the reference's process through the notebook beside the student's, with no later solution."""

    def __init__(self, notebook: PlanNotebook, slips: Sequence[Slip], replacements: Replacements) -> None:
        self._cells, self._slips, self._replacements = notebook.cells, slips, replacements
        self._reached = 0

    def __call__(self, place: int, random: list[Any] | None) -> None:
        for index in range(self._reached, place + 1):
            cell = self._cells[index]
            is_wanted = cell.role is Role.GIVEN or (cell.role is Role.ANSWER and index <= self._slips[-1].end)
            if is_wanted and cell.cell_type == "code" and not cell.is_skipped:
                self._replacements.run(cell.source, random if index == place else None)
            for slip in (slip for slip in self._slips if slip.end == index):
                self._replacements.replace(slip.names)
        self._reached = place + 1


def _better(
    first: QuestionResult, second: QuestionResult, slips: Sequence[Slip], notebook: PlanNotebook, notes: Notes
) -> QuestionResult:
    names = " and ".join(f"`{name}`" for slip in slips for name in slip.names)
    mend = f"Mend your answer to {' and '.join(slip.question for slip in slips)}"
    text = f"So that one slip costs once, {first.key} was also tested with the staff's {names}."
    if second.earned <= first.earned:
        advice = f"{mend} first, since it may be behind the messages here."
        notes.note(CARRIED, f"{text} That earned no more points. {advice}", subject=first.key)
        return first
    gain = f"That earned {second.earned:g} in place of {first.earned:g}, and counts."
    notes.note(CARRIED, f"{text} {gain} {mend}.", subject=first.key)
    return replace(second, parts=tuple(_without_values(part, names, notebook) for part in second.parts))


def _without_values(part: Part, names: str, notebook: PlanNotebook) -> Part:
    """The code may have put what the reference told it into any value, message or name of an error."""
    if part.verdict not in (Verdict.FAILED, *_FAILS):
        return part
    text = f"{_FAILS.get(part.verdict, 'This test fails')} even with the staff's {names}."
    mistakes = [hint for hint in _fixed_hints(notebook) if part.message.endswith(hint)]
    mistake = max(mistakes, key=len) if mistakes and part.verdict is Verdict.FAILED else ""
    return replace(part, message=f"{text} {mistake}".rstrip(), cause="")


def _fixed_hints(notebook: PlanNotebook) -> Iterator[str]:
    """The whole sentences that end each string of the tests."""
    tests = (Code(cell.source) for cell in notebook.cells if cell.role is Role.TEST)
    for node in (node for test in tests for s in test.statements for node in ast.walk(s.node)):
        if isinstance(node, ast.Constant) and type(node.value) is str:
            yield from _SENTENCES.findall(node.value.rstrip())


def _pass_on_doubts(raised: Notes, keys: list[str], results: dict[str, QuestionResult], notes: Notes) -> None:
    known = {(note.code, note.subject) for note in notes}
    new = [note for note in raised if note.needs_person and (note.code, note.subject) not in known]
    for key in (key for key in keys if new and _is_wrong(results[key])):
        text = f"{key} could not be tested in full with an earlier function replaced. A slip may cost twice."
        notes.flag_for_review("not_carried", text, audience=Audience.STAFF, advice=new[0].words, subject=key)
