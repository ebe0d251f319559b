"""The checker's own process. It runs jobs one after another until its parent closes the pipe or dies.

A backend starts it, and pickles to its standard input first an `Environment` and then each `Job`. For each
job it pickles to its standard output an `Outcome`, or the exception that says why there is none.
"""

import builtins
import contextlib
import faulthandler
import gc
import getpass
import os
import pickle
import queue
import signal
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NoReturn

from autograder.checker.ctypes_review import with_ctypes_review
from autograder.checker.execution import execute, share_setup
from autograder.checker.file_access import FileAccess
from autograder.checker.isolated.workspace import Workspace
from autograder.checker.job import Environment, Job, Outcome
from autograder.checker.reading_ahead import read_ahead
from autograder.checker.survey import record_tests, survey_folders, survey_setup
from autograder.errors import UserError
from autograder.kernel.environment_faults import FULL_DISK_ERRNOS, refuse_input
from autograder.sandbox.confine import die_with_parent
from autograder.sandbox.host import HostProblem, RetryableError
from autograder.sandbox.launch import LAUNCHERS, ForkLauncher, Launcher, LaunchError
from autograder.sandbox.process import WALL_CLOCK_FACTOR
from autograder.sandbox.process_tree import ProcessTree
from autograder.sandbox.scratch import remove_tree
from autograder.sandbox.shared_data import ROOT_PREFIX

_PROCESSES_PER_JOB = 4  # that may each use up the submission's time
_MAX_TIMER_SECONDS = 1e6

_exit_lock = threading.Lock()  # either thread may call `_exit`
_forks: set[int] = set()  # the process id of the one that runs a job, if any


def main() -> None:
    """Serve jobs.

    Pickle is safe on the two pipes: both ends are ours, and no student process inherits them.
    """
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "r+b") as nothing:  # what a test prints goes nowhere
        os.dup2(nothing.fileno(), 0)
        os.dup2(nothing.fileno(), 1)
    warnings.simplefilter("ignore")
    warnings.simplefilter("always", UserWarning)  # a test may report its failure with one
    builtins.input = getpass.getpass = refuse_input

    environment: Environment = pickle.load(requests)
    root = Path(tempfile.mkdtemp(prefix=ROOT_PREFIX)).resolve()
    launcher_type = LAUNCHERS[environment.launcher or next(iter(LAUNCHERS))]
    launcher = launcher_type(root, environment.hidden)
    launcher.make_folders(environment.handout)
    os.environ["MPLCONFIGDIR"] = str(root / "matplotlib")
    launcher.warm(environment.warm)
    jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
    try:
        access = FileAccess(environment, launcher)
        workspace = Workspace(root, environment)
        threading.Thread(target=_listen, args=(requests, jobs, launcher), daemon=True).start()
        if isinstance(launcher, ForkLauncher):
            _serve_in_forks(jobs, workspace, access, replies)
        while True:
            _run(jobs.get(), workspace, access, replies)
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        _exit(launcher)


def _run(job: Job, workspace: Workspace, access: FileAccess, replies: IO[bytes]) -> None:
    """Run a job in this process, and send the reply."""
    with _last_resort(job):
        try:
            access.confine(job)
            reply: object = _outcome_of(job, workspace, access)
        except (RetryableError, LaunchError, UserError) as error:
            reply = error
        except OSError as error:
            if error.errno not in FULL_DISK_ERRNOS:
                raise
            reply = RetryableError(HostProblem.FULL_DISK.value)
    pickle.dump(reply, replies)
    replies.flush()


def _outcome_of(job: Job, workspace: Workspace, access: FileAccess) -> Outcome:
    if job.surveys == "setup":
        return survey_setup(job, access)
    if job.surveys == "folders":
        return survey_folders(job, access, lambda: execute(job, workspace, access.launcher))
    if job.is_recording:
        return record_tests(job, access, lambda: execute(job, workspace, access.launcher))
    outcome = execute(job, workspace, access.launcher)
    return with_ctypes_review(outcome, job, access.environment, access.launcher.root)


def _serve_in_forks(
    jobs: "queue.SimpleQueue[Job]", workspace: Workspace, access: FileAccess, replies: IO[bytes]
) -> NoReturn:
    """Do ahead what jobs have in common, and run each in a fork."""
    last_plan = None
    repeats = 0
    while True:
        job = jobs.get()
        repeats = repeats + 1 if job.plan is last_plan else 0
        last_plan = job.plan
        with _last_resort(job):
            workspace.prepare(job)
            access.prepare(job)
            if repeats == 1:  # A plan that comes again is a class's.
                read_ahead(job.plan, workspace.environment)
            if workspace.shared_setup.is_due(job, workspace.environment):
                share_setup(job, workspace, access.new_setup_launcher())
        _run_in_fork(job, workspace, access, replies)


def _run_in_fork(job: Job, workspace: Workspace, access: FileAccess, replies: IO[bytes]) -> None:
    """Run a job in a fork, so that the next finds nothing that its tests did, and setup runs only once."""
    launcher = access.launcher
    gc.freeze()  # a collection in the child would copy every page that it touches
    child = os.fork()
    if child == 0:
        try:
            die_with_parent()
            os.setpgid(0, 0)
            _run(job, workspace, access, replies)
            os._exit(0)
        except BaseException:
            sys.excepthook(*sys.exc_info())
        finally:
            os._exit(1)
    _forks.add(child)
    _, wait_status = os.waitpid(child, 0)
    ProcessTree(child).end()  # What its tests have left running would share the next job's folders.
    _forks.clear()
    status = os.waitstatus_to_exitcode(wait_status)
    if status < 0:
        print(f"the checker was killed ({signal.strsignal(-status)})", file=sys.stderr, flush=True)
    if status:  # no reply was sent, so the backend must learn of it by our end
        _exit(launcher)


@contextlib.contextmanager
def _last_resort(job: Job) -> Iterator[None]:
    """Exit if the block takes far too long, as a test can that no signal interrupts.

    The backend replaces us.
    """
    seconds = (job.plan.limits.submission_seconds + 1) * _PROCESSES_PER_JOB * WALL_CLOCK_FACTOR
    faulthandler.dump_traceback_later(min(seconds, _MAX_TIMER_SECONDS), exit=True, file=sys.__stderr__ or 2)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def _listen(requests: IO[bytes], jobs: "queue.SimpleQueue[Any]", launcher: Launcher) -> None:
    """Read jobs in a thread, so that we notice at once when our parent has gone."""
    try:
        while True:
            jobs.put(pickle.load(requests))
    finally:
        _exit(launcher)


def _exit(launcher: Launcher) -> None:
    """End all our processes, delete our folder, and exit."""
    with _exit_lock:
        try:
            for fork in _forks:
                ProcessTree(fork).end()
            launcher.close()
            os.chdir(launcher.root.parent)
            for _ in range(2):  # the other thread may be writing a last scratch folder
                remove_tree(launcher.root)
        finally:
            os._exit(0)
