"""Running jobs on a Dask cluster. Dask schedules and retries them; we say which workers may have them."""

import contextlib
import logging
import pickle
import re
import threading
import time
import uuid
import warnings
from collections.abc import Callable
from concurrent.futures import wait
from typing import Any

from distributed import Client

from autograder.backends import cluster_worker
from autograder.backends.backend import Backend, CheckerDied
from autograder.checker.job import Environment, Job, Outcome
from autograder.errors import UserError

_ADDRESS = re.compile(r"((?P<scheme>tcp|tls)://)?(?P<host>[\w.-]+|\[[\w:.%]+\]):(?P<port>[0-9]{1,5})")
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|\[::1\]")
_CONNECT_SECONDS = 5
_FIRST_WORKER_SECONDS = 5
_NEXT_WORKER_SECONDS = 15  # long enough for Dask's nanny to restart one
_ANSWER_SECONDS = 30
_POLL_SECONDS = 0.25
_MOST_JOBS = 2000
_ATTEMPTS = 5
_KEPT = "What was graded is saved, and the same command goes on from there."


class _Call:
    """Unpickling this makes the call. Sent as bytes to `pickle.loads`, it needs nothing of the scheduler."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._call = (function, arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call


class ClusterBackend(Backend):
    def __init__(
        self, environment: Environment, address: str, most: int | None, warn: Callable[[str], None]
    ) -> None:
        """At most `most` jobs run at once; by default one for each thread of each worker."""
        super().__init__(most or _MOST_JOBS)
        self._address, self._most, self._warn = _checked(address, warn), self.slots, warn
        self._identity = cluster_worker.identity()
        self._plugin = cluster_worker.Checkers(f"pokergrade-{uuid.uuid4().hex}", environment)
        self._faults: dict[str, str] = {}  # of each worker, by address; empty for one that may work
        self._failure, self._closing = "", threading.Event()
        try:
            self._connect()
            self._await_workers()
        except BaseException:
            self.close()
            raise
        self._executor = self._client.get_executor(pure=False, retries=2)
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def _workers(self) -> set[str]:
        return {address for address, fault in self._faults.copy().items() if not fault}

    def run(self, job: Job) -> Outcome:
        """Dask moves a job among the workers that we had. Only when all of those go is it sent anew."""
        call, cause = pickle.dumps(_Call(cluster_worker.run_job, self._plugin.name, job)), ""
        for _ in range(_ATTEMPTS):
            while self._goes_on() and not (workers := self._workers):
                time.sleep(_POLL_SECONDS)
            future = self._executor.submit(pickle.loads, call, workers=sorted(workers))
            while not wait([future], _POLL_SECONDS).done and self._goes_on() and workers & self._workers:
                pass
            if not future.cancel():
                if isinstance(reply := future.exception() or future.result(), Outcome):
                    return reply
                if isinstance(reply, CheckerDied | UserError):
                    raise reply
                cause = f" ({reply!r})"
            time.sleep(4 * _POLL_SECONDS)  # until `_watch` knows who is left
        raise CheckerDied(f"the workers that had it were lost, or failed, {_ATTEMPTS} times{cause}")

    def _goes_on(self) -> bool:
        if self._failure or self._closing.is_set():
            raise UserError(self._failure or "Grading was stopped.")
        return True

    def _connect(self) -> None:
        # Dask logs a traceback for each lost connection; we say what it means in one line.
        def drop(record: logging.LogRecord) -> bool:
            return False

        for part in ("", ".client", ".core", ".comm", ".batched"):
            logging.getLogger(f"distributed{part}").addFilter(drop)
            self.callback(logging.getLogger(f"distributed{part}").removeFilter, drop)
        self.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            self._client = Client(self._address, set_as_default=False, timeout=_CONNECT_SECONDS)
        except Exception as error:
            raise UserError(
                f"Cannot reach a Dask scheduler at {self._address}: {error.__cause__ or error}. Check the "
                "address, that `dask scheduler` runs there, and whether it is tcp:// or tls://. TLS needs "
                "the certificates in Dask's configuration: see docs/cluster.md."
            ) from None
        self.callback(self._leave)

    def _await_workers(self) -> None:
        deadline = time.monotonic() + _FIRST_WORKER_SECONDS
        while not (faults := self._survey()) and not self._workers and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        if faults:
            raise UserError(
                f"{' '.join(faults[:3])} Install the same pokergrade, on Python {self._identity['Python']}, "
                f"for every worker ({len(faults)} of {len(self._faults)} differ), and restart them."
            )
        if not self._workers:
            raise UserError(f"The scheduler has no workers. Start some with `dask worker {self._address}`.")

    def _watch(self) -> None:
        last_worker = time.monotonic()
        try:
            while not self._closing.wait(_POLL_SECONDS):
                for fault in self._survey():
                    self._warn(f"{fault} It gets no work.")
                if self._workers:
                    last_worker = time.monotonic()
                elif time.monotonic() - last_worker > _NEXT_WORKER_SECONDS:
                    raise UserError(f"No usable worker is left at {self._address}. Start some. {_KEPT}")
        except Exception as error:
            self._failure = str(error) or repr(error)

    def _survey(self) -> list[str]:
        """Take on the workers that have joined, and return the faults of those that will not do."""
        threads = self._listed()
        new = {address: self._vet(address) for address in threads if address not in self._faults}
        threads = self._listed() if any(new.values()) else threads  # one that left meanwhile has no fault
        self._faults = {key: fault for key, fault in (self._faults | new).items() if key in threads}
        self.slots = max(1, min(self._most, sum(threads[address] for address in self._workers)))
        return [fault for address, fault in new.items() if fault and address in threads]

    def _listed(self) -> dict[str, int]:
        with contextlib.suppress(Exception):
            if self._client.status == "running":
                return self._client.nthreads(callback_timeout=_ANSWER_SECONDS)
        raise UserError(f"The scheduler at {self._address} has stopped answering. Start it again. {_KEPT}")

    def _vet(self, address: str) -> str:
        only: dict[str, Any] = {"workers": [address], "callback_timeout": _ANSWER_SECONDS}
        try:
            ours, theirs = self._identity, self._client.run(cluster_worker.identity, **only)[address]
            for what in ("Python", "pokergrade"):
                if theirs[what] != ours[what]:
                    return f"The worker {address} has {what} {theirs[what]}, and this is {ours[what]}."
            if theirs["code"] != ours["code"]:
                return f"The worker {address} has other grading code than this pokergrade."
            self._client.run(cluster_worker.enlist, self._plugin, **only)
        except Exception as error:
            return f"The worker {address} cannot run this pokergrade ({error!r})."
        return ""

    def _leave(self) -> None:
        """Whatever fails here, a worker tidies up by itself once it has been idle for a while."""
        self._closing.set()
        with contextlib.suppress(Exception):
            if self._client.status == "running" and self._workers:
                options: Any = {"workers": list(self._workers), "callback_timeout": _CONNECT_SECONDS}
                self._client.run(cluster_worker.dismiss, self._plugin.name, on_error="ignore", **options)
        with contextlib.suppress(Exception):
            self._client.close(timeout=2)


def _checked(address: str, warn: Callable[[str], None]) -> str:
    match = _ADDRESS.fullmatch(address := address.strip().removesuffix("/"))
    if not match or not 0 < int(match["port"]) < 2**16:
        raise UserError(
            f"--scheduler {address!r} is not an address. Give the one that `dask scheduler` prints, "
            "such as tls://host:8786 or tcp://127.0.0.1:8786."
        )
    if match["scheme"] != "tls" and not _LOOPBACK.fullmatch(match["host"]):
        warn(f"Solutions and hidden tests travel to {address} unencrypted. docs/cluster.md shows TLS.")
    return address
