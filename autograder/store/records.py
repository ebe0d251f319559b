"""What the gradebook holds on an assignment, read without importing nbgrader so that a rerun is quick."""

import contextlib
import functools
import json
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.model import Person, Result

FORMAT = 1
RECORD_TABLE = "pokergrade_record"
LOCK_PATIENCE_SECONDS = 600

CellKey = tuple[str, str]  # notebook and grade_id
Query = Callable[[str, dict[str, str]], list[Any]]
T = TypeVar("T")


@dataclass(frozen=True)
class SetAside:
    """What a person gave to an answer that has since changed, or to a cell that is gone."""

    notebook: str
    grade_id: str
    answer: str  # a digest of the answer that it was given to
    score: float | None = None
    extra_credit: float | None = None
    comment: str | None = None

    @property
    def holds_points(self) -> bool:
        return self.score is not None or self.extra_credit is not None

    @property
    def holds_something(self) -> bool:
        return self.holds_points or bool(self.comment)


@dataclass(frozen=True)
class Record:
    """Our own row for a submission. It is written in the same transaction as nbgrader's rows."""

    result: Result | None = None
    files: str = ""  # a digest of the submitted files
    setup: str = ""  # a digest of the tests and limits; empty if the next run should try again
    answers: dict[str, dict[str, str]] = field(default_factory=dict)  # by notebook and grade_id
    set_aside: tuple[SetAside, ...] = ()


@dataclass(frozen=True)
class Mark:
    auto: float | None = None
    manual: float | None = None
    extra_credit: float | None = None


@dataclass
class Entry:
    record: Record = field(default_factory=Record)
    marks: dict[CellKey, Mark] = field(default_factory=dict)
    comments: dict[CellKey, str] = field(default_factory=dict)  # given by hand
    late_penalty: float = 0.0


@dataclass
class Ledger:
    entries: defaultdict[str, Entry] = field(default_factory=lambda: defaultdict(Entry))
    people: dict[str, Person] = field(default_factory=dict)


@functools.cache
def _adapter() -> TypeAdapter[Record]:
    return TypeAdapter(Record)


def dump_record(record: Record) -> str:
    return json.dumps(_adapter().dump_python(record))


def load_record(written_as: int, data: str) -> Record:
    if written_as > FORMAT:
        raise UserError(
            f"The gradebook has format {written_as}, and this pokergrade reads {FORMAT}. Upgrade it."
        )
    try:
        return _adapter().validate_python(json.loads(data))
    except (ValidationError, ValueError):
        raise UserError(f"A row of {RECORD_TABLE} in the gradebook is damaged. Restore a backup.") from None


def sqlite_file(course: CourseFolder) -> Path | None:
    url = course.db_url
    return Path(url.removeprefix("sqlite:///")) if url.startswith("sqlite:///") else None


def patiently(course: CourseFolder, action: Callable[[], T], on_wait: Callable[[str], None]) -> T:
    """Retry while someone else holds the database. SQLite's own long wait would ignore Ctrl-C."""
    name, began, told = sqlite_file(course) or "The gradebook", time.monotonic(), False
    while True:
        try:
            return action()
        except Exception as error:
            cause = getattr(error, "orig", None) or getattr(error.__context__, "orig", error)
            if not isinstance(cause, sqlite3.DatabaseError):
                raise
            if "locked" not in str(cause):
                raise UserError(
                    f"{name} cannot be used: {cause}. Restore a backup, or move it away."
                ) from None
        if time.monotonic() - began > LOCK_PATIENCE_SECONDS:
            raise UserError(f"{name} stayed locked for {LOCK_PATIENCE_SECONDS} s. Close what holds it open.")
        if not told:
            on_wait(f"{name} is locked by another program, perhaps formgrader. Waiting for it.")
            told = True
        time.sleep(0.1)


@contextlib.contextmanager
def _connect(course: CourseFolder) -> Iterator[tuple[Query, list[str]]]:
    """A way to run queries, and the names of the tables."""
    if path := sqlite_file(course):
        with contextlib.closing(
            sqlite3.connect(path if path.exists() else ":memory:", timeout=1)
        ) as database:
            database.execute("BEGIN")
            tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master")]
            yield lambda sql, values: database.execute(sql, values).fetchall(), tables
        return
    import sqlalchemy

    engine = sqlalchemy.create_engine(course.db_url, poolclass=sqlalchemy.NullPool)
    with engine.connect() as connection:
        tables = sqlalchemy.inspect(connection).get_table_names()
        yield lambda sql, values: list(connection.execute(sqlalchemy.text(sql), values)), tables


_OF_ASSIGNMENT = """
    JOIN submitted_assignment sa ON sa.id = sn.assignment_id
    JOIN notebook n ON n.id = sn.notebook_id
    JOIN assignment a ON a.id = sa.assignment_id WHERE a.name = :assignment"""
_OF_CELL = "JOIN base_cell c ON c.id = x.cell_id JOIN submitted_notebook sn ON sn.id = x.notebook_id"
_MARKS = "SELECT sa.student_id, n.name, c.name, x.auto_score, x.manual_score, x.extra_credit FROM grade x "
_COMMENTS = "SELECT sa.student_id, n.name, c.name, x.manual_comment FROM comment x "
_PENALTIES = "SELECT sa.student_id, sn.late_submission_penalty FROM submitted_notebook sn"
_RECORDS = f"SELECT student, format, data FROM {RECORD_TABLE} WHERE assignment = :assignment"


def read_ledger(
    course: CourseFolder, assignment: str, on_wait: Callable[[str], None] = lambda _: None
) -> Ledger:
    return patiently(course, lambda: _read(course, assignment), on_wait)


def _read(course: CourseFolder, assignment: str) -> Ledger:
    ledger, values = Ledger(), {"assignment": assignment}
    with _connect(course) as (query, tables):
        if "grade" not in tables:
            return ledger
        for row in query("SELECT id, first_name, last_name, email FROM student", {}):
            ledger.people[row[0]] = Person(*(text or "" for text in row))
        for student, notebook, cell, *scores in query(_MARKS + _OF_CELL + _OF_ASSIGNMENT, values):
            ledger.entries[student].marks[notebook, cell] = Mark(*scores)
        for student, notebook, cell, text in query(_COMMENTS + _OF_CELL + _OF_ASSIGNMENT, values):
            if text:
                ledger.entries[student].comments[notebook, cell] = text
        for student, penalty in query(_PENALTIES + _OF_ASSIGNMENT, values):
            ledger.entries[student].late_penalty += penalty or 0.0
        if RECORD_TABLE in tables:
            for student, written_as, data in query(_RECORDS, values):
                ledger.entries[student].record = load_record(written_as, data)
    return ledger
