"""Renaming an assignment: its folders, its settings and its part of the gradebook.

Each step passes over what is done already. So it completes a renaming that was begun by hand, or cut short.
"""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from autograder.authoring.scaffold import require_assignment_name
from autograder.authoring.single import hand_singles_over
from autograder.course import CourseFolder
from autograder.course.cache import delete_cached_plan
from autograder.course.config import CONFIG_FILE
from autograder.errors import UserError
from autograder.files import read_tree
from autograder.grading.class_list import ClassList
from autograder.grading.saving import refresh
from autograder.listener import Listener
from autograder.store import backups, moving
from autograder.store.gradebook import Gradebook
from autograder.store.records import AuditEntry
from autograder.upkeep.renaming_cells import rename_part, renamed_notebook
from autograder.upkeep.settings_file import rename_assignment_settings


@dataclass(frozen=True)
class _Move:
    old: Path
    new: Path
    is_derived: bool = False  # commands make it again, so what is under the new name can stay

    @property
    def is_blocked(self) -> bool:
        # Where the disk ignores case, hw and HW are one folder.
        return self.new.exists() and not self.new.samefile(self.old)


def rename_assignment(course: CourseFolder, old: str, new: str, by: str, listener: Listener) -> None:
    """The caller holds the course's lock. Nothing changes unless all of it can be done."""
    _require_names(course, old, new)
    with Gradebook(course, old, listener.message) as book:
        stored = book.assignments()
        moves = [move for move in _moves(course, old, new) if os.path.lexists(move.old)]
        if not (moves or old in stored or old in course.settings.assignments):
            raise UserError(f"Nothing is stored under the name {old!r}.")
        _require_room(course, old, new, moves)
        if old in stored and new in stored:
            _require_no_marks(course, new, listener)
        backups.back_up(book)

        for move in moves:  # the source goes first: from then on, other commands say to finish this one
            _make(move)
        for student in course.students_in("feedback", new):
            page = course.feedback_page(new, student)
            if page.with_name(f"{old}.html").exists() and not page.exists():
                page.with_name(f"{old}.html").rename(page)
        hand_singles_over(course, old, new)
        delete_cached_plan(course, old)
        rename_assignment_settings(course, old, new)
        if old in stored:
            with book.writing():
                book.log(AuditEntry(datetime.now(UTC), by, "rename", "", old, f"to {new}", ""))
                moving.rename_assignment_rows(book, new)
    if old in stored:
        _catch_up(CourseFolder.open(course.home, course), new, by, listener)


def _catch_up(course: CourseFolder, assignment: str, by: str, listener: Listener) -> None:
    """The feedback pages show the name. And who renames a folder by hand often renames its notebook too."""
    with ClassList(course, assignment, listener, None) as students:
        notebook = renamed_notebook(students)
    if notebook:
        rename_part(course, assignment, *notebook, by, listener)
    with ClassList(CourseFolder.open(course.home, course), assignment, listener, None) as students:
        for standing in students.standings():
            if course.feedback_page(assignment, standing.student).exists() and standing.questions:
                refresh(students, standing)


def _moves(course: CourseFolder, old: str, new: str) -> Iterator[_Move]:
    yield _Move(course.path("source", old), course.path("source", new))
    yield _Move(course.root / "answers" / old, course.root / "answers" / new)
    yield _Move(course.collected(old), course.collected(new))
    for step in ("submitted", "autograded", "feedback"):
        for student in course.students_in(step, old):
            yield _Move(course.path(step, old, student), course.path(step, new, student), step != "submitted")
    for path_of in (course.report_page, course.similarity_page, course.release_archive):
        yield _Move(path_of(old), path_of(new), is_derived=True)
    yield _Move(course.path("release", old), course.path("release", new), is_derived=True)


def _require_names(course: CourseFolder, old: str, new: str) -> None:
    assignments = course.assignments()
    if old == new:
        raise UserError(f"{old} has that name already.")
    if not old or old.startswith(".") or "\\" in old:  # it would lead to other folders
        raise UserError(f"{old!r} cannot name an assignment.")
    if old in assignments and new in assignments:
        raise UserError(f"There is an assignment {new} already. Choose another name.")
    if old in assignments:
        require_assignment_name(new)
    elif new not in assignments:
        raise UserError(
            f"Neither {old} nor {new} is in {course.path('source', '')}. Name the folder as it is now."
        )
    if not set(course.editable(old)) <= set(course.editable(new)):
        raise UserError(
            f"Autograde.exclude_overwriting in {CONFIG_FILE} names {old}. First write {new} there."
        )


def _require_room(course: CourseFolder, old: str, new: str, moves: list[_Move]) -> None:
    if old in course.settings.assignments and new in course.settings.assignments:
        raise UserError(f"{course.settings_file} has tables for both {old} and {new}. Keep one of them.")
    for move in moves:
        if move.is_blocked and not move.is_derived and not _are_copies(move.old, move.new):
            raise UserError(
                f"Nothing was renamed, since both {move.old} and {move.new} exist, and they differ. Move the "
                "one that should not count out of the course."
            )


def _require_no_marks(course: CourseFolder, name: str, listener: Listener) -> None:
    with Gradebook(course, name, listener.message) as book:
        if moving.has_work_by_hand(book):
            raise UserError(
                f"The gradebook has marks or decisions under the name {name} already. To give those up, "
                f"run `nbgrader db assignment remove {name} --force` first."
            )


def _are_copies(one: Path, other: Path) -> bool:
    """Two folders with the same files. The second is no link, which might lead into the first."""
    return other.is_dir() and not other.is_symlink() and read_tree(one) == read_tree(other)


def _make(move: _Move) -> None:
    if not move.is_blocked:
        move.new.parent.mkdir(parents=True, exist_ok=True)
        move.old.rename(move.new)
    elif move.old.is_dir() and not move.old.is_symlink():
        shutil.rmtree(move.old)
    else:
        move.old.unlink()
