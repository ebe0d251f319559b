"""The IPython shell that student cells run in: a kernel's, without its sockets.

It runs a cell one top-level statement at a time, and reports each. So after a hang the checker knows which
statements to replay. It also goes on after an error that the student would not have met:

    import seaborn          # is not installed here: reported, and skipped
    seaborn.set_theme()     # fails only because of that: skipped too
    total = sum(prices)     # still runs, and can earn its points
"""

import ast
import builtins
import contextlib
import getpass
import os
import re
import subprocess
import sys
import time
import types
import warnings
from builtins import super  # noqa: UP029 (a test in process may ban it from one statement to the next)
from collections.abc import Callable, Iterable
from typing import Any

from ipykernel.zmqshell import ZMQInteractiveShell
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import ExecutionResult
from traitlets import Type
from traitlets.config import Config

from autograder.kernel.environment_faults import (
    BINDS_ANYTHING,
    INSTALL_COMMAND,
    SKIPPABLE_FAULTS,
    refuse_input,
)
from autograder.kernel.error_report import Author, ErrorReport, report_error
from autograder.kernel.outputs import Outputs
from autograder.kernel.pinning import Pins
from autograder.sandbox.limits import OUT_OF_MEMORY

_SKIPPED_INSTALL = "Nothing is installed while grading, so this line was skipped."
_WRAPS_A_CELL = re.compile(r"get_ipython\(\)\.run_cell_magic\('(time|prun|capture)'")
# A kernel's event loop is always running. Ours runs only for cells that need it, so `asyncio.run` works too.
_NEEDS_A_LOOP = re.compile(r"(?m)^(?!\s|#|def |async ).*\b(create_task|ensure_future|get_running_loop)\(")


def _as_png(figure: Any) -> Any:
    """Draw a figure as PNG even if the notebook asks for PDF, which is not kept, or SVG, which is large."""
    from IPython.core.pylabtools import print_figure

    return print_figure(figure, "png")


class _Hook(DisplayHook):
    """Takes the value of a cell's last expression into the shell's outputs."""

    shell: Any

    @property
    def prompt_count(self) -> int:
        return len(self.shell.history_manager.input_hist_raw) - 1

    def quiet(self) -> bool:
        """Whether the cell ends in a semicolon, which hides its value."""
        return ";" in self.shell.source and self.semicolon_at_end_of_expression(self.shell.source)

    def compute_format_data(self, result: Any) -> Any:
        """Format a value. A test's is only its score, so an error in a richer form must not fail it."""
        include = ("text/plain", "image/png") if self.shell.is_in_test else None
        return self.shell.display_formatter.format(result, include=include)

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.outputs.add_display(format_dict)


