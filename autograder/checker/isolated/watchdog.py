"""Bounding a test's own time and memory, since what a student returns can make it run long or grow large.

The student's process is watched from outside, but the checker must watch itself. A timer interrupts it
whenever it has computed for a moment, so time spent in waiting for the student's code does not count.
"""

import _thread
import builtins
import contextlib
import math
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from time import process_time
from types import FrameType

from autograder.model import Verdict
from autograder.rpc.call_stack import Abandoned, Actor, actor_of
from autograder.rpc.failure import Failure
from autograder.sandbox.limits import MB
from autograder.sandbox.process_tree import cached_process

_MIN_GROWTH_MB = 300  # however low the students' limit is
_MIN_SECONDS = 5  # however short the students' limit is
_CROSSING_FACTOR = 2  # how many times a test's limit the protocol may take besides
_TICK_SECONDS = 0.02
_BUILT_INS = vars(builtins)
_UNPATCHED_BUILT_INS = dict(_BUILT_INS)


@contextlib.contextmanager
def bounded(
    seconds: float,
    on_limit: Callable[[Failure], object],
    memory_mb: float = math.inf,
    on_crossing: Callable[[float], object] = lambda seconds: None,
) -> Iterator["Watchdog"]:
    """Run a block within a limit. At the limit, call `on_limit` and raise Abandoned in the test's code.

    The process may grow by `memory_mb`, as the student's may: that is four of the largest values that cross.
    An exchange with the student's process is never cut short: the exception waits for the test's own code.
    Time in the protocol has a limit of its own, and `on_crossing` is told of it.
    """
    watchdog = Watchdog(seconds, on_limit, memory_mb, on_crossing)
    with _ticking(watchdog.on_tick):
        yield watchdog


class Watchdog:
    """The limits of one block, and how much of them it has used."""

    def __init__(
        self,
        seconds: float,
        on_limit: Callable[[Failure], object],
        memory_mb: float,
        on_crossing: Callable[[float], object],
    ) -> None:
        self.max_seconds = max(seconds, _MIN_SECONDS)
        self.max_growth_bytes = max(memory_mb, _MIN_GROWTH_MB) * MB
        self.peak_growth_bytes = 0
        self._on_limit = on_limit
        self._process = cached_process(os.getpid())
        self._starting_bytes = self._process.memory_info().rss
        self._module_count = len(sys.modules)
        self._on_crossing = on_crossing
        self._own_seconds = 0.0
        self._crossing_seconds = 0.0

    @property
    def used_seconds(self) -> float:
        """How near the block is to `max_seconds`, by its own time or by that in the protocol."""
        return max(self._own_seconds, self._crossing_seconds / _CROSSING_FACTOR)

    def on_tick(self, signal_number: int, frame: FrameType | None) -> None:
        """Check the limits, with the true built-ins: the test may have replaced `open`, or any other."""
        patched = _BUILT_INS.copy()
        _BUILT_INS.update(_UNPATCHED_BUILT_INS)
        try:
            self._check(frame)
        finally:
            for name in _UNPATCHED_BUILT_INS.keys() - patched.keys():
                del _BUILT_INS[name]
            _BUILT_INS.update(patched)

    def _check(self, frame: FrameType | None) -> None:
        actor = actor_of(frame)
        resident_bytes = self._process.memory_info().rss
        if len(sys.modules) != self._module_count or actor is Actor.IMPORT:  # not the student's doing
            self._starting_bytes = resident_bytes
            self._module_count = len(sys.modules)
            return
        if actor is Actor.GRADER:
            self._crossing_seconds += _TICK_SECONDS
            self._on_crossing(_TICK_SECONDS)
        else:
            self._own_seconds += _TICK_SECONDS
        growth_bytes = resident_bytes - self._starting_bytes
        self.peak_growth_bytes = max(self.peak_growth_bytes, growth_bytes)
        if self.used_seconds > self.max_seconds:
            self._on_limit(Failure(Verdict.TIMEOUT, "Checking your answer took too long."))
        elif growth_bytes > self.max_growth_bytes:
            self._on_limit(Failure(Verdict.FAILED, "Your answer gave back too much data to check."))
        else:
            return
        if actor is Actor.TEST:
            raise Abandoned


@contextlib.contextmanager
def _ticking(on_tick: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    """Interrupt the main thread whenever this process has computed for a tick."""
    with contextlib.ExitStack() as stack:
        if sys.platform == "win32":  # which has no timer for that
            signal.signal(signal.SIGBREAK, on_tick)
            is_over = threading.Event()
            thread = threading.Thread(target=_tick_from_thread, args=(signal.SIGBREAK, is_over))
            thread.start()
            stack.callback(thread.join)
            stack.callback(is_over.set)
        else:
            signal.signal(signal.SIGPROF, on_tick)
            signal.setitimer(signal.ITIMER_PROF, _TICK_SECONDS, _TICK_SECONDS)
            stack.callback(signal.setitimer, signal.ITIMER_PROF, 0)
        yield


def _tick_from_thread(signal_number: signal.Signals, is_over: threading.Event) -> None:
    due = process_time() + _TICK_SECONDS
    while not is_over.wait(_TICK_SECONDS / 2):
        if process_time() >= due:
            due += _TICK_SECONDS
            _thread.interrupt_main(signal_number)
