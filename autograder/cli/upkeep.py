"""The commands that keep marks right when the source or the class changes, and start the next term."""

from pathlib import Path
from typing import Annotated

import typer

import autograder
from autograder.cli.common import TERMINAL, exit_if, open_course, say
from autograder.cli.options import HERE, AssignmentArgument, ByOption, CourseOption
from autograder.listener import Listener, is_warning
from autograder.notes import listed

_OLD_NAME_HELP = "An assignment, or a part of one: hw, hw/CELL or hw/NOTEBOOK.ipynb."
_HOW_HELP = (
    "keep them, up to the new maximum; scale them to it; add their items up again, at the new points; "
    "or discard them."
)


def rename(
    old: Annotated[str, typer.Argument(metavar="ASSIGNMENT[/CELL]", help=_OLD_NAME_HELP)],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Its new name.")],
    by: ByOption = "",
    course: CourseOption = HERE,
) -> None:
    """Rename an assignment, a cell or a notebook, with its settings and marks, even after the fact."""
    assignment = open_course(course).rename(old, new, by).name
    say(f"Renamed {old} to {new}.")
    say(f"`pokergrade release {assignment}` and `pokergrade grade {assignment}` bring the rest up to date.")


def remove(
    student: Annotated[str, typer.Argument(metavar="STUDENT", help="The student's id or email address.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    course: CourseOption = HERE,
) -> None:
    """Remove a student from the whole course. Shows what would go, asks first, and keeps a backup."""
    opened = open_course(course)
    say(opened.remove(student))
    if yes or typer.confirm("Remove them?", abort=True):
        removal = opened.remove(student, yes=True)
        say(f"Removed {student}. All that was theirs is in {removal.backup}.")


def settle(
    assignment: AssignmentArgument,
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="The marked cell's id.")],
    how: Annotated[str, typer.Argument(metavar="keep|scale|items|discard", help=_HOW_HELP)],
    by: ByOption = "",
    course: CourseOption = HERE,
) -> None:
    """Say once what becomes of a question's marks, after its mark scheme changed with its points."""
    settled = open_course(course).assignment(assignment).settle(question, how, by)
    say(f"Marks settled for {question}: {len(settled.students)}.")
    if settled.left:
        say(
            f"The marks of {listed(settled.left, 30)} are no sum of items that the rubric still has. "
            "Mark those again, or settle them in another way."
        )
    exit_if(settled.left)


class _NewsAsOutput(Listener):
    """Prints news as a command's output. Warnings still go to standard error."""

    def message(self, text: str) -> None:
        if is_warning(text):
            TERMINAL.message(text)
        else:
            say(text)


def next_term(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to make the new course.")],
    days: Annotated[int, typer.Option(metavar="N", help="How much later each date is. 364 keeps weekdays.")],
    course: CourseOption = HERE,
) -> None:
    """Copy the course for the next term, with its rubrics and later dates, and without its students."""
    new_course = autograder.Course(course, _NewsAsOutput()).next_term(folder, days)
    say(f"The new course is in {new_course.root}.")
    say("Mend any dates in the notebooks' text. Then, in that folder: pokergrade release --zip")
