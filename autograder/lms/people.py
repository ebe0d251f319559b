"""Who is in the class, as `collect` learnt it from archives and the roster."""

import json
from dataclasses import dataclass, field

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import write_atomically
from autograder.formats import from_json, require_format, to_json
from autograder.model import Person

FORMAT = 1


@dataclass(frozen=True)
class Sender:
    """Someone who handed in work, as the download names them."""

    source: str  # the LMS, or "folder"
    key: str  # what that source calls them
    name: str = ""
    email: str = ""  # learnt from a roster that matched them by id


@dataclass
class Enrolment:
    """What `collect` remembers of an assignment's people. Both tables are keyed by folder id."""

    senders: dict[str, Sender] = field(default_factory=dict)
    people: dict[str, Person] = field(default_factory=dict)
    roster: list[list[str]] = field(default_factory=list)  # the cells of the last roster given
    roster_path: str = ""


def read_enrolment(course: CourseFolder, assignment: str) -> Enrolment:
    path = course.collected(assignment) / "people.json"
    if not path.exists():
        return Enrolment()
    try:
        stored = json.loads(path.read_bytes())
        require_format(path, stored["format"], FORMAT)
        return from_json(Enrolment, stored)
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} is damaged. Delete it and run `pokergrade collect` again.") from None


def write_enrolment(course: CourseFolder, assignment: str, enrolment: Enrolment) -> None:
    write_atomically(course.collected(assignment) / "people.json", to_json(enrolment, format=FORMAT))
