"""Running one test cell in the trusted process, with the student's names fetched from across the wire."""

import builtins
import contextlib
import functools
import signal
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from types import CodeType
from typing import Any

import psutil

from autograder.engine.session import Failure, Session
from autograder.model import Verdict
from autograder.runtime import codec
from autograder.runtime.limits import MB, Limits
from autograder.runtime.process import Stopped

MAX_HINT_CHARACTERS = 1200
_MAX_GROWTH_BYTES = 300 * MB
_CHECK_SECONDS = 0.02
_PLAIN_DATA = "Only plain data can be checked: numbers, text, lists, tuples, sets, dicts, arrays and tables."


class StudentError(Exception):
    """Raised in a test for an exception in the student's function."""

    failure: Failure


class _Refused(BaseException):
    """Ends a test whose failure is already on record."""


@functools.cache
def _compiled(source: str) -> CodeType:
    return compile(source, "<test>", "exec", dont_inherit=True)


@functools.cache
def _error_type(builtin: str) -> type[StudentError]:
    """So that a test can catch `ValueError`. A StopIteration would end its loop as if all were well."""
    base = getattr(builtins, builtin, None)
    if isinstance(base, type) and issubclass(base, Exception) and not issubclass(base, ExceptionGroup):
        if issubclass(base, UnicodeError):
            base = UnicodeError
        if base not in (Exception, StopIteration, StopAsyncIteration):
            return type(builtin, (StudentError, base), {})
    return StudentError


class TestRun:
    """One test cell, in a fresh namespace."""

    __test__ = False

    def __init__(self, session: Session, limits: Limits) -> None:
        self._session, self._limits = session, limits
        self._budget = session.budget()
        self._fatal: Failure | None = None  # stands even if the test catches it
        self._unusable: dict[str, Failure] = {}
        self.absent: list[str] = []
        self.called = False

    def run(self, source: str, names: Iterable[str]) -> Failure | None:
        namespace: dict[str, Any] = {"__name__": "__main__"}
        try:
            with self._bounded():
                for name in names:
                    self._fetch(name, namespace)
                exec(_compiled(source), namespace)
        except _Refused:
            pass
        except BaseException as error:
            return self._fatal or self._explain(error)
        finally:
            namespace.clear()
        return self._fatal

    def _explain(self, error: BaseException) -> Failure:
        if isinstance(error, StudentError):
            return error.failure
        message = str(error)[:MAX_HINT_CHARACTERS]
        if self._unusable:
            return next(iter(self._unusable.values()))
        if isinstance(error, AssertionError):
            return Failure(Verdict.FAILED, message or "A check failed.")
        if isinstance(error, NameError) and error.name in self.absent:
            problem = f"`{error.name}` is not defined. Check its spelling and capitals."
            return Failure(Verdict.ERROR, problem, "Undefined")
        kind = type(error).__name__
        problem = f"The test could not use your answer ({kind}: {message[:200]}). Check its type and shape."
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        return Failure(Verdict.ERROR, problem, kind, in_student_code=False, missing=missing or "")

    def _refuse(self, failure: Failure) -> _Refused:
        self._fatal = self._fatal or failure
        return _Refused()

    def _fetch(self, name: str, namespace: dict[str, Any]) -> None:
        try:
            reply = self._session.fetch(name, self._budget)
            with self._session.reading_reply():
                if "absent" in reply:
                    self.absent.append(name)
                elif "reaches" in reply:
                    namespace[name] = self._stub(name)
                elif "value" in reply:
                    namespace[name] = codec.decode(reply["value"])
                else:
                    what = str(reply.get("not_plain", "unreadable"))[:200]
                    self._unusable[name] = Failure(Verdict.FAILED, f"`{name}` is {what}. {_PLAIN_DATA}")
        except Stopped as stop:
            raise self._refuse(Failure.stopped(stop, "Your code")) from None

    def _stub(self, name: str) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            if self._fatal:
                raise _Refused
            self.called = True
            try:
                return self._call(name, [*arguments, *keywords.values()], list(keywords))
            except Stopped as stop:
                if stop.timeout:
                    self._session.note_hang([name])
                raise self._refuse(Failure.stopped(stop, f"`{name}`")) from None

        call.__name__ = call.__qualname__ = name
        return call

    def _call(self, name: str, arguments: list[Any], keywords: list[str]) -> Any:
        request = {"do": "call", "name": name, "arguments": list(map(codec.encode, arguments))}
        allowance = self._session.allowance([name])
        budgets = (self._budget, allowance) if allowance else (self._budget,)
        reply = self._session.ask({**request, "keywords": keywords}, *budgets)
        with self._session.reading_reply():
            if "not_plain" in reply:
                message = f"`{name}` gave back {str(reply['not_plain'])[:200]}. {_PLAIN_DATA}"
                raise self._refuse(Failure(Verdict.FAILED, message))
            for position, tree in reply.get("changed", ()):
                _copy_back(arguments[position], codec.decode(tree))
            if "error" not in reply:
                return codec.decode(reply["value"])
            failure = Failure.raised(reply["error"])
        error = _error_type(failure.builtin)(failure.detail)
        error.failure = replace(failure, message=f"`{name}` raised {failure.message}")
        raise error

    @contextlib.contextmanager
    def _bounded(self) -> Iterator[None]:
        """What a student returns can make the test itself run long or grow large."""
        limits, process = self._limits, psutil.Process()
        resident, modules, ticks = process.memory_info().rss, len(sys.modules), 0

        def on_tick(number: int, frame: Any) -> None:
            nonlocal resident, modules, ticks
            ticks += 1
            # What a test imports is not the student's doing.
            if len(sys.modules) != modules or _importing(frame):
                resident, modules = process.memory_info().rss, len(sys.modules)
            if not _inside_test(frame):
                return
            if ticks * _CHECK_SECONDS > max(limits.seconds, 5):
                raise self._refuse(Failure(Verdict.TIMEOUT, "Checking your answer took too long."))
            if process.memory_info().rss - resident > _MAX_GROWTH_BYTES:
                raise self._refuse(Failure(Verdict.FAILED, "Your answer gave back too much data to check."))

        if sys.platform != "win32":
            signal.signal(signal.SIGPROF, on_tick)
            signal.setitimer(signal.ITIMER_PROF, _CHECK_SECONDS, _CHECK_SECONDS)
        try:
            yield
        finally:
            if sys.platform != "win32":
                signal.setitimer(signal.ITIMER_PROF, 0)


