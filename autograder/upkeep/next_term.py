"""Copying a course for the next term: its teaching material, settings and rubrics, and none of its students.

The old course is only read. The new gradebook starts empty and is given the rubrics, since a copy from which
rows were deleted could still hold their bytes.
"""

import contextlib
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder.authoring.due_dates import past_due_warnings, with_weekday
from autograder.authoring.gitignore import write_gitignore
from autograder.course import CourseFolder
from autograder.course.config import CONFIG_FILE
from autograder.course.folder import SETTINGS_FILE
from autograder.errors import UserError
from autograder.files import write_atomically
from autograder.listener import Listener, as_warning
from autograder.notes import listed
from autograder.store.gradebook import Gradebook, stored_assignments
from autograder.store.inherited_rubrics import for_next_term
from autograder.text import decode_text, read_typed_text, with_line_ends_of
from autograder.upkeep.next_config import as_configured, config_files, write_next_config
from autograder.upkeep.next_settings import days_later, moved_dates, next_settings_text
from autograder.upkeep.teaching_material import (
    Files,
    config_modules,
    left_behind,
    path_in_next_term,
    teaching_material,
)

_MOST_DAYS = 36_500
_LARGEST_FILE_SEARCHED = 20 * 1024 * 1024  # bytes


def copy_for_next_term(old: CourseFolder, path: Path, days: int, listener: Listener) -> Path:
    """Make the next term's course at `path`, with dates that are `days` later, and return its full path.

    The listener hears the new dates, and what was changed or left behind. After a failure, nothing is there.
    """
    if isinstance(days, bool) or not isinstance(days, int) or abs(days) > _MOST_DAYS:
        raise UserError(f"Dates cannot move by {days!r} days. Give a whole number, such as 364.")
    folder = path.expanduser().resolve()
    _require_room(old, folder)
    configuration = config_files(old)

    with _removed_on_failure(folder):
        modules = config_modules(configuration[0].parent if configuration else old.home, configuration)
        _copy(modules, folder)
        overrides = write_next_config(old, folder)
        _write_settings(old, folder, days)
        material = teaching_material(old, as_configured(folder))
        _copy(material, folder)

        new = CourseFolder.open(folder)
        report = [
            f"{CONFIG_FILE} now sets {'.'.join(name)} to {value!r}." for name, value in overrides.items()
        ]
        write_gitignore(new, report.append)
        report += _fill_gradebook(old, new, days, listener)
        report += _new_dates(new, listener)
        report += _dropped_settings(old)
        copied = [*configuration, old.settings_file, *modules.values(), *material.values()]
        if names := left_behind(old.root, copied):
            report.append(f"Left behind: {', '.join(names)}")
        report += _traces_of_old_term(old, new, [*modules, *material], listener)
        for assignment in new.assignments():
            report += past_due_warnings(new, assignment)
    for line in report:
        listener.message(line)
    return folder


# The folder


def _require_room(old: CourseFolder, folder: Path) -> None:
    if folder.is_relative_to(old.root):
        raise UserError(
            f"{folder} is inside the course. Name one beside it, such as {old.root.parent / folder.name}."
        )
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} exists and is no empty folder. Nothing is overwritten, so name another.")


