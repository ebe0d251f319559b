"""Noticing assignments and cells that were renamed by hand, whose marks are still under the old names.

The gradebook knows both only by name. If the folders of `hw1` are renamed to `week1`, for example, grading
would start afresh, and silently leave every mark behind. So commands stop, and name `pokergrade rename`.
An assignment is recognised by the files that were handed in or by its cells' ids, and a cell by the id that
Jupyter gave it or by its text.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache

from autograder.course import CourseFolder
from autograder.course.notebook_files import nbgrader_metadata
from autograder.course.source import is_part_of_question, read_source
from autograder.errors import UserError
from autograder.intake.arrival import read_handed_in
from autograder.listener import Listener
from autograder.model import Person
from autograder.notes import listed
from autograder.store.gradebook import Gradebook, stored_assignments
from autograder.store.records import CellKey, MarkScale, StudentState

_SAMPLE_SIZE = 20  # students, whose files show what a folder holds


def former_assignments(course: CourseFolder, listener: Listener) -> Iterator[tuple[str, Gradebook]]:
    """The assignments that the gradebook knows and the source does not, each with its `Gradebook`."""
    return stored_assignments(course, listener.message, excepted=course.assignments())


def refuse_if_renamed(course: CourseFolder, book: Gradebook, listener: Listener) -> None:
    """Raise UserError if the assignment of `book` seems to have its marks and groups under another name."""
    assignment = book.assignment
    has_results = book.has_results()
    sample = _Sample(course, assignment)
    if has_results and any(sample.is_graded_in(book)):
        return
    for name, other_book in stored_assignments(course, listener.message, excepted=[assignment]):
        if has_results or name in course.assignments():  # one name has had two assignments
            if _work_has_moved(course, other_book, sample):
                raise UserError(
                    f"The work in {assignment} was graded as {name}, so the assignments seem to have been "
                    "renumbered by hand. Give their folders the old names back, and then rename one at a "
                    f"time, as in `pokergrade rename {name} {assignment}`, which brings the marks along."
                )
        elif _may_have_become(course, other_book, sample):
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
        self._students = sorted(storable)[:_SAMPLE_SIZE]
        self._files_of = cache(lambda student: read_handed_in(course, assignment, Person(student)).files)

    def is_graded_in(self, book: Gradebook) -> Iterator[bool]:
        """For each student: whether `book` has a result of those very files."""
        for student in self._students:
            graded_files = book.read(student)[student].grading.files
            yield bool(graded_files) and graded_files == self._files_of(student)


def _work_has_moved(course: CourseFolder, book: Gradebook, sample: _Sample) -> bool:
    """Whether `book` has results of most of this sample, and of none that lies under its own name."""
    is_graded = list(sample.is_graded_in(book))
    if 2 * sum(is_graded) <= len(is_graded):
        return False
    return not any(_Sample(course, book.assignment).is_graded_in(book))


def _may_have_become(course: CourseFolder, book: Gradebook, sample: _Sample) -> bool:
    """Whether the assignment of `book`, which has left the source, may now be that of `sample`.

    It may, if the same files are handed in under the new name, or the same class meets mostly the same cells.
    """
    if any(sample.is_graded_in(book)):
        return True
    states = book.read()
    submitters = set(course.submitters(sample.assignment))
    old_ids = {grade_id for _, grade_id in book.cells()}
    new_ids = _grade_ids_in_source(course, sample.assignment)
    if 2 * len(old_ids & new_ids) < len(old_ids | new_ids):
        return False
    if not submitters:
        return bool(course.submitters(book.assignment))
    if not states:  # it was collected, and not graded yet
        return course.collected(book.assignment).is_dir() or bool(submitters & book.overrides().keys())
    return bool(submitters & states.keys())


def _grade_ids_in_source(course: CourseFolder, assignment: str) -> set[str | None]:
    grade_ids = set()
    for notebook in read_source(course, assignment).notebooks.values():
        for cell in notebook["cells"]:
            if is_part_of_question(cell):
                grade_ids.add(nbgrader_metadata(cell).get("grade_id"))
    return grade_ids


def refuse_if_renumbered(
    assignment: str, states: Iterable[StudentState], stored: Collection[CellKey], scales: Sequence[MarkScale]
) -> None:
    """Raise UserError if marks would stay with an id that has passed to another cell, as in renumbering.

    `stored` are the cells that the gradebook has, and `scales` are the source's.
    """
    in_source = {scale.cell for scale in scales}
    cells_now = _by_identity(scales)
    new_ids: dict[str, str] = {}
    for state in states:
        cells_then = _by_identity([scale for scale in state.grading.scales if scale.cell in stored])
        for identity in cells_then.keys() & cells_now.keys():
            old, new = cells_then[identity], cells_now[identity]
            is_id_reused = old.cell != new.cell and (old.cell in in_source or new.cell in stored)
            if is_id_reused and (state.is_marked(old.cell) or state.is_marked(new.cell)):
                new_ids[old.grade_id] = new.grade_id
    if new_ids:
        old_id, new_id = min(new_ids.items())
        changes = listed(f"`{old}` is now `{new}`" for old, new in sorted(new_ids.items()))
        raise UserError(
            f"In {assignment}, {changes}, so marks given by hand would stay with the wrong cells. Give the "
            "cells their old ids back, and then rename one at a time, as in "
            f"`pokergrade rename {assignment}/{old_id} {new_id}`, which brings the marks along."
        )


def _by_identity(scales: Sequence[MarkScale]) -> dict[tuple[str, str], MarkScale]:
    """The scales by notebook and identity. Cells that share an identity are left out."""
    counts = Counter((scale.notebook, scale.identity) for scale in scales if scale.identity)
    unique = [scale for scale in scales if counts[scale.notebook, scale.identity] == 1]
    return {(scale.notebook, scale.identity): scale for scale in unique}
