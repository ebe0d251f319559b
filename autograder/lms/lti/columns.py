"""Which column of the LMS's gradebook is an assignment's. In doubt, nothing is posted.

A launch names its link's column. A column that nobody has launched yet is found by the assignment's name,
which we gave it as its tag. Its title says nothing, since teachers change that.
"""

from dataclasses import replace

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.lms.lti.claims import GradeService
from autograder.lms.lti.client import MAKE_COLUMNS, POST_SCORES, READ_COLUMNS, Column, LtiClient
from autograder.lms.lti.store import AssignmentLink, editing_course, read_course


def find_column(course: CourseFolder, assignment: str, client: LtiClient) -> tuple[GradeService, Column]:
    """Return an assignment's column, and the service that has it. One without `url` is yet to be made."""
    record = read_course(course)
    own_links = [link for link in record.links.values() if link.assignment == assignment]
    found: dict[str, tuple[GradeService, Column]] = {}  # by the column's key
    for link in own_links:
        if column := _column_of(link, client):
            found[column.key] = link.grades, column

    # Most systems have one list of columns for a course, and some have one for each link.
    grades = next((link.grades for link in own_links[::-1] if link.grades.columns_url), record.grades)
    if grades.columns_url and _may_read_columns(grades):
        linked = {Column(link.grades.column_url, "").key for link in record.links.values()}
        for column in client.columns(grades):
            if assignment in column.names and column.key not in linked:
                found[column.key] = grades, column

    if len(found) > 1:
        titles = " and ".join(repr(column.title) for _, column in found.values())
        raise UserError(
            f"The LMS has several columns for {assignment}: {titles}. Delete all but one of them there."
        )
    if not found and not (grades.columns_url and MAKE_COLUMNS in grades.scopes):
        raise UserError(
            f"We know no column for {assignment} in the LMS. Add a graded link to it there, and open that "
            "once. The LMS's administrator must allow the grade service."
        )
    grades, column = next(iter(found.values()), (grades, Column("", assignment)))
    if POST_SCORES not in grades.scopes:
        raise UserError(
            "The LMS does not let us post scores. Once its administrator allows that, open the link again."
        )
    return grades, column


def remember_column(course: CourseFolder, assignment: str, grades: GradeService, column: Column) -> None:
    """Keep a column that no launch has named, so that it stays the assignment's after a renaming."""
    with editing_course(course) as record:
        if all(Column(link.grades.column_url, "").key != column.key for link in record.links.values()):
            own_grades = replace(grades, column_url=column.url)
            record.links[column.key] = AssignmentLink(assignment, assignment, column.title, own_grades)


def _column_of(link: AssignmentLink, client: LtiClient) -> Column | None:
    if not link.grades.column_url:
        return None
    if not _may_read_columns(link.grades):
        return Column(link.grades.column_url, link.title or link.assignment)
    column = client.column(link.grades)
    return column and column._replace(url=link.grades.column_url)


def _may_read_columns(grades: GradeService) -> bool:
    return READ_COLUMNS in grades.scopes or MAKE_COLUMNS in grades.scopes
