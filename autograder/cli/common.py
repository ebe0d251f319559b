"""What every command shares: ways to print and to exit. The API is imported on use, so --help is quick."""

import contextlib
import sys
from pathlib import Path

import typer

import autograder
from autograder.listener import Listener, is_warning
from autograder.notes import printable

# Exit statuses.
NEEDS_A_PERSON = 1
WRONG_USE = 2


def say(text: object) -> None:
    """Print to standard output. A student's text cannot drive the terminal through this."""
    print(printable(str(text)), flush=True)


def warn(text: str) -> None:
    """Like `say`, to standard error."""
    print(printable(text), file=sys.stderr, flush=True)


class _Terminal(Listener):
    """Shows messages and a progress bar on standard error."""

    def __init__(self) -> None:
        self.progress_bar = contextlib.ExitStack()  # closing it ends the bar, if one is showing
        self._warnings_shown: set[str] = set()

    def message(self, text: str) -> None:
        # A warning about the course is given once, however many assignments the command covers.
        if text not in self._warnings_shown:
            warn(text)
        if is_warning(text):
            self._warnings_shown.add(text)

    def progress(self, label: str, done: int, total: int) -> None:
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        if done == 0:
            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            progress = Progress(*columns, console=Console(stderr=True), refresh_per_second=4)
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
