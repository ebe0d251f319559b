"""The commands that face the LMS: collect and export."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import NEEDS_A_PERSON, AssignmentArgument, CourseOption, open_assignment, say, warn
from autograder.errors import UserError
from autograder.files import write_atomically


class Target(StrEnum):
    CSV = "csv"
    CANVAS = "canvas"
    MOODLE = "moodle"
    MOODLE_WORKSHEET = "moodle-worksheet"
    BLACKBOARD = "blackboard"
    BRIGHTSPACE = "brightspace"


RosterOption = Annotated[
    Path | None, typer.Option("--roster", metavar="FILE", help="The LMS's gradebook download: CSV or .xlsx.")
]


def collect(
    assignment: AssignmentArgument,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The zip from the LMS, or a folder.")],
    roster: RosterOption = None,
    course: CourseOption = Path("."),
) -> None:
    """Put each student's latest attempt from an LMS zip or a folder into submitted/."""
    from autograder.lms import collect as collecting
    from autograder.lms.people import known_people
    from autograder.store.late import stray_extensions

    opened, name = open_assignment(course, assignment)
    report = collecting.collect(opened, name, path, roster, on_wait=warn)
    source = "a plain folder" if report.source == "folder" else f"a {report.source.title()} download"
    say(
        f"Collected {name} from {source}: {len(report.new)} new, {len(report.replaced)} resubmitted, "
        f"{len(report.unchanged)} unchanged."
    )
    if report.missing:
        people = (f"{person.name} ({person.id})" if person.name else person.id for person in report.missing)
        say(f"On the roster and missing: {', '.join(people)}.")
    strays = stray_extensions(opened.settings.of(name), known_people(opened, name))
    for line in (*report.notes, *strays, *report.problems):
        warn(line)
    if report.problems:
        raise typer.Exit(NEEDS_A_PERSON)


def export(
    assignment: AssignmentArgument,
    to: Annotated[Target, typer.Option("--to", case_sensitive=False, help="Whose format.")] = Target.CSV,
    roster: RosterOption = None,
    column: Annotated[
        str | None, typer.Option("--column", metavar="TITLE", help="The roster's column to fill.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    course: CourseOption = Path("."),
) -> None:
    """Write the grades as CSV: plain, or ready to upload to an LMS."""
    from autograder.lms import export as exporting
    from autograder.lms.people import read_enrolment

    opened, name = open_assignment(course, assignment)
    if output:
        output = output.expanduser()
        _check_output(output, [roster, Path(read_enrolment(opened, name).roster_path)])
    text, warnings = exporting.export(opened, name, to.value, roster, column)
    if output:
        _write(output, text)
    else:
        # Bytes, since the console's own encoding may not be UTF-8.
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode("utf-8"))
        sys.stdout.buffer.flush()
    for warning in warnings:
        warn(f"Warning: {warning}")
    if output:
        warn(f"Wrote {output}.")


def _check_output(output: Path, rosters: list[Path | None]) -> None:
    if output.is_dir():
        raise UserError(
            f"{output} is a folder. Give --output a file's name, such as {output / 'grades.csv'}."
        )
    if output.suffix.lower() in (".xlsx", ".xls", ".ipynb", ".zip", ".db", ".toml", ".py"):
        raise UserError(
            f"`export` writes CSV, and {output} is named as something else. End its name in .csv."
        )
    files = [roster.expanduser() for roster in rosters if roster]
    if output.exists() and any(file.is_file() and output.samefile(file) for file in files):
        raise UserError(f"{output} is the roster, which `export` never overwrites. Choose another --output.")


def _write(output: Path, text: str) -> None:
    try:
        if output.exists() and not output.is_file():
            output.write_bytes(text.encode("utf-8"))  # a pipe or a device must not be replaced
        else:
            write_atomically(output.resolve(), text)
    except OSError as error:
        raise UserError(
            f"{output} cannot be written: {error.strerror}. Close any program that has it open, "
            "or choose another --output."
        ) from None
