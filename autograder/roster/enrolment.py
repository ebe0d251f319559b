"""Who is in the class, as `collect` learnt it from archives and the roster."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from autograder.course import CourseFolder
from autograder.files import write_atomically
from autograder.formats import read_json, to_json
from autograder.grades.lateness import Deadline, deadline_of
from autograder.model import Person
from autograder.notes import Audience, Note

FORMAT = 3
DEFAULT_TEAM = "0"  # Moodle's id for the one submission that all share who are in no team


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
    extensions: dict[str, datetime] = field(default_factory=dict)  # each student's own due date in the LMS
    date_doubts: dict[str, str] = field(default_factory=dict)  # why that date may be later than we know
    drafts: list[str] = field(default_factory=list)  # the folders whose work the LMS has as not handed in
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
        doubt = next((self.date_doubts[one] for one in sharing if one in self.date_doubts), "")
        deadline = deadline_of(own, course.settings.zone, people, granted, doubt)
        return replace(deadline, lms_deducts=self.lms_deducts)

    def notes_on(self, folder: str) -> Iterator[Note]:
        """Why the work in this folder may not count as handed in."""
        if folder in self.drafts:
            text = "Moodle has this work as a draft, which was not submitted for grading."
            advice = (
                "To accept it, resolve this. To refuse it, move its folder out of submitted/. "
                "If it has been submitted since, collect a fresh download with its worksheet."
            )
            yield Note("draft", text, needs_person=True, advice=advice)
        sender, group = self.senders.get(folder), self.group_of.get(folder)
        is_default_team = sender and (sender.source, sender.key) == ("moodle", DEFAULT_TEAM)
        if is_default_team and not (group and len(group.members) == 1):
            text = "Moodle has one submission for all who are in no team, and does not say whose this is."
            advice = (
                "If it counts for all of them, resolve this. Otherwise give `collect` a list of groups, "
                "in which only its authors are in this one."
            )
            yield Note("default_team", text, Audience.STAFF, needs_person=True, advice=advice)


def read_enrolment(course: CourseFolder, assignment: str) -> Enrolment:
    advice = (
        "It holds the roster, the groups, and the LMS's excusals, extensions and drafts. Put back a copy if "
        "you have one. Otherwise delete it and, before any other command, "
        f"run `pokergrade collect {assignment}` with all that you gave it before: "
        "each download or --from canvas, --roster, and --groups. "
        "Work, times of arrival, marks, and what you did with `excuse` and `adjust` are kept."
    )
    return read_json(Enrolment, course.collected(assignment) / "people.json", FORMAT, advice)


def write_enrolment(course: CourseFolder, assignment: str, enrolment: Enrolment) -> None:
    write_atomically(course.collected(assignment) / "people.json", to_json(enrolment, format=FORMAT))
