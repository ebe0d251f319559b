"""Ending the fresh process together with those that it started, such as a pool's."""

import contextlib
import os
import signal
import subprocess
import sys


def end_process_tree(pid: int) -> None:
    """Kill a process and its descendants. Except on Windows, it must lead a session of its own."""
    with contextlib.suppress(OSError):  # They may all have ended already.
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
        else:
            os.killpg(pid, signal.SIGKILL)
