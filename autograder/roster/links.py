"""The students who have links to the site, in `.pokergrade-students.json`.

A student gets a *site id* from the first roster that has them, and keeps it and their token for the whole
course. A later roster finds them by their ids, so it can add students and mend names without changing a link.
"""

import functools
import hashlib
import secrets
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock

from autograder.errors import UserError
from autograder.files import file_version, sync_to_disk, write_atomically
from autograder.formats import read_json, to_json
from autograder.model import Person
from autograder.roster.accounts import Sources
from autograder.roster.file_names import safe_id
from autograder.roster.index import Id, StudentIndex
from autograder.roster.roster_file import Field, RosterFile, Row
from autograder.roster.spelling import id_key, name_words, spellings
from autograder.spreadsheets import Table

_FORMAT = 1
_ID_TITLES = {Field.ID: "ID", Field.USERNAME: "Username", Field.NUMBER: "Student number"}


@dataclass(frozen=True)
class LinkedStudent:
    """A student of the site. The field names are the file's format."""

    person: Person  # whose id is the site id
    ids: tuple[Id, ...]  # that rosters have given them, the latest roster's first
    token: str  # empty once it is revoked

    @property
    def id(self) -> str:
        return self.person.id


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
        with self._lock:
            students = {student.id: student for student in self.students()}
            index = _index_of(students.values())
            listed: dict[str, LinkedStudent] = {}
            for row, ids in _telling_ids(roster, rows).items():
                known = _known_student(roster, row, index.with_any_id(ids), listed)
                student = _renewed(known, row, ids) if known else _new_student(row, ids, students)
                listed[student.id] = students[student.id] = student
            self._write(students.values())
        return list(listed.values())

    def revoke(self, name: str) -> LinkedStudent:
        """End one student's link. Their attempts stay, and the next roster with them gives them a new one."""
        with self._lock:
            found = self.named(name)
            if len(found) != 1:
                raise UserError(f"No one student with a link is known as {name!r}. Give their id or email.")
            [student] = found
            self._write(replace(one, token="") if one == student else one for one in self.students())
        return student

    def remove(self, site_id: str) -> None:
        with self._lock:
            self._write(student for student in self.students() if student.id != site_id)

    def _write(self, students: Iterable[LinkedStudent]) -> None:
        write_atomically(self.path, to_json(_LinksFile(list(students)), format=_FORMAT), private=True)
        sync_to_disk(self.path, self.path.parent)  # Attempts are stored under its ids.


def as_roster(students: Iterable[LinkedStudent]) -> Table:
    """Make the cells of a roster with these students' ids and names."""
    rows = []
    for student in students:
        ids = dict(reversed(student.ids))  # the first of each kind
        person = student.person
        rows.append(
            [*(ids.get(kind, "") for kind in _ID_TITLES), person.email, person.first_name, person.last_name]
        )
    return [[*_ID_TITLES.values(), "Email", "First name", "Last name"], *rows] if rows else []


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
    words = set(name_words(person.name))
    other_words = set(name_words(other.name))
    return not (
        words <= other_words or other_words <= words or spellings(person.name) & spellings(other.name)
    )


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
    if len(candidates) > 1 or student.id in listed or are_strangers(student.person, row.person):
        others = " and ".join(candidate.person.label for candidate in candidates)
        raise UserError(
            f"{roster.name}, line {row.line}: {row.label} shares an id with {others}, but may be someone "
            "else. No link was made. If they are one, give the row the email address or the name that "
            "the link has. If not, give it another id."
        )
    return student


def _renewed(student: LinkedStudent, row: Row, ids: tuple[Id, ...]) -> LinkedStudent:
    """Take over what a later roster knows of a student."""
    named = row.person if row.person.name else student.person
    person = replace(named, id=student.id, email=row.person.email or student.person.email)
    return LinkedStudent(person, tuple(dict.fromkeys(ids + student.ids)), student.token or _new_token())


def _new_student(row: Row, ids: tuple[Id, ...], taken: Container[str]) -> LinkedStudent:
    """Their site id is their best id, as it would be in a class that `collect` makes from this roster."""
    _, key = ids[0]
    site_id = safe_id(key)
    while site_id in taken:
        site_id += "_"
    return LinkedStudent(replace(row.person, id=site_id), ids, _new_token())


def _new_token() -> str:
    return secrets.token_urlsafe(24)
