"""The IPython shell of the fresh process, which treats a cell as the grader's does.

It installs nothing, and has no keyboard and no screen. It runs a cell one statement at a time, and goes on
after one that fails only for want of a module, a file or the keyboard:

    import seaborn          # is not there: skipped
    seaborn.set_theme()     # fails only because of that: skipped too
    total = sum(prices)     # still runs
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import getpass
import io
import numbers
import re
import socket
import subprocess
import sys
import sysconfig
import traceback
from collections.abc import Callable
from typing import Any

from IPython.core.error import StdinNotImplementedError, UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from .fence import INSTALL_COMMAND, InstallRefused, OutsideFolder
from .messages import Cause, Failure, JobCell, Outcome
from .syntax import words_in

_CAUSES = {
    AssertionError: Cause.CHECK,
    NotImplementedError: Cause.UNANSWERED,
    ModuleNotFoundError: Cause.MODULE,
    FileNotFoundError: Cause.FILE,
    OutsideFolder: Cause.OUTSIDE,
    StdinNotImplementedError: Cause.KEYBOARD,
    socket.gaierror: Cause.NETWORK,
    UsageError: Cause.TOOL,
    InstallRefused: Cause.TOOL,
}
_SKIPPABLE = (Cause.MODULE, Cause.FILE, Cause.KEYBOARD, Cause.TOOL)
_SOUNDS_LIKE_FAILURE = re.compile(r"(?i)traceback|fail|error|wrong|incorrect")
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_MAX_MESSAGE_LENGTH = 1000


class Shell(InteractiveShell):
    """Runs the cells of a job, and fills in their outcomes."""

    @classmethod
    def create(cls) -> Shell:
        cls.__name__ = "ZMQInteractiveShell"  # which is how code tells that it runs in a notebook
        config = Config()
        config.HistoryManager.enabled = False
        shell = cls.instance(config=config, display_page=True)
        for name in ("pip", "conda", "mamba", "micromamba", "uv"):
            shell.register_magic_function(lambda line: None, "line", name)
        builtins.input = getpass.getpass = _refuse_input
        sys.stderr = shell._stderr
        return shell

    def __init__(self, **options: Any) -> None:
        self._stderr = _ErrorStream()
        self._is_in_statement = False
        self._shown_error: BaseException | None = None
        self._skipped_words: set[str] = set()  # of the statements that were skipped
        super().__init__(**options)

    def run(self, cell: JobCell, outcome: Outcome, on_statement: Callable[[Outcome], None]) -> None:
        """Run a cell, and call `on_statement` whenever its outcome has grown by a statement."""
        self._cell = cell
        self._outcome = outcome
        self._on_statement = on_statement
        self._stderr.written_by_cell = ""
        result = self.run_cell(cell.source, store_history=True)
        if result.error_before_exec is not None and not outcome.failure:
            outcome.failure = _describe(result.error_before_exec)
        if cell.is_check and not outcome.failure:
            outcome.failure = _quiet_failure(cell, result.result, self._stderr.written_by_cell)

    async def run_ast_nodes(
        self, nodelist: list[ast.stmt], cell_name: str, interactivity: str = "last_expr", *_: Any, **more: Any
    ) -> bool:
        """Run a cell's statements one by one. Return whether the cell failed."""
        if self._is_in_statement:  # A magic such as `%%capture` runs a cell within a cell.
            return await super().run_ast_nodes(nodelist, cell_name, interactivity, **more)
        self._stderr.cell_file = cell_name
        result = more["result"]
        for node in nodelist[: self._cell.max_statements]:
            self._shown_error = None
            self._is_in_statement = True
            mode = "last_expr" if node is nodelist[-1] else "none"
            await super().run_ast_nodes([node], cell_name, mode, **more)
            self._is_in_statement = False
            errors = (result.error_before_exec, result.error_in_exec, self._shown_error)
            error = next((error for error in errors if error is not None), None)
            result.error_before_exec = result.error_in_exec = None
            if error is not None and not self._skip(node, error):
                self._outcome.failure = _describe(error)
                return True
            self._outcome.statements += 1
            self._on_statement(self._outcome)
        return False

    def _skip(self, statement: ast.stmt, error: BaseException) -> bool:
        """Pass over a statement's error if grading would, and return whether it was."""
        failure = _describe(error)
        undefined = re.search(r"name '(\w+)'", failure.message) if isinstance(error, NameError) else None
        is_knock_on = undefined is not None and undefined[1] in self._skipped_words
        if self._cell.is_check or not (is_knock_on or failure.cause in _SKIPPABLE):
            return False
        self._skipped_words |= words_in(ast.unparse(statement))
        self._outcome.skipped.append(failure)
        return True

    def showtraceback(self, exc_tuple: Any = None, *arguments: Any, **keywords: Any) -> None:
        """Keep an error instead of showing it. That is the only sign of one under some magics."""
        self._shown_error = exc_tuple[1] if isinstance(exc_tuple, tuple) else sys.exc_info()[1]

    def system(self, cmd: str) -> None:
        """Run `!command`, unless it installs something."""
        command = self.var_expand(cmd, depth=1)
        if not INSTALL_COMMAND.search(command):
            subprocess.run(command, shell=True, check=False)

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> Any:
        return super().enable_matplotlib("inline")

    def ask_exit(self) -> None:
        raise SystemExit

    def _tee(self, *arguments: Any, **keywords: Any) -> Any:
        """IPython 9 would keep a copy of all that is printed, without limit."""
        return contextlib.nullcontext()


