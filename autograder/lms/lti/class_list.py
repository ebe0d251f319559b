"""Taking the class list from the LMS, so that those who never launch are known too."""

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.lms.lti.admission import admit
from autograder.lms.lti.claims import Member, Role
from autograder.lms.lti.client import LtiClient
from autograder.lms.lti.store import confirmed_settings, editing_course, read_course


def take_class_list(course: CourseFolder, is_hurried: bool = False) -> list[Member]:
    """Admit the LMS's students and return them. Forget staff whom it no longer has as staff.

    A student who has left stays, with their work.
    """
    confirmed_settings(course)
    url = read_course(course).members_url
    if not url:
        raise UserError(
            "The LMS has offered no class list. It does so in a launch, if its administrator allows that "
            "service."
        )
    with LtiClient(course, is_hurried) as client:
        members = client.members(url)
    students = [member for member in members if member.role is Role.STUDENT]
    student_ids = {student.id for student in students}
    staff_ids = {member.id for member in members if member.role is Role.STAFF}

    with editing_course(course) as record:
        record.doubts = {user: doubt for user, doubt in record.doubts.items() if user in student_ids}
        # Someone of whom the list says nothing may tell more when they launch.
        admit(course, record, [student for student in students if student.ids or student.person.name])
        record.staff = {user: entry for user, entry in record.staff.items() if user in staff_ids}
    return students
