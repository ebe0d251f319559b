"""The one connection to the gradebook. Plain SQL, since importing nbgrader takes longer than a rerun."""

import contextlib
import sqlite3
import time
import uuid
from collections.abc import Callable, Iterator
from typing import Any

from autograder.course import CourseFolder
from autograder.errors import UserError

LOCK_PATIENCE_SECONDS = 600

_DAMAGED = "It is damaged. Put the newest copy from {backups} in its place."
_TOO_OLD = "If an older nbgrader made it, run `nbgrader db upgrade` in the course folder."
_ADVICE = {
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_ERROR: _TOO_OLD,
}
_NO_ROOM = "Nothing in it is lost. Check that its disk has room, and that you may write to it and its folder."


class Database(contextlib.ExitStack):
    """Table and column names come from our own code; values are always bound."""

    def __init__(self, course: CourseFolder, on_wait: Callable[[str], None]) -> None:
        super().__init__()
        self.path, self.backups, self._on_wait = course.gradebook, course.root / "backups", on_wait
        self.url = "sqlite://" if self.path else course.db_url
        self._connection: Any = None

    @property
    def connection(self) -> Any:
        """An SQLite file is made as soon as this is asked for."""
        if self._connection is None:
            if self.path:
                self._connection = sqlite3.connect(self.path, timeout=1, isolation_level=None)
                # A large transaction would lock readers out early, and slip days make us one of those.
                self._connection.execute("PRAGMA cache_spill = OFF")
            else:
                from sqlalchemy import NullPool, create_engine

                with _server_faults():
                    self._connection = create_engine(self.url, poolclass=NullPool).connect()
            self.callback(self._connection.close)
        return self._connection

    def run(self, sql: str, **values: Any) -> list[Any]:
        """Waits while someone else holds the database. SQLite's own long wait would ignore Ctrl-C."""
        if not self.path:
            from sqlalchemy import text

            with _server_faults():
                result = self.connection.execute(text(sql), values)
            return list(result) if result.returns_rows else []
        began, told = time.monotonic(), False
        while time.monotonic() - began < LOCK_PATIENCE_SECONDS:
            try:
                return self.connection.execute(sql, values).fetchall()
            except sqlite3.DatabaseError as error:
                if (code := getattr(error, "sqlite_errorcode", 0) & 0xFF) != sqlite3.SQLITE_BUSY:
                    advice = _ADVICE.get(code, _NO_ROOM).format(backups=self.backups)
                    raise UserError(f"{self.path} cannot be used: {error}. {advice}") from None
            if not told:
                self._on_wait(f"{self.path} is locked by another program, such as formgrader. Waiting.")
            told = True
            time.sleep(0.05)
        raise UserError(f"{self.path} stayed locked for {LOCK_PATIENCE_SECONDS} s. Close what holds it open.")

    def tables(self) -> set[str]:
        if self.path:
            names = (
                {row[0] for row in self.run("SELECT name FROM sqlite_master")}
                if self.path.exists()
                else set()
            )
        else:
            import sqlalchemy

            names = set(sqlalchemy.inspect(self.connection).get_table_names())
        # A newer nbgrader adds its empty tables beside this one. Every query then works, and finds no marks.
        if "grade_cell" in names:
            raise UserError(
                f"{self.path or 'The gradebook'} has an old layout, and was left alone. {_TOO_OLD}"
            )
        return names

    @contextlib.contextmanager
    def transaction(self, writing: bool = True) -> Iterator[None]:
        """A writer takes the lock first, or a mark saved between its reading and writing would be lost."""
        try:
            if self.path:
                self.run("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield
            self.run("COMMIT")
        finally:
            if self._connection:
                self._connection.rollback()

    def select(self, table: str, columns: str, **key: Any) -> list[Any]:
        return self.run(f"SELECT {columns} FROM {table} WHERE {_equal(key, ' AND ')}", **key)

    def insert(self, table: str, **row: Any) -> None:
        self.run(f"INSERT INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})", **row)

    def delete(self, table: str, **key: Any) -> None:
        self.run(f"DELETE FROM {table} WHERE {_equal(key, ' AND ')}", **key)

    def put(self, table: str, key: dict[str, Any], values: dict[str, Any], **if_new: Any) -> str:
        """Make or change the row, and return its id. That stays, since an open formgrader refers to it."""
        if not (found := self.select(table, "id", **key)):
            self.insert(table, **(row := {"id": uuid.uuid4().hex} | key | values | if_new))
            return row["id"]
        if values:
            self.run(f"UPDATE {table} SET {_equal(values, ', ')} WHERE id = :row", row=found[0][0], **values)
        return found[0][0]


@contextlib.contextmanager
def _server_faults() -> Iterator[None]:
    """The URL is not shown, since it may hold a password."""
    from sqlalchemy.exc import SQLAlchemyError

    try:
        yield
    except (SQLAlchemyError, ImportError) as error:
        cause = str(getattr(error, "orig", error)).strip()
        advice = f" {_TOO_OLD}" if getattr(error, "statement", None) else ""
        raise UserError(
            f"The gradebook at db_url in nbgrader_config.py cannot be used: {cause}{advice}"
        ) from None


def _equal(row: dict[str, Any], separator: str) -> str:
    return separator.join(f"{column} = :{column}" for column in row)
