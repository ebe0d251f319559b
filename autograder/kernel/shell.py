"""The IPython shell that student cells run in: a kernel's, without its sockets."""

import ast
import builtins
import contextlib
import getpass
import linecache
import os
import re
import subprocess
import sys
import tempfile
import time
import traceback
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from ipykernel.zmqshell import ZMQInteractiveShell
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import ExecutionResult
from traitlets import Type
from traitlets.config import Config

from autograder.kernel.environment_faults import BINDS_ANYTHING, INSTALLS, PASSED_OVER, fault_of, refuse_input
from autograder.kernel.error_text import abridged, case_words, cut_short
from autograder.kernel.outputs import Outputs
from autograder.kernel.pinning import Pins
from autograder.sandbox.channel import Author, Message
from autograder.sandbox.limits import OUT_OF_MEMORY

_SKIPPED_INSTALL = "Nothing is installed while grading, so this line was skipped."
_WRAPS_A_CELL = re.compile(r"get_ipython\(\)\.run_cell_magic\('(time|prun|capture)'")
# A kernel's event loop is always running. Ours runs only for cells that need it, so `asyncio.run` works too.
_NEEDS_A_LOOP = re.compile(r"(?m)^(?!\s|#|def |async ).*\b(create_task|ensure_future|get_running_loop)\(")


def _function_of(qualified_name: str) -> str:
    """The nearest with a name: `Deck.deal`, or `inner` of `outer.<locals>.inner.<locals>.<lambda>`."""
    scopes = [scope.partition("<")[0].strip(".") for scope in qualified_name.split(".<locals>.")]
    return next(filter(None, reversed(scopes)), "")


def _as_png(figure: Any) -> Any:
    """For a notebook that asks for SVG or PDF alone. PDF is not kept, and SVG is often too large."""
    from IPython.core.pylabtools import print_figure

    return print_figure(figure, "png")


