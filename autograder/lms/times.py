"""Reading the table of times of arrival that staff give to `collect --times`.

A wrong time is a wrong grade, so one row that cannot be used refuses the whole table.
"""

from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.errors import UserError
from autograder.intake.timestamps import parse_time, timestamp_text
from autograder.roster.class_roster import Roster, why_not_one
from autograder.roster.parsing import read_roster
from autograder.roster.roster_file import Row

_DAY_TITLES = ("date", "day", "submission date", "date submitted")
_TIME_TITLES = (
    "time",
    "submitted",
    "submitted at",
    "submitted on",
    "submission time",
    "time submitted",
    "timestamp",
    "arrived",
    "arrival",
    "arrival time",
    "handed in",
    "received",
    "Last modified (submission)",
)


def read_times(path: Path, zone: ZoneInfo) -> dict[Row, str]:
    """Read each row's time, as timestamp.txt is to hold it. A row without a time is passed over."""
    table = read_roster(path)
    day_and_time = (table.column(*_DAY_TITLES), table.column(*_TIME_TITLES))
    columns = [column for column in day_and_time if column is not None]
    if not columns:
        raise UserError(
            f"{table.name} has no column titled Time or Submitted. Its columns: {', '.join(table.titles)}."
        )

    times = {}
    faults = []
    for row in table.rows_with_repeats:
        text = " ".join(row.cells[column] for column in columns).strip()
        if text in ("", "-"):
            continue
        try:
            times[row] = timestamp_text(parse_time(text, zone))
        except ValueError as error:
            faults.append(f"Row {row.line}: {error}.")
    if faults:
        raise _refusal(path, faults, "Write times as 2027-02-02 08:15.")
    return times


def times_by_student(path: Path, times: dict[Row, str], roster: Roster) -> dict[str, str]:
    """Find the student of each row that `read_times` read from `path`."""
    by_student: dict[str, str] = {}
    faults = []
    for row, time in times.items():
        students = roster.find(row)
        if len(students) != 1:
            faults.append(f"Row {row.line}: {row.label} {why_not_one(students)}.")
            continue
        first_time = by_student.setdefault(students[0], time)
        if first_time != time:
            faults.append(f"Row {row.line}: {row.label} has another time in an earlier row.")
    if faults:
        advice = "Give each student one row, with their folder's id or their email address."
        raise _refusal(path, faults, advice)
    return by_student


def _refusal(path: Path, faults: list[str], advice: str) -> UserError:
    return UserError("\n  ".join([f"No time was taken from {path}. {advice}", *faults]))
