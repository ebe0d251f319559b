"""Keeping what a student's process supplies from being run, or from naming what the checker opens."""

import builtins
import functools
import os
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NoReturn

from autograder.checker.isolated.watchdog import on_behalf_of_test, runner

_RUNS_CODE = (
    "pickle.find_class",
    "subprocess.",
    "os.system",
    "os.exec",
    "os.posix_spawn",
    "os.spawn",
    "ctypes.dl",
)
_REACHES_OUT = (*_RUNS_CODE, "open", "os.", "shutil.", "socket.", "glob.", "sqlite3.")
_LIBRARIES = (sys.prefix, sys.base_prefix, "/usr/share")
_on_duty: "Guard | None" = None


class Guard:
    def __init__(self, folder: Path, staff_files: Collection[str], refuse: Callable[[str], NoReturn]) -> None:
        """`refuse` takes what the test would have done."""
        self._folder, self._staff_files, self._refuse = folder, staff_files, refuse
        self.texts: set[str] = set()  # that the student's process has sent
        self.has_their_files = self.in_callback = False

    def go_on_duty(self) -> None:
        """Only when there is something to guard, since the hook slows all of Python a little."""
        global _on_duty
        _on_duty = self
        _install_hook()

    def check(self, event: str, arguments: tuple[Any, ...]) -> None:
        if runner(sys._getframe(2)) != "test":
            return
        path = arguments[0] if event == "open" and isinstance(arguments[0], str | os.PathLike) else ""
        if self.in_callback and not (path and os.path.abspath(path).startswith(_LIBRARIES)):
            self._refuse("let your code reach the grader's files or programs")
        if self.has_their_files and event.startswith(_RUNS_CODE):
            self._refuse("run a program or unpickle, beside a file that your code wrote")
        if path and os.fspath(path) in self.texts:
            inside = os.path.relpath(path, self._folder).replace(os.sep, "/")
            if inside.startswith("..") or inside in self._staff_files:
                self._refuse("open a file that your code named but did not write")

    def evaluators(self, evaluate_there: Callable[[str], Any]) -> dict[str, Any]:
        """An `eval` and an `exec` for tests. `eval(repr(answer))` runs in the student's process."""

        def guarded(name: str, source: Any, *scopes: Any) -> Any:
            caller = sys._getframe(1)
            is_own = not (self.texts or self.has_their_files) or _is_among(source, caller.f_code.co_consts)
            if not is_own and name == "eval" and type(source) is str and source in self.texts:
                return evaluate_there(source)
            if not is_own:
                self._refuse(f"`{name}` text that may have come from your code")
            return on_behalf_of_test(
                getattr(builtins, name), source, *(scopes or (caller.f_globals, caller.f_locals))
            )

        return {name: functools.partial(guarded, name) for name in ("eval", "exec")}


def _is_among(value: object, constants: tuple[Any, ...]) -> bool:
    return any(one is value or (type(one) is tuple and _is_among(value, one)) for one in constants)


def dismiss() -> None:
    global _on_duty
    _on_duty = None


@functools.cache
def _install_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if _on_duty and event.startswith(_REACHES_OUT):
            _on_duty.check(event, arguments)

    sys.addaudithook(hook)
