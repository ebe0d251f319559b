"""The cells of a sheet: read however it was saved, and written so that none runs as a formula."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from pathlib import Path
from typing import Any

from autograder.errors import UserError
from autograder.text import decode_text

Table = list[list[str]]

_MAX_BYTES = 50 * 1024 * 1024
_MAX_ROWS = 200_000
_FORMULA = re.compile(r"[\s\ufeff\u200b]*[=+\-@＝＋－＠]|[\t\r\n]")
_HARMLESS = re.compile(r"-|[+-]?\d+([.,]\d+)?")
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Verbatim(str):
    """Staff's own text, which an LMS would take as changed if it were guarded."""


def readings(path: Path) -> Iterator[Table]:
    """Each way to read the file: a table per sheet of a workbook, or per delimiter of a text file."""
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise UserError(f"{path} is past the limit of 50 MB for a list. Name the CSV or .xlsx file.")
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError(f"{path} is an old or password-protected Excel file. Save it as .xlsx or CSV.")
    if data.startswith(b"PK\x03\x04"):
        yield from _sheets(path, data)
        return
    text = decode_text(data).rstrip("\x1a\x00")
    for delimiter in ",;\t|":
        yield _rows(path, text, delimiter)


def number(text: str) -> float | None:
    """20, 20.00 or 20,00."""
    return float(text.replace(",", ".")) if re.fullmatch(r"\s*\d+([.,]\d+)?\s*", text) else None


def points(value: float | None) -> str:
    return "" if value is None else f"{value + 0.0:.6f}".rstrip("0").rstrip(".")


def _rows(path: Path, text: str, delimiter: str) -> Table:
    try:
        return list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != "\t"))
    except csv.Error as error:
        raise UserError(f"{path} cannot be read as CSV ({error}). Download it from the LMS again.") from None


def _sheets(path: Path, data: bytes) -> list[Table]:
    import openpyxl

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            tables = []
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some writers state a wrong size
                rows = zip(range(_MAX_ROWS), sheet.iter_rows(), strict=False)
                table = [[_cell_text(cell) for cell in row] for _, row in rows]
                width = max(map(len, table), default=0)
                tables.append([row + [""] * (width - len(row)) if any(row) else [] for row in table])
            return tables
    except Exception as error:  # openpyxl lets every kind of error through
        raise UserError(
            f"{path} is not an Excel workbook that can be read ({error}). "
            "Name the gradebook download, saved as .xlsx or CSV."
        ) from None


def _cell_text(cell: Any) -> str:
    """Excel turns ids into numbers, and shows their leading zeros by a format such as 00000."""
    value = cell.value
    if isinstance(value, int | float) and (cell.number_format or "").endswith("%"):
        return f"{value * 100:g}%"  # as it was typed, which is not the number that is stored
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, datetime) and not re.search("h", cell.number_format or "h", re.IGNORECASE):
        value = value if value.time() != time() else value.date()  # it is a day, and not its midnight
    if isinstance(value, int) and re.fullmatch("0+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value)


def csv_text(rows: Iterable[Iterable[str | float | None]], quote_all: bool = False) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def spreadsheet_text(text: str) -> str:
    return _UNWRITABLE.sub("\ufffd", text).replace("\r\n", "\n").replace("\r", "\n")


def _as_text(cell: str | float | None) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell."""
    if not isinstance(cell, str):
        return points(cell)
    if isinstance(cell, Verbatim):
        return cell
    cell = spreadsheet_text(cell)
    return f"'{cell}" if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell
