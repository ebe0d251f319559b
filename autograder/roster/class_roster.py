"""The class of one assignment: those who sent work, those who are only on a list, and their groups.

`build_roster` puts it together from the accounts of a download, a roster file and a list of groups. Either
list may be lacking. A folder that is named after a group is that group's work, and no student.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from autograder.course import CourseFolder
from autograder.model import Person
from autograder.roster.accounts import ANY_KIND, FOLDER, Account, Sources
from autograder.roster.class_record import Group
from autograder.roster.file_names import safe_id
from autograder.roster.groups import GroupRows, group_named, groups_in, parse_group_list
from autograder.roster.index import StudentIndex
from autograder.roster.matching import Matching, match_class
from autograder.roster.roster_file import ID_FIELDS, Field, RosterFile, Row
from autograder.roster.site_roster import is_self_named, rows_from_lms, site_ids_on
from autograder.roster.spelling import id_key, names_agree, spellings, split_name, squashed
from autograder.spreadsheets import Table


class Roster:
    """Everyone in one assignment's class, by folder id. Someone without a folder is given an id too."""

    def __init__(self, matching: Matching, sources: Sources, roster_file: RosterFile | None) -> None:
        self.matching = matching
        self.people: dict[str, Person] = {}  # teams' folders included
        self.rows: dict[str, Row] = {}  # of those who are on the roster file
        self.listed: dict[str, Account] = {}  # those who sent nothing
        self.groups: list[Group] = []
        self.problems = list(matching.warnings)  # each needs a person
        self._sources = sources
        self._index = StudentIndex[str]()
        self._site_ids = site_ids_on(roster_file)
        self._rows_from_lms = rows_from_lms(roster_file)
        self._self_named: set[str] = set()  # those whose name and address may be their own typing

    def add(self, person: Person, account: Account, row: Row | None) -> None:
        """Add a student, with their row on the roster file if they have one."""
        self.people[person.id] = person
        if is_self_named(account, row, self._rows_from_lms):
            self._self_named.add(person.id)
        keys = [person.id, person.email]
        participant_numbers: set[str] = set()
        if row:
            self.rows[person.id] = row
            keys += row.keys(*ID_FIELDS)
            participant_numbers = row.keys(Field.PARTICIPANT)
        if self._sources[account.source].uses_participant_numbers:
            participant_numbers = {account.key}

        # Staff may type any id under any title. But a participant number matches only another such number.
        ids = [(ANY_KIND, id_key(key)) for key in keys if key]
        ids += [(Field.PARTICIPANT, number) for number in participant_numbers]
        self._index.add(person.id, ids, spellings(person.name or account.name))

    def add_listed(self, row: Row, source: str, is_on_roster: bool) -> str:
        """Add a student who sent nothing, from a row that holds ids of `source`. Return their new id."""
        student = self._site_ids.get(row) or safe_id(row.person.id)  # A site id stays when a better id comes.
        if any(student.casefold() == other.casefold() for other in self.people):
            student = f"{student}-row{row.line}"
        if row.keys(Field.PARTICIPANT):
            source = self._sources.of_participants() or source

        person = replace(row.person, id=student)
        account = Account(source, row.person.id, person.name, person.email)
        self.listed[student] = account
        self.add(person, account, row if is_on_roster else None)
        return student

    def find(self, row: Row) -> list[str]:
        """List everyone whom a row could mean, in a list that staff typed.

        Those who fit both its ids and its name come before all others. If nobody does, either is enough.
        """
        # People also write ids under the title Student, and names under the title ID.
        by_id = set(self._index.with_id(id_key(row.person.name), ANY_KIND))
        for field, key in row.ids:
            kind = Field.PARTICIPANT if field is Field.PARTICIPANT else ANY_KIND
            by_id.update(self._index.with_id(key, kind))
        by_name = set(self._index.with_name(*spellings(row.person.name)))
        if not by_name:
            by_name = set(self._index.with_name(squashed(row.person.id)))

        by_both = by_id & by_name
        if row.ids:  # For someone who named themselves, neither is enough against the other.
            by_name -= self._self_named
            for student in by_id & self._self_named:
                if not names_agree(row.person.name, self.people[student].name):
                    by_id.remove(student)
        return sorted(by_both or by_id | by_name)


