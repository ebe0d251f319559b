"""Moodle: its zip of submissions, its gradebook and its grading worksheet."""

import re
from collections.abc import Iterable

from autograder.lms.archives import Member
from autograder.lms.downloads import Attempt, Download, Expected, System, path_below, split_by, time_rank
from autograder.lms.people import Sender
from autograder.lms.roster import Field, Roster, RosterIndex, Row
from autograder.lms.tables import Table, number
from autograder.lms.uploads import Column, Upload

_FILE = re.compile(r"(?P<name>.*?)_(?P<participant>\d+)_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?")


class Moodle(System):
    name = "moodle"
    times_come_from_roster = True
    time_advice = "Collect again with a fresh worksheet in English as --roster, or write the time"

    def sort(self, entries: list[Member], expected: Expected) -> Download | None:
        named, others = split_by(_FILE, entries)
        attempts: dict[str, Attempt] = {}
        for match, entry in named:
            name = "" if match["name"] == "Participant" else match["name"]
            sender = Sender("moodle", match["participant"], name)
            attempts.setdefault(sender.key, Attempt(sender)).add(entry, *path_below(match, entry))
        return Download("moodle", list(attempts.values()), others) if named else None

    def take_times(self, download: Download, roster: Roster) -> None:
        _, column = _worksheet_columns(roster)
        status = roster.column("Status")
        rows = {key: row for row in roster.rows for key in row.keys(Field.PARTICIPANT)}
        for attempt in download.attempts:
            if row := rows.get(attempt.sender.key):
                attempt.marked_late = status is not None and bool(re.search(r"\blate\b", row.cells[status]))
                if column is not None and time_rank(row.cells[column]):
                    attempt.time = row.cells[column]

    def rows_by_id(self, index: RosterIndex, sender: Sender) -> list[Row] | None:
        """A participant number that equals someone's id on another roster is chance."""
        if Field.PARTICIPANT in index.roster.fields:
            return index.with_id(sender.key, Field.PARTICIPANT)
        return index.with_id(sender.email, Field.EMAIL) or None


class MoodleUpload(Upload):
    name = "moodle"
    roster_advice = "Moodle's gradebook (Grades > Export), with an email address, ID number or user name"
    title_pattern = (
        r"(?!.*\((?:percentage|letter|feedback|prozent|pourcentage|porcentaje)\)$)"
        r"(?:[^:]+: ?(?=.))(?P<name>.+?)(?: \((?:real|punkte|brut)\))?|(?P<item>(?!.*\btotal\b).+) \(real\)"
    )
    new_title, new_advice = "Assignment: {}", "Map it to the assignment"

    def fits(self, roster: Roster) -> bool:
        return bool({Field.EMAIL, Field.NUMBER, Field.USERNAME, Field.ID} & set(roster.fields))


class WorksheetUpload(Upload):
    name = "moodle-worksheet"
    roster_advice = "Moodle's grading worksheet (Download grading worksheet), with Identifier"
    spellings = ("Identifier", "Grade", "Last modified (grade)", "Feedback comments")
    above_maximum = " Moodle skips a grade above its maximum."

    def fits(self, roster: Roster) -> bool:
        return Field.PARTICIPANT in roster.fields

    def roster_from(self, senders: Iterable[Sender]) -> Table:
        rows = [[f"Participant {one.key}", one.name, "", "-"] for one in senders if one.source == "moodle"]
        return rows and [["Identifier", "Full name", "Grade", "Last modified (grade)"], *rows]

    def grade_columns(self, roster: Roster) -> list[int | None] | None:
        return [_worksheet_columns(roster)[0]]

    def stated_maximum(self, roster: Roster, index: int) -> str:
        beside = roster.column("Maximum grade")
        beside = index + 1 if beside is None else beside  # it follows Grade in every language
        return next(filter(number, (cell for row in roster.rows for cell in row.cells[beside:][:1])), "")

    def table(self, roster: Roster, column: Column, grades: list[str], maximum: float) -> Table:
        rows = [
            [grade if index == column.index else cell for index, cell in enumerate(row.cells)]
            for row, grade in zip(roster.rows, grades, strict=True)
        ]
        return [self.titles(roster), *rows]


def _worksheet_columns(roster: Roster) -> tuple[int | None, int | None]:
    """Grade and Last modified (submission). In any language, Last modified (grade) names the first."""
    brackets = (re.search(r"[(（](.+)[)）]$", title) for title in roster.titles)
    dated = {index: match[1] for index, match in enumerate(brackets) if match}
    for index, subject in dated.items():
        if (grade := roster.column(subject)) is not None:
            opening = roster.titles[index][: -len(subject) - 1]
            alike = (other for other in dated if other != index and roster.titles[other].startswith(opening))
            return grade, next(alike, roster.column("Last modified (submission)"))
    return roster.column("Grade"), roster.column("Last modified (submission)")
