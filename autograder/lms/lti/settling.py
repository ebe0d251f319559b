"""What staff say of who a student of the LMS is, where no rule can. Users go by the LMS's ids.

The caller holds the course's lock, since a match that no id shows is written into the class records.
"""

from dataclasses import replace

from autograder.course import CourseFolder
from autograder.errors import Conflict, UserError
from autograder.lms.class_update import ClassUpdate
from autograder.lms.lti.admission import add_match, add_new, admit, students_by_user
from autograder.lms.lti.claims import Member, Role
from autograder.lms.lti.recognising import KnownPeople, KnownPerson
from autograder.lms.lti.store import Doubt, confirmed_settings, editing_course
from autograder.lms.site.attempts import SiteAttempts
from autograder.lms.site.site_class import SiteClass
from autograder.model import Person
from autograder.roster.links import LinkedStudent, Links, LmsUser, new_token
from autograder.roster.matching import MATCHES_FILE
from autograder.roster.spelling import split_name

_STALE = "That has been settled since this page was made."


def settle(course: CourseFolder, user: str, person: str) -> None:
    """Match a user to the known person with this `key`. Without one, a user in doubt is a new student."""
    lms_user = LmsUser(confirmed_settings(course).issuer, user)
    with editing_course(course) as record:
        with Links(course.root).editing() as students:
            people = KnownPeople(course, lms_user.issuer)
            known = people.unmatched.get(person)
            student = students_by_user(course).get(user)
            doubt = record.doubts.pop(user, None)
            record.undone = [other for other in record.undone if other != user]
            if person and not known:
                raise Conflict(_STALE)
            taken = {key for _, key in doubt.member.ids if people.has_id(key)} if doubt else set()
            if student and known:
                _require_room_for(course, student, known)
            elif doubt and known:
                student = add_match(students, lms_user, doubt.member, known, taken)
            elif doubt and not student:
                add_new(students, lms_user, doubt.member, taken)
            else:
                raise Conflict(_STALE)
        if student and known:
            _give_folders(course, student.id, known)
        # Others may have been in doubt only because they could have been this person.
        admit(course, record, [doubt.member for doubt in record.doubts.values()])


def unmatch(course: CourseFolder, user: str) -> None:
    """Take a match back, and sign the user out. What they have handed in stays with the site's student."""
    with editing_course(course) as record, Links(course.root).editing() as students:
        student = students_by_user(course).get(user)
        if not student:
            raise Conflict(_STALE)
        assignments = course.assignments()
        without_attempts = [
            name for name in assignments if student.id not in SiteAttempts(course, name).senders()
        ]
        if student.is_from_lms and without_attempts == assignments:  # They were only made for this user.
            del students[student.id]
        else:
            students[student.id] = replace(student, lms_user=None, lms_name="", token=new_token())
        # Their next launch or the next class list brings their ids.
        record.doubts[user] = Doubt(Member(Person(user, *split_name(student.lms_name)), (), Role.STUDENT))
        record.undone.append(user)
    for assignment in without_attempts:
        _set_folder(course, assignment, student.id, None)


def _require_room_for(course: CourseFolder, student: LinkedStudent, known: KnownPerson) -> None:
    """Raise UserError unless a student who is matched already can take on this person's work as well."""
    if known.linked:
        raise UserError(
            f"{student.person.label} and {known.label} are both students of the site. If they are one, first "
            "undo the match of the one, and then match that user to the other."
        )
    for assignment, folder in known.folders.items():
        site_class = SiteClass(course, assignment)
        own = site_class.folder_ids.get(student.id)
        if own in course.submitters(assignment) or student.id in SiteAttempts(course, assignment).senders():
            raise UserError(
                f"{student.person.label} has work of their own in {assignment}. If that of {folder} is to "
                "count in its place, put it in as a good copy on their page."
            )
        if own and site_class.record.has_given_roster:
            raise UserError(
                f"The roster of {assignment} has {student.person.label} already. If {folder} is theirs, "
                f"write `{folder} = {own}` into {course.collected(assignment) / MATCHES_FILE}, and collect "
                "again."
            )


def _give_folders(course: CourseFolder, site_id: str, known: KnownPerson) -> None:
    """See that each of the known person's folders is the student's, also where no id shows it."""
    for assignment, folder in known.folders.items():
        if SiteClass(course, assignment).folder_ids.get(site_id) != folder:
            _set_folder(course, assignment, site_id, folder)


def _set_folder(course: CourseFolder, assignment: str, site_id: str, folder: str | None) -> None:
    """Make a folder a student's, or with None take theirs away."""
    update = ClassUpdate(course, assignment)
    site_ids = {other: owner for other, owner in update.record.site_ids.items() if owner != site_id}
    if folder:
        site_ids[folder] = site_id
    if site_ids != update.record.site_ids:
        update.record.site_ids = site_ids
        update.add_accounts([])
        update.save()
