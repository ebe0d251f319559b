"""Who has had their feedback on an assignment, in collected/ASSIGNMENT/returned.json.

Feedback shows hidden cases. So work that comes after it is held aside, and counts only if staff accept it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from autograder.course import CourseFolder
from autograder.files import sync_to_disk, write_atomically
from autograder.formats import read_json, to_json

_FORMAT = 1


@dataclass
class Returned:
    """When each student first had it, by folder id. The field names are the file's format."""

    given: dict[str, datetime] = field(default_factory=dict)  # in any way
    on_site: dict[str, datetime] = field(default_factory=dict)  # Only these can read it there.

    def precedes(self, authors: Iterable[str], when: datetime | None) -> bool:
        """Whether any of a work's `authors` may have had their feedback when it came. None is any time."""
        times = [self.given[author] for author in authors if author in self.given]
        if not times:
            return False
        return when is None or when >= min(times).replace(microsecond=0)  # Times of arrival are in seconds.


def read_returned(course: CourseFolder, assignment: str) -> Returned:
    advice = f"Put back a copy. Or delete it, and run `pokergrade feedback {assignment} --to site` again."
    return read_json(Returned, _path(course, assignment), _FORMAT, advice)


def note_returned(course: CourseFolder, assignment: str, students: Iterable[str], on_site: bool) -> None:
    """Record that these students have their feedback from now on. The caller holds the course's lock."""
    returned = read_returned(course, assignment)
    now = datetime.now(UTC)
    for student in students:
        returned.given.setdefault(student, now)
        if on_site:
            returned.on_site.setdefault(student, now)
    _write(course, assignment, returned)


def forget_returned(course: CourseFolder, assignment: str, student: str) -> None:
    returned = read_returned(course, assignment)
    returned.on_site.pop(student, None)
    if returned.given.pop(student, None):
        _write(course, assignment, returned)


def _write(course: CourseFolder, assignment: str, returned: Returned) -> None:
    path = _path(course, assignment)
    write_atomically(path, to_json(returned, format=_FORMAT))
    sync_to_disk(path, path.parent)


def _path(course: CourseFolder, assignment: str) -> Path:
    return course.collected(assignment) / "returned.json"
