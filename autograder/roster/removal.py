"""Taking a student out of what `collect` remembers of an assignment."""

import copy
from collections.abc import Collection
from dataclasses import fields, replace

from autograder.course import CourseFolder
from autograder.roster.accounts import Sources
from autograder.roster.class_record import ClassRecord, Group
from autograder.roster.class_roster import build_roster
from autograder.roster.groups import parse_group_list
from autograder.roster.roster_file import RosterFile, Row
from autograder.spreadsheets import Table


def record_without(
    course: CourseFolder, assignment: str, record: ClassRecord, student: str, sources: Sources
) -> ClassRecord:
    """Make a copy of `record` that holds nothing of the student.

    Their rows leave the stored roster and list of groups too, or they would come back as missing.
    """
    roster_file = record.stored_roster()
    accounts = record.accounts_of([*record.senders, *course.submitters(assignment)])
    roster = build_roster(
        course, assignment, roster_file, accounts, record.group_list, sources, record.site_ids
    )

    rest = _without_id(record, student)
    rest.groups = _groups_without(record.groups, student)
    row = roster.rows.get(student)
    if roster_file and row:
        repeats = [
            other for other in roster_file.repeats if (other.ids, other.person) == (row.ids, row.person)
        ]
        rest.roster = _table_without(roster_file, [row, *repeats])
    if record.group_list:
        group_list = parse_group_list(record.group_list)
        rows = [row for row in group_list.rows_with_repeats if roster.find(row) == [student]]
        rest.group_list = _table_without(group_list, rows)
    return rest


def _without_id(record: ClassRecord, student: str) -> ClassRecord:
    """Copy the record, and take the folder id out of every dict and list, so that no new field is missed."""
    rest = replace(record)
    for field in fields(rest):
        value = copy.copy(getattr(rest, field.name))
        if isinstance(value, dict):
            value.pop(student, None)
        elif isinstance(value, list):
            value = [item for item in value if item != student]
        setattr(rest, field.name, value)
    return rest


def _groups_without(groups: list[Group], student: str) -> list[Group]:
    rest = []
    for group in groups:
        members = tuple(member for member in group.members if member != student)
        if members:
            rest.append(replace(group, members=members))
    return rest


def _table_without(roster_file: RosterFile, rows: Collection[Row]) -> Table:
    """Return the file's cells less these rows, or none if no student is left: that could not be parsed."""
    if all(row in rows for row in roster_file.rows):
        return []
    lines = {row.line for row in rows}
    return [cells for line, cells in enumerate(roster_file.table, start=1) if line not in lines]
