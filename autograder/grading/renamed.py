"""Noticing assignments and cells that were renamed by hand, whose marks are still under the old names."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache

from autograder.course import CourseFolder
from autograder.course.source import read_source
from autograder.errors import UserError
from autograder.intake.arrival import read_handed_in
from autograder.listener import Listener
from autograder.model import Person
from autograder.notes import listed
from autograder.store.gradebook import Gradebook
from autograder.store.records import CellKey, ScoreBox, StudentState

_SAMPLE = 20  # students, whose files show what a folder holds


def former_assignments(course: CourseFolder, listener: Listener) -> Iterator[tuple[str, Gradebook]]:
    """Those that the gradebook knows and the source does not, each with its part of the gradebook."""
    return _stored_assignments(course, listener, excepted=course.assignments())


def _stored_assignments(
    course: CourseFolder, listener: Listener, excepted: Collection[str]
) -> Iterator[tuple[str, Gradebook]]:
    with Gradebook(course, "", listener.message) as book:
        names = book.assignments()
    for name in sorted(set(names) - set(excepted)):
        with Gradebook(course, name, listener.message) as book:
            yield name, book


def refuse_if_renamed(course: CourseFolder, book: Gradebook, listener: Listener) -> None:
    """Stop before an assignment leaves its marks and groups behind under another name."""
    assignment, has_results = book.assignment, book.has_results()
    work = _Sample(course, assignment)
    if has_results and any(work.graded_in(book)):
        return
    for name, other in _stored_assignments(course, listener, excepted=[assignment]):
        if has_results or name in course.assignments():  # one name has had two assignments
            if _has_moved(course, other, work):
                raise UserError(
                    f"The work in {assignment} was graded as {name}, so the assignments seem to have been "
                    "renumbered by hand. Give their folders the old names back, and then rename one at a "
                    f"time, as in `pokergrade rename {name} {assignment}`, which brings the marks along."
                )
        elif _may_have_become(course, other, work):
            raise UserError(
                f"{name} is gone from the source, and {assignment} looks like it under a new name. To bring "
                f"its marks and settings along, run `pokergrade rename {name} {assignment}`. If it is "
                f"another assignment, put the source of {name} back, or give up that one's marks with "
                f"`nbgrader db assignment remove {name} --force`."
            )


class _Sample:
    """Some of the work that was handed in for an assignment. Each folder is read once, when it is needed."""

    def __init__(self, course: CourseFolder, assignment: str) -> None:
        self.assignment = assignment
        storable = filter(str.isprintable, course.submitters(assignment))  # a folder's name need not be UTF-8
        self._students = sorted(storable)[:_SAMPLE]
        self._files = cache(lambda student: read_handed_in(course, assignment, Person(student)).files)

    def graded_in(self, book: Gradebook) -> Iterator[bool]:
        """For each student: whether `book` has a result of those very files."""
        for student in self._students:
            files = book.read(student)[student].grading.files
            yield bool(files) and files == self._files(student)


def _has_moved(course: CourseFolder, book: Gradebook, work: _Sample) -> bool:
    """Whether what `book` has results of is this `work`, and no longer lies under its own name."""
    is_there = list(work.graded_in(book))
    return 2 * sum(is_there) > len(is_there) and not any(_Sample(course, book.assignment).graded_in(book))


def _may_have_become(course: CourseFolder, book: Gradebook, work: _Sample) -> bool:
    """It has, if the same files are handed in under the new name, or the same class meets the same cells."""
    if any(work.graded_in(book)):
        return True
    assignment, name, states = work.assignment, book.assignment, book.read()
    submitters = set(course.submitters(assignment))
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


def refuse_if_renumbered(
    assignment: str, states: Iterable[StudentState], stored: Collection[CellKey], boxes: Sequence[ScoreBox]
) -> None:
    """Stop before marks stay with an id that has passed to another cell.

    `stored` are the cells that the gradebook has, and `boxes` are the source's.
    """
    in_source, now = {box.cell for box in boxes}, _cells_by_identity(boxes)
    moves: dict[str, str] = {}
    for state in states:
        then = _cells_by_identity([box for box in state.grading.boxes if box.cell in stored])
        for old, new in ((then[identity], now[identity]) for identity in then.keys() & now.keys()):
            is_reused = old != new and (old in in_source or new in stored)
            if is_reused and (state.is_marked(old) or state.is_marked(new)):
                moves[old[1]] = new[1]
    if moves:
        old_id, new_id = min(moves.items())
        changes = listed(f"`{old}` is now `{new}`" for old, new in sorted(moves.items()))
        raise UserError(
            f"In {assignment}, {changes}, so marks given by hand would stay with the wrong cells. Give the "
            "cells their old ids back, and then rename one at a time, as in "
            f"`pokergrade rename {assignment}/{old_id} {new_id}`, which brings the marks along."
        )


def _cells_by_identity(boxes: Sequence[ScoreBox]) -> dict[tuple[str, str], CellKey]:
    """By notebook and identity. Cells that are known only by a text which they share are left out."""
    counts = Counter((box.cell[0], box.identity) for box in boxes if box.identity)
    return {(box.cell[0], box.identity): box.cell for box in boxes if counts[box.cell[0], box.identity] == 1}
