"""Grading made-up submissions: the reference, the blank hand-out and other answers."""

import contextlib
import functools
import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from autograder.backends.backend import Backend, CheckerDied, Key, Postponed
from autograder.checker.cutting import cut_to
from autograder.checker.job import CHATTER, SHOWN, Job, Outcome, job_for
from autograder.course import CourseFolder
from autograder.course.cache import write_cached_plan
from autograder.course.source import Source
from autograder.errors import UserError
from autograder.files import digest
from autograder.grading import fallback
from autograder.grading.evident_reasons import evident_reasons
from autograder.grading.fallback import Scores
from autograder.grading.unsolved import UnsolvedTest, unsolved_tests
from autograder.intake.submission import submission_with
from autograder.model import Cell, Needs, Part, Plan, PlanCell, PlanNotebook, QuestionResult, Role, Verdict
from autograder.notes import listed
from autograder.store.records import CellKey

# The reference may have rebound any built-in. Only a finite float can be sought in the hand-out.
_PRINT_NUMBERS = """\
def _print_numbers(names):
    from builtins import Exception, float, globals, isinstance, print
    import contextlib, json, math, numbers
    found = {{key: {{}} for key in names}}
    for key, name in [(key, name) for key in names for name in names[key]]:
        with contextlib.suppress(Exception):
            if isinstance(value := globals()[name], numbers.Real) and math.isfinite(value):
                found[key][name] = float(value)
    print(json.dumps(found))
_print_numbers({names!r})"""


@dataclass(frozen=True)
class Baseline:
    """How the tests treat the reference and the blank hand-out."""

    reference: Outcome
    free_points: list[Part]  # what the blank earns
    numbers: dict[str, dict[str, float]]  # the reference's answers that are numbers, by question and name


class Trials:
    def __init__(self, backend: Backend, plan: Plan, with_numbers: bool = False) -> None:
        """Tries the reference and a blank. `self.plan` then says where each test runs, and what it may do."""
        self._backend, self.plan, self._with_numbers = backend, plan, with_numbers
        self._cuts: dict[frozenset[str], Plan] = {}
        reasons = evident_reasons(plan) if plan.separate == "auto" else {}
        self.unsolved: dict[CellKey, UnsolvedTest] = {}  # the tests for which the source has no solution
        whole = False
        while True:  # since one test's falling back can change how a later one fares
            self.plan = fallback.with_fallbacks(plan, reasons, whole)
            reference, scores = self._try(self.plan)
            if chatty := {test for test, needs in reference.needs.items() if CHATTER in needs}:
                plan = _with_needs(plan, dict.fromkeys(chatty, {CHATTER: ()}))
                continue
            wrong = {test: pair for test, pair in scores.items() if not fallback.is_right_apart(*pair)}
            self.unsolved = unsolved_tests(plan, {test: part for test, (part, _) in wrong.items()})
            if plan.separate != "auto":
                break
            untried = {test: one.reason for test, one in self.unsolved.items() if one.reason}
            wrong = {test: pair for test, pair in wrong.items() if test not in self.unsolved}
            if untried.keys() - reasons.keys():
                reasons, whole = untried | reasons, True  # no trial can show that less than all would do
            elif not wrong:
                break
            elif new := fallback.reasons_from(
                wrong, self._beside, plan.policies.expects_complete_reference, known=reasons
            ):
                reasons |= new
            elif not whole and reasons.keys() & fallback.reasons_from(
                wrong, self._beside, expects_complete_reference=True
            ):
                whole = True
            else:
                break
        self.plan = _with_shown(_with_needs(self.plan, reference.needs), reference)
        self.plan = _with_needs(self.plan, {test: one.needs for test, one in self.unsolved.items()})
        self.baseline = Baseline(
            reference,
            [blank for _, blank in scores.values() if blank.score],
            _numbers(reference) if with_numbers else {},
        )

    def _try(self, plan: Plan) -> tuple[Outcome, Scores]:
        answers = {"reference": plan.reference_answers, "blank": {}}
        jobs = {
            name: replace(job_for(plan, submission_with(plan, given)), learning=True)
            for name, given in answers.items()
        }
        if self._with_numbers:
            _print_numbers(jobs["reference"])
        outcomes = self.run(jobs)
        reference, blank = (_tests_of(outcomes[name]) for name in jobs)
        return outcomes["reference"], {test: (reference[test], blank[test]) for test in reference}

    @functools.cached_property
    def _beside(self) -> Scores:
        return self._try(replace(self.plan, separate=False))[1]

    def variant(self, separate: bool | Literal["auto"]) -> "Trials":
        return Trials(self._backend, replace(self.plan, separate=separate))

    def job(
        self,
        answers: Mapping[str, str] | None = None,
        seed: int = 0,
        only: Collection[str] = (),
        separate: bool | None = None,
    ) -> Job:
        """The reference, with `answers` in place of its own. `only` leaves out what its tests do not need."""
        plan = self.plan if separate is None else replace(self.plan, separate=separate)
        job = job_for(plan, submission_with(self.plan, {**plan.reference_answers, **(answers or {})}))
        job = replace(job, seed=seed)
        return replace(job, plan=self._cut_to(frozenset(only))) if only and plan.separate else job

    def numbers(self, answers: Mapping[str, str]) -> dict[str, dict[str, float]]:
        """As in the baseline, with these answers in place of the reference's."""
        _print_numbers(job := self.job(answers, only=answers))
        return _numbers(self.run({0: job})[0])

    def _cut_to(self, questions: frozenset[str]) -> Plan:
        if questions not in self._cuts:
            notebooks = (cut_to(notebook, questions, with_visible=False) for notebook in self.plan.notebooks)
            self._cuts[questions] = replace(self.plan.without_files(), notebooks=tuple(notebooks))
        return self._cuts[questions]

    def run(self, jobs: Mapping[Key, Job]) -> dict[Key, Outcome]:
        outcomes = {}
        for key, _, outcome in self._backend.outcomes(jobs.items()):
            if isinstance(outcome, CheckerDied):
                advice = " If a test ends its own process, mend it, or set `separate_tests = false`."
                advice = "" if isinstance(outcome, Postponed) else advice
                raise UserError(f"The tests of {self.plan.assignment} could not be tried: {outcome}.{advice}")
            outcomes[key] = outcome
        return outcomes

    def warnings(self) -> Iterator[str]:
        """For `grade`: a test that is edited after the deadline never passes through `release`."""
        advice = f"Run `pokergrade check {self.plan.assignment}`, mend the source and grade again."
        for part in self.baseline.free_points:
            yield f"Warning: a blank hand-out earns {part.score:g} on {part.grade_id}. {advice}"
        for test in (cell for cell in self.plan.cells if CHATTER in cell.needs):
            yield (
                f"Warning: {test.grade_id} writes to standard error even for the reference, so only words "
                'such as "failed" or "error" there fail it. Stock nbgrader would give everyone 0.'
            )
        if self.unsolved:
            yield f"Warning: {self.without_solution()} Look at a few answers that lose points there."
        for _, part in self._lost_by_solutions():
            yield f"Warning: the reference answer fails {part.grade_id}. {advice}"

    def without_solution(self) -> str:
        """A sentence for staff on the `unsolved` tests."""
        tests = listed(test for _, test in self.unsolved)
        return f"The source has no solution for {tests}, so nothing shows that a right answer passes."

    def _lost_by_solutions(self) -> list[tuple[QuestionResult, Part]]:
        """And where there is none, on the tests that would fall back if the settings allowed it."""
        is_held_apart = self.plan.separate is True
        trusted = {test for test, one in self.unsolved.items() if not (one.reason and is_held_apart)}
        lost = _lost(self.baseline.reference)
        return [(one, part) for one, part in lost if (one.notebook, part.grade_id) not in trusted]

    def broken_tests(self) -> set[CellKey]:
        """Those that a solution fails. A plain nbgrader course never promised it full marks."""
        return {
            (question.notebook, part.grade_id)
            for question, part in self._lost_by_solutions()
            if self.plan.policies.expects_complete_reference or not part.score
        }

    def remember(self, course: CourseFolder, source: Source) -> None:
        """A trial with a fault is made again each time, so that its warnings are too."""
        if not any(self.warnings()):
            write_cached_plan(course, source, self.plan)