class _ErrorStream(io.TextIOBase):
    """Stands in for `sys.stderr`. It keeps what the running cell itself writes, and drops the rest."""

    cell_file = ""
    written_by_cell = ""

    def fileno(self) -> int:
        return 2

    def write(self, text: str) -> int:
        files = [frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(1))]
        writers = [file for file in files if not file.startswith(_STANDARD_LIBRARY) or "-packages" in file]
        is_warning = files[0].endswith("warnings.py")
        if writers[:1] == [self.cell_file] and not is_warning:
            self.written_by_cell = (self.written_by_cell + text)[-_MAX_MESSAGE_LENGTH:]
        return len(text)


def _refuse_input(*prompt: object, **options: object) -> str:
    raise StdinNotImplementedError("Nobody is at the keyboard in grading.")


def _cause_of(error: BaseException | None) -> Cause:
    for kind in type(error).__mro__:
        if kind in _CAUSES:
            return _CAUSES[kind]
    return Cause.OTHER


def _describe(error: BaseException) -> Failure:
    """Describe an exception, or the refusal of ours that a library has wrapped in it."""
    wrapped = error.__cause__ or error.__context__
    if wrapped is not None and _cause_of(wrapped) in (Cause.OUTSIDE, Cause.NETWORK):
        error = wrapped
    cause = _cause_of(error)
    subject = getattr(error, "filename", None) or getattr(error, "name", None) or ""
    message = str(error)
    for note in getattr(error, "__notes__", ()):
        message = f"{message.rstrip('.')}. {note}"
    if cause is not Cause.CHECK:
        message = f"{type(error).__name__}: {message}".removesuffix(": ")
    return Failure(cause, message[:_MAX_MESSAGE_LENGTH], str(subject))


def _quiet_failure(check: JobCell, value: Any, stderr: str) -> Failure | None:
    """Find how a check failed without an exception: by its last value, or by writing to standard error."""
    if stderr.strip() and (_SOUNDS_LIKE_FAILURE.search(stderr) or not check.may_write_to_stderr):
        return Failure(Cause.CHECK, f"Its check reports: {stderr.strip().splitlines()[-1]}")
    if getattr(value, "shape", None) == ():  # a NumPy scalar
        value = value.item()
    if not check.points or value is True or not isinstance(value, numbers.Real):
        return None
    score = float(value)
    if score >= check.points:
        return None
    return Failure(Cause.CHECK, f"Its check gives {score:g} of {check.points:g} points.")
