"""Moodle: its zip of submissions, its gradebook and its grading worksheet."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from autograder.lms.archives import Member
from autograder.lms.downloads import Attempt, Download, Expected, System, path_below, split_by, time_rank
from autograder.lms.groups import GROUP_TITLES, group_named
from autograder.lms.moodle_status import WorksheetStatus, read_statuses
from autograder.lms.unpacking import storable
from autograder.lms.uploads import Column, Commenter, Grades, Upload
from autograder.roster.enrolment import DEFAULT_TEAM, Sender
from autograder.roster.roster_file import Field, RosterFile, RosterIndex, Row
from autograder.roster.spelling import name_words, squashed
from autograder.spreadsheets import Table, number

_FILE = re.compile(r"(?P<name>.*?)(?:_(?P<participant>\d+))?_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?")
_NO_TEAM = ("", "notamemberofanygroup", "memberofmorethanonegroup")
_COMMENT_TITLES = (
    *("Feedback comments", "Feedback als Kommentar", "Feedback par commentaires", "Commenti di feedback"),
    "Comentarios de retroalimentación",
)


class Moodle(System):
    name = "moodle"
    id_kind = ""
    times_come_from_roster = True
    time_advice = "Collect again with a fresh worksheet in English as --roster, or write the time"

    def sort(self, entries: list[Member], expected: Expected) -> Download | None:
        named, others = split_by(_FILE, entries)
        attempts: dict[str, Attempt] = {}
        for match, entry in named:
            name = "" if match["name"] == "Participant" else match["name"]
            sender = Sender("moodle", match["participant"] or DEFAULT_TEAM, name)
            attempts.setdefault(sender.key, Attempt(sender)).add(entry, *path_below(match, entry))
        return Download("moodle", list(attempts.values()), others) if named else None

    def take_times(self, download: Download, roster: RosterFile) -> None:
        _, column = _worksheet_columns(roster)
        statuses, index = worksheet_statuses(roster), RosterIndex(roster)
        teams = _teams(roster, [attempt.sender for attempt in download.attempts])
        for attempt in download.attempts:
            team = group_named(attempt.sender.name, teams)
            for row in teams[team][:1] if team else _participant(index, attempt.sender):
                attempt.marked_late = row in statuses and statuses[row].is_late
                if column is not None and time_rank(row.cells[column]):
                    attempt.time = row.cells[column]

    def rows_by_id(self, index: RosterIndex, sender: Sender) -> list[Row] | None:
        """A participant number that equals someone's id on another roster is chance."""
        if Field.PARTICIPANT in index.roster.fields:
            return _participant(index, sender)
        return index.with_id(sender.email, Field.EMAIL) or None

    def feedback_name(self, sender: Sender, folder: Path, page: str) -> str | None:
        if sender.key == DEFAULT_TEAM:
            return None
        name = storable(sender.name or "Participant").replace("_", " ")
        return f"{name}_{sender.key}_assignsubmission_file_/{page}"


def worksheet_statuses(roster: RosterFile) -> dict[Row, WorksheetStatus]:
    """Empty unless `roster` is a grading worksheet."""
    return read_statuses(roster, *_worksheet_columns(roster)) if Field.PARTICIPANT in roster.fields else {}


def team_list(roster: RosterFile | None, senders: Collection[Sender]) -> Table:
    """As a list of groups, if `roster` is the worksheet of a team assignment."""
    if not (roster and (teams := _teams(roster, senders))):
        return []
    rows = [(row.person, team) for team, members in teams.items() for row in members]
    cells = [[f"Participant {one.id}", one.first_name, one.last_name, one.email, team] for one, team in rows]
    return [["Identifier", "First name", "Last name", "Email", "Group"], *cells]


def _teams(roster: RosterFile, senders: Collection[Sender]) -> dict[str, list[Row]]:
    """In any language, the teams' column has the name of a folder that is not named after its participant."""
    titled = roster.column(*GROUP_TITLES)
    own = {
        key: {squashed(cell) for index, cell in enumerate(row.cells) if index != titled}
        for row in roster.rows
        for key in row.keys(Field.PARTICIPANT)
    }
    named = ((one.key, squashed(one.name)) for one in senders if own and one.source == "moodle" and one.name)
    names = {name for key, name in named if name not in own.get(key, ())}
    untitled = [index for index, field in enumerate(roster.fields) if not field]
    for index in untitled if titled is None else [titled]:
        teams = defaultdict(list)
        for row in roster.rows:
            teams[row.cells[index]].append(row)
        # Full names under a title that we do not know are no teams, though a stranger has one of them.
        by_own_name = any(squashed(one.name) in own.get(one.key, ()) for one in senders if one.name)
        if names & set(map(squashed, teams)) and (titled is not None or not by_own_name):
            # The default group is a team only once it has handed in.
            no_teams = {*_NO_TEAM, *({"defaultgroup"} - names)}
            return {team: rows for team, rows in teams.items() if squashed(team) not in no_teams}
    return {}


