"""Noticing an assignment that was renamed by hand, whose marks are still under its old name."""

from collections.abc import Iterator

from autograder.course import CourseFolder
from autograder.course.source import read_source
from autograder.errors import UserError
from autograder.intake.arrival import read_handed_in
from autograder.listener import Listener
from autograder.model import Person
from autograder.store.gradebook import Gradebook


def former_assignments(course: CourseFolder, listener: Listener) -> Iterator[tuple[str, Gradebook]]:
    """Those that the gradebook knows and the source does not, each with its part of the gradebook."""
    with Gradebook(course, "", listener.message) as book:
        names = book.assignments()
    for name in sorted(set(names) - set(course.assignments())):
        with Gradebook(course, name, listener.message) as book:
            yield name, book


def refuse_if_renamed(course: CourseFolder, book: Gradebook, listener: Listener) -> None:
    """Stop before an assignment starts afresh, and leaves its marks and groups behind under another name."""
    if book.has_results():
        return
    assignment = book.assignment
    for name, former in former_assignments(course, listener):
        if _may_have_become(course, former, assignment):
            raise UserError(
                f"{name} is gone from the source, and {assignment} looks like it under a new name. To bring "
                f"its marks and settings along, run `pokergrade rename {name} {assignment}`. If it is "
                f"another assignment, put the source of {name} back, or give up that one's marks with "
                f"`nbgrader db assignment remove {name} --force`."
            )


def _may_have_become(course: CourseFolder, book: Gradebook, assignment: str) -> bool:
    """It has, if the same files are handed in under the new name, or the same class meets the same cells."""
    name, states = book.assignment, book.read()
    submitters = set(course.submitters(assignment))
    for student in submitters & states.keys():
        if states[student].grading.files == read_handed_in(course, assignment, Person(student)).files:
            return True
    old_ids = {grade_id for _, grade_id in book.cells()}
    cells = (
        cell for notebook in read_source(course, assignment).notebooks.values() for cell in notebook["cells"]
    )
    metadata = (cell["metadata"].get("nbgrader") or {} for cell in cells)
    new_ids = {one.get("grade_id") for one in metadata if any(map(one.get, ("grade", "solution", "task")))}
    if 2 * len(old_ids & new_ids) < len(old_ids | new_ids):
        return False
    if not submitters:
        return bool(course.submitters(name))
    if not states:  # it was collected, and not graded yet
        return course.collected(name).is_dir() or bool(submitters & book.rulings().keys())
    return bool(submitters & states.keys())
