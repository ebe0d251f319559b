"""The commands for making and handing out assignments."""

import subprocess
import sysconfig
from pathlib import Path
from typing import Annotated

import typer

import autograder
from autograder.cli.common import TERMINAL, exit_if, open_course, say, warn
from autograder.cli.options import HERE, AssignmentArgument, CourseOption, SandboxOption
from autograder.cli.summary import print_summary
from autograder.errors import Refused, UserError

Assignments = Annotated[list[str] | None, typer.Argument(metavar="[ASSIGNMENT]...", help="[default: all]")]
_VISIBILITIES = "When students see hidden tests' results: after_published, after_due_date, visible or hidden."
Force = Annotated[bool, typer.Option("--force", help="Only warn of a failing reference or a likely leak.")]
_SINGLE = "Also make notebooks that need nothing beside them, as for Colab."
_WITH = "Also install this for students; may be repeated."


def demo(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("demo")) -> None:
    """Release the course, grade an invented class from a Canvas download, and export the grades."""
    to_open, lms = [], folder.expanduser().resolve() / "demo-lms"
    say(f"Releasing the course in {folder}, and collecting its class...")
    for assignment in autograder.Course.demo(folder, TERMINAL):
        say("")
        print_summary(assignment, standings := assignment.grade())
        grades, upload = (lms / f"{assignment.name}-{kind}.csv" for kind in ("grades", "canvas-upload"))
        quiet = autograder.Course(folder).assignment(assignment.name)  # the summary gave the same warnings
        quiet.export(output=grades)
        quiet.export("canvas", output=upload)
        scored = sorted((s for s in standings if s.score is not None), key=lambda s: s.score or 0)
        to_open += [
            f"\n{assignment.name}",
            f"  Similar work:     {quiet.similar().page}",  # first, so that the report links to it
            f"  Class report:     {assignment.report()}",
            f"  A feedback page:  {assignment.feedback_page(scored[len(scored) // 2].student)}",
            f"  Grades as CSV:    {grades}",
            f"  Upload to Canvas: {upload}",
        ]
    say("\nThe students are invented and their answers model-written. Open these:")
    say("\n".join(to_open))
    program = Path(sysconfig.get_path("scripts"), "pokergrade")  # its environment may not be activated
    command = subprocess.list2cmdline([program, "mark", "--course", folder])  # quoted for any shell
    say(f"\nTo mark the written answers in your browser, run:\n  {command}")


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to make the course.")]) -> None:
    """Make a course folder with the three assignments. Overwrites nothing."""
    autograder.Course.create(folder, TERMINAL)
    say(f"The course is in {folder}. It holds the solutions, so keep it private.")
    say("Next, in that folder: pokergrade release --zip")


def new(assignment: AssignmentArgument, course: CourseOption = HERE) -> None:
    """Start an assignment: a small source notebook and its answer bank."""
    for path in open_course(course).new(assignment):
        say(f"Wrote {path}")
    say(f"Edit them, then run: pokergrade check {assignment}")


def _chosen(folder: Path, names: list[str] | None) -> list["autograder.Assignment"]:
    course = open_course(folder)
    if not (chosen := list(map(course.assignment, dict.fromkeys(names or ()))) or course.assignments()):
        raise UserError(f"{course.root} has no assignment. Start one with `pokergrade new NAME`.")
    return chosen


def check(
    assignments: Assignments = None,
    course: CourseOption = HERE,
    mutate: Annotated[
        bool, typer.Option("--mutate", help="Also try small changes to the reference.")
    ] = False,
    seeds: Annotated[int, typer.Option(metavar="N", help="Try each answer on this many seeds.")] = 10,
) -> None:
    """Prove the tests against the reference and the answer bank, and look for leaks."""
    gaps = []
    for assignment in _chosen(course, assignments):
        warn(f"Checking {assignment.name}...")
        say(proof := assignment.check(mutate, seeds))
        gaps += proof.gaps
    exit_if(gaps)


def release(
    assignments: Assignments = None,
    course: CourseOption = HERE,
    as_zip: Annotated[bool, typer.Option("--zip", help="Also make one archive for students.")] = False,
    single: Annotated[bool, typer.Option("--single", help=_SINGLE)] = False,
    force: Force = False,
) -> None:
    """Write the hand-outs to release/, without solutions or hidden tests."""
    refused = False
    for assignment in _chosen(course, assignments):
        try:
            say("\n".join(f"Released {path}" for path in assignment.release(as_zip, force, single)))
        except Refused as error:
            warn(str(error))
            refused = True
    exit_if(refused)


def gradescope(
    assignment: AssignmentArgument,
    course: CourseOption = HERE,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="[default: in the course]")] = None,
    visibility: Annotated[str, typer.Option(metavar="WHEN", help=_VISIBILITIES)] = "after_published",
    packages: Annotated[list[str] | None, typer.Option("--with", metavar="PACKAGE", help=_WITH)] = None,
    require_sandbox: SandboxOption = False,
    force: Force = False,
) -> None:
    """Write a Gradescope autograder zip that grades as `grade` does."""
    opened = open_course(course).assignment(assignment)
    say(opened.gradescope(output, visibility, packages or (), require_sandbox, force))
