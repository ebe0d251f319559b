"""What Moodle's grading worksheet says of each student's due date, and of whether they handed in.

A cell of `Status` is a list, in the teacher's language:

    Submitted for grading - 2 days late - Extension granted until: Friday, 2 October 2026, 11:59 PM
    Entwurf (nicht abgegeben) - Verlängerung bis: Freitag, 2. Oktober 2026, 23:59

Only English can be read in full. In other languages a draft is known by its brackets, and an extension by
its year or time of day. A column `Due date` is there once any student or group has an override.
"""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from autograder.intake.timestamps import parse_time
from autograder.roster.roster_file import RosterFile, Row

_STATUS_TITLES = ("Status", "Statut", "Estado", "Estatus", "Stato", "Estat", "Tila", "Stan", "Статус")
_DUE_TITLES = ("Due date", "Fälligkeitsdatum", "Date de remise", "Fecha de entrega", "Termine consegne")
_OTHER_DATE_TITLES = ("Allow submissions from", "Cut-off date")
_DATED = re.compile(r"\b20\d\d\b|\d:\d\d")
_DRAFT = re.compile(r"draft\b.*|.+[(（]\D+[)）]", re.IGNORECASE)


@dataclass(frozen=True)
class WorksheetStatus:
    """Of one student."""

    due: datetime | None = None  # their own, without a zone as in the worksheet
    is_draft: bool = False
    is_late: bool = False  # by their own due date
    doubt: str = ""  # why they may have a later due date than we know of


def read_statuses(
    worksheet: RosterFile, grade: int | None, submitted: int | None
) -> dict[Row, WorksheetStatus]:
    """Empty if it has no column to tell. `grade` and `submitted` are the indexes of those columns."""
    status, due = worksheet.column(*_STATUS_TITLES), worksheet.column(*_DUE_TITLES)
    known = {status, due, submitted, *map(worksheet.column, _OTHER_DATE_TITLES)}
    # A due date under a title that we do not know is among these. Students' own text comes after the grade.
    others = [index for index in range(grade or 0) if not worksheet.fields[index] and index not in known]
    statuses = {row: _read(row, status, due, others if due is None else []) for row in worksheet.rows}
    if status is None and not any(one.due or one.doubt for one in statuses.values()):
        return {}
    return statuses if submitted is None else _with_hidden_dates(statuses, submitted)


def _read(row: Row, status: int | None, due: int | None, others: list[int]) -> WorksheetStatus:
    parts = [""] if status is None else [part.strip() for part in re.split(r"\s-\s|\n", row.cells[status])]
    result = WorksheetStatus(
        is_draft=bool(_DRAFT.fullmatch(parts[0])),
        is_late=any(re.search(r"\blate\b", part, re.IGNORECASE) for part in parts),
    )
    extension = next((part for part in parts if _DATED.search(part) or "extension" in part.lower()), "")
    override = "" if due is None else row.cells[due].strip("- ")
    if text := extension or override:  # Moodle puts an extension before an override
        date = _wall_time(text.partition(": ")[2] if extension else text)
        return replace(result, due=date) if date else replace(result, doubt=_unreadable(text))
    dated = [row.cells[index] for index in others if _DATED.search(row.cells[index])]
    return replace(result, doubt=_unreadable("; ".join(dated))) if dated else result


def _with_hidden_dates(statuses: dict[Row, WorksheetStatus], submitted: int) -> dict[Row, WorksheetStatus]:
    """Work that is not late, though earlier work is, must have a later due date than that."""
    times = {row: time for row in statuses if (time := _wall_time(row.cells[submitted]))}
    first_late = min((time for row, time in times.items() if statuses[row].is_late), default=datetime.max)
    doubt = "Moodle calls earlier work late, but not this."
    hidden = [
        row
        for row, time in times.items()
        if time > first_late and statuses[row] == WorksheetStatus()  # it says nothing else
    ]
    return statuses | dict.fromkeys(hidden, WorksheetStatus(doubt=doubt))


def _wall_time(text: str) -> datetime | None:
    """The zone is left open, so that the course's may still be corrected."""
    try:
        return parse_time(text, ZoneInfo("UTC")).astimezone(UTC).replace(tzinfo=None)
    except ValueError:
        return None


def _unreadable(text: str) -> str:
    return f"Moodle's worksheet has a date for this student that cannot be read: {text[:200]!r}."
