"""A course with an invented class, to try things on."""

from pathlib import Path

from autograder.api.assignment import Assignment, PathLike
from autograder.api.course import Course
from autograder.authoring import sample_class
from autograder.authoring.bank import read_bank
from autograder.course import CourseFolder, bundled_course
from autograder.course.plan import build_plan
from autograder.errors import UserError
from autograder.files import write_atomically
from autograder.listener import Listener

LMS_FOLDER = "demo-lms"


def create_demo(path: PathLike, listener: Listener | None = None) -> list[Assignment]:
    """The poker assignments, released and collected from made-up Canvas downloads, which stay in demo-lms/."""
    root = Path(path).expanduser()
    if not (root / LMS_FOLDER).is_dir() and any(root.glob("submitted/*/*")):
        raise UserError(
            f"{root} holds students' work, and the demo would add invented ones. Name a new folder."
        )
    course, folder = Course.create(root, listener), CourseFolder.open(root)
    plans = [build_plan(folder, name) for name in CourseFolder.open(bundled_course()).assignments()]
    write_atomically(roster := root / LMS_FOLDER / "canvas-gradebook.csv", sample_class.roster(plans))
    assignments = [course.assignment(plan.assignment) for plan in plans]
    for plan, assignment in zip(plans, assignments, strict=True):
        assignment.release(zip=True)
        download = roster.with_name(f"{plan.assignment}-submissions.zip")
        write_atomically(download, sample_class.download(plan, read_bank(folder, plan)))
        assignment.collect(download, roster)
    return assignments
