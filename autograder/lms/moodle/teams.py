"""Telling Moodle's teams from its students.

Nothing in the zip says whether `Team Red_12_assignsubmission_file/` is a team's folder or that of
participant 12, and a team's id can equal a stranger's number. So the worksheet decides: a folder is a team's
if its name is not that participant's, and is in the worksheet's column of groups.
"""

from collections import defaultdict
from collections.abc import Collection

from autograder.lms.moodle.download import DEFAULT_TEAM, SOURCE
from autograder.roster.accounts import Account
from autograder.roster.groups import GROUP_TITLES, GroupRows
from autograder.roster.roster_file import Field, RosterFile, Row
from autograder.roster.spelling import name_words, squashed
from autograder.spreadsheets import Table

# What the column of groups can hold besides a team's name, as `squashed` spells it.
_NO_TEAM = ("", "notamemberofanygroup", "memberofmorethanonegroup")
_DEFAULT_TEAM_NAME = "defaultgroup"


def find_teams(roster: RosterFile, accounts: Collection[Account]) -> GroupRows:
    """Return each team's rows, or nothing unless `roster` is the worksheet of an assignment for teams.

    The teams' column is known in any language by holding the name of a folder that is not named after its
    participant.
    """
    titled_column = roster.column(*GROUP_TITLES)
    cells_by_number = _cells_by_number(roster, leaving_out=titled_column)
    if not cells_by_number:
        return {}
    team_names = set()
    has_student_folder = False
    for account in accounts:
        if not account.name:
            continue
        if squashed(account.name) in cells_by_number.get(account.key, ()):
            has_student_folder = True
        elif account.source == SOURCE:
            team_names.add(squashed(account.name))

    if titled_column is not None:
        return _teams_in_column(roster, titled_column, team_names) or {}
    # Full names under a title that we do not know are no teams, though a stranger has one of them.
    if has_student_folder:
        return {}
    for column in roster.columns_without_field:
        teams = _teams_in_column(roster, column, team_names)
        if teams is not None:
            return teams
    return {}


def as_group_list(teams: GroupRows) -> Table:
    """Write the teams as the list of groups that staff could have given."""
    if not teams:
        return []
    table = [["Identifier", "First name", "Last name", "Email", "Group"]]
    for team, rows in teams.items():
        for row in rows:
            person = row.person
            table.append([_identifier(row), person.first_name, person.last_name, person.email, team])
    return table


def who_changed_teams(stored: RosterFile, fresh: RosterFile, accounts: Collection[Account]) -> list[str]:
    """List the participants whose team differs between two worksheets, if both have teams."""
    before = _memberships(find_teams(stored, accounts))
    after = _memberships(find_teams(fresh, accounts))
    if not (before and after):
        return []
    return sorted({participant for participant, _ in before ^ after})


def participant_rows(roster: RosterFile, account: Account) -> list[Row]:
    """Find the worksheet's rows with an account's number. If it may be a team's id, the name must agree."""
    rows = roster.with_id(account.key, Field.PARTICIPANT)
    if not (rows and account.name):
        return rows
    # Under blind marking, the folder's name is the word for Participant in the teacher's language.
    identifier = rows[0].cells[roster.fields.index(Field.PARTICIPANT)]
    is_blind = squashed(identifier) == squashed(account.name) + account.key
    may_be_team = looks_like_team(account) or roster.column(*GROUP_TITLES) is not None
    if is_blind or not may_be_team:
        return rows

    words = set(name_words(account.name))
    namesakes = roster.with_name(account.name)
    return [row for row in rows if row in namesakes or not words.isdisjoint(name_words(row.person.name))]


def looks_like_team(account: Account) -> bool:
    """Whether an account is the default team's, or has a word such as Team or Gruppe in its name."""
    return account.key == DEFAULT_TEAM or any(word in GROUP_TITLES for word in name_words(account.name))


def _cells_by_number(roster: RosterFile, leaving_out: int | None) -> dict[str, set[str]]:
    """Squash each participant's cells, any of which may be their name, less one column."""
    cells_by_number = {}
    for row in roster.rows:
        for number in row.keys(Field.PARTICIPANT):
            cells = [cell for index, cell in enumerate(row.cells) if index != leaving_out]
            cells_by_number[number] = set(map(squashed, cells))
    return cells_by_number


def _teams_in_column(roster: RosterFile, column: int, team_names: set[str]) -> GroupRows | None:
    """Sort the rows by one column. Return None if it holds none of the names of the teams' folders."""
    rows_by_cell = defaultdict(list)
    for row in roster.rows:
        rows_by_cell[row.cells[column]].append(row)
    if team_names.isdisjoint(map(squashed, rows_by_cell)):
        return None

    no_teams = set(_NO_TEAM)
    # The default group is a team only once it has handed in.
    if _DEFAULT_TEAM_NAME not in team_names:
        no_teams.add(_DEFAULT_TEAM_NAME)
    return {team: rows for team, rows in rows_by_cell.items() if squashed(team) not in no_teams}


def _memberships(teams: GroupRows) -> set[tuple[str, str]]:
    memberships = set()
    for team, rows in teams.items():
        for row in rows:
            memberships.add((_identifier(row), team))
    return memberships


def _identifier(row: Row) -> str:
    return f"Participant {row.person.id}"
