"""Grading made-up submissions: the reference, the blank hand-out and the answer bank."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

from autograder.backends.backend import Runner, available_cores, environment_for, local_runner
from autograder.course import CourseFolder
from autograder.course.plan import build_plan
from autograder.course.source import read_source
from autograder.engine.job import Environment, Job, Outcome
from autograder.errors import UserError
from autograder.grading.batch import job_for
from autograder.intake.submission import submission_with
from autograder.model import Cell, Plan, Role

Key = TypeVar("Key")

_PRINT_NUMBERS = """\
import json as _json, numbers as _numbers
print(_json.dumps({{
    _key: {{_n: float(globals()[_n]) for _n in _names if isinstance(globals().get(_n), _numbers.Real)}}
    for _key, _names in {names!r}.items()
}}))"""


class Trials:
    def __init__(self, plan: Plan, environment: Environment, runner: Runner) -> None:
        self.plan, self._environment, self._runner = plan, environment, runner
        self._reference = plan.reference_answers

    def blank(self) -> Job:
        return job_for(self._environment, self.plan, submission_with(self.plan, {}), "blank")

    def reference(self, seed: str = "", separate: bool | None = None) -> Job:
        plan = self.plan if separate is None else replace(self.plan, separate=separate)
        return job_for(self._environment, plan, submission_with(plan, self._reference), seed)

    def reference_with_numbers(self) -> Job:
        """With a last cell that prints the answers which are numbers, for `numbers_in` to read."""
        job = self.reference()
        notebooks = {}
        for notebook in self.plan.notebooks:
            names = {question.key: question.tested_names for question in notebook.questions}
            printing = Cell(Role.OWN, "code", _PRINT_NUMBERS.format(names=names))
            notebooks[notebook.name] = (*job.submission.notebooks[notebook.name], printing)
        return replace(job, submission=replace(job.submission, notebooks=notebooks))

    def with_answer(self, key: str, source: str, other_tests: bool) -> Job:
        plan = self.plan
        job = job_for(self._environment, plan, submission_with(plan, self._reference | {key: source}), source)
        if other_tests:
            return job
        notebooks = []
        for notebook in plan.notebooks:
            skipped = [c.role is Role.TEST and c.question != key and plan.separate for c in notebook.cells]
            cells = (
                replace(c, source="") if skip else c for c, skip in zip(notebook.cells, skipped, strict=True)
            )
            notebooks.append(replace(notebook, cells=tuple(cells)))
        return replace(job, plan=replace(plan, notebooks=tuple(notebooks)))

    def run(self, jobs: Mapping[Key, Job]) -> dict[Key, Outcome]:
        outcomes = {}
        for key, _, outcome in self._runner.outcomes(jobs.items()):
            if not isinstance(outcome, Outcome):
                raise UserError(f"The tests of {self.plan.assignment} brought the checker down: {outcome}.")
            outcomes[key] = outcome
        return outcomes


def numbers_in(outcome: Outcome) -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = {}
    for outputs in outcome.outputs.values():
        with contextlib.suppress(LookupError, ValueError):
            found |= json.loads(outputs[-1][0]["text"])
    return found


@contextlib.contextmanager
def open_trials(course: CourseFolder, assignment: str) -> Iterator[Trials]:
    source = read_source(course, assignment)
    environment = environment_for(course, source)
    with local_runner(environment, min(available_cores(), 8)) as runner:
        yield Trials(build_plan(course, assignment, source), environment, runner)
