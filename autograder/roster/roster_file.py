"""A gradebook download or class list: who is on it, and which column means what."""

import re
from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from autograder.errors import UserError
from autograder.model import Person
from autograder.roster.spelling import id_key, spellings, split_name, squashed, tidy
from autograder.spreadsheets import Table, Verbatim, readings


class Field(StrEnum):
    PARTICIPANT = "participant"  # Moodle's number for a student in one assignment
    ID = "id"
    USERNAME = "username"
    NUMBER = "number"  # the institution's own id
    EMAIL = "email"
    NAME = "name"
    FIRST = "first"
    LAST = "last"
    OTHER = "other"  # describes the student, and is no grade


ID_FIELDS = (Field.PARTICIPANT, Field.ID, Field.USERNAME, Field.NUMBER, Field.EMAIL)

_TITLES = {
    Field.ID: "id userid canvasid canvasuserid identifier identifiant identificador identificativo",
    Field.USERNAME: "username login loginid sisloginid netid user anmeldename benutzername nomdutilisateur "
    "nombredeusuario",
    Field.NUMBER: "sisuserid sisid studentid idnumber orgdefinedid studentnumber studentno integrationid "
    "idnummer matrikelnummer numerodidentification numerodeid",
    Field.EMAIL: "email emailaddress mail emailadresse adressedecourriel courriel direcciondecorreo "
    "correoelectronico indirizzoemail enderecodeemail",
    Field.NAME: "student name fullname studentname vollstandigername nomcomplet nombrecompleto nomecompleto",
    Field.FIRST: "firstname first givenname forename vorname prenom nombre nome voornaam",
    Field.LAST: "lastname last surname familyname nachname nom nomdefamille apellido apellidos cognome "
    "sobrenome achternaam",
    Field.OTHER: "section rootaccount institution department group groups availability childcourseid "
    "lastaccess endoflineindicator",
}
_FIELD_OF = {title: field for field, titles in _TITLES.items() for title in titles.split()}
_PARTICIPANT = re.compile(r"(\D{6,}?|[^\x00-\x7f]+)\s*(\d+)")
_ADDRESS = r"\S+@\S+\.\w+"
_SUMMARY = {"total", "totals", "sum", "average", "mean", "median", "count", "overallaverage"}


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]
    ids: tuple[tuple[Field, str], ...]  # as id_key spells them, in the order of ID_FIELDS
    person: Person  # whose id is the best of those, or the name

    def keys(self, *fields: Field) -> set[str]:
        return {key for field, key in self.ids if field in fields}

    def __str__(self) -> str:
        known_as = ", ".join(dict.fromkeys(key for _, key in self.ids)) or f"line {self.line}"
        return f"{self.person.name} ({known_as})".strip()


@dataclass(frozen=True)
class RosterFile:
    name: str  # the file's
    table: Table  # every cell, for remembering
    titles: tuple[str, ...]
    fields: tuple[Field | None, ...]
    rows: tuple[Row, ...]
    points_possible: tuple[str, ...] = ()  # the row of that name
    repeats: tuple[Row, ...] = ()  # of students who are in `rows` already, as for a second section

    def column(self, *titles: str) -> int | None:
        """The first column with one of these titles, however it is spelt."""
        wanted = {squashed(title) for title in titles}
        return next((index for index, title in enumerate(self.titles) if squashed(title) in wanted), None)

    def as_typed(self, row: Row, column: int) -> Verbatim:
        """A cell letter for letter, to go back into an upload."""
        cells = self.table[row.line - 1]
        return Verbatim(cells[column] if column < len(cells) else "")


class RosterIndex:
    def __init__(self, roster: RosterFile) -> None:
        self.roster = roster
        self._ids: dict[str, list[Row]] = defaultdict(list)
        self._mailboxes: dict[str, list[Row]] = defaultdict(list)
        self._names: dict[str, list[Row]] = defaultdict(list)
        for row in roster.rows:
            for key in row.keys(*ID_FIELDS):
                self._ids[key].append(row)
            for key in row.keys(Field.EMAIL):
                self._mailboxes[key.partition("@")[0]].append(row)
            for spelling in spellings(row.person.name):
                self._names[spelling].append(row)

    def with_id(self, key: str, *fields: Field) -> list[Row]:
        return [row for row in self._ids.get(id_key(key), []) if id_key(key) in row.keys(*fields)]

    def known_as(self, key: str) -> list[Row]:
        return self.with_id(key, *ID_FIELDS) or self._mailboxes.get(id_key(key), [])

    def named(self, name: str) -> list[Row]:
        return self._names.get(squashed(" ".join(split_name(name))), [])

    def confirmed_by_name(self, key: str, name: str) -> list[Row] | None:
        """An LMS's inner number may or may not be what the roster calls an id, so the name must agree."""
        rows = self.with_id(key, Field.ID, Field.USERNAME, Field.NUMBER, Field.EMAIL)
        return [row for row in rows if not row.person.name or row in self.named(name)] or None


def read_roster(path: Path) -> RosterFile:
    tables = list(readings(path.expanduser()))
    return parse_roster(str(path.expanduser()), max(tables, key=lambda table: _header(table)[0], default=[]))


