"""Two ways to start a student process: forked from a warm server, or as a plain subprocess."""

import contextlib
import json
import os
import site
import socket
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from autograder.sandbox import shared_memory
from autograder.sandbox.channel import Channel
from autograder.sandbox.control import Fork, Forked, Kill, Killed, MeasureMemory, MemoryUsed, StartInterpreter
from autograder.sandbox.job_object import JobObject
from autograder.sandbox.message import from_frame
from autograder.sandbox.process_tree import ProcessTree, descendants
from autograder.sandbox.readable import ReadablePath
from autograder.sandbox.scratch import Stamp, write_tree

_STUDENT_PROGRAM = "autograder.rpc.student_main"  # the module whose `main` a new interpreter runs

_SEARCH_PATHS = ("PATH", "PATHEXT", "LD_LIBRARY_PATH", "PYTHONHOME")
_OF_WINDOWS = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PROCESSOR_ARCHITECTURE")
_INHERITED = (*_SEARCH_PATHS, *_OF_WINDOWS, "OPENBLAS_CORETYPE")
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class LaunchError(Exception):
    """No student process could be started. This is never the student's doing."""


def python_command(module: str, python: str = sys.executable) -> list[str]:
    """The command for a fresh interpreter that runs `module.main()` from this very copy of the package."""
    package_parent = str(Path(__file__).resolve().parents[2])
    code = (
        f"import gc, sys; sys.path.insert(0, {package_parent!r}); import autograder; del sys.path[0]; "
        # What imports make lives on, so the collector need never go over it.
        f"gc.disable(); import {module}; gc.freeze(); gc.enable(); {module}.main()"
    )
    return [python, "-P", "-c", code]


def start_python(module: str, variables: Mapping[str, str], **options: Any) -> subprocess.Popen[bytes]:
    """Run `module.main()` in a fresh interpreter, with a scrubbed environment and these `variables`.

    Ctrl-C does not reach it, so it can tidy up when its parent goes. `options` are passed to `Popen`.
    """
    python = sys.executable
    env = _scrubbed_environment() | dict(variables)
    if sys.platform == "win32" and sys.prefix != sys.base_prefix:
        # A venv's python.exe only starts the real one, whose id we need. This tells that one of the venv.
        env["__PYVENV_LAUNCHER__"] = python
        python = vars(sys)["_base_executable"]
    command = python_command(module, python)
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=env, start_new_session=True, **options)


def _scrubbed_environment() -> dict[str, str]:
    """An environment with none of the instructor's tokens, and nothing that differs from run to run."""
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    search_path = [os.path.abspath(entry) for entry in entries if entry]
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **dict.fromkeys(_ONE_THREAD, "1"),
        "PYTHONPATH": os.pathsep.join(search_path),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONBREAKPOINT": "0",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "LANG": "C.UTF-8",
        "PIP_NO_INDEX": "1",
        "GIT_CONFIG_NOSYSTEM": "1",  # git gives up on a file that it may not read
        "JOBLIB_MULTIPROCESSING": "0",  # its workers need /proc, so `n_jobs` runs in one process
        "MPLBACKEND": "agg",
        "MALLOC_ARENA_MAX": "2",  # each thread would otherwise reserve 64 MB of the memory limit
        "NBGRADER_EXECUTION": "autograde",
        **dict.fromkeys(("USER", "LOGNAME", "USERNAME"), "student"),
    }


class Launcher(ABC):
    """Starts and stops one student process at a time.

    Its files lie under `root`. The process writes only in the folders `scratch` and `home` there.
    """

    def __init__(self, root: Path, hidden: Sequence[str]) -> None:
        """`hidden` are folders that the process must not read, even where they lie among the libraries."""
        self.root = root
        self.scratch = root / "scratch"
        self.home = root / "home"
        self.shared: list[ReadablePath] = []  # what its processes may read beyond Python, from now on
        # Forks of a process that has run setup cells go on from its files' times, and its memory before them.
        self.file_stamps: dict[Path, Stamp] = {}
        self.base_memory_bytes: int | None = None
        self._hidden = list(hidden)

    def make_folders(self, handout: Mapping[str, bytes]) -> None:
        """Fill `root`, before the first launcher there does anything else."""
        root = self.root
        write_tree(root / "handout", handout)  # the copy that modules are preloaded from
        write_tree(root / "site", {"sitecustomize.py": Path(shared_memory.__file__).read_bytes()})
        for folder in ("matplotlib", "ipython", "home"):
            (root / folder).mkdir()

    @abstractmethod
    def warm(self, preload: Sequence[str]) -> None:
        """Get ready for `start`, without waiting. Called once."""

    @abstractmethod
    def start(self, preload: Sequence[str]) -> tuple[ProcessTree, socket.socket]:
        """Start a process that has these modules imported. Returns it, and our end of its connection."""

    @abstractmethod
    def stop(self) -> int:
        """End the process and all its children. Returns its exit status."""

    @abstractmethod
    def close(self) -> None:
        """End all processes for good. This may be called from another thread, at any moment."""

    def last_error(self) -> str:
        """The last line that the interpreter wrote to standard error, which says why it did not start."""
        lines = (self.root / "log").read_text("utf-8", "replace").strip().splitlines()
        return lines[-1] if lines else "it gave no reason"

    def _spawn(
        self, fork: bool, preload: Sequence[str]
    ) -> tuple[subprocess.Popen[bytes], ProcessTree, socket.socket]:
        """Start a fresh interpreter, which is a fork server if `fork`, and otherwise a student process."""
        our_end, child_end = socket.socketpair()
        with child_end, open(self.root / "log", "wb") as log:
            process = start_python(
                _STUDENT_PROGRAM,
                self._variables(),
                stdout=subprocess.DEVNULL,
                stderr=log,
                cwd=self.root / "ipython",
                pass_fds=() if sys.platform == "win32" else (child_end.fileno(),),
            )
            if sys.platform == "win32":
                our_end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                tree = JobObject(process.pid)
                address = child_end.share(process.pid).hex()
            else:
                tree = ProcessTree(process.pid)
                address = child_end.fileno()
            options = StartInterpreter(
                root=str(self.root), hidden=self._hidden, socket=address, fork=fork, preload=list(preload)
            )
            assert process.stdin
            with process.stdin:
                process.stdin.write(json.dumps(options.to_frame()).encode() + b"\n")
        return process, tree, our_end

    def _variables(self) -> dict[str, str]:
        """The environment variables that keep libraries' own files under `root`."""
        home = str(self.home)
        return {
            "HOME": home,
            "USERPROFILE": home,
            shared_memory.FOLDER_VARIABLE: home,
            "IPYTHONDIR": str(self.root / "ipython"),
            "MPLCONFIGDIR": str(self.root / "matplotlib"),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        }


