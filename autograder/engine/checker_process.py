"""The checker's own process. It runs jobs one after another until its parent closes the pipe or dies."""

import contextlib
import faulthandler
import importlib
import os
import pickle
import queue
import sys
import tempfile
import threading
import warnings
from pathlib import Path
from typing import IO, Any

from autograder.engine.execution import execute
from autograder.engine.job import Environment
from autograder.errors import UserError
from autograder.runtime.launch import LAUNCHERS, Launcher, LaunchError, default_launcher
from autograder.runtime.process import WALL_CLOCK_FACTOR
from autograder.runtime.scratch import remove_tree, write_tree


def main() -> None:
    """Pickle is safe on these two pipes: both ends are ours, and no student process inherits them."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "r+b") as nothing:  # what a test prints goes nowhere
        os.dup2(nothing.fileno(), 0)
        os.dup2(nothing.fileno(), 1)
    warnings.simplefilter("ignore")

    environment: Environment = pickle.load(requests)
    root = Path(tempfile.mkdtemp(prefix="pokergrade-")).resolve()
    launcher = LAUNCHERS[environment.launcher or default_launcher()](
        root, environment.hidden, environment.handout
    )
    launcher.warm(environment.warm)
    jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
    try:
        _enter_own_copy(root / "checker", environment)
        threading.Thread(target=_listen, args=(requests, jobs, launcher), daemon=True).start()
        while True:
            job = jobs.get()
            # The last resort, for a test that no signal can interrupt: we exit, and are replaced.
            patience = (job.plan.limits.submission_seconds + 1) * 2 * WALL_CLOCK_FACTOR
            faulthandler.dump_traceback_later(min(patience, 1e6), exit=True)
            try:
                reply: object = execute(job, environment, launcher)
            except (LaunchError, UserError) as error:
                reply = error
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(reply, replies)
            replies.flush()
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        _leave(launcher)


def _enter_own_copy(folder: Path, environment: Environment) -> None:
    """Tests read a copy of the hand-out that no student process can reach."""
    write_tree(folder, environment.handout)
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    for module in environment.warm:
        if not module.startswith("matplotlib"):  # slow, and of no use on plain data
            with contextlib.suppress(Exception):
                importlib.import_module(module)


def _listen(requests: IO[bytes], jobs: "queue.SimpleQueue[Any]", launcher: Launcher) -> None:
    try:
        while True:
            jobs.put(pickle.load(requests))
    finally:
        _leave(launcher)


_leaving = threading.Lock()


def _leave(launcher: Launcher) -> None:
    with _leaving:
        try:
            launcher.close()
            os.chdir(launcher.root.parent)
            for _ in range(2):  # the other thread may be writing a last scratch folder
                remove_tree(launcher.root)
        finally:
            os._exit(0)
