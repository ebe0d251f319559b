"""What every command shares: options and ways to print. The API is imported on use, so --help is quick."""

import contextlib
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

import autograder
from autograder.listener import Listener

NEEDS_A_PERSON = 1
WRONG_USE = 2
HERE = Path(".")

CourseOption = Annotated[Path, typer.Option("--course", metavar="DIR", help="The course folder.")]
AssignmentArgument = Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="The assignment's name.")]

# Control characters drive a terminal, and direction marks reorder what it shows.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: object) -> None:
    print(printable(str(text)), flush=True)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


class _Terminal(Listener):
    bar = contextlib.ExitStack()

    def message(self, text: str) -> None:
        warn(text)

    def progress(self, label: str, done: int, total: int) -> None:
        from rich import console, progress

        if not done:
            columns = [progress.TextColumn(label, markup=False), progress.BarColumn()]
            columns += [
                progress.MofNCompleteColumn(),
                progress.TimeRemainingColumn(elapsed_when_finished=True),
            ]
            shown = progress.Progress(
                *columns, console=console.Console(stderr=True), redirect_stdout=False, refresh_per_second=4
            )
            self._shown, self._task = self.bar.enter_context(shown), shown.add_task(label, total=total)
        self._shown.update(self._task, completed=done)
        if done == total:
            self.bar.close()


TERMINAL = _Terminal()


def open_course(folder: Path) -> "autograder.Course":
    return autograder.Course(folder, TERMINAL)


def exit_if(needs_a_person: object) -> None:
    if needs_a_person:
        raise typer.Exit(NEEDS_A_PERSON)
