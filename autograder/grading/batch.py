"""Grading a class: working out who needs it, running their jobs and saving each result as it comes.

A run keeps no list of what is left. Whether a student is done is told from what is stored, so a run that is
killed is finished by the next, and a rerun with nothing to do starts no process. For example, in a class
where Ada is graded, Ben has handed in anew, and Cy shares Ben's work:

    batch = Batch(class_list, jobs=None, timeout=None, force=False, require_sandbox=False, scheduler=None)
    batch.run(["ada", "ben", "cy"])  # gives three standings
    batch.pending  # is ["ben"]

Students' work runs only after a trial has shown that the reference passes. A trial from an earlier run will
do until someone loses points. Then the reference runs once more, since the machine or its libraries may have
changed. If it now fails, that student's result is dropped, and the rest are graded after a new trial.
"""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from autograder.backends.backend import Backend, CheckerDied, Postponed
from autograder.backends.choice import USUAL_WAITING, open_backend
from autograder.checker.job import protection_gap
from autograder.course.source import setup_digest
from autograder.grading.best_attempt import AttemptChooser
from autograder.grading.class_list import ClassList
from autograder.grading.following import follow_source
from autograder.grading.rival_results import RivalResults
from autograder.grading.saving import Conditions, refresh_stale_pages, save_result
from autograder.model import Plan, Result, Standing, has_lost
from autograder.store.records import CellKey, MarkScale, automatic_scores
from autograder.store.rescaling import points_changed_since
from autograder.views.feedback import page_is_current

if TYPE_CHECKING:  # A run with nothing to do is spared the import.
    from autograder.grading.task import Graded, GradingTask

_FinishedJob = tuple[str, "Graded | CheckerDied"]  # a student, and what came of their task


