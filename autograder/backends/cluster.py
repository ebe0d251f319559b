"""Running jobs on a Dask cluster. Dask schedules and retries them, and we say which workers may have them.

A worker with another Python or other code could give other scores or pages. So each worker is *vetted* before
it gets any work: it must report the same `identity` as ours, and then gets this run's plugin, which owns its
checkers. A background thread keeps vetting the workers that join, and notices when none is left.

Each job is sent with the list of the workers that are usable then. Dask cannot widen that list later, so a
job whose workers have all gone is cancelled and sent anew.
"""

import contextlib
import functools
import logging
import pickle
import re
import threading
import time
import uuid
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from distributed import Client

from autograder.backends import cluster_worker
from autograder.backends.backend import Backend, CheckerDied, Reply, Task
from autograder.checker.job import Environment, Job, Outcome
from autograder.errors import UserError

_ADDRESS = re.compile(r"((?P<scheme>tcp|tls)://)?(?P<host>[\w.-]+|\[[\w:.%]+\]):(?P<port>[0-9]{1,5})")
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|\[::1\]")
_DASK_LOGGERS = (
    "distributed",
    "distributed.client",
    "distributed.core",
    "distributed.comm",
    "distributed.batched",
)

# How long we wait.
_CONNECT_SECONDS = 5
_FIRST_WORKER_SECONDS = 5
_NEXT_WORKER_SECONDS = 15  # long enough for Dask's nanny to restart one
_ANSWER_SECONDS = 30
_POLL_SECONDS = 0.25

_DEFAULT_MAX_JOBS = 2000
_MAX_SENDS = 5  # of each job
_NOTHING_IS_LOST = "What was graded is saved, and the same command goes on from there."


