"""Renaming an assignment: its folders, its settings and its part of the gradebook.

Each step passes over what is done already. So it completes a renaming that was begun by hand, or cut short.
"""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.scaffold import require_assignment_name
from autograder.authoring.single import rename_single_files
from autograder.course import CourseFolder
from autograder.course.cache import delete_cached_plan
from autograder.course.config import CONFIG_FILE
from autograder.errors import UserError
from autograder.files import read_tree
from autograder.grading.class_list import ClassList
from autograder.grading.saving import refresh_page
from autograder.listener import Listener
from autograder.lms.lti.store import rename_in_links
from autograder.store import backups, moving
from autograder.store.gradebook import Gradebook
from autograder.store.log import audit_entry
from autograder.upkeep.renaming_cells import rename_part, renamed_notebook
from autograder.upkeep.settings_file import rename_assignment_settings


@dataclass(frozen=True)
class _Move:
    """A file or a folder that is named after the assignment."""

    old: Path
    new: Path
    is_derived: bool = False  # commands make it again, so what is under the new name can stay

    @property
    def is_blocked(self) -> bool:
        """Whether something else is under the new name already."""
        # Where the disk ignores case, hw and HW are one folder.
        return self.new.exists() and not self.new.samefile(self.old)


def rename_assignment(course: CourseFolder, old: str, new: str, by: str, listener: Listener) -> None:
    """Move all that is kept under the name `old` to `new`. The caller holds the course's lock.

    Nothing changes unless all of it can be done.
    """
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
            _carry_out(move)
        _rename_feedback_pages(course, old, new)
        rename_single_files(course, old, new)
        delete_cached_plan(course, old)
        course.preview_page(old).unlink(missing_ok=True)  # It shows a hand-out under the old name.
        rename_in_links(course, old, new)
        rename_assignment_settings(course, old, new)
        if old in stored:
            with book.writing():
                book.log(audit_entry(by, "rename", subject=old, change=f"to {new}"))
                moving.rename_assignment_rows(book, new)
    if old in stored:
        _catch_up(CourseFolder.open(course.home, course), new, by, listener)


def _rename_feedback_pages(course: CourseFolder, old: str, new: str) -> None:
    """A page's own file is named after the assignment too."""
    for student in course.students_in("feedback", new):
        page = course.feedback_page(new, student)
        old_page = page.with_name(f"{old}.html")
        if old_page.exists() and not page.exists():
            old_page.rename(page)


def _catch_up(course: CourseFolder, assignment: str, by: str, listener: Listener) -> None:
    """Follow a notebook that was renamed by hand with its folder. Then rewrite the pages with the name."""
    with ClassList(course, assignment, listener, None) as class_list:
        names = renamed_notebook(class_list)
    if names:
        old_file, new_file = names
        rename_part(course, assignment, old_file, new_file, by, listener)
    with ClassList(CourseFolder.open(course.home, course), assignment, listener, None) as class_list:
        for standing in class_list.standings():
            if course.feedback_page(assignment, standing.student).exists() and standing.questions:
                refresh_page(class_list, standing)


def _moves(course: CourseFolder, old: str, new: str) -> Iterator[_Move]:
    """Every place that can be named after the assignment, whether it exists or not."""
    yield _Move(course.path("source", old), course.path("source", new))
    yield _Move(course.bank_folder(old), course.bank_folder(new))
    yield _Move(course.collected(old), course.collected(new))
    for step in ("submitted", "autograded", "feedback"):
        for student in course.students_in(step, old):
            is_derived = step != "submitted"
            yield _Move(course.path(step, old, student), course.path(step, new, student), is_derived)
    for path_of in (course.report_page, course.similarity_page, course.release_archive, course.site_folder):
        yield _Move(path_of(old), path_of(new), is_derived=True)
    yield _Move(course.path("release", old), course.path("release", new), is_derived=True)


def _require_names(course: CourseFolder, old: str, new: str) -> None:
    """Raise UserError unless the source has just one of the two names, and the new one can be used."""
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
    """Raise UserError if the renaming would overwrite settings, or files that cannot be made again."""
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


def _are_copies(first: Path, second: Path) -> bool:
    """Whether two folders have the same files. The second must be no link, which might lead to the first."""
    return second.is_dir() and not second.is_symlink() and read_tree(first) == read_tree(second)


def _carry_out(move: _Move) -> None:
    """Move it. If it is blocked, the new name has a copy or something derived, so the old one is deleted."""
    if not move.is_blocked:
        move.new.parent.mkdir(parents=True, exist_ok=True)
        move.old.rename(move.new)
    elif move.old.is_dir() and not move.old.is_symlink():
        shutil.rmtree(move.old)
    else:
        move.old.unlink()
