"""The connection to the gradebook. It uses plain SQL, since importing nbgrader takes longer than a rerun.

The gradebook is an SQLite file, unless nbgrader's `db_url` names a database server. Only then is SQLAlchemy
imported. Either way, a failure becomes a `UserError` that says what to do.
"""

import contextlib
import sqlite3
import time
import uuid
from collections.abc import Callable, Iterator
from typing import Any

from autograder.course import CourseFolder
from autograder.errors import UserError

MAX_LOCK_WAIT_SECONDS = 600

_DAMAGED = "It is damaged. Put the newest copy from {backups} in its place."
_TOO_OLD = "If an older nbgrader made it, run `nbgrader db upgrade` in the course folder."
_NO_ROOM = "Nothing in it is lost. Check that its disk has room, and that you may write to it and its folder."
_ADVICE_BY_CODE = {
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_ERROR: _TOO_OLD,
}


class Database(contextlib.ExitStack):
    """A connection that opens on first use, and closes at the end of its `with` block.

    Table and column names come from our own code; values are always bound. `on_wait` is told when another
    program keeps us waiting.
    """

    def __init__(self, course: CourseFolder, on_wait: Callable[[str], None]) -> None:
        super().__init__()
        self.path = course.gradebook  # None for a database server
        self.backups = course.root / "backups"
        self.url = "sqlite://" if self.path else course.db_url
        self._on_wait = on_wait
        self._connection: Any = None

    @property
    def connection(self) -> Any:
        """The connection of sqlite3 or SQLAlchemy. An SQLite file is made as soon as this is asked for."""
        if self._connection is None:
            if self.path:
                self._connection = sqlite3.connect(self.path, timeout=1, isolation_level=None)
                # A large transaction would lock readers out early, and slip days make us one of those.
                self._connection.execute("PRAGMA cache_spill = OFF")
            else:
                from sqlalchemy import NullPool, create_engine

                with _explaining_server_errors():
                    self._connection = create_engine(self.url, poolclass=NullPool).connect()
            self.callback(self._connection.close)
        return self._connection

    def run(self, sql: str, **values: Any) -> list[Any]:
        """Run one statement with `values` for its `:names`, and return its rows."""
        if self.path:
            return self._run_on_file(sql, values)
        return self._run_on_server(sql, values)

    def _run_on_server(self, sql: str, values: dict[str, Any]) -> list[Any]:
        from sqlalchemy import text

        with _explaining_server_errors():
            result = self.connection.execute(text(sql), values)
        return list(result) if result.returns_rows else []

    def _run_on_file(self, sql: str, values: dict[str, Any]) -> list[Any]:
        """It tries again while the file is locked. SQLite's own long wait would ignore Ctrl-C."""
        began = time.monotonic()
        has_reported_wait = False
        while time.monotonic() - began < MAX_LOCK_WAIT_SECONDS:
            try:
                return self.connection.execute(sql, values).fetchall()
            except sqlite3.DatabaseError as error:
                primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                if primary_code != sqlite3.SQLITE_BUSY:
                    advice = _ADVICE_BY_CODE.get(primary_code, _NO_ROOM).format(backups=self.backups)
                    raise UserError(f"{self.path} cannot be used: {error}. {advice}") from None
            if not has_reported_wait:
                self._on_wait(f"{self.path} is locked by another program, such as formgrader. Waiting.")
                has_reported_wait = True
            time.sleep(0.05)
        raise UserError(f"{self.path} stayed locked for {MAX_LOCK_WAIT_SECONDS} s. Close what holds it open.")

    def tables(self) -> set[str]:
        """The names of all tables. It makes no file, and refuses a gradebook of nbgrader's old layout."""
        if not self.path:
            import sqlalchemy

            names = set(sqlalchemy.inspect(self.connection).get_table_names())
        elif self.path.exists():
            names = {name for (name,) in self.run("SELECT name FROM sqlite_master")}
        else:
            names = set()
        # A newer nbgrader adds its empty tables beside this one. Every query then works, and finds no marks.
        if "grade_cell" in names:
            gradebook = self.path or "The gradebook"
            raise UserError(f"{gradebook} has an old layout, and was left alone. {_TOO_OLD}")
        return names

    @contextlib.contextmanager
    def transaction(self, writing: bool = True) -> Iterator[None]:
        """A transaction that is committed at the end of the block, or rolled back if that raises.

        A writer takes the lock first, or a mark saved between its reading and its writing would be lost.
        """
        try:
            if self.path:
                self.run("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield
            self.run("COMMIT")
        finally:
            if self._connection:
                self._connection.rollback()

    def select(self, table: str, columns: str, **key: Any) -> list[Any]:
        """Those columns of the rows that have the values in `key`."""
        return self.run(f"SELECT {columns} FROM {table} WHERE {_equalities(key, ' AND ')}", **key)

    def insert(self, table: str, **row: Any) -> None:
        columns = ", ".join(row)
        placeholders = ", ".join(f":{column}" for column in row)
        self.run(f"INSERT INTO {table} ({columns}) VALUES ({placeholders})", **row)

    def delete(self, table: str, **key: Any) -> None:
        """Delete the rows that have the values in `key`."""
        self.run(f"DELETE FROM {table} WHERE {_equalities(key, ' AND ')}", **key)

    def add(self, table: str, key: dict[str, Any], values: dict[str, Any]) -> str:
        """Like `put`, for a row that cannot exist yet."""
        row = {"id": uuid.uuid4().hex} | key | values
        self.insert(table, **row)
        return row["id"]

    def put(self, table: str, key: dict[str, Any], values: dict[str, Any], **if_new: Any) -> str:
        """Give `values` to nbgrader's row with that `key`, which is made if need be. Returns the row's id.

        The id of a row never changes, since an open formgrader refers to it.
        """
        found = self.select(table, "id", **key)
        if not found:
            return self.add(table, key, values | if_new)
        (row_id,) = found[0]
        if values:
            self.run(f"UPDATE {table} SET {_equalities(values, ', ')} WHERE id = :row", row=row_id, **values)
        return row_id


@contextlib.contextmanager
def _explaining_server_errors() -> Iterator[None]:
    """Turn SQLAlchemy's errors into a UserError. The URL is not shown, since it may hold a password."""
    from sqlalchemy.exc import SQLAlchemyError

    try:
        yield
    except (SQLAlchemyError, ImportError) as error:
        cause = str(getattr(error, "orig", error)).strip()
        advice = f" {_TOO_OLD}" if getattr(error, "statement", None) else ""
        raise UserError(
            f"The gradebook at db_url in nbgrader_config.py cannot be used: {cause}{advice}"
        ) from None


def _equalities(row: dict[str, Any], separator: str) -> str:
    """SQL such as `a = :a AND b = :b`."""
    return separator.join(f"{column} = :{column}" for column in row)
