"""Making the LMS's students the site's, as far as `recognising` leaves no doubt. The rest wait for staff."""

from collections import Counter
from collections.abc import Collection, Container
from dataclasses import replace

from autograder.course import CourseFolder
from autograder.files import digest
from autograder.lms.lti.claims import Member
from autograder.lms.lti.recognising import KnownPeople, KnownPerson
from autograder.lms.lti.store import Doubt, LmsCourse, confirmed_settings
from autograder.model import Person
from autograder.roster.accounts import ANY_KIND
from autograder.roster.index import Id
from autograder.roster.links import LinkedStudent, Links, LmsUser, new_student, new_token
from autograder.roster.roster_file import ID_FIELDS, Field
from autograder.roster.spelling import id_key, names_agree


def students_by_user(course: CourseFolder) -> dict[str, LinkedStudent]:
    """The site's students who are matched to a user of the LMS, by that user's id."""
    issuer = confirmed_settings(course).issuer
    return {user: student for student in Links(course.root).students() if (user := student.user_in(issuer))}


def admit(course: CourseFolder, record: LmsCourse, members: Collection[Member]) -> None:
    """Match or add each of these who is not the site's student yet, or enter them in `record.doubts`."""
    issuer = confirmed_settings(course).issuer
    with Links(course.root).editing() as students:
        matched = students_by_user(course)
        newcomers = [member for member in members if member.id not in matched]
        if not newcomers:
            return
        people = KnownPeople(course, issuer)
        for member in newcomers:
            doubt = record.doubts.setdefault(member.id, Doubt(member))
            # A launch can have ids that the class list lacks.
            doubt.member = replace(member, ids=tuple(dict.fromkeys(member.ids + doubt.member.ids)))

        # Two users who claim one person, or have one id, both wait. So does a third who comes later.
        waiting = [doubt.member for doubt in record.doubts.values()]
        claims = Counter(known for member in waiting for known in people.sharing_id(member))
        holders = Counter[str]()
        for member in waiting:
            holders.update({key for _, key in member.ids})
        shared = {key for key, count in holders.items() if count > 1}
        candidates = [
            record.doubts[member.id].member for member in newcomers if member.id not in record.undone
        ]

        for member in candidates:
            known = people.certainly(member)
            if known and claims[known] == 1:
                add_match(students, LmsUser(issuer, member.id), member, known, shared)
                del people.unmatched[known.key]
                del record.doubts[member.id]
        # Only now is it known who is left over, and so who can be nobody else.
        for member in candidates:
            if member.id in record.doubts and people.is_new(member):
                add_new(students, LmsUser(issuer, member.id), member, shared)
                del record.doubts[member.id]


def add_match(
    students: dict[str, LinkedStudent],
    user: LmsUser,
    member: Member,
    known: KnownPerson,
    taken: Container[str],
) -> LinkedStudent:
    """Let a user sign in as a known person. One who is no student of the site is made one."""
    if known.linked:
        students[known.linked.id] = replace(known.linked, lms_user=user, lms_name=member.person.name)
        return students[known.linked.id]
    has_better_name = member.person.name and names_agree(member.person.name, known.person.name)
    person = member.person if has_better_name else known.person
    email = known.person.email or _free_email(member, taken)
    ids = [*sorted(known.ids), *_free_ids(member, taken)]
    return _add(students, user, member, replace(person, email=email), ids)


def add_new(students: dict[str, LinkedStudent], user: LmsUser, member: Member, taken: Container[str]) -> None:
    """Make a user a new student. They do not get those of their ids that are `taken`."""
    person = replace(member.person, email=_free_email(member, taken))
    _add(students, user, member, person, _free_ids(member, taken))


def refreshed(course: CourseFolder, student: LinkedStudent, member: Member) -> LinkedStudent:
    """Give a student what their launch vouches for: a token if theirs was revoked, and their Canvas id.

    A class list lacks that id. Their other ids stay as they were, since they may have typed the new ones.
    """
    has_id = any(kind == Field.ID for kind, _ in student.ids)
    new_ids = [] if has_id else [(kind, key) for kind, key in member.ids if kind == Field.ID]
    if student.token and not new_ids:
        return student
    with Links(course.root).editing() as students:
        present = students[student.id]
        free_ids = [one for one in new_ids if all(one not in other.ids for other in students.values())]
        students[student.id] = replace(
            present, ids=(*present.ids, *free_ids), token=present.token or new_token()
        )
        return students[student.id]


def _add(
    students: dict[str, LinkedStudent], user: LmsUser, member: Member, person: Person, ids: list[Id]
) -> LinkedStudent:
    student = new_student(person, _ids_for_link(ids, user), students)
    students[student.id] = replace(student, lms_user=user, lms_name=member.person.name, is_from_lms=True)
    return students[student.id]


def _free_ids(member: Member, taken: Container[str]) -> list[Id]:
    return [(kind, key) for kind, key in member.ids if key not in taken]


def _free_email(member: Member, taken: Container[str]) -> str:
    return "" if id_key(member.person.email) in taken else member.person.email


def _ids_for_link(ids: Collection[Id], user: LmsUser) -> tuple[Id, ...]:
    """Put ids in order, the best first. The site's class list needs one that a roster has a column for."""
    ordered = [(kind, key) for wanted in ID_FIELDS for kind, key in dict.fromkeys(ids) if kind == wanted]
    folder_names = sorted((kind, key) for kind, key in ids if kind == ANY_KIND)
    if not ordered:
        username = folder_names[0][1] if folder_names else f"lms-{digest(*user)[:8]}"
        ordered = [(str(Field.USERNAME), username)]
    return (*ordered, *folder_names)
