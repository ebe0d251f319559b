"""Canvas: its zip of submissions, and its gradebook."""

import re
from collections import defaultdict
from collections.abc import Iterable

from autograder.lms.archives import Member
from autograder.lms.downloads import Attempt, Download, Expected, Named, System, split_by
from autograder.lms.people import Sender
from autograder.lms.roster import Field, Roster, RosterIndex, Row
from autograder.lms.tables import Table, points
from autograder.lms.unpacking import is_notebook, is_zip
from autograder.lms.uploads import Column, Upload

_FILE = re.compile(
    r"(?:(?:LATE_)?anon_(?:LATE_)?(?P<anonymous>[A-Za-z0-9]{5})"
    r"|(?P<name>.*?)_(?:LATE_|late_)?(?P<user>[1-9]\d*))"
    r"_(?:(?P<attachment>[1-9]\d{0,19})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
_REPEAT = re.compile(r"-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.[^.]+$)")


def is_gradebook(roster: Roster) -> bool:
    return roster.column("Student") is not None and roster.column("ID") is not None


class Canvas(System):
    name = "canvas"
    marks_late_without_time = True
    time_advice = "Canvas marks them late without a time. Write the time that SpeedGrader shows"
    dummy_students = (("Test", "Student"),)  # Student View

    def sort(self, entries: list[Member], expected: Expected) -> Download | None:
        named, others = split_by(_FILE, entries)
        by_user: dict[str, Named] = defaultdict(list)
        for match, entry in named:
            by_user[match["user"] or match["anonymous"]].append((match, entry))
        # Names such as ada_2026_10_whowin.ipynb only look like Canvas's: they would give a class one id.
        shared_id = any(len({match["name"] for match, _ in files}) > 1 for files in by_user.values())
        loose = {
            e.parts[0] for e in others if not e.refusal and (is_notebook(e.parts[-1]) or is_zip(e.parts[-1]))
        }
        if not named or shared_id or len(loose) > len(named):
            return None
        download = Download("canvas", unplaced=others)
        for user, files in by_user.items():
            download.attempts += _attempts(Sender("canvas", user, files[0][0]["name"] or ""), files, expected)
        return download

    def rows_by_id(self, index: RosterIndex, sender: Sender) -> list[Row] | None:
        if is_gradebook(index.roster):
            return index.with_id(sender.key, Field.ID)
        return index.with_id(sender.email, Field.EMAIL) or index.confirmed_by_name(sender.key, sender.name)


def _attempts(sender: Sender, files: Named, expected: Expected) -> list[Attempt]:
    """Attachment ids grow with time. A repeated name or another late mark shows an earlier attempt."""
    names = {match["file"] for match, _ in files}
    attempts: list[Attempt] = []
    for match, entry in sorted(files, key=lambda file: -int(file[0]["attachment"] or 0)):
        name = match["file"] or match["page"]
        original = _REPEAT.sub("", name)
        is_repeat = original in names or original in expected.files or original.endswith(".py")
        if name not in expected.files and (is_repeat or expected.names_the_work(original)):
            name = original
        parts = (name, *entry.parts[1:])
        before_id = match.string[: match.start("user" if match["user"] else "anonymous")]
        late = "LATE" in before_id.split("_") or before_id[len(match["name"] or "") :] == "_late_"
        for attempt in attempts:
            if attempt.marked_late == late and all(other.parts != parts for other in attempt.entries):
                break
        else:
            rank = float(match["attachment"]) if match["attachment"] else None
            attempts.append(attempt := Attempt(sender, rank=rank, marked_late=late))
        attempt.add(entry, *parts)
    return attempts


class CanvasUpload(Upload):
    name = "canvas"
    roster_advice = "Canvas's gradebook (Grades > Export), with the columns Student and ID"
    title_pattern = r"(?P<name>.+?) ?\(\d+\)"
    spellings = ("Student", "ID", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account", "Section")

    def fits(self, roster: Roster) -> bool:
        return is_gradebook(roster)

    def roster_from(self, senders: Iterable[Sender]) -> Table:
        rows = [[one.name, one.key, ""] for one in senders if one.source == "canvas" and one.key.isdigit()]
        return rows and [["Student", "ID", "Section"], *rows]

    def identifying(self, roster: Roster) -> list[int]:
        """Canvas takes any other column for an assignment, and wants these in this order."""
        return [index for title in self.spellings if (index := roster.column(title)) is not None]

    def table(self, roster: Roster, column: Column, grades: list[str], maximum: float) -> Table:
        table = super().table(roster, column, grades, maximum)
        if roster.column("Section") is None:
            table = [[*row[:-1], "" if line else "Section", row[-1]] for line, row in enumerate(table)]
        # Canvas takes this row as the assignment's points, so the roster's own figure stays.
        if (possible := maximum if column.index is None else column.maximum) is not None:
            table.insert(1, ["Points Possible", *[""] * (len(table[0]) - 2), points(possible)])
        return table
