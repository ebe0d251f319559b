"""Keeping what a student's process supplies from being run, or from naming what the checker opens.

A test can read the staff's files, and may act on what an answer gives it:

    open(save_report()).read()      # the answer could name the staff's file of expected results
    pickle.load(open("model.pkl"))  # the answer wrote that file, so loading it would run their code

An audit hook (see `sys.addaudithook`) refuses such acts. Rules 3, 5 and 6 of docs/security.md list them.
"""

import builtins
import functools
import os
import sys
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any, NoReturn

from autograder.rpc.attached_texts import has_text
from autograder.rpc.call_stack import Actor, actor_of, on_behalf_of_test
from autograder.rpc.recent_texts import SentText
from autograder.rpc.secret_paths import SecretPaths
from autograder.rpc.values.attachments import RAW
from autograder.sandbox.channel import Attachment

# The beginnings of the names of audit events.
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
_OPENS = ("open", "sqlite3.connect")
_LIBRARY_FOLDERS = (sys.prefix, sys.base_prefix, "/usr/share")

_active: "Guard | None" = None  # an audit hook cannot be removed, so the one hook asks this


class StudentTexts:
    """All the texts that the student's process has sent. Those of a long column stay packed."""

    def __init__(self) -> None:
        self._has_any = False
        self._texts: set[str] = set()
        self._attachments: dict[tuple[bytes, ...], Attachment] = {}  # by their sections, so each only once

    def __bool__(self) -> bool:
        """Whether it has sent any, or bytes that a test could decode."""
        return self._has_any

    def __contains__(self, text: str) -> bool:
        return text in self._texts or any(has_text(packed, text) for packed in self._attachments.values())

    def update(self, texts: Iterable[SentText]) -> None:
        for text in texts:
            self._has_any = True
            if not isinstance(text, Attachment):
                self._texts.add(text)
            elif text.kind != RAW:
                self._attachments[text.sections] = text


class Guard:
    """Watches the tests of one notebook."""

    def __init__(
        self, folder: Path, secret_files: Collection[str], refuse: Callable[[str], NoReturn]
    ) -> None:
        """`folder` is the tests' own. `refuse` ends the test, given the end of "This test cannot ..."."""
        self._folder = folder
        self._refuse = refuse
        self.secret_paths = SecretPaths(folder, secret_files)
        self.student_texts = StudentTexts()
        self.has_student_files = False  # whether any has been written into `folder`
        self.is_in_callback = False  # whether the student's code has called the test's

    def activate(self) -> None:
        """Start to watch. This waits until there is a need, since the hook slows all of Python a little."""
        global _active
        _active = self
        _install_hook()

    def deactivate(self) -> None:
        """Stop watching, at the end of a test."""
        global _active
        _active = None

    def check(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Refuse an audit event, if a test causes it and the student's code could be behind that."""
        if actor_of(sys._getframe(2)) is not Actor.TEST:  # the frame outside the hook
            return
        opens_path = event in _OPENS and isinstance(arguments[0], str | bytes | os.PathLike)
        path = os.fspath(arguments[0]) if opens_path else ""
        if self.is_in_callback and not (event == "open" and _is_of_library(path)):
            self._refuse("let your code reach the grader's files or programs")
        if self.has_student_files and event.startswith(_RUNS_CODE):
            self._refuse("run a program or unpickle, beside a file that your code wrote")
        if path and (self.secret_paths.was_named(path) or self._leads_out_as_told(path)):
            self._refuse("open a file that your code named but did not write")

    def _leads_out_as_told(self, path: str | bytes) -> bool:
        """Whether a path is a text of the student's, and leads out of the tests' folder."""
        is_told = isinstance(path, str) and path in self.student_texts
        return is_told and not Path(os.path.abspath(os.fsdecode(path))).is_relative_to(self._folder)

    def guarded_builtins(self, evaluate_in_student: Callable[[str], Any]) -> dict[str, Any]:
        """An `eval` and an `exec` for tests, which run no text of the student's in the checker.

        `eval(repr(answer))` still works, since it is passed to `evaluate_in_student`.
        """

        def guarded(name: str, source: Any, *scopes: Any) -> Any:
            caller = sys._getframe(1)
            has_student_input = self.student_texts or self.has_student_files
            if has_student_input and not _is_among(source, caller.f_code.co_consts):
                if name == "eval" and type(source) is str and source in self.student_texts:
                    return evaluate_in_student(source)
                self._refuse(f"`{name}` text that may have come from your code")
            scopes = scopes or (caller.f_globals, caller.f_locals)
            return on_behalf_of_test(getattr(builtins, name), source, *scopes)

        return {name: functools.partial(guarded, name) for name in ("eval", "exec")}


def _is_of_library(path: str | bytes) -> bool:
    return isinstance(path, str) and bool(path) and os.path.abspath(path).startswith(_LIBRARY_FOLDERS)


def _is_among(value: object, constants: tuple[Any, ...]) -> bool:
    """Whether this very object is a literal of some code, perhaps within a tuple."""
    for constant in constants:
        if constant is value or (type(constant) is tuple and _is_among(value, constant)):
            return True
    return False


@functools.cache
def _install_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if _active and event.startswith(_REACHES_OUT):
            _active.check(event, arguments)

    sys.addaudithook(hook)
