"""Running a notebook's leading setup cells once for a class, in a student process that then forks.

    sales = pd.read_csv("sales.csv")    # takes two seconds, and is the same for every student

That process is confined as any student's is, and has seen only the hand-out. Each fork confines itself again,
so it can no more reach that process than any other. A fork must not differ from a process that ran the cells
itself, so they are shared only if they raised nothing, and left nothing but memory (see `sandbox.leftovers`).
A student who has edited one, put a cell above it or handed in other files gets an ordinary process. So does
code that could tell the difference: see `is_tied_to_its_process`.

The extra process must import its libraries, so it is started only once the cells have taken about that long.
"""

import contextlib
import mmap
import re
import struct
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from autograder.analysis.names import has_code
from autograder.checker.cell_run import CellRun
from autograder.checker.job import Environment, Job
from autograder.checker.session import HeadStart, Session
from autograder.kernel.error_report import Author
from autograder.kernel.seeding import RandomState
from autograder.model import Cell, Plan, PlanNotebook, Role, code_in
from autograder.sandbox.confine import would_confine_signals
from autograder.sandbox.host import HostMonitor
from autograder.sandbox.launch import Launcher, LaunchError
from autograder.sandbox.limits import FULL_PROTECTION
from autograder.sandbox.process import Budget, ProcessSetup, Stopped
from autograder.text import decode_python

_SECONDS_TO_START = 1.0
_NUMBER = struct.Struct("d")
_TIED_TO_A_PROCESS = re.compile(
    r"\b(getpp?id|get_native_id|psutil|tempfile"  # its number, which `tempfile` draws names by
    r"|(process_time|thread_time|clock_gettime)(_ns)?|getrusage"  # its clocks
    r"|multiprocessing|ProcessPoolExecutor)\b"  # its children, whose memory counts with the setup's
)


def is_tied_to_its_process(code: str) -> bool:
    """Whether code names something that a fork does not inherit, as in `start = time.process_time()`."""
    return bool(_TIED_TO_A_PROCESS.search(code))


def leading_setup(cells: tuple[Cell, ...], notebook: PlanNotebook) -> list[Cell]:
    """The code cells at the top of a submission that are the staff's setup, just as it was handed out."""

    def is_setup(cell: Cell) -> bool:
        if cell.role is not Role.GIVEN or cell.is_by_student(notebook):
            return False
        return not notebook.cells[cell.plan_index or 0].is_skipped

    return list(takewhile(is_setup, (cell for cell in cells if cell.cell_type == "code")))


class SharedSetup:
    """The setup that one checker has run for a class. Its forks time the cells, and use the head start."""

    def __init__(self) -> None:
        self._spent = mmap.mmap(-1, _NUMBER.size)  # seconds. The checker shares this memory with its forks.
        self._timed_plan: Plan | None = None
        self._plan: Plan | None = None  # that it was last tried for. The next three are from that try.
        self._cells: list[Cell] = []
        self._setup: ProcessSetup | None = None
        self._head_start: HeadStart | None = None

    # In a job

    def head_start(self, plan: Plan, cells: Sequence[Cell], setup: ProcessSetup) -> HeadStart | None:
        """The head start for a process with this setup, whose `leading_setup` is `cells`, if there is one."""
        shared = self._setup
        if not shared or plan is not self._plan or list(cells[: len(self._cells)]) != self._cells:
            return None
        has_modules = set(setup.preload) <= set(shared.preload)
        return self._head_start if has_modules and replace(setup, preload=shared.preload) == shared else None

    def add_time(self, runs: list[CellRun]) -> None:
        """Count the time that one job's leading setup has taken."""
        _NUMBER.pack_into(self._spent, 0, self._spent_seconds() + sum(run.seconds for run in runs))

    # Between jobs

    def is_due(self, job: Job, environment: Environment) -> bool:
        """Whether to run this job's setup for the rest of its class. Ask before each job."""
        if job.plan is not self._timed_plan:
            self._timed_plan = job.plan
            _NUMBER.pack_into(self._spent, 0, 0.0)
        if job.plan is self._plan or self._spent_seconds() < _SECONDS_TO_START:
            return False
        return _has_usual_setup(job) and environment.sandbox and would_confine_signals()

    def run(
        self,
        plan: Plan,
        launcher: Launcher,
        setup: ProcessSetup,
        cells: list[tuple[Cell, RandomState | None]],
    ) -> None:
        """Run the cells, each from its random state, in the first process of a `SetupLauncher`."""
        self._plan = plan
        self._cells = [cell for cell, _ in cells]
        self._setup = setup
        self._head_start = None
        if any(map(is_tied_to_its_process, _course_modules(setup))):
            return
        budget = Budget(plan.limits.submission_seconds, "took too long")
        with contextlib.suppress(LaunchError, OSError, Stopped):  # Each job then meets that for itself.
            session = Session(launcher, replace(setup, may_serve_forks=True), budget, HostMonitor())
            with contextlib.closing(session):
                if (runs := _run_cleanly(session, cells)) and session.process.become_fork_server():
                    self._head_start = HeadStart(launcher, runs)

    def _spent_seconds(self) -> float:
        return _NUMBER.unpack(self._spent)[0]


def _has_usual_setup(job: Job) -> bool:
    """Whether a job is a student's, with just the files and the leading setup that were handed out."""
    if job.is_recording or job.surveys or job.submission.files:
        return False
    notebook = job.plan.notebooks[0]
    cells = job.submission.notebooks[notebook.name]
    code = [cell for cell in cells if cell.cell_type == "code"]
    above_answers = takewhile(lambda cell: cell.role in (Role.GIVEN, Role.OWN), code)
    is_edited = any(cell.is_by_student(notebook) for cell in above_answers)
    return not (is_edited or is_tied_to_its_process(code_in(cells)))


def _course_modules(setup: ProcessSetup) -> list[str]:
    """The code of the handed-out modules, other than ours."""
    names = [name for name in setup.files if name.endswith(".py") and not name.startswith("nbchecks/")]
    return [decode_python(setup.files[name]) for name in names]


def _run_cleanly(session: Session, cells: list[tuple[Cell, RandomState | None]]) -> list[CellRun]:
    """The runs of the cells that hold any code. There are none if one raised."""
    if set(session.protection) != set(FULL_PROTECTION):
        return []
    runs = []
    for cell, random_state in cells:
        session.add_to_history(cell.to_run)
        run = session.run(cell.to_run, session.new_budget(), Author.SETUP, random_state=random_state)
        if run.failure or run.skipped_errors:
            return []
        if has_code(run.source):
            runs.append(run)
    return runs
