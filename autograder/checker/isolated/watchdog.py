"""What a student returns can make the test itself run long or grow large."""

import _thread
import builtins
import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from time import process_time
from types import FrameType

from autograder.checker.failure import Failure
from autograder.checker.isolated.steps import SETUP_FILE, TEST_FILE
from autograder.model import Verdict
from autograder.sandbox.limits import MB
from autograder.sandbox.process_tree import process_of

_MAX_GROWTH_BYTES = 300 * MB
_CHECK_SECONDS = 0.02
_BUILT_INS, _UNPATCHED = vars(builtins), dict(vars(builtins))


class Abandoned(BaseException):
    """Ends a test whose failure is already on record."""


def runner(frame: FrameType | None) -> str:
    """On whose behalf a frame runs: "test", "import" or "us"."""
    while frame:
        file = frame.f_code.co_filename
        if file in (TEST_FILE, SETUP_FILE) or frame.f_code is on_behalf_of_test.__code__:
            return "test"
        if file.startswith("<frozen importlib"):
            return "import"
        if frame.f_globals.get("__name__", "").startswith("autograder."):
            break
        frame = frame.f_back
    return "us"


def on_behalf_of_test(function: Callable[..., object], /, *arguments: object, **keywords: object) -> object:
    return function(*arguments, **keywords)


@contextlib.contextmanager
def bounded(seconds: float, fail: Callable[[Failure], object], memory: bool = True) -> Iterator[None]:
    """Calls `fail` at a limit, and ends the test's code. An exchange with the student is never cut short."""
    process = process_of(os.getpid())
    resident, modules, ticks = process.memory_info().rss, len(sys.modules), 0

    def check(frame: FrameType | None) -> None:
        nonlocal resident, modules, ticks
        whose, now = runner(frame), process.memory_info().rss
        if len(sys.modules) != modules or whose == "import":  # which is not the student's doing
            resident, modules = now, len(sys.modules)
            return
        ticks += 1
        if ticks * _CHECK_SECONDS > max(seconds, 5):
            fail(Failure(Verdict.TIMEOUT, "Checking your answer took too long."))
        elif memory and now - resident > _MAX_GROWTH_BYTES:
            fail(Failure(Verdict.FAILED, "Your answer gave back too much data to check."))
        else:
            return
        if whose == "test":
            raise Abandoned

    def on_tick(number: int, frame: FrameType | None) -> None:
        patched = _BUILT_INS.copy()  # the test may have replaced `open`, or any other
        _BUILT_INS.update(_UNPATCHED)
        try:
            check(frame)
        finally:
            for name in _UNPATCHED.keys() - patched.keys():
                del _BUILT_INS[name]
            _BUILT_INS.update(patched)

    with _ticking(on_tick):
        yield


@contextlib.contextmanager
def _ticking(on_tick: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    """Interrupts the main thread whenever this process has computed for a while."""
    with contextlib.ExitStack() as stack:
        if sys.platform == "win32":  # which has no timer for that
            signal.signal(signal.SIGBREAK, on_tick)
            thread = threading.Thread(target=_tick, args=(signal.SIGBREAK, over := threading.Event()))
            thread.start()
            stack.callback(thread.join)
            stack.callback(over.set)
        else:
            signal.signal(signal.SIGPROF, on_tick)
            signal.setitimer(signal.ITIMER_PROF, _CHECK_SECONDS, _CHECK_SECONDS)
            stack.callback(signal.setitimer, signal.ITIMER_PROF, 0)
        yield


def _tick(number: signal.Signals, over: threading.Event) -> None:
    due = process_time() + _CHECK_SECONDS
    while not over.wait(_CHECK_SECONDS / 2):
        if process_time() >= due:
            due += _CHECK_SECONDS
            _thread.interrupt_main(number)
