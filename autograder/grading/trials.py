"""Grading made-up submissions: the reference, the blank hand-out and other answers.

Before a class is graded, the *trial* runs the reference and a blank, and completes the plan with what it
finds:

- each test's profile: what it needs of an answer, and so what a student's answer is allowed;
- which tests score wrongly when isolated, and so must *fall back* into a process with the student's code;
- which files elsewhere on the machine the setup cells and the tests read (see `shared_data`).

One test's falling back can change how a later one fares, so the trial repeats until nothing changes.
"""

import functools
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from autograder.backends.backend import Backend, CheckerDied, Key, Postponed
from autograder.checker.cutting import cut_to
from autograder.checker.job import Job, Outcome, job_for
from autograder.course import CourseFolder
from autograder.course.cache import write_cached_plan
from autograder.course.source import Source
from autograder.errors import UserError
from autograder.files import digest
from autograder.grading.answer_values import Numbers, Words, add_cell_that_prints_values, read_values
from autograder.grading.evident_reasons import evident_reasons
from autograder.grading.fallback import Scores, TrialScore, reasons_from, with_fallbacks
from autograder.grading.shared_data import (
    tests_may_read_files,
    with_files_in_folders,
    with_setup_files,
    with_test_files,
)
from autograder.grading.unsolved import UnsolvedTest, unsolved_tests
from autograder.intake.submission import submission_with
from autograder.listener import as_warning
from autograder.model import Part, Plan, PlanCell, PlanNotebook, Role, TestProfile, Verdict
from autograder.notes import listed
from autograder.sandbox.limits import Limits
from autograder.store.records import CellKey

if TYPE_CHECKING:  # `check` and `preview` run trials without a gradebook.
    from autograder.grading.class_list import ClassList

Progress = Callable[[str, int, int], None]  # as `Listener.progress`


def no_progress(label: str, done: int, total: int) -> None:
    """Tell nobody."""


@dataclass(frozen=True)
class Baseline:
    """How the tests treat the reference and the blank hand-out."""

    reference: Outcome
    free_points: list[Part]  # what the blank earns
    numbers: Numbers  # the reference's
    words: Words  # likewise


