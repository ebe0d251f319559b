"""What a system's module says of the sheets that it takes back, and finding the assignment's column."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from autograder.errors import UserError
from autograder.model import Standing
from autograder.roster.enrolment import Sender
from autograder.roster.roster_file import ID_FIELDS, Field, RosterFile, Row
from autograder.roster.spelling import name_words, squashed
from autograder.spreadsheets import Table, number


@dataclass(frozen=True)
class Column:
    title: str
    name: str  # the title without what the LMS adds
    index: int | None = None  # None for a column that the roster lacks
    maximum: float | None = None

    def cell(self, row: Row) -> str:
        return "" if self.index is None else row.cells[self.index]

    def excuses(self, row: Row) -> bool:
        return squashed(self.cell(row)) in ("ex", "excused", "exempt", "exempted")


Grades = dict[Row, str]  # for the rows that an upload is to have
# From a row and the comment that it has: the comment to put in its place, or None to leave it.
Commenter = Callable[[Row, str], str | None]


class Upload(ABC):
    """One format of `export --to`."""

    name: str
    roster_advice: str  # which file to pass as the roster
    title_pattern = "(?!)"  # of a column that takes points, with the groups `name` and perhaps `maximum`
    spellings: tuple[str, ...] = ()  # titles that the importer looks for letter for letter
    new_title, new_advice = "{}", "The LMS will offer to make a new assignment of it"
    above_maximum = ""  # what becomes of such a grade
    excusal = ""  # what to write in place of a grade, if the system takes one
    quotes_all = False

    @abstractmethod
    def fits(self, roster: RosterFile) -> bool: ...

    def roster_from(self, senders: Iterable[Sender]) -> Table:
        """Empty, unless the download carries the ids that an upload needs."""
        return []

    def grade_columns(self, roster: RosterFile) -> list[int | None] | None:
        """Where the grade goes, if the sheet is about one assignment alone."""
        return None

    def stated_maximum(self, roster: RosterFile, index: int) -> str:
        return roster.points_possible[index] if roster.points_possible else ""

    def adopt(self, roster: RosterFile, column: Column) -> Column:
        """A column that the system did not title itself, as the upload is to have it."""
        return column

    def titles(self, roster: RosterFile) -> list[str]:
        spelling = {squashed(title): title for title in self.spellings}
        return [spelling.get(squashed(title), title) for title in roster.titles]

    def identifying(self, roster: RosterFile) -> list[int]:
        describing = (*ID_FIELDS, Field.NAME, Field.FIRST, Field.LAST, Field.OTHER)
        return [index for index, field in enumerate(roster.fields) if field in describing]

    def may_clear(self, row: Row, column: Column) -> bool:
        """Whether an empty cell in this row could undo something."""
        return column.cell(row) not in ("", "-")

    def cautions(self, standings: Iterable[Standing]) -> list[str]:
        return []

    def table(self, roster: RosterFile, column: Column, grades: Grades, maximum: float) -> Table:
        """Other assignments' columns are left out: uploading them would undo any change made since."""
        kept, cells = self.identifying(roster), [self.titles(roster), *(row.cells for row in grades)]
        lines = zip(cells, [column.title, *grades.values()], strict=True)
        return [[*(line[index] for index in kept), last] for line, last in lines]

    def add_feedback(
        self, table: Table, roster: RosterFile, column: Column, grades: Grades, new_comment: Commenter
    ) -> list[str]:
        """Put each student's summary into `table`, if the system takes one. Returns warnings."""
        return []


def choose_column(
    roster: RosterFile, upload: Upload, assignment: str, others: Iterable[str], wanted: str | None
) -> tuple[Column, list[str]]:
    """The column and any warnings. `others` are the course's other assignments."""
    every = [_column(roster, upload, index) for index, field in enumerate(roster.fields) if not field]
    if wanted:
        return _named(roster, every, wanted), []
    if (fixed := upload.grade_columns(roster)) is not None:
        return _one(roster, [column for column in every if column.index in fixed], every, "the grade"), []
    gradable = [column for column in every if column.name != column.title]
    if exact := [c for c in gradable if squashed(c.name) == squashed(assignment)]:
        return _one(roster, exact, gradable, assignment), []
    if plain := [column for column in every if squashed(column.title) == squashed(assignment)]:
        return upload.adopt(roster, _one(roster, plain, every, assignment)), []
    if not gradable:
        new = upload.adopt(roster, Column(upload.new_title.format(assignment), assignment))
        warning = f"The roster has no column for {assignment}, so {new.title!r} is new."
        return new, [f"{warning} {upload.new_advice} at upload."]
    rivals = [other for other in others if not _mentions(assignment, other)]
    free = [column for column in gradable if not any(_mentions(column.name, other) for other in rivals)]
    likely = [column for column in free if _mentions(column.name, assignment)]
    if not likely and len(gradable) == 1 and all(number(gradable[0].cell(r)) is None for r in roster.rows):
        likely = free
    column = _one(roster, likely, gradable, assignment)
    return column, [f"Filled the column {column.title!r}. If that is not {assignment}, choose with --column."]


def excused_rows(roster: RosterFile, uploads: Iterable[Upload], assignment: str) -> list[Row] | None:
    """None unless one column alone is surely the assignment's."""
    for upload in (upload for upload in uploads if upload.fits(roster)):
        every = [_column(roster, upload, index) for index, field in enumerate(roster.fields) if not field]
        named = [column for column in every if squashed(column.name) == squashed(assignment)]
        named = named or [c for c in every if c.name != c.title and _mentions(c.name, assignment)]
        if len(named) == 1:
            return list(filter(named[0].excuses, roster.rows))
    return None


def _column(roster: RosterFile, upload: Upload, index: int) -> Column:
    title = roster.titles[index]
    match = re.fullmatch(upload.title_pattern, title, re.IGNORECASE)
    found = match.groupdict() if match else {}
    stated = upload.stated_maximum(roster, index) or found.get("maximum") or ""
    return Column(title, found.get("name") or found.get("item") or title, index, number(stated))


def _mentions(title: str, assignment: str) -> bool:
    """Whole words only: HW 3: Who Win mentions whowin, and HW 12 does not mention hw1."""
    parts, wanted = name_words(title), squashed(assignment)
    runs = ("".join(parts[start:end]) for end in range(len(parts) + 1) for start in range(end))
    return wanted in runs


def _named(roster: RosterFile, columns: list[Column], wanted: str) -> Column:
    exact = [column for column in columns if column.title == wanted]
    alike = [one for one in columns if squashed(wanted) in (squashed(one.title), squashed(one.name))]
    found = exact or alike or [column for column in columns if _mentions(column.title, wanted)]
    return _one(roster, found, columns, repr(wanted))


def _one(roster: RosterFile, found: list[Column], columns: list[Column], subject: str) -> Column:
    if len(found) == 1:
        return found[0]
    titles = ", ".join(repr(column.title) for column in found or columns if column.title) or "none"
    count = "several columns that could be" if found else "no column for"
    raise UserError(
        f"{roster.name} has {count} {subject}. Its columns for grades: {titles}. Name one with "
        "--column TITLE, or make the assignment in the LMS and download the gradebook again."
    )
