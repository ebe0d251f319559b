"""How long an author waits for `check --watch` after a save, beside a `check` and a `nbgrader validate`."""

import contextlib
import itertools
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from autograder.files import write_atomically
from benchmarks.timing import Figure, Row, pokergrade, seconds_of, timed
from benchmarks.works import write_shop_source

_TARGET_SECONDS = 3
_SECONDS_TO_EDIT = 4
# For each kind of edit: a text that the source has once, and what it becomes, with a place for a new number.
_EDITS = {
    "A solution": ("table.units * table.price", "table.price * table.units * {0} / {0}"),
    "A test": ("'Multiply.'", "'Multiply, as in example {0}.'"),
    "The setup cell": ("default_rng(1)", "default_rng({0})"),
}
EDITED_CELLS = tuple(_EDITS)


def after_save(edited: str) -> Iterator[Row]:
    """Ten questions in a text, without a bank. Each save gives the source a text that it never had.

    The first save of each run comes after a pause, and the second as soon as that one has its answer, while
    the next checkers are still starting.
    """
    old, new = _EDITS[edited]
    numbers = itertools.count(2)
    with tempfile.TemporaryDirectory() as folder:
        course = Path(folder)
        write_atomically(course / "course.toml", "format = 1\n")
        notebook = write_shop_source(course, "shop")
        pokergrade(course, "convert", "shop")
        text = notebook.with_suffix(".py")
        original = text.read_text(encoding="utf-8")

        def save_and_wait(output: IO[str]) -> None:
            write_atomically(text, original.replace(old, new.format(next(numbers))))
            _wait_for_verdict(output)

        while True:
            with _watching(course) as output:
                _wait_for_verdict(output)
                time.sleep(_SECONDS_TO_EDIT)
                after_pause = seconds_of(save_and_wait, output)
                at_once = seconds_of(save_and_wait, output)
            cold = pokergrade(course, "check").seconds
            validated = timed(course, "nbgrader", "validate", str(notebook)).seconds
            yield {
                "Edit": edited,
                "`check --watch`, s": Figure(after_pause, most=_TARGET_SECONDS),
                "Saved again at once, s": Figure(at_once),
                "`check`, s": Figure(cold),
                "`nbgrader validate`, s": Figure(validated),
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
