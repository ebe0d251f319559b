"""Who is in the class, as `collect` learnt it from archives and the roster."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from autograder.course import CourseFolder
from autograder.files import write_atomically
from autograder.formats import read_json, to_json
from autograder.model import Person
from autograder.store.late import Deadline, deadline_of

FORMAT = 2


@dataclass(frozen=True)
class Sender:
    """Someone who handed in work, as the download names them."""

    source: str  # the LMS, or "folder"
    key: str  # what that source calls them
    name: str = ""
    email: str = ""  # learnt from a roster that matched them by id


@dataclass(frozen=True)
class Group:
    name: str
    members: tuple[str, ...]
    folders: tuple[str, ...] = ()  # in submitted/, that are the group's own and no student's

    @property
    def everyone(self) -> tuple[str, ...]:
        return *self.folders, *self.members


@dataclass
class Enrolment:
    """What `collect` remembers of an assignment's people, by folder id."""

    senders: dict[str, Sender] = field(default_factory=dict)
    people: dict[str, Person] = field(default_factory=dict)
    roster: list[list[str]] = field(default_factory=list)  # the cells of the last roster given
    roster_path: str = ""
    listed: dict[str, Sender] = field(default_factory=dict)  # those who have no folder, as a list names them
    group_list: list[list[str]] = field(default_factory=list)  # the cells of the last list of groups
    groups: list[Group] = field(default_factory=list)
    excused: list[str] = field(default_factory=list)  # in the LMS
    extensions: dict[str, datetime] = field(default_factory=dict)  # granted in the LMS
    lms_deducts: bool = False  # for lateness

    @cached_property
    def group_of(self) -> dict[str, Group]:
        return {student: group for group in self.groups for student in group.everyone}

    def sharing(self, student: str) -> tuple[str, ...]:
        return self.group_of[student].everyone if student in self.group_of else (student,)

    def deadline(self, course: CourseFolder, assignment: str, person: Person) -> Deadline:
        """Before any slip days. One member's extension holds for the group."""
        sharing = self.sharing(person.id)
        people = [person, *(self.people[one] for one in sharing if one in self.people)]
        own = course.settings.of(assignment)
        granted = [self.extensions[one] for one in sharing if one in self.extensions]
        return replace(deadline_of(own, course.settings.zone, people, granted), lms_deducts=self.lms_deducts)


def read_enrolment(course: CourseFolder, assignment: str) -> Enrolment:
    advice = "Delete it and run `pokergrade collect` again."
    return read_json(Enrolment, course.collected(assignment) / "people.json", FORMAT, advice)


def write_enrolment(course: CourseFolder, assignment: str, enrolment: Enrolment) -> None:
    write_atomically(course.collected(assignment) / "people.json", to_json(enrolment, format=FORMAT))
