"""What is kept from a launch that was let in: the LMS's services, and its link's assignment and column."""

from collections.abc import Collection
from dataclasses import replace

from autograder.course import CourseFolder
from autograder.lms.lti.claims import Launch, Role
from autograder.lms.lti.store import AssignmentLink, LmsCourse, confirmed_settings


def learn_services(course: CourseFolder, record: LmsCourse, launch: Launch) -> None:
    if _replaces(course, [launch.members_url], record.members_url):
        record.members_url = launch.members_url
    if _replaces(course, [launch.grades.columns_url], record.grades.columns_url):
        record.grades = replace(launch.grades, column_url="")


def learn_link(course: CourseFolder, record: LmsCourse, launch: Launch) -> str:
    """Enter the launch's link in `record`. Return its assignment, or "" if it has none that we know."""
    named = launch.assignment_key, launch.assignment or launch.assignment_in_url
    known = record.links.get(launch.link_id)
    assignments = course.assignments()
    if known and known.named == named and known.assignment in assignments:
        link = replace(known, is_reopened=bool(known.disputed_by))
    else:
        assignment = record.assignment_meant(*named, assignments)
        link = AssignmentLink(assignment, named, launch.link_title, known.grades if known else launch.grades)
    # A student who could choose the address must not choose the column in which an assignment's scores go.
    is_trusted = bool(launch.assignment) or launch.member.role is Role.STAFF
    if not (is_trusted and any(named)):
        return link.assignment

    # Some systems name a link's column only in a student's launch.
    if launch.grades.column_url and _replaces(course, launch.grades.urls, link.grades.column_url):
        link.grades = launch.grades
    if column := link.grades.column_key:  # A link may be made anew for the same column.
        for other_id, other in list(record.links.items()):
            if other.grades.column_key == column and other_id != launch.link_id:
                del record.links[other_id]
    record.links[launch.link_id] = link
    return link.assignment


def _replaces(course: CourseFolder, urls: Collection[str], present: str) -> bool:
    """Whether to keep these addresses. One on a server that is not confirmed displaces none that we have."""
    are_usable = all(map(confirmed_settings(course).may_reach, urls))
    return all(urls) and (are_usable or not present)
