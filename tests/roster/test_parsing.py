import csv
import io
import re

import openpyxl
import pytest

from autograder.errors import UserError
from autograder.lms.canvas.gradebook import is_gradebook
from autograder.model import Person
from autograder.roster.parsing import read_roster

TABLE = [
    ["Student", "ID", "SIS User ID", "Section", "Whowin (5521)"],
    ["    Points Possible", "", "", "", "20,00"],
    ["Núñez, José", "48213", "00123", "A", "17,5"],
    ["O’Neil, Zoë", "48214", "NA", "A", ""],
]


def saved(table=TABLE, delimiter=",", encoding="utf-8", before="", ending="\r\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows(table)
    return (before + text.getvalue()).encode(encoding)


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Downloaded on Monday"])
    sheet = book.create_sheet()
    for row in (["Poker 101"], [], *TABLE):
        sheet.append(row)
    sheet["B5"], sheet["C5"], sheet["B6"], sheet["H6"] = 48213.0, 123, 48214, "spoke to her"
    sheet["C5"].number_format = "00000"
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


FORMS = {
    "comma": saved(),
    "semicolon": saved(delimiter=";"),
    "sep line": saved(delimiter=";", before="sep=;\r\n"),
    "bom": saved(encoding="utf-8-sig"),
    "utf-16 tab": saved(delimiter="\t", encoding="utf-16"),
    "windows-1252": saved(encoding="cp1252"),
    "old mac line ends": saved(ending="\r"),
    "title": saved(delimiter=";", before="Name, section and grades, autumn\n\n"),
    "upper case": saved([[title.upper() for title in TABLE[0]], *TABLE[1:]]),
    "blank rows": saved([TABLE[0], [], *TABLE[1:3], [""] * 5, TABLE[3], []]),
    "padded": saved([[f" {cell} " for cell in row] + ["", ""] for row in TABLE]),
    "through pandas": saved([[re.sub(r"^(482\d\d)$", r"\1.0", cell) for cell in row] for row in TABLE]),
    "totals": saved([*TABLE, ["Average", "", "", "", "17,5"]]),
    "two downloads joined": saved([*TABLE, *TABLE]),
    "xlsx": workbook(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_gives_the_same_roster(workspace, form):
    roster = read_roster(workspace.write("roster.csv", FORMS[form]))
    assert is_gradebook(roster)
    assert [row.person for row in roster.rows] == [
        Person("48213", "José", "Núñez"),
        Person("48214", "Zoë", "O’Neil"),
    ]
    assert [row.cells[2] for row in roster.rows] == ["00123", "NA"]
    assert roster.points_possible[4] == "20,00"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no header row"),
        (b"%PDF-1.4\x00\xff\xfe", "no header row"),
        (saved(encoding="utf-16-be"), "UTF-16 without a byte-order mark"),
        (b"Student,ID\n", "no students"),
        (b"Student,ID\nQuill, Ada,48213\n", "row 2, has more cells"),
        (b'Student,ID,Section\n"Quill Ada,1,A\nOkafor Ben,2,A\n', "quote that is not closed"),
        (b"\xd0\xcf\x11\xe0 old", "Save it as .xlsx"),
        (b"PK\x03\x04 cut short", "not an Excel workbook"),
    ],
)
def test_a_bad_roster_is_refused_with_the_cause(workspace, content, cause):
    with pytest.raises(UserError, match=cause):
        read_roster(workspace.write("roster.csv", content))


def test_a_remark_in_a_column_without_a_title_is_no_student(workspace):
    roster = read_roster(workspace.write("roster.csv", "Name,\nAda Quill,\n,ask Ben\n"))
    assert [row.person.name for row in roster.rows] == ["Ada Quill"]
