"""What a test asks of its grader, done in the notebook's own process, as in Jupyter and under nbgrader.

A grader that keeps its tests apart from the notebook has functions of the same names. It offers them in the
global variable `__grader__`, and runs `recording`, `measure` and `apply` in the notebook's process.
"""

import contextlib
import copy
import functools
import importlib
import sys
import traceback
import tracemalloc
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import FrameType
from typing import Any

_PACKAGES_OF_WORKERS = {"multiprocessing", "concurrent", "joblib", "subprocess"}


def snapshot(value: Any, depth: int = 4) -> Any:
    """A copy of a value's lists and arrays as they are now, since the code may go on to change them."""
    if type(value) in (list, tuple) and depth:
        return type(value)(snapshot(item, depth - 1) for item in value)
    is_data = type(value) in (dict, set) or type(value).__name__ == "ndarray"
    return copy.copy(value) if is_data else value


def call_each(
    function: Callable[..., Any], cases: Sequence[tuple[Any, ...]], on_result: Callable[[Any], object]
) -> None:
    """Call a function on a copy of each tuple of arguments, and pass each result to `on_result`."""
    __tracebackhide__ = True
    for arguments in cases:
        on_result(snapshot(function(*copy.deepcopy(arguments))))


def apply(helper: Callable[[Any, tuple[Any, ...]], Any], value: Any, arguments: tuple[Any, ...] = ()) -> Any:
    """Have a function of this package look at one of the notebook's objects, and give plain values.

    The notebook's code can change what comes back, so that must be data to judge, and never a verdict.
    """
    __tracebackhide__ = True
    return helper(value, arguments)


@contextlib.contextmanager
def recording(
    notebook: dict[str, Any], names: Iterable[str], on_call: Callable[..., object]
) -> Iterator[None]:
    """Have these functions pass the arguments, keywords and result of each call to `on_call`."""

    def wrapped(function: Callable[..., Any], module: str, name: str) -> Callable[..., Any]:
        def record(*arguments: Any, **keywords: Any) -> Any:
            before = snapshot(arguments), {key: snapshot(value) for key, value in keywords.items()}
            result = function(*arguments, **keywords)
            on_call(*before, snapshot(result))
            return result

        # A pool of processes sends a function by these names.
        record.__module__ = module or "__main__"
        record.__name__ = record.__qualname__ = name
        return record

    with contextlib.ExitStack() as stack:
        for module, _, name in (name.rpartition(".") for name in names):
            owner = vars(importlib.import_module(module)) if module else notebook
            if callable(original := owner.get(name)):
                stack.callback(functools.partial(owner.__setitem__, name, original))
                owner[name] = wrapped(original, module, name)
        yield


def measure(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[int, int, bool]:
    """Make one call. Returns the lines of Python that it ran, its peak of memory, and whether it waited."""
    lines = 0
    waits = False

    def on_line(frame: FrameType, event: str, argument: object) -> Callable[..., Any]:
        nonlocal lines
        lines += event == "line"
        return on_line

    def on_call(frame: FrameType, event: str, argument: object) -> Callable[..., Any]:
        nonlocal waits
        waits = waits or _may_wait(frame)
        return on_line

    arguments = copy.deepcopy(arguments)
    debugger = sys.gettrace()
    tracemalloc.start()
    sys.settrace(on_call)
    try:
        function(*arguments)
    finally:
        sys.settrace(debugger)
        _, peak_bytes = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    return lines, peak_bytes, waits


def _may_wait(frame: FrameType) -> bool:
    """Whether a function may sleep, or leave work to another thread or process."""
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    is_thread_waiting = package == "threading" and frame.f_code.co_name in ("wait", "join")
    return is_thread_waiting or package in _PACKAGES_OF_WORKERS or "sleep" in frame.f_code.co_names


# nbgrader reads the value that a test cell shows: a number is its score, and anything else earns full marks.


class Score(float):
    """The points that a failed test keeps, with its `error` and their `share` of all its points."""

    error: Exception
    share: float


class Review(str):
    """Why a person should look at an answer that has passed."""


def fail_with_credit(error: Exception, share: float, points: float) -> None:
    """Say what went wrong, and end the cell with a share of its points."""
    description = "".join(traceback.format_exception_only(error))
    print(description.removeprefix("AssertionError: "), end="")
    score = Score(round(share * points, 2))
    score.error = error
    score.share = share
    sys.displayhook(score)


def ask_for_review(reason: str) -> None:
    """End the cell with a remark for staff."""
    sys.displayhook(Review(reason))
