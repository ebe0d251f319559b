"""The commands that grade a class's work, and record what staff decide."""

import json
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import exit_if, open_course, say
from autograder.cli.options import HERE, AssignmentArgument, ByOption, CourseOption, SandboxOption
from autograder.cli.summary import print_json, print_summary

StudentArgument = Annotated[str, typer.Argument(metavar="STUDENT", help="The student's id.")]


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


def resolve(
    assignment: AssignmentArgument,
    student: StudentArgument,
    note: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the log. Only staff read it.")] = "",
    reply: Annotated[str, typer.Option(metavar="TEXT", help="Only answer requests for a regrade.")] = "",
    zero: Annotated[bool, typer.Option("--zero", help="Give unreadable work 0.")] = False,
    by: ByOption = "",
    course: CourseOption = HERE,
) -> None:
    """Close a student's review, once a person has looked. Without --zero, it changes no score."""
    closed = open_course(course).assignment(assignment).resolve(student, note, by, zero, reply)
    for closed_note in closed:
        say(f"Resolved: {closed_note.text}")
    if not closed:
        say(f"{student} has no open note, so nothing changed.")


def accept(
    assignment: AssignmentArgument, student: StudentArgument, by: ByOption = "", course: CourseOption = HERE
) -> None:
    """Let an attempt count that came after the student's feedback, or after the best one was marked."""
    open_course(course).assignment(assignment).accept(student, by)
    say(f"That attempt of {student} counts now. Run `pokergrade grade {assignment}`.")


def excuse(
    assignment: AssignmentArgument,
    student: StudentArgument,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the log. Only staff read it.")],
    undo: Annotated[bool, typer.Option("--undo", help="Take an excusal back.")] = False,
    by: ByOption = "",
    course: CourseOption = HERE,
) -> None:
    """Excuse a student, so that the assignment does not count for them."""
    open_course(course).assignment(assignment).excuse(student, reason, undo, by)
    state = "not excused" if undo else "excused"
    say(f"{student} is {state} from {assignment}.")


def adjust(
    assignment: AssignmentArgument,
    student: StudentArgument,
    points: Annotated[float, typer.Argument(metavar="POINTS", help="Such as 2 or -1.5. 0 takes it back.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why. The student reads it.")],
    by: ByOption = "",
    course: CourseOption = HERE,
) -> None:
    """Add points to one student's score, or take some off, in place of any earlier adjustment."""
    standing = open_course(course).assignment(assignment).adjust(student, points, reason, by)
    score = "no score yet" if standing.score is None else f"{standing.score:g} of {standing.max_score:g}"
    say(f"Adjusted by {points:+g}: {student} has {score}.")


def report(assignment: AssignmentArgument, course: CourseOption = HERE) -> None:
    """Write one offline page on how the class did."""
    path = open_course(course).assignment(assignment).report()
    say(f"Wrote {path}")


def similar(
    assignment: AssignmentArgument,
    course: CourseOption = HERE,
    against: Annotated[Path | None, typer.Option(metavar="DIR", help="Also another course or files.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the pairs as JSON.")] = False,
) -> None:
    """Show staff which submissions are suspiciously alike. It changes no score."""
    pairs = open_course(course).assignment(assignment).similar(against)
    if as_json:
        print(json.dumps([vars(pair) for pair in pairs]))
        return
    for pair in pairs:
        say(f"{pair.score:.2f}  {' and '.join(pair.students)}: {', '.join(pair.questions)}")
    say(f"Pairs worth a look: {len(pairs)}. Likeness is not proof.\nWrote {pairs.page}")
