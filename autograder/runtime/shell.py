"""The IPython shell that student cells run in."""

import ast
import contextlib
import linecache
import os
import re
import subprocess
import sys
import traceback
import warnings
from collections.abc import Callable
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.runtime.limits import OUT_OF_MEMORY
from autograder.runtime.outputs import Outputs

MAX_ERROR_CHARACTERS = 200
_INSTALLS = re.compile(r"\b(pip[\d.]*|conda|mamba|micromamba|uv|apt|apt-get)\b.*\b(un)?install\b")
_SKIPPED_INSTALL = "Nothing is installed while grading, so this line was skipped."


def _function_of(qualified_name: str) -> str:
    """The nearest with a name: `Deck.deal`, or `inner` of `outer.<locals>.inner.<locals>.<lambda>`."""
    scopes = [scope.partition("<")[0].strip(".") for scope in qualified_name.split(".<locals>.")]
    return next(filter(None, reversed(scopes)), "")


class _Hook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.outputs.add_display(format_dict)  # type: ignore[union-attr]


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        self.shell.outputs.add_display(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class StudentShell(InteractiveShell):
    """Runs cells one top-level statement at a time, and says when each has finished."""

    outputs = Outputs(0)
    on_statement: Callable[[], None] = staticmethod(lambda: None)

    @classmethod
    def create(cls) -> "StudentShell":
        config = Config()
        config.HistoryManager.enabled = False
        shell = cls.instance(
            config=config, displayhook_class=_Hook, display_pub_class=_Publisher, display_page=True
        )
        shell.display_formatter.active_types = ["text/plain", "image/png"]  # type: ignore[union-attr]
        for formatter in shell.display_formatter.formatters.values():  # type: ignore[union-attr]
            formatter.enabled = formatter.format_type in ("text/plain", "image/png")
        for name in ("pip", "conda", "mamba", "micromamba", "uv"):
            shell.register_magic_function(lambda line: print(_SKIPPED_INSTALL), "line", name)
        return shell

    def __init__(self, **options: Any) -> None:
        self._student_files: set[str] = set()
        self._statements: int | None = None
        self._is_students = True
        self._depth = 0
        super().__init__(**options)

    def run(self, source: str, statements: int | None, is_students: bool) -> tuple[Any, BaseException | None]:
        """Run a cell, or only its first `statements`. Returns its last value and its exception."""
        self._statements, self._is_students = statements, is_students
        result = self.run_cell(source, store_history=False)
        self.execution_count += 1
        return result.result, result.error_before_exec or result.error_in_exec

    def describe(self, error: BaseException) -> dict[str, Any]:
        """The type, the student's own line and the message cut short: never a line of a test."""
        if isinstance(error, MemoryError):
            os._exit(OUT_OF_MEMORY)
        number, line, function = 0, "", ""
        for frame, at in traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_filename in self._student_files:
                number, line = at or 0, linecache.getline(frame.f_code.co_filename, at or 0)
                function = _function_of(frame.f_code.co_qualname)
        try:
            message = str(error)
        except BaseException:
            message = ""
        if isinstance(error, SyntaxError):
            message = str(error.msg)
            if self._is_students and not line:
                number, line = error.lineno or 0, error.text or ""
        if len(message) > MAX_ERROR_CHARACTERS:
            message = message[:MAX_ERROR_CHARACTERS] + "..."
        builtin = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
        missing = [cause for cause in (error, error.__cause__) if isinstance(cause, ModuleNotFoundError)]
        return {
            "missing": str(missing[0].name or "")[:MAX_ERROR_CHARACTERS] if missing else "",
            "type": type(error).__name__,
            "builtin": builtin.__name__,
            "message": message,
            "number": number,
            "function": function,
            "line": line.strip()[:MAX_ERROR_CHARACTERS],
        }

    def transform_cell(self, raw_cell: str) -> str:
        """Most cells are plain Python, and IPython's search for magics takes longer than running them."""
        first_word = "".join(raw_cell.split(maxsplit=1)[:1])
        if not self.input_transformers_post and not self.find_line_magic(first_word):
            with contextlib.suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
                ast.parse(raw_cell)
                return raw_cell if raw_cell.endswith("\n") else f"{raw_cell}\n"
        return super().transform_cell(raw_cell)

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        return ("await" in raw_cell or "async" in raw_cell) and super().should_run_async(raw_cell, **options)

    async def run_ast_nodes(self, nodelist: list[ast.stmt], cell_name: str, *args: Any, **kwargs: Any) -> Any:
        if self._is_students:
            self._student_files.add(cell_name)
        if self._depth == 0:
            nodelist = nodelist[: self._statements]
        self._depth += 1  # magics such as %%capture run cells of their own
        try:
            return await super().run_ast_nodes(nodelist, cell_name, *args, **kwargs)
        finally:
            self._depth -= 1

    async def run_code(self, *args: Any, **kwargs: Any) -> bool:
        failed = await super().run_code(*args, **kwargs)
        if not failed and self._depth == 1:
            self.on_statement()
        return failed

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """IPython's tracebacks are slow, and would show a test's lines."""
        if isinstance(sys.exception(), MemoryError):
            os._exit(OUT_OF_MEMORY)

    showsyntaxerror = showindentationerror = showtraceback

    def _tee(self, *args: Any, **kwargs: Any) -> Any:
        """IPython would keep a copy of all that is printed, without limit."""
        return contextlib.nullcontext()

    def init_virtualenv(self) -> None:
        pass

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> Any:
        """There is no screen, so `%matplotlib notebook` and its like draw inline too."""
        return super().enable_matplotlib("inline")

    def ask_exit(self) -> None:
        raise SystemExit

    def system(self, cmd: str) -> None:
        """`!command`, without the terminal that IPython would open for it."""
        command = self.var_expand(cmd, depth=1)
        if _INSTALLS.search(command):
            print(_SKIPPED_INSTALL)
            return
        with subprocess.Popen(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
            while child.stdout and (chunk := os.read(child.stdout.fileno(), 1 << 16)):
                print(chunk.decode("utf-8", "replace"), end="")
        self.user_ns["_exit_code"] = child.returncode