def build_roster(
    course: CourseFolder,
    assignment: str,
    roster_file: RosterFile | None,
    accounts: Mapping[str, Account],
    group_list: Table,
    sources: Sources,
    site_ids: Mapping[str, str] | None = None,
) -> Roster:
    """Put the class together. `accounts` are those of the folders with work, by folder id."""
    group_rows = groups_in(parse_group_list(group_list)) if group_list else {}
    team_folders = {}
    student_accounts = {}
    for folder, account in accounts.items():
        team = _team_of(folder, account, group_rows)
        if team:
            team_folders[folder] = team
        else:
            student_accounts[folder] = account

    matching = Matching()
    if roster_file:
        matching = match_class(course, assignment, roster_file, student_accounts, sources, site_ids)
    roster = Roster(matching, sources, roster_file)
    for folder, team in team_folders.items():
        roster.people[folder] = Person(folder, last_name=team)
    for student, account in student_accounts.items():
        row = matching.rows.get(student)
        roster.add(_person(student, account, row), account, row)
    if roster_file:
        source = sources.of_roster(roster_file)
        for row in matching.unclaimed:
            if not sources.is_test_student(row):
                roster.add_listed(row, source, is_on_roster=True)

    memberships = _memberships(roster, group_rows, has_roster_file=roster_file is not None)
    _form_groups(roster, group_rows, memberships, team_folders)
    roster.people = dict(sorted(roster.people.items()))
    return roster


def why_not_one(students: list[str]) -> str:
    """Say what is wrong with a row for which `Roster.find` found nobody, or several."""
    return f"could be {' or '.join(students)}" if students else "is not in the class"


def _person(student: str, account: Account, row: Row | None) -> Person:
    """Name someone who sent work as the roster does, or else as the LMS does."""
    if row and row.person.name:
        first_name, last_name = row.person.first_name, row.person.last_name
    elif account.source == FOLDER:
        first_name = last_name = ""
    else:
        first_name, last_name = split_name(account.name)
    roster_email = row.person.email if row else ""
    return Person(student, first_name, last_name, roster_email or account.email)


def _team_of(folder: str, account: Account, group_rows: GroupRows) -> str | None:
    """Find the group that a folder is named after, unless the list has that folder as a student."""
    label = account.name or account.key
    is_bare_number = label == folder and label.isdigit()
    if not group_rows or is_bare_number:
        return None
    team = group_named(label, group_rows)
    if not team:
        return None
    for rows in group_rows.values():
        if any(_is_row_of(row, folder, label) for row in rows):
            return None
    return team


def _is_row_of(row: Row, folder: str, label: str) -> bool:
    """Whether a row has the folder's id, and also its `label` if the download gave it one."""
    if id_key(folder) not in {id_key(row.person.name), *row.keys(*ID_FIELDS)}:
        return False
    return label == folder or bool(spellings(label) & spellings(row.person.name))


def _memberships(roster: Roster, group_rows: GroupRows, has_roster_file: bool) -> dict[str, list[str]]:
    """List the groups in which each student is named. A row that fits nobody or several is a problem.

    Without a roster file, only this list tells who sent nothing, so those whom we do not know are added.
    """
    # Search before anyone is added, so that the order of the rows makes no difference.
    found = {}
    for rows in group_rows.values():
        for row in rows:
            found[row] = roster.find(row)

    added: dict[object, str] = {}  # by their ids or name, since someone may be listed twice
    memberships: dict[str, list[str]] = {}
    for name, rows in group_rows.items():
        for row in rows:
            students = found[row]
            if not students and not has_roster_file:
                known_by = row.ids or row.person.name.casefold()
                if known_by not in added:
                    added[known_by] = roster.add_listed(row, FOLDER, is_on_roster=False)
                students = [added[known_by]]
            if len(students) == 1:
                memberships.setdefault(students[0], []).append(name)
            else:
                cause = why_not_one(students)
                roster.problems.append(f"{row.label}, of the group {name}, {cause}, and was left out of it.")
    return memberships


def _form_groups(
    roster: Roster, names: Iterable[str], memberships: dict[str, list[str]], team_folders: dict[str, str]
) -> None:
    """Add each group that has members. A student who is named in two is in neither."""
    for student, groups in memberships.items():
        if len(set(groups)) > 1:
            listed_in = " and ".join(groups)
            roster.problems.append(f"{student} is listed in {listed_in}, and was left out of each.")
    for name in names:
        members = tuple(student for student, groups in memberships.items() if set(groups) == {name})
        folders = tuple(folder for folder, team in team_folders.items() if team == name)
        if members:
            roster.groups.append(Group(name, members, folders))
