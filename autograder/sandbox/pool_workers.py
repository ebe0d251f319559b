"""Noticing that one of a pool's processes was killed from outside, as by the OOM killer.

The pool then breaks or waits for ever, and a right answer fails. Only the worker's parent, the student
process, learns which signal ended it. So `multiprocessing` is patched there to leave a flag for the checker:

    with Pool() as pool: ...     the pool sends its workers SIGTERM itself, which sets no flag
    kill -9 WORKER               the flag is set, and work that has lost points is graded again

Code that sets the flag itself gains nothing: its work is only left ungraded.
"""

import contextlib
import functools
import os
import signal
import sys
import time
import weakref
from pathlib import Path
from typing import Any

KILLED_WORKER_FLAG = ".killed-worker"  # a file in the process's home folder
# As exit statuses. Each is a way of ending a process on purpose, which no fault in it causes.
SENT_BY_OTHERS = [-getattr(signal, name, 0) for name in ("SIGKILL", "SIGTERM", "SIGHUP", "SIGQUIT")]

_MAX_MILLISECONDS_TO_DIE = 200
_workers: weakref.WeakSet[Any] = weakref.WeakSet()  # `Popen`s that run, and that we have not signalled


def watch_pools(home: Path) -> None:
    """Patch `multiprocessing` in this process and its forks. Windows has no such signals."""
    if sys.platform == "win32":
        return
    from multiprocessing import popen_fork, popen_forkserver

    flag = home / KILLED_WORKER_FLAG
    os.register_at_fork(after_in_child=_workers.clear)
    _wrap_start(popen_fork.Popen, flag)
    _wrap_signalling(popen_fork.Popen)
    _wrap_polling(popen_fork.Popen, flag)
    _wrap_polling(popen_forkserver.Popen, flag)
    for name in ("kill", "killpg"):
        _retry_if_interrupted(name)


def _retry_if_interrupted(name: str) -> None:
    """Make a function of `os` that sends a signal try again, as Python does for other system calls.

    On older kernels such a call waits for the `signal_gate`, and our handler of SIGCHLD would make it fail.
    `SA_RESTART` would not do: the handler must also run while the code waits on a queue.
    """
    native = getattr(os, name)

    @functools.wraps(native)
    def send(target: int, number: int) -> None:
        while True:
            with contextlib.suppress(InterruptedError):
                return native(target, number)

    setattr(os, name, send)


def _wrap_start(popen_class: Any, flag: Path) -> None:
    native = popen_class.__init__

    def start(popen: Any, process: Any) -> None:
        # Code that waits on a queue may never ask what became of the process that was to fill it.
        if signal.getsignal(signal.SIGCHLD) == signal.SIG_DFL and hasattr(os, "waitid"):
            with contextlib.suppress(ValueError):  # Only the main thread may.
                signal.signal(signal.SIGCHLD, functools.partial(_look_at_workers, flag))
        native(popen, process)
        _workers.add(popen)

    popen_class.__init__ = start


def _wrap_polling(popen_class: Any, flag: Path) -> None:
    native = popen_class.poll

    def poll(popen: Any, *arguments: Any, **options: Any) -> int | None:
        status = native(popen, *arguments, **options)
        if status in SENT_BY_OTHERS and popen in _workers:
            _set_flag(flag)
        return status

    popen_class.poll = poll


def _wrap_signalling(popen_class: Any) -> None:
    native = popen_class._send_signal

    def send_signal(popen: Any, number: int) -> None:
        if popen in _workers:
            _wait_if_dying(popen)  # A broken pool signals all its workers, the dead one too.
        _workers.discard(popen)
        native(popen, number)

    popen_class._send_signal = send_signal


def wait_for_dying_workers() -> None:
    """Call this before each reply. A pool can report that it is broken before its worker has a status."""
    if _workers:
        with contextlib.suppress(RuntimeError):  # Another thread has started a worker meanwhile.
            for popen in list(_workers):
                _wait_if_dying(popen)


def _wait_if_dying(popen: Any) -> None:
    """If a worker has closed its files, poll it until it has a status, which may set the flag."""
    from multiprocessing.connection import wait

    with contextlib.suppress(OSError, ValueError):  # Another thread has closed the sentinel meanwhile.
        if popen.returncode is None and not wait([popen.sentinel], 0):
            return
        for _ in range(_MAX_MILLISECONDS_TO_DIE):
            if popen.poll() is not None:
                break
            time.sleep(0.001)
    _workers.discard(popen)


def _look_at_workers(flag: Path, *signal_arguments: object) -> None:
    """See whether a worker has been killed, and leave its status for whoever waits for it."""
    assert sys.platform != "win32"
    with contextlib.suppress(RuntimeError):  # Another thread has started a worker meanwhile.
        for popen in list(_workers):
            with contextlib.suppress(OSError):
                ended = os.waitid(os.P_PID, popen.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
                if ended and ended.si_code != os.CLD_EXITED and -ended.si_status in SENT_BY_OTHERS:
                    _set_flag(flag)


def _set_flag(flag: Path) -> None:
    with contextlib.suppress(OSError):
        os.close(os.open(flag, os.O_WRONLY | os.O_CREAT))
