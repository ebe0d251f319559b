"""What every command shares: ways to print and to exit. The API is imported on use, so --help is quick."""

import contextlib
import sys
import time
from pathlib import Path

import typer

import autograder
from autograder.listener import Listener, is_warning
from autograder.notes import printable

# Exit statuses.
NEEDS_A_PERSON = 1
WRONG_USE = 2

_SECONDS_BETWEEN_LINES = 10  # of progress, where no bar can be drawn


def say(text: object) -> None:
    """Print to standard output. A student's text cannot drive the terminal through this."""
    print(printable(str(text)), flush=True)


def warn(text: str) -> None:
    """Like `say`, to standard error."""
    print(printable(text), file=sys.stderr, flush=True)


class _Terminal(Listener):
    """Shows messages and progress on standard error: as a bar in a terminal, and elsewhere as a few lines."""

    def __init__(self) -> None:
        self.progress_bar = contextlib.ExitStack()  # closing it ends the bar, if one is showing
        self._warnings_shown: set[str] = set()
        self._last_line_at = 0.0  # or when the work began

    def message(self, text: str) -> None:
        # A warning about the course is given once, however many assignments the command covers.
        if text not in self._warnings_shown:
            warn(text)
        if is_warning(text):
            self._warnings_shown.add(text)

    def progress(self, label: str, done: int, total: int) -> None:
        if sys.stderr.isatty():
            self._draw_bar(label, done, total)
        else:
            self._write_line(label, done, total)

    def _write_line(self, label: str, done: int, total: int) -> None:
        """Say when work begins, and then now and again, so that a log shows that it goes on."""
        now = time.monotonic()
        if done == 0 or now - self._last_line_at >= _SECONDS_BETWEEN_LINES:
            warn(f"{label} ({done}/{total})")
            self._last_line_at = now

    def _draw_bar(self, label: str, done: int, total: int) -> None:
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        if done == 0:
            self.progress_bar.close()  # of work that was given up
            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            progress = Progress(*columns, console=Console(stderr=True), refresh_per_second=4, transient=True)
            self._progress = self.progress_bar.enter_context(progress)
            without_markup = label.replace("[", r"\[")
            self._task = progress.add_task(without_markup, total=total)
        self._progress.update(self._task, completed=done)
        if done == total:
            self.progress_bar.close()


TERMINAL = _Terminal()


def open_course(folder: Path) -> "autograder.Course":
    return autograder.Course(folder, TERMINAL)


def exit_if(needs_a_person: object) -> None:
    """End the command with the status NEEDS_A_PERSON, if the argument is true or not empty."""
    if needs_a_person:
        raise typer.Exit(NEEDS_A_PERSON)
