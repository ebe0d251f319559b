"""Taking a student out of what `collect` and `publish` remember of an assignment."""

import copy
from collections.abc import Collection
from dataclasses import fields, replace

from autograder.course import CourseFolder
from autograder.lms.roll import remembered_roster, take_roll
from autograder.lms.sent import read_sent, write_sent
from autograder.roster.enrolment import Enrolment
from autograder.roster.folder_ids import senders_of
from autograder.roster.roster_file import RosterFile, Row, parse_roster
from autograder.spreadsheets import Table


def enrolment_without(course: CourseFolder, assignment: str, enrolment: Enrolment, student: str) -> Enrolment:
    """Their rows leave the remembered roster and list of groups too, or they would come back as missing."""
    roster = remembered_roster(enrolment)
    senders = senders_of(enrolment, [*enrolment.senders, *course.submitters(assignment)])
    roll = take_roll(course, assignment, roster, senders, enrolment.group_list)
    rest = replace(enrolment)
    for field in fields(rest):  # each table and each list of ids is by folder id
        values = copy.copy(getattr(rest, field.name))
        if isinstance(values, dict):
            values.pop(student, None)
        elif isinstance(values, list):
            values = [value for value in values if value != student]
        setattr(rest, field.name, values)

    groups = (replace(one, members=tuple(m for m in one.members if m != student)) for one in enrolment.groups)
    rest.groups = [group for group in groups if group.members]
    if roster and (own := roll.rows.get(student)):
        repeats = [row for row in roster.repeats if (row.ids, row.person) == (own.ids, own.person)]
        rest.roster = _table_without(roster, [own, *repeats])
    if enrolment.group_list:
        group_list = parse_roster("The list of groups", enrolment.group_list)
        rows = [
            row for row in (*group_list.rows, *group_list.repeats) if roll.directory.find(row) == [student]
        ]
        rest.group_list = _table_without(group_list, rows)
    return rest


def _table_without(roster: RosterFile, rows: Collection[Row]) -> Table:
    if all(row in rows for row in roster.rows):
        return []
    lines = {row.line for row in rows}
    return [cells for line, cells in enumerate(roster.table, start=1) if line not in lines]


def forget_sent_grades(course: CourseFolder, assignment: str, enrolment: Enrolment, student: str) -> None:
    sent = read_sent(course, assignment)
    if sent.grades.pop(senders_of(enrolment, [student])[student].key, None) is not None:
        write_sent(course, assignment, sent)
