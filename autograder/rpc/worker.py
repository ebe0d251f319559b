"""The student process's main loop: it confines itself, then runs cells and serves tests as it is asked."""

import os
import sys
import tempfile
import time
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

from autograder.analysis.dependencies import reachable
from autograder.kernel.error_report import Author, ErrorReport
from autograder.kernel.option_handler import OptionHandler
from autograder.kernel.outputs import Outputs, Stream
from autograder.kernel.scores import as_score, is_from_toolkit
from autograder.kernel.seeding import has_drawn, random_state, seed_random, set_random_state
from autograder.kernel.shell import StudentShell
from autograder.kernel.stderr import ErrorStream
from autograder.rpc.messages import (
    AskRandomUse,
    Callees,
    CellResult,
    FindCallees,
    RandomUse,
    Request,
    RunCell,
    StatementDone,
)
from autograder.rpc.server import Server
from autograder.sandbox.audit import hook
from autograder.sandbox.audit.rules import Rules, rules_for
from autograder.sandbox.channel import Channel, Frame
from autograder.sandbox.confine import confine, outlive_parent, reopen
from autograder.sandbox.control import Confine, Confined, OpenedFiles, ServeForks, Serving, WatchFiles
from autograder.sandbox.forkserver import Interpreter, fork_on_request
from autograder.sandbox.leftovers import files_to_reopen, open_descriptors
from autograder.sandbox.limits import FULL_PROTECTION, OUT_OF_MEMORY, Limits
from autograder.sandbox.message import Message, from_frame
from autograder.sandbox.opened_files import SetupRecorder
from autograder.sandbox.pool_workers import wait_for_dying_workers
from autograder.sandbox.signal_gate import send_listener

# Long enough to have started processes or filled the disk, so the checker looks before we go on.
SLOW_STATEMENT_SECONDS = 0.003


def work(shell: StudentShell, interpreter: Interpreter) -> NoReturn:
    """Confine this process as the first message says, then serve until the connection closes."""
    try:
        channel = Channel(interpreter.connection)
        setup = from_frame(channel.receive(), [Confine])
        limits = Limits(**setup.limits)
        channel.max_attached_bytes = limits.value_bytes
        _move_into(Path(setup.scratch), shell)
        _limit_cores(limits)
        protection = _confine(setup, shell, interpreter)
        seed_random(setup.seed)
        with open(os.devnull, "r+b") as nothing:
            for descriptor in range(3):
                os.dup2(nothing.fileno(), descriptor)
        worker = _Worker(shell, channel, limits, setup.helpers)
        channel.send(Confined(protection=protection).to_frame())
        if setup.may_serve_forks:
            _run_setup_and_fork(worker, channel, setup, shell, interpreter)
        worker.serve()
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(1)


def _confine(setup: Confine, shell: StudentShell, interpreter: Interpreter) -> list[str]:
    """Confine this process, and return the protections that took hold."""
    writable = [Path(setup.scratch), interpreter.root / "home"]
    readable = [*interpreter.readable, *setup.shared]
    limits = Limits(**setup.limits)
    protection, listener = confine(writable, readable, limits, setup.sandbox, setup.may_serve_forks)
    send_listener(interpreter.connection, listener)
    lacking = [name for name in FULL_PROTECTION if name not in protection]
    if setup.sandbox and lacking:
        _stand_in(shell, rules_for(interpreter.root, lacking, readable, writable))
    return protection


def _run_setup_and_fork(
    worker: "_Worker", channel: Channel, setup: Confine, shell: StudentShell, interpreter: Interpreter
) -> None:
    """Run the staff's setup cells, and then be a fork server. This returns in each fork, confined anew."""
    descriptors = open_descriptors()
    worker.serve(until=ServeForks)
    open_files = files_to_reopen(descriptors, [Path(setup.scratch), interpreter.root / "home"])
    channel.send(Serving(is_serving=open_files is not None).to_frame())
    if open_files is None:
        raise EOFError
    working_folder = os.getcwd()
    state = random_state()  # which a fork would change
    outlive_parent()  # to end the last fork's children
    fork_on_request(interpreter.connection, preload=lambda modules: None, tidy_up=lambda: None)

    os.chdir(working_folder)  # which has been made anew
    for file in open_files:
        reopen(file)
    protection = _confine(from_frame(channel.receive(), [Confine]), shell, interpreter)
    set_random_state(state)
    worker.begin_in_fork()
    channel.send(Confined(protection=protection).to_frame())


def _stand_in(shell: StudentShell, rules: Rules) -> None:
    """Have the audit hook refuse what the system does not."""
    authors = shell.authors
    staff = (Author.SETUP, Author.TEST)
    judge = hook.install(is_by_staff=lambda frame: authors.get(frame.f_code.co_filename) in staff)
    judge.enforce(rules)


def _move_into(scratch: Path, shell: StudentShell) -> None:
    """Make the scratch folder look like the folder of a notebook in a kernel."""
    os.chdir(scratch)
    for variable in ("TMPDIR", "TEMP", "TMP"):
        os.environ[variable] = str(scratch)
    tempfile.tempdir = str(scratch)
    sys.path[:0] = ["", str(scratch)]
    sys.dont_write_bytecode = True
    sys.argv = ["ipykernel_launcher.py"]
    os.environ["IPYTHONDIR"] = str(Path.home())  # where numba caches a cell's functions
    shell.db = type(shell.db)(Path.home())  # for %cd, %store and %bookmark
    shell.user_ns["_dh"][:] = [scratch]


