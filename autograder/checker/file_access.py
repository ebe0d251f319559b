"""Which files a job's tests and its student processes can reach.

A test may act on what an answer gives it:

    sqlite3.connect(":memory:").execute(query)    # and the answer is "VACUUM INTO '/home/prof/copy.db'"

So tests are confined much as students' code is. They write only where nothing outlasts a run. They
read Python, the shared data, and what they read for the reference in the trial. Landlock enforces that on the
fork that runs the job. Where there is no Landlock, or no fork, the audit hook refuses what it can.
"""

import os
import socket
import sys
from collections.abc import Mapping
from pathlib import Path
from types import FrameType

from autograder.analysis.paths import written_paths
from autograder.checker.isolated.workspace import TEMPORARY_FOLDER, WORKING_FOLDER
from autograder.checker.job import Environment, Job
from autograder.errors import UserError
from autograder.model import Plan, Role, SharedData
from autograder.notes import listed
from autograder.rpc.call_stack import SETUP_FILE, TEST_FILE, on_behalf_of_test
from autograder.sandbox import shared_memory
from autograder.sandbox.audit import hook
from autograder.sandbox.audit.callers import frames_from, module_name
from autograder.sandbox.audit.judge import Judge
from autograder.sandbox.audit.rules import CTYPES_FLAG, rules_for
from autograder.sandbox.confine import confine_files, reopen_for_reading, would_confine_files
from autograder.sandbox.launch import ForkLauncher, Launcher, SetupLauncher
from autograder.sandbox.opened_files import start_listening
from autograder.sandbox.readable import EVERYTHING, ReadablePath, lies_under, readable_paths
from autograder.sandbox.shared_data import Hidden, rules_for_folders, rules_for_opened, rules_for_tests
from autograder.text import decode_python

# The modules of ours that only pass a test's call on.
_GO_BETWEENS = ("autograder.sandbox.audit.", "autograder.sandbox.os_fallbacks")


class FileAccess:
    """Confines the jobs of one checker. Make it before any of the course's code runs there."""

    def __init__(self, environment: Environment, launcher: Launcher) -> None:
        self.environment = environment
        self.launcher = launcher
        self.hidden = Hidden(environment.hidden, launcher.root.parent)
        self.needed_by_python = readable_paths((), map(Path, environment.hidden))

        # Listing these finds a module that is installed from a folder. The trial then records its files.
        self._search_path = list(rules_for_opened(filter(os.path.isdir, sys.path), self.hidden))
        self._forks = isinstance(launcher, ForkLauncher)
        self._shared: SharedData | None = None  # of the last job, for which the next three hold
        self._for_students: list[ReadablePath] = []
        self._for_tests: list[ReadablePath] = []
        self._missing: list[str] = []
        self._judge: Judge | None = None
        if environment.sandbox:
            self._keep_temporary_files_in(launcher.root / TEMPORARY_FOLDER)
            # Now, so that it also guards a database connection that a setup cell makes ahead.
            if not (self._forks and would_confine_files()):
                self._install_hook()

    def prepare(self, job: Job) -> None:
        """Work out a job's rules, unless they are the last one's. Forks then need not."""
        shared = job.plan.shared
        if shared == self._shared:
            return
        self._shared = shared
        self._for_students = [
            *rules_for_folders(shared.folders, self.hidden),
            *rules_for_opened(shared.opened_by_setup, self.hidden),
        ]
        self._for_tests = rules_for_tests(shared.read_by_tests)
        self._missing = [folder for folder in shared.folders if not os.path.isdir(folder)]
        required = required_files(job.plan, self.environment.staff_files)
        self._missing += [path for path in required if not os.path.exists(path)]

    def confine(self, job: Job) -> None:
        """Confine this process for a job. Raises UserError if shared data is missing on this machine."""
        self.prepare(job)
        if self._missing:
            raise UserError(
                f"{job.plan.assignment} needs shared data that is not on the machine {socket.gethostname()}: "
                f"{listed(self._missing)}. Put it there, or mend `shared_data`, which takes only folders. If "
                f"the data has moved, mend the source and run `pokergrade check {job.plan.assignment}`."
            )
        self.launcher.shared = [EVERYTHING] if job.surveys == "setup" else self._for_students
        if not self.environment.sandbox:
            return
        root = self.launcher.root
        readable = [*self.needed_by_python, *self._search_path, *self._for_students, *self._for_tests]
        readable.append((str(root), True))
        writable = [root / WORKING_FOLDER, root / TEMPORARY_FOLDER]  # which are emptied for each run
        if job.is_recording:
            writable.append(root / "matplotlib")  # for the list of fonts
        if job.surveys == "tests":
            readable.append(EVERYTHING)
        if self._forks:
            shared_memory.pass_on(root / "site")
            reopen_for_reading(root)
            self.launcher.scratch.mkdir(exist_ok=True)
            # This process also fills and empties the student's folders.
            if confine_files([*writable, self.launcher.scratch, self.launcher.home], readable):
                return
        (root / CTYPES_FLAG).unlink(missing_ok=True)  # of the last job
        rules = rules_for(root, ["reading", "writing", "network"], readable, writable)
        judge = self._judge or self._install_hook()
        judge.enforce(rules._replace(ctypes_flag=""))  # The tests' modules are all the staff's.

    def new_setup_launcher(self) -> SetupLauncher:
        """A launcher whose processes may read what those of the last job that was prepared may."""
        assert isinstance(self.launcher, ForkLauncher)
        launcher = self.launcher.new_setup_launcher()
        launcher.shared = self._for_students
        return launcher

    def _install_hook(self) -> Judge:
        start_listening()  # first, so that the trial also hears of what the hook refuses
        self._judge = hook.install(is_exempt=is_graders_doing, is_by_staff=_is_test)
        return self._judge

    def _keep_temporary_files_in(self, folder: Path) -> None:
        """Give SQLite, other programs and `multiprocessing` a place that confinement leaves open."""
        folder.mkdir()
        os.environ["TMPDIR"] = os.environ[shared_memory.FOLDER_VARIABLE] = str(folder)
        if self._forks:
            shared_memory.install()


def is_graders_doing(frame: FrameType) -> bool:
    """Whether the grader's own code is behind a frame in the checker, rather than a test or its thread."""
    for caller in frames_from(frame):
        if _is_test(caller) or caller.f_code is on_behalf_of_test.__code__:
            return False
        name = module_name(caller)
        if name.startswith("autograder.") and not name.startswith(_GO_BETWEENS):
            return True
    return False


def _is_test(frame: FrameType) -> bool:
    return frame.f_code.co_filename in (TEST_FILE, SETUP_FILE)


def paths_in_staff_code(plan: Plan, staff_files: Mapping[str, bytes]) -> list[str]:
    """The absolute paths that are written in a plan's tests and setup cells, and in the staff's modules."""
    cells = [cell for cell in plan.cells if cell.cell_type == "code" and cell.role is not Role.ANSWER]
    sources = [cell.source for cell in cells]
    sources += [decode_python(data) for name, data in staff_files.items() if name.endswith(".py")]
    return sorted({path for source in sources for path in written_paths(source)})


def required_files(plan: Plan, staff_files: Mapping[str, bytes]) -> list[str]:
    """The shared files without which an assignment cannot be graded.

    That leaves out what a library reads for a test, which differs from machine to machine.
    """
    shared = plan.shared
    named = [*shared.folders, *paths_in_staff_code(plan, staff_files)] if shared.read_by_tests else []
    named_by_tests = [path for path in shared.read_by_tests if lies_under(path, named)]
    return [*shared.opened_by_setup, *named_by_tests]