def parse_roster(name: str, table: Table) -> RosterFile:
    known, start = _header(table)
    if not known:
        raise UserError(
            f"{name} has no header row that names students. Use the LMS's gradebook download, or a sheet "
            "with a column titled ID, Username, Email, Name, or First name and Last name."
        )
    titles = [" ".join(tidy(cell).split()) for cell in table[start]]
    while not titles[-1]:
        titles.pop()
    body = {}
    for line, raw in enumerate(table[start + 1 :], start + 2):
        cells = [tidy(cell) for cell in raw]
        if any(cells[len(table[start]) :]):
            raise UserError(
                f"{name}, row {line}, has more cells than the header, so its columns cannot be told apart. "
                "Put quotes around any value that holds the separator, or download the file again."
            )
        if any(cells) and list(map(squashed, cells[: len(titles)])) != list(map(squashed, titles)):
            body[line] = (*cells[: len(titles)], *[""] * (len(titles) - len(cells)))
    fields = _fields(titles, list(body.values()))
    all_have_ids = {"student", "id"} <= set(map(squashed, titles))
    points = next((cells for cells in body.values() if "pointspossible" in map(squashed, cells)), ())
    rows: dict[object, Row] = {}
    repeats = []
    for line, values in body.items():
        row = _row(name, line, values, fields)
        is_student = values != points and _is_student(row, all_have_ids)
        if is_student and rows.setdefault((row.ids, row.person) if row.ids else line, row) is not row:
            repeats.append(row)
    if not rows:
        raise UserError(f"{name} has a header but no students. Download the gradebook again.")
    return RosterFile(name, table, tuple(titles), fields, tuple(rows.values()), points, tuple(repeats))


def _header(table: Table) -> tuple[int, int]:
    """How many titles we know in the likeliest header row, and its index."""
    best = (0, 0)
    for index, row in enumerate(table[:100]):
        fields = [_FIELD_OF.get(squashed(cell)) for cell in row if len(cell) < 100]
        known = sum(field is not None for field in fields) if set(fields) - {None, Field.OTHER} else 0
        if known > best[0]:
            best = (known, index)
    return best


def _fields(titles: list[str], body: list[tuple[str, ...]]) -> tuple[Field | None, ...]:
    fields = [_FIELD_OF.get(squashed(title)) for title in titles]
    for index, title in enumerate(titles):
        values = [cells[index] for cells in body if cells[index]]
        if fields[index] is Field.ID and _are_participants(values, title, titles):
            fields[index] = Field.PARTICIPANT
        elif not fields[index] and values and all(re.fullmatch(_ADDRESS, value) for value in values):
            fields[index] = Field.OTHER if Field.EMAIL in fields else Field.EMAIL
    # Beside a first name, Name is the last name.
    halves = [field for field in fields if field in (Field.FIRST, Field.LAST)]
    if halves == [Field.FIRST] and Field.NAME in fields:
        fields[fields.index(Field.NAME)] = Field.LAST
    return tuple(fields)


def _are_participants(values: list[str], title: str, titles: list[str]) -> bool:
    labels = [match[1] for value in values if (match := _PARTICIPANT.fullmatch(value))]
    if not labels or len(labels) * 2 <= len(values):
        return False
    is_worksheet = squashed(title) != "id" or any(re.search(r"\(\D+\)$", other) for other in titles)
    return is_worksheet and len(set(map(squashed, labels))) == 1


def _row(name: str, line: int, cells: tuple[str, ...], fields: tuple[Field | None, ...]) -> Row:
    # pandas saves a column of ids with a gap in it, such as Canvas's, as 48213.0.
    cells = tuple(
        re.sub(r"^(\d+)\.0$", r"\1", cell) if field in ID_FIELDS else cell
        for field, cell in zip(fields, cells, strict=True)
    )
    filled = [(field, cell) for field, cell in zip(fields, cells, strict=True) if field and cell]
    if any("\n" in cell and re.search("[,;\t].*[,;\t]", cell) for _, cell in filled):
        raise UserError(
            f"{name}, row {line}, opens a quote that is not closed. Mend it or download it again."
        )
    ids = []
    for wanted in ID_FIELDS:
        for cell in (cell for field, cell in filled if field is wanted):
            participant = _PARTICIPANT.fullmatch(cell) if wanted is Field.PARTICIPANT else None
            if key := participant[2] if participant else id_key(cell):
                ids.append((wanted, key))
    text = dict(reversed(filled))
    first, last = text.get(Field.FIRST, ""), text.get(Field.LAST, "")
    if not (first and last) and Field.NAME in text:
        first, last = split_name(text[Field.NAME])
    best = ids[0][1] if ids else f"{first} {last}".strip()
    login = text.get(Field.USERNAME, "")
    email = text.get(Field.EMAIL, login if re.fullmatch(_ADDRESS, login) else "")
    return Row(line, cells, tuple(ids), Person(best, first, last, email))


def _is_student(row: Row, all_have_ids: bool) -> bool:
    """Not a row of totals or settings, nor a remark below the table."""
    if all_have_ids and not row.keys(Field.ID):
        return False
    first_cell = next(cell for cell in row.cells if cell)
    if squashed(first_cell) in _SUMMARY and len(row.ids) + bool(row.person.name) <= 1:
        return False
    is_remark = len(row.cells) > 2 and sum(map(bool, row.cells)) == 1 and len(first_cell.split()) > 3
    return bool(squashed(row.person.id + row.person.name)) and not is_remark
