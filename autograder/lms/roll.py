"""The class of one assignment: those who sent work, those on the roster, and their groups."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from autograder.course import CourseFolder
from autograder.lms.canvas import is_gradebook
from autograder.lms.directory import Directory, called
from autograder.lms.groups import group_named, groups_in
from autograder.lms.systems import SYSTEMS
from autograder.model import Person
from autograder.roster.enrolment import Enrolment, Group, Sender
from autograder.roster.folder_ids import safe_id
from autograder.roster.matching import Matching, match_class
from autograder.roster.roster_file import Field, RosterFile, Row, parse_roster
from autograder.roster.spelling import id_key, spellings, split_name
from autograder.spreadsheets import Table


@dataclass
class Roster:
    """Each table is keyed by folder id, or by the id that someone without a folder goes by."""

    matching: Matching
    people: dict[str, Person] = field(default_factory=dict)
    rows: dict[str, Row] = field(default_factory=dict)  # on the roster
    listed: dict[str, Sender] = field(default_factory=dict)  # those who sent nothing
    groups: list[Group] = field(default_factory=list)
    directory: Directory = field(default_factory=Directory)
    problems: list[str] = field(default_factory=list)

    def add(self, person: Person, sender: Sender, row: Row | None) -> None:
        self.people[person.id] = person
        self.rows |= {person.id: row} if row else {}
        self.directory.add(person, sender, row)

    def add_listed(self, row: Row, source: str, is_on_roster: bool) -> str:
        person = replace(row.person, id=safe_id(row.person.id))
        if any(person.id.casefold() == student.casefold() for student in self.people):
            person = replace(person, id=f"{person.id}-row{row.line}")
        source = "moodle" if row.keys(Field.PARTICIPANT) else source
        self.listed[person.id] = Sender(source, row.person.id, person.name, person.email)
        self.add(person, self.listed[person.id], row if is_on_roster else None)
        return person.id


def remembered_roster(enrolment: Enrolment) -> RosterFile | None:
    return parse_roster(enrolment.roster_path, enrolment.roster) if enrolment.roster else None


def take_roll(
    course: CourseFolder,
    assignment: str,
    roster: RosterFile | None,
    senders: Mapping[str, Sender],
    groups: Table,
) -> Roster:
    """Those who sent work are named as on the roster, where it has them."""
    declared = groups_in(parse_roster("The list of groups", groups)) if groups else {}
    teams = {one: name for one, sender in senders.items() if (name := _team_of(one, sender, declared))}
    students = {one: sender for one, sender in senders.items() if one not in teams}
    roll = Roster(match_class(course, assignment, roster, students) if roster else Matching())
    roll.problems += roll.matching.warnings
    roll.people |= {folder: Person(folder, "", name) for folder, name in teams.items()}
    for student, sender in students.items():
        person = Person(student, *split_name("" if sender.source == "folder" else sender.name), sender.email)
        if row := roll.matching.rows.get(student):
            named = row.person if row.person.name else person
            person = Person(student, named.first_name, named.last_name, row.person.email or sender.email)
        roll.add(person, sender, row)
    source = "canvas" if roster and is_gradebook(roster) else "folder"
    for row in roll.matching.unclaimed:
        if not any((row.person.first_name, row.person.last_name) in one.dummy_students for one in SYSTEMS):
            roll.add_listed(row, source, is_on_roster=True)
    _form_groups(roll, declared, teams, has_roster=roster is not None)
    roll.people = dict(sorted(roll.people.items()))
    return roll


def _team_of(folder: str, sender: Sender, declared: Mapping[str, list[Row]]) -> str | None:
    """The group that a folder is named after, unless the list has that folder as a student."""
    label = sender.name or sender.key
    if not declared or (label == folder and label.isdigit()) or not (team := group_named(label, declared)):
        return None
    for row in (row for rows in declared.values() for row in rows):
        has_id = id_key(folder) in {id_key(row.person.name), *(key for _, key in row.ids)}
        if has_id and (label == folder or spellings(label) & spellings(row.person.name)):
            return None
    return team


def _form_groups(
    roll: Roster, declared: Mapping[str, list[Row]], teams: dict[str, str], has_roster: bool
) -> None:
    """In doubt, a student is in no group. Without a roster, only the list tells who sent nothing."""
    found = {row: roll.directory.find(row) for rows in declared.values() for row in rows}
    strangers: dict[object, str] = {}
    joined: dict[str, list[str]] = {}
    for name, rows in declared.items():
        for row in rows:
            if not (found[row] or has_roster):
                key = row.ids or row.person.name.casefold()
                strangers[key] = strangers.get(key) or roll.add_listed(row, "folder", is_on_roster=False)
                found[row] = [strangers[key]]
            if len(found[row]) == 1:
                joined.setdefault(found[row][0], []).append(name)
            else:
                cause = f"could be {' or '.join(found[row])}" if found[row] else "is not in the class"
                roll.problems.append(f"{called(row)}, of the group {name}, {cause}, and was left out of it.")
    for student, names in joined.items():
        if len(set(names)) > 1:
            roll.problems.append(f"{student} is listed in {' and '.join(names)}, and was left out of each.")
    for name in declared:
        members = tuple(student for student, names in joined.items() if set(names) == {name})
        folders = tuple(folder for folder, team in teams.items() if team == name)
        roll.groups += [Group(name, members, folders)] if members else []
