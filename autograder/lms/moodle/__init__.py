"""Moodle. Start with `Moodle`, the adapter, which says which module answers each question.

Its zip has few facts: no times, no teams' members, and a number that stands for a student in one assignment
alone. The rest comes from the assignment's grading worksheet, which staff give as the roster.

- `download`: the names in the zip.
- `worksheet`: the worksheet's columns, and comparing two worksheets.
- `statuses`: the due dates and drafts that it shows.
- `teams`: telling teams from students, whose numbers can be equal.
- `sheets`, `feedback`: the ways back.
"""

from collections.abc import Collection

from autograder.lms.adapter import Adapter
from autograder.lms.archives import Entry
from autograder.lms.downloads import Download, KnownNames, time_rank
from autograder.lms.moodle import statuses, teams, worksheet
from autograder.lms.moodle.download import DEFAULT_TEAM, SOURCE, read_zip
from autograder.lms.moodle.feedback import MoodleFeedback
from autograder.lms.moodle.sheets import GradebookSheet, GradingWorksheet
from autograder.lms.statuses import RowStatus
from autograder.notes import Audience, Note, listed
from autograder.roster.accounts import Account
from autograder.roster.class_record import ClassRecord, Group
from autograder.roster.groups import group_named
from autograder.roster.roster_file import Field, RosterFile, Row
from autograder.spreadsheets import Table

_DRAFT_NOTE = Note(
    "draft",
    "Moodle has this work as a draft, which was not submitted for grading.",
    needs_person=True,
    advice="To accept it, resolve this. To refuse it, move its folder out of submitted/. "
    "If it has been submitted since, collect a fresh download with its worksheet.",
)
_DEFAULT_TEAM_NOTE = Note(
    "default_team",
    "Moodle has one submission for all who are in no team, and does not say whose this is.",
    Audience.STAFF,
    needs_person=True,
    advice="If it counts for all of them, resolve this. Otherwise give `collect` a list of groups, "
    "in which only its authors are in this one.",
)


class Moodle(Adapter):
    """The adapter for Moodle. An account's key is a participant number, or a team's id."""

    name = SOURCE
    grade_sheets = (GradebookSheet(), GradingWorksheet())
    feedback = MoodleFeedback()
    detection_order = 20
    id_kind = ""
    uses_participant_numbers = True
    marks_late_with_time = True
    roster_with_times = "the grading worksheet"
    time_advice = "Collect again with a fresh worksheet in English as --roster, or write the time"
    draft_note = _DRAFT_NOTE

    def read_download(self, entries: list[Entry], known: KnownNames) -> Download | None:
        return read_zip(entries)

    def rows_by_id(self, roster: RosterFile, account: Account) -> list[Row] | None:
        """Use the number only on a worksheet. If it equals an id on another roster, that is chance."""
        if worksheet.is_worksheet(roster):
            return teams.participant_rows(roster, account)
        return roster.with_id(account.email, Field.EMAIL) or None

    def notes_on_account(self, account: Account, group: Group | None) -> list[Note]:
        has_one_author = group is not None and len(group.members) == 1
        if account.key == DEFAULT_TEAM and not has_one_author:
            return [_DEFAULT_TEAM_NOTE]
        return []

    def add_times(self, download: Download, roster: RosterFile) -> None:
        """Take each attempt's time and late mark from its row. A team goes by its first member's."""
        time_column = worksheet.find_columns(roster).submitted
        row_statuses = self.row_statuses(roster)
        team_rows = teams.find_teams(roster, [attempt.account for attempt in download.attempts])
        for attempt in download.attempts:
            team = group_named(attempt.account.name, team_rows)
            rows = team_rows[team][:1] if team else teams.participant_rows(roster, attempt.account)
            for row in rows:
                attempt.marked_late = row in row_statuses and row_statuses[row].is_late
                if time_column is not None and time_rank(row.cells[time_column]):
                    attempt.time = row.cells[time_column]

    def row_statuses(self, roster: RosterFile) -> dict[Row, RowStatus]:
        return statuses.read_statuses(roster) if worksheet.is_worksheet(roster) else {}

    def team_list(self, roster: RosterFile, accounts: Collection[Account]) -> Table:
        return teams.as_group_list(teams.find_teams(roster, accounts))

    def compare_rosters(self, record: ClassRecord, fresh: RosterFile, assignment: str) -> list[str]:
        """Refuse another assignment's worksheet, and warn of students who have changed teams."""
        stored = record.stored_roster()
        if not stored:
            return []
        advice = f"run `pokergrade collect {assignment} --roster {fresh.name}`, then `grade`"
        worksheet.require_same_numbers(stored, fresh, advice)
        moved = teams.who_changed_teams(stored, fresh, record.senders.values())
        if not moved:
            return []
        return [f"The team has changed since `collect` for {listed(moved, 30)}. To follow that, {advice}."]
