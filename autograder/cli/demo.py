"""The command that shows a whole term on an invented class."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import say, warn
from autograder.errors import UserError
from autograder.files import write_atomically

if TYPE_CHECKING:
    from autograder.course import CourseFolder
    from autograder.model import Plan

_LMS_FOLDER = "demo-lms"


def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to put it.")] = Path("demo"),
) -> None:
    """Release the course, grade an invented class from a Canvas download, and export the grades."""
    from autograder.authoring import sample_class
    from autograder.authoring.release import release
    from autograder.authoring.scaffold import init_course
    from autograder.course import CourseFolder, bundled_course

    folder = folder.expanduser()
    if not (folder / _LMS_FOLDER).is_dir() and any(folder.glob("submitted/*/*")):
        raise UserError(
            f"{folder} holds students' work, and the demo would add invented ones. Name a new folder."
        )
    init_course(folder)
    course, plans = CourseFolder.open(folder), []
    for assignment in CourseFolder.open(bundled_course()).assignments():
        released = release(course, assignment, True, warn)
        if released.faults:
            raise UserError(
                f"{assignment} in {folder} cannot be released: {released.faults[0]} Try a new folder."
            )
        say(f"Released {released.paths[-1]}")
        plans.append(released.plan)

    roster = course.root / _LMS_FOLDER / "canvas-gradebook.csv"
    write_atomically(roster, sample_class.roster(plans))
    to_open = [line for plan in plans for line in _run_assignment(course, plan, roster)]
    say("\nThe students are invented and their answers model-written. Open these:")
    say("\n".join(to_open))


def _run_assignment(course: "CourseFolder", plan: "Plan", roster: Path) -> list[str]:
    from autograder.authoring import sample_class
    from autograder.authoring.bank import read_bank
    from autograder.cli.grade import run_grading
    from autograder.cli.summary import print_summary
    from autograder.grading.batch import Options
    from autograder.lms.collect import collect
    from autograder.lms.export import export
    from autograder.views.report import write_report

    name = plan.assignment
    download = roster.with_name(f"{name}-submissions.zip")
    write_atomically(download, sample_class.download(plan, read_bank(course, plan)))
    collect(course, name, download, roster, warn)
    say("")
    summary = run_grading(course, name, Options())
    print_summary(course, name, summary)

    grades, upload = roster.with_name(f"{name}-grades.csv"), roster.with_name(f"{name}-canvas-upload.csv")
    write_atomically(grades, export(course, name, "csv").text)
    write_atomically(upload, export(course, name, "canvas").text)
    scored = [standing for standing in summary.standings if standing.score is not None]
    middling = sorted(scored, key=lambda standing: standing.score or 0)[len(scored) // 2]
    return [
        f"\n{name}",
        f"  Class report:     {write_report(course, name)}",
        f"  A feedback page:  {course.feedback_page(name, middling.person.id)}",
        f"  Grades as CSV:    {grades}",
        f"  Upload to Canvas: {upload}",
    ]
