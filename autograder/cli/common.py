"""What every command shares: ways to print and to exit. The API is imported on use, so --help is quick."""

import contextlib
import sys
from pathlib import Path

import typer

import autograder
from autograder.listener import Listener
from autograder.notes import printable

NEEDS_A_PERSON = 1
WRONG_USE = 2


def say(text: object) -> None:
    print(printable(str(text)), flush=True)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


class _Terminal(Listener):
    bar = contextlib.ExitStack()

    def __init__(self) -> None:
        self._warned: set[str] = set()

    def message(self, text: str) -> None:
        """A warning about the course is given once, however many assignments the command covers."""
        if text not in self._warned:
            warn(text)
        if text.startswith("Warning:"):
            self._warned.add(text)

    def progress(self, label: str, done: int, total: int) -> None:
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        if not done:
            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            shown = Progress(*columns, console=Console(stderr=True), refresh_per_second=4)
            self._shown = self.bar.enter_context(shown)
            self._task = shown.add_task(label.replace("[", r"\["), total=total)
        self._shown.update(self._task, completed=done)
        if done == total:
            self.bar.close()


TERMINAL = _Terminal()


def open_course(folder: Path) -> "autograder.Course":
    return autograder.Course(folder, TERMINAL)


def exit_if(needs_a_person: object) -> None:
    if needs_a_person:
        raise typer.Exit(NEEDS_A_PERSON)
