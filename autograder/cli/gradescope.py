"""The command that packs an assignment for Gradescope."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import (
    HERE,
    NEEDS_A_PERSON,
    AssignmentArgument,
    CourseOption,
    open_assignment,
    say,
    warn,
)


class Visibility(StrEnum):
    AFTER_PUBLISHED = "after_published"
    AFTER_DUE_DATE = "after_due_date"
    VISIBLE = "visible"
    HIDDEN = "hidden"


def gradescope(
    assignment: AssignmentArgument,
    course: CourseOption = HERE,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="[default: ASSIGNMENT-gradescope.zip in the course]")
    ] = None,
    visibility: Annotated[
        Visibility, typer.Option(help="When students see the results of hidden tests.")
    ] = Visibility.AFTER_PUBLISHED,
    packages: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="PACKAGE", help="Also install this for students; may be repeated."),
    ] = None,
    require_sandbox: Annotated[
        bool, typer.Option("--require-sandbox", help="Have the zip refuse to grade without full confinement.")
    ] = False,
) -> None:
    """Write a Gradescope autograder zip that grades as `grade` does."""
    opened, assignment = open_assignment(course, assignment)
    from autograder.authoring.gradescope import pack

    path = output.expanduser() if output else opened.root / f"{assignment}-gradescope.zip"
    packed = pack(opened, assignment, path, visibility.value, require_sandbox, packages or ())
    if packed.faults:
        warn(f"No zip was written. Mend {opened.path('source', assignment)}:")
        for fault in packed.faults:
            warn(f"  - {fault}")
        raise typer.Exit(NEEDS_A_PERSON)
    say(str(path))
    for line in packed.advice:
        warn(line)
