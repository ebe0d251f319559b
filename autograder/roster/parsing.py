"""Reading a roster: finding its header, what each column means, and which rows are students.

Rosters come from several systems and languages, and people edit them. So columns are known by their titles,
and what is no student is passed over: a title above the header, a row of points, totals, a remark.

>>> table = [
...     ["Poker 101"],
...     ["Student", "ID", "Whowin (5521)"],
...     ["Points Possible", "", "20"],
...     ["Quill, Ada", "48213", "17.5"],
... ]
>>> [str(row) for row in parse_roster("gradebook.csv", table).rows]
['Ada Quill (48213)']
"""

import re
from pathlib import Path
from typing import NamedTuple

from autograder.errors import UserError
from autograder.model import Person
from autograder.roster.roster_file import ID_FIELDS, Field, RosterFile, Row
from autograder.roster.spelling import id_key, split_name, squashed, tidy
from autograder.spreadsheets import Table, candidate_tables

Cells = tuple[str, ...]

# The titles of each field, as `squashed` spells them.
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
_FIELD_BY_TITLE = {title: field for field, titles in _TITLES.items() for title in titles.split()}
_SUMMARY_LABELS = {"total", "totals", "sum", "average", "mean", "median", "count", "overallaverage"}

_PARTICIPANT = re.compile(r"(?P<label>\D{6,}?|[^\x00-\x7f]+)\s*(?P<number>\d+)")  # Participant 7301
_ADDRESS = re.compile(r"\S+@\S+\.\w+")
_MAX_HEADER_ROW = 100
_MAX_TITLE_LENGTH = 99


class _Header(NamedTuple):
    known_titles: int  # how many of its titles we know
    position: int  # its index in the table


def read_roster(path: Path) -> RosterFile:
    """Read a CSV file or a workbook, by the delimiter or the sheet in which we know the most titles."""
    path = path.expanduser()
    tables = list(candidate_tables(path))
    best = max(tables, key=lambda table: _find_header(table).known_titles, default=[])
    return parse_roster(str(path), best)


def parse_roster(name: str, table: Table) -> RosterFile:
    """Find the students in a table. Raises UserError, which calls the table `name`, if there are none."""
    header = _find_header(table)
    if not header.known_titles:
        raise UserError(
            f"{name} has no header row that names students. Use the LMS's gradebook download, or a sheet "
            "with a column titled ID, Username, Email, Name, or First name and Last name."
        )
    titles = [" ".join(tidy(cell).split()) for cell in table[header.position]]
    while not titles[-1]:
        titles.pop()
    body = _body(name, table, header.position, titles)
    fields = _fields(titles, list(body.values()))
    points_possible = _points_row(list(body.values()))
    # A gradebook with these two titles gives every student an id, and has rows of settings without one.
    requires_id = {"student", "id"} <= set(map(squashed, titles))

    rows = []
    repeats = []
    seen = set()
    for line, cells in body.items():
        row = _parse_row(name, line, cells, fields)
        if cells == points_possible or not _is_student(row, requires_id):
            continue
        # Without ids, two rows of one name may be namesakes.
        if row.ids and (row.ids, row.person) in seen:
            repeats.append(row)
        else:
            rows.append(row)
            seen.add((row.ids, row.person))
    if not rows:
        raise UserError(f"{name} has a header but no students. Download the gradebook again.")
    return RosterFile(name, table, tuple(titles), fields, tuple(rows), points_possible, tuple(repeats))


def _find_header(table: Table) -> _Header:
    """Find the first row with the most titles that we know. One of them must identify or name a student."""
    best = _Header(known_titles=0, position=0)
    for position, cells in enumerate(table[:_MAX_HEADER_ROW]):
        titles = [squashed(cell) for cell in cells if len(cell) <= _MAX_TITLE_LENGTH]
        fields = [_FIELD_BY_TITLE[title] for title in titles if title in _FIELD_BY_TITLE]
        names_students = any(field is not Field.OTHER for field in fields)
        if names_students and len(fields) > best.known_titles:
            best = _Header(len(fields), position)
    return best


def _body(name: str, table: Table, header_position: int, titles: list[str]) -> dict[int, Cells]:
    """Return the rows below the header by line number, with a cell for each title.

    Blank rows and repeats of the header are left out.
    """
    header_width = len(table[header_position])
    squashed_titles = [squashed(title) for title in titles]
    body = {}
    for line, raw_cells in enumerate(table[header_position + 1 :], start=header_position + 2):
        cells = [tidy(cell) for cell in raw_cells]
        if any(cells[header_width:]):
            raise UserError(
                f"{name}, row {line}, has more cells than the header, so its columns cannot be told apart. "
                "Put quotes around any value that holds the separator, or download the file again."
            )
        titled_cells = cells[: len(titles)]
        repeats_header = [squashed(cell) for cell in titled_cells] == squashed_titles
        if any(cells) and not repeats_header:
            padding = [""] * (len(titles) - len(titled_cells))
            body[line] = tuple(titled_cells + padding)
    return body


