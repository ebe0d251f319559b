"""The commands for making and handing out assignments."""

import contextlib
import subprocess
import sysconfig
import time
from pathlib import Path
from typing import Annotated

import typer

import autograder
from autograder.cli.common import TERMINAL, exit_if, open_course, say, warn
from autograder.cli.options import HERE, AssignmentArgument, CourseOption, SandboxOption
from autograder.cli.summary import print_summary
from autograder.errors import Refused, UserError

AssignmentsArgument = Annotated[
    list[str] | None, typer.Argument(metavar="[ASSIGNMENT]...", help="[default: all]")
]
_VISIBILITY_HELP = (
    "When students see hidden tests' results: after_published, after_due_date, visible or hidden."
)
ForceOption = Annotated[
    bool, typer.Option("--force", help="Only warn of a failing reference or a likely leak.")
]
_SINGLE_HELP = "Also make notebooks that need nothing beside them, as for Colab."
_WITH_HELP = "Also install this for students; may be repeated."


def demo(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("demo")) -> None:
    """Release the course, grade an invented class from a Canvas download, and export the grades."""
    say(f"Releasing the course in {folder}, and collecting its class...")
    to_open = []
    for assignment in autograder.Course.demo(folder, TERMINAL):
        say("")
        to_open += _run_demo_assignment(folder, assignment)
    say("\nThe students are invented and their answers model-written. Open these:")
    say("\n".join(to_open))
    program = Path(sysconfig.get_path("scripts"), "pokergrade")  # its environment may not be activated
    command = subprocess.list2cmdline([program, "serve", "--course", folder])  # quoted for any shell
    say(f"\nTo go on in your browser, with the written answers, run:\n  {command}")
    person, link = next(iter(autograder.Course(folder).links().items()))
    say(f"While that runs, you can hand work in as {person.name}, at:\n  {link}")


def _run_demo_assignment(folder: Path, assignment: "autograder.Assignment") -> list[str]:
    """Grade and export one assignment of the demo. Returns the lines that list what it wrote."""
    standings = assignment.grade()
    print_summary(assignment, standings)

    exports = folder.expanduser().resolve() / "demo-lms"
    grades = exports / f"{assignment.name}-grades.csv"
    upload = exports / f"{assignment.name}-canvas-upload.csv"
    quiet = autograder.Course(folder).assignment(assignment.name)  # the summary gave the same warnings
    quiet.export(output=grades)
    quiet.export("canvas", output=upload)
    similarity_page = quiet.similar().page  # first, so that the report links to it
    report = assignment.report()

    scored = [standing for standing in standings if standing.score is not None]
    scored.sort(key=lambda standing: standing.score or 0)
    median_student = scored[len(scored) // 2].student
    return [
        f"\n{assignment.name}",
        f"  Similar work:     {similarity_page}",
        f"  Class report:     {report}",
        f"  A feedback page:  {assignment.feedback_page(median_student)}",
        f"  Grades as CSV:    {grades}",
        f"  Upload to Canvas: {upload}",
    ]


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to make the course.")],
    empty: Annotated[bool, typer.Option("--empty", help="Leave out the poker course.")] = False,
) -> None:
    """Make a course folder, or add to one the poker assignments that it lacks. Overwrites nothing."""
    autograder.Course.create(folder, TERMINAL, empty)
    say(f"The course is in {folder}. Solutions and grades are kept there, so keep it private.")
    say(f"Next, in that folder: pokergrade {'new NAME' if empty else 'serve'}")


def new(
    assignment: AssignmentArgument,
    course: CourseOption = HERE,
    ipynb: Annotated[
        bool, typer.Option("--ipynb", help="Write a notebook and an answer bank instead.")
    ] = False,
) -> None:
    """Start an assignment: one small text file to edit."""
    paths = open_course(course).new(assignment, ipynb)
    for path in paths:
        say(f"Wrote {path}")
    say(f"Edit {'it' if len(paths) == 1 else 'them'}, then run: pokergrade check {assignment}")


def convert(
    assignment: AssignmentArgument,
    to: Annotated[
        str, typer.Option(metavar="py|md|ipynb", help="With ipynb, only the notebooks stay.")
    ] = "py",
    course: CourseOption = HERE,
) -> None:
    """Write an assignment's notebooks as text, to edit from now on."""
    for path in open_course(course).assignment(assignment).convert(to):
        say(f"The source is {path}")


def _chosen_assignments(folder: Path, names: list[str] | None) -> list["autograder.Assignment"]:
    """The assignments that were named, each once, or else all of them."""
    course = open_course(folder)
    if names:
        return [course.assignment(name) for name in dict.fromkeys(names)]
    assignments = course.assignments()
    if not assignments:
        raise UserError(f"{course.root} has no assignment. Start one with `pokergrade new NAME`.")
    return assignments


def check(
    assignments: AssignmentsArgument = None,
    course: CourseOption = HERE,
    mutate: Annotated[
        bool, typer.Option("--mutate", help="Try every small change to the reference.")
    ] = False,
    seeds: Annotated[int, typer.Option(metavar="N", help="Try each answer on this many seeds.")] = 10,
    watch: Annotated[bool, typer.Option("--watch", help="Check again on each save, until Ctrl-C.")] = False,
) -> None:
    """Prove the tests against the reference, and the answer bank or mutants. Look for leaks."""
    if watch:
        with contextlib.suppress(KeyboardInterrupt):
            _check_on_each_save(course, assignments, mutate, seeds)
        return
    gaps = []
    for assignment in _chosen_assignments(course, assignments):
        warn(f"Checking {assignment.name}...")
        proof = assignment.check(mutate, seeds)
        say(proof)
        gaps += proof.gaps
    exit_if(gaps)


def _check_on_each_save(folder: Path, names: list[str] | None, mutate: bool, seeds: int) -> None:
    results = open_course(folder).watch(*names or (), mutate=mutate, seeds=seeds)
    warn("Watching for saves. Press Ctrl-C to stop.")
    with contextlib.closing(results):
        for result in results:
            TERMINAL.progress_bar.close()  # An error may have cut the work short.
            say(f"\n{time.strftime('%H:%M:%S')}")
            say(f"Error: {result}" if isinstance(result, UserError) else result.summary)


def release(
    assignments: AssignmentsArgument = None,
    course: CourseOption = HERE,
    as_zip: Annotated[bool, typer.Option("--zip", help="Also make one archive for students.")] = False,
    single: Annotated[bool, typer.Option("--single", help=_SINGLE_HELP)] = False,
    force: ForceOption = False,
) -> None:
    """Write the hand-outs to release/, without solutions or hidden tests."""
    refused = False
    for assignment in _chosen_assignments(course, assignments):
        try:
            paths = assignment.release(as_zip, force, single)
            say("\n".join(f"Released {path}" for path in paths))
        except Refused as error:
            warn(str(error))
            refused = True
    exit_if(refused)


def gradescope(
    assignment: AssignmentArgument,
    course: CourseOption = HERE,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="[default: in the course]")] = None,
    visibility: Annotated[str, typer.Option(metavar="WHEN", help=_VISIBILITY_HELP)] = "after_published",
    packages: Annotated[list[str] | None, typer.Option("--with", metavar="PACKAGE", help=_WITH_HELP)] = None,
    require_sandbox: SandboxOption = False,
    force: ForceOption = False,
) -> None:
    """Write a Gradescope autograder zip that grades as `grade` does."""
    opened = open_course(course).assignment(assignment)
    say(opened.gradescope(output, visibility, packages or (), require_sandbox, force))