class _Publisher(DisplayPublisher):
    """Takes what `display` shows into the shell's outputs."""

    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        self.shell.outputs.add_display(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class StudentShell(ZMQInteractiveShell):
    """Runs cells one top-level statement at a time, and says when each has finished or was skipped."""

    displayhook_class = Type(_Hook)  # type: ignore[assignment]
    display_pub_class = Type(_Publisher)  # type: ignore[assignment]
    outputs = Outputs(0)
    # Called after each statement, with the report of its error if that was skipped.
    on_statement: Callable[[ErrorReport | None], None] = staticmethod(lambda skipped_error: None)

    @classmethod
    def create(cls) -> "StudentShell":
        """Make this process's one shell, which installs nothing and has no keyboard."""
        cls.__name__ = ZMQInteractiveShell.__name__  # which is how code tells that it runs in a notebook
        config = Config()
        config.HistoryManager.enabled = False  # its database and thread
        shell = cls.instance(config=config, display_page=True)
        png = shell.display_formatter.formatters["image/png"]  # type: ignore[union-attr]
        png.for_type_by_name("matplotlib.figure", "FigureBase", _as_png)
        for name in ("pip", "conda", "mamba", "micromamba", "uv"):
            shell.register_magic_function(lambda line: print(_SKIPPED_INSTALL), "line", name)
        shell.extension_manager.load_extension("storemagic")  # type: ignore[union-attr]
        warnings.filterwarnings("ignore", "To exit: use")
        builtins.input = getpass.getpass = refuse_input
        return shell

    def __init__(self, **options: Any) -> None:
        self.authors: dict[str, Author] = {}  # of each cell that has run, by the name of its code's file
        self.source = ""  # of the running cell
        self.reference_module = types.ModuleType("__main__")  # empty, except in a run that carries forward
        self._author = Author.STUDENT
        self._max_statements: int | None = None
        self._is_in_statement = False
        self._error: ErrorReport | None = None  # that ended the running cell
        self._shown_error: BaseException | None = None  # by the running statement, which may have gone on
        self._skipped_words: set[str] = set()  # of skipped statements, with "*" if one could bind any name
        super().__init__(**options)

    @property
    def is_in_test(self) -> bool:
        """Whether the running cell, or else the last one, is a test."""
        return self._author is Author.TEST

    def use_module(self, module: types.ModuleType) -> None:
        """Run cells, magics included, in this module's namespace from here on."""
        self.user_module = module
        self.user_ns = vars(module)

    def add_to_history(self, inputs: Iterable[str]) -> None:
        """Add cells to `In`. This is apart from running them, since a test's hidden part must stay out."""
        history: Any = self.history_manager
        for text in inputs:
            has_magic = text.startswith(("%", "!")) or "\n%" in text or "\n!" in text
            parsed = self.input_transformer_manager.transform_cell(text) if has_magic else text
            history.store_inputs(len(history.input_hist_raw), parsed, text)
        self.execution_count = len(history.input_hist_raw)

    def run(self, source: str, max_statements: int | None, author: Author) -> tuple[Any, ErrorReport | None]:
        """Run a cell, or only its first statements. Returns its last value, and a report of any error."""
        self.source = source
        self._max_statements = max_statements
        self._author = author
        _PINS.restore()
        result = self.run_cell(source, store_history=False)
        self._keep_error_of(result)
        error, self._error = self._error, None
        return result.result, error

    async def run_cell_async(self, *args: Any, **kwargs: Any) -> ExecutionResult:
        """Reads the result before a notebook's `post_run_cell` callbacks can change it."""
        result = await super().run_cell_async(*args, **kwargs)
        if not self._is_in_statement:
            self._keep_error_of(result)
        return result

    def _keep_error_of(self, result: ExecutionResult) -> None:
        """Record an error that no single statement accounts for, such as a syntax error."""
        error = _error_of(result)
        if error is not None and not self._error:
            self._error = self.describe(error)

    def describe(self, error: BaseException) -> ErrorReport:
        """Describe an exception for the checker. After a MemoryError the process ends instead."""
        if isinstance(error, MemoryError):
            os._exit(OUT_OF_MEMORY)
        return report_error(error, self.authors, self.is_in_test)

    def transform_cell(self, raw_cell: str) -> str:
        """Turn a cell's magics into Python.

        Most cells have none, and IPython's search for them takes longer than running the cell.
        """
        if self.is_in_test:  # a notebook's own transformers could take a test's checks out
            return TransformerManager().transform_cell(raw_cell)
        first_word = "".join(raw_cell.split(maxsplit=1)[:1])
        # A pasted prompt, or a magic without its `%`, can also parse as Python.
        needs_ipython = self.input_transformers_post or first_word == "In" or self.find_line_magic(first_word)
        if not needs_ipython:
            with contextlib.suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
                ast.parse(raw_cell)
                return raw_cell if raw_cell.endswith("\n") else f"{raw_cell}\n"
        return super().transform_cell(raw_cell)

    def transform_ast(self, node: ast.Module) -> ast.Module:
        """Apply the notebook's own transformers, but never to a test."""
        return node if self.is_in_test else super().transform_ast(node)

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """Whether the cell needs a running event loop."""
        if _NEEDS_A_LOOP.search(raw_cell):
            return True
        return ("await" in raw_cell or "async" in raw_cell) and super().should_run_async(raw_cell, **options)

    async def run_ast_nodes(
        self, nodelist: list[ast.stmt], cell_name: str, interactivity: str = "last_expr", *_: Any, **more: Any
    ) -> bool:
        """Run a cell's statements one by one, and report each. Returns whether the cell failed.

        The statements under `%%time` and its kin count as the cell's own.
        """
        self.authors[cell_name] = self._author
        is_wrapper = "%%" in self.source and len(nodelist) == 1 and _WRAPS_A_CELL.match(_text(nodelist[0]))
        if self._is_in_statement or is_wrapper:
            return await super().run_ast_nodes(nodelist, cell_name, interactivity, **more)
        if self.is_in_test:  # its last value is its score, whatever the notebook chose to show
            interactivity = "last_expr"
        for node in nodelist[: self._max_statements]:
            may_show_value = node is nodelist[-1] or interactivity == "all"
            mode = interactivity if may_show_value else "none"
            self._shown_error = None
            self._is_in_statement = True
            failed = await super().run_ast_nodes([node], cell_name, mode, **more)
            self._is_in_statement = False
            _PINS.restore()
            skipped_error = None
            if failed or self._shown_error is not None:
                skipped_error = self._skip_error(node, more["result"], failed)
                if not skipped_error:
                    return True
            self.on_statement(skipped_error)
        return False

    def _skip_error(self, node: ast.stmt, result: ExecutionResult, failed: bool) -> ErrorReport | None:
        """Decide whether the cell goes on after a statement's error, and if so return the error's report.

        It goes on where a kernel would too, and where the student would not have met the error: it comes
        from the environment, or from a name that an earlier such statement should have defined.
        """
        error = _error_of(result)
        if error is None:
            error = RuntimeError() if self._shown_error is None else self._shown_error
        report = self.describe(error)
        report.statement = _text(node)
        is_knock_on = isinstance(error, NameError) and not self._skipped_words.isdisjoint({error.name, "*"})
        can_go_on = is_knock_on or not failed or report.fault in SKIPPABLE_FAULTS
        if self.is_in_test or not can_go_on:
            self._error = report
            return None
        result.error_before_exec = None
        result.error_in_exec = None
        self._skipped_words.update(re.findall(r"\w+", report.statement))
        if BINDS_ANYTHING.search(report.statement):
            self._skipped_words.add("*")
        return report

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        """Run a cell magic, with the body of `%%time` or `%%prun` as an ordinary cell.

        They would run it as one statement, and a hang would take all of its definitions along.
        """
        if magic_name not in ("time", "prun") or self._is_in_statement:
            return super().run_cell_magic(magic_name, line, cell)
        began = time.perf_counter()
        self.run_cell(f"\n{cell}")
        print(f"Wall time: {time.perf_counter() - began:.3g} s")
        return None

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        """Record an error in place of showing it: IPython's tracebacks are slow, and hold a test's lines.

        This is the only sign of an error under `%run`, which does not raise it.
        """
        error = exc_tuple[1] if isinstance(exc_tuple, tuple) else sys.exception()
        if isinstance(error, MemoryError):
            os._exit(OUT_OF_MEMORY)
        self._shown_error = error

    def _showtraceback(self, etype: Any, evalue: Any, stb: Any) -> None:
        """A kernel sends an error output from here, so a helper may call it to report a failure."""
        self._shown_error = evalue if isinstance(evalue, BaseException) else RuntimeError(evalue)

    showsyntaxerror = showindentationerror = showtraceback  # type: ignore[assignment]
    custom_exceptions = ()  # those that `set_custom_exc` would hand to a handler of the notebook's

    def _tee(self, *args: Any, **kwargs: Any) -> Any:
        """IPython would keep a copy of all that is printed, without limit."""
        return contextlib.nullcontext()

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
        if INSTALL_COMMAND.search(command):
            print(_SKIPPED_INSTALL)
            return
        with subprocess.Popen(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
            while child.stdout and (chunk := os.read(child.stdout.fileno(), 1 << 16)):
                print(chunk.decode("utf-8", "replace"), end="")
        self.user_ns["_exit_code"] = child.returncode


# Whether a cell failed rests on these, and courses and students replace them to shorten tracebacks.
_PINS = Pins(
    StudentShell,
    "showtraceback",
    "_showtraceback",
    "showsyntaxerror",
    "showindentationerror",
    "custom_exceptions",
    "excepthook",
    "run_cell",
    "run_cell_async",
    "run_ast_nodes",
    "run_code",
    "transform_cell",
)


def _error_of(result: ExecutionResult) -> BaseException | None:
    """The exception in a result. This compares with None, since one that has a length can be false."""
    return result.error_in_exec if result.error_before_exec is None else result.error_before_exec


def _text(node: ast.stmt) -> str:
    """The source of a statement, or nothing if it is too deep or too large to write out."""
    try:
        return ast.unparse(node)
    except (RecursionError, ValueError):
        return ""
