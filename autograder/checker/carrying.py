"""Carrying forward: a question that relies on an earlier wrong function runs again with the reference's.

If `hand_rank` is wrong, a right `winner` that calls it fails its tests too. So the notebook runs a second
time, with `hand_rank` replaced from the end of its own question on, and `winner` gets the better of its two
scores. The code could learn from the reference's results, so nothing leaves that run but scores and the
tests' own fixed words. docs/carrying-forward.md has the rules.
"""

import ast
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from autograder.analysis.names import FUNCTIONS, defined_names
from autograder.analysis.statements import Code, cached_code, needed_for
from autograder.checker.cutting import cut_to
from autograder.checker.isolated.replacements import Replacements
from autograder.checker.job import Job
from autograder.checker.notebook_run import NotebookRun
from autograder.intake.source_index import SourceCell, index_of
from autograder.model import Cell, Part, PlanNotebook, QuestionResult, Role, Submission, Verdict
from autograder.notes import CARRIED, Audience, Notes

_FINAL_SENTENCES = re.compile(r"(?s)(?:^\s*|[.?!]\s+)([A-Z`].* .*)")
_HOW_IT_FAILS = {
    Verdict.FAILED: "This test fails",
    Verdict.ERROR: "Your code stops with an error",
    Verdict.TIMEOUT: "Your code takes too long",
}


@dataclass(frozen=True)
class FailedDependency:
    """Functions that an earlier question got wrong or left blank, and that a later one uses."""

    question: str
    names: tuple[str, ...]
    end: int  # the index in the plan of that earlier question's last cell


Rerun = Callable[[Job, Sequence[FailedDependency]], NotebookRun]


def carry_forward(job: Job, first: NotebookRun, rerun: Rerun, notes: Notes) -> list[QuestionResult]:
    """Each question's better result, of the first run and any with its failed dependencies replaced."""
    notebook = first.notebook
    cells = job.submission.notebooks[notebook.name]
    results = {question.key: question for question in first.questions()}
    wrong = [key for key, result in results.items() if _is_wrong(result)]
    # The first wrong question cannot depend on another.
    pending = {
        key: _failed_dependencies(notebook, cells, key, wrong) for key in wrong[1:] if not results[key].blank
    }
    while pending:
        # What an earlier rerun has proved right stays the student's.
        for key, dependencies in pending.items():
            pending[key] = [
                dependency for dependency in dependencies if _is_wrong(results[dependency.question])
            ]
        # Questions with the same failed dependencies share one rerun.
        replaced = next(iter(pending.values()))
        keys = [key for key in pending if pending[key] == replaced]
        for key in keys:
            del pending[key]
        if not replaced:
            continue
        second = rerun(_job_for_questions(job, notebook, keys), replaced)
        for result in second.questions():
            if result.key in keys:
                results[result.key] = _better(results[result.key], result, replaced, notebook, notes)
        _pass_on_reviews(second.notes, [key for key in keys if _is_wrong(results[key])], notes)
    return list(results.values())


def _is_wrong(question: QuestionResult) -> bool:
    return question.verdict is Verdict.BLANK or question.lost_points


def _last_index(notebook: PlanNotebook, question: str) -> int:
    return max(index for index, cell in enumerate(notebook.cells) if cell.question == question)


def _cells_up_to(cells: Sequence[Cell], plan_index: int) -> tuple[Cell, ...]:
    """A student's cells, up to and with the one that has this index in the plan."""
    last = next(index for index, cell in enumerate(cells) if cell.plan_index == plan_index)
    return tuple(cells[: last + 1])


def _failed_dependencies(
    notebook: PlanNotebook, cells: Sequence[Cell], question: str, wrong: Collection[str]
) -> list[FailedDependency]:
    """The functions of earlier `wrong` questions that the student's answer to a question uses."""
    answers = index_of(notebook).answers
    answer = next(
        (answer for answer in answers if answer.planned.question == question and answer.is_code), None
    )
    if answer is None:
        return []
    end = _last_index(notebook, question)
    used = _names_used_by(answer, _cells_up_to(cells, end))
    dependencies = []
    for earlier in answers:
        if earlier.index >= answer.index or earlier.planned.question not in wrong:
            continue
        functions = set(_functions_in(earlier.planned.source)) & earlier.answer_names
        for cell in notebook.cells[earlier.index + 1 : end]:  # a name that is bound again is another's
            if cell.role in (Role.ANSWER, Role.GIVEN) and cell.cell_type == "code":
                functions.difference_update(defined_names(cell.source))
        if names := sorted(functions & used):
            key = str(earlier.planned.question)
            dependencies.append(FailedDependency(key, tuple(names), _last_index(notebook, key)))
    return dependencies


