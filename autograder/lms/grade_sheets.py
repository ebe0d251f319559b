"""`GradeSheet`: a file of grades that an LMS takes as an upload.

An upload is made from a roster that the LMS gave out, so that it has the ids and titles that the LMS expects.
By default it has the roster's columns that describe the student, and the assignment's column:

>>> from autograder.roster.parsing import parse_roster
>>> class AcmeSheet(GradeSheet):
...     name = "acme"
...     roster_advice = "Acme's gradebook, with the column Login"
...
...     def fits(self, roster):
...         return roster.column("Login") is not None
>>> roster = parse_roster("gradebook.csv", [["Login", "hw1", "hw2"], ["aquill", "12", ""]])
>>> AcmeSheet().table(roster, Column("hw2", "hw2", index=2), {roster.rows[0]: "17.5"}, max_score=20)
[['Login', 'hw2'], ['aquill', '17.5']]
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from autograder.lms.sent import SentRecord
from autograder.model import Standing
from autograder.roster.accounts import Account
from autograder.roster.roster_file import RosterFile, Row
from autograder.roster.spelling import squashed
from autograder.spreadsheets import Table

Grades = dict[Row, str]  # the cell for each row that an upload is to have
# Takes a row and the comment that it has. Returns the comment to put in its place, or None to leave it.
Commenter = Callable[[Row, str], str | None]


@dataclass(frozen=True)
class Column:
    """A column of a roster that may hold grades."""

    title: str
    name: str  # the title without what the LMS adds to it
    index: int | None = None  # None for a new column, which the roster lacks
    maximum: float | None = None

    @property
    def is_titled_by_lms(self) -> bool:
        """Whether its title has the form that the LMS gives to a column of points."""
        return self.name != self.title

    def cell(self, row: Row) -> str:
        return "" if self.index is None else row.cells[self.index]

    def excuses(self, row: Row) -> bool:
        """Whether the LMS has this row's student as excused from the assignment."""
        return squashed(self.cell(row)) in ("ex", "excused", "exempt", "exempted")


class GradeSheet(ABC):
    """One format of `export --to`. Only `name`, `roster_advice` and `fits` have to be written."""

    # What `--to` takes, in lower case.
    name: str

    # Which file to give as the roster. It completes "Pass ..., as --roster".
    roster_advice: str

    # The roster.

    @abstractmethod
    def fits(self, roster: RosterFile) -> bool:
        """Whether an upload can be made from this roster.

        `collect` asks too, and reads excusals by the titles of the first sheet that fits and finds a column.
        """

    def roster_from(self, accounts: Iterable[Account]) -> Table:
        """Make a roster for staff who gave none, if the download has the ids that an upload needs."""
        return []

    # The assignment's column.

    # Matches the whole title that the LMS gives a column of points, in any case. Its group `name`, or else
    # `item`, is the assignment's name, and `maximum` its points. By default no title matches, and a column
    # is found only if its title is the assignment's name.
    title_pattern = "(?!)"

    # For a roster without the assignment: the new column's title, and what a warning says will become of it.
    new_title = "{}"
    new_column_advice = "The LMS will offer to make a new assignment of it"

    # Ends the warning that the LMS's maximum differs from ours. It starts with a space.
    above_maximum_advice = ""

    def fixed_columns(self, roster: RosterFile) -> list[int] | None:
        """List where the grade may go, if the sheet is about one assignment alone. None means: search."""
        return None

    def stated_maximum(self, roster: RosterFile, index: int) -> str:
        """Return the cell that has a column's maximum, if its title does not."""
        return roster.points_possible[index] if roster.points_possible else ""

    def adopt(self, roster: RosterFile, column: Column) -> Column:
        """Retitle a column that the LMS did not title itself, or raise UserError if it would not take one."""
        return column

    # The upload.

    # The titles that the LMS looks for letter for letter. A roster's other spellings are corrected to these.
    exact_titles: tuple[str, ...] = ()

    # What to write in place of an excused student's grade, if the LMS takes anything.
    excusal = ""

    # Whether every cell must be in quotes.
    quotes_all = False

    def may_clear(self, row: Row, column: Column) -> bool:
        """Whether an empty cell in this row could undo something. A row without a score is then left out."""
        return column.cell(row) not in ("", "-")

    def titles(self, roster: RosterFile) -> list[str]:
        """Return the roster's titles, spelt as `exact_titles` has them."""
        exact = {squashed(title): title for title in self.exact_titles}
        return [exact.get(squashed(title), title) for title in roster.titles]

    def student_columns(self, roster: RosterFile) -> list[int]:
        """List the indexes of the roster's columns that go into the upload to say whose a row is."""
        return [index for index, field in enumerate(roster.fields) if field is not None]

    def table(self, roster: RosterFile, column: Column, grades: Grades, max_score: float) -> Table:
        """Make the upload's titles and rows.

        Other assignments' columns are left out: uploading them would undo any change made since the download.
        """
        kept = self.student_columns(roster)
        titles = self.titles(roster)
        table = [[titles[index] for index in kept] + [column.title]]
        for row, grade in grades.items():
            table.append([row.cells[index] for index in kept] + [grade])
        return table

    def add_comments(
        self, table: Table, roster: RosterFile, column: Column, grades: Grades, new_comment: Commenter
    ) -> list[str]:
        """Put each student's summary into what `table` made, if the LMS takes comments. Return warnings."""
        return []

    def record_upload(self, sent: SentRecord, roster: RosterFile) -> list[str]:
        """Add to `sent` what the next upload must know of this one. Return warnings."""
        return []

    def warnings(self, standings: Iterable[Standing]) -> list[str]:
        """Warn of anything that the LMS will do to these scores."""
        return []