class _Hook(DisplayHook):
    shell: Any

    @property
    def prompt_count(self) -> int:
        return len(self.shell.history_manager.input_hist_raw) - 1

    def quiet(self) -> bool:
        return ";" in self.shell.source and self.semicolon_at_end_of_expression(self.shell.source)

    def compute_format_data(self, result: Any) -> Any:
        """A test's last value is only its score, and must not fail it by an error in a richer form."""
        include = ("text/plain", "image/png") if self.shell.is_in_test else None
        return self.shell.display_formatter.format(result, include=include)

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.outputs.add_display(format_dict)


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        self.shell.outputs.add_display(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class StudentShell(ZMQInteractiveShell):
    """Runs cells one top-level statement at a time, and says when each has finished or was passed over."""

    displayhook_class, display_pub_class = Type(_Hook), Type(_Publisher)  # type: ignore[assignment]
    outputs = Outputs(0)
    on_statement: Callable[[Message | None], None] = staticmethod(lambda passed_over: None)

    @classmethod
    def create(cls) -> "StudentShell":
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
        self.source, self._author = "", Author.STUDENT
        self._statements_left: int | None = None
        self._is_in_statement = False
        self._error: Message | None = None
        self._shown: BaseException | None = None  # by the running statement, which may have gone on
        self._passed_over: set[str] = set()  # the words of such statements
        super().__init__(**options)

    @property
    def is_in_test(self) -> bool:
        return self._author is Author.TEST

    def record(self, inputs: Iterable[str]) -> None:
        """Add to `In`. It is not what runs, since a test's hidden part must not stand there."""
        history: Any = self.history_manager
        for text in inputs:
            has_magic = text.startswith(("%", "!")) or "\n%" in text or "\n!" in text
            parsed = self.input_transformer_manager.transform_cell(text) if has_magic else text
            history.store_inputs(len(history.input_hist_raw), parsed, text)
        self.execution_count = len(history.input_hist_raw)

    def run(self, source: str, statements: int | None, author: Author) -> tuple[Any, Message | None]:
        """Run a cell, or only its first `statements`. Returns its last value, and an account of any error."""
        self.source, self._statements_left, self._author = source, statements, author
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
        """An error that no single statement accounts for, such as a syntax error."""
        error = _error_of(result)
        if error is not None and not self._error:
            self._error = self.describe(error) | {"statement": ""}

    def describe(self, error: BaseException) -> Message:
        """The type, the student's own line and the message: never a line of a test."""
        if isinstance(error, MemoryError):
            os._exit(OUT_OF_MEMORY)
        number, line, function, by_student = 0, "", "", False
        for frame, at in traceback.walk_tb(error.__traceback__):
            author = self.authors.get(frame.f_code.co_filename, Author.TEST)
            by_student |= author is Author.STUDENT
            if author is not Author.TEST:
                number, line = at or 0, linecache.getline(frame.f_code.co_filename, at or 0)
                function = _function_of(frame.f_code.co_qualname)
        try:
            message = str(error)
        except BaseException:
            message = ""
        if isinstance(error, SyntaxError):
            message = str(error.msg)
            if not self.is_in_test and not line:
                number, line = error.lineno or 0, error.text or ""
        builtin = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
        mishap, missing = fault_of(error) or ("", "")
        return {
            "mishap": mishap,
            "missing": cut_short(missing.removeprefix(os.path.join(tempfile.gettempdir(), ""))),
            "type": type(error).__name__,
            "builtin": builtin.__name__,
            "message": abridged(message),
            "case": case_words(error),
            "by_student": by_student,
            "number": number,
            "function": function,
            "line": cut_short(line.strip()),
        }

    def transform_cell(self, raw_cell: str) -> str:
        """Most cells are plain Python, and IPython's search for magics takes longer than running them."""
        if self.is_in_test:  # a notebook's own transformers could take a test's checks out
            return TransformerManager().transform_cell(raw_cell)
        first_word = "".join(raw_cell.split(maxsplit=1)[:1])
        if not (self.input_transformers_post or first_word == "In" or self.find_line_magic(first_word)):
            with contextlib.suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
                ast.parse(raw_cell)
                return raw_cell if raw_cell.endswith("\n") else f"{raw_cell}\n"
        return super().transform_cell(raw_cell)

    def transform_ast(self, node: ast.Module) -> ast.Module:
        return node if self.is_in_test else super().transform_ast(node)

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        if _NEEDS_A_LOOP.search(raw_cell):
            return True
        return ("await" in raw_cell or "async" in raw_cell) and super().should_run_async(raw_cell, **options)

    async def run_ast_nodes(
        self, nodelist: list[ast.stmt], cell_name: str, interactivity: str = "last_expr", *_: Any, **more: Any
    ) -> bool:
        """Returns whether the cell failed. The statements under `%%time` and its kin count as its own."""
        self.authors[cell_name] = self._author
        is_wrapper = "%%" in self.source and len(nodelist) == 1 and _WRAPS_A_CELL.match(_text(nodelist[0]))
        if self._is_in_statement or is_wrapper:
            return await super().run_ast_nodes(nodelist, cell_name, interactivity, **more)
        result = more["result"]
        if self.is_in_test:  # its last value is its score, whatever the notebook chose to show
            interactivity = "last_expr"
        for node in nodelist[: self._statements_left]:
            shows = interactivity if node is nodelist[-1] or interactivity == "all" else "none"
            self._is_in_statement, self._shown = True, None
            failed = await super().run_ast_nodes([node], cell_name, shows, **more)
            self._is_in_statement, passed_over = False, None
            _PINS.restore()
            if failed or self._shown is not None:
                passed_over = self._pass_over(node, result, failed)
                if not passed_over:
                    return True
            self.on_statement(passed_over)
        return False

    def _pass_over(self, node: ast.stmt, result: ExecutionResult, failed: bool) -> Message | None:
        """An account of the statement's error, if the student did not meet it, or a kernel goes on too."""
        error = next(one for one in (_error_of(result), self._shown, RuntimeError()) if one is not None)
        account = self.describe(error) | {"statement": _text(node)}
        follows = isinstance(error, NameError) and not self._passed_over.isdisjoint({error.name, "*"})
        can_go_on = follows or not failed or account["mishap"] in PASSED_OVER
        if self.is_in_test or not can_go_on:
            self._error = account
            return None
        result.error_before_exec = result.error_in_exec = None
        words = re.findall(r"\w+", account["statement"])
        self._passed_over.update(words, "*" if BINDS_ANYTHING.search(account["statement"]) else "")
        return account

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        """These would run the whole cell as one statement, and a hang would take its definitions along."""
        if magic_name not in ("time", "prun") or self._is_in_statement:
            return super().run_cell_magic(magic_name, line, cell)
        began = time.perf_counter()
        self.run_cell(f"\n{cell}")
        print(f"Wall time: {time.perf_counter() - began:.3g} s")
        return None

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        """IPython's tracebacks are slow, and would show a test's lines. `%run` only shows its error."""
        error = exc_tuple[1] if isinstance(exc_tuple, tuple) else sys.exception()
        if isinstance(error, MemoryError):
            os._exit(OUT_OF_MEMORY)
        self._shown = error

    def _showtraceback(self, etype: Any, evalue: Any, stb: Any) -> None:
        """A kernel sends an error output from here, so a helper may call it to report a failure."""
        self._shown = evalue if isinstance(evalue, BaseException) else RuntimeError(evalue)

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
        if INSTALLS.search(command):
            print(_SKIPPED_INSTALL)
            return
        with subprocess.Popen(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
            while child.stdout and (chunk := os.read(child.stdout.fileno(), 1 << 16)):
                print(chunk.decode("utf-8", "replace"), end="")
        self.user_ns["_exit_code"] = child.returncode


# Whether a cell failed rests on these, and courses and students replace them to shorten tracebacks.
_PINS = Pins(
    StudentShell,
    *("showtraceback", "_showtraceback", "showsyntaxerror", "showindentationerror", "custom_exceptions"),
    *("excepthook", "run_cell", "run_cell_async", "run_ast_nodes", "run_code", "transform_cell"),
)


def _error_of(result: ExecutionResult) -> BaseException | None:
    """Compares with None, since an exception that has a length can be false."""
    return result.error_in_exec if result.error_before_exec is None else result.error_before_exec


def _text(node: ast.stmt) -> str:
    try:
        return ast.unparse(node)
    except (RecursionError, ValueError):
        return ""
