"""What an LMS says in a launch or on its class list, as our own data. Nothing here checks a signature.

LTI calls each field a *claim*, and names most by an address. Only roles within the course count:

>>> role_among(["http://purl.imsglobal.org/vocab/lis/v2/membership#Learner"])
<Role.STUDENT: 'student'>
>>> role_among(["http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"])
<Role.OTHER: 'other'>
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any
from urllib.parse import parse_qs, urlsplit

from autograder.model import Person
from autograder.roster.index import Id
from autograder.roster.roster_file import Field
from autograder.roster.spelling import id_key, split_name, tidy

Claims = Mapping[str, Any]

CORE = "https://purl.imsglobal.org/spec/lti/claim/"
_GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
_CLASS_LIST = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
_DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"

_COURSE_ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"  # such as Canvas's Student View

# Our custom parameters.
ASSIGNMENT = "assignment"
ASSIGNMENT_KEY = "assignment_key"
CANVAS_USER_ID = "canvas_user_id"  # by which its gradebook and its zips know a student


class Role(StrEnum):
    """What someone is in the course."""

    STUDENT = "student"
    STAFF = "staff"
    TEST_STUDENT = "test student"
    OTHER = "other"


@dataclass(frozen=True)
class Member:
    """A person in the LMS's course. The field names are part of `store`'s format."""

    person: Person  # whose id is the LMS's own for them
    ids: tuple[Id, ...]  # those that a roster may have too, the best first
    role: Role

    @property
    def id(self) -> str:
        return self.person.id

    @property
    def label(self) -> str:
        known_as = ", ".join(key for _, key in self.ids) or f"LMS id {self.id}"
        return f"{self.person.name or 'No name'} ({known_as})"


@dataclass(frozen=True)
class GradeService:
    """Where the LMS takes scores, and what we may do there. The field names are part of `store`'s format."""

    scopes: tuple[str, ...] = ()
    columns_url: str = ""  # LTI calls a column of the gradebook a line item
    column_url: str = ""  # of the link that was launched, if it has one

    @property
    def urls(self) -> list[str]:
        return [url for url in (self.columns_url, self.column_url) if url]

    @property
    def column_key(self) -> str:
        return column_key(self.column_url)


@dataclass(frozen=True)
class Launch:
    """One click on our link in the LMS."""

    member: Member
    deployment_id: str
    context_id: str  # the course's
    context_title: str
    link_id: str  # empty for deep linking
    link_title: str
    assignment: str  # that the link names in its parameters
    assignment_in_url: str  # or in its address, which some systems let a student choose
    assignment_key: str  # which a link has if deep linking made it
    grades: GradeService
    members_url: str
    deep_linking: Claims  # its settings, if the LMS asks for a link to be made

    @property
    def return_url(self) -> str:
        """Where a link that is made must go."""
        return _text(self.deep_linking, "deep_link_return_url")

    @property
    def service_urls(self) -> list[str]:
        """The addresses to which the launch would have us send something."""
        return [url for url in (*self.grades.urls, self.members_url, self.return_url) if url]


def column_key(url: str) -> str:
    """Cut a column's address down to what tells it from another. One LMS can have several host names."""
    return urlsplit(url).path.rstrip("/")


