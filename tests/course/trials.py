"""The poker assignments on the real engine, with some of the reference's answers replaced."""

import atexit
import contextlib
import functools
import re
from dataclasses import replace

from autograder.authoring.bank import read_bank
from autograder.authoring.check import open_trials
from autograder.course import CourseFolder
from tests.support import REPO, plan_of

_open = contextlib.ExitStack()
atexit.register(_open.close)


@functools.cache
def engine(assignment):
    return _open.enter_context(open_trials(CourseFolder.open(REPO), assignment))


@functools.cache
def code_cells(assignment):
    """Without their magics, for a test that reads or runs one by itself."""
    cells = [cell for cell in plan_of(REPO, assignment).cells if cell.cell_type == "code"]
    return [replace(cell, source=re.sub(r"(?m)^%.*$", "", cell.source)) for cell in cells]


def questions(assignment):
    """The keys of the coded questions, in order."""
    return [cell.question for cell in code_cells(assignment) if cell.role == "answer"]


def reference(assignment, question):
    return plan_of(REPO, assignment).reference_answers[question]


def bank(assignment, question):
    return read_bank(CourseFolder.open(REPO), plan_of(REPO, assignment))[question]


def run_all(assignment, answers=None, only=(), carry_forward=True):
    """The result of each coded question, or of those in `only`."""
    trials = engine(assignment)
    job = trials.job(answers, only=only)
    job = replace(job, plan=replace(job.plan, carry_forward=carry_forward))
    result = trials.run({0: job})[0].result
    return {found.key: found for found in result.questions if found.key in (only or questions(assignment))}


def run(assignment, question, answer):
    return run_all(assignment, {question: answer}, only=[question])[question]


def failures(question):
    """The message of each test that failed, by its id."""
    return {part.grade_id: part.message for part in question.parts if part.verdict != "passed"}


def hints(question):
    """The messages of the tests that failed, each by an assertion and not by an error."""
    assert {part.verdict for part in question.parts} <= {"passed", "failed"}, failures(question)
    return list(failures(question).values())
