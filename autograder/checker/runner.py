"""The processes that one notebook needs: its own, one for tests beside its code, and the reference's."""

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import replace

from autograder.analysis.imports import imports, module_of
from autograder.checker.carrying import Lockstep, Slip
from autograder.checker.charts import SPARE_ADDRESSES_MB, draw_charts
from autograder.checker.isolated.test_runner import Checker
from autograder.checker.isolated.workspace import Workspace
from autograder.checker.job import Job, protection_gap
from autograder.checker.notebook_run import NotebookRun, OnCell
from autograder.checker.session import Session
from autograder.checker.wording import Wording
from autograder.errors import UserError
from autograder.model import PlanNotebook, Role, code_in
from autograder.sandbox.host import HostMonitor
from autograder.sandbox.launch import Launcher
from autograder.sandbox.limits import Limits
from autograder.sandbox.process import Budget, Setup


class Runner:
    """All that it runs shares one allowance of time."""

    def __init__(
        self, workspace: Workspace, launcher: Launcher, machine: HostMonitor, limits: Limits
    ) -> None:
        self._workspace, self._launcher, self._machine = workspace, launcher, machine
        self._environment = workspace.environment
        reason = f"was not run to its end: the notebook had used up its {limits.submission_seconds:g} s"
        self._overall = Budget(limits.submission_seconds, reason, doubtful=True)
        self._beside_overall, self._reference_overall = replace(self._overall), replace(self._overall)
        self.left: dict[str, bytes] = {}  # the files that the last notebook wrote
        self.drew_random = False

    def rerun(self, files: dict[str, bytes], job: Job, slips: Sequence[Slip]) -> NotebookRun:
        return self.run(job, job.plan.notebooks[0], files, slips)

    def run(
        self, job: Job, notebook: PlanNotebook, files: dict[str, bytes], slips: Sequence[Slip] = ()
    ) -> NotebookRun:
        """With `slips`, only for its scores."""
        plan, staff = job.plan, self._environment.staff_files
        code = code_in(job.submission.notebooks[notebook.name])
        with contextlib.ExitStack() as stack:

            def start(secrets: Collection[str], overall: Budget) -> Session:
                secrets = () if job.is_public else secrets
                given = files | {name: staff[name] for name in secrets}
                return self._start(stack, self._launcher, job, code, given, overall, secrets)

            def lockstep(checker: Checker) -> OnCell:
                seeded = replace(job, seed=job.seed + 1)  # or both would draw the same numbers
                given = code_in(notebook.cells), self._environment.handout, self._reference_overall
                reference = self._start(stack, self._launcher.twin(), seeded, *given)
                return Lockstep(notebook, slips, checker.replacements(reference))

            session = start(() if plan.separate else staff, self._overall)
            checker = self._workspace.checker(job, notebook, session) if plan.separate or slips else None
            on_cell = lockstep(checker) if checker and slips else None
            run = NotebookRun(job, notebook, session, self._wording(job, notebook), on_cell)
            run.score(checker if plan.separate else None)
            is_known = job.asks_about_chance and not (checker and checker.drew_random) and not slips
            self.drew_random |= not is_known or session.has_drawn()
            if not slips:
                run.finish(passes_files_on=notebook is not plan.notebooks[-1])
            stack.close()
            self.left = session.process.left
            if plan.separate and any(cell.in_process_reason for cell in notebook.cells):
                session = start(notebook.needed("staff file"), self._beside_overall)
                checker = self._workspace.checker(job, notebook, session) if slips else None
                run.run_beside(session, lockstep(checker) if checker else None)
                self.drew_random = True
        if not slips:
            self._draw_charts(job, run)
        return run

    def _draw_charts(self, job: Job, run: NotebookRun) -> None:
        """All of a notebook's share the time of one cell. Trouble in drawing is no reason to grade again."""
        limits = job.plan.limits
        setup = Setup(
            {}, (), limits, job.seed, self._environment.sandbox, spare_addresses_mb=SPARE_ADDRESSES_MB
        )
        with contextlib.ExitStack() as stack:

            def start() -> Session:
                session = Session(
                    self._launcher, setup, Budget(limits.seconds, "took too long"), HostMonitor()
                )
                return stack.enter_context(contextlib.closing(session))

            draw_charts(run.cell_runs, start)

    def _helpers(self, job: Job) -> dict[str, bytes]:
        """The staff's modules, by file name."""
        files = self._environment.handout | self._environment.staff_files
        return {name: files[name] for name in files if name.endswith(".py") and name not in job.plan.editable}

    def _wording(self, job: Job, notebook: PlanNotebook) -> Wording:
        cells = [c.source for c in notebook.cells if c.cell_type == "code" and c.role is not Role.ANSWER]
        modules = [data.decode("utf-8", "replace") for data in self._helpers(job).values()]
        tested_names = {name for question in notebook.questions for name in question.tested_names}
        return Wording([*cells, *modules], tested_names)

    def _start(
        self,
        stack: contextlib.ExitStack,
        launcher: Launcher,
        job: Job,
        code: str,
        files: dict[str, bytes],
        overall: Budget,
        secrets: Collection[str] = (),
    ) -> Session:
        environment, editable = self._environment, job.plan.editable
        edited = {*map(module_of, editable)}
        preload = [module for module in environment.preload if imports(code, module) and module not in edited]
        setup = Setup(files, preload, job.plan.limits, job.seed, environment.sandbox, [*self._helpers(job)])
        session = Session(launcher, setup, overall, self._machine, secrets)
        stack.callback(session.close)
        if environment.require_sandbox and (gap := protection_gap(session.protection)):
            raise UserError(f"{gap} See docs/security.md, or leave out --require-sandbox.")
        return session
