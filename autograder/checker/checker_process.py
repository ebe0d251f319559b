"""The checker's own process. It runs jobs one after another until its parent closes the pipe or dies."""

import builtins
import contextlib
import errno
import faulthandler
import functools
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
from typing import IO, Any

from autograder.checker.execution import execute
from autograder.checker.isolated.workspace import Workspace
from autograder.checker.job import Environment, Job
from autograder.errors import UserError
from autograder.kernel.environment_faults import refuse_input
from autograder.sandbox.confine import confine_files, die_with_parent
from autograder.sandbox.host import HostProblem, RetryableError
from autograder.sandbox.launch import LAUNCHERS, ForkLauncher, Launcher, LaunchError
from autograder.sandbox.process import WALL_CLOCK_FACTOR
from autograder.sandbox.readable import readable_paths
from autograder.sandbox.scratch import remove_tree


def main() -> None:
    """Pickle is safe on these two pipes: both ends are ours, and no student process inherits them."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "r+b") as nothing:  # what a test prints goes nowhere
        os.dup2(nothing.fileno(), 0)
        os.dup2(nothing.fileno(), 1)
    warnings.simplefilter("ignore")
    warnings.simplefilter("always", UserWarning)  # a test may report its failure with one
    builtins.input = getpass.getpass = refuse_input

    environment: Environment = pickle.load(requests)
    root = Path(tempfile.mkdtemp(prefix="pokergrade-")).resolve()
    launcher = LAUNCHERS[environment.launcher or next(iter(LAUNCHERS))](
        root, environment.hidden, environment.handout
    )
    os.environ["MPLCONFIGDIR"] = str(root / "matplotlib")
    launcher.warm(environment.warm)
    jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
    try:
        workspace = Workspace(root / "checker", environment)
        threading.Thread(target=_listen, args=(requests, jobs, launcher), daemon=True).start()
        run = _run_in_fork if isinstance(launcher, ForkLauncher) else _run
        while True:
            run(jobs.get(), workspace, launcher, replies)
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        _leave(launcher)


def _run(job: Job, workspace: Workspace, launcher: Launcher, replies: IO[bytes]) -> None:
    with _last_resort(job):
        try:
            reply: object = execute(job, workspace, launcher)
        except (RetryableError, LaunchError, UserError) as error:
            reply = error
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            reply = RetryableError(HostProblem.FULL_DISK.value)
    pickle.dump(reply, replies)
    replies.flush()


def _run_in_fork(job: Job, workspace: Workspace, launcher: Launcher, replies: IO[bytes]) -> None:
    """So that nothing a test did for one student is there for the next, and setup need not run again."""
    with _last_resort(job):
        workspace.prepare(job)
    if job.plan.carry_forward and not job.learning:
        launcher.twin()  # which must outlast the fork
    # Tests that were written for stock nbgrader may run what a student gives them, as SQL for one.
    environment = workspace.environment
    readable = (
        _readable(environment.hidden) if job.plan.policies.confines_checker and environment.sandbox else None
    )
    gc.freeze()  # a collection in the child would copy every page that it touches
    if (child := os.fork()) == 0:
        try:
            die_with_parent()
            if readable:
                confine_files(launcher.root, readable)
            _run(job, workspace, launcher, replies)
            os._exit(0)
        except BaseException:
            sys.excepthook(*sys.exc_info())
        finally:
            os._exit(1)
    _forks.add(child)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    _forks.clear()
    if status:
        if status < 0:
            print(f"the checker was killed ({signal.strsignal(-status)})", file=sys.stderr, flush=True)
        _leave(launcher)


@functools.cache
def _readable(hidden: tuple[str, ...]) -> list[tuple[str, bool]]:
    return readable_paths((), map(Path, hidden))


@contextlib.contextmanager
def _last_resort(job: Job) -> Iterator[None]:
    """For a test that no signal can interrupt: we exit, and are replaced."""
    patience = (job.plan.limits.submission_seconds + 1) * 4 * WALL_CLOCK_FACTOR
    faulthandler.dump_traceback_later(min(patience, 1e6), exit=True, file=sys.__stderr__ or 2)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def _listen(requests: IO[bytes], jobs: "queue.SimpleQueue[Any]", launcher: Launcher) -> None:
    try:
        while True:
            jobs.put(pickle.load(requests))
    finally:
        _leave(launcher)


_leaving = threading.Lock()
_forks: set[int] = set()  # the one that runs a job, if any


def _leave(launcher: Launcher) -> None:
    with _leaving:
        try:
            for fork in _forks:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(fork, signal.SIGKILL)
            launcher.close()
            os.chdir(launcher.root.parent)
            for _ in range(2):  # the other thread may be writing a last scratch folder
                remove_tree(launcher.root)
        finally:
            os._exit(0)
