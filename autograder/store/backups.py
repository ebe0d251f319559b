"""Copies of the gradebook: what people gave by hand is the one thing that cannot be made again.

A copy is named for its time and a label, as in `gradebook-2027-02-01-235900-1a2b3c4d.db`. A routine copy's
label is a digest of the work by hand, which shows whether another copy is needed. Routine copies are thinned
out. Those whose label starts with "before", such as before a change of format, are kept for good.
"""

import contextlib
import os
import sqlite3
import tempfile
import time
from pathlib import Path

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import digest
from autograder.store.database import Database
from autograder.store.own_tables import LOG

_NEWEST_KEPT = 3
_DAYS_KEPT = 5  # each with its last copy
_NAME_UP_TO_DAY = len("gradebook-2027-02-01")
_NAME_UP_TO_SECOND = len("gradebook-2027-02-01-235900")
# By table, a query whose answer changes whenever a person does something.
_WORK_BY_HAND = {
    "grade": "SELECT id, manual_score, extra_credit FROM grade "
    "WHERE manual_score IS NOT NULL OR extra_credit IS NOT NULL",
    "comment": "SELECT id, manual_comment FROM comment WHERE manual_comment IS NOT NULL",
    LOG: f"SELECT count(*) FROM {LOG}",
}


def back_up(database: Database, unless_within: float = 0) -> None:
    """Make a routine copy, if work by hand has changed and the last copy is `unless_within` seconds old."""
    routine = [path for path in _backups(database) if "before" not in path.name]
    if routine and 0 <= time.time() - routine[-1].stat().st_mtime < unless_within:
        return
    present = database.tables()
    tables = [table for table in _WORK_BY_HAND if table in present]
    if not database.path or not any(database.run(f"SELECT 1 FROM {table} LIMIT 1") for table in tables):
        return
    label = digest([database.run(_WORK_BY_HAND[table]) for table in tables])[:8]
    if routine and routine[-1].stem.endswith(label):
        return
    routine.append(copy_gradebook(database, label))
    _thin_out(routine)


def _thin_out(oldest_first: list[Path]) -> None:
    last_of_day = {path.name[:_NAME_UP_TO_DAY]: path for path in oldest_first}
    daily = list(last_of_day.values())[-_DAYS_KEPT:]
    for path in oldest_first[:-_NEWEST_KEPT]:
        if path not in daily:
            path.unlink(missing_ok=True)


def copy_gradebook(database: Database, label: str) -> Path:
    """Copy the SQLite file into backups/, whole or not at all, and return the copy's path."""
    moment = time.strftime("%Y-%m-%d-%H%M%S", time.gmtime())
    path = database.backups / f"gradebook-{moment}-{label}.db"
    try:
        path.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as folder:
            partial = Path(folder, "partial")
            partial.touch(0o600)  # it holds the hidden tests
            with database.transaction(writing=False), contextlib.closing(sqlite3.connect(partial)) as copy:
                database.tables()  # takes the lock, and says so if it must wait
                database.connection.backup(copy)
            os.replace(partial, path)
    except (OSError, sqlite3.Error) as error:
        raise UserError(f"No backup could be written in {path.parent}: {error}. Make room there.") from None
    return path


def require_no_earlier_work(course: CourseFolder, database: Database, assignments: list[str]) -> None:
    """Raise if these assignments, of which the gradebook has no result, show signs of earlier grading.

    The gradebook has then been lost, and grading would overwrite the pages that still show the marks.
    """
    for name in assignments:
        page = _any_file(course, "feedback", name) or _any_file(course, "autograded", name)
        if not page:
            continue
        copies = _backups(database)
        or_restore = f", or copy the backup {copies[-1]} in its place" if copies else ""
        raise UserError(
            f"{database.path or 'The gradebook'} is gone, or has lost its results for {name}: {page} shows "
            f"earlier work. Marks given by hand were in it, so nothing was changed. Put it back{or_restore}. "
            "To start again without those marks, first move that assignment's folders out of autograded/ "
            "and feedback/."
        )


def _any_file(course: CourseFolder, step: str, assignment: str) -> Path | None:
    for student in course.students_in(step, assignment):
        for path in course.path(step, assignment, student).glob("*.*"):
            if path.is_file():
                return path
    return None


def _backups(database: Database) -> list[Path]:
    """All copies, oldest first."""
    found = database.backups.glob("gradebook-????-??-??-??????-*.db")
    return sorted(found, key=lambda path: (path.name[:_NAME_UP_TO_SECOND], path.stat().st_mtime_ns))