class _ForkedTree(ProcessTree):
    """A fork server's child. A confined checker cannot read its memory map, so the server does."""

    def __init__(self, pid: int, control: Channel) -> None:
        super().__init__(pid)
        self._control = control

    def proportional_bytes(self, members: list[int]) -> int:
        self._control.send(MeasureMemory(pids=members).to_frame())
        return from_frame(self._control.receive(), [MemoryUsed]).size


class ForkLauncher(Launcher):
    """Has a warm server fork each process, so that none waits for imports. This needs Linux."""

    _setup_launcher: "SetupLauncher | None" = None

    def warm(self, preload: Sequence[str]) -> None:
        self._server, _, connection = self._spawn(fork=True, preload=preload)
        self._control = Channel(connection)

    def start(self, preload: Sequence[str]) -> tuple[ProcessTree, socket.socket]:
        our_end, child_end = socket.socketpair()
        try:
            with child_end:
                socket.send_fds(self._control.connection, [b"+"], [child_end.fileno()])
            self._control.send(Fork(preload=list(preload)).to_frame())
            forked = from_frame(self._control.receive(), [Forked])
            return _ForkedTree(forked.pid, self._control), our_end
        except (OSError, EOFError):
            raise LaunchError(self.last_error()) from None

    def stop(self) -> int:
        try:
            self._control.send(Kill().to_frame())
            return from_frame(self._control.receive(), [Killed]).status
        except (OSError, EOFError):
            raise LaunchError(self.last_error()) from None

    def new_setup_launcher(self) -> "SetupLauncher":
        """A launcher in the same folders, which is closed with this one. It replaces any earlier one."""
        if self._setup_launcher:
            self._setup_launcher.close()
        self._setup_launcher = SetupLauncher(self.root, self._hidden)
        return self._setup_launcher

    def close(self) -> None:
        if self._setup_launcher:
            self._setup_launcher.close()
        with contextlib.suppress(OSError):
            self._control.connection.shutdown(socket.SHUT_RDWR)
        if not descendants(self._server.pid):
            self._server.kill()  # it may be in the middle of a slow import
        self._server.wait()


class SetupLauncher(ForkLauncher):
    """Its first process is a fresh interpreter, for the staff's setup cells. All others are forks of that."""

    _first: ProcessTree | None = None
    _is_serving = False

    def start(self, preload: Sequence[str]) -> tuple[ProcessTree, socket.socket]:
        if self._is_serving:
            return super().start(preload)
        self._server, self._first, connection = self._spawn(fork=False, preload=preload)
        return self._first, connection

    def serve_from(self, connection: socket.socket) -> None:
        """Take the first process for the fork server. It has said on this connection that it is one."""
        self._control = Channel(connection)
        self._control.set_poll_interval(0)  # which stands for none
        self._is_serving = True

    def stop(self) -> int:
        if self._is_serving:
            return super().stop()
        if self._first is None:
            return 0
        first, self._first = self._first, None
        first.end()
        return self._server.wait()

    def close(self) -> None:
        if self._is_serving:
            super().close()
        else:
            self.stop()


class SubprocessLauncher(Launcher):
    """Starts a fresh interpreter for each process. That is slower, and works on every system."""

    def warm(self, preload: Sequence[str]) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, preload: Sequence[str]) -> tuple[ProcessTree, socket.socket]:
        process, self._tree, connection = self._spawn(fork=False, preload=preload)
        self._process = process  # last, since another thread may call `stop`
        return self._tree, connection

    def stop(self) -> int:
        process, self._process = self._process, None
        if process is None:
            return 0
        self._tree.end()
        return process.wait()

    def close(self) -> None:
        self.stop()


# The launchers that this system has, the best first.
LAUNCHERS: dict[str, type[Launcher]] = {"fork": ForkLauncher} if sys.platform == "linux" else {}
LAUNCHERS["subprocess"] = SubprocessLauncher
