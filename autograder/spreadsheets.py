"""Reading a table however it was saved, and writing CSV in which no cell runs as a formula.

A spreadsheet program runs a cell that starts with `=`, and students choose their own names. So such text
gets a leading apostrophe:

>>> csv_text([["=HYPERLINK(A1)", "-1.5", 17.50, None]])
"'=HYPERLINK(A1),-1.5,17.5,\\n"
"""

import csv
import io
import itertools
import re
import warnings
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from pathlib import Path
from typing import Any

from autograder.errors import UserError
from autograder.text import decode_text

Table = list[list[str]]

_START_LENGTH = 4  # characters, among which no header has a NUL
_MAX_BYTES = 50 * 1024 * 1024
_MAX_ROWS = 200_000
_OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"
_ZIP_SIGNATURE = b"PK\x03\x04"  # an .xlsx file is a zip
_FORMULA_START = re.compile(r"[\s\ufeff\u200b]*[=+\-@＝＋－＠]|[\t\r\n]")
_DASH_OR_NUMBER = re.compile(r"-|[+-]?\d+([.,]\d+)?")
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Verbatim(str):
    """Text that `csv_text` writes as it is: staff's own, which an LMS would take as changed otherwise."""


def candidate_tables(path: Path) -> Iterator[Table]:
    """Yield each way to read a file: a table per sheet of a workbook, or per delimiter of a text file.

    The caller picks the one that has the columns it knows. Raises UserError if the file cannot be read.
    """
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise UserError(f"{path} is past the limit of 50 MB for a list. Name the CSV or .xlsx file.")
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    if data.startswith(_OLD_EXCEL_SIGNATURE):
        raise UserError(f"{path} is an old or password-protected Excel file. Save it as .xlsx or CSV.")
    if data.startswith(_ZIP_SIGNATURE):
        yield from _read_workbook(path, data)
        return
    text = decode_text(data).rstrip("\x1a\x00")
    if "\0" in text[:_START_LENGTH]:
        raise UserError(f"{path} is not text, or is UTF-16 without a byte-order mark. Save it as UTF-8 CSV.")
    for delimiter in ",;\t|":
        yield _read_csv(path, text, delimiter)


def parse_number(text: str) -> float | None:
    """Read a cell such as 20, 20.00 or 20,00. Anything else, a negative number included, gives None."""
    if not re.fullmatch(r"\s*\d+([.,]\d+)?\s*", text):
        return None
    return float(text.replace(",", "."))


def format_points(value: float | None) -> str:
    """Write a score with up to six decimals and no trailing zeros. None gives an empty cell."""
    if value is None:
        return ""
    # Adding 0.0 turns -0.0 into 0.0.
    return f"{value + 0.0:.6f}".rstrip("0").rstrip(".")


def csv_text(rows: Iterable[Iterable[str | float | None]], quote_all: bool = False) -> str:
    """Write rows as CSV that is safe to open in a spreadsheet program."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    for row in rows:
        writer.writerow(map(_safe_cell, row))
    return text.getvalue()


def spreadsheet_text(text: str) -> str:
    """Replace the characters that a spreadsheet cannot hold, and end each line with a line feed alone."""
    text = _UNWRITABLE.sub("\ufffd", text)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _safe_cell(cell: str | float | None) -> str:
    if not isinstance(cell, str):
        return format_points(cell)
    if isinstance(cell, Verbatim):
        return cell
    text = spreadsheet_text(cell)
    if _FORMULA_START.match(text) and not _DASH_OR_NUMBER.fullmatch(text):
        return f"'{text}"
    return text


def _read_csv(path: Path, text: str, delimiter: str) -> Table:
    try:
        return list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != "\t"))
    except csv.Error as error:
        raise UserError(f"{path} cannot be read as CSV ({error}). Download it from the LMS again.") from None


def _read_workbook(path: Path, data: bytes) -> list[Table]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return [_read_sheet(sheet) for sheet in workbook.worksheets]
    except Exception as error:  # openpyxl lets every kind of error through
        raise UserError(
            f"{path} is not an Excel workbook that can be read ({error}). "
            "Name the gradebook download, saved as .xlsx or CSV."
        ) from None


def _read_sheet(sheet: Any) -> Table:
    """Read a worksheet as its CSV would be read: rows of one width, and no cells in a blank row."""
    sheet.reset_dimensions()  # some writers state a wrong size
    rows = []
    for cells in itertools.islice(sheet.iter_rows(), _MAX_ROWS):
        rows.append([_cell_text(cell) for cell in cells])

    width = max(map(len, rows), default=0)
    table = []
    for row in rows:
        padding = [""] * (width - len(row))
        table.append(row + padding if any(row) else [])
    return table


def _cell_text(cell: Any) -> str:
    """Turn a workbook's cell back into the text that was typed."""
    value = cell.value
    if value is None:
        return ""
    number_format = cell.number_format or ""
    if isinstance(value, int | float) and number_format.endswith("%"):
        return f"{value * 100:g}%"
    if isinstance(value, datetime):
        shows_only_day = number_format and "h" not in number_format.lower()
        if shows_only_day and value.time() == time():
            return str(value.date())  # it is a day, and not that day's midnight
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    # Excel turns ids into numbers, and shows their leading zeros by a format such as 00000.
    if isinstance(value, int) and re.fullmatch("0+", number_format):
        return str(value).zfill(len(number_format))
    return str(value)