def _importing(frame: Any) -> bool:
    return any(at.f_code.co_filename.startswith("<frozen importlib") for at, _ in traceback.walk_stack(frame))


def _inside_test(frame: Any) -> bool:
    """Whether an exception may be raised here: never in the middle of an exchange with the student."""
    while frame:
        if frame.f_code.co_filename == "<test>":
            return True
        if frame.f_globals.get("__name__") == Session.__module__:
            return False
        frame = frame.f_back
    return False


def _copy_back(original: Any, changed: Any) -> Any:
    """Make the test's own argument show what the function did to its copy. Returns the value to keep."""
    if isinstance(original, list | tuple) and isinstance(changed, list | tuple):
        items = [*map(_copy_back, original, changed), *changed[len(original) :]]
        if isinstance(original, tuple) or isinstance(changed, tuple):
            return type(changed)(items)
        original[:] = items
    elif isinstance(original, dict) and isinstance(changed, dict):
        entries = {key: _copy_back(original.get(key), value) for key, value in changed.items()}
        original.clear()
        dict.update(original, entries)
    elif type(original) is not type(changed):
        return changed
    elif isinstance(original, set):
        original.clear()
        original.update(changed)
    elif type(original).__name__ == "ndarray":
        if original.size == changed.size and original.shape != changed.shape:
            original.resize(changed.shape, refcheck=False)  # the same size, so no memory moves
        if original.shape != changed.shape or not original.flags.writeable:
            return changed
        original[...] = changed
    elif type(original).__name__ in ("DataFrame", "Series"):
        original.__init__(changed)
    else:
        return changed
    return original
