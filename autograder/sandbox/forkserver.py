"""The fresh interpreter that becomes one student process, or forks one for each submission."""

import contextlib
import gc
import importlib
import json
import os
import signal
import socket
import sys
from pathlib import Path

from autograder.kernel.shell import StudentShell
from autograder.rpc.values import load_imported_rows
from autograder.rpc.worker import work
from autograder.sandbox import shared_memory
from autograder.sandbox.channel import Author, Channel
from autograder.sandbox.confine import adopt_orphans, rehearse
from autograder.sandbox.process_tree import descendants
from autograder.sandbox.readable import library_folders, readable_paths
from autograder.sandbox.scratch import remove_tree


def main() -> None:
    options = json.loads(sys.stdin.readline())
    if sys.platform == "win32":
        connection = socket.fromshare(bytes.fromhex(options["socket"]))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    else:
        connection = socket.socket(fileno=options["socket"])
    connection.setblocking(True)
    connection.set_inheritable(False)

    root, hidden = Path(options["root"]), [Path(path).resolve() for path in options["hidden"]]
    libraries = library_folders()
    sys.path[:] = [entry for entry in sys.path if not _is_hidden(Path(entry).resolve(), hidden, libraries)]
    readable = readable_paths([root / "handout", root / "matplotlib", root / "site"], [root, *hidden])
    shared_memory.install()
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (str(root / "site"), os.getenv("PYTHONPATH"))))
    shell = StudentShell.create()
    _preload(shell, options["preload"], root / "handout")
    if options["fork"]:
        _fork_on_request(shell, connection, readable, root)
    else:
        work(shell, connection, readable)


def _is_hidden(path: Path, hidden: list[Path], libraries: list[Path]) -> bool:
    return any(map(path.is_relative_to, hidden)) and not any(map(path.is_relative_to, libraries))


def _preload(shell: StudentShell, modules: list[str], handout: Path) -> None:
    """With `get_ipython` at hand, by which pandas tells a notebook from a terminal."""
    wanted = [module for module in modules if module not in sys.modules]
    sys.path.insert(0, str(handout))
    for module in wanted:
        # If it fails, the student's own import will say what is wrong.
        with contextlib.suppress(Exception), shell.builtin_trap:
            importlib.import_module(module)
    sys.path.remove(str(handout))
    load_imported_rows()


def _fork_on_request(
    shell: StudentShell, connection: socket.socket, readable: list[tuple[str, bool]], root: Path
) -> None:
    """Serve one student process at a time. If the checker dies, leave nothing behind."""
    if sys.platform != "linux":
        raise OSError("the fork launcher needs Linux")
    adopt_orphans()
    rehearse(readable)
    gc.freeze()  # `reset` collects
    # IPython imports and compiles much on first use; do that once, not in every child.
    own_names = {name: value for name, value in shell.user_ns.items() if name.endswith("__")}
    for cell in ("import sys\n[1.5, get_ipython().db]", "raise ValueError"):
        shell.run(cell, None, Author.TEST)
    shell.describe(ValueError())
    shell.reset(new_session=False)
    shell.user_ns.update(own_names)
    control, child = Channel(connection), 0
    try:
        while descriptors := socket.recv_fds(connection, 1, 1)[1]:
            _preload(shell, control.receive()["preload"], root / "handout")
            gc.freeze()  # a collection in the child would copy every page that it touches
            if (child := os.fork()) == 0:
                os.setsid()
                connection.close()
                os.set_inheritable(descriptors[0], False)
                work(shell, socket.socket(fileno=descriptors[0]), readable)
            os.close(descriptors[0])
            control.send({"pid": child})
            control.receive()
            status, child = _end_group(child), 0
            control.send({"status": status})
    except (EOFError, OSError):
        pass
    finally:
        if child:
            _end_group(child)
        remove_tree(root)
        os._exit(0)


def _end_group(leader: int) -> int:
    """Kill a student process with all its children, and return its exit status."""
    os.kill(leader, signal.SIGKILL)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(leader, 0)[1])
    with contextlib.suppress(ChildProcessError):
        while True:
            # Without the seccomp filter a child can leave the group, but it still falls to us.
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for stray in descendants(os.getpid()):
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(stray, signal.SIGKILL)
                os.waitpid(-1, 0)
    return status
