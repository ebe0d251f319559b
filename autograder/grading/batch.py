"""Grading a class: working out who needs it, running their jobs and saving each result as it comes."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from autograder.backends.backend import Backend, CheckerDied, Postponed
from autograder.backends.choice import open_backend
from autograder.checker.job import Job, Outcome, job_for, protection_gap
from autograder.course.source import setup_digest
from autograder.errors import Unreadable
from autograder.grading.class_list import ClassList
from autograder.grading.following import follow_source
from autograder.grading.saving import refresh_behind, save_result
from autograder.model import Plan, Result, Standing, Submission, has_lost
from autograder.notes import Note
from autograder.store.records import CellKey, ScoreBox
from autograder.store.rescaling import boxes_behind
from autograder.views.feedback import tells_of

_Graded = tuple[str, Job, Outcome | CheckerDied]


@dataclass
class Batch:
    students: ClassList
    jobs: int | None
    timeout: float | None
    force: bool
    require_sandbox: bool
    scheduler: str | None

    def __post_init__(self) -> None:
        self.course, self.assignment = self.students.course, self.students.assignment
        self.setup = setup_digest(self.course, self.assignment, self.students.tests, self.timeout)
        self.warn = self.students.listener.message
        self.pending: list[str] = []
        self.postponed: list[str] = []  # of those, because of trouble with the machine
        self._finished: set[str] = set()
        self._broken: set[CellKey] = set()  # the tests that the reference fails
        self._boxes: tuple[ScoreBox, ...] = ()
        self._has_begun, self._gap = False, ""

    def run(self, selected: Sequence[str]) -> list[Standing]:
        students = self.students
        holders = dict.fromkeys(map(students.holder, selected))
        self.pending = [s for s in holders if students.can_grade(s) and (self.force or not self._is_done(s))]
        if self.pending:
            self._grade_pending()
            students.reload()  # people may have marked meanwhile
        standings = [students.standing(student) for student in selected]
        refresh_behind(students, standings)
        return standings

    def _is_done(self, student: str) -> bool:
        """Whether our result is up to date, whole, and still in place: `nbgrader autograde` replaces it."""
        state = self.students.states[student]
        grading, result = state.grading, state.grading.result
        if not (result and grading.setup == self.setup and self.students.is_current(student)):
            return False
        ours = {(q.notebook, part.grade_id): part.score for q in result.questions for part in q.parts}
        folder = self.course.path("autograded", self.assignment, student)
        return (
            not (self.require_sandbox and result.questions and protection_gap(result.protection))
            and ours == {key: mark.auto for key, mark in state.marks.items()}
            and not boxes_behind(state, result)
            and all((folder / f"{name}.ipynb").exists() for name in grading.answers)
            and tells_of(self.course.feedback_page(self.assignment, student), grading)
        )

    def _grade_pending(self) -> None:
        if not self.course.settings.separates(self.assignment):
            self.warn(
                "Tests run in the same process as students' code, as in stock nbgrader, so that code could "
                "read a hidden test or fake a pass. `pokergrade check` shows which could run apart."
            )
        where = (self.jobs, len(self.pending), self.require_sandbox, self.scheduler, self.warn)
        with open_backend(self.course, self.students.source, *where) as backend:
            for student, job, outcome in self._outcomes(backend):
                if isinstance(outcome, Postponed):
                    self.warn(f"{student} is left for the next run, since {outcome}.")
                    self.postponed.append(student)
                    self._finish(student)
                elif isinstance(outcome, CheckerDied):
                    self._fail(student, "The grader itself failed on this work.", f"Cause: {outcome}.")
                else:
                    self._warn_of_gap(outcome.result)
                    outcome = replace(outcome, result=_doubting(outcome.result, self._broken))
                    self._save(student, self.setup, outcome.reading or job.submission, outcome)

    def _outcomes(self, backend: Backend) -> Iterator[_Graded]:
        """An earlier trial will do until someone loses points. Then the reference must pass once more."""
        from autograder.grading.trials import Trials, reference_passes

        limits = self.course.limits(self.timeout)
        if not self.force and (tried := self.students.tried_plan):
            plan = replace(tried, limits=limits)
            holds = functools.cache(lambda: reference_passes(backend, plan))
            for student, job, outcome in self._start(backend, plan):
                if isinstance(outcome, Outcome) and has_lost(outcome.result.questions) and not holds():
                    break
                yield student, job, outcome
            else:
                return
        trials = Trials(backend, replace(self.students.new_plan(), limits=limits))
        trials.remember(self.course, self.students.source)
        self._broken = trials.broken_tests()
        for warning in trials.warnings():
            self.warn(warning)
        yield from self._start(backend, trials.plan)

    def _start(self, backend: Backend, plan: Plan) -> Iterator[_Graded]:
        from autograder.grading.fallback import described

        for fallback in described(plan):
            self.warn(fallback)
        self.students.plan = plan
        if not self._has_begun:
            self._has_begun = True
            self._boxes = follow_source(self.students, plan)
            self._show_progress()
        return backend.outcomes(self._jobs(plan))

    def _warn_of_gap(self, result: Result) -> None:
        if not self._gap and (gap := protection_gap(result.protection)):
            self._gap = gap
            self.warn(f"{gap} docs/security.md says what closes that; --require-sandbox insists on it.")

    def _jobs(self, plan: Plan) -> Iterator[tuple[str, Job]]:
        from autograder.intake.submission import read_submission

        for student in (student for student in self.pending if student not in self._finished):
            try:
                submission = read_submission(plan, self.course.path("submitted", self.assignment, student))
            except Unreadable as error:
                self._fail(student, str(error), error.advice, is_ours=False)
            except Exception as error:
                self._fail(student, "The grader failed to read this work.", f"Cause: {error!r}.")
            else:
                yield student, job_for(plan, submission)

    def _fail(self, student: str, text: str, advice: str, is_ours: bool = True) -> None:
        """The next run tries again where the failure is ours."""
        note = Note("grader_failed" if is_ours else "unreadable", text, needs_person=True, advice=advice)
        result = Result(self.students.source.max_score, notes=(note,), unreadable=True)
        self._save(student, "" if is_ours else self.setup, Submission({}), Outcome(result, {}))

    def _save(self, student: str, setup: str, submission: Submission, outcome: Outcome) -> None:
        save_result(self.students, student, setup, self._boxes, submission, outcome)
        self._finish(student)

    def _finish(self, student: str) -> None:
        self._finished.add(student)
        self._show_progress()

    def _show_progress(self) -> None:
        self.students.listener.progress(f"Grading {self.assignment}", len(self._finished), len(self.pending))


def _doubting(result: Result, broken: set[CellKey]) -> Result:
    """`result`, marked for review if it lost points to a test that the reference fails."""
    text = "The test {} may be at fault, not this work: the staff's own answer fails it too."
    doubts = [
        Note("broken_test", text.format(part.grade_id), needs_person=True, subject=part.grade_id)
        for question in result.questions
        for part in question.parts
        if (question.notebook, part.grade_id) in broken and part.score != part.points and not question.blank
    ]
    return replace(result, notes=(*doubts, *result.notes))
