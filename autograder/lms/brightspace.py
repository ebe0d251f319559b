"""Brightspace: its zip of submissions, its gradebook, and its "Add Feedback Files".

The zip has a folder or a file for each attempt, named by two numbers, the student and the time:

    39706-25573 - Ada Quill - Sep 24, 2026 926 PM/whowin.ipynb
    39707-25573 - Ben Okafor - Sep 24, 2026 1022 AM - whowin.ipynb

The gradebook shares no dependable id with those, so students are mostly matched by name.
"""

import re
from pathlib import Path

from autograder.lms.adapter import Adapter
from autograder.lms.archives import Entry
from autograder.lms.downloads import Attempt, Download, KnownNames, match_entries, path_in_attempt, time_rank
from autograder.lms.feedback import FeedbackFormat
from autograder.lms.grade_sheets import Column, Grades, GradeSheet
from autograder.roster.accounts import Account
from autograder.roster.file_names import safe_file_name
from autograder.roster.roster_file import Field, RosterFile, Row
from autograder.roster.spelling import squashed
from autograder.spreadsheets import Table

# The time is the part between two " - " that holds a year, in whatever language.
_FILE = re.compile(
    r"(?P<numbers>\d+-\d+) - (?P<name>.+?)"
    r" - (?P<time>(?:(?! - ).)*\b\d{4}\b(?:(?! - ).)*)(?: - (?P<file>.+))?"
)
# A time of day that has lost its colon, such as "926 PM", perhaps with the number of a copy after it.
_CLOCK = re.compile(r"(?<=\s)(\d{1,2})[_:.h]?(\d\d)(\s*[AP]\.?M\.?)?(?:\s*\(\d+\))?$", re.IGNORECASE)


class BrightspaceSheet(GradeSheet):
    """The file that Grades > Import takes."""

    name = "brightspace"
    roster_advice = "Brightspace's gradebook (Grades > Export), with OrgDefinedId or Username, and names"
    title_pattern = r"(?P<name>.+?) Points Grade(?: ?<(?:.*?MaxPoints: ?(?P<maximum>[\d.,]+))?.*>)?"
    new_title = "{} Points Grade"
    exact_titles = ("OrgDefinedId", "Username", "Last Name", "First Name", "Email")

    def fits(self, roster: RosterFile) -> bool:
        return roster.column("OrgDefinedId", "Username") is not None

    def adopt(self, roster: RosterFile, column: Column) -> Column:
        return Column(self.new_title.format(column.name), column.name, column.index)

    def student_columns(self, roster: RosterFile) -> list[int]:
        """Keep only the columns that Brightspace knows. It takes any other for an assignment."""
        indexes = [roster.column(title) for title in self.exact_titles]
        return sorted(index for index in indexes if index is not None)

    def table(self, roster: RosterFile, column: Column, grades: Grades, max_score: float) -> Table:
        """End every line with the mark that Brightspace requires."""
        table = super().table(roster, column, grades, max_score)
        table[0].append("End-of-Line Indicator")
        for row in table[1:]:
            row.append("#")
        return table


class BrightspaceFeedback(FeedbackFormat):
    """A folder for each student, named as in the download but for the time."""

    unreached_advice = "Brightspace takes feedback only for those who handed in there."

    def file_name(self, account: Account, folder: Path, page_name: str) -> str | None:
        if not folder.is_dir():
            return None
        return f"{account.key} - {safe_file_name(account.name)}/{page_name}"


class Brightspace(Adapter):
    """The adapter for D2L Brightspace. An account's key is both numbers, as "39706-25573"."""

    name = "brightspace"
    grade_sheets = (BrightspaceSheet(),)
    feedback = BrightspaceFeedback()
    detection_order = 30
    id_kind = "brightspace"  # which no roster has
    ids_may_coincide = True

    def read_download(self, entries: list[Entry], known: KnownNames) -> Download | None:
        matches, others = match_entries(_FILE, entries)
        if not matches:
            return None
        attempts: dict[tuple[Account, str], Attempt] = {}
        unreadable_times = []
        for match, entry in matches:
            account = Account(self.name, match["numbers"], match["name"])
            time = _CLOCK.sub(r"\1:\2\3", match["time"])
            if (account, time) not in attempts:
                rank = time_rank(time)
                attempts[account, time] = Attempt(account, rank=rank, time=time if rank else "")
                if not rank:
                    unreadable_times.append(match["time"])
            attempts[account, time].add(entry, path_in_attempt(match, entry))

        unplaced = [entry for entry in others if entry.parts != ("index.html",)]
        download = Download(self.name, list(attempts.values()), unplaced)
        if unreadable_times:
            download.problems.append(
                f"The times of {len(unreadable_times)} attempts, such as {unreadable_times[0]!r}, cannot be "
                "read, so lateness and the order of attempts are unknown. "
                "Download again with Brightspace set to English."
            )
        return download

    def stable_key(self, account: Account) -> tuple[str, ...]:
        """Pair the first number with the name, since nobody documents what the two numbers mean."""
        return _first_number(account), squashed(account.name)

    def rows_by_id(self, roster: RosterFile, account: Account) -> list[Row] | None:
        by_email = roster.with_id(account.email, Field.EMAIL)
        return by_email or roster.with_id_and_name(_first_number(account), account.name) or None


def _first_number(account: Account) -> str:
    number, _, _ = account.key.partition("-")
    return number
