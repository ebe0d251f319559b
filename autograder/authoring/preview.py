"""Previewing an assignment: the hand-out that `release` would write, and the feedback on wrong answers to it.

The blank and each wrong answer are graded as a student's work is. Nothing is stored but the page. None of the
checks of `release` is made, so that an unfinished source can be looked at too.
"""

import contextlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from autograder.authoring.bank import AnswerKind, has_answers_in_code, read_bank
from autograder.authoring.figures import picture_files
from autograder.authoring.handout import archive_files, release_files
from autograder.authoring.mutant_search import caught_mutants
from autograder.backends.backend import Backend, CheckerDied
from autograder.backends.choice import open_backend
from autograder.checker.job import Job, Outcome, job_for
from autograder.course import CourseFolder
from autograder.course.notebook_files import nbgrader_metadata
from autograder.course.plan import build_plan
from autograder.course.source import read_source
from autograder.course.texts.lessons import sync_lesson
from autograder.errors import UserError
from autograder.files import write_atomically
from autograder.grading.task import graded_work
from autograder.grading.trials import Trials
from autograder.intake.submission import submission_with
from autograder.listener import Listener, as_warning
from autograder.model import Plan, QuestionResult, Result
from autograder.views.feedback import feedback_on
from autograder.views.pictures import named_pictures
from autograder.views.preview import Handout, HandoutCell, Sample, render_preview


class WrongAnswer(NamedTuple):
    """An answer whose feedback the preview shows."""

    key: str  # of its question
    label: str
    source: str


def write_preview(course: CourseFolder, assignment: str, listener: Listener) -> Path:
    """Write an assignment's preview page, and return its path."""
    with contextlib.suppress(UserError):  # The page warns of it.
        sync_lesson(course, assignment, listener.message)
    source = read_source(course, assignment)
    with open_backend(course, source) as backend:
        trials = Trials(backend, build_plan(course, assignment, source))
        warnings = list(trials.warnings())
        handout = _handout(course, trials.plan, warnings)
        for warning in warnings:
            listener.message(warning)
        answers = _wrong_answers(course, trials)
        blank, *samples = _graded_samples(backend, trials, answers, listener)

    by_question: dict[str, list[Sample]] = {}
    for answer, sample in zip(answers, samples, strict=True):
        by_question.setdefault(answer.key, []).append(sample)
    page = course.preview_page(assignment)
    write_atomically(page, render_preview(assignment, handout, blank, by_question, warnings))
    return page


# The hand-out


def _handout(course: CourseFolder, plan: Plan, warnings: list[str]) -> Handout:
    """Read back the very files that `release` would write. What is missing from them goes into `warnings`."""
    files = release_files(course, plan)
    notebooks = {}
    for notebook in plan.notebooks:
        name = f"{notebook.name}.ipynb"
        cells = json.loads(files.pop(name))["cells"]
        notebooks[name] = [_handout_cell(cell, files) for cell in cells]
        warnings += _missing_pictures(name, notebooks[name], files)

    only_in_zip = {}
    try:
        for path, data in archive_files(course, plan).items():
            name = path.removeprefix(f"{plan.assignment}/")
            if name not in files and name not in notebooks:
                only_in_zip[name] = len(data)
    except UserError as error:  # such as for a lesson that is still to be written
        warnings.append(as_warning(str(error)))
    return Handout(notebooks, {name: len(data) for name, data in files.items()}, only_in_zip)


def _handout_cell(cell: dict[str, Any], files: Mapping[str, bytes]) -> HandoutCell:
    source = "".join(cell["source"])
    shown_files = {name: files[name] for name in picture_files(source) if name in files}
    return HandoutCell(
        cell["cell_type"],
        source,
        pictures=cell.get("attachments", {}) | named_pictures(source, shown_files),
        is_answer=bool(nbgrader_metadata(cell).get("solution")),
        is_folded=bool(cell["metadata"].get("jupyter", {}).get("source_hidden")),
    )


def _missing_pictures(notebook: str, cells: list[HandoutCell], files: Mapping[str, bytes]) -> Iterator[str]:
    markdown = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    for name in dict.fromkeys(picture_files(markdown)):
        if name not in files:
            yield as_warning(f"{notebook} shows the picture {name}, which is not among the hand-out's files.")


# The feedback


def _wrong_answers(course: CourseFolder, trials: Trials) -> list[WrongAnswer]:
    """List the wrong answers to show: those of the bank and, if it has none in code, mutants."""
    bank = read_bank(course, trials.plan)
    wrong_answers = []
    if not has_answers_in_code(bank, trials.plan):
        for mutant in caught_mutants(trials):
            _scope, _, change = mutant.label.partition(": ")
            wrong_answers.append(
                WrongAnswer(mutant.question, f"The solution, with `{change}`", mutant.source)
            )
    for key, answers in bank.items():
        for answer in answers:
            if answer.kind is AnswerKind.WRONG:
                wrong_answers.append(WrongAnswer(key, answer.title or "A wrong answer", answer.source))
    return wrong_answers


def _graded_samples(
    backend: Backend, trials: Trials, answers: list[WrongAnswer], listener: Listener
) -> list[Sample]:
    """Grade the blank and then each wrong answer, and return them in that order."""
    plan = trials.plan
    jobs = [job_for(plan, submission_with(plan, {}))]
    jobs += [trials.job({answer.key: answer.source}) for answer in answers]
    answer_of_job = [None, *answers]

    samples = {}
    label = f"Previewing {plan.assignment}"
    listener.progress(label, 0, len(jobs))
    for index, job, outcome in backend.outcomes(enumerate(jobs)):
        samples[index] = _sample(trials, answer_of_job[index], job, outcome)
        listener.progress(label, len(samples), len(jobs))
    return [samples[index] for index in sorted(samples)]


def _sample(trials: Trials, answer: WrongAnswer | None, job: Job, outcome: Outcome | CheckerDied) -> Sample:
    """Make what the page shows of one job. Without an `answer`, the job was the blank's."""
    label = answer.label if answer else "The hand-out, handed in as it came"
    if isinstance(outcome, CheckerDied):
        return Sample(label, None, remark=f"The grader failed on this: {outcome}.")

    result = outcome.result
    questions = list(result.questions)
    remark = ""
    is_marked_by_hand = False
    if answer:
        questions = _questions_affected(answer.key, result, trials.baseline.reference.result)
        loses_points = any(question.lost_points or question.blank for question in questions)
        is_marked_by_hand = result.question(answer.key).score is None and not loses_points
        if not (loses_points or is_marked_by_hand):
            remark = "No test takes points from this wrong answer."
    return Sample(
        label,
        feedback_on(trials.plan, questions, result.notes, graded_work(trials.plan, job.submission, outcome)),
        score=sum(question.earned for question in questions),
        max_score=sum(question.max_score for question in questions),
        remark=remark,
        is_marked_by_hand=is_marked_by_hand,
    )


def _questions_affected(key: str, result: Result, reference: Result) -> list[QuestionResult]:
    """List the question `key`, and each other on which `result` earns less than the reference."""
    return [
        question
        for question in result.questions
        if question.key == key or question.earned < reference.question(question.key).earned
    ]
