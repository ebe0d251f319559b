"""How long an author waits for `check --watch` after a save, beside a `check` and a `nbgrader validate`."""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from autograder.files import write_atomically
from benchmarks.timing import RUNS, Row, Runs, pokergrade, seconds_of, timed
from benchmarks.works import write_shop_source

_SECONDS_TO_EDIT = 4
_SOLUTION = "table.units * table.price"


def measure() -> Iterator[Runs]:
    """Ten questions in a text, without a bank. Each save gives a solution a text that it never had."""
    with tempfile.TemporaryDirectory() as folder:
        course = Path(folder)
        write_atomically(course / "course.toml", "format = 1\n")
        notebook = write_shop_source(course, "shop")
        pokergrade(course, "convert", "shop")
        yield [_after_save(course, notebook, number) for number in range(2, 2 + RUNS)]


def _after_save(course: Path, notebook: Path, number: int) -> Row:
    text = notebook.with_suffix(".py")
    edited = text.read_text(encoding="utf-8").replace(_SOLUTION, f"{_SOLUTION} * {number} / {number}", 1)
    with _watching(course) as output:
        _wait_for_verdict(output)
        time.sleep(_SECONDS_TO_EDIT)
        write_atomically(text, edited)
        watched = seconds_of(_wait_for_verdict, output)
    return {
        "`check --watch`, s": watched,
        "`check`, s": pokergrade(course, "check").seconds,
        "`nbgrader validate`, s": timed(course, "nbgrader", "validate", str(notebook)).seconds,
    }


@contextlib.contextmanager
def _watching(course: Path) -> Iterator[IO[str]]:
    """Run `check --watch` in a course, and give its standard output."""
    command = [sys.executable, "-m", "autograder", "check", "--watch"]
    with subprocess.Popen(
        command, cwd=course, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        assert process.stdout
        try:
            yield process.stdout
        finally:
            process.terminate()


def _wait_for_verdict(output: IO[str]) -> None:
    lines = []
    for line in output:
        lines.append(line)
        if line.startswith("shop: passed"):
            return
        if line.startswith(("shop: ", "Error")):
            break
    raise SystemExit(f"check --watch did not pass the assignment:\n{''.join(lines)}")
