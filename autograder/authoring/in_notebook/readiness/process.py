"""Running a notebook's cells in a fresh process and a clean folder, within the time limits.

The process is watched from outside, since nothing within it can stop every kind of loop on every system. When
it hangs or crashes in a cell, a new one runs the notebook again, with only the finished statements of that
cell. So, as in grading, a long experiment costs no later answer anything.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .ending import end_process_tree
from .layout import Cell, Layout
from .messages import JOB_FILE, LOG_FILE, Cause, Failure, Job, JobCell, Outcome
from .supplies import Supplies

Run = dict[Cell, Outcome]  # for the code cells that were reached, in order

_SECONDS_BETWEEN_LOOKS = 0.02
_SECONDS_TO_START = 120
_AS_IN_GRADING = {
    "NBGRADER_EXECUTION": "autograde",
    "MPLBACKEND": "agg",
    "PIP_NO_INDEX": "1",
    "PYTHONBREAKPOINT": "0",
    "PYTHONHASHSEED": "0",
    "PYTHONIOENCODING": "utf-8:replace",
    "PYTHONUTF8": "1",
}


def run_notebook(layout: Layout, supplies: Supplies, workspace: Path) -> Run:
    """Run the code cells from the top. `workspace` is a temporary folder that holds this package.

    The run ends early if a check hangs or crashes, or the total time is up. Raises `OSError` if it cannot
    start.
    """
    handout = layout.handout
    cells = [cell for cell in layout.cells if cell.is_code and cell.source.strip()]
    if not cells:
        return {}
    job_cells = [_job_cell(cell) for cell in cells]
    stopped: dict[int, Outcome] = {}
    while True:
        seconds_left = handout.total_seconds - sum(outcome.seconds for outcome in stopped.values())
        with _started(job_cells, layout, supplies, workspace) as (process, log):
            outcomes = _watch(process, log, len(cells), handout.cell_seconds, seconds_left)
        last = outcomes[max(outcomes)]
        is_out_of_time = last.failure == Failure(Cause.TOTAL_TIME)
        can_go_on = not (is_out_of_time or job_cells[last.index].is_check or last.index in stopped)
        if last.is_finished or not can_go_on or last.index == len(cells) - 1:
            break
        stopped[last.index] = last
        job_cells[last.index].max_statements = last.statements

    for index in stopped.keys() & outcomes.keys():
        outcomes[index].failure = stopped[index].failure
    return {cells[index]: outcome for index, outcome in outcomes.items()}


def _job_cell(cell: Cell) -> JobCell:
    original = cell.original
    if original and original.role == "check":
        return JobCell(cell.source, False, True, original.points, original.may_write_to_stderr)
    return JobCell(cell.source, cell.is_students, False)


@contextmanager
def _started(
    cells: list[JobCell], layout: Layout, supplies: Supplies, workspace: Path
) -> Iterator[tuple[subprocess.Popen[bytes], BinaryIO]]:
    """Start a process on these cells, and yield it with its log. Afterwards, end it and all it started."""
    job_folder = Path(tempfile.mkdtemp(prefix="", dir=workspace))
    clean_folder = job_folder / "clean" / "notebook"  # Its parent holds nothing else.
    for name, data in supplies.files.items():
        (clean_folder / name).parent.mkdir(parents=True, exist_ok=True)
        (clean_folder / name).write_bytes(data)
    handout = layout.handout
    job = Job(
        cells,
        folder=str(clean_folder),
        homes=[str(home) for home in supplies.homes],
        withheld_libraries=supplies.withheld_libraries,
        shared_folders=handout.shared_folders,
        given_names=sorted({name for cell in handout.cells for name in cell.given_names}),
    )
    (job_folder / JOB_FILE).write_text(job.to_json(), encoding="utf-8")
    (job_folder / LOG_FILE).touch()

    process = subprocess.Popen(
        [sys.executable, "-m", f"{__package__}.runner", str(job_folder)],
        cwd=workspace,
        env=_environment(job_folder),
        stdin=subprocess.PIPE,  # It closes if this kernel dies, and then the process ends itself.
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    with process:
        try:
            with (job_folder / LOG_FILE).open("rb") as log:
                yield process, log
        finally:
            end_process_tree(process.pid)
            process.kill()


def _environment(job_folder: Path) -> dict[str, str]:
    temporary = job_folder / "tmp"
    temporary.mkdir()
    folders = dict.fromkeys(("TMPDIR", "TEMP", "TMP", "IPYTHONDIR"), str(temporary))
    environment = {**os.environ, **_AS_IN_GRADING, **folders}
    environment.pop("PYTHONSAFEPATH", None)  # With it, `-m` would not find this package.
    return environment


def _watch(
    process: subprocess.Popen[bytes],
    log: BinaryIO,
    cell_count: int,
    cell_seconds: float,
    total_seconds: float,
) -> dict[int, Outcome]:
    """Follow the log until the last cell has finished, or one has crashed or used up its time."""
    outcomes: dict[int, Outcome] = {}
    unread = b""
    began = time.monotonic()  # the process, and later the running cell
    while True:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        has_ended = process.poll() is not None
        *lines, unread = (unread + log.read()).split(b"\n")
        for outcome in map(Outcome.from_json, lines):
            if outcome.index not in outcomes:
                began = time.monotonic()
            outcomes[outcome.index] = outcome
        seconds = time.monotonic() - began
        if not outcomes:
            if has_ended or seconds > _SECONDS_TO_START:
                raise OSError("a second Python did not start")
            continue

        running = outcomes[max(outcomes)]
        if running.is_finished and running.index == cell_count - 1:
            return outcomes
        running.seconds = seconds
        if has_ended:
            cause = Cause.CRASH
        elif sum(outcome.seconds for outcome in outcomes.values()) > total_seconds:
            cause = Cause.TOTAL_TIME
        elif seconds > cell_seconds:
            cause = Cause.CELL_TIME
        else:
            continue
        running.failure = Failure(cause)
        running.is_finished = False
        return outcomes
