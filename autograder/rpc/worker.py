"""The student process: runs cells and serves tests, as the checker asks."""

import os
import socket
import sys
import tempfile
import time
import types
from pathlib import Path
from typing import Any, NoReturn

from autograder.kernel.outputs import Outputs, Stream
from autograder.kernel.scores import as_score
from autograder.kernel.seeding import has_drawn, seed_random, set_random_state
from autograder.kernel.shell import StudentShell
from autograder.kernel.stderr import ErrorStream
from autograder.rpc.server import Responder
from autograder.sandbox.channel import Author, Channel, Message
from autograder.sandbox.confine import confine
from autograder.sandbox.limits import OUT_OF_MEMORY, Limits
from autograder.sandbox.signal_gate import hand_over

# Long enough to have started processes or filled the disk, so the checker looks before we go on.
SLOW_STATEMENT_SECONDS = 0.003


def work(shell: StudentShell, connection: socket.socket, readable: list[tuple[str, bool]]) -> NoReturn:
    """Confine this process as the first message says, then serve until the line closes."""
    try:
        channel = Channel(connection)
        setup = channel.receive()
        limits, scratch = Limits(**setup["limits"]), Path(setup["scratch"])
        _move_into(scratch, shell)
        _bound_cores(limits)
        protection, listener = confine([scratch, Path.home()], readable, limits, setup["sandbox"])
        hand_over(connection, listener)
        seed_random(setup["seed"])
        with open(os.devnull, "r+b") as nothing:
            for descriptor in range(3):
                os.dup2(nothing.fileno(), descriptor)
        worker = _Worker(shell, channel, limits, setup["helpers"])
        channel.send({"protection": protection})
        worker.serve()
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(1)


def _move_into(scratch: Path, shell: StudentShell) -> None:
    os.chdir(scratch)
    os.environ.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch)))
    tempfile.tempdir = str(scratch)
    sys.path[:0] = ["", str(scratch)]
    os.environ["IPYTHONDIR"] = str(Path.home())  # where numba caches a cell's functions
    sys.dont_write_bytecode, sys.argv = True, ["ipykernel_launcher.py"]
    shell.db = type(shell.db)(Path.home())  # for %cd, %store and %bookmark
    shell.user_ns["_dh"][:] = [scratch]


def _bound_cores(limits: Limits) -> None:
    """A pool starts a process for each core, which on a large machine would break the limit."""
    cores = max(1, min(os.cpu_count() or 1, limits.processes // 4))
    for name in {"cpu_count", "process_cpu_count"} & vars(os).keys():
        setattr(os, name, lambda: cores)


class _Worker:
    def __init__(self, shell: StudentShell, channel: Channel, limits: Limits, helpers: list[str]) -> None:
        """`helpers` are the ends of the paths of the hand-out's modules."""
        self.shell, self.channel, self.pid = shell, channel, os.getpid()
        self.outputs = shell.outputs = Outputs(int(limits.output_kb * 1000))
        self.statement_began = 0.0
        self.responder = Responder(shell, self._send, channel.receive)
        shell.on_statement = self._report_statement
        self.errors = ErrorStream(
            self.outputs,
            is_test=lambda file: shell.authors.get(file) is Author.TEST,
            is_helper=lambda file: shell.authors.get(file) is Author.SETUP or file.endswith(tuple(helpers)),
        )
        sys.stdout, sys.stderr = Stream(self.outputs, "stdout"), self.errors

    def serve(self) -> None:
        handlers = {"run": self._run, "reaches": self._reach, "drew": lambda _: {"drew": has_drawn()}}
        with self.shell.builtin_trap:  # `display` and `get_ipython`, in a test's calls as in a cell
            while True:
                request = self.channel.receive()
                self.outputs.muted = not request.get("show", True)
                if handler := handlers.get(request["do"]):
                    self._send(handler(request))
                else:
                    self.responder.respond(request)
                self.outputs.muted = True

    def _send(self, message: Message) -> None:
        if os.getpid() != self.pid:  # student code forked, and its child came back here
            os._exit(0)
        self.channel.send(message)

    def _report_statement(self, passed_over: Message | None) -> None:
        slow = time.monotonic() - self.statement_began > SLOW_STATEMENT_SECONDS
        self._send({"progress": passed_over, "waiting": slow, "outputs": self.outputs.drain()})
        if slow:
            self.channel.receive()
        self.statement_began = time.monotonic()

    def _run(self, request: Message) -> Message:
        self.responder.end_test()
        self.outputs.start_cell()
        if request["random"]:
            set_random_state(request["random"])
        if request["replaces"]:
            self.responder.replace(**request["replaces"])
        self.shell.record(request["inputs"])
        self.errors.take_complaint()
        self.statement_began = time.monotonic()
        value, error = self.shell.run(request["source"], request["statements"], Author(request["author"]))
        self.shell.user_ns.update(self.responder.replacements)  # the cell may hold a copy of the wrong one
        return {
            "outputs": self.outputs.drain(),
            "error": error,
            "value": as_score(value),
            "complaint": self.errors.take_complaint(),
        }

    def _reach(self, request: Message) -> Message:
        return {"reaches": sorted(_functions_reached(request["name"], self.shell.user_ns))}


def _functions_reached(name: str, namespace: dict[str, Any]) -> set[str]:
    """`name`, and the notebook's functions that it may call, however indirectly."""
    reached = {name}
    pending = [namespace.get(name)]
    while pending:
        item = pending.pop()
        code = item.__code__ if isinstance(item, types.FunctionType) else item
        if isinstance(code, types.CodeType):
            called = {n for n in code.co_names if isinstance(namespace.get(n), types.FunctionType)} - reached
            reached |= called
            pending += [*code.co_consts, *(namespace[n] for n in called)]
    return reached
