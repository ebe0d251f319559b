"""Checking attempts at one version of one assignment, on checkers that stay warm.

Each attempt runs with the visible tests alone, on checkers that were given no staff file. Only where the
instructor shows points does it run once more, with the hidden tests. No code runs unless fully confined.
"""

import contextlib
import time
from dataclasses import replace

from autograder.analysis.names import has_code
from autograder.backends.backend import Backend, CheckerDied, Postponed
from autograder.backends.choice import open_backend
from autograder.backends.local import GradingStopped
from autograder.checker.job import Job, job_for
from autograder.course import CourseFolder
from autograder.course.cache import read_cached_plan
from autograder.course.source import Source, read_source, setup_digest, tests_digest
from autograder.errors import Unconfined, Unreadable, UserError
from autograder.grading.trials import Trials
from autograder.handin.results import AttemptResult, read_result, result_of_visible_run, with_points
from autograder.intake.submission import read_submission, submission_with
from autograder.lms.site.attempts import SiteAttempt
from autograder.model import Plan, Role, Submission, Verdict
from autograder.store.records import CellKey
from autograder.views.feedback import notes_for_student

_CELLS_THAT_MAY_HANG = 2  # in a visible run, before it is given up for the sake of those who wait
_TIMES_SLOWER_THAN_REFERENCE = 10  # that a visible run may be in any case


def read_version(course: CourseFolder, assignment: str) -> tuple[Source, str]:
    """Read an assignment's source, with the `setup_digest` that tells when a new checker is needed."""
    source = read_source(course, assignment)
    return source, setup_digest(course, assignment, tests_digest(course, assignment, source), None)


class AttemptChecker(contextlib.ExitStack):
    """Threads may share it. Closing it ends the checks under way."""

    def __init__(
        self, course: CourseFolder, assignment: str, source: Source, setup: str, scheduler: str | None
    ) -> None:
        """Try the source, and start the checkers. Raises UserError if no attempt could even be read."""
        super().__init__()
        self.setup = setup
        self.started = time.monotonic()
        self.last_used: float | None = None
        self.is_closed = False
        self.obstacle = ""  # for the instructor: why no code can run
        self.withholds_points = ""  # likewise, why no points are shown
        self._shown: set[CellKey] = set()
        try:
            self._start(course, assignment, source, scheduler)
        except BaseException:
            self.close()
            raise

    def _start(self, course: CourseFolder, assignment: str, source: Source, scheduler: str | None) -> None:
        from autograder.course.plan import build_plan  # nbgrader is slow to import.

        tried_plan = read_cached_plan(course, assignment, source)
        self.plan: Plan = tried_plan or build_plan(course, assignment, source)

        def backend_for(files: Source) -> Backend:
            return self.enter_context(
                open_backend(course, files, require_sandbox=True, scheduler=scheduler, warm=False)
            )

        try:
            self._hidden_backend = backend_for(source)
            self._visible_backend = self._hidden_backend
            if source.staff_files:
                self._visible_backend = backend_for(replace(source, staff_files={}))
            if not tried_plan:
                self._try_source(course, source)
            self._try_visible_tests()
        except (UserError, CheckerDied) as error:
            self._give_up(error)

    def _try_source(self, course: CourseFolder, source: Source) -> None:
        trials = Trials(self._hidden_backend, self.plan)
        trials.remember(course, source)
        self.plan = trials.plan
        if broken := sorted(test for _, test in trials.broken_tests()):
            self.withholds_points = (
                f"No points are shown to students, since your own answer fails {', '.join(broken)}."
            )

    def _try_visible_tests(self) -> None:
        """Find the visible tests that the reference passes without anything hidden. Only those are shown."""
        self._visible_seconds = self.plan.limits.submission_seconds
        started = time.monotonic()
        job = self._visible_job(submission_with(self.plan, self.plan.reference_answers))
        result = self._visible_backend.run(job).result
        enough = max(
            _CELLS_THAT_MAY_HANG * self.plan.limits.seconds,
            _TIMES_SLOWER_THAN_REFERENCE * (time.monotonic() - started),
        )
        self._visible_seconds = min(self._visible_seconds, round(enough))

        passed = {
            (question.notebook, part.grade_id)
            for question in result.questions
            for part in question.parts
            if part.verdict is Verdict.PASSED
        }
        for notebook in self.plan.notebooks:
            for cell in notebook.cells:
                key = notebook.name, str(cell.grade_id)
                if cell.role is Role.TEST and key in passed and has_code(cell.released):
                    self._shown.add(key)

    @property
    def slots(self) -> int:
        """How many attempts can run at once."""
        return 1 if self.obstacle else self._visible_backend.slots

    def check(self, attempt: SiteAttempt, is_due_points: bool) -> AttemptResult:
        """Read and run an attempt. Raises CheckerDied if we fail, or Postponed if the machine does."""
        self.last_used = time.monotonic()
        try:
            submission = read_submission(self.plan, attempt.files_folder)
        except Unreadable as error:
            return AttemptResult(self.setup, problem=str(error))
        except Exception as error:
            raise CheckerDied(repr(error)) from error
        if not self.obstacle:
            try:
                return replace(self._run(attempt, submission, is_due_points), was_due_points=is_due_points)
            except (UserError, GradingStopped) as error:
                if self.is_closed:
                    raise Postponed("the tests have changed") from None
                self._give_up(error)
        notes = tuple(note.text for note in notes_for_student(submission.notes, []))
        return AttemptResult(self.setup, notes=notes, is_unrun=True)

    def _run(self, attempt: SiteAttempt, submission: Submission, is_due_points: bool) -> AttemptResult:
        result = read_result(attempt)
        if not (result and result.setup == self.setup and result.lacks_points):
            outcome = self._visible_backend.run(self._visible_job(submission))
            result = result_of_visible_run(self.setup, self.plan, outcome, self._shown)
        if not is_due_points or self.withholds_points:
            return result
        return with_points(result, self._hidden_backend.run(job_for(self.plan, submission).as_interim()))

    def _visible_job(self, submission: Submission) -> Job:
        """Of two alignments only the first runs: the visible tests could not tell which is better."""
        plan = replace(self.plan, limits=replace(self.plan.limits, submission_seconds=self._visible_seconds))
        submission = replace(submission, other_alignment=None, notes_if_points_lost=())
        return job_for(plan, submission).with_visible_tests()

    def _give_up(self, error: Exception) -> None:
        cause = str(error)
        if isinstance(error, Unconfined):
            cause = (
                f"{error.args[0]} Serve the site from a Linux machine that confines it: see docs/security.md."
            )
        self.obstacle = f"Attempts at {self.plan.assignment} are taken, but none is run. {cause}"

    def close(self) -> None:
        self.is_closed = True
        super().close()
