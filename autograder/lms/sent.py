"""What has gone to the LMS, as far as the next upload must know."""

from dataclasses import dataclass, field
from pathlib import Path

from autograder.course import CourseFolder
from autograder.files import write_atomically
from autograder.formats import read_json, to_json

FORMAT = 1


@dataclass
class Sent:
    worksheets: list[str] = field(default_factory=list)  # digests of those that an upload may have made stale
    summaries: list[str] = field(default_factory=list)  # digests of the comments that we wrote in uploads
    grades: dict[str, list[str]] = field(default_factory=dict)  # by Canvas's user id: those that are ours


def _path(course: CourseFolder, assignment: str) -> Path:
    return course.collected(assignment) / "sent.json"


def read_sent(course: CourseFolder, assignment: str) -> Sent:
    advice = "Delete it. Grades and comments that are in the LMS will then count as given by hand."
    return read_json(Sent, _path(course, assignment), FORMAT, advice)


def write_sent(course: CourseFolder, assignment: str, sent: Sent) -> None:
    write_atomically(_path(course, assignment), to_json(sent, format=FORMAT))
