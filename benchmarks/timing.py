"""Timing whole commands, and showing a figure with its spread."""

import contextlib
import os
import shutil
import statistics
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

RUNS = 3  # of whatever is quick enough to repeat

Row = dict[str, str | float]  # one run's labels and figures, by the column's title
Runs = Sequence[Row]  # of one row of a table


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float  # of the main process


def timed(folder: Path, module: str, *arguments: str) -> Run:
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    command, env = [sys.executable, "-m", module, *arguments], os.environ | {"PATH": path}
    with tempfile.TemporaryFile() as log:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            with contextlib.suppress(psutil.TimeoutExpired):
                process.wait(0.02)
        seconds = time.perf_counter() - began
        if process.returncode != 0:
            log.seek(0)
            raise SystemExit(f"{module} {' '.join(arguments)} failed:\n{log.read().decode()[-2000:]}")
    return Run(seconds, peak / 1e6)


def pokergrade(course: Path, *arguments: str) -> Run:
    return timed(course, "autograder", *arguments)


def seconds_of(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


@contextlib.contextmanager
def copy_of(course: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(shutil.copytree(course, Path(folder, "course")))


def percentile_95(values: Sequence[float]) -> float:
    return statistics.quantiles(values, n=20)[-1]


def repeated(measure: Callable[[], list[Row]]) -> Iterator[Runs]:
    """The rows of a table that is measured whole in each run."""
    yield from zip(*(measure() for _ in range(RUNS)), strict=True)


def table(rows: Iterable[Runs]) -> Iterator[str]:
    """As Markdown."""
    for number, runs in enumerate(rows):
        if not number:
            yield f"| {' | '.join(runs[0])} |\n{'|---' * len(runs[0])}|"
        yield f"| {' | '.join(_cell([run[title] for run in runs]) for title in runs[0])} |"


def _cell(runs: list[str | float]) -> str:
    """A label, or the median of a figure, with the lowest and the highest if those show any difference."""
    if isinstance(runs[0], str):
        return runs[0]
    values = list(map(float, runs))
    middle = statistics.median(values)
    places = 0 if abs(middle) >= 20 else 1 if abs(middle) >= 2 else 2
    median, lowest, highest = (f"{value:,.{places}f}" for value in (middle, min(values), max(values)))
    return median if lowest == highest else f"{median} ({lowest}–{highest})"