class Trials:
    """A plan that has been through its trial, and the means to try other answers on it."""

    def __init__(
        self, backend: Backend, plan: Plan, with_numbers: bool = False, progress: Progress = no_progress
    ) -> None:
        """Run the trial. `self.plan` then says where each test runs, and what it may do.

        `with_numbers` also finds the reference's short answers, for `check` to look for in the hand-out.
        """
        self.plan = plan
        self.unsolved: dict[CellKey, UnsolvedTest] = {}  # the tests for which the source has no solution
        self._backend = backend
        self._progress = progress
        self._with_numbers = with_numbers
        self._cut_plans: dict[frozenset[str], Plan] = {}
        self._fallback_reasons = evident_reasons(plan) if plan.separate == "auto" else {}
        self._exposes_whole_tests = False  # to the process of those that fall back

        self.report("the reference and the blank", 0, 1)
        plan = with_setup_files(plan, self._run_alone)
        reference, scores = self._try_until_settled(plan)
        self.plan = with_files_in_folders(self.plan, self._run_alone)
        self.report("the reference and the blank", 1, 1)
        self.plan = _with_profiles(self.plan, reference.profiles)
        self.plan = _with_profiles(self.plan, {key: test.profile for key, test in self.unsolved.items()})
        self.plan = _with_output_digests(self.plan, reference)
        free_points = [score.blank for score in scores.values() if score.blank.score]
        numbers = read_values(reference, "numbers") if with_numbers else {}
        words = read_values(reference, "words") if with_numbers else {}
        self.baseline = Baseline(reference, free_points, numbers, words)

    def _try_until_settled(self, plan: Plan) -> tuple[Outcome, Scores]:
        """Repeat the trial until it finds nothing new, and return the last one's results."""
        has_surveyed_tests = False
        while True:
            self.plan = with_fallbacks(plan, self._fallback_reasons, self._exposes_whole_tests)
            reference, scores = self._try(self.plan)
            if not has_surveyed_tests and tests_may_read_files(self.plan, reference):
                has_surveyed_tests = True
                plan = replace(plan, shared=with_test_files(self.plan, self._run_alone).shared)
                if plan.shared != self.plan.shared:
                    continue
            noisy_tests = [key for key, profile in reference.profiles.items() if profile.writes_to_stderr]
            if noisy_tests:  # which have failed for that alone
                plan = _with_profiles(plan, dict.fromkeys(noisy_tests, TestProfile(writes_to_stderr=True)))
                continue
            wrong = {key: score for key, score in scores.items() if not score.is_right}
            self.unsolved = unsolved_tests(plan, {key: score.reference for key, score in wrong.items()})
            if plan.separate != "auto" or not self._fall_back_further(wrong):
                return reference, scores

    def _fall_back_further(self, wrong: Scores) -> bool:
        """Take the next step that may mend the `wrong` scores. Returns False if there is none."""
        reasons = self._fallback_reasons
        untried = {key: test.reason for key, test in self.unsolved.items() if test.reason}
        if untried.keys() - reasons.keys():
            self._fallback_reasons = untried | reasons
            self._exposes_whole_tests = True  # no trial can show that less would do
            return True
        wrong = {key: score for key, score in wrong.items() if key not in self.unsolved}
        if not wrong:
            return False
        expects_complete_reference = self.plan.policies.expects_complete_reference
        new_reasons = reasons_from(wrong, self._in_process_scores, expects_complete_reference, known=reasons)
        if new_reasons:
            self._fallback_reasons = reasons | new_reasons
            return True
        # A test that has fallen back, and still does worse than in one process, needs more of an earlier one.
        still_worse = reasons_from(wrong, self._in_process_scores, expects_complete_reference=True)
        if not self._exposes_whole_tests and reasons.keys() & still_worse.keys():
            self._exposes_whole_tests = True
            return True
        return False

    def _try(self, plan: Plan) -> tuple[Outcome, Scores]:
        """Run the reference and a blank, recording.

        Returns the reference's outcome, and the scores of both.
        """
        jobs = {}
        for name, answers in (("reference", plan.reference_answers), ("blank", {})):
            jobs[name] = replace(job_for(plan, submission_with(plan, answers)), is_recording=True)
        if self._with_numbers:
            add_cell_that_prints_values(jobs["reference"])
        outcomes = self.run(jobs)
        reference = _tests_of(outcomes["reference"])
        blank = _tests_of(outcomes["blank"])
        return outcomes["reference"], {key: TrialScore(reference[key], blank[key]) for key in reference}

    def _run_alone(self, job: Job) -> Outcome:
        return self.run({0: job})[0]

    @functools.cached_property
    def _in_process_scores(self) -> Scores:
        """The scores with no test isolated, as under stock nbgrader."""
        _, scores = self._try(replace(self.plan, separate=False))
        return scores

    # Trying other answers

    def variant(self, separate: bool | Literal["auto"]) -> "Trials":
        """The trial of the same plan under another value of `separate_tests`."""
        return Trials(self._backend, replace(self.plan, separate=separate))

    def job(
        self,
        answers: Mapping[str, str] | None = None,
        seed: int = 0,
        only: Collection[str] = (),
        separate: bool | None = None,
    ) -> Job:
        """A job for the reference, with `answers` in place of its own.

        `only` names the questions whose results are wanted, so that the other tests can be left out.
        """
        plan = self.plan if separate is None else replace(self.plan, separate=separate)
        submission = submission_with(self.plan, {**plan.reference_answers, **(answers or {})})
        if only and plan.separate:
            plan = self._cut_to(frozenset(only))
        return replace(job_for(plan, submission), seed=seed)

    def short_job(self, answers: Mapping[str, str], question: str) -> Job:
        """A quick job for one question's result. It stops after its tests, and carries nothing forward."""
        job = self.job(answers, only=[question])
        notebooks = []
        cells_by_notebook = {}
        for notebook in job.plan.notebooks:
            cells = job.submission.notebooks[notebook.name]
            own_indexes = {index for index, cell in enumerate(notebook.cells) if cell.question == question}
            ends = [end for end, cell in enumerate(cells, start=1) if cell.plan_index in own_indexes]
            notebooks.append(notebook)
            cells_by_notebook[notebook.name] = cells[: max(ends, default=len(cells))]
            if ends:
                break
        plan = replace(job.plan, notebooks=tuple(notebooks), carry_forward=False)
        submission = replace(job.submission, notebooks=cells_by_notebook)
        # A public job gets no second opinion, which changes no score. But it also gets no secret file.
        has_secret_files = bool(self.plan.staff_files or plan.shared.read_by_tests)
        return replace(job, plan=plan, submission=submission, is_public=not has_secret_files)

    def numbers(self, answers: Mapping[str, str]) -> Numbers:
        """The numeric answers, as in the baseline, with these answers in place of the reference's."""
        job = self.job(answers, only=answers)
        add_cell_that_prints_values(job)
        [outcome] = self.run({0: job}).values()
        return read_values(outcome, "numbers")

    def run(
        self, jobs: Mapping[Key, Job], what: str = "", seconds: dict[Key, float] | None = None
    ) -> dict[Key, Outcome]:
        """The outcome of each job, by key and in order. Raises UserError if any could not be run.

        Progress is reported if `what` says what the jobs try. `seconds` is filled in with each one's time.
        """
        outcomes: dict[Key, Outcome] = {}
        self.report(what, 0, len(jobs))
        for key, _, outcome in self._backend.outcomes(jobs.items(), seconds):
            if isinstance(outcome, CheckerDied):
                message = f"The tests of {self.plan.assignment} could not be tried: {outcome}."
                if not isinstance(outcome, Postponed):
                    message += " If a test ends its own process, mend it, or set `separate_tests = false`."
                raise UserError(message)
            outcomes[key] = outcome
            self.report(what, len(outcomes), len(jobs))
        return {key: outcomes[key] for key in jobs}

    def report(self, what: str, done: int, total: int) -> None:
        """Tell how far the trying of `what` has come, unless it has no name or there is nothing to do."""
        if what and total:
            self._progress(f"{self.plan.assignment}: trying {what}", done, total)

    def _cut_to(self, questions: frozenset[str]) -> Plan:
        if questions not in self._cut_plans:
            notebooks = (cut_to(notebook, questions, with_visible=False) for notebook in self.plan.notebooks)
            self._cut_plans[questions] = replace(self.plan, notebooks=tuple(notebooks))
        return self._cut_plans[questions]

    # What the trial has found wrong

    def warnings(self) -> Iterator[str]:
        """Faults for `grade` to tell of: a test that is edited after the deadline never passes `release`."""
        advice = f"Run `pokergrade check {self.plan.assignment}`, mend the source and grade again."
        for part in self.baseline.free_points:
            yield as_warning(f"a blank hand-out earns {part.score:g} on {part.grade_id}. {advice}")
        for cell in self.plan.cells:
            if cell.profile.writes_to_stderr:
                yield as_warning(
                    f"{cell.grade_id} writes to standard error even for the reference, so only words "
                    'such as "failed" or "error" there fail it. Stock nbgrader would give everyone 0.'
                )
        if self.unsolved:
            yield as_warning(f"{self.without_solution()} Look at a few answers that lose points there.")
        for part in self._failed_by_solutions().values():
            yield as_warning(f"the reference answer fails {part.grade_id}. {advice}")

    def without_solution(self) -> str:
        """A sentence for staff on the `unsolved` tests."""
        tests = listed(test for _, test in self.unsolved)
        return f"The source has no solution for {tests}, so nothing shows that a right answer passes."

    def broken_tests(self) -> set[CellKey]:
        """The tests that a solution fails.

        Where it need not earn full marks, those on which it earns none.
        """
        expects_full_marks = self.plan.policies.expects_complete_reference
        return {
            key for key, part in self._failed_by_solutions().items() if expects_full_marks or not part.score
        }

    def remember(self, course: CourseFolder, source: Source) -> None:
        """Cache the plan. A trial with a fault is made again each time, so that its warnings are too."""
        if not any(self.warnings()):
            write_cached_plan(course, source, self.plan)

    def _failed_by_solutions(self) -> dict[CellKey, Part]:
        """The tests that the reference fails.

        An unsolved one counts only if it must fall back, and may not.
        """
        may_fall_back = self.plan.separate is not True
        excused = {key for key, test in self.unsolved.items() if may_fall_back or not test.reason}
        lost = _lost_tests(self.baseline.reference)
        return {key: part for key, part in lost.items() if key not in excused}


