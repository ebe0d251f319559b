"""The site's own class list: its students, written as a roster for an assignment that has been given none.

It has two columns that no other roster has: each student's site id, and whether they came from the LMS with
no roster to vouch for them. Such a student may have typed their own name, so it must match them to nothing.
"""

from collections.abc import Container, Iterable

from autograder.roster.accounts import LTI, Account
from autograder.roster.links import ID_TITLES, LinkedStudent
from autograder.roster.roster_file import Field, RosterFile, Row
from autograder.spreadsheets import Table

SITE_ROSTER = "The site's class list"  # its name, where another roster has its path
_SITE_ID = "Site id"
_FROM_LMS = "From the LMS"


def as_roster(students: Iterable[LinkedStudent]) -> Table:
    """Make the cells of a roster with these students' ids and names."""
    rows = []
    for student in students:
        person = student.person
        ids = dict(reversed(student.ids)) | {Field.EMAIL: person.email}  # the first of each kind
        id_cells = [ids.get(kind, "") for kind in ID_TITLES]
        rows.append(
            [*id_cells, person.first_name, person.last_name, student.id, "yes" if student.is_from_lms else ""]
        )
    titles = [*ID_TITLES.values(), "First name", "Last name", _SITE_ID, _FROM_LMS]
    return [titles, *rows] if rows else []


def site_ids_on(roster: RosterFile | None) -> dict[Row, str]:
    """Read each row's site id. Any other roster has none."""
    return _cells(roster, _SITE_ID)


def rows_from_lms(roster: RosterFile | None) -> set[Row]:
    """Find the rows of those whom only the LMS has named. Any other roster has none."""
    return {row for row, cell in _cells(roster, _FROM_LMS).items() if cell}


def is_self_named(account: Account, row: Row | None, from_lms: Container[Row]) -> bool:
    """Whether only the LMS vouches for a student's name. `from_lms` are the roster's `rows_from_lms`."""
    return row in from_lms if row else account.source == LTI


def _cells(roster: RosterFile | None, title: str) -> dict[Row, str]:
    column = roster.column(title) if roster and roster.name == SITE_ROSTER else None
    return {row: row.cells[column] for row in roster.rows} if roster and column is not None else {}
