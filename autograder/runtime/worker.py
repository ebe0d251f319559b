"""The student process: runs cells, hands over values and calls functions, as the checker asks."""

import contextlib
import numbers
import os
import socket
import sys
import tempfile
import time
import types
import warnings
from pathlib import Path
from typing import Any, NoReturn

from autograder.runtime import codec
from autograder.runtime.channel import Channel, Message, TooLarge
from autograder.runtime.confine import confine
from autograder.runtime.limits import OUT_OF_MEMORY, Limits
from autograder.runtime.outputs import Outputs, Stream
from autograder.runtime.seeding import seed_random
from autograder.runtime.shell import StudentShell

# Long enough to have started processes or filled the disk, so the checker looks before we go on.
SLOW_STATEMENT_SECONDS = 0.003


def work(shell: StudentShell, connection: socket.socket, readable: list[tuple[str, bool]]) -> NoReturn:
    """Confine this process as the first message says, then serve until the line closes."""
    try:
        channel = Channel(connection)
        setup = channel.receive()
        limits, scratch = Limits(**setup["limits"]), Path(setup["scratch"])
        _move_into(scratch)
        protection = confine(scratch, readable, limits, setup["sandbox"])
        seed_random(setup["seed"])
        with open(os.devnull, "r+b") as nothing:
            for descriptor in range(3):
                os.dup2(nothing.fileno(), descriptor)
        worker = _Worker(shell, channel, limits)
        channel.send({"protection": protection})
        worker.serve()
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(1)


def _move_into(scratch: Path) -> None:
    os.chdir(scratch)
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(scratch)))
    tempfile.tempdir = None
    sys.path.insert(0, str(scratch))
    sys.dont_write_bytecode = True


class _Worker:
    def __init__(self, shell: StudentShell, channel: Channel, limits: Limits) -> None:
        self.shell, self.channel, self.pid = shell, channel, os.getpid()
        self.outputs = shell.outputs = Outputs(int(limits.output_kb * 1000))
        self.statement_began = 0.0
        shell.on_statement = self._report_statement
        sys.stdout, sys.stderr = Stream(self.outputs, "stdout"), Stream(self.outputs, "stderr")
        warnings.filterwarnings("ignore", "To exit: use")

    def serve(self) -> None:
        handlers = {"run": self._run, "fetch": self._fetch, "call": self._call}
        while True:
            request = self.channel.receive()
            self.outputs.muted = not request.get("show", False)
            reply = handlers[request["do"]](request)
            self.outputs.muted = True
            try:
                self._send(reply)
            except TooLarge:
                self._send({"not_plain": "a value too large to check"})

    def _send(self, message: Message) -> None:
        if os.getpid() != self.pid:  # student code forked, and its child came back here
            os._exit(0)
        self.channel.send(message)

    def _report_statement(self) -> None:
        slow = time.monotonic() - self.statement_began > SLOW_STATEMENT_SECONDS
        self._send({"progress": True, "waiting": slow, "outputs": self.outputs.drain()})
        if slow:
            self.channel.receive()
        self.statement_began = time.monotonic()

    def _run(self, request: Message) -> Message:
        self.outputs.start_cell()
        self.statement_began = time.monotonic()
        value, error = self.shell.run(request["source"], request["statements"], request["students"])
        return {
            "outputs": self.outputs.drain(),
            "error": None if error is None else self.shell.describe(error),
            "value": _as_score(value),
        }

    def _fetch(self, request: Message) -> Message:
        name, namespace = request["name"], self.shell.user_ns
        if name not in namespace:
            return {"absent": True}
        if callable(namespace[name]):
            return {"reaches": sorted(_functions_reached(name, namespace))}
        return self._encoded(namespace[name])

    def _call(self, request: Message) -> Message:
        sent = request["arguments"]
        arguments = [codec.decode(tree) for tree in sent]
        count, keywords = len(sent) - len(request["keywords"]), request["keywords"]
        try:
            with self.shell.builtin_trap:  # `display` and `get_ipython`, as inside a cell
                function = self.shell.user_ns[request["name"]]
                value = function(*arguments[:count], **dict(zip(keywords, arguments[count:], strict=True)))
            reply = self._encoded(value)
        except BaseException as error:
            reply = {"error": self.shell.describe(error)}
        for position, (before, argument) in enumerate(zip(sent, arguments, strict=True)):
            if type(before) is list:
                after = self._encoded(argument)
                if "value" not in after:
                    return after
                if after["value"] != before:
                    reply.setdefault("changed", []).append([position, after["value"]])
        if (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.get_fignums():
            pyplot.close("all")  # or a figure of a test's arguments would show under the next cell
        return reply

    def _encoded(self, value: object) -> Message:
        try:
            return {"value": codec.encode(value)}
        except codec.NotPlain as refusal:
            return {"not_plain": str(refusal)}
        except BaseException as error:
            return {"error": self.shell.describe(error)}


def _as_score(value: Any) -> float | bool | None:
    """What a test cell's last value says of its points, where it says anything."""
    with contextlib.suppress(Exception):
        if getattr(value, "shape", None) == ():
            value = value.item()
        if isinstance(value, bool):
            return value
        if isinstance(value, numbers.Number):
            return float(value)  # type: ignore[arg-type]
    return None


def _functions_reached(name: str, namespace: dict[str, Any]) -> set[str]:
    """`name`, and the notebook's functions that it may call, however indirectly."""
    reached = {name}
    pending = [namespace[name]]
    while pending:
        item = pending.pop()
        code = item.__code__ if isinstance(item, types.FunctionType) else item
        if isinstance(code, types.CodeType):
            called = {n for n in code.co_names if isinstance(namespace.get(n), types.FunctionType)} - reached
            reached |= called
            pending += [*code.co_consts, *(namespace[n] for n in called)]
    return reached