def _participant(index: RosterIndex, sender: Sender) -> list[Row]:
    """A team's folder has the group's id, which may be a stranger's number. So there the name must agree."""
    rows = index.with_id(sender.key, Field.PARTICIPANT)
    if not (rows and sender.name):
        return rows
    label = rows[0].cells[index.roster.fields.index(Field.PARTICIPANT)]
    is_blind = squashed(label) == squashed(sender.name) + sender.key
    if is_blind or not (_is_team_like(sender) or index.roster.column(*GROUP_TITLES) is not None):
        return rows
    words = set(name_words(sender.name))
    return [
        row for row in rows if words & set(name_words(row.person.name)) or row in index.named(sender.name)
    ]


def _is_team_like(sender: Sender) -> bool:
    return sender.key == DEFAULT_TEAM or not set(name_words(sender.name)).isdisjoint(GROUP_TITLES)


class MoodleUpload(Upload):
    name = "moodle"
    roster_advice = "Moodle's gradebook (Grades > Export), with an email address, ID number or user name"
    title_pattern = (
        r"(?!.*\((?:percentage|letter|feedback|prozent|pourcentage|porcentaje)\)$)"
        r"(?:[^:]+: ?(?=.))(?P<name>.+?)(?: \((?:real|punkte|brut)\))?|(?P<item>(?!.*\btotal\b).+) \(real\)"
    )
    new_title, new_advice = "Assignment: {}", "Map it to the assignment"

    def fits(self, roster: RosterFile) -> bool:
        return bool({Field.EMAIL, Field.NUMBER, Field.USERNAME, Field.ID} & set(roster.fields))


class WorksheetUpload(Upload):
    name = "moodle-worksheet"
    roster_advice = "Moodle's grading worksheet (Download grading worksheet), with Identifier"
    spellings = ("Identifier", "Grade", "Last modified (grade)", "Feedback comments")
    above_maximum = " Moodle skips a grade above its maximum."

    def fits(self, roster: RosterFile) -> bool:
        return Field.PARTICIPANT in roster.fields

    def roster_from(self, senders: Iterable[Sender]) -> Table:
        students = (one for one in senders if one.source == "moodle" and not _is_team_like(one))
        rows = [[f"Participant {one.key}", one.name, "", "-"] for one in students]
        return rows and [["Identifier", "Full name", "Grade", "Last modified (grade)"], *rows]

    def grade_columns(self, roster: RosterFile) -> list[int | None] | None:
        return [_worksheet_columns(roster)[0]]

    def stated_maximum(self, roster: RosterFile, index: int) -> str:
        beside = roster.column("Maximum grade")
        beside = index + 1 if beside is None else beside  # it follows Grade in every language
        return next(filter(number, (cell for row in roster.rows for cell in row.cells[beside:][:1])), "")

    def may_clear(self, row: Row, column: Column) -> bool:
        return False

    def table(self, roster: RosterFile, column: Column, grades: Grades, maximum: float) -> Table:
        table = [self.titles(roster)]
        for row, grade in grades.items():
            table.append([grade if index == column.index else cell for index, cell in enumerate(row.cells)])
        return table

    def add_feedback(
        self, table: Table, roster: RosterFile, column: Column, grades: Grades, new_comment: Commenter
    ) -> list[str]:
        """A comment that differs in any way replaces the one in Moodle."""
        if (comments := roster.column(*_COMMENT_TITLES)) is not None:
            for cells, row in zip(table[1:], grades, strict=True):
                present = roster.as_typed(row, comments)
                cells[comments] = new_comment(row, present) or present
        return []


def _worksheet_columns(roster: RosterFile) -> tuple[int | None, int | None]:
    """Grade and Last modified (submission). In any language, Last modified (grade) names the first."""
    brackets = (re.search(r"[(（](.+)[)）]$", title) for title in roster.titles)
    dated = {index: match[1] for index, match in enumerate(brackets) if match}
    for index, subject in dated.items():
        if (grade := roster.column(subject)) is not None:
            opening = roster.titles[index][: -len(subject) - 1]
            alike = (other for other in dated if other != index and roster.titles[other].startswith(opening))
            return grade, next(alike, roster.column("Last modified (submission)"))
    return roster.column("Grade"), roster.column("Last modified (submission)")
