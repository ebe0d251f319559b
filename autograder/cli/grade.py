"""The commands that grade a class and tell of the results."""

import json
from typing import TYPE_CHECKING, Annotated, Any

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
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.course import CourseFolder
    from autograder.grading.batch import Options, Summary
    from autograder.model import Standing


def grade(
    assignment: AssignmentArgument,
    course: CourseOption = HERE,
    student: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this student; may be repeated.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Submissions at once [default: all cores].")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="S", help="Seconds for each cell and each test.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Also grade what has not changed.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
    require_sandbox: Annotated[
        bool, typer.Option("--require-sandbox", help="Refuse to grade without full confinement.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
) -> None:
    """Grade what is in submitted/, and write the gradebook, autograded/ and feedback/."""
    from autograder.grading.batch import Options
    from autograder.model import Status

    if timeout is not None and not 0 < timeout < float("inf"):
        raise UserError(f"--timeout must be a number of seconds above 0, not {timeout:g}.")
    opened, assignment = open_assignment(course, assignment)
    summary = run_grading(
        opened, assignment, Options(student or (), jobs, timeout, force, require_sandbox, scheduler)
    )
    if as_json:
        print(json.dumps([_as_json(standing) for standing in summary.standings]))
    elif summary.standings:
        from autograder.cli.summary import print_summary

        print_summary(opened, assignment, summary)
    if any(standing.status in (Status.REVIEW, Status.UNREADABLE) for standing in summary.standings):
        raise typer.Exit(NEEDS_A_PERSON)


def run_grading(course: "CourseFolder", assignment: str, options: "Options") -> "Summary":
    from autograder.cli.progress import progress_bar
    from autograder.grading.batch import grade_class
    from autograder.store.late import policy_warnings

    with progress_bar(f"Grading {assignment}") as on_progress:
        summary = grade_class(course, assignment, options, warn, on_progress)
    if not course.submitters(assignment):
        folder = course.path("submitted", assignment, "<student>")
        warn(f"Nothing to grade in {folder}. Bring work in with `pokergrade collect {assignment} PATH`.")
    elif not options.students:
        for warning in policy_warnings(course.settings.of(assignment), [s.person for s in summary.standings]):
            warn(warning)
    return summary


def _as_json(standing: "Standing") -> dict[str, Any]:
    return {
        "student": standing.person.id,
        "status": standing.status,
        "score": standing.score,
        "max_score": standing.max_score,
        "raw_score": standing.raw_score,
        "late_penalty": standing.late_penalty,
        "protection": standing.protection,
        "notes": standing.notes,
        "questions": {
            q.key: {"score": q.score, "max_score": q.max_score, "verdict": q.verdict, "message": q.message}
            for q in standing.questions
        },
    }


def feedback(
    assignment: AssignmentArgument,
    course: CourseOption = HERE,
    as_zip: Annotated[bool, typer.Option("--zip", help="Also pack the pages into one archive.")] = False,
) -> None:
    """Rewrite the feedback pages with the marks and comments given in formgrader."""
    from autograder.grading.class_list import ClassList, can_be_stored
    from autograder.grading.publisher import Publisher
    from autograder.model import Status
    from autograder.views.feedback import pack_pages

    opened, assignment = open_assignment(course, assignment)
    with opened.locked(warn):
        students = ClassList(opened, assignment, warn)
        standings = students.current_standings()
        graded = [s for s in standings if s.status not in (Status.MISSING, Status.UNGRADED)]
        graded = [standing for standing in graded if can_be_stored(standing.person.id)]
        if not graded:
            raise UserError(f"Nothing is graded yet. Run `pokergrade grade {assignment}` first.")
        with Publisher(students, warn) as publisher:
            for standing in graded:
                publisher.refresh(standing.person.id, standing)
        say(f"Wrote {len(graded)} pages: {opened.feedback_page(assignment, '<student>')}")
        if as_zip:
            say(f"Packed them into {pack_pages(opened, assignment, [s.person.id for s in graded])}")
    if unmarked := sum(bool(standing.unmarked) for standing in graded):
        warn(f"{unmarked} of them still have answers to be marked by hand, and say so.")
    if behind := [s.person.id for s in standings if s.status is Status.UNGRADED or s.outdated]:
        warn(f"Work or tests have changed for {', '.join(behind)}. Run `pokergrade grade {assignment}`.")
        raise typer.Exit(NEEDS_A_PERSON)


def report(assignment: AssignmentArgument, course: CourseOption = HERE) -> None:
    """Write one offline page on how the class did."""
    from autograder.views.report import write_report

    say(f"Wrote {write_report(*open_assignment(course, assignment))}")
