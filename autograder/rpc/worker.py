"""The student process's main loop: it runs cells and serves tests as it is asked."""

import os
import sys
import time
import types
from collections.abc import Iterator
from typing import Any

from autograder.analysis.dependencies import reachable
from autograder.kernel.error_report import Author, ErrorReport
from autograder.kernel.option_handler import OptionHandler
from autograder.kernel.outputs import Outputs, Stream
from autograder.kernel.scores import as_score, is_from_toolkit
from autograder.kernel.seeding import has_drawn, set_random_state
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
from autograder.sandbox.channel import Channel, Frame
from autograder.sandbox.control import OpenedFiles, WatchFiles
from autograder.sandbox.limits import Limits
from autograder.sandbox.message import Message, from_frame
from autograder.sandbox.opened_files import SetupRecorder
from autograder.sandbox.pool_workers import wait_for_dying_workers

# Long enough to have started processes or filled the disk, so the checker looks before we go on.
SLOW_STATEMENT_SECONDS = 0.003


class Worker:
    """Reads the checker's messages. It runs cells itself, and passes a test's requests to the `Server`."""

    def __init__(self, shell: StudentShell, channel: Channel, limits: Limits, helpers: list[str]) -> None:
        """`helpers` are the ends of the paths of the hand-out's modules."""
        self._shell = shell
        self._channel = channel
        self._pid = os.getpid()
        self._recorder = SetupRecorder(shell.authors)
        self._statement_began = 0.0
        self._outputs = Outputs(limits.output_characters)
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
