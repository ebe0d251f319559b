"""The commands that bring a class's work in from the LMS, and hand it back.

Their help names the systems from the one list of them, so a new LMS needs no change here.
"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from autograder.api import systems
from autograder.cli.common import exit_if, open_course, say, warn
from autograder.cli.options import HERE, AssignmentArgument, CourseOption
from autograder.errors import UserError

_FORMAT_HELP = f"{systems.one_of(['csv', *systems.sheet_names()])}."
_TARGET_HELP = f"Pack them for {systems.one_of(systems.feedback_targets())}."
_OVERWRITE_HELP = "Replace this student's grade, though someone changed it in the LMS; repeatable."

DownloadArgument = Annotated[
    Path | None, typer.Argument(metavar="[PATH]", help="The LMS's zip, or a folder.")
]
RosterOption = Annotated[Path | None, typer.Option(metavar="FILE", help="The LMS's gradebook: CSV or .xlsx.")]
GroupsOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Each student's group.")]
TimesOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Each student's time of arrival.")]
FromOption = Annotated[
    str | None, typer.Option("--from", metavar="|".join(systems.api_names()), help="Ask the LMS itself.")
]
AssignmentOrTermArgument = Annotated[
    str | None, typer.Argument(metavar="[ASSIGNMENT]", help="[default: the term]")
]


def collect(
    assignment: AssignmentArgument,
    path: DownloadArgument = None,
    roster: RosterOption = None,
    groups: GroupsOption = None,
    times: TimesOption = None,
    from_: FromOption = None,
    course: CourseOption = HERE,
) -> None:
    """Put each student's latest attempt from an LMS zip, a folder or the LMS itself into submitted/."""
    report = open_course(course).assignment(assignment).collect(path, roster, groups, times, from_)
    say(report)
    exit_if(report.problems)


def feedback(
    assignment: AssignmentArgument,
    course: CourseOption = HERE,
    as_zip: Annotated[bool, typer.Option("--zip", help="Also pack the pages into one archive.")] = False,
    to: Annotated[str | None, typer.Option(metavar="SYSTEM", help=_TARGET_HELP)] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Where the packed pages go.")] = None,
) -> None:
    """Rewrite the feedback pages with the marks, comments and resolutions given since `grade`."""
    opened = open_course(course).assignment(assignment)
    written = opened.feedback(as_zip, to, output)
    pages = "1 page" if len(written.pages) == 1 else f"{len(written.pages)} pages"
    say(f"Wrote {pages}: {opened.feedback_page('<student>')}")
    if to and to.lower() == systems.SITE:
        say(f"Students who can read theirs on the site: {len(written.reached)}.")
    if written.archive:
        say(f"They are ready in {written.archive}")
    exit_if(written.needs_person)


def export(
    assignment: AssignmentOrTermArgument = None,
    to: Annotated[str, typer.Option(metavar="FORMAT", help=_FORMAT_HELP)] = "csv",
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
    overwrite: Annotated[list[str] | None, typer.Option(metavar="ID", help=_OVERWRITE_HELP)] = None,
    course: CourseOption = HERE,
) -> None:
    """Post the grades to the LMS, each with its feedback. Shows what would change, and asks first."""
    opened = open_course(course).assignment(assignment)
    publication = opened.publish(overwrite=overwrite or ())
    say(publication)
    if publication.changes:
        if not yes:
            typer.confirm(f"Post these to {publication.system}?", abort=True)
        # Only the changes that were shown are posted, whatever has happened since.
        publication = opened.publish(yes=publication, overwrite=overwrite or ())
        say(publication.outcome)
    exit_if(publication.needs_person)
