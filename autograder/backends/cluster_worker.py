"""What runs on a Dask worker."""

import os
import pickle
import pkgutil
import sys
import threading
from collections import Counter
from dataclasses import replace
from importlib import metadata
from typing import Any

from autograder.backends.pool import CheckerDied, close_checkers, run_job
from autograder.engine.job import Job
from autograder.errors import UserError
from autograder.files import code_digest
from autograder.runtime.readable import library_folders, readable_paths

_IDLE_SECONDS = 10  # after which a run's checkers end, in case `grade` was killed and cannot say so
_GRADING_CODE = (
    *("engine/*.py", "backends/*.py"),
    *("grading/execution.py", "grading/session.py", "runtime/*.py", "imports.py", "model.py", "names.py"),
)
_loaded_code = code_digest(_GRADING_CODE)


def identity() -> dict[str, Any]:
    """Plain data, so that any other version can read it."""
    try:
        version = metadata.version("pokergrade")
    except metadata.PackageNotFoundError:
        version = "(not installed)"
    return {
        "python": "{}.{}".format(*sys.version_info),
        "version": version,
        # They differ after an upgrade under a running worker.
        "code": [_loaded_code, code_digest(_GRADING_CODE)],
        "modules": sorted({module.name for module in pkgutil.iter_modules(map(str, library_folders()))}),
    }


_lock = threading.Lock()
_running: Counter[str] = Counter()
_timers: dict[str, threading.Timer] = {}


def work(job: Job, run: str) -> bytes:
    """The pickled outcome or error. Dask would log the arguments of a task that raised."""
    with _lock:
        _running[run] += 1
        if timer := _timers.pop(run, None):
            timer.cancel()
    try:
        environment = replace(job.environment, hidden=(*job.environment.hidden, *_own_secrets()))
        return pickle.dumps(run_job(replace(job, environment=environment), owner=run))
    except (CheckerDied, UserError) as error:
        return pickle.dumps(error)
    except OSError as error:
        return pickle.dumps(CheckerDied(f"a worker could not start it: {error}"))
    finally:
        with _lock:
            _running[run] -= 1
            if not _running[run]:
                del _running[run]
                timer = _timers[run] = threading.Timer(_IDLE_SECONDS, _finish_if_idle, [run])
                timer.daemon = True
                timer.start()


def finish(run: str) -> None:
    """Leave no process and no file of this run. Another instructor's run goes on."""
    close_checkers(run)


def _finish_if_idle(run: str) -> None:
    with _lock:
        if _timers.get(run) is threading.current_thread():
            del _timers[run]
            finish(run)


def _own_secrets() -> list[str]:
    """The worker's working folder may be a copy of the course, and lie among the libraries."""
    import dask.config
    from distributed import get_worker

    worker = get_worker()
    paths = [os.getcwd(), worker.local_directory, *dask.config.paths]
    paths += [getattr(worker.security, f"tls_{role}_key", None) for role in ("worker", "client", "scheduler")]
    needed = {path for path, _ in readable_paths((), ())}
    return [real for path in paths if path and (real := os.path.realpath(path)) not in needed]
