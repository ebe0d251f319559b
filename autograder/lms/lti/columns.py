"""Which column of the LMS's gradebook is an assignment's. In doubt, nothing is posted.

Two things tell: a launch names its link's column, and a column has the label that we asked for. Its title
says nothing, since teachers change that. The two disagree once a link has been pointed at another assignment,
and either may be the stale one. The link's next launch settles it.
"""

from typing import NamedTuple

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.lms.lti.claims import GradeService
from autograder.lms.lti.client import MAKE_COLUMNS, POST_SCORES, READ_COLUMNS, Column, LtiClient
from autograder.lms.lti.store import AssignmentLink, LmsCourse, editing_course, read_course


class Target(NamedTuple):
    """A column, and the service that has it."""

    grades: GradeService
    column: Column


def find_column(course: CourseFolder, assignment: str, client: LtiClient) -> Target:
    """Find an assignment's column. One without `url` is yet to be made."""
    record = read_course(course)
    own_links = [link for link in record.links.values() if link.assignment == assignment]
    # Most systems have one list of columns for a course, and some have one for each link.
    grades = next((link.grades for link in own_links[::-1] if link.grades.columns_url), record.grades)
    seen = {}  # by the column's key
    if grades.columns_url and _may_read_columns(grades):
        seen = {column.key: Target(grades, column) for column in client.columns(grades)}
    for link in own_links:
        if column := _column_of(link, client):
            seen[column.key] = Target(link.grades, column)

    found = [target for target in seen.values() if _is_column_of(course, record, assignment, target.column)]
    if len(found) > 1:
        titles = " and ".join(repr(target.column.title) for target in found)
        raise UserError(
            f"The LMS has several columns for {assignment}: {titles}. Delete all but one of them there. If "
            "you have, forget their links on the site, under LMS."
        )
    if not found and not (grades.columns_url and MAKE_COLUMNS in grades.scopes):
        raise UserError(
            f"We know no column for {assignment} in the LMS. Add a graded link to it there, and open that "
            "once. The LMS's administrator must allow the grade service."
        )
    target = found[0] if found else Target(grades, Column("", assignment))
    if POST_SCORES not in target.grades.scopes:
        raise UserError(
            "The LMS does not let us post scores. Once its administrator allows that, open the link again."
        )
    return target


def make_column(
    course: CourseFolder, assignment: str, client: LtiClient, grades: GradeService, maximum: float
) -> Column:
    with editing_course(course) as record:
        key = record.key_for(assignment)
    return client.make_column(grades, assignment, key, maximum)


def _is_column_of(course: CourseFolder, record: LmsCourse, assignment: str, column: Column) -> bool:
    """Whether a column is the assignment's. If its label and its link disagree, record that and raise."""
    labelled_for = record.assignment_meant(column.assignment_key, column.assignment, course.assignments())
    links = {link_id: link for link_id, link in record.links.items() if link.grades.column_key == column.key}
    if not links:
        return labelled_for == assignment
    [(link_id, link)] = links.items()
    is_settled = labelled_for in ("", link.assignment) or (
        link.disputed_by == labelled_for and link.is_reopened
    )
    if is_settled or assignment not in (labelled_for, link.assignment):
        return link.assignment == assignment

    with editing_course(course) as latest:
        if disputed := latest.links.get(link_id):
            disputed.disputed_by = labelled_for
            disputed.is_reopened = False
    raise UserError(
        f"The LMS's column {column.title!r} is labelled for {labelled_for}, but its link last led to "
        f"{link.assignment}. Open that link once in the LMS, and publish again."
    )


def _column_of(link: AssignmentLink, client: LtiClient) -> Column | None:
    if not link.grades.column_url:
        return None
    if not _may_read_columns(link.grades):
        return Column(link.grades.column_url, link.title or link.assignment)
    column = client.column(link.grades)
    return column and column._replace(url=link.grades.column_url)


def _may_read_columns(grades: GradeService) -> bool:
    return READ_COLUMNS in grades.scopes or MAKE_COLUMNS in grades.scopes
