"""Grading a class: working out who needs it, running their jobs and publishing each result as it comes."""

import contextlib
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.backends.backend import Runner, available_cores, environment_for, local_runner
from autograder.course import CourseFolder
from autograder.engine.job import Environment, Job, Outcome, protection_gap
from autograder.errors import Unreadable, UserError
from autograder.grading.class_list import ClassList, can_be_stored
from autograder.grading.fingerprints import setup_digest
from autograder.grading.publisher import Publisher
from autograder.grading.source_trial import broken_tests, doubting
from autograder.model import Plan, Result, Standing, Status, Submission
from autograder.store.records import Record
from autograder.views.autograded import build_notebook
from autograder.views.feedback import page_state


@dataclass(frozen=True)
class Options:
    students: Sequence[str] = ()  # everyone, if empty
    jobs: int | None = None
    timeout: float | None = None
    force: bool = False
    require_sandbox: bool = False
    scheduler: str | None = None


@dataclass
class Summary:
    standings: list[Standing] = field(default_factory=list)
    graded: list[str] = field(default_factory=list)  # the students who were graded afresh


def grade_class(
    course: CourseFolder,
    assignment: str,
    options: Options,
    warn: Callable[[str], None],
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    with course.locked(warn):
        students = ClassList(course, assignment, warn)
        with Publisher(students, warn) as publisher:
            return _Batch(students, publisher, options, warn).run(on_progress)


def job_for(environment: Environment, plan: Plan, submission: Submission, student: str) -> Job:
    from autograder.intake.borrowing import borrowed

    submission = replace(submission, doubts=(*submission.doubts, *borrowed(plan, submission)))
    return Job(environment, plan, submission, seed=zlib.crc32(student.encode("utf-8", "replace")))


def read_job(environment: Environment, plan: Plan, folder: Path, student: str) -> Job:
    """Raises Unreadable for whatever keeps this one submission from being graded."""
    from autograder.intake.submission import read_submission

    try:
        return job_for(environment, plan, read_submission(plan, folder), student)
    except Unreadable:
        raise
    except Exception as error:
        raise Unreadable(f"The grader failed to read this work ({type(error).__name__}: {error}).") from error


class _Batch:
    def __init__(
        self, students: ClassList, publisher: Publisher, options: Options, warn: Callable[[str], None]
    ) -> None:
        self.students, self.publisher, self.options, self.warn = students, publisher, options, warn
        self.course, self.assignment = students.course, students.assignment
        self.setup = setup_digest(self.course, self.assignment, students.source, options.timeout)
        self.standings: dict[str, Standing] = {}
        self.pending: dict[str, str] = {}  # the digest of their files, by student

    def run(self, on_progress: Callable[[int, int], None]) -> Summary:
        selected = self._selected()
        for student in selected:
            self._triage(student)
        if self.pending:
            if not self.course.settings.separates(self.assignment):
                self.warn(
                    "Tests run in the same process as students' code, as in stock nbgrader, so that code "
                    "could read a hidden test or fake a pass. `pokergrade check` shows what keeps them "
                    "from running apart."
                )
            self._grade_pending(on_progress)
        return Summary([self.standings[student] for student in selected], list(self.pending))

    def _selected(self) -> list[str]:
        if unknown := [student for student in self.options.students if student not in self.students.people]:
            folder = self.course.path("submitted", self.assignment, unknown[0])
            raise UserError(
                f"There is no student {unknown[0]!r}: no folder {folder}, and no such id on the roster."
            )
        return list(dict.fromkeys(self.options.students or self.students.people))

    def _triage(self, student: str) -> None:
        if student not in self.students.submitters or not can_be_stored(student):
            self.standings[student] = self.students.standing(student)
            return
        files, record = self.students.files_digest(student), self.students.entries[student].record
        if (
            not self.options.force
            and (record.files, record.setup) == (files, self.setup)
            and self._intact(student)
        ):
            standing = self.students.standing(student)
            graded, marked = page_state(self.course.feedback_page(self.assignment, student), record, standing)
            if graded:
                self.standings[student] = standing if marked else self.publisher.refresh(student, standing)
                return
        self.pending[student] = files

    def _intact(self, student: str) -> bool:
        """Whether our result is still the one in place. Formgrader's Autograde button replaces it."""
        entry = self.students.entries[student]
        result = entry.record.result
        if result is None or (
            self.options.require_sandbox and result.questions and protection_gap(result.protection)
        ):
            return False
        ours = {(q.notebook, part.grade_id): part.score for q in result.questions for part in q.parts}
        folder = self.course.path("autograded", self.assignment, student)
        return ours == {key: mark.auto for key, mark in entry.marks.items()} and all(
            (folder / f"{name}.ipynb").exists() for name in entry.record.answers
        )

    def _runner(self, environment: Environment) -> contextlib.AbstractContextManager[Runner]:
        if self.options.scheduler:
            from autograder.backends.cluster import cluster_runner

            return cluster_runner(self.options.scheduler, self.options.jobs, self.warn)
        return local_runner(environment, min(self.options.jobs or available_cores(), len(self.pending)))

    def _grade_pending(self, on_progress: Callable[[int, int], None]) -> None:
        environment = replace(
            environment_for(self.course, self.students.source), require_sandbox=self.options.require_sandbox
        )
        done_before, gap = len(self.standings), None
        on_progress(0, len(self.pending))
        with self._runner(environment) as runner:
            plan = self.students.plan
            plan = replace(
                plan, limits=replace(plan.limits, seconds=self.options.timeout or plan.limits.seconds)
            )
            # A plain nbgrader course never promised that its reference is complete.
            broken = broken_tests(runner, environment, plan, self.warn) if plan.separate else set()
            for student, job, outcome in runner.outcomes(self._jobs(environment, plan)):
                if isinstance(outcome, Outcome):
                    if not gap and (gap := protection_gap(outcome.result.protection)):
                        self.warn(
                            f"{gap} Grade on a recent Linux to close that; --require-sandbox insists on it."
                        )
                    self._publish(student, job, replace(outcome, result=doubting(outcome.result, broken)))
                else:
                    self._publish_failure(
                        student, f"The grader itself failed on this work: {outcome}.", retry=True
                    )
                on_progress(len(self.standings) - done_before, len(self.pending))
        on_progress(len(self.pending), len(self.pending))

    def _jobs(self, environment: Environment, plan: Plan) -> Iterator[tuple[str, Job]]:
        for student in self.pending:
            try:
                folder = self.course.path("submitted", self.assignment, student)
                yield student, read_job(environment, plan, folder, student)
            except Unreadable as error:
                self._publish_failure(student, str(error), retry=error.__cause__ is not None)

    def _publish(self, student: str, job: Job, outcome: Outcome) -> None:
        notebooks = {
            planned.name: build_notebook(
                planned, job.submission.notebooks[planned.name], outcome.outputs[planned.name]
            )
            for planned in job.plan.notebooks
        }
        record = Record(outcome.result, self.pending[student], self.setup)
        self.standings[student] = self.publisher.publish(student, record, notebooks)

    def _publish_failure(self, student: str, cause: str, retry: bool) -> None:
        result = Result(Status.UNREADABLE, self.students.source.max_score, notes=(cause,))
        record = Record(result, self.pending[student], "" if retry else self.setup)
        self.standings[student] = self.publisher.publish(student, record, {})
