"""Brightspace: its zip of submissions, and its gradebook."""

import re
from pathlib import Path

from autograder.lms.archives import Member
from autograder.lms.downloads import Attempt, Download, Expected, System, path_below, split_by, time_rank
from autograder.lms.unpacking import storable
from autograder.lms.uploads import Column, Grades, Upload
from autograder.roster.enrolment import Sender
from autograder.roster.roster_file import Field, RosterFile, RosterIndex, Row
from autograder.roster.spelling import squashed
from autograder.spreadsheets import Table

_FILE = re.compile(
    r"(?P<numbers>\d+-\d+) - (?P<name>.+?)"
    r" - (?P<time>(?:(?! - ).)*\b\d{4}\b(?:(?! - ).)*)(?: - (?P<file>.+))?"
)
_CLOCK = re.compile(r"(?<=\s)(\d{1,2})[_:.h]?(\d\d)(\s*[AP]\.?M\.?)?(?:\s*\(\d+\))?$", re.IGNORECASE)


class Brightspace(System):
    name = id_kind = "brightspace"
    ids_may_coincide = True

    def sort(self, entries: list[Member], expected: Expected) -> Download | None:
        named, others = split_by(_FILE, entries)
        if not named:
            return None
        attempts: dict[tuple[Sender, str], Attempt] = {}
        unread = []
        for match, entry in named:
            sender = Sender("brightspace", match["numbers"], match["name"])
            time = _CLOCK.sub(r"\1:\2\3", match["time"])
            if (sender, time) not in attempts:
                rank = time_rank(time)
                attempts[sender, time] = Attempt(sender, rank=rank, time=time if rank else "")
                unread += [] if rank else [match["time"]]
            attempts[sender, time].add(entry, *path_below(match, entry))
        unplaced = [entry for entry in others if entry.parts != ("index.html",)]
        download = Download("brightspace", list(attempts.values()), unplaced)
        if unread:
            download.doubts.append(
                f"The times of {len(unread)} attempts, such as {unread[0]!r}, cannot be read, so lateness "
                "and the order of attempts are unknown. Download again with Brightspace set to English."
            )
        return download

    def identity(self, sender: Sender) -> tuple[str, ...]:
        """Nobody documents the two numbers, so the first stands for a student only with their name."""
        return sender.key.partition("-")[0], squashed(sender.name)

    def rows_by_id(self, index: RosterIndex, sender: Sender) -> list[Row] | None:
        key = self.identity(sender)[0]
        return index.with_id(sender.email, Field.EMAIL) or index.confirmed_by_name(key, sender.name)

    def feedback_name(self, sender: Sender, folder: Path, page: str) -> str | None:
        return f"{sender.key} - {storable(sender.name)}/{page}" if folder.is_dir() else None


class BrightspaceUpload(Upload):
    name = "brightspace"
    roster_advice = "Brightspace's gradebook (Grades > Export), with OrgDefinedId or Username, and names"
    title_pattern = r"(?P<name>.+?) Points Grade(?: ?<(?:.*?MaxPoints: ?(?P<maximum>[\d.,]+))?.*>)?"
    spellings = ("OrgDefinedId", "Username", "Last Name", "First Name", "Email")
    new_title = "{} Points Grade"

    def fits(self, roster: RosterFile) -> bool:
        return roster.column("OrgDefinedId", "Username") is not None

    def adopt(self, roster: RosterFile, column: Column) -> Column:
        return Column(self.new_title.format(column.name), column.name, column.index)

    def identifying(self, roster: RosterFile) -> list[int]:
        """Brightspace takes any other column for an assignment."""
        return sorted(index for title in self.spellings if (index := roster.column(title)) is not None)

    def table(self, roster: RosterFile, column: Column, grades: Grades, maximum: float) -> Table:
        table = super().table(roster, column, grades, maximum)
        return [[*row, "#" if line else "End-of-Line Indicator"] for line, row in enumerate(table)]