def _names_used_by(answer: SourceCell, cells: Sequence[Cell]) -> set[str]:
    """The names that a student's answer uses, however indirectly. It may go on in their own cells below."""
    all_statements = []
    answer_statements = []
    has_started = False
    for cell in cells:
        if cell.cell_type != "code" or cell.role is Role.TEST:
            continue
        statements = cached_code(cell.to_run).statements
        all_statements += statements
        has_started |= cell.plan_index == answer.index
        if has_started and cell.plan_index in (answer.index, None):
            answer_statements += statements
    used_directly = {name for statement in answer_statements for name in statement.uses}
    needed = needed_for(all_statements, answer.answer_names | used_directly)
    return used_directly | {name for statement in needed for name in statement.uses}


def _functions_in(source: str) -> Iterator[str]:
    """The names that some code binds to functions, by `def` or by `lambda`."""
    for statement in Code(source).statements:
        node = statement.node
        if isinstance(node, FUNCTIONS) or isinstance(getattr(node, "value", None), ast.Lambda):
            yield from statement.binds


def _job_for_questions(job: Job, notebook: PlanNotebook, questions: Sequence[str]) -> Job:
    """A job that ends with the last of these questions, and has no more of the other tests than they need."""
    cells = _cells_up_to(job.submission.notebooks[notebook.name], _last_index(notebook, questions[-1]))
    plan = replace(job.plan, notebooks=(cut_to(notebook, questions, with_visible=True),))
    return replace(job, plan=plan, submission=Submission({notebook.name: cells}))


class Lockstep:
    """Takes the reference's process through the notebook beside the student's, with no later solution."""

    def __init__(
        self, notebook: PlanNotebook, replaced: Sequence[FailedDependency], replacements: Replacements
    ) -> None:
        self._cells = notebook.cells
        self._replaced = replaced
        self._replacements = replacements
        self._next_index = 0

    def __call__(self, plan_index: int, random_state: list[Any] | None) -> None:
        """Catch up with the student's process, which is about to run the cell at this index."""
        last_answer = self._replaced[-1].end
        for index in range(self._next_index, plan_index + 1):
            cell = self._cells[index]
            is_wanted = cell.role is Role.GIVEN or (cell.role is Role.ANSWER and index <= last_answer)
            if is_wanted and cell.cell_type == "code" and not cell.is_skipped:
                self._replacements.run_in_reference(
                    cell.source, random_state if index == plan_index else None
                )
            for dependency in self._replaced:
                if dependency.end == index:
                    self._replacements.replace(dependency.names)
        self._next_index = plan_index + 1


def _better(
    first: QuestionResult,
    second: QuestionResult,
    replaced: Sequence[FailedDependency],
    notebook: PlanNotebook,
    notes: Notes,
) -> QuestionResult:
    """The result that counts. A note tells the student of the second run."""
    names = " and ".join(f"`{name}`" for dependency in replaced for name in dependency.names)
    mend = f"Mend your answer to {' and '.join(dependency.question for dependency in replaced)}"
    text = f"So that one slip costs once, {first.key} was also tested with the staff's {names}."
    if second.earned <= first.earned:
        advice = f"{mend} first, since it may be behind the messages here."
        notes.note(CARRIED, f"{text} That earned no more points. {advice}", subject=first.key)
        return first
    gain = f"That earned {second.earned:g} in place of {first.earned:g}, and counts."
    notes.note(CARRIED, f"{text} {gain} {mend}.", subject=first.key)
    return replace(second, parts=tuple(_without_values(part, names, notebook) for part in second.parts))


def _without_values(part: Part, names: str, notebook: PlanNotebook) -> Part:
    """A part with only fixed words. The code may have put what the reference told it into any other."""
    if part.verdict not in _HOW_IT_FAILS:
        return part
    message = f"{_HOW_IT_FAILS[part.verdict]} even with the staff's {names}."
    if part.verdict is Verdict.FAILED:
        hints = [hint for hint in _fixed_hints(notebook) if part.message.endswith(hint)]
        message = f"{message} {max(hints, key=len, default='')}".rstrip()
    return replace(part, message=message, cause="")


def _fixed_hints(notebook: PlanNotebook) -> Iterator[str]:
    """The whole sentences that end each string in the tests."""
    tests = [cell for cell in notebook.cells if cell.role is Role.TEST]
    statements = [statement for test in tests for statement in Code(test.source).statements]
    for statement in statements:
        for node in ast.walk(statement.node):
            if isinstance(node, ast.Constant) and type(node.value) is str:
                yield from _FINAL_SENTENCES.findall(node.value.rstrip())


def _pass_on_reviews(rerun_notes: Notes, still_wrong: list[str], notes: Notes) -> None:
    """If the rerun met a doubt of its own, ask for a review of the questions that it left wrong."""
    new = [note for note in rerun_notes if note.needs_person and not notes.has(note.code, note.subject)]
    if not new:
        return
    for key in still_wrong:
        text = f"{key} could not be tested in full with an earlier function replaced. A slip may cost twice."
        notes.flag_for_review("not_carried", text, audience=Audience.STAFF, advice=new[0].words, subject=key)
