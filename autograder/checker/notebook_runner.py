"""Starting the student processes that one notebook needs.

Most notebooks need one. Tests that cannot be isolated get a second, so that what they expose never reaches
the outputs. A second opinion has a process of its own, and charts are drawn in another.
"""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from autograder.analysis.imports import imports, module_of
from autograder.checker.carrier import Carrier
from autograder.checker.charts import SPARE_ADDRESSES_MB, draw_charts
from autograder.checker.isolated.workspace import Workspace
from autograder.checker.job import Job, protection_gap
from autograder.checker.notebook_run import NotebookRun
from autograder.checker.second_opinion import OneProcessRun, Opinion
from autograder.checker.session import Session
from autograder.checker.shared_setup import is_tied_to_its_process, leading_setup
from autograder.checker.wording import wording_of
from autograder.errors import Unconfined
from autograder.model import Cell, PlanNotebook, code_in
from autograder.sandbox.host import HostMonitor
from autograder.sandbox.launch import Launcher
from autograder.sandbox.limits import Limits
from autograder.sandbox.process import Budget, ProcessSetup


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
        self._opinion_budget = replace(self._main_budget)

    def run(
        self,
        job: Job,
        notebook: PlanNotebook,
        files: dict[str, bytes],
        carrier: Carrier | None = None,
        wants_outputs: bool = True,
    ) -> NotebookRun:
        """Run a notebook in a folder with these files."""
        is_isolated = bool(job.plan.separate)
        secret_files: Collection[str] = () if is_isolated else job.secret_files(self._environment)
        # A run that carries forward gives its setup cells other options.
        leading = [] if carrier else leading_setup(job.submission.notebooks[notebook.name], notebook)
        with self._student_session(job, notebook, files, secret_files, self._main_budget, leading) as session:
            wording = wording_of(job.plan, notebook, self._environment)
            run = NotebookRun(job, notebook, session, wording, carrier)
            run.score(self._workspace.test_runner(job, notebook, session) if is_isolated else None)
            if notebook is job.plan.notebooks[0]:
                self._workspace.shared_setup.add_time(run.cell_runs[: len(leading)])
            test_drew = any(test_run.drew_random for test_run in run.test_runs.values())
            if not job.asks_about_chance or test_drew or session.has_drawn():
                self.drew_random = True
            if wants_outputs:
                run.finish(passes_files_on=notebook is not job.plan.notebooks[-1])
        self.written_files = session.process.written_files

        if is_isolated and any(test.in_process_reason for test in run.planned.values()):
            secret_files = {name for cell in notebook.cells for name in cell.in_process_files}
            with self._student_session(job, notebook, files, secret_files, self._fallback_budget) as session:
                run.score_fallbacks(session)
            self.drew_random = True
        if wants_outputs:
            self._draw_charts(job, run)
        return run

    def share_setup(self, job: Job, files: dict[str, bytes]) -> None:
        """Run the leading setup of a job's first notebook for the jobs to come. The launcher must be new."""
        notebook = job.plan.notebooks[0]
        cells = job.submission.notebooks[notebook.name]
        leading = leading_setup(cells, notebook)
        states = [self._workspace.starting_state(cell.plan_index or 0) for cell in leading]
        setup = self._setup(job, code_in(cells), files)
        self._workspace.shared_setup.run(
            job.plan, self._launcher, setup, list(zip(leading, states, strict=True))
        )

    def second_opinions(self, run: NotebookRun, asked: list[int], files: dict[str, bytes]) -> list[Opinion]:
        """What one process makes of the isolated tests with these indexes among a run's cells."""
        if not asked:
            return []
        job = run.job
        secret_files = job.secret_files(self._environment)
        with self._student_session(job, run.notebook, files, secret_files, self._opinion_budget) as session:
            return list(OneProcessRun(run, asked, session).opinions())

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

    @contextlib.contextmanager
    def _student_session(
        self,
        job: Job,
        notebook: PlanNotebook,
        files: dict[str, bytes],
        secret_files: Collection[str],
        budget: Budget,
        leading: Sequence[Cell] = (),
    ) -> Iterator[Session]:
        """A session for the student's code, which can also read the `secret_files`.

        It may get a head start on the `leading` setup cells. Raises Unconfined if it is less confined than
        staff have required.
        """
        if job.is_public:
            secret_files = ()
        staff_files = self._environment.staff_files
        files = files | {name: staff_files[name] for name in secret_files if name in staff_files}
        code = code_in(job.submission.notebooks[notebook.name])
        setup = self._setup(job, code, files)
        setup = replace(setup, test_files=tuple(path for path in secret_files if path not in staff_files))
        head_start = self._workspace.shared_setup.head_start(job.plan, leading, setup)
        if head_start and (secret_files or is_tied_to_its_process(code)):
            head_start = None
        session = Session(self._launcher, setup, budget, self._host, secret_files, head_start)
        with contextlib.closing(session):
            session.keeps_given_texts = job.is_interim
            gap = protection_gap(session.protection)
            if gap and self._environment.require_sandbox:
                raise Unconfined(gap)
            yield session

    def _setup(self, job: Job, code: str, files: dict[str, bytes]) -> ProcessSetup:
        editable_modules = set(map(module_of, job.plan.editable))
        preload = [
            module
            for module in self._environment.preload
            if imports(code, module) and module not in editable_modules
        ]
        helpers = list(self._environment.helpers(job.plan))
        return ProcessSetup(files, preload, job.plan.limits, job.seed, self._environment.sandbox, helpers)
