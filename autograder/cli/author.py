"""The commands for making and handing out assignments."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import HERE, NEEDS_A_PERSON, AssignmentArgument, CourseOption, say, warn
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.authoring.check import Proof
    from autograder.course import CourseFolder

Assignments = Annotated[list[str] | None, typer.Argument(metavar="[ASSIGNMENT]...", help="[default: all]")]


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to make the course.")]) -> None:
    """Make a course folder with the three assignments. Overwrites nothing."""
    from autograder.authoring.scaffold import init_course

    for name in init_course(folder.expanduser()):
        warn(f"Kept your own {name}.")
    say(f"The course is in {folder}. It holds the solutions, so keep it private.")
    say("Next, in that folder: pokergrade release --zip")


def new(assignment: AssignmentArgument, course: CourseOption = HERE) -> None:
    """Start an assignment: a small source notebook and its answer bank."""
    from autograder.authoring.scaffold import new_assignment
    from autograder.course import CourseFolder

    for path in new_assignment(CourseFolder.open(course), assignment):
        say(f"Wrote {path}")
    say(f"Edit them, then run: pokergrade check {assignment}")


def _chosen(folder: Path, assignments: list[str] | None) -> tuple["CourseFolder", list[str]]:
    from autograder.course import CourseFolder

    course = CourseFolder.open(folder)
    if not (names := [course.require(name) for name in assignments or course.assignments()]):
        raise UserError(
            f"{course.path('source', '')} has no assignment. Start one with `pokergrade new NAME`."
        )
    return course, list(dict.fromkeys(names))


def check(assignments: Assignments = None, course: CourseOption = HERE) -> None:
    """Prove the tests against the reference and the answer bank, and look for leaks."""
    opened, names = _chosen(course, assignments)
    from autograder.authoring.check import prove

    failed = False
    for name in names:
        warn(f"Checking {name}...")
        proof = prove(opened, name)
        _print_proof(proof)
        failed |= bool(proof.gaps)
    if failed:
        raise typer.Exit(NEEDS_A_PERSON)


def _print_proof(proof: "Proof") -> None:
    name = proof.plan.assignment
    for key, trials in proof.trials.items():
        if trials:
            say(f"\n{name}: {key}")
        for trial in trials:
            caught = f", caught by {', '.join(trial.caught_by)}" if trial.caught_by else ""
            mark = "GAP" if trial.gaps else "ok "
            score = f"{trial.question.earned:g}/{trial.question.max_score:g}"
            say(f"  {mark} {trial.answer.kind:6} {trial.answer.title}: {score}{caught}")
    if not proof.plan.separate:
        say(f"\nThe tests of {name} run in the students' process.")
        say(
            "These stand in the way of separation:"
            if proof.obstacles
            else "Nothing stands in the way of separation."
        )
        for obstacle in proof.obstacles:
            say(f"  {obstacle}")
        say("Separation is switched on by a course.toml without `separate_tests = false`.")
    answers = sum(map(len, proof.trials.values()))
    say(
        f"\n{name}: {len(proof.gaps)} to mend."
        if proof.gaps
        else f"\n{name}: passed, with {answers} answers from the bank."
    )
    for gap in proof.gaps:
        say(f"  - {gap}")


def release(
    assignments: Assignments = None,
    course: CourseOption = HERE,
    as_zip: Annotated[
        bool, typer.Option("--zip", help="Also make one archive for students to download.")
    ] = False,
) -> None:
    """Write the hand-outs to release/, without solutions or hidden tests."""
    opened, names = _chosen(course, assignments)
    from autograder.authoring import release as releasing

    refused = False
    for name in names:
        released = releasing.release(opened, name, as_zip, warn)
        for path in released.paths:
            say(f"Released {path}")
        if released.faults:
            refused = True
            warn(f"{name} was not released. Mend {opened.path('source', name)}:")
        for fault in released.faults:
            warn(f"  - {fault}")
    if refused:
        raise typer.Exit(NEEDS_A_PERSON)
