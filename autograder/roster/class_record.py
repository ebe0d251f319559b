"""What `collect` remembers of an assignment's class, in collected/ASSIGNMENT/people.json.

The names of the fields of `ClassRecord`, `Group` and `Account` are that file's format.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from autograder.course import CourseFolder
from autograder.files import write_atomically
from autograder.formats import to_json
from autograder.grades.deadline import Deadline
from autograder.model import Person
from autograder.roster.accounts import FOLDER, Account
from autograder.roster.deadlines import deadline_of
from autograder.roster.parsing import parse_roster
from autograder.roster.roster_file import RosterFile
from autograder.roster.site_roster import SITE_ROSTER
from autograder.spreadsheets import Table

FORMAT = 3


@dataclass(frozen=True)
class Group:
    """Students who hand in one piece of work together."""

    name: str
    members: tuple[str, ...]
    folders: tuple[str, ...] = ()  # those in submitted/ that are the group's own, and no student's

    @property
    def everyone(self) -> tuple[str, ...]:
        """Every id under which the group's work may lie: its own folders, and then its members."""
        return self.folders + self.members


@dataclass
class ClassRecord:
    """Who is in one assignment's class, and what the LMS says of them. Students go by their folder ids."""

    senders: dict[str, Account] = field(default_factory=dict)  # the accounts of those who sent work
    people: dict[str, Person] = field(default_factory=dict)  # everyone, teams' folders included
    roster: Table = field(default_factory=list)  # the cells of the last roster given
    roster_path: str = ""
    listed: dict[str, Account] = field(default_factory=dict)  # the accounts of those who are only on a list
    group_list: Table = field(default_factory=list)  # the cells of the last list of groups
    groups: list[Group] = field(default_factory=list)
    excused: list[str] = field(default_factory=list)  # those whom the LMS has as excused
    extensions: dict[str, datetime] = field(default_factory=dict)  # each student's own due date in the LMS
    date_doubts: dict[str, str] = field(default_factory=dict)  # why that date may be later than we know
    drafts: list[str] = field(default_factory=list)  # the folders whose work the LMS has as not handed in
    lms_deducts: bool = False  # the LMS has a late policy of its own
    site_ids: dict[str, str] = field(default_factory=dict)  # kept once they hand in, or staff match them
    linked: dict[str, Person] = field(default_factory=dict)  # as the site knows each who has a link

    @cached_property
    def group_of(self) -> dict[str, Group]:
        """The group of each member and of each team's folder. It does not follow a change of `groups`."""
        return groups_by_id(self.groups)

    @property
    def has_given_roster(self) -> bool:
        """Whether the roster came from staff or their LMS. Only such a one is fit to make an upload from."""
        return bool(self.roster) and self.roster_path != SITE_ROSTER

    @property
    def team_folders(self) -> set[str]:
        """The folder ids that are a team's own, and no student's."""
        return {folder for group in self.groups for folder in group.folders}

    def people_with(self, folders: Iterable[str]) -> dict[str, Person]:
        """Return `people`, and a person without a name for each of these folder ids that is not known."""
        return {folder: Person(folder) for folder in folders} | self.people

    def sharing(self, student: str) -> tuple[str, ...]:
        """List the ids that share one piece of work with `student`, their own included."""
        group = self.group_of.get(student)
        return group.everyone if group else (student,)

    def accounts_of(self, students: Iterable[str]) -> dict[str, Account]:
        """Look up each student's account. A folder that `collect` did not make is known by its name alone."""
        known = self.listed | self.senders
        return {student: known.get(student, Account(FOLDER, student, student)) for student in students}

    def with_aliases(self, people: Iterable[Person]) -> list[Person]:
        """List these people, and each once more as the site knows them. An extension may name either."""
        found = []
        for person in people:
            found.append(person)
            if alias := self.linked.get(person.id):
                is_anothers_id = alias.id in self.people
                found.append(replace(alias, id=person.id) if is_anothers_id else alias)
        return found

    def stored_roster(self) -> RosterFile | None:
        """Parse the last roster that `collect` was given, if there was one."""
        return parse_roster(self.roster_path, self.roster) if self.roster else None

    def deadline(self, course: CourseFolder, assignment: str, person: Person) -> Deadline:
        """Work out a student's deadline, before any slip days. One member's extension holds for the group."""
        sharing = self.sharing(person.id)
        people = self.with_aliases([person, *(self.people[one] for one in sharing if one in self.people)])
        extensions = [self.extensions[student] for student in sharing if student in self.extensions]
        doubts = [self.date_doubts[student] for student in sharing if student in self.date_doubts]
        doubt = doubts[0] if doubts else ""

        settings = course.settings
        deadline = deadline_of(settings.of(assignment), settings.zone, people, extensions, doubt)
        return replace(deadline, lms_deducts=self.lms_deducts)


def groups_by_id(groups: Iterable[Group]) -> dict[str, Group]:
    """Map the id of each member, and of each team's folder, to its group."""
    return {folder_id: group for group in groups for folder_id in group.everyone}


def class_record_path(course: CourseFolder, assignment: str) -> Path:
    return course.collected(assignment) / "people.json"


def write_class_record(course: CourseFolder, assignment: str, record: ClassRecord) -> None:
    """Store the record. `lms.records` reads it, since the advice for a damaged file names the systems."""
    write_atomically(class_record_path(course, assignment), to_json(record, format=FORMAT))
