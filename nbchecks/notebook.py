"""Running a test, and finding and calling what the notebook defines."""

import builtins
import contextlib
import copy
import functools
import importlib
import math
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import ModuleType
from typing import Any, NamedTuple

from .answers import Answer, mark_as_case, number_in
from .showing import show


def test(*names: str, passed: str = "This check passes.") -> Callable[[Callable[[], object]], None]:
    """Sees that `names` are defined, runs the function at once, and prints `passed`."""

    def run(check: Callable[[], object]) -> None:
        __tracebackhide__ = True  # Jupyter then leaves this frame out
        try:
            for name in names:
                defined(name)
            check()
        except (AssertionError, NotImplementedError) as error:
            *_, (frame, _) = traceback.walk_tb(error.__traceback__)
            is_check = _is_ours(frame.f_globals) or frame.f_code.co_filename == check.__code__.co_filename
            if is_check or type(error) is NotImplementedError:  # the second is an unanswered question's
                lines = [str(error) or "This check failed."]
                error._render_traceback_ = lambda: lines  # type: ignore[union-attr]  # all that Jupyter shows
            raise
        except TypeError as error:
            if "is not callable" in str(error):
                _note(error, *_hidden_built_ins(check.__globals__))
            raise
        print(passed)

    return run


test.__test__ = False  # type: ignore[attr-defined]  # pytest would collect it


def _hidden_built_ins(names: dict[str, Any]) -> Iterator[str]:
    for name in vars(builtins):
        if name[0] != "_" and not callable(dict.get(names, name, len)):
            yield f"Your variable `{name}` hides Python's own. Give yours another name, and run `del {name}`."


def _note(error: Exception, *lines: str) -> None:
    """As `add_note` does, but without running any code of the exception's own class."""
    object.__getattribute__(error, "__dict__").setdefault("__notes__", []).extend(lines)


def _is_ours(names: Mapping[str, Any]) -> bool:
    return names.get("__name__", "").startswith(f"{__package__}.")


def _notebook() -> dict[str, Any]:
    """The global names of the nearest caller that is not a module's code."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals is getattr(_module_of(frame.f_globals), "__dict__", None):
        frame = frame.f_back
    return frame.f_globals


def _module_of(names: Mapping[str, Any]) -> ModuleType | None:
    return None if names.get("__name__") == "__main__" else sys.modules.get(names.get("__name__", ""))


def defined(name: str) -> Answer:
    """The variable of that name."""
    if name not in (names := _notebook()):
        raise AssertionError(
            f"`{name}` is not defined. Check its spelling, and run the cell with your answer."
        )
    return Answer(names[name], lambda: f"`{name}` is")


def call(name: str, *arguments: Any, shown: str = "", errors: Mapping[str, str] | None = None) -> Answer:
    """Call the function of that name. A message quotes the call, or says `shown` in its place.

    A crash keeps its own line. `errors` adds a hint to one whose text holds the hint's key.
    """
    __tracebackhide__ = True
    found = defined(name)
    found.require(callable(found.value), expected="a function, made with `def`")
    before = [_snapshot(argument) for argument in arguments]

    def text() -> str:
        return shown or f"{name}({', '.join(show(argument, 200) for argument in before)})"

    try:
        return Answer(found.value(*arguments), lambda: f"{text()} returned", is_result=True)
    except Exception as error:
        hints = [hint for key, hint in (errors or {}).items() if key in str(error)]
        note = " ".join([f"That happened in {text()}.", *hints[:1]])
        _note(error, note)
        mark_as_case(error, note)
        raise


def _snapshot(value: Any, depth: int = 4) -> Any:
    """The code may go on to change its arguments."""
    if type(value) in (list, tuple) and depth:
        return type(value)(_snapshot(item, depth - 1) for item in value)
    is_data = type(value) in (dict, set) or type(value).__name__ == "ndarray"
    return copy.copy(value) if is_data else value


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
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    result: Any


@contextlib.contextmanager
def watch(*names: str) -> Iterator[list[Call]]:
    """Record the calls that return from these functions: the notebook's, or `module.function`."""
    calls: list[Call] = []
    notebook = _notebook()
    # A grader that keeps its tests apart from the notebook has the calls recorded there.
    record = notebook.get("__record_calls__", recording)
    with record(notebook, names, lambda *call: calls.append(Call(*call))):
        yield calls


@contextlib.contextmanager
def recording(
    notebook: dict[str, Any], names: Iterable[str], on_call: Callable[..., object]
) -> Iterator[None]:
    """Have these functions pass the arguments, keywords and result of each call to `on_call`."""

    def wrapped(function: Callable[..., Any], module: str, name: str) -> Callable[..., Any]:
        def record(*arguments: Any, **keywords: Any) -> Any:
            before = _snapshot(arguments), {key: _snapshot(value) for key, value in keywords.items()}
            result = function(*arguments, **keywords)
            on_call(*before, _snapshot(result))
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
