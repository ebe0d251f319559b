"""What is remembered of the LMS, in the course's folder `.pokergrade-lti/`. Only its owner can read that.

`setup.json` has what waits for the instructor's word. Each course of an LMS has a file of its own, so nothing
that was learnt of one counts after [lti] has come to name another. The field names are the files' format.
"""

import contextlib
import copy
import secrets
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from autograder.course import CourseFolder
from autograder.course.settings import LtiSettings
from autograder.errors import UserError
from autograder.files import digest, write_atomically
from autograder.formats import read_json, to_json
from autograder.lms.lti.claims import GradeService, Member
from autograder.notes import listed

T = TypeVar("T")

FORMAT = 1
_FOLDER = ".pokergrade-lti"
_ADVICE = "Put back a copy. Or delete it, and open each of our links in the LMS once."


@dataclass
class Invitation:
    """The secret in the one address at which an LMS may register."""

    code: str
    expires: datetime


@dataclass
class Offer:
    """What a launch would have needed under [lti]. The instructor can confirm it."""

    issuer: str
    client_id: str
    deployment_id: str
    context_id: str
    context_title: str
    origins: list[str]  # of its services, as far as [lti] lacks them
    by: Member
    when: datetime
    members_url: str

    @property
    def key(self) -> str:
        """A digest of all that the instructor would agree to."""
        return digest(
            self.issuer, self.client_id, self.deployment_id, self.context_id, self.origins, self.by.id
        )


@dataclass
class Setup:
    """The contents of setup.json."""

    invitation: Invitation | None = None
    offers: list[Offer] = field(default_factory=list)  # the newest first


@dataclass
class AssignmentLink:
    """A link in the LMS, as it was at its last launch."""

    assignment: str  # its name today
    named: tuple[str, str]  # the key and the name that the link has, which `rename` cannot reach
    title: str
    grades: GradeService
    disputed_by: str = ""  # another assignment that its column was found to be labelled for
    is_reopened: bool = False  # It has been launched since that was found, and so its word holds.


@dataclass
class StaffMember:
    """One of the LMS's instructors or teaching assistants who has come to the site."""

    member: Member
    name: str  # for the log. No two have the same.
    token: str
    is_instructor: bool = False


@dataclass
class Doubt:
    """A student of the LMS of whom staff must say who they are."""

    member: Member
    launched: datetime | None = None  # when they were first turned away


@dataclass
class LmsCourse:
    """What launches have told us of the confirmed course. People go by the LMS's ids."""

    site_address: str = ""  # ours
    members_url: str = ""
    grades: GradeService = GradeService()  # of the last launch that had any
    links: dict[str, AssignmentLink] = field(default_factory=dict)  # by the LMS's id for each
    keys: dict[str, str] = field(default_factory=dict)  # today's name of each assignment, by its key
    renamed: dict[str, str] = field(default_factory=dict)  # likewise, by a former name
    staff: dict[str, StaffMember] = field(default_factory=dict)
    doubts: dict[str, Doubt] = field(default_factory=dict)
    undone: list[str] = field(default_factory=list)  # those whose match staff undid, so no rule may make one

    def key_for(self, assignment: str) -> str:
        """Return what an assignment's links and columns know it by, whatever it is renamed to."""
        if assignment not in self.keys.values():
            self.keys[secrets.token_hex(8)] = assignment
        return next(key for key, name in self.keys.items() if name == assignment)

    def assignment_meant(self, key: str, name: str, assignments: Collection[str]) -> str:
        """Find the assignment that a link or a column is labelled for, or return "" if that is not sure.

        One that was made by hand has only a name. One that came with a copy of a course has an unknown key.
        """
        if key in self.keys:
            meant = self.keys[key]
        elif self.renamed.get(name, name) == name:
            meant = name
        else:  # If the name has gone to another assignment since, it could mean either.
            meant = "" if name in assignments else self.renamed[name]
        return meant if meant in assignments else ""

    def staff_with(self, token: str) -> StaffMember | None:
        """Find the one of the staff who has this token."""
        offered = token.encode("utf-8", "replace")
        return next(
            (one for one in self.staff.values() if secrets.compare_digest(one.token.encode(), offered)), None
        )

    def doubts_in_words(self) -> str:
        """Say who waits for staff, or return "" if nobody does."""
        if not self.doubts:
            return ""
        who = listed([doubt.member.label for doubt in self.doubts.values()], 10)
        return f"It is in doubt who these students of the LMS are: {who}. Settle that on the site, under LMS."


def confirmed_settings(course: CourseFolder) -> LtiSettings:
    """Return [lti]. Raises UserError unless it names a course."""
    settings = course.settings.lti
    if not (settings and settings.context_id):
        raise UserError("No course of an LMS is connected yet. Do that on the site, under LMS.")
    return settings


def read_setup(course: CourseFolder) -> Setup:
    return read_json(Setup, course.root / _FOLDER / "setup.json", FORMAT, _ADVICE)


def editing_setup(course: CourseFolder) -> AbstractContextManager[Setup]:
    return _editing(course, Setup, "setup.json")


def read_course(course: CourseFolder) -> LmsCourse:
    """Read the record of the confirmed course. Without one, it is empty."""
    settings = course.settings.lti
    if not (settings and settings.context_id):
        return LmsCourse()
    return read_json(LmsCourse, course.root / _FOLDER / _file_of(settings), FORMAT, _ADVICE)


def editing_course(course: CourseFolder) -> AbstractContextManager[LmsCourse]:
    return _editing(course, LmsCourse, _file_of(confirmed_settings(course)))


def rename_in_links(course: CourseFolder, old: str, new: str) -> None:
    """Let the LMS's links and columns follow an assignment to its new name."""
    for path in (course.root / _FOLDER).glob("course-*.json"):
        with _editing(course, LmsCourse, path.name) as record:
            record.renamed.setdefault(old, old)
            for names in (record.keys, record.renamed):
                names.update({label: new for label, name in names.items() if name == old})
            for link in record.links.values():
                if link.assignment == old:
                    link.assignment = new


def private_path(course: CourseFolder, name: str) -> Path:
    """Name a file in our folder. That is made if need be, and keeps itself out of git in any course."""
    folder = course.root / _FOLDER
    folder.mkdir(mode=0o700, exist_ok=True)
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text("*\n")
    return folder / name


def _file_of(settings: LtiSettings) -> str:
    return f"course-{digest(settings.issuer, settings.context_id)[:12]}.json"


@contextlib.contextmanager
def _editing(course: CourseFolder, kind: type[T], name: str) -> Iterator[T]:
    """Yield a file's contents under its lock. Changes are stored unless the block raises."""
    path = private_path(course, name)
    with FileLock(path.with_suffix(".lock")):
        record = read_json(kind, path, FORMAT, _ADVICE)
        before = copy.deepcopy(record)
        yield record
        if record != before:
            write_atomically(path, to_json(record, format=FORMAT), private=True)