class _CallOnUnpickling:
    """An object whose unpickling makes a call.

    A job is sent as these bytes, for `pickle.loads`. The scheduler then sees no class of ours, and need not
    have pokergrade installed.
    """

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._call = (function, arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call


class ClusterBackend(Backend):
    """Runs jobs on the vetted workers of the Dask scheduler at one address."""

    def __init__(
        self, environment: Environment, address: str, max_jobs: int | None, warn: Callable[[str], None]
    ) -> None:
        """Connect, and vet the workers that are there. Raises `UserError` if there is none, or one differs.

        At most `max_jobs` run at once, and never more than the workers have threads.
        """
        self._max_jobs = max_jobs or _DEFAULT_MAX_JOBS
        super().__init__(environment, self._max_jobs)
        self._address = _checked_address(address, warn)
        self._warn = warn
        self._identity = cluster_worker.identity()
        self._plugin = cluster_worker.CheckerPlugin(f"pokergrade-{uuid.uuid4().hex}", environment)
        self._faults: dict[str, str] = {}  # why each worker is unusable, by address; empty for a usable one
        self._failure = ""  # why no job can finish any more, once the background thread has found that
        self._closing = threading.Event()
        try:
            self._quieten_dask()
            self._connect()
            self._wait_for_first_workers()
        except BaseException:
            self.close()
            raise
        self._executor = self._client.get_executor(pure=False, retries=2)
        threading.Thread(target=self._watch_workers, daemon=True).start()

    # Running jobs

    def run(self, job: Job) -> Outcome:
        return self.perform(functools.partial(cluster_worker.run_only, job))

    def perform(self, task: Task[Reply]) -> Reply:
        call = pickle.dumps(_CallOnUnpickling(cluster_worker.perform, self._plugin.name, task))
        last_cause = ""
        for _ in range(_MAX_SENDS):
            workers = self._wait_for_usable_workers()
            future = self._executor.submit(pickle.loads, call, workers=sorted(workers))
            self._wait_while_any_is_left(future, workers)
            has_finished = not future.cancel()
            if has_finished:
                reply = future.exception() or future.result()
                if not isinstance(reply, BaseException):
                    return reply
                if isinstance(reply, CheckerDied | UserError):
                    raise reply
                last_cause = f" ({reply!r})"
            time.sleep(4 * _POLL_SECONDS)  # By then the background thread knows who is left.
        raise CheckerDied(f"the workers that had it were lost, or failed, {_MAX_SENDS} times{last_cause}")

    def _wait_for_usable_workers(self) -> set[str]:
        while True:
            self._raise_if_stopped()
            if workers := self._usable_workers():
                return workers
            time.sleep(_POLL_SECONDS)

    def _wait_while_any_is_left(self, future: Future[Any], workers: set[str]) -> None:
        """Wait until a job has finished, or all the `workers` that it may run on have gone."""
        while not wait([future], _POLL_SECONDS).done:
            self._raise_if_stopped()
            if workers.isdisjoint(self._usable_workers()):
                return

    def _raise_if_stopped(self) -> None:
        if self._failure or self._closing.is_set():
            raise UserError(self._failure or "Grading was stopped.")

    # The connection

    def _quieten_dask(self) -> None:
        """Silence Dask until we close. It logs a traceback for each lost connection, which we explain."""

        def reject(record: logging.LogRecord) -> bool:
            return False

        for name in _DASK_LOGGERS:
            logger = logging.getLogger(name)
            logger.addFilter(reject)
            self.callback(logger.removeFilter, reject)
        self.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "Sending large graph")

    def _connect(self) -> None:
        try:
            self._client = Client(self._address, set_as_default=False, timeout=_CONNECT_SECONDS)
        except Exception as error:
            raise UserError(
                f"Cannot reach a Dask scheduler at {self._address}: {error.__cause__ or error}. Check the "
                "address, that `dask scheduler` runs there, and whether it is tcp:// or tls://. TLS needs "
                "the certificates in Dask's configuration: see docs/cluster.md."
            ) from None
        self.callback(self._disconnect)

    def _disconnect(self) -> None:
        """Remove our plugin and leave. If that fails, a worker tidies up after some idle time."""
        self._closing.set()
        with contextlib.suppress(Exception):
            if self._client.status == "running" and self._usable_workers():
                self._client.run(
                    cluster_worker.remove_plugin,
                    self._plugin.name,
                    on_error="ignore",
                    workers=list(self._usable_workers()),
                    callback_timeout=_CONNECT_SECONDS,
                )
        with contextlib.suppress(Exception):
            self._client.close(timeout=2)

    # The workers

    def _usable_workers(self) -> set[str]:
        """Return the addresses of the workers that passed vetting and were there at the last look."""
        return {address for address, fault in self._faults.copy().items() if not fault}

    def _wait_for_first_workers(self) -> None:
        """Wait briefly for a worker. At the start, one that differs is an error and no mere warning."""
        deadline = time.monotonic() + _FIRST_WORKER_SECONDS
        faults = self._refresh_workers()
        while not faults and not self._usable_workers() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            faults = self._refresh_workers()
        if faults:
            raise UserError(
                f"{' '.join(faults[:3])} Install the same pokergrade, on Python {self._identity['Python']}, "
                f"for every worker ({len(faults)} of {len(self._faults)} differ), and restart them."
            )
        if not self._usable_workers():
            raise UserError(f"The scheduler has no workers. Start some with `dask worker {self._address}`.")

    def _watch_workers(self) -> None:
        """In the background, keep the list of workers fresh until we close or no job can finish."""
        last_had_a_worker = time.monotonic()
        try:
            while not self._closing.wait(_POLL_SECONDS):
                for fault in self._refresh_workers():
                    self._warn(f"{fault} It gets no work.")
                if self._usable_workers():
                    last_had_a_worker = time.monotonic()
                elif time.monotonic() - last_had_a_worker > _NEXT_WORKER_SECONDS:
                    raise UserError(
                        f"No usable worker is left at {self._address}. Start some. {_NOTHING_IS_LOST}"
                    )
        except Exception as error:
            self._failure = str(error) or repr(error)

    def _refresh_workers(self) -> list[str]:
        """Vet the workers that have joined, and forget those that have left. Return the newcomers' faults."""
        threads = self._threads_by_worker()
        newcomers = {address: self._vet(address) for address in threads if address not in self._faults}
        if any(newcomers.values()):
            threads = self._threads_by_worker()  # One that failed only because it left has no fault.
        known = self._faults | newcomers
        self._faults = {address: fault for address, fault in known.items() if address in threads}

        usable_threads = sum(threads[address] for address in self._usable_workers())
        self.slots = max(1, min(self._max_jobs, usable_threads))
        return [fault for address, fault in newcomers.items() if fault and address in threads]

    def _threads_by_worker(self) -> dict[str, int]:
        """Ask the scheduler for its workers, with how many threads each has."""
        with contextlib.suppress(Exception):
            if self._client.status == "running":
                return self._client.nthreads(callback_timeout=_ANSWER_SECONDS)
        raise UserError(
            f"The scheduler at {self._address} has stopped answering. Start it again. {_NOTHING_IS_LOST}"
        )

    def _vet(self, address: str) -> str:
        """Give a worker our plugin if it is like us, and return "". Otherwise say how it differs."""
        on_this_worker: dict[str, Any] = {"workers": [address], "callback_timeout": _ANSWER_SECONDS}
        try:
            identity = self._client.run(cluster_worker.identity, **on_this_worker)[address]
            for program in ("Python", "pokergrade"):
                version = identity[program]
                our_version = self._identity[program]
                if version != our_version:
                    return f"The worker {address} has {program} {version}, and this is {our_version}."
            if identity["code"] != self._identity["code"]:
                return f"The worker {address} has other grading code than this pokergrade."
            self._client.run(cluster_worker.add_plugin, self._plugin, **on_this_worker)
        except Exception as error:
            return f"The worker {address} cannot run this pokergrade ({error!r})."
        return ""


def _checked_address(address: str, warn: Callable[[str], None]) -> str:
    """Tidy a scheduler's address, or raise `UserError`. It warns if solutions would travel unencrypted."""
    address = address.strip().removesuffix("/")
    parts = _ADDRESS.fullmatch(address)
    if not parts or not 0 < int(parts["port"]) < 2**16:
        raise UserError(
            f"--scheduler {address!r} is not an address. Give the one that `dask scheduler` prints, "
            "such as tls://host:8786 or tcp://127.0.0.1:8786."
        )
    if parts["scheme"] != "tls" and not _LOOPBACK.fullmatch(parts["host"]):
        warn(f"Solutions and hidden tests travel to {address} unencrypted. docs/cluster.md shows TLS.")
    return address