def reference_passes(backend: Backend, plan: Plan) -> bool:
    """On a plan that has been tried before."""
    [(_, _, outcome)] = backend.outcomes([(0, job_for(plan, submission_with(plan, plan.reference_answers)))])
    return isinstance(outcome, Outcome) and not _lost(outcome)


def _lost(outcome: Outcome) -> list[tuple[QuestionResult, Part]]:
    return [(one, part) for one in outcome.result.questions for part in one.failed if part.points]


def _with_needs(plan: Plan, learnt: Mapping[CellKey, Needs]) -> Plan:
    def with_more(notebook: PlanNotebook, test: PlanCell) -> PlanCell:
        needs = dict(test.needs)
        for kind, keys in learnt.get((notebook.name, str(test.grade_id)), {}).items():
            needs[kind] = tuple(dict.fromkeys([*needs.get(kind, ()), *keys]))
        return replace(test, needs=needs)

    return plan.with_tests(with_more)


def _with_shown(plan: Plan, reference: Outcome) -> Plan:
    def cells(notebook: PlanNotebook) -> Iterator[PlanCell]:
        for cell, outputs in zip(notebook.cells, reference.outputs[notebook.name], strict=False):
            shows = outputs and cell.role is Role.GIVEN
            yield replace(cell, needs={SHOWN: (digest(outputs),)}) if shows else cell

    return replace(plan, notebooks=tuple(replace(nb, cells=tuple(cells(nb))) for nb in plan.notebooks))


def _tests_of(outcome: Outcome) -> dict[CellKey, Part]:
    parts = ((question.notebook, part) for question in outcome.result.questions for part in question.parts)
    by_hand = (Verdict.MANUAL, Verdict.BLANK)
    return {(notebook, part.grade_id): part for notebook, part in parts if part.verdict not in by_hand}


def _print_numbers(job: Job) -> None:
    for notebook in job.plan.notebooks:
        names = {question.key: question.tested_names for question in notebook.questions}
        printing = Cell(Role.OWN, "code", _PRINT_NUMBERS.format(names=names))
        job.submission.notebooks[notebook.name] += (printing,)


def _numbers(outcome: Outcome) -> dict[str, dict[str, float]]:
    numbers: dict[str, dict[str, float]] = {}
    for outputs in outcome.outputs.values():
        with contextlib.suppress(LookupError, ValueError):
            numbers |= json.loads(outputs[-1][0]["text"])
    return numbers
