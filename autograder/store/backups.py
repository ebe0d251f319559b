"""Copies of the gradebook: what people gave by hand is the one thing that cannot be made again."""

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

_NEWEST_KEPT, _DAYS_KEPT = 3, 5
_DAY, _SECOND = len("gradebook-2027-02-01"), len("gradebook-2027-02-01-235900")
_GIVEN_BY_HAND = {
    "grade": "SELECT id, manual_score, extra_credit FROM grade "
    "WHERE manual_score IS NOT NULL OR extra_credit IS NOT NULL",
    "comment": "SELECT id, manual_comment FROM comment WHERE manual_comment IS NOT NULL",
    "pokergrade_log": "SELECT count(*) FROM pokergrade_log",
}


def back_up(database: Database, unless_within: float = 0) -> None:
    """If work by hand has changed since the last backup, and that is `unless_within` seconds old."""
    routine = [path for path in _backups(database) if "before" not in path.name]
    if routine and 0 <= time.time() - routine[-1].stat().st_mtime < unless_within:
        return
    tables = database.tables()
    rows = (database.run(f"SELECT 1 FROM {table} LIMIT 1") for table in _GIVEN_BY_HAND if table in tables)
    if not (database.path and any(rows)):
        return
    label = digest([database.run(sql) for table, sql in _GIVEN_BY_HAND.items() if table in tables])[:8]
    if routine and routine[-1].stem.endswith(label):
        return
    routine.append(copy_gradebook(database, label))
    last_of_day = {path.name[:_DAY]: path for path in routine}
    for path in set(routine[:-_NEWEST_KEPT]).difference(list(last_of_day.values())[-_DAYS_KEPT:]):
        path.unlink(missing_ok=True)


def copy_gradebook(database: Database, label: str) -> Path:
    path = database.backups / f"gradebook-{time.strftime('%Y-%m-%d-%H%M%S', time.gmtime())}-{label}.db"
    try:
        path.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as folder:
            (partial := Path(folder, "partial")).touch(0o600)  # it holds the hidden tests
            with database.transaction(writing=False), contextlib.closing(sqlite3.connect(partial)) as copy:
                database.tables()  # takes the lock, and says so if it must wait
                database.connection.backup(copy)
            os.replace(partial, path)
    except (OSError, sqlite3.Error) as error:
        raise UserError(f"No backup could be written in {path.parent}: {error}. Make room there.") from None
    return path


def require_no_earlier_work(course: CourseFolder, database: Database, assignments: list[str]) -> None:
    """For assignments of which the gradebook has no result. Grading would overwrite the marked pages."""
    places = ((step, name) for name in assignments for step in ("feedback", "autograded"))
    for step, name in places:
        folders = (course.path(step, name, student) for student in course.students_in(step, name))
        if page := next((file for one in folders for file in one.glob("*.*") if file.is_file()), None):
            newest = _backups(database)[-1:]
            raise UserError(
                f"{database.path or 'The gradebook'} is gone, or has lost its results for {name}: {page} "
                "shows earlier work. Marks given by hand were in it, so nothing was changed. Put it back"
                f"{f', or copy the backup {newest[0]} in its place' if newest else ''}. To start again "
                f"without those marks, first move that assignment's folders out of autograded/ and feedback/."
            )


def _backups(database: Database) -> list[Path]:
    """Oldest first."""
    found = database.backups.glob("gradebook-????-??-??-??????-*.db")
    return sorted(found, key=lambda path: (path.name[:_SECOND], path.stat().st_mtime_ns))
