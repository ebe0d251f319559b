"""Canvas: its zip of submissions, and its gradebook."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import starmap
from pathlib import Path

from autograder.files import list_files
from autograder.intake.arrival import ARRIVAL_FILES, read_receipt
from autograder.lms.archives import Member
from autograder.lms.downloads import Attempt, Download, Expected, Named, System, split_by
from autograder.lms.unpacking import is_notebook, is_zip, may_be_work
from autograder.lms.uploads import Column, Grades, Upload
from autograder.model import Standing
from autograder.notes import listed
from autograder.roster.enrolment import Sender
from autograder.roster.roster_file import Field, RosterFile, RosterIndex, Row
from autograder.roster.spelling import squashed
from autograder.spreadsheets import Table, points

Attachment = tuple[str, bool, Member]  # its id, whether it is marked late, and the file

_FILE = re.compile(
    r"(?:(?:LATE_)?anon_(?:LATE_)?(?P<anonymous>[A-Za-z0-9]{5})"
    r"|(?P<name>.*?)_(?:LATE_|late_)?(?P<user>[1-9]\d*))"
    r"_(?:(?P<attachment>[1-9]\d{0,19})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
_REPEAT = re.compile(r"-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.[^.]+$)")
_OPTIONAL_TITLES = ("SIS User ID", "SIS Login ID", "Integration ID", "Root Account")
INDIVIDUALLY = "Tick 'Assign Grades to Each Student Individually' in Canvas"
_UNEVEN = f"Members' scores differ in {{}}, and Canvas gives a group one grade. {INDIVIDUALLY} first."
_TWICE = "The scores of {} are less our late penalty. If Canvas has a late policy too, they will pay twice."


def is_gradebook(roster: RosterFile) -> bool:
    return _has_split_names(roster) or None not in (roster.column("Student"), roster.column("ID"))


def _has_split_names(roster: RosterFile) -> bool:
    is_split = list(map(squashed, roster.titles[:3])) == ["lastname", "firstname", "id"]
    return is_split and (roster.column("Section") is not None or bool(roster.points_possible))


class Canvas(System):
    name = "canvas"
    id_kind = Field.ID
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
        loose = {e.parts[0] for e in others if not e.refusal and may_be_work(e.parts[-1])}
        if not named or shared_id or len(loose) > len(named):
            return None
        download = Download("canvas", unplaced=others)
        for user, files in by_user.items():
            sender = Sender("canvas", user, files[0][0]["name"] or "")
            download.attempts += attempts_in(sender, starmap(_attachment, files), expected)
        return download

    def rows_by_id(self, index: RosterIndex, sender: Sender) -> list[Row] | None:
        if is_gradebook(index.roster):
            return index.with_id(sender.key, Field.ID)
        return index.with_id(sender.email, Field.EMAIL) or index.confirmed_by_name(sender.key, sender.name)

    def feedback_name(self, sender: Sender, folder: Path, page: str) -> str | None:
        """The student gets it under their own file's name, so it ends as that does."""
        receipt = read_receipt(folder)
        attachment, _, name = receipt.attachment.partition("_")
        # An older receipt has only the attempt's highest id, which may be a side file's.
        is_known = (receipt.source, receipt.ranked_by_lms) == ("canvas", True) and receipt.rank < 2**53
        if not attachment and is_known and all(map(is_notebook, list_files(folder, ARRIVAL_FILES))):
            attachment = f"{receipt.rank:.0f}"
        if not (attachment and sender.key.isdigit()):
            return None
        return f"student_{sender.key}_{attachment}_feedback.{'zip' if is_zip(name) else 'ipynb'}"


def _attachment(match: re.Match[str], entry: Member) -> Attachment:
    before_id = match.string[: match.start("user" if match["user"] else "anonymous")]
    late = "LATE" in before_id.split("_") or before_id[len(match["name"] or "") :] == "_late_"
    parts = (match["file"] or match["page"], *entry.parts[1:])
    return match["attachment"] or "", late, replace(entry, parts=parts)


def attempts_in(sender: Sender, files: Iterable[Attachment], expected: Expected) -> list[Attempt]:
    """Attachment ids grow with time. A repeated name or another late mark shows an earlier attempt."""
    latest_first = sorted(files, key=lambda file: -int(file[0] or 0))
    names = {entry.parts[0] for *_, entry in latest_first}
    attempts: list[Attempt] = []
    for number, late, entry in latest_first:
        original = _REPEAT.sub("", name := entry.parts[0])
        is_repeat = original in names or original in expected.files or original.endswith(".py")
        if name not in expected.files and (is_repeat or expected.names_the_work(original)):
            name = original
        parts = (name, *entry.parts[1:])
        for attempt in attempts:
            if attempt.marked_late == late and all(other.parts != parts for other in attempt.entries):
                break
        else:
            attempts.append(
                attempt := Attempt(sender, rank=float(number) if number else None, marked_late=late)
            )
        attempt.add(entry, *parts)
        if number and _fitness(name) > _fitness(attempt.attachment):
            attempt.attachment = f"{number}_{name}"
    return attempts


def _fitness(name: str) -> tuple[bool, bool, bool]:
    """Of a file, for feedback to go back under its name."""
    return name.lower().endswith(".ipynb"), is_notebook(name), is_zip(name)


class CanvasUpload(Upload):
    name = "canvas"
    roster_advice = "Canvas's gradebook (Grades > Export), with the columns Student and ID"
    title_pattern = r"(?P<name>.+?) ?\(\d+\)"
    spellings = ("Student", "LastName", "FirstName", "ID", *_OPTIONAL_TITLES, "Section")
    excusal = "EX"

    def fits(self, roster: RosterFile) -> bool:
        return is_gradebook(roster)

    def roster_from(self, senders: Iterable[Sender]) -> Table:
        rows = [[one.name, one.key, ""] for one in senders if one.source == "canvas" and one.key.isdigit()]
        return rows and [["Student", "ID", "Section"], *rows]

    def identifying(self, roster: RosterFile) -> list[int]:
        """Canvas takes any other column for an assignment, and wants these in this order."""
        titles = self.spellings[1:] if _has_split_names(roster) else ("Student", *self.spellings[3:])
        return [index for title in titles if (index := roster.column(title)) is not None]

    def may_clear(self, row: Row, column: Column) -> bool:
        """Also the grade of a group that we know nothing of."""
        return True

    def cautions(self, standings: Iterable[Standing]) -> list[str]:
        scores, late = defaultdict(set), []
        for standing in (standing for standing in standings if standing.score is not None):
            scores[standing.group].add(standing.score)
            late += [standing.student] if standing.late_penalty else []
        uneven = [group for group in scores if group and len(scores[group]) > 1]
        return [text.format(listed(who, 30)) for text, who in ((_UNEVEN, uneven), (_TWICE, late)) if who]

    def table(self, roster: RosterFile, column: Column, grades: Grades, maximum: float) -> Table:
        table = super().table(roster, column, grades, maximum)
        if roster.column("Section") is None:
            table = [[*row[:-1], "" if line else "Section", row[-1]] for line, row in enumerate(table)]
        # Canvas takes this row as the assignment's points, so the roster's own figure stays.
        if (possible := maximum if column.index is None else column.maximum) is not None:
            table.insert(1, ["Points Possible", *[""] * (len(table[0]) - 2), points(possible)])
        return table
