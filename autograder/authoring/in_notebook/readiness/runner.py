"""The fresh process. It runs the job in the folder that its argument names, and logs how each cell goes."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import threading
import time
from pathlib import Path
from typing import Any, TextIO

from .ending import end_process_tree
from .fence import Fence
from .messages import JOB_FILE, LOG_FILE, Job, Outcome
from .shell import Shell

_PLAIN_TYPES = (bool, int, float, str, list, tuple, set, dict)


def main(job_folder: Path) -> None:
    job = Job.from_json((job_folder / JOB_FILE).read_text(encoding="utf-8"))
    os.chdir(job.folder)
    sys.path[0] = job.folder
    shell = Shell.create()
    fence = Fence(job, shell.user_ns)
    watcher = _end_with_the_kernel(job_folder.parent, fence)
    with (job_folder / LOG_FILE).open("a", encoding="utf-8") as log:
        fence.put_up()
        _run_cells(job, shell, fence, log)
    watcher.join()  # Windows finds the descendants only of a process that still runs.


def _run_cells(job: Job, shell: Shell, fence: Fence, log: TextIO) -> None:
    def record(outcome: Outcome) -> None:
        print(outcome.to_json(), file=log, flush=True)

    for index, cell in enumerate(job.cells):
        outcome = Outcome(index)
        record(outcome)
        fence.is_learning = not (cell.is_students or cell.is_check)
        began = time.monotonic()
        shell.run(cell, outcome, on_statement=record)
        outcome.seconds = time.monotonic() - began
        outcome.defined = list(shell.user_ns)
        for name in job.given_names:
            outcome.given_values[name] = _hash_of(shell.user_ns.get(name))
        outcome.is_finished = True
        record(outcome)


def _hash_of(value: Any) -> int:
    """Hash the contents of plain data. Of any other object, only the type is sure to be comparable."""
    with contextlib.suppress(Exception):
        if type(value) in _PLAIN_TYPES:
            return hash(repr(value))
    return hash(type(value).__name__)


def _end_with_the_kernel(workspace: Path, fence: Fence) -> threading.Thread:
    """Start a thread that cleans up if the student's kernel dies first, which closes our standard input."""
    from_kernel = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # so that code which reads it does not wait

    def wait_and_clean_up() -> None:
        os.read(from_kernel, 1)
        fence.take_down()
        shutil.rmtree(workspace, ignore_errors=True)
        end_process_tree(os.getpid())

    watcher = threading.Thread(target=wait_and_clean_up, daemon=True)
    watcher.start()
    return watcher


if __name__ == "__main__":
    main(Path(sys.argv[1]))
