"""A gradebook download or class list once it is read: its rows, and the ways to search them."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from autograder.model import Person
from autograder.roster.index import StudentIndex
from autograder.roster.spelling import id_key, spellings, split_name, squashed
from autograder.spreadsheets import Table, Verbatim


class Field(StrEnum):
    """What a column says about a student. A column that has no field may hold grades."""

    PARTICIPANT = "participant"  # a number that stands for a student in one assignment alone
    ID = "id"
    USERNAME = "username"
    NUMBER = "number"  # the institution's own id
    EMAIL = "email"
    NAME = "name"
    FIRST = "first"
    LAST = "last"
    OTHER = "other"  # describes the student, and is no grade


# The fields that identify a student, the best first. The lasting ones hold in every assignment.
LASTING_ID_FIELDS = (Field.ID, Field.USERNAME, Field.NUMBER, Field.EMAIL)
ID_FIELDS = (Field.PARTICIPANT, *LASTING_ID_FIELDS)

# Two more kinds of id by which a row is indexed.
_MAILBOX = "mailbox"  # an email address up to its @
_LINE = "line"  # such as "line 7", for a row that has no id


@dataclass(frozen=True)
class Row:
    """One student's row of a roster file."""

    line: int  # counted from 1
    cells: tuple[str, ...]
    ids: tuple[tuple[Field, str], ...]  # as `id_key` spells them, in the order of ID_FIELDS
    person: Person  # whose id is the first of those, or the name

    def keys(self, *fields: Field) -> set[str]:
        """The ids that this row has in these fields."""
        return {key for field, key in self.ids if field in fields}

    @property
    def label(self) -> str:
        """How a message names a row of a list that staff typed, where a name may be all that it has."""
        return str(self) if self.ids else self.person.name

    def __str__(self) -> str:
        unique_keys = dict.fromkeys(key for _, key in self.ids)
        known_as = ", ".join(unique_keys) or f"line {self.line}"
        return f"{self.person.name} ({known_as})".strip()


@dataclass(frozen=True)
class RosterFile:
    """A table with a row for each student. A search returns every row that fits, in the file's order."""

    name: str  # what messages call the file
    table: Table  # every cell as it was read, to be stored
    titles: tuple[str, ...]
    fields: tuple[Field | None, ...]  # one for each title
    rows: tuple[Row, ...]
    points_possible: tuple[str, ...] = ()  # the cells of the row of that name
    repeats: tuple[Row, ...] = ()  # further rows of students who are in `rows`, as for a second section

    @property
    def rows_with_repeats(self) -> tuple[Row, ...]:
        return self.rows + self.repeats

    @property
    def columns_without_field(self) -> list[int]:
        """The indexes of the columns that do not describe the student, and so may hold grades."""
        return [index for index, field in enumerate(self.fields) if field is None]

    def column(self, *titles: str) -> int | None:
        """Find the index of the first column that has one of these titles, however it is spelt."""
        wanted = {squashed(title) for title in titles}
        for index, title in enumerate(self.titles):
            if squashed(title) in wanted:
                return index
        return None

    def as_typed(self, row: Row, column: int) -> Verbatim:
        """Return a cell letter for letter, to go back into an upload."""
        cells = self.table[row.line - 1]
        return Verbatim(cells[column] if column < len(cells) else "")

    def with_id(self, key: str, field: Field, *more_fields: Field) -> list[Row]:
        """Find the rows that have this id in one of these fields."""
        return self._index.with_id(id_key(key), field, *more_fields)

    def with_id_or_mailbox(self, key: str) -> list[Row]:
        """Find the rows that have this id in any field, or else as the part of an address before the @."""
        return self.with_id(key, *ID_FIELDS) or self._index.with_id(id_key(key), _MAILBOX)

    def with_id_or_line(self, key: str) -> list[Row]:
        """Find the rows that a key such as "aquill" or "line 7" means. `id_key` has spelt it already."""
        return self._index.with_id(key, *ID_FIELDS, _LINE)

    def with_name(self, name: str) -> list[Row]:
        """Find the rows of this name, whatever its accents, case, punctuation and order."""
        first, last = split_name(name)
        return self._index.with_name(squashed(f"{first} {last}"))

    def with_id_and_name(self, key: str, name: str) -> list[Row]:
        """Find the rows that have this id, and either this name or none.

        An LMS's inner number may or may not be what the roster calls an id, so the name must agree.
        """
        rows = self.with_id(key, *LASTING_ID_FIELDS)
        return [row for row in rows if not row.person.name or row in self.with_name(name)]

    @cached_property
    def _index(self) -> StudentIndex[Row]:
        index = StudentIndex[Row]()
        for row in self.rows:
            index.add(row, [*row.ids, (_LINE, f"line {row.line}")], spellings(row.person.name))
            for address in row.keys(Field.EMAIL):
                mailbox, _, _ = address.partition("@")
                index.add(row, [(_MAILBOX, mailbox)])
        return index
