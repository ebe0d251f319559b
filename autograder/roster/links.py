"""The students who have links to the site, in `.pokergrade-students.json`.

A student gets a *site id* from the first roster that has them, and keeps it and their token for the whole
course. A later roster finds them by their ids, so it can add students and mend names without changing a link.
A student who comes by the LMS's link is one of these too, and gets the same token as a cookie.
"""

import contextlib
import functools
import hashlib
import secrets
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from autograder.errors import UserError
from autograder.files import file_version, sync_to_disk, write_atomically
from autograder.formats import read_json, to_json
from autograder.model import Person
from autograder.roster.accounts import Sources
from autograder.roster.file_names import safe_id
from autograder.roster.index import Id, StudentIndex
from autograder.roster.roster_file import Field, RosterFile, Row
from autograder.roster.spelling import id_key, names_agree

_FORMAT = 1
ID_TITLES = {Field.ID: "ID", Field.USERNAME: "Username", Field.NUMBER: "Student number", Field.EMAIL: "Email"}


class LmsUser(NamedTuple):
    """A person as an LMS names them in a launch. The id holds within that LMS, and its case counts."""

    issuer: str
    id: str


@dataclass(frozen=True)
class LinkedStudent:
    """A student of the site. The field names are the file's format."""

    person: Person  # whose id is the site id
    ids: tuple[Id, ...]  # that rosters have given them, the latest roster's first
    token: str  # empty once it is revoked
    lms_user: LmsUser | None = None  # whose launches sign in as this student
    lms_name: str = ""  # what the LMS called that user, for staff to check the match by
    is_from_lms: bool = False  # No roster has them yet, so their name and address may be their own typing.

    @property
    def id(self) -> str:
        return self.person.id

    def user_in(self, issuer: str) -> str | None:
        """That LMS's id for this student, if they are matched to one of its users."""
        return self.lms_user.id if self.lms_user and self.lms_user.issuer == issuer else None

    def is_stranger_to(self, person: Person) -> bool:
        """Whether someone who shares an id may yet be another. An address from an LMS outweighs no name."""
        if self.is_from_lms:
            return not names_agree(self.person.name, person.name)
        return are_strangers(self.person, person)


@dataclass
class _LinksFile:
    students: list[LinkedStudent] = field(default_factory=list)

    @functools.cached_property
    def by_token(self) -> dict[bytes, LinkedStudent]:
        """By a hash, so that the time of a lookup tells nothing of any token."""
        return {_hashed(student.token): student for student in self.students if student.token}


class Links:
    """A course's linked students. A change to the file holds at once."""

    def __init__(self, root: Path) -> None:
        self.path = root / ".pokergrade-students.json"
        self._lock = FileLock(root / ".pokergrade-students.lock")

    def students(self) -> list[LinkedStudent]:
        """Everyone, those with a revoked link included."""
        return list(_read(self.path, file_version(self.path)).students)

    def holder_of(self, token: str) -> LinkedStudent | None:
        return _read(self.path, file_version(self.path)).by_token.get(_hashed(token))

    def named(self, name: str) -> list[LinkedStudent]:
        """Find those who have this site id, or else this id or email address on a roster."""
        students = self.students()
        with_site_id = [student for student in students if student.id == name]
        return with_site_id or _index_of(students).with_id(id_key(name))

    def add(self, roster: RosterFile, sources: Sources) -> list[LinkedStudent]:
        """Give a link to everyone on a roster who has none, and return them all in its order."""
        rows = [row for row in roster.rows if not sources.is_test_student(row)]
        with self.editing() as students:
            index = _index_of(students.values())
            on_roster = set(index.with_any_id(one for row in rows for one in row.ids))
            off_roster = [one for one in students.values() if one.is_from_lms and one not in on_roster]
            listed: dict[str, LinkedStudent] = {}
            for row, ids in _telling_ids(roster, rows).items():
                known = _known_student(roster, row, index.with_any_id(ids), listed)
                if not known:
                    _require_not_from_lms(roster, row, off_roster)
                student = _renewed(known, row, ids) if known else new_student(row.person, ids, students)
                listed[student.id] = students[student.id] = student
        return list(listed.values())

    @contextlib.contextmanager
    def editing(self) -> Iterator[dict[str, LinkedStudent]]:
        """Yield everyone by site id, under a lock. Changes are stored unless the block raises."""
        with self._lock:
            before = self.students()
            students = {student.id: student for student in before}
            yield students
            if list(students.values()) != before:
                self._write(students.values())

    def revoke(self, name: str) -> LinkedStudent:
        """End one student's link. Their attempts stay, and the next roster with them gives them a new one."""
        with self.editing() as students:
            found = self.named(name)
            if len(found) != 1:
                raise UserError(f"No one student with a link is known as {name!r}. Give their id or email.")
            [student] = found
            students[student.id] = replace(student, token="")
        return student

    def remove(self, site_id: str) -> None:
        with self.editing() as students:
            students.pop(site_id, None)

    def _write(self, students: Iterable[LinkedStudent]) -> None:
        write_atomically(self.path, to_json(_LinksFile(list(students)), format=_FORMAT), private=True)
        sync_to_disk(self.path, self.path.parent)  # Attempts are stored under its ids.


