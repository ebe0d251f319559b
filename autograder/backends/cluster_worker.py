"""What runs on a Dask worker: a plugin that owns one run's checkers, and the calls that `cluster` makes."""

import asyncio
import os
import pkgutil
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from importlib import metadata
from typing import Any

import dask.config
from distributed import WorkerPlugin, get_worker

from autograder.analysis.imports import outside_imports
from autograder.backends.backend import CheckerDied, Reply, Task
from autograder.backends.local import LocalBackend
from autograder.checker.job import Environment, Job, Outcome
from autograder.errors import UserError
from autograder.files import whole_code_digest
from autograder.model import Cell, PlanCell, code_in
from autograder.sandbox.readable import library_folders, readable_paths

_IDLE_SECONDS = 10  # after which a run's checkers end, in case `grade` was killed and cannot say so
_CODE_WHEN_IMPORTED = whole_code_digest()


def identity() -> dict[str, Any]:
    """Describe this process's Python and code, for comparing a worker with the grader.

    Any other release must be able to call this and read the result. So keep its name, and keep it plain data.
    """
    major, minor, *_ = sys.version_info
    versions = (distribution.version for distribution in metadata.distributions(name="pokergrade"))
    return {
        "Python": f"{major}.{minor}",
        "pokergrade": next(versions, "none"),
        # The two differ after an upgrade under a running worker.
        "code": [_CODE_WHEN_IMPORTED, whole_code_digest()],
    }


def _installed_modules() -> set[str]:
    return {module.name for module in pkgutil.iter_modules(map(str, library_folders()))}


class CheckerPlugin(WorkerPlugin):
    """One run's checkers on one worker.

    It is made by the grader and pickled to each worker, so the hand-out travels once and not with every job.
    Dask calls `setup` and `teardown` there.
    """

    def __init__(self, name: str, environment: Environment) -> None:
        self.name = name
        self.environment = environment
        self._modules_on_grader = _installed_modules()

    def setup(self, worker: Any) -> None:
        self._address = worker.address
        self._missing_modules = self._modules_on_grader - _installed_modules()
        hidden = (*self.environment.hidden, *_private_paths(worker))
        self._backend = LocalBackend(replace(self.environment, hidden=hidden), 1, warm=False)
        self._idle_timer = threading.Timer(_IDLE_SECONDS, self._backend.end_idle_checkers)

    async def teardown(self, worker: Any) -> None:
        self._idle_timer.cancel()
        await asyncio.to_thread(self._backend.close)

    def run(self, job: Job) -> Outcome:
        """Run a job, unless it imports what the grader has and this worker lacks: that would cost points."""
        if names := self._missing_imports(job.plan.cells, {}):
            problem = f"{job.plan.assignment} imports {names}, which the worker {self._address} lacks."
            raise UserError(f"{problem} Install it there.")
        if names := self._missing_imports(job.submission.cells, job.submission.files):
            raise CheckerDied(f"it imports {names}, which is not installed on one of the cluster's workers")
        try:
            return self._backend.run(job)
        finally:
            self._restart_idle_timer()

    def _restart_idle_timer(self) -> None:
        self._idle_timer.cancel()
        timer = threading.Timer(_IDLE_SECONDS, self._backend.end_idle_checkers)
        timer.daemon = True
        self._idle_timer = timer
        timer.start()

    def _missing_imports(self, cells: Iterable[Cell | PlanCell], files: Mapping[str, bytes]) -> str:
        """Name the missing modules that these cells, or the files beside them, import."""
        all_files = {**files, **self.environment.handout, **self.environment.staff_files}
        return ", ".join(outside_imports(code_in(cells), all_files, self._missing_modules))


async def add_plugin(plugin: CheckerPlugin, dask_worker: Any) -> None:
    """Install a plugin on this worker alone. Dask passes `dask_worker`.

    Dask's public way installs it on every worker, and one without our code would then fail to start.
    """
    await dask_worker.plugin_add(plugin, name=plugin.name, catch_errors=False)


async def remove_plugin(name: str, dask_worker: Any) -> None:
    """Remove a run's plugin from this worker, which ends its checkers."""
    await dask_worker.plugin_remove(name=name)


def run_only(job: Job, run: Callable[[Job], Outcome], environment: Environment) -> Outcome:
    """The task of running one job."""
    return run(job)


def perform(plugin_name: str, task: Task[Reply]) -> Reply | Exception:
    """Do a task with a run's plugin.

    Our own failures are returned, because Dask tries a task again if it raises. That is wanted only for
    others, as when the worker is shutting down.
    """
    plugin: Any = get_worker().plugins[plugin_name]
    try:
        return task(plugin.run, plugin.environment)
    except (CheckerDied, UserError) as error:
        return error


def _private_paths(worker: Any) -> list[str]:
    """List the worker's folders, configuration and keys, which students' code must not read.

    Its working folder may be a copy of the course, and lie among the libraries. A path that Python itself
    needs is left out.
    """
    paths = [os.getcwd(), worker.local_directory, *dask.config.paths]
    for role in ("worker", "client", "scheduler"):
        paths.append(getattr(worker.security, f"tls_{role}_key", None))
    real_paths = [os.path.realpath(path) for path in paths if path]
    needed = {path for path, _ in readable_paths((), ())}
    return [path for path in real_paths if path not in needed]
