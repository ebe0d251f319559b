"""Handing each job to a worker that has been vetted, and to another if that one is lost.

Left to itself, Dask would send a job to any worker that joins, whatever code it runs.
"""

import asyncio
import concurrent.futures
import contextlib
import pickle
import time
import uuid
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from distributed import Client, KilledWorker

from autograder.analysis.imports import imports
from autograder.backends import cluster_worker
from autograder.backends.pool import CheckerDied, GradingStopped
from autograder.engine.job import Job, Outcome
from autograder.errors import UserError
from autograder.model import Cell, PlanCell

_CONNECT_SECONDS = 5
_FIRST_WORKER_SECONDS = 5
_NEXT_WORKER_SECONDS = 15  # long enough for Dask's nanny to restart one
_ANSWER_SECONDS = 30
_POLL_SECONDS = 0.25
_ATTEMPTS = 5
_KEPT = "What was graded is saved, and the same command goes on from there."


class _Call:
    """Unpickling this makes the call. Sent as bytes to `pickle.loads`, it needs nothing of the scheduler."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._call = (function, arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call


@dataclass
class _Worker:
    address: str
    threads: int
    lacks: list[str]  # modules that are installed here and not there
    busy: int = 0
    gone: asyncio.Event = field(default_factory=asyncio.Event)


class Dispatcher:
    """`slots` and `check_health` may be called from any thread; the rest runs in one event loop."""

    def __init__(self, address: str, most: int | None, warn: Callable[[str], None]) -> None:
        self._address, self._most, self._warn = address, most, warn
        self._run_id = uuid.uuid4().hex
        self._ours = cluster_worker.identity()
        self._client: Any = None
        self._workers: dict[str, _Worker] = {}
        self._vetting: dict[str, asyncio.Task[str | None]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._changed = asyncio.Condition()
        self._failure: str | None = None

    def slots(self) -> int:
        threads = sum(worker.threads for worker in list(self._workers.values()))
        return max(1, min(threads, self._most or threads))

    def check_health(self) -> None:
        if self._failure:
            raise UserError(self._failure)

    async def start(self) -> None:
        self._track_this_task()
        await self._connect()
        deadline = time.monotonic() + _FIRST_WORKER_SECONDS
        while not self._workers:
            listed = await self._listed()
            faults = await asyncio.gather(*(self._vet(*worker) for worker in listed.items()))
            if named := [fault for fault in faults if fault]:
                raise UserError(
                    f"{' '.join(named[:3])} Install the same pokergrade, on Python {self._ours['python']}, "
                    f"for every worker ({len(named)} of {len(faults)} differ), and restart them."
                )
            if not self._workers and time.monotonic() > deadline:
                raise UserError(
                    f"The scheduler at {self._address} has no workers. "
                    f"Start some with `dask worker {self._address}`."
                )
            await asyncio.sleep(0 if self._workers else _POLL_SECONDS)
        self._tasks.add(asyncio.create_task(self._watch()))

    async def _connect(self) -> None:
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            self._client = Client(
                self._address, asynchronous=True, set_as_default=False, timeout=_CONNECT_SECONDS
            )
            async with asyncio.timeout(_CONNECT_SECONDS + 2):
                await self._client
        except Exception as error:
            cause = error.__cause__ or error
            way_out = (
                "Check the address, that `dask scheduler` runs there, and whether it is tcp:// or tls://."
            )
            if self._address.startswith("tls:"):
                way_out += " TLS needs the certificates in Dask's configuration: see docs/cluster.md."
            said = str(cause).rpartition(">: ")[2].rstrip(".") or "no answer"
            raise UserError(f"Cannot reach a Dask scheduler at {self._address}: {said}. {way_out}") from None

    async def _listed(self) -> dict[str, int]:
        """Each worker's number of threads, by address."""
        try:
            if self._client.status == "running":
                asking = asyncio.ensure_future(self._client.nthreads())
                deadline = time.monotonic() + _ANSWER_SECONDS
                try:
                    while self._client.status == "running" and time.monotonic() < deadline:
                        if (await asyncio.wait([asking], timeout=_POLL_SECONDS))[0]:
                            return asking.result()
                finally:
                    asking.cancel()
        except (OSError, RuntimeError):
            pass
        raise UserError(f"The scheduler at {self._address} has stopped answering. Start it again. {_KEPT}")

    async def _call_on(self, address: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """At once, even where all the worker's threads are busy."""
        async with asyncio.timeout(_ANSWER_SECONDS):
            call = pickle.dumps(_Call(function, *arguments))
            return (await self._client.run(pickle.loads, call, workers=[address]))[address]

    async def _vet(self, address: str, threads: int) -> str | None:
        """Take the worker on, or say what is wrong with it."""
        try:
            theirs = await self._call_on(address, cluster_worker.identity)
        except Exception as error:
            if address not in await self._listed():
                return None
            cause = str(error).rstrip(".") or "no answer"
            return f"The worker {address} cannot run pokergrade ({type(error).__name__}: {cause})."
        for key, what in (("python", "Python"), ("version", "pokergrade")):
            if theirs[key] != self._ours[key]:
                return f"The worker {address} has {what} {theirs[key]}, and this is {self._ours[key]}."
        if theirs["code"] != self._ours["code"]:
            return (
                f"The worker {address} has other grading code than this pokergrade {self._ours['version']}."
            )
        async with self._changed:
            lacks = sorted(set(self._ours["modules"]) - set(theirs["modules"]))
            self._workers[address] = _Worker(address, threads, lacks)
            self._changed.notify_all()
        return None

    async def _vet_latecomer(self, address: str, threads: int) -> str | None:
        with contextlib.suppress(UserError):  # a lost scheduler, which `_watch` reports
            if fault := await self._vet(address, threads):
                self._warn(f"{fault} It gets no work.")
            return fault
        return None

    async def _watch(self) -> None:
        last_worker = time.monotonic()
        try:
            while True:
                await asyncio.sleep(_POLL_SECONDS)
                listed = await self._listed()
                for address in self._workers.keys() - listed.keys():
                    self._lose(self._workers[address])
                # A worker that was refused is looked at again only after it has left and come back.
                self._vetting = {
                    address: task
                    for address, task in self._vetting.items()
                    if not task.done() or (address in listed and task.result())
                }
                for address in listed.keys() - self._workers.keys() - self._vetting.keys():
                    self._vetting[address] = asyncio.create_task(
                        self._vet_latecomer(address, listed[address])
                    )
                if self._workers or not all(task.done() for task in self._vetting.values()):
                    last_worker = time.monotonic()
                elif time.monotonic() - last_worker > _NEXT_WORKER_SECONDS:
                    raise UserError(f"No usable worker is left at {self._address}. Start some. {_KEPT}")
        except UserError as error:
            self._failure = str(error)
        except Exception as error:
            self._failure = f"Lost track of the cluster at {self._address} ({error!r}). {_KEPT}"

    def _lose(self, worker: _Worker) -> None:
        if self._workers.get(worker.address) is worker:
            del self._workers[worker.address]
        worker.gone.set()

    def _free_worker(self) -> _Worker | None:
        if sum(worker.busy for worker in self._workers.values()) >= self.slots():
            return None
        return min(self._workers.values(), key=lambda worker: worker.busy / worker.threads, default=None)

    async def run(self, job: Job) -> Outcome:
        self._track_this_task()
        for _ in range(_ATTEMPTS):
            async with self._changed:
                worker = await self._changed.wait_for(self._free_worker)
                assert worker
                worker.busy += 1
            try:
                _require_modules(job, worker)
                reply = await self._attempt(job, worker)
            finally:
                worker.busy -= 1
                async with self._changed:
                    self._changed.notify_all()
            if isinstance(reply, Outcome):
                return reply
            if reply and not isinstance(reply, GradingStopped):
                raise reply
            await asyncio.sleep(4 * _POLL_SECONDS)  # until `_watch` knows who is left
        raise CheckerDied(f"{_ATTEMPTS} workers in turn were lost while they ran it")

    async def _attempt(self, job: Job, worker: _Worker) -> Outcome | Exception | None:
        """None if the worker was lost."""
        call = pickle.dumps(_Call(cluster_worker.work, job, self._run_id))
        key, task = f"pokergrade-{uuid.uuid4().hex}", None
        waits: list[asyncio.Future[Any]] = []
        try:
            task = self._client.submit(pickle.loads, call, key=key, workers=[worker.address])
            waits = [asyncio.ensure_future(task.result()), asyncio.ensure_future(worker.gone.wait())]
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            return pickle.loads(waits[0].result()) if waits[0].done() and not waits[0].cancelled() else None
        except (KilledWorker, concurrent.futures.CancelledError, OSError):
            return None
        except Exception as error:
            await self._listed()
            raise UserError(f"The worker {worker.address} failed ({error!r}). Restart it. {_KEPT}") from None
        finally:
            for wait in waits:
                wait.cancel()
            if task:
                task.release()

    def _track_this_task(self) -> None:
        task = asyncio.current_task()
        assert task
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def close(self) -> None:
        tasks = [*self._tasks, *self._vetting.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if self._client is None:
            return
        # Whatever fails here, a worker tidies up by itself once it has been idle for a while.
        with contextlib.suppress(Exception):
            async with asyncio.timeout(_CONNECT_SECONDS):
                reachable = self._workers if self._client.status == "running" else ()
                calls = [self._call_on(address, cluster_worker.finish, self._run_id) for address in reachable]
                await asyncio.gather(*calls, return_exceptions=True)
        with contextlib.suppress(Exception):
            async with asyncio.timeout(2):
                await self._client.close()


def _require_modules(job: Job, worker: _Worker) -> None:
    """An import that works here and fails there would cost a student points."""
    handed_in = {
        name.partition("/")[0].removesuffix(".py") for name in (*job.plan.files, *job.submission.files)
    }
    lacks = [module for module in worker.lacks if module not in handed_in]

    def missing(cells: Iterable[Cell | PlanCell], files: dict[str, bytes]) -> str:
        texts = [cell.source for cell in cells if cell.cell_type == "code"]
        texts += [data.decode("utf-8", "replace") for name, data in files.items() if name.endswith(".py")]
        code = "\n".join(texts)
        return ", ".join(module for module in lacks if imports(code, module))

    if lacks and (names := missing((c for nb in job.plan.notebooks for c in nb.cells), job.plan.files)):
        raise UserError(
            f"{job.plan.assignment} imports {names}, which the worker {worker.address} lacks. "
            "Install it there."
        )
    cells = (cell for notebook in job.submission.notebooks.values() for cell in notebook)
    if lacks and (names := missing(cells, job.submission.files)):
        raise CheckerDied(f"it imports {names}, which is not installed on one of the cluster's workers")
