"""Finding, calling and watching what the notebook defines."""

import contextlib
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import ModuleType
from typing import Any, NamedTuple

from . import one_process
from .answers import Answer, add_note, mark_as_case, number_in
from .showing import show


def _notebook() -> dict[str, Any]:
    """The global names of the nearest caller that is not a module's code."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals is getattr(_module_of(frame.f_globals), "__dict__", None):
        frame = frame.f_back
    return frame.f_globals


def _module_of(names: Mapping[str, Any]) -> ModuleType | None:
    return None if names.get("__name__") == "__main__" else sys.modules.get(names.get("__name__", ""))


def grader() -> Any:
    """The module `one_process`, or what a grader that keeps its tests apart has put in its place."""
    return _notebook().get("__grader__", one_process)


def defined(name: str) -> Answer:
    """The variable of that name."""
    if name not in (names := _notebook()):
        raise AssertionError(
            f"`{name}` is not defined. Check its spelling, and run the cell with your answer."
        )
    return Answer(names[name], lambda: f"`{name}` is")


def _function(name: str) -> Callable[..., Any]:
    found = defined(name)
    found.require(callable(found.value), expected="a function, made with `def`")
    return found.value


def call(name: str, *arguments: Any, shown: str = "", errors: Mapping[str, str] | None = None) -> Answer:
    """Call the function of that name. A message quotes the call, or says `shown` in its place.

    A crash keeps its own line. `errors` adds a hint to one whose text holds the hint's key.
    """
    __tracebackhide__ = True
    function = _function(name)
    before = [one_process.snapshot(argument) for argument in arguments]

    def text() -> str:
        return shown or _call_text(name, before)

    try:
        return Answer(function(*arguments), lambda: f"{text()} returned", is_result=True)
    except Exception as error:
        _name_the_call(error, text(), errors)
        raise


def calls(
    name: str,
    cases: Iterable[Sequence[Any]],
    shown: Callable[..., str] | None = None,
    errors: Mapping[str, str] | None = None,
) -> list[Answer]:
    """Call the function of that name on each tuple of arguments. This is far quicker than a loop of `call`.

    Each call gets its own copy of its arguments. The first crash ends the calls, and is told as by `call`.
    `shown` takes a call's arguments, and gives the words for it.
    """
    __tracebackhide__ = True
    function = _function(name)
    tuples = [tuple(arguments) for arguments in cases]

    def text(arguments: Sequence[Any]) -> str:
        return shown(*arguments) if shown else _call_text(name, arguments)

    def answer(arguments: Sequence[Any], result: Any) -> Answer:
        return Answer(result, lambda: f"{text(arguments)} returned", is_result=True)

    results: list[Any] = []
    try:
        grader().call_each(function, tuples, results.append)
    except Exception as error:
        _name_the_call(error, text(tuples[len(results)]), errors)
        raise
    return [answer(arguments, result) for arguments, result in zip(tuples, results, strict=True)]


def _call_text(name: str, arguments: Sequence[Any]) -> str:
    return f"{name}({', '.join(show(argument, 200) for argument in arguments)})"


def _name_the_call(error: Exception, call_text: str, errors: Mapping[str, str] | None) -> None:
    """Add to a crash the call that it happened in, and the first of the hints in `errors` that fits."""
    hints = [hint for key, hint in (errors or {}).items() if key in str(error)]
    note = " ".join([f"That happened in {call_text}.", *hints[:1]])
    add_note(error, note)
    mark_as_case(error, note)


class Cost(NamedTuple):
    """How much work a call did. Unlike its time, this is the same on a busy machine."""

    lines: int  # of Python that it ran, those of libraries included
    peak_bytes: int  # the most new memory that it held at once
    waits: bool  # whether it slept, or left work to threads or processes, which `lines` then misses


def cost(name: str, *arguments: Any, errors: Mapping[str, str] | None = None) -> Cost:
    """Measure one call of the function of that name. It runs about ten times slower than usual."""
    __tracebackhide__ = True
    function = _function(name)
    try:
        return Cost(*grader().measure(function, arguments))
    except Exception as error:
        _name_the_call(error, _call_text(name, arguments), errors)
        raise


def following(
    formula: Callable[..., float], *names: str, between: tuple[float, float] = (-math.inf, math.inf)
) -> list[float]:
    """What `formula` makes of the student's own earlier numbers, for a check's `also`.

    The list is empty unless each is a number within `between`, so that an absurd one excuses nothing.
    """
    values = [number_in(_notebook().get(name)) for name in names]
    with contextlib.suppress(ArithmeticError, ValueError):
        if all(between[0] <= value <= between[1] for value in values):
            return [formula(*values)]
    return []


class Call(NamedTuple):
    """One call that `watch` has recorded."""

    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    result: Any


@contextlib.contextmanager
def watch(*names: str) -> Iterator[list[Call]]:
    """Record the calls that return from these functions: the notebook's, or `module.function`."""
    recorded: list[Call] = []
    with grader().recording(_notebook(), names, lambda *call: recorded.append(Call(*call))):
        yield recorded
