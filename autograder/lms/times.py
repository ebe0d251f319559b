"""Times of arrival from one table, into each student's timestamp.txt."""

from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.errors import UserError
from autograder.intake.timestamps import parse_time, timestamp_text
from autograder.lms.directory import Directory, called
from autograder.roster.roster_file import Row, read_roster

_DAY_TITLES = ("date", "day", "submission date", "date submitted")
_TIME_TITLES = (
    *("time", "submitted", "submitted at", "submitted on", "submission time", "time submitted", "timestamp"),
    *("arrived", "arrival", "arrival time", "handed in", "received", "Last modified (submission)"),
)


def read_times(path: Path, zone: ZoneInfo) -> dict[Row, str]:
    """A row without a time is passed over. Any other that cannot be read is an error."""
    table, times, faults = read_roster(path), {}, []
    columns = [table.column(*_DAY_TITLES), table.column(*_TIME_TITLES)]
    if columns == [None, None]:
        raise UserError(
            f"{table.name} has no column titled Time or Submitted. Its columns: {', '.join(table.titles)}."
        )
    for row in (*table.rows, *table.repeats):
        if (text := " ".join(row.cells[at] for at in columns if at is not None).strip()) not in ("", "-"):
            try:
                times[row] = timestamp_text(parse_time(text, zone))
            except ValueError as error:
                faults.append(f"Row {row.line}: {error}.")
    _refuse(path, faults, "Write times as 2027-02-02 08:15.")
    return times


def by_student(path: Path, times: dict[Row, str], directory: Directory) -> dict[str, str]:
    chosen: dict[str, str] = {}
    faults = []
    for row, time in times.items():
        if len(found := directory.find(row)) != 1:
            cause = f"could be {' or '.join(found)}" if found else "is not in the class"
            faults.append(f"Row {row.line}: {called(row)} {cause}.")
        elif chosen.setdefault(found[0], time) != time:
            faults.append(f"Row {row.line}: {called(row)} has another time in an earlier row.")
    _refuse(path, faults, "Give each student one row, with their folder's id or their email address.")
    return chosen


def _refuse(path: Path, faults: list[str], advice: str) -> None:
    if faults:
        raise UserError("\n  ".join([f"No time was taken from {path}. {advice}", *faults]))