def _points_row(body: list[Cells]) -> Cells:
    for cells in body:
        if "pointspossible" in map(squashed, cells):
            return cells
    return ()


def _fields(titles: list[str], body: list[Cells]) -> tuple[Field | None, ...]:
    """Decide what each column means, by its title and sometimes by its values."""
    fields = [_FIELD_BY_TITLE.get(squashed(title)) for title in titles]
    for index, title in enumerate(titles):
        values = [cells[index] for cells in body if cells[index]]
        if fields[index] is Field.ID and _are_participants(values, title, titles):
            fields[index] = Field.PARTICIPANT
        elif fields[index] is None and values and all(map(_ADDRESS.fullmatch, values)):
            fields[index] = Field.OTHER if Field.EMAIL in fields else Field.EMAIL

    # Beside a first name, Name is the last name.
    name_parts = [field for field in fields if field in (Field.FIRST, Field.LAST)]
    if name_parts == [Field.FIRST] and Field.NAME in fields:
        fields[fields.index(Field.NAME)] = Field.LAST
    return tuple(fields)


def _are_participants(values: list[str], title: str, titles: list[str]) -> bool:
    """Whether most of a column of ids is one label with a number, as "Participant 7301" in any language."""
    matches = filter(None, map(_PARTICIPANT.fullmatch, values))
    labels = [squashed(match["label"]) for match in matches]
    if len(labels) * 2 <= len(values):
        return False
    # Any list may have a column ID, so that needs a worksheet's title beside it: Last modified (grade).
    is_worksheet = squashed(title) != "id" or any(re.search(r"\(\D+\)$", other) for other in titles)
    return is_worksheet and len(set(labels)) == 1


def _parse_row(name: str, line: int, raw_cells: Cells, fields: tuple[Field | None, ...]) -> Row:
    cells = []
    values: dict[Field, list[str]] = {}  # the cells that are not empty
    for field, cell in zip(fields, raw_cells, strict=True):
        if field in ID_FIELDS:
            # pandas saves a column of ids with a gap in it as 48213.0.
            cell = re.sub(r"^(\d+)\.0$", r"\1", cell)
        cells.append(cell)
        if not (field and cell):
            continue
        if "\n" in cell and re.search("[,;\t].*[,;\t]", cell):
            raise UserError(
                f"{name}, row {line}, opens a quote that is not closed. Mend it or download it again."
            )
        values.setdefault(field, []).append(cell)

    ids = _ids(values)
    first_values = {field: field_values[0] for field, field_values in values.items()}
    return Row(line, tuple(cells), tuple(ids), _person(first_values, [key for _, key in ids]))


def _ids(values: dict[Field, list[str]]) -> list[tuple[Field, str]]:
    ids = []
    for field in ID_FIELDS:
        for cell in values.get(field, []):
            participant = _PARTICIPANT.fullmatch(cell) if field is Field.PARTICIPANT else None
            key = participant["number"] if participant else id_key(cell)
            if key:
                ids.append((field, key))
    return ids


def _person(values: dict[Field, str], keys: list[str]) -> Person:
    first = values.get(Field.FIRST, "")
    last = values.get(Field.LAST, "")
    if not (first and last) and Field.NAME in values:
        first, last = split_name(values[Field.NAME])

    email = values.get(Field.EMAIL, "")
    login = values.get(Field.USERNAME, "")
    if not email and _ADDRESS.fullmatch(login):
        email = login

    best_id = keys[0] if keys else f"{first} {last}".strip()
    return Person(best_id, first, last, email)


def _is_student(row: Row, requires_id: bool) -> bool:
    """Whether a row is a student's, and not one of totals or settings, nor a remark below the table."""
    if requires_id and not row.keys(Field.ID):
        return False
    filled_cells = [cell for cell in row.cells if cell]
    if not filled_cells:  # its only text is in a column without a title
        return False
    first_cell = filled_cells[0]
    # Someone may be called Count, but then their row has an id as well as that name.
    identifiers = len(row.ids) + bool(row.person.name)
    if squashed(first_cell) in _SUMMARY_LABELS and identifiers <= 1:
        return False
    is_remark = len(row.cells) > 2 and len(filled_cells) == 1 and len(first_cell.split()) > 3
    return bool(squashed(row.person.id + row.person.name)) and not is_remark
