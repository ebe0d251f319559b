"""The launcher's other end: a fresh interpreter that becomes a student process, or forks one for each job.

A fork inherits its parent's memory. The fork server therefore starts as a new interpreter with a scrubbed
environment, and never sees a test or a solution. It imports the slow libraries once, for the whole class.
"""

import contextlib
import gc
import json
import os
import signal
import socket
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from autograder.sandbox import shared_memory
from autograder.sandbox.channel import Channel
from autograder.sandbox.confine import adopt_orphans, warm_up_confinement
from autograder.sandbox.control import Fork, Forked, Kill, Killed, MeasureMemory, MemoryUsed, StartInterpreter
from autograder.sandbox.message import Message, from_frame
from autograder.sandbox.process_tree import descendants, proportional_bytes
from autograder.sandbox.readable import ReadablePath, library_folders, lies_under, readable_paths
from autograder.sandbox.scratch import remove_tree


@dataclass(frozen=True)
class Interpreter:
    """What a launcher has told this interpreter."""

    connection: socket.socket
    root: Path
    readable: list[ReadablePath]  # what a student process may read
    preload: list[str]
    is_fork_server: bool


def set_up_interpreter() -> Interpreter:
    """Read the launcher's options from standard input, and take the hidden folders off the search path."""
    options = from_frame(json.loads(sys.stdin.readline()), [StartInterpreter])
    connection = _open_connection(options.socket)
    root = Path(options.root)
    hidden = [Path(path).resolve() for path in options.hidden]
    libraries = library_folders()
    sys.path[:] = [entry for entry in sys.path if not _is_hidden(Path(entry).resolve(), hidden, libraries)]
    readable = readable_paths([root / "handout", root / "matplotlib", root / "site"], [root, *hidden])

    shared_memory.install()
    shared_memory.pass_on(root / "site")
    return Interpreter(connection, root, readable, options.preload, options.fork)


def _open_connection(address: int | str) -> socket.socket:
    if sys.platform == "win32":
        connection = socket.fromshare(bytes.fromhex(str(address)))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    else:
        connection = socket.socket(fileno=int(address))
    connection.setblocking(True)
    connection.set_inheritable(False)
    return connection


def _is_hidden(path: Path, hidden: list[Path], libraries: list[Path]) -> bool:
    """Whether `path` lies in a hidden folder. Libraries count as open, even in a venv inside the course."""
    return lies_under(path, hidden) and not lies_under(path, libraries)


def serve_forks(
    interpreter: Interpreter,
    warm_up: Callable[[], None],
    preload: Callable[[list[str]], None],
    run_child: Callable[[], NoReturn],
) -> NoReturn:
    """Fork one student process at a time, as the launcher asks. If the checker dies, leave nothing behind.

    `warm_up` runs once, `preload` before each fork, and `run_child` in the fork.
    """
    if sys.platform != "linux":
        raise OSError("the fork launcher needs Linux")
    adopt_orphans()
    warm_up_confinement(interpreter.readable)
    warm_up()
    fork_on_request(interpreter.connection, preload, tidy_up=lambda: remove_tree(interpreter.root))
    run_child()


def fork_on_request(
    connection: socket.socket, preload: Callable[[list[str]], None], tidy_up: Callable[[], None]
) -> None:
    """Answer a launcher's requests. This returns only in a fork, where `connection` is the fork's own.

    When the launcher has gone, the server ends any fork, calls `tidy_up` and exits.
    """
    assert sys.platform == "linux"
    control = Channel(connection)
    server = os.getpid()
    child = 0
    try:
        while True:
            _, descriptors, _, _ = socket.recv_fds(connection, 1, 1)
            if not descriptors:
                raise EOFError
            preload(from_frame(control.receive(), [Fork]).preload)
            gc.freeze()  # a collection in the child would copy every page that it touches
            child = os.fork()
            if child == 0:
                os.setsid()
                os.dup2(descriptors[0], connection.fileno(), inheritable=False)
                os.close(descriptors[0])
                return
            os.close(descriptors[0])
            control.send(Forked(pid=child).to_frame())

            _measure_until_killed(control)
            status = _end_group(child)
            child = 0
            control.send(Killed(status=status).to_frame())
    finally:
        if os.getpid() == server:
            if child:
                _end_group(child)
            tidy_up()
            os._exit(0)


def _measure_until_killed(control: Channel) -> None:
    """Answer the launcher's questions about memory, until it asks for the student process to be ended."""
    while True:
        request: Message = from_frame(control.receive(), [Kill, MeasureMemory])
        if not isinstance(request, MeasureMemory):
            return
        control.send(MemoryUsed(size=proportional_bytes(request.pids)).to_frame())


def _end_group(leader: int) -> int:
    """Kill a student process with all its children, and return its exit status."""
    os.kill(leader, signal.SIGKILL)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
    _, wait_status = os.waitpid(leader, 0)
    with contextlib.suppress(ChildProcessError):  # which says that no child is left
        while True:
            # Without the seccomp filter a child can leave the group, but it still falls to us.
            ended, _ = os.waitpid(-1, os.WNOHANG)
            if ended == 0:
                for stray in descendants(os.getpid()):
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(stray, signal.SIGKILL)
                os.waitpid(-1, 0)
    return os.waitstatus_to_exitcode(wait_status)
