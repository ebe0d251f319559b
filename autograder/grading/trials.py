"""Grading made-up submissions: the reference, the blank hand-out and other answers."""

import contextlib
import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

from autograder.backends.backend import Backend, CheckerDied, Key
from autograder.engine.job import Job, Outcome, job_for
from autograder.errors import UserError
from autograder.intake.submission import submission_with
from autograder.model import Cell, Part, Plan, Role, Verdict
from autograder.store.records import CellKey

_PRINT_NUMBERS = """\
import json as _json, numbers as _numbers
print(_json.dumps({{
    _key: {{_n: float(globals()[_n]) for _n in _names if isinstance(globals().get(_n), _numbers.Real)}}
    for _key, _names in {names!r}.items()
}}))"""


class TrialFailed(UserError):
    pass


@dataclass(frozen=True)
class Baseline:
    """How the tests treat the reference and the blank hand-out."""

    reference: Outcome
    free_points: list[Part]  # what the blank earns
    numbers: dict[str, dict[str, float]]  # the reference's answers that are numbers, by question and name


class Trials:
    def __init__(self, backend: Backend, plan: Plan) -> None:
        self._backend, self.plan = backend, plan

    def job(
        self,
        answers: Mapping[str, str] | None = None,
        seed: str = "",
        only: Collection[str] = (),
        separate: bool | None = None,
    ) -> Job:
        """The reference, with `answers` in place of its own. `only` empties other questions' tests."""
        plan = self.plan if separate is None else replace(self.plan, separate=separate)
        job = job_for(plan, submission_with(self.plan, {**plan.reference_answers, **(answers or {})}), seed)
        if not (only and plan.separate):
            return job
        return job.with_tests(lambda test: test.source if test.question in only else "")

    def run(self, jobs: Mapping[Key, Job]) -> dict[Key, Outcome]:
        outcomes = {}
        for key, _, outcome in self._backend.outcomes(jobs.items()):
            if isinstance(outcome, CheckerDied):
                raise TrialFailed(f"The tests of {self.plan.assignment} brought the checker down: {outcome}.")
            outcomes[key] = outcome
        return outcomes

    def baseline(self, with_numbers: bool = False) -> Baseline:
        reference, blank = self.job(), job_for(self.plan, submission_with(self.plan, {}), "blank")
        for notebook in self.plan.notebooks if with_numbers else ():
            names = {question.key: question.tested_names for question in notebook.questions}
            printing = Cell(Role.OWN, "code", _PRINT_NUMBERS.format(names=names))
            reference.submission.notebooks[notebook.name] += (printing,)
        outcomes = self.run({"reference": reference, "blank": blank})
        numbers: dict[str, dict[str, float]] = {}
        for outputs in outcomes["reference"].outputs.values() if with_numbers else ():
            with contextlib.suppress(LookupError, ValueError):
                numbers |= json.loads(outputs[-1][0]["text"])
        parts = [part for question in outcomes["blank"].result.questions for part in question.parts]
        return Baseline(outcomes["reference"], [part for part in parts if part.score], numbers)

    def broken_tests(self, warn: Callable[[str], None]) -> set[CellKey]:
        """Those that the reference fails. A test edited after the deadline never passes through `release`."""
        advice = f"Run `pokergrade check {self.plan.assignment}`, mend the source and grade again."
        try:
            baseline = self.baseline()
        except TrialFailed as error:
            warn(f"Warning: {error} {advice}")
            return set()
        for part in baseline.free_points:
            warn(f"Warning: a blank hand-out earns {part.score:g} on {part.grade_id}. {advice}")
        broken = set()
        for question in baseline.reference.result.questions:
            for part in question.parts:
                if part.points and part.verdict in (Verdict.FAILED, Verdict.ERROR):
                    warn(f"Warning: the reference answer fails {part.grade_id}. {advice}")
                    broken.add((question.notebook, part.grade_id))
        return broken
