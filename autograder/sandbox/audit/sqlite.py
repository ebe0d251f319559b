"""Raising audit events for the files that SQLite opens, which it does from C.

SQL itself can name a file:

    ATTACH '/home/prof/course/gradebook.db' AS book
    VACUUM INTO '/home/prof/copy.db'

SQLite asks a connection's *authorizer* about each of these, the second as an ATTACH too. So every connection
gets one, which asks the audit hook. A database that may be read but not written is opened read-only, as
SQLite would do under Landlock.
"""

import os
import re
import sqlite3
import sys
from collections.abc import Callable
from pathlib import Path
from sqlite3 import SQLITE_ATTACH, SQLITE_DENY, SQLITE_OK, SQLITE_PRAGMA, SQLITE_READ
from typing import Any
from urllib.parse import unquote

_NATIVE_CONNECTION: Any = sqlite3.Connection
_URI = re.compile(r"(?s)file:(?://[^/]*)?([^?#]*).*")  # The group is the path.
_URI_POSITION = 6  # among the arguments of `connect` that follow the database
_FACTORY_POSITION = 4


def install() -> None:
    """Make `sqlite3` give guarded connections."""
    for module in ("sqlite3", "sqlite3.dbapi2"):
        vars(sys.modules[module]).update(connect=connect, Connection=Connection)


def connect(database: Any, *arguments: Any, **options: Any) -> Any:
    """Stands in for `sqlite3.connect`, which also passes all its arguments to the factory."""
    has_factory = len(arguments) > _FACTORY_POSITION
    factory = arguments[_FACTORY_POSITION] if has_factory else options.get("factory", Connection)
    return factory(database, *arguments, **options)


class Connection(_NATIVE_CONNECTION):
    """Stands in for `sqlite3.Connection`."""

    def __init__(self, database: Any, *arguments: Any, **options: Any) -> None:
        name = os.fsdecode(database)
        file = _file_of(name)
        if file and not _may_open(file, os.O_RDWR):
            if not (os.path.isfile(file) and _may_open(file, os.O_RDONLY)):
                raise sqlite3.OperationalError("unable to open database file")
            immutable = "&immutable=1" if "immutable=1" in name else ""
            name = f"{Path(file).absolute().as_uri()}?mode=ro{immutable}"
        options["uri"] = True  # so that SQLite reads each name as `_file_of` does
        super().__init__(name, *arguments[:_URI_POSITION], **options)
        self.__authorizer = _Authorizer()
        super().set_authorizer(self.__authorizer)

    def set_authorizer(self, authorizer_callback: Callable[..., int] | None) -> None:
        """Add the caller's authorizer to ours."""
        self.__authorizer.further = authorizer_callback
        super().set_authorizer(self.__authorizer)


class _Authorizer:
    """Decides each action of one connection's statements, as they are compiled."""

    def __init__(self) -> None:
        self.further: Callable[..., int] | None = None
        self._has_read_only_attachment = False

    def __call__(
        self, action: int, first: str | None, second: str | None, schema: str | None, by: Any
    ) -> int:
        if action == SQLITE_ATTACH and not self._may_attach(first):
            return SQLITE_DENY
        if action == SQLITE_PRAGMA and str(first).lower().endswith("_store_directory"):
            return SQLITE_DENY
        is_change_to_attachment = action != SQLITE_READ and schema not in (None, "main", "temp")
        if self._has_read_only_attachment and is_change_to_attachment:
            return SQLITE_DENY
        return self.further(action, first, second, schema, by) if self.further else SQLITE_OK

    def _may_attach(self, name: str | None) -> bool:
        if name is None:  # It is an expression, whose value we are not told.
            return False
        file = _file_of(name)
        if not file or _may_open(file, os.O_RDWR):
            return True
        # VACUUM INTO would fill an empty file.
        if not (os.path.isfile(file) and os.path.getsize(file) and _may_open(file, os.O_RDONLY)):
            return False
        self._has_read_only_attachment = True
        return True


def _file_of(name: str) -> str:
    """The file that a database's name or URI stands for. It is empty for one in memory."""
    if name.startswith("file:"):
        name = unquote(_URI.sub(r"\1", name)).partition("\0")[0]
        if sys.platform == "win32" and name[2:3] == ":":  # as in /C:/data
            name = name[1:]
    return "" if name == ":memory:" else name


def _may_open(file: str, flags: int) -> bool:
    try:
        sys.audit("open", file, None, flags)
    except OSError:
        return False
    return True