def _limit_cores(limits: Limits) -> None:
    """Report fewer cores.

    A pool starts a process for each, which on a large machine would break the limit.
    """
    cores = max(1, min(os.cpu_count() or 1, limits.processes // 4))
    for name in ("cpu_count", "process_cpu_count"):
        if name in vars(os):
            setattr(os, name, lambda: cores)


class _Worker:
    """Reads the checker's messages. It runs cells itself, and passes a test's requests to the `Server`."""

    def __init__(self, shell: StudentShell, channel: Channel, limits: Limits, helpers: list[str]) -> None:
        """`helpers` are the ends of the paths of the hand-out's modules."""
        self._shell = shell
        self._channel = channel
        self._pid = os.getpid()
        self._recorder = SetupRecorder(shell.authors)
        self._statement_began = 0.0
        self._outputs = Outputs(int(limits.output_kb * 1000))
        shell.outputs = self._outputs
        shell.on_statement = self._report_statement
        self._server = Server(shell, limits, self._send, channel.receive)
        self._options = OptionHandler(shell, helpers)
        self._stderr = ErrorStream(
            self._outputs,
            is_test=lambda file: shell.authors.get(file) is Author.TEST,
            is_helper=lambda file: shell.authors.get(file) is Author.SETUP or file.endswith(tuple(helpers)),
        )
        sys.stdout = Stream(self._outputs, "stdout")
        sys.stderr = self._stderr

    def begin_in_fork(self) -> None:
        """Go on in a fork of the process, whose files have been written anew."""
        self._pid = os.getpid()
        self._server.forget_files()

    def serve(self, until: type[Message] | None = None) -> None:
        """Answer messages, up to one of the type `until`.

        What the code's threads print between two of them is dropped.
        """
        expected = (Request, RunCell, FindCallees, AskRandomUse, WatchFiles, *([until] if until else []))
        with self._shell.builtin_trap:  # `display` and `get_ipython`, in a test's calls as in a cell
            while True:
                message: Message = from_frame(self._channel.receive(), expected)
                if type(message) is until:
                    return
                self._outputs.muted = False
                if isinstance(message, Request):
                    self._server.respond(message)
                elif isinstance(message, RunCell):
                    self._send(self._run_cell(message).to_frame())
                elif isinstance(message, WatchFiles):
                    self._send(OpenedFiles(paths=self._recorder.next_cell(message.roots)).to_frame())
                elif isinstance(message, FindCallees):
                    names = _callees(message.name, self._shell.user_ns)
                    self._send(Callees(names=sorted(names)).to_frame())
                else:
                    self._send(RandomUse(has_drawn=has_drawn()).to_frame())
                self._outputs.muted = True

    def _send(self, frame: Frame) -> None:
        if os.getpid() != self._pid:  # student code forked, and its child came back here
            os._exit(0)
        wait_for_dying_workers()
        self._channel.send(frame)

    def _run_cell(self, cell: RunCell) -> CellResult:
        self._outputs.muted = not cell.show
        self._server.end_test()
        self._outputs.start_cell()
        self._shell.add_to_history(cell.history)
        self._stderr.take_test_stderr()
        self._statement_began = time.monotonic()
        if cell.random_state:
            set_random_state(cell.random_state)
        with self._options.applied(cell.options):
            value, error = self._shell.run(cell.source, cell.max_statements, cell.author)
        result = CellResult(
            outputs=self._outputs.drain(),
            error=error,
            value=as_score(value),
            test_stderr=self._stderr.take_test_stderr(),
            opened_staff_files=self._options.staff_files.take_opened(),
            staff_file_openings=self._options.staff_files.take_openings(),
        )
        if is_from_toolkit(value, "Score"):
            result.error = self._shell.describe(value.error)
            result.credit = value.share
        if is_from_toolkit(value, "Review"):
            result.reason_for_review = str(value)
        return result

    def _report_statement(self, skipped_error: ErrorReport | None) -> None:
        was_slow = time.monotonic() - self._statement_began > SLOW_STATEMENT_SECONDS
        done = StatementDone(outputs=self._outputs.drain(), skipped_error=skipped_error, is_waiting=was_slow)
        self._send(done.to_frame())
        if was_slow:
            self._channel.receive()  # `Continue`
        self._statement_began = time.monotonic()


def _callees(name: str, namespace: dict[str, Any]) -> set[str]:
    """`name`, and the notebook's functions that it may call, however indirectly."""

    def called_by(caller: str) -> Iterator[str]:
        function = namespace.get(caller)
        if type(function) is types.FunctionType:  # a callback passes `isinstance`, but has no code here
            for used in _names_in(function.__code__):
                if isinstance(namespace.get(used), types.FunctionType):
                    yield used

    return reachable([name], called_by)


def _names_in(code: types.CodeType) -> Iterator[str]:
    """The global names and attributes that some code uses, with those of the functions inside it."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)
