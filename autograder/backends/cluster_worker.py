"""What runs on a Dask worker."""

import asyncio
import os
import pkgutil
import sys
import threading
from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib import metadata
from typing import Any

import dask.config
from distributed import WorkerPlugin, get_worker

from autograder.analysis.imports import outside_imports
from autograder.backends.backend import CheckerDied
from autograder.backends.local import LocalBackend
from autograder.checker.job import Environment, Job, Outcome
from autograder.errors import UserError
from autograder.files import code_digest
from autograder.model import Cell, PlanCell, code_in
from autograder.sandbox.readable import library_folders, readable_paths

_IDLE_SECONDS = 10  # after which a run's checkers end, in case `grade` was killed and cannot say so
_LOADED_CODE = code_digest()


def identity() -> dict[str, Any]:
    """Plain data, so that any other version can read it."""
    return {
        "Python": "{}.{}".format(*sys.version_info),
        "pokergrade": next((found.version for found in metadata.distributions(name="pokergrade")), "none"),
        "code": [_LOADED_CODE, code_digest()],  # they differ after an upgrade under a running worker
    }


def installed_modules() -> set[str]:
    return {module.name for module in pkgutil.iter_modules(map(str, library_folders()))}


class Checkers(WorkerPlugin):
    """One run's checkers on one worker. The hand-out travels with it, once."""

    def __init__(self, name: str, environment: Environment) -> None:
        self.name, self._environment, self._graders_modules = name, environment, installed_modules()

    def setup(self, worker: Any) -> None:
        self._address, self._lacks = worker.address, self._graders_modules - installed_modules()
        environment = replace(self._environment, hidden=(*self._environment.hidden, *_secrets_of(worker)))
        self._backend = LocalBackend(environment, 1, warm=False)
        self._idle_timer = threading.Timer(_IDLE_SECONDS, self._backend.end_checkers)

    async def teardown(self, worker: Any) -> None:
        self._idle_timer.cancel()
        await asyncio.to_thread(self._backend.close)

    def run(self, job: Job) -> Outcome:
        """An import that works for the grader and fails here would cost a student points."""
        if names := self._lacking(job.plan.cells, {}):
            lack = f"{job.plan.assignment} imports {names}, which the worker {self._address} lacks."
            raise UserError(f"{lack} Install it there.")
        if names := self._lacking(job.submission.cells, job.submission.files):
            raise CheckerDied(f"it imports {names}, which is not installed on one of the cluster's workers")
        try:
            return self._backend.run(job)
        finally:
            self._idle_timer.cancel()
            self._idle_timer = timer = threading.Timer(_IDLE_SECONDS, self._backend.end_checkers)
            timer.daemon = True
            timer.start()

    def _lacking(self, cells: Iterable[Cell | PlanCell], files: Mapping[str, bytes]) -> str:
        return ", ".join(
            outside_imports(
                code_in(cells),
                {**files, **self._environment.handout, **self._environment.staff_files},
                self._lacks,
            )
        )


# Dask installs a plugin on all workers or none, and one without our code would fail to start.
async def enlist(plugin: Checkers, dask_worker: Any) -> None:
    await dask_worker.plugin_add(plugin, name=plugin.name, catch_errors=False)


async def dismiss(name: str, dask_worker: Any) -> None:
    await dask_worker.plugin_remove(name=name)


def run_job(name: str, job: Job) -> Outcome | Exception:
    """Dask tries again where this raises, as when the worker is shutting down."""
    try:
        return get_worker().plugins[name].run(job)  # type: ignore[attr-defined]
    except (CheckerDied, UserError) as error:
        return error


def _secrets_of(worker: Any) -> list[str]:
    """The worker's working folder may be a copy of the course, and lie among the libraries."""
    paths = [os.getcwd(), worker.local_directory, *dask.config.paths]
    paths += [getattr(worker.security, f"tls_{role}_key", None) for role in ("worker", "client", "scheduler")]
    needed = {path for path, _ in readable_paths((), ())}
    return [real for path in paths if path and (real := os.path.realpath(path)) not in needed]