@dataclass
class Batch:
    """One run of `grade` on one assignment. The fields after the first are that command's options."""

    class_list: ClassList
    jobs: int | None
    timeout: float | None
    force: bool
    require_sandbox: bool
    scheduler: str | None

    def __post_init__(self) -> None:
        self.pending: list[str] = []  # the students whose work this run set out to grade
        self.postponed: list[str] = []  # those of them whom trouble with the machine left for the next run
        self._course = self.class_list.course
        self._assignment = self.class_list.assignment
        self._report = self.class_list.listener.message
        self._setup = setup_digest(self._course, self._assignment, self.class_list.tests, self.timeout)
        self._finished: set[str] = set()
        self._broken_tests: set[CellKey] = set()  # which the reference fails
        self._scales: tuple[MarkScale, ...] = ()
        self._shared_files: dict[str, str] = {}
        self._has_begun = False
        self._has_reported_gap = False

    def run(self, selected: Sequence[str]) -> list[Standing]:
        """Grade those of the `selected` students who need it, and return the standings of them all."""
        if self.class_list.choices.are_made:
            self._choose_attempts(selected)
        self.pending = [student for student in self._submitters_of(selected) if self._needs_grading(student)]
        if self.pending:
            self._grade_pending()
            self.class_list.reload()  # people may have marked meanwhile
        standings = [self.class_list.standing(student) for student in selected]
        refresh_stale_pages(self.class_list, standings)
        return standings

    def _submitters_of(self, students: Sequence[str]) -> list[str]:
        """List the folders that count for these students, and can be graded."""
        submitters = dict.fromkeys(self.class_list.submitter(student) for student in students)
        return list(filter(self.class_list.can_grade, submitters))

    def _choose_attempts(self, selected: Sequence[str]) -> None:
        opener = functools.partial(self._open_backend, USUAL_WAITING)
        results = RivalResults(self.class_list, self._setup, self.timeout, self.force, opener)
        chooser = AttemptChooser(self.class_list, results)
        chooser.choose(self._submitters_of(selected))
        for student in chooser.postponed:
            self._report(f"{student} is left for the next run, since the machine was in trouble.")
        self.postponed += chooser.postponed

    def _needs_grading(self, student: str) -> bool:
        return student not in self.postponed and (self.force or not self._is_done(student))

    def _is_done(self, student: str) -> bool:
        """Whether our result is up to date, was saved whole, and is still in place."""
        state = self.class_list.states[student]
        grading = state.grading
        result = grading.result
        if not (result and grading.setup == self._setup and self.class_list.is_current(student)):
            return False
        if self.require_sandbox and result.questions and protection_gap(result.protection):
            return False
        # `nbgrader autograde` replaces the scores in its rows, and leaves our record.
        if automatic_scores(result) != {cell: mark.auto for cell, mark in state.marks.items()}:
            return False
        if points_changed_since(state, result) or self.class_list.has_data_changed(student):
            return False
        autograded = self._course.path("autograded", self._assignment, student)
        if not all((autograded / f"{name}.ipynb").exists() for name in grading.answers):
            return False
        return page_is_current(self._course.feedback_page(self._assignment, student), grading)

    def _grade_pending(self) -> None:
        if not self._course.settings.separates(self._assignment):
            self._report(
                "Tests run in the same process as students' code, as in stock nbgrader, so that code could "
                "read a hidden test or fake a pass. `pokergrade check` shows which could run apart."
            )
        with self._open_backend(len(self.pending)) as backend:
            for student, reply in self._finished_jobs(backend):
                self._record(student, reply)

    def _open_backend(self, waiting: int) -> Backend:
        source = self.class_list.source
        return open_backend(
            self._course, source, self.jobs, waiting, self.require_sandbox, self.scheduler, self._report
        )

    def _record(self, student: str, reply: "Graded | CheckerDied") -> None:
        """Save what came of one task, unless it is left for the next run."""
        from autograder.grading.task import our_failure

        if isinstance(reply, Postponed):
            self._report(f"{student} is left for the next run, since {reply}.")
            self.postponed.append(student)
            self._finish(student)
        elif isinstance(reply, CheckerDied):
            text = "The grader itself failed on this work."
            self._save(student, our_failure(self.class_list.plan, text, f"Cause: {reply}."))
        else:
            self._report_protection_gap(reply.result)
            self._save(student, reply)

    def _finished_jobs(self, backend: Backend) -> Iterator[_FinishedJob]:
        """Run the pending work on the cached plan while that holds, and any rest after a new trial."""
        from autograder.grading.trials import reference_passes, try_and_cache

        limits = self._course.limits(self.timeout)
        cached_plan = None if self.force else self.class_list.tried_plan
        if cached_plan:
            plan = replace(cached_plan, limits=limits)
            still_passes = functools.cache(lambda: reference_passes(backend, plan))
            for student, reply in self._start_jobs(backend, plan):
                has_lost_points = not isinstance(reply, CheckerDied) and has_lost(reply.result.questions)
                if has_lost_points and not still_passes():
                    break
                yield student, reply
            else:
                return

        trials = try_and_cache(backend, self.class_list, limits)
        self._broken_tests = trials.broken_tests()
        for warning in trials.warnings():
            self._report(warning)
        yield from self._start_jobs(backend, trials.plan)

    def _start_jobs(self, backend: Backend, plan: Plan) -> Iterator[_FinishedJob]:
        """Run all work that is not finished yet on this plan. Outcomes come in any order."""
        from autograder.grading.fallback import described
        from autograder.grading.shared_data import digests_of_files, readable_files

        for line in (*readable_files(plan), *described(plan)):
            self._report(line)
        self.class_list.plan = plan
        self._shared_files = digests_of_files(plan)
        if not self._has_begun:
            self._has_begun = True
            self._scales = follow_source(self.class_list, plan)
            self._show_progress()
        return backend.replies(self._tasks(plan))

    def _tasks(self, plan: Plan) -> Iterator[tuple[str, "GradingTask"]]:
        """Each student's task, made when the backend asks for it. A folder that fails is saved as such."""
        from autograder.grading.task import not_read, task_for

        for student in self.pending:
            if student in self._finished:
                continue
            folder = self._course.path("submitted", self._assignment, student)
            try:
                task = task_for(plan, folder, self._broken_tests)
            except Exception as error:
                self._save(student, not_read(plan, error))
            else:
                yield student, task

    def _report_protection_gap(self, result: Result) -> None:
        """Say, once in a run, if the student's process was not fully confined."""
        if not (self._has_reported_gap or result.unreadable) and (gap := protection_gap(result.protection)):
            self._has_reported_gap = True
            self._report(f"{gap} docs/security.md says what closes that; --require-sandbox insists on it.")

    def _save(self, student: str, graded: "Graded") -> None:
        conditions = Conditions(self._setup, self._scales, self._shared_files)
        save_result(self.class_list, student, conditions, graded)
        self._finish(student)

    def _finish(self, student: str) -> None:
        self._finished.add(student)
        self._show_progress()

    def _show_progress(self) -> None:
        label = f"Grading {self._assignment}"
        self.class_list.listener.progress(label, len(self._finished), len(self.pending))