@contextlib.contextmanager
def _removed_on_failure(folder: Path) -> Iterator[None]:
    """Make a folder, or use an empty one. If the block fails, all is put back as it was."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException:
        for entry in folder.glob("*"):
            if entry.is_dir():
                shutil.rmtree(entry)
            else:
                entry.unlink()
        for path in made:
            with contextlib.suppress(OSError):
                path.rmdir()
        raise


def _copy(files: Files, folder: Path) -> None:
    """The copies keep their times and modes, so a private file stays private."""
    for place, file in files.items():
        target = folder / place
        if not target.exists():  # A module may be both handed out and imported by the configuration.
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, target)


def _write_settings(old: CourseFolder, folder: Path, days: int) -> None:
    if not old.settings_file.exists():
        return
    lessons = {}
    for assignment, settings in old.settings.assignments.items():
        if settings.lesson and Path(path_in_next_term(old, settings.lesson)) != Path(settings.lesson):
            lessons[assignment] = path_in_next_term(old, settings.lesson)
    text = next_settings_text(read_typed_text(old.settings_file), old.settings, days, lessons)
    write_atomically(folder / SETTINGS_FILE, with_line_ends_of(old.settings_file, text))


# The gradebook


def _fill_gradebook(old: CourseFolder, new: CourseFolder, days: int, listener: Listener) -> list[str]:
    """Bring the rubrics along, and the due dates that only nbgrader has. Returns what to tell staff."""
    in_source = old.assignments()
    report = []
    for assignment, book in stored_assignments(old, listener.message):
        rubrics = book.rubrics_and_locks().rubrics
        if assignment in in_source:
            _copy_assignment(book, new, days, listener)
            if rubrics:
                report.append(f"{assignment} keeps the rubrics of {', '.join(rubrics)}.")
        elif rubrics:
            text = f"{assignment} is no longer in the source, so its rubrics were left behind."
            report.append(as_warning(text))
    return report


def _copy_assignment(old_book: Gradebook, new: CourseFolder, days: int, listener: Listener) -> None:
    shared = old_book.rubrics_and_locks()
    due = None if new.settings.of(old_book.assignment).due else old_book.due_date(student="")
    if not (shared.rubrics or due):
        return
    assert new.gradebook
    new.gradebook.parent.mkdir(parents=True, exist_ok=True)
    with Gradebook(new, old_book.assignment, listener.message) as new_book, new_book.writing():
        if due:
            new_book.write_due_date(days_later(due, days, new.settings.zone))
        if shared.rubrics:
            new_book.write_cells_of(old_book)  # by which `rename` knows the rubrics' cells
            new_book.write_rubrics_and_locks(
                for_next_term(shared, old_book.read().values(), old_book.cells())
            )


# What staff are told


def _new_dates(new: CourseFolder, listener: Listener) -> Iterator[str]:
    zone = new.settings.zone
    for assignment in sorted({*new.assignments(), *new.settings.assignments}):
        dates = moved_dates(new.settings.of(assignment))
        if not dates["due"]:
            with Gradebook(new, assignment, listener.message) as book:
                dates["due"] = book.due_date(student="")
        if stated := [f"{name} {with_weekday(date, zone)}" for name, date in dates.items() if date]:
            yield f"{assignment}: {', '.join(stated)}"


def _dropped_settings(old: CourseFolder) -> Iterator[str]:
    tables = old.settings.assignments
    if count := sum(len(settings.extensions) for settings in tables.values()):
        yield f"Extensions taken out of {SETTINGS_FILE}: {count}."
    if old.settings.canvas or any(settings.canvas_id for settings in tables.values()):
        yield f"For Canvas, give {SETTINGS_FILE} the new course's [canvas] table and each `canvas_id`."
    if old.settings.lti:
        yield "The new course is not connected to the LMS. Connect it on the site, under LMS."


def _traces_of_old_term(
    old: CourseFolder, new: CourseFolder, places: Iterable[Path], listener: Listener
) -> Iterator[str]:
    """Warn of each file that names a student or the old course's folder, where staff have typed those."""
    with Gradebook(old, "", listener.message) as book:
        people = book.people().values()
    full_names = {person.name for person in people if person.first_name and person.last_name}
    students = sorted(full_names | {person.email for person in people if person.email})
    old_folder = re.compile(re.escape(str(old.root)) + r"(?![\w.-])")

    for place in dict.fromkeys([Path(CONFIG_FILE), Path(SETTINGS_FILE), *places]):
        file = new.root / place
        if not file.is_file() or file.stat().st_size > _LARGEST_FILE_SEARCHED:
            continue
        text = decode_text(file.read_bytes())
        if named := [student for student in students if student in text]:
            yield as_warning(f"{file} names {listed(named)} of the old class. See whether it should.")
        if old_folder.search(text):
            yield as_warning(f"{file} names the old course's folder. See whether it should.")
