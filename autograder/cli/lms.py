"""The commands that bring a class's work in from the LMS, and hand it back."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import exit_if, open_course, say, warn
from autograder.cli.options import HERE, AssignmentArgument, CourseOption
from autograder.errors import UserError

RosterOption = Annotated[Path | None, typer.Option(metavar="FILE", help="The LMS's gradebook: CSV or .xlsx.")]
_FORMATS = "csv, canvas, moodle, moodle-worksheet, blackboard or brightspace."
_SYSTEMS = "Pack them for canvas, moodle, brightspace, nbgrader or mail."
_OVERWRITE = "Replace this student's grade, though someone changed it in Canvas; repeatable."


def collect(
    assignment: AssignmentArgument,
    path: Annotated[Path | None, typer.Argument(metavar="[PATH]", help="The LMS's zip, or a folder.")] = None,
    roster: RosterOption = None,
    groups: Annotated[Path | None, typer.Option(metavar="FILE", help="Each student's group.")] = None,
    times: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Each student's time of arrival.")
    ] = None,
    from_: Annotated[str | None, typer.Option("--from", metavar="canvas", help="Ask Canvas itself.")] = None,
    course: CourseOption = HERE,
) -> None:
    """Put each student's latest attempt from an LMS zip, a folder or Canvas into submitted/."""
    say(report := open_course(course).assignment(assignment).collect(path, roster, groups, times, from_))
    exit_if(report.problems)


def feedback(
    assignment: AssignmentArgument,
    course: CourseOption = HERE,
    as_zip: Annotated[bool, typer.Option("--zip", help="Also pack the pages into one archive.")] = False,
    to: Annotated[str | None, typer.Option(metavar="SYSTEM", help=_SYSTEMS)] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Where the packed pages go.")] = None,
) -> None:
    """Rewrite the feedback pages with the marks, comments and resolutions given since `grade`."""
    opened = open_course(course).assignment(assignment)
    written = opened.feedback(as_zip, to, output)
    count = len(written.pages)
    say(f"Wrote {count} page{'s' * (count != 1)}: {opened.feedback_page('<student>')}")
    if written.archive:
        say(f"They are ready in {written.archive}")
    exit_if(written.behind or written.unreached)


def export(
    assignment: Annotated[
        str | None, typer.Argument(metavar="[ASSIGNMENT]", help="[default: the term]")
    ] = None,
    to: Annotated[str, typer.Option(metavar="FORMAT", help=_FORMATS)] = "csv",
    roster: RosterOption = None,
    column: Annotated[str | None, typer.Option(metavar="TITLE", help="The roster's column to fill.")] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="[default: standard output]")] = None,
    course: CourseOption = HERE,
) -> None:
    """Write the grades as CSV: one assignment's, plain or ready to upload to an LMS, or the whole term's."""
    stdout = sys.stdout.buffer  # the console's own encoding may not be UTF-8
    if assignment:
        open_course(course).assignment(assignment).export(to, roster, column, output or stdout)
    elif to.lower() != "csv" or roster or column:
        raise UserError("--to, --roster and --column are for one assignment. Name it, or leave them out.")
    else:
        text = open_course(course).export(output)
        if not output:
            stdout.write(text.encode("utf-8"))
            stdout.flush()
    if output:
        warn(f"Wrote {output}.")


def publish(
    assignment: AssignmentArgument,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    overwrite: Annotated[list[str] | None, typer.Option(metavar="ID", help=_OVERWRITE)] = None,
    course: CourseOption = HERE,
) -> None:
    """Post the grades to Canvas, each with its feedback page. Shows what would change, and asks first."""
    opened = open_course(course).assignment(assignment)
    say(result := opened.publish(overwrite=overwrite or ()))
    if result.changes and (yes or typer.confirm("Post these to Canvas?", abort=True)):
        say((result := opened.publish(result, overwrite or ())).outcome)
    exit_if(result.held or len(result.posted) < len(result.changes))