def try_and_cache(backend: Backend, class_list: "ClassList", limits: Limits) -> Trials:
    """Make a class's plan anew, run its trial, and cache it for later runs of `grade` if it has no fault."""
    trials = Trials(backend, replace(class_list.new_plan(), limits=limits))
    trials.remember(class_list.course, class_list.source)
    return trials


def reference_passes(backend: Backend, plan: Plan) -> bool:
    """Whether the reference still loses no points, on a plan that has been through its trial."""
    job = job_for(plan, submission_with(plan, plan.reference_answers))
    [(_, _, outcome)] = backend.outcomes([(0, job)])
    return isinstance(outcome, Outcome) and not _lost_tests(outcome)


def _lost_tests(outcome: Outcome) -> dict[CellKey, Part]:
    """The failed tests that carry points."""
    return {
        (question.notebook, part.grade_id): part
        for question in outcome.result.questions
        for part in question.failed
        if part.points
    }


def _tests_of(outcome: Outcome) -> dict[CellKey, Part]:
    """The parts that tests decide, rather than people."""
    parts = outcome.result.parts_by_cell
    return {cell: part for cell, part in parts.items() if part.verdict not in (Verdict.MANUAL, Verdict.BLANK)}


def _with_profiles(plan: Plan, profiles: Mapping[CellKey, TestProfile]) -> Plan:
    """A plan whose tests have these added to their profiles."""

    def with_profile(notebook: PlanNotebook, test: PlanCell) -> PlanCell:
        added = profiles.get((notebook.name, str(test.grade_id)), TestProfile())
        return replace(test, profile=test.profile.union(added))

    return plan.with_tests(with_profile)


def _with_output_digests(plan: Plan, reference: Outcome) -> Plan:
    """A plan whose setup cells know what they showed for the reference."""
    notebooks = []
    for notebook in plan.notebooks:
        cells = []
        # There may be one more output, of the cell that prints the values.
        for cell, outputs in zip(notebook.cells, reference.outputs[notebook.name], strict=False):
            if outputs and cell.role is Role.GIVEN:
                cell = replace(cell, output_digest=digest(outputs))
            cells.append(cell)
        notebooks.append(replace(notebook, cells=tuple(cells)))
    return replace(plan, notebooks=tuple(notebooks))
