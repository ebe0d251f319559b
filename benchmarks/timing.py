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


@dataclass(frozen=True)
class Figure:
    """One run's. A target is a bound on the median of all runs."""

    value: float
    least: float | None = None
    most: float | None = None


Row = dict[str, str | Figure]  # by the column's title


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
                process.wait(0.1)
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


def table(rows: Iterable[Sequence[Row]]) -> Iterator[str]:
    """As Markdown. Each row comes as its runs."""
    for number, runs in enumerate(rows):
        if not number:
            yield f"| {' | '.join(runs[0])} |\n{'|---' * len(runs[0])}|"
        yield f"| {' | '.join(_cell([run[title] for run in runs]) for title in runs[0])} |"


def _cell(runs: list[str | Figure]) -> str:
    """The median, with the lowest and the highest."""
    if isinstance(first := runs[0], str):
        return first
    values = [run.value for run in runs if isinstance(run, Figure)]
    middle = statistics.median(values)
    places = 0 if abs(middle) >= 20 else 1 if abs(middle) >= 2 else 2
    text = f"{middle:,.{places}f} ({min(values):,.{places}f}–{max(values):,.{places}f})"
    is_missed = (first.least and middle < first.least) or (first.most and middle > first.most)
    return f"{text}, **missed**" if is_missed else text
