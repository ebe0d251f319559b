"""Running jobs on a Dask cluster: reaching it, and making it look like any other executor."""

import asyncio
import contextlib
import logging
import re
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from typing import TYPE_CHECKING, Any

from autograder.backends.backend import Runner
from autograder.backends.pool import run_job
from autograder.engine.job import Job, Outcome
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.backends.cluster_dispatch import Dispatcher

_LOG = logging.getLogger(__name__)
_ADDRESS = re.compile(r"((?P<scheme>tcp|tls)://)?(?P<host>[\w.-]+|\[[\w:.%]+\]):(?P<port>[0-9]{1,5})")
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|\[::1\]")


@contextlib.contextmanager
def cluster_runner(
    address: str, jobs: int | None, warn: Callable[[str], None] = _LOG.warning
) -> Iterator[Runner]:
    """At most `jobs` submissions run at once; by default one for each thread of each worker."""
    match = _ADDRESS.fullmatch(address := address.strip().removesuffix("/"))
    if not match or not 0 < int(match["port"]) < 2**16:
        raise UserError(
            f"--scheduler {address!r} is not an address. Give the one that `dask scheduler` prints, "
            "such as tls://host:8786 or tcp://127.0.0.1:8786."
        )
    try:
        from autograder.backends.cluster_dispatch import Dispatcher
    except ImportError as error:
        raise UserError(
            f"--scheduler needs Dask ({error}). Install the `cluster` extra: "
            'run `pip install ".[cluster]"` in the folder of pokergrade\'s source.'
        ) from None
    if match["scheme"] != "tls" and not _LOOPBACK.fullmatch(match["host"]):
        warn(f"Solutions and hidden tests travel to {address} unencrypted. docs/cluster.md shows TLS.")

    dispatcher = Dispatcher(address, jobs, warn)
    with _quiet("distributed"), _event_loop() as loop:
        try:
            asyncio.run_coroutine_threadsafe(dispatcher.start(), loop).result()
            yield Runner(
                _ClusterExecutor(dispatcher, loop),
                dispatcher.slots(),
                dispatcher.check_health,
                current_slots=dispatcher.slots,
            )
        finally:
            asyncio.run_coroutine_threadsafe(dispatcher.close(), loop).result()


class _ClusterExecutor(Executor):
    def __init__(self, dispatcher: "Dispatcher", loop: asyncio.AbstractEventLoop) -> None:
        self._dispatcher, self._loop = dispatcher, loop

    def submit(self, function: Any, job: Job, /) -> Future[Outcome]:  # type: ignore[override]
        assert function is run_job, "the workers run nothing else"
        return asyncio.run_coroutine_threadsafe(self._dispatcher.run(job), self._loop)


@contextlib.contextmanager
def _event_loop() -> Iterator[asyncio.AbstractEventLoop]:
    """In a thread of its own, so that jobs keep moving while the caller writes results."""
    runner = asyncio.Runner(loop_factory=asyncio.SelectorEventLoop)
    loop = runner.get_loop()

    def serve() -> None:
        try:
            loop.run_forever()
        finally:
            runner.close()

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join(timeout=5)


@contextlib.contextmanager
def _quiet(name: str) -> Iterator[None]:
    """Dask logs a traceback for each lost connection; we say what it means in one line."""
    logger = logging.getLogger(name)
    loggers = [logger, *(logger.getChild(child) for child in ("client", "core", "comm"))]
    levels = [each.level for each in loggers]
    for each in loggers:
        each.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for each, level in zip(loggers, levels, strict=True):
            each.setLevel(level)
