"""How long an author waits for `check --watch` after a save, beside a `check` and a `nbgrader validate`."""

import contextlib
import itertools
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from autograder.files import write_atomically
from benchmarks.timing import Figure, Row, pokergrade, timed
from benchmarks.works import write_shop_source

_TARGET_SECONDS = 3
# For each kind of edit: a text that the source has once, and what it becomes, with a place for a new number.
_EDITS = {
    "A solution": ("table.units * table.price", "table.price * table.units * {0} / {0}"),
    "A test": ("'Multiply.'", "'Multiply, as in example {0}.'"),
    "The setup cell": ("default_rng(1)", "default_rng({0})"),
}
EDITED_CELLS = tuple(_EDITS)


def after_save(edited: str) -> Iterator[Row]:
    """Ten questions without a bank. Each save gives the source a text that it never had."""
    old, new = _EDITS[edited]
    with tempfile.TemporaryDirectory() as folder:
        course = Path(folder)
        write_atomically(course / "course.toml", "format = 1\n")
        notebook = write_shop_source(course, "shop")
        original = notebook.read_text(encoding="utf-8")
        with _watching(course) as output:
            _wait_for_verdict(output)
            for number in itertools.count(2):
                began = time.perf_counter()
                write_atomically(notebook, original.replace(old, new.format(number)))
                _wait_for_verdict(output)
                watched = time.perf_counter() - began
                yield {
                    "Edit": edited,
                    "`check --watch`, s": Figure(watched, most=_TARGET_SECONDS),
                    "`check`, s": Figure(pokergrade(course, "check").seconds),
                    "`nbgrader validate`, s": Figure(
                        timed(course, "nbgrader", "validate", str(notebook)).seconds
                    ),
                }


@contextlib.contextmanager
def _watching(course: Path) -> Iterator[IO[str]]:
    """Run `check --watch` in a course, and give what it prints."""
    command = [sys.executable, "-m", "autograder", "check", "--watch"]
    with subprocess.Popen(
        command, cwd=course, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert process.stdout
        try:
            yield process.stdout
        finally:
            process.send_signal(signal.SIGTERM)


def _wait_for_verdict(output: IO[str]) -> None:
    lines = []
    for line in output:
        lines.append(line)
        if line.startswith("shop: passed"):
            return
        if line.startswith(("shop: ", "Error")):
            break
    raise SystemExit(f"check --watch did not pass the assignment:\n{''.join(lines)}")
