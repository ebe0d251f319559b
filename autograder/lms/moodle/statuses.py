"""What Moodle's grading worksheet says of each student's due date, and of whether they handed in.

A cell of `Status` is a list, in the teacher's language:

    Submitted for grading - 2 days late - Extension granted until: Friday, 2 October 2026, 11:59 PM
    Entwurf (nicht abgegeben) - Verlängerung bis: Freitag, 2. Oktober 2026, 23:59

Only English can be read in full. In other languages a draft is known by its brackets, and an extension by
its year or time of day. A column `Due date` is there once any student or group has an override.
"""

import re
from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from autograder.intake.timestamps import parse_time
from autograder.lms.moodle.worksheet import WorksheetColumns, find_columns
from autograder.lms.statuses import RowStatus, with_hidden_extension
from autograder.roster.roster_file import RosterFile, Row

_STATUS_TITLES = ("Status", "Statut", "Estado", "Estatus", "Stato", "Estat", "Tila", "Stan", "Статус")
_DUE_TITLES = ("Due date", "Fälligkeitsdatum", "Date de remise", "Fecha de entrega", "Termine consegne")
_OTHER_DATE_TITLES = ("Allow submissions from", "Cut-off date")
_SEPARATOR = re.compile(r"\s-\s|\n")
_YEAR_OR_CLOCK = re.compile(r"\b20\d\d\b|\d:\d\d")
_DRAFT = re.compile(r"draft\b.*|.+[(（]\D+[)）]", re.IGNORECASE)
_LATE = re.compile(r"\blate\b", re.IGNORECASE)


def read_statuses(worksheet: RosterFile) -> dict[Row, RowStatus]:
    """Read each row's status. The result is empty if the worksheet has no column that tells."""
    columns = find_columns(worksheet)
    status_column = worksheet.column(*_STATUS_TITLES)
    due_column = worksheet.column(*_DUE_TITLES)
    unknown_columns = _unknown_columns(worksheet, columns, status_column) if due_column is None else []

    statuses = {}
    for row in worksheet.rows:
        status_text = "" if status_column is None else row.cells[status_column]
        due_text = "" if due_column is None else row.cells[due_column]
        statuses[row] = _read_status(status_text, due_text, [row.cells[index] for index in unknown_columns])
    if status_column is None and not any(status.due or status.doubt for status in statuses.values()):
        return {}
    if columns.submitted is not None:
        _doubt_hidden_extensions(statuses, columns.submitted)
    return statuses


def _unknown_columns(
    worksheet: RosterFile, columns: WorksheetColumns, status_column: int | None
) -> list[int]:
    """List the columns that could be a due date under a title that we do not know.

    Only those before the grade can: students' own text comes after it.
    """
    known = {status_column, columns.submitted, *map(worksheet.column, _OTHER_DATE_TITLES)}
    end = columns.grade or 0
    return [index for index in worksheet.columns_without_field if index < end and index not in known]


def _read_status(status_text: str, due_text: str, unknown_cells: list[str]) -> RowStatus:
    """Read one row. A date that is there and cannot be read becomes a doubt."""
    parts = [part.strip() for part in _SEPARATOR.split(status_text)]
    status = RowStatus(is_draft=bool(_DRAFT.fullmatch(parts[0])), is_late=any(map(_LATE.search, parts)))

    # Moodle puts an extension before an override.
    for part in parts:
        if _YEAR_OR_CLOCK.search(part) or "extension" in part.lower():
            _, _, date_text = part.partition(": ")
            return _with_due_date(status, date_text, shown=part)
    override = due_text.strip("- ")
    if override:
        return _with_due_date(status, override, shown=override)

    dated_cells = [cell for cell in unknown_cells if _YEAR_OR_CLOCK.search(cell)]
    if dated_cells:
        return replace(status, doubt=_unreadable("; ".join(dated_cells)))
    return status


def _with_due_date(status: RowStatus, date_text: str, shown: str) -> RowStatus:
    due = _wall_time(date_text)
    if due is None:
        return replace(status, doubt=_unreadable(shown))
    return replace(status, due=due)


def _doubt_hidden_extensions(statuses: dict[Row, RowStatus], submitted_column: int) -> None:
    """Add a doubt to each row that is not late though earlier work is, and that says nothing else."""
    times = {}
    for row in statuses:
        time = _wall_time(row.cells[submitted_column])
        if time:
            times[row] = time
    marked_late = {row for row, status in statuses.items() if status.is_late}
    for row in with_hidden_extension(times, marked_late):
        if statuses[row] == RowStatus():
            statuses[row] = RowStatus(doubt="Moodle calls earlier work late, but not this.")


def _wall_time(text: str) -> datetime | None:
    """Read a time and leave its zone open, so that the course's may still be corrected."""
    try:
        return parse_time(text, ZoneInfo("UTC")).astimezone(UTC).replace(tzinfo=None)
    except ValueError:
        return None


def _unreadable(text: str) -> str:
    return f"Moodle's worksheet has a date for this student that cannot be read: {text[:200]!r}."
