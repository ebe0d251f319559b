"""Which attempt `grade` chose under `counts = "best"`, in collected/ASSIGNMENT/chosen.json.

The chosen attempt is in submitted/. This record says what the choice was made from, so that a new attempt or
an extension can be seen to call for another, and which member's folder it is for a group.
"""

from dataclasses import dataclass, field
from pathlib import Path

from autograder.course import CourseFolder
from autograder.files import write_atomically
from autograder.formats import read_json, to_json

ATTEMPTS_COMPARED = 5  # the last so many
_FORMAT = 1


@dataclass(frozen=True)
class Chosen:
    """The choice for one student or group. The field names are the file's format."""

    attempt: str  # its key
    basis: str = ""  # a digest of the attempts that there were, and of what lateness cost each
    is_accepted: bool = False  # Staff took this one, so it stays.
    passed_over: str = ""  # the key of an attempt that may be better, and of which staff must be told
    doubt: str = ""  # what they are told


@dataclass
class _ChoicesFile:
    chosen: dict[str, Chosen] = field(default_factory=dict)


def read_choices(course: CourseFolder, assignment: str) -> dict[str, Chosen]:
    """Read the choices, by the folder id under which each chosen attempt lies."""
    advice = f"Delete it, and run `pokergrade grade {assignment}`. Work that is marked stays as it is."
    return read_json(_ChoicesFile, _path(course, assignment), _FORMAT, advice).chosen


def write_choices(course: CourseFolder, assignment: str, choices: dict[str, Chosen]) -> None:
    write_atomically(_path(course, assignment), to_json(_ChoicesFile(choices), format=_FORMAT))


def _path(course: CourseFolder, assignment: str) -> Path:
    return course.collected(assignment) / "chosen.json"
