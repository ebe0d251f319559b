"""What every command shares: options and ways to print."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from autograder.course import CourseFolder

NEEDS_A_PERSON = 1
WRONG_USE = 2
HERE = Path(".")

CourseOption = Annotated[Path, typer.Option("--course", metavar="DIR", help="The course folder.")]
AssignmentArgument = Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="The assignment's name.")]

# Control characters drive a terminal, and direction marks reorder what it shows.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str) -> None:
    print(printable(text), flush=True)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def open_assignment(folder: Path, assignment: str) -> tuple["CourseFolder", str]:
    from autograder.course import CourseFolder

    course = CourseFolder.open(folder)
    return course, course.require(assignment)