def read_launch(claims: Claims) -> Launch:
    context = _part(claims, f"{CORE}context")
    link = _part(claims, f"{CORE}resource_link")
    custom = _part(claims, f"{CORE}custom")
    grades = _part(claims, _GRADES)
    is_deep_linking = claims.get(f"{CORE}message_type") == "LtiDeepLinkingRequest"
    target_query = parse_qs(urlsplit(_text(claims, f"{CORE}target_link_uri")).query)
    ids = {
        Field.ID: _text(custom, CANVAS_USER_ID),
        Field.USERNAME: _text(claims, "preferred_username")
        or _text(_part(claims, f"{CORE}ext"), "user_username"),
        Field.NUMBER: _text(_part(claims, f"{CORE}lis"), "person_sourcedid"),
    }
    return Launch(
        member=_member(claims, _text(claims, "sub"), ids, _texts(claims, f"{CORE}roles")),
        deployment_id=_text(claims, f"{CORE}deployment_id"),
        context_id=_text(context, "id"),
        context_title=_text(context, "title") or _text(context, "label"),
        link_id=_text(link, "id"),
        link_title=_text(link, "title"),
        assignment=_text(custom, ASSIGNMENT),
        assignment_key=_text(custom, ASSIGNMENT_KEY),
        assignment_in_url=target_query.get(ASSIGNMENT, [""])[0],
        grades=GradeService(_texts(grades, "scope"), _text(grades, "lineitems"), _text(grades, "lineitem")),
        members_url=_text(_part(claims, _CLASS_LIST), "context_memberships_url"),
        deep_linking=_part(claims, _DEEP_LINKING) if is_deep_linking else {},
    )


def read_members(entries: Collection[Claims]) -> list[Member]:
    """Read a class list, without those who are no longer in the course."""
    roles: dict[str, list[str]] = {}  # Someone with two roles may be listed for each.
    by_user = {}
    for entry in entries:
        user = _text(entry, "user_id")
        if user and _text(entry, "status") in ("", "Active"):
            roles.setdefault(user, []).extend(_texts(entry, "roles"))
            by_user[user] = entry
    members = []
    for user, entry in by_user.items():
        ids = {
            Field.USERNAME: _text(entry, "ext_user_username"),
            Field.NUMBER: _text(entry, "lis_person_sourcedid"),
        }
        members.append(_member(entry, user, ids, roles[user]))
    return members


def role_among(roles: Collection[str]) -> Role:
    """Someone who is both a learner and staff is a student, since staff see the solutions."""
    if _TEST_USER in roles:
        return Role.TEST_STUDENT
    # A course's role is MEMBERSHIP#Role or MEMBERSHIP/Role#Kind. Older systems send the bare word.
    names = {role.removeprefix(f"{_COURSE_ROLE}#").removeprefix(f"{_COURSE_ROLE}/") for role in roles}
    if any(name.partition("#")[0] == "Learner" for name in names):
        return Role.STUDENT
    is_assistant = any(
        name.startswith(("TeachingAssistant", "Instructor#TeachingAssistant")) for name in names
    )
    return Role.STAFF if is_assistant or "Instructor" in names else Role.OTHER


def _member(claims: Claims, user: str, ids: dict[Field, str], roles: Collection[str]) -> Member:
    first, last = _words(claims, "given_name"), _words(claims, "family_name")
    if not (first and last) and (name := _words(claims, "name")):
        first, last = split_name(name)
    email = _words(claims, "email")
    keys = {kind: id_key(text) for kind, text in (ids | {Field.EMAIL: email}).items()}
    # An LMS leaves a variable such as $Canvas.user.id as it is, if it has no value for it.
    known_ids = tuple((str(kind), key) for kind, key in keys.items() if key and not key.startswith("$"))
    return Member(Person(user, first, last, email), known_ids, role_among(roles))


def _part(claims: Claims, name: str) -> Claims:
    value = claims.get(name)
    return value if isinstance(value, dict) else {}


def _text(claims: Claims, name: str) -> str:
    """Some systems send an id as a number, or null for what they lack."""
    value = claims.get(name)
    return str(value) if isinstance(value, str | int) else ""


def _words(claims: Claims, name: str) -> str:
    """A text that a person has typed, made fit to print on one line."""
    printable = "".join(char if char.isprintable() else " " for char in tidy(_text(claims, name)))
    return " ".join(printable.split())


def _texts(claims: Claims, name: str) -> tuple[str, ...]:
    values = claims.get(name)
    return tuple(value for value in values if isinstance(value, str)) if isinstance(values, list) else ()
