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


def says(assignment, cell_id, *phrases):
    """Whether a cell of the source has all these phrases, however its lines are broken."""
    cell = next(cell for cell in plan_of(REPO, assignment).cells if cell.grade_id == cell_id)
    return all(phrase in " ".join(cell.source.split()) for phrase in phrases)


def reference_names(assignment):
    """What the setup cells and the reference's answers define, in this process."""
    names = {}
    with contextlib.chdir(REPO / "source" / assignment), contextlib.redirect_stdout(None):
        for cell in code_cells(assignment):
            if cell.role != "test" and not cell.is_skipped:
                exec(cell.source, names)
    return names


def failing_tests(assignment, functions):
    """The ids of the tests that these functions fail, in this process."""
    names = reference_names(assignment) | functions
    failing = []
    for cell in code_cells(assignment):
        if cell.role == "test" and (cell.question in functions or cell.grade_id == "test_helpers"):
            try:
                exec(cell.source, names)
            except AssertionError:
                failing.append(cell.grade_id)
    return failing


def points_with(assignment, functions):
    """The points of all tests but those that fail with these functions in place of the reference's."""
    failing = failing_tests(assignment, functions)
    tests = [cell for cell in code_cells(assignment) if cell.role == "test"]
    return sum(cell.points for cell in tests if cell.grade_id not in failing)
