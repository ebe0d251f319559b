"""Starting the student processes that one notebook needs.

Most notebooks need one. Tests that cannot be isolated get a second, so that what they expose never reaches
the outputs. A run that carries forward also has one for the reference, and charts are drawn in another.
"""

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import replace

from autograder.analysis.imports import imports, module_of
from autograder.checker.carrying import FailedDependency, Lockstep
from autograder.checker.charts import SPARE_ADDRESSES_MB, draw_charts
from autograder.checker.isolated.runner import TestRunner
from autograder.checker.isolated.workspace import Workspace
from autograder.checker.job import Job, protection_gap
from autograder.checker.notebook_run import NotebookRun
from autograder.checker.session import Session
from autograder.checker.wording import Wording
from autograder.errors import UserError
from autograder.model import PlanNotebook, Role, code_in
from autograder.sandbox.host import HostMonitor
from autograder.sandbox.launch import Launcher
from autograder.sandbox.limits import Limits
from autograder.sandbox.process import Budget, ProcessSetup
from autograder.text import decode_python


class NotebookRunner:
    """Runs a submission's notebooks. They share one budget of time for each kind of process."""

    def __init__(self, workspace: Workspace, launcher: Launcher, host: HostMonitor, limits: Limits) -> None:
        self.written_files: dict[str, bytes] = {}  # by the last notebook
        self.drew_random = False  # whether any notebook has, or may have
        self._workspace = workspace
        self._environment = workspace.environment
        self._launcher = launcher
        self._host = host
        reason = f"was not run to its end: the notebook had used up its {limits.submission_seconds:g} s"
        self._main_budget = Budget(limits.submission_seconds, reason, needs_review=True)
        self._fallback_budget = replace(self._main_budget)
        self._reference_budget = replace(self._main_budget)

    def rerun(self, files: dict[str, bytes], job: Job, replaced: Sequence[FailedDependency]) -> NotebookRun:
        """Run a job's one notebook with some functions replaced by the reference's."""
        return self.run(job, job.plan.notebooks[0], files, replaced)

    def run(
        self,
        job: Job,
        notebook: PlanNotebook,
        files: dict[str, bytes],
        replaced: Sequence[FailedDependency] = (),
    ) -> NotebookRun:
        """Run a notebook in a folder with these files. With `replaced`, only its scores are wanted."""
        run = self._run_main(job, notebook, files, replaced)
        if job.plan.separate and any(cell.in_process_reason for cell in notebook.cells):
            self._run_fallbacks(run, job, files, replaced)
        if not replaced:
            self._draw_charts(job, run)
        return run

    def _run_main(
        self, job: Job, notebook: PlanNotebook, files: dict[str, bytes], replaced: Sequence[FailedDependency]
    ) -> NotebookRun:
        is_isolated = bool(job.plan.separate)
        secret_files = () if is_isolated else self._environment.staff_files
        with contextlib.ExitStack() as stack:
            session = self._start_student(stack, job, notebook, files, secret_files, self._main_budget)
            test_runner = None
            lockstep = None
            if is_isolated or replaced:
                test_runner = self._workspace.test_runner(job, notebook, session)
                if replaced:
                    lockstep = self._start_reference(stack, job, notebook, replaced, test_runner)
            run = NotebookRun(job, notebook, session, self._wording(job, notebook), lockstep)
            run.score(test_runner if is_isolated else None)

            test_drew = test_runner and test_runner.drew_random
            if not job.asks_about_chance or test_drew or replaced or session.has_drawn():
                self.drew_random = True
            if not replaced:
                run.finish(passes_files_on=notebook is not job.plan.notebooks[-1])
        self.written_files = session.process.written_files
        return run

    def _run_fallbacks(
        self, run: NotebookRun, job: Job, files: dict[str, bytes], replaced: Sequence[FailedDependency]
    ) -> None:
        notebook = run.notebook
        secret_files = {name for cell in notebook.cells for name in cell.in_process_files}
        with contextlib.ExitStack() as stack:
            session = self._start_student(stack, job, notebook, files, secret_files, self._fallback_budget)
            lockstep = None
            if replaced:
                test_runner = self._workspace.test_runner(job, notebook, session)
                lockstep = self._start_reference(stack, job, notebook, replaced, test_runner)
            run.score_fallbacks(session, lockstep)
        self.drew_random = True

    def _draw_charts(self, job: Job, run: NotebookRun) -> None:
        """Draw a notebook's charts, all in the time of one cell."""
        limits = job.plan.limits
        setup = ProcessSetup(
            {}, (), limits, job.seed, self._environment.sandbox, spare_addresses_mb=SPARE_ADDRESSES_MB
        )
        with contextlib.ExitStack() as stack:

            def start() -> Session:
                # With a monitor of its own, since trouble in drawing is no reason to grade again.
                session = Session(
                    self._launcher, setup, Budget(limits.seconds, "took too long"), HostMonitor()
                )
                return stack.enter_context(contextlib.closing(session))

            draw_charts(run.cell_runs, start)

    def _start_student(
        self,
        stack: contextlib.ExitStack,
        job: Job,
        notebook: PlanNotebook,
        files: dict[str, bytes],
        secret_files: Collection[str],
        budget: Budget,
    ) -> Session:
        """Start a session for the student's code, which also gets the staff files named in `secret_files`."""
        if job.is_public:
            secret_files = ()
        files = files | {name: self._environment.staff_files[name] for name in secret_files}
        setup = self._setup(job, code_in(job.submission.notebooks[notebook.name]), files, job.seed)
        return self._enter(stack, Session(self._launcher, setup, budget, self._host, secret_files))

    def _start_reference(
        self,
        stack: contextlib.ExitStack,
        job: Job,
        notebook: PlanNotebook,
        replaced: Sequence[FailedDependency],
        test_runner: TestRunner,
    ) -> Lockstep:
        """Start a session for the reference's functions, to be kept in step with the student's."""
        seed = job.seed + 1  # or both would draw the same numbers
        setup = self._setup(job, code_in(notebook.cells), self._environment.handout, seed)
        launcher = self._launcher.second_launcher()
        reference = self._enter(stack, Session(launcher, setup, self._reference_budget, self._host))
        return Lockstep(notebook, replaced, test_runner.replacements(reference))

    def _setup(self, job: Job, code: str, files: dict[str, bytes], seed: int) -> ProcessSetup:
        editable_modules = set(map(module_of, job.plan.editable))
        preload = [
            module
            for module in self._environment.preload
            if imports(code, module) and module not in editable_modules
        ]
        helpers = list(self._helpers(job))
        return ProcessSetup(files, preload, job.plan.limits, seed, self._environment.sandbox, helpers)

    def _enter(self, stack: contextlib.ExitStack, session: Session) -> Session:
        """Have `stack` close a new session. Refuse one that is less confined than staff have required."""
        stack.callback(session.close)
        gap = protection_gap(session.protection)
        if gap and self._environment.require_sandbox:
            raise UserError(f"{gap} See docs/security.md, or leave out --require-sandbox.")
        return session

    def _helpers(self, job: Job) -> dict[str, bytes]:
        """The staff's modules, by file name."""
        files = self._environment.handout | self._environment.staff_files
        return {name: files[name] for name in files if name.endswith(".py") and name not in job.plan.editable}

    def _wording(self, job: Job, notebook: PlanNotebook) -> Wording:
        cells = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.role is not Role.ANSWER]
        sources = [cell.source for cell in cells]
        sources += map(decode_python, self._helpers(job).values())
        tested_names = {name for question in notebook.questions for name in question.tested_names}
        return Wording(sources, tested_names)
