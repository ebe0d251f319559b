"""What a system's module says of it: how its downloads are read, and which sheets it takes back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.lms.archives import DownloadedFile
from autograder.lms.downloads import Download, Expected
from autograder.lms.people import Sender
from autograder.lms.roster import ID_FIELDS, Field, Roster, RosterIndex, Row
from autograder.lms.spelling import squashed
from autograder.lms.tables import Table


class System:
    """The defaults are those of a plain folder."""

    name = "folder"
    marks_late_without_time = False  # so work without that mark was on time
    times_come_from_roster = False  # which may be older than the download
    ids_may_coincide = False  # a number in the download can equal a stranger's id on the roster
    time_advice = "Write the time"  # in timestamp.txt, where the download gives none
    dummy_students: tuple[tuple[str, str], ...] = ()  # on its rosters, by first and last name

    def sort(self, entries: list[DownloadedFile], expected: Expected) -> Download | None:
        """None if the files are not named in this system's way."""
        return None

    def take_times(self, download: Download, roster: Roster) -> None:
        """From a roster that was given with the download."""

    def identity(self, sender: Sender) -> tuple[str, ...]:
        """What stays the same in all of a student's attempts. It starts with the id for their folder."""
        return (sender.key,)

    def rows_by_id(self, index: RosterIndex, sender: Sender) -> list[Row] | None:
        """None if this roster's ids cannot tell, and names must. No row means not in the class."""
        by_email = index.with_id(sender.email, Field.EMAIL)
        by_name = index.known_as(sender.name) if sender.source == "folder" else []
        return by_email or index.known_as(sender.key) or by_name or None


@dataclass(frozen=True)
class Column:
    title: str
    name: str  # the title without what the LMS adds
    index: int | None = None  # None for a column that the roster lacks
    maximum: float | None = None


class Upload(ABC):
    """One format of `export --to`."""

    name: str
    roster_advice: str  # which file to pass as the roster
    title_pattern = "(?!)"  # of a column that takes points, with the groups `name` and perhaps `maximum`
    spellings: tuple[str, ...] = ()  # titles that the importer looks for letter for letter
    new_title, new_advice = "{}", "The LMS will offer to make a new assignment of it"
    above_maximum = ""  # what becomes of such a grade

    @abstractmethod
    def fits(self, roster: Roster) -> bool: ...

    def roster_from(self, senders: Iterable[Sender]) -> Table:
        """Empty, unless the download carries the ids that an upload needs."""
        return []

    def grade_columns(self, roster: Roster) -> list[int | None] | None:
        """Where the grade goes, if the sheet is about one assignment alone."""
        return None

    def stated_maximum(self, roster: Roster, index: int) -> str:
        return roster.points_possible[index] if roster.points_possible else ""

    def adopt(self, roster: Roster, column: Column) -> Column:
        """A column that the system did not title itself, as the upload is to have it."""
        return column

    def titles(self, roster: Roster) -> list[str]:
        spelling = {squashed(title): title for title in self.spellings}
        return [spelling.get(squashed(title), title) for title in roster.titles]

    def identifying(self, roster: Roster) -> list[int]:
        describing = (*ID_FIELDS, Field.NAME, Field.FIRST, Field.LAST, Field.OTHER)
        return [index for index, field in enumerate(roster.fields) if field in describing]

    def table(self, roster: Roster, column: Column, grades: list[str], maximum: float) -> Table:
        """Other assignments' columns are left out: uploading them would undo any change made since."""
        kept = self.identifying(roster)
        lines = zip(
            (self.titles(roster), *(r.cells for r in roster.rows)), (column.title, *grades), strict=True
        )
        return [[*(cells[index] for index in kept), last] for cells, last in lines]
