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
from autograder.sandbox.job_object import JobObject
from autograder.sandbox.process_tree import ProcessTree, descendants
from autograder.sandbox.scratch import write_tree

_SEARCH_PATHS = ("PATH", "PATHEXT", "LD_LIBRARY_PATH", "PYTHONHOME")
_OF_WINDOWS = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PROCESSOR_ARCHITECTURE")
_INHERITED = (*_SEARCH_PATHS, *_OF_WINDOWS, "OPENBLAS_CORETYPE")
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class LaunchError(Exception):
    """No student process could be started. This is never the student's doing."""


def python_command(module: str, python: str = sys.executable) -> list[str]:
    """A fresh interpreter that runs `module.main()` from this very copy of the package."""
    package_parent = str(Path(__file__).resolve().parents[2])
    code = (
        f"import gc, sys; sys.path.insert(0, {package_parent!r}); import autograder; del sys.path[0]; "
        # What imports make lives on, so the collector need never go over it.
        f"gc.disable(); import {module}; gc.freeze(); gc.enable(); {module}.main()"
    )
    return [python, "-P", "-c", code]


def start_python(module: str, variables: Mapping[str, str], **options: Any) -> subprocess.Popen[bytes]:
    """With a scrubbed environment. Ctrl-C does not reach it, so it can tidy up when its parent goes."""
    python, env = sys.executable, _scrubbed_environment() | dict(variables)
    if sys.platform == "win32" and sys.prefix != sys.base_prefix:
        # A venv's python.exe only starts the real one, whose id we need. This tells that one of the venv.
        python, env["__PYVENV_LAUNCHER__"] = vars(sys)["_base_executable"], python
    command = python_command(module, python)
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=env, start_new_session=True, **options)


def _scrubbed_environment() -> dict[str, str]:
    """None of the instructor's tokens, and nothing that would make one run differ from the next."""
    search_path = [os.path.abspath(p) for p in os.environ.get("PYTHONPATH", "").split(os.pathsep) if p]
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
    """Runs one student process at a time, with its files under `root`. It writes in scratch/ and home/."""

    def __init__(self, root: Path, hidden: Sequence[str], handout: Mapping[str, bytes]) -> None:
        self.root, self._hidden, self._handout = root, list(hidden), handout
        self._twin: Launcher | None = None
        write_tree(root / "handout", handout)  # the copy that modules are preloaded from
        write_tree(root / "site", {"sitecustomize.py": Path(shared_memory.__file__).read_bytes()})
        for folder in ("matplotlib", "ipython", "home"):
            (root / folder).mkdir()

    @abstractmethod
    def warm(self, preload: Sequence[str]) -> None:
        """Get ready for `start`, without waiting. Called once, first."""

    @abstractmethod
    def start(self, preload: Sequence[str]) -> tuple[ProcessTree, socket.socket]:
        """The new process, and our end of the line to it."""

    @abstractmethod
    def stop(self) -> int:
        """End the process and all its children. Returns its exit status."""

    @abstractmethod
    def _close(self) -> None: ...

    def close(self) -> None:
        """May be called from another thread, at any moment."""
        if self._twin:
            self._twin.close()
        self._close()

    def twin(self) -> "Launcher":
        """For a second process at the same time. Neither can read the other's files."""
        if not self._twin:
            twin = type(self)(self.root / "twin", [*self._hidden, str(self.root)], self._handout)
            twin.warm(())
            self._twin = twin
        return self._twin

    def last_words(self) -> str:
        lines = (self.root / "log").read_text("utf-8", "replace").strip().splitlines()
        return lines[-1] if lines else "it gave no reason"

    def _spawn(self, **options: Any) -> tuple[subprocess.Popen[bytes], ProcessTree, socket.socket]:
        ours, theirs = socket.socketpair()
        home = str(self.root / "home")
        environment = dict.fromkeys(("HOME", "USERPROFILE"), home)
        environment[shared_memory.FOLDER_VARIABLE] = home
        environment["IPYTHONDIR"] = str(self.root / "ipython")
        environment["MPLCONFIGDIR"] = str(self.root / "matplotlib")
        environment["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
        with theirs, open(self.root / "log", "wb") as log:
            process = start_python(
                "autograder.sandbox.forkserver",
                environment,
                stdout=subprocess.DEVNULL,
                stderr=log,
                cwd=self.root / "ipython",
                pass_fds=() if sys.platform == "win32" else (theirs.fileno(),),
            )
            if sys.platform == "win32":
                ours.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                family, options["socket"] = JobObject(process.pid), theirs.share(process.pid).hex()
            else:
                family, options["socket"] = ProcessTree(process.pid), theirs.fileno()
            assert process.stdin
            with process.stdin:
                line = json.dumps({"root": str(self.root), "hidden": self._hidden, **options})
                process.stdin.write(line.encode() + b"\n")
        return process, family, ours


class ForkLauncher(Launcher):
    def warm(self, preload: Sequence[str]) -> None:
        self._server, _, connection = self._spawn(fork=True, preload=list(preload))
        self._control = Channel(connection)

    def start(self, preload: Sequence[str]) -> tuple[ProcessTree, socket.socket]:
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                socket.send_fds(self._control.connection, [b"+"], [theirs.fileno()])
            self._control.send({"preload": list(preload)})
            return ProcessTree(self._control.receive()["pid"]), ours
        except (OSError, EOFError):
            raise LaunchError(self.last_words()) from None

    def stop(self) -> int:
        try:
            self._control.send({})
            return self._control.receive()["status"]
        except (OSError, EOFError):
            raise LaunchError(self.last_words()) from None

    def _close(self) -> None:
        with contextlib.suppress(OSError):
            self._control.connection.shutdown(socket.SHUT_RDWR)
        if not descendants(self._server.pid):
            self._server.kill()  # it may be in the middle of a slow import
        self._server.wait()


class SubprocessLauncher(Launcher):
    def warm(self, preload: Sequence[str]) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, preload: Sequence[str]) -> tuple[ProcessTree, socket.socket]:
        process, self._family, connection = self._spawn(fork=False, preload=list(preload))
        self._process = process
        return self._family, connection

    def stop(self) -> int:
        process, self._process = self._process, None
        if process is None:
            return 0
        self._family.end()
        return process.wait()

    def _close(self) -> None:
        self.stop()


# Those that this system has, the best first.
LAUNCHERS: dict[str, type[Launcher]] = {"fork": ForkLauncher} if sys.platform == "linux" else {}
LAUNCHERS["subprocess"] = SubprocessLauncher