def are_strangers(person: Person, other: Person) -> bool:
    """Whether two people who share an id may yet not be one, as when two lists count from 1.

    They are one if they have the same email address, or if one's name is the other's or a part of it.

    >>> are_strangers(Person("1", "Ada", "Quill"), Person("1", "Ada M.", "Quill"))
    False
    >>> are_strangers(Person("1", "Sam", "Lee"), Person("1", "Mina", "Lee"))
    True
    """
    if person.email and id_key(person.email) == id_key(other.email):
        return False
    return not names_agree(person.name, other.name)


@functools.lru_cache(maxsize=4)
def _read(path: Path, version: object) -> _LinksFile:
    """`version` makes the cache follow the file, which each request reads."""
    advice = (
        "Put back a copy. Or delete it, run `pokergrade links` with the same rosters, and send the new links."
    )
    return read_json(_LinksFile, path, _FORMAT, advice)


def _hashed(token: str) -> bytes:
    return hashlib.sha256(token.encode("utf-8", "replace")).digest()


def _index_of(students: Iterable[LinkedStudent]) -> StudentIndex[LinkedStudent]:
    index = StudentIndex[LinkedStudent]()
    for student in students:
        index.add(student, student.ids)
    return index


def _telling_ids(roster: RosterFile, rows: list[Row]) -> dict[Row, tuple[Id, ...]]:
    """List each row's ids that last a whole term, and that no other row has. Raises UserError for none."""
    uses = Counter(one for row in rows for one in set(row.ids))
    found = {}
    for row in rows:
        ids = [
            (str(kind), key) for kind, key in row.ids if kind != Field.PARTICIPANT and uses[kind, key] == 1
        ]
        if not ids:
            raise UserError(
                f"{roster.name}, line {row.line}: {row.label} has no id, user name or email address of their "
                "own. A link needs one, to stay the same student's."
            )
        found[row] = tuple(ids)
    return found


def _known_student(
    roster: RosterFile, row: Row, candidates: list[LinkedStudent], listed: dict[str, LinkedStudent]
) -> LinkedStudent | None:
    """Choose the student whom a row means, among those who share an id with it. In doubt, raise UserError."""
    if not candidates:
        return None
    student = candidates[0]
    if len(candidates) > 1 or student.id in listed or student.is_stranger_to(row.person):
        others = " and ".join(candidate.person.label for candidate in candidates)
        raise UserError(
            f"{roster.name}, line {row.line}: {row.label} shares an id with {others}, but may be someone "
            "else. No link was made. If they are one, give the row the email address or the name that "
            "the link has. If not, give it another id."
        )
    return student


def _require_not_from_lms(roster: RosterFile, row: Row, off_roster: list[LinkedStudent]) -> None:
    """Raise UserError if a row that no id connects may yet be one of these students who came from the LMS."""
    for student in off_roster:
        if row.person.name and student.person.name and not student.is_stranger_to(row.person):
            kind, key = student.ids[0]
            raise UserError(
                f"{roster.name}, line {row.line}: {row.label} may be {student.person.label}, who came from "
                f"the LMS, but no id shows it. No link was made. Put {key} into the row that is theirs, in "
                f"a column {ID_TITLES[Field(kind)]}."
            )


def _renewed(student: LinkedStudent, row: Row, ids: tuple[Id, ...]) -> LinkedStudent:
    """Take over what a later roster knows of a student."""
    named = row.person if row.person.name else student.person
    person = replace(named, id=student.id, email=row.person.email or student.person.email)
    all_ids = tuple(dict.fromkeys(ids + student.ids))
    return replace(student, person=person, ids=all_ids, token=student.token or new_token(), is_from_lms=False)


def new_student(person: Person, ids: tuple[Id, ...], taken: Container[str]) -> LinkedStudent:
    """Their site id is their first id, as it would be in a class that `collect` makes from their roster."""
    _, key = ids[0]
    site_id = safe_id(key)
    while site_id in taken:
        site_id += "_"
    return LinkedStudent(replace(person, id=site_id), ids, new_token())


def new_token() -> str:
    return secrets.token_urlsafe(24)
