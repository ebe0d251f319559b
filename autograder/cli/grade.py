"""The commands that take a class's work in, grade it and hand it back."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import exit_if, open_course, say, warn
from autograder.cli.options import HERE, AssignmentArgument, CourseOption, SandboxOption
from autograder.cli.summary import print_json, print_summary

RosterOption = Annotated[Path | None, typer.Option(metavar="FILE", help="The LMS's gradebook: CSV or .xlsx.")]
_FORMATS = "csv, canvas, moodle, moodle-worksheet, blackboard or brightspace."


def collect(
    assignment: AssignmentArgument,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The zip from the LMS, or a folder.")],
    roster: RosterOption = None,
    course: CourseOption = HERE,
) -> None:
    """Put each student's latest attempt from an LMS zip or a folder into submitted/."""
    say(report := open_course(course).assignment(assignment).collect(path, roster))
    exit_if(report.problems)


def grade(
    assignment: AssignmentArgument,
    course: CourseOption = HERE,
    student: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this; repeatable.")] = None,
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Graded at once [default: all cores]")] = None,
    timeout: Annotated[float | None, typer.Option(metavar="S", help="Seconds for each cell or test.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Also grade what has not changed.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
    require_sandbox: SandboxOption = False,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use this Dask cluster.")] = None,
) -> None:
    """Grade what is in submitted/, and write the gradebook, autograded/ and feedback/."""
    opened = open_course(course).assignment(assignment)
    standings = opened.grade(student or None, jobs, force, timeout, require_sandbox, scheduler)
    if as_json:
        print_json(standings)
    elif standings:
        print_summary(opened, standings)
    exit_if(standings.postponed or any(standing.needs_person for standing in standings))


def formgrader(context: typer.Context, course: CourseOption = HERE) -> None:
    """Open formgrader in your browser, to mark written answers. Other options go to Jupyter."""
    (opened := open_course(course)).back_up()
    warn("Mark under Manual Grading. Leave the Autograde buttons alone: they run students' code unconfined.")
    folder, options = opened.formgrader_setup()
    options += ["--ServerApp.default_url=/formgrader/gradebook", "--ServerApp.open_browser=True"]
    given = {argument.partition("=")[0] for argument in context.args}
    given |= {"--ServerApp.open_browser"} if "--no-browser" in given else set()
    options = [option for option in options if option.partition("=")[0] not in given]
    command = [sys.executable, "-m", "jupyter_server", *options, *context.args]
    # nbgrader runs `alembic` by name, and the environment may not be activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    os.chdir(folder)
    if sys.platform == "win32":
        raise typer.Exit(subprocess.call(command))
    os.execv(sys.executable, command)


def resolve(
    assignment: AssignmentArgument,
    student: Annotated[str, typer.Argument(metavar="STUDENT", help="The student's id.")],
    note: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the log. Only staff read it.")] = "",
    by: Annotated[str, typer.Option(metavar="NAME", help="Who [default: your login name].")] = "",
    course: CourseOption = HERE,
) -> None:
    """Close a student's review, once a person has looked. It changes no score."""
    closed = open_course(course).assignment(assignment).resolve(student, note, by)
    say(
        "\n".join(f"Resolved: {one.text}" for one in closed)
        or f"{student} has no open note, so nothing changed."
    )


def feedback(
    assignment: AssignmentArgument,
    course: CourseOption = HERE,
    as_zip: Annotated[bool, typer.Option("--zip", help="Also pack the pages into one archive.")] = False,
) -> None:
    """Rewrite the feedback pages with the marks, comments and resolutions given since `grade`."""
    opened = open_course(course).assignment(assignment)
    written = opened.feedback(as_zip)
    say(f"Wrote {len(written.pages)} pages: {opened.feedback_page('<student>')}")
    if written.archive:
        say(f"Packed them into {written.archive}")
    exit_if(written.behind)


def export(
    assignment: AssignmentArgument,
    to: Annotated[str, typer.Option(metavar="FORMAT", help=_FORMATS)] = "csv",
    roster: RosterOption = None,
    column: Annotated[str | None, typer.Option(metavar="TITLE", help="The roster's column to fill.")] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="[default: standard output]")] = None,
    course: CourseOption = HERE,
) -> None:
    """Write the grades as CSV: plain, or ready to upload to an LMS."""
    text = open_course(course).assignment(assignment).export(to, roster, column, output)
    if output:
        warn(f"Wrote {output}.")
    else:
        sys.stdout.buffer.write(text.encode("utf-8"))  # the console's own encoding may not be UTF-8
        sys.stdout.buffer.flush()


def report(assignment: AssignmentArgument, course: CourseOption = HERE) -> None:
    """Write one offline page on how the class did."""
    say(f"Wrote {open_course(course).assignment(assignment).report()}")
