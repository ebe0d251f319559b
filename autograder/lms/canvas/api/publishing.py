"""`publish`: grades and feedback pages, straight into Canvas.

Each run reads Canvas anew and plans from what is there, so one that was interrupted can simply be repeated.
Changes are posted one at a time, and posting stops as soon as Canvas does something that was not planned.
"""

import functools
from collections.abc import Collection
from dataclasses import replace

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.intake.arrival import read_receipt
from autograder.lms import systems
from autograder.lms.api import Change, GradedClass, OpenClass, Publication
from autograder.lms.attempts import AttemptStore
from autograder.lms.canvas.api.changes import Pairing, grades_differ, plan_changes
from autograder.lms.canvas.api.client import CanvasClient, Page
from autograder.lms.canvas.api.records import CanvasAssignment, CanvasSubmission, as_roster, own_due_dates
from autograder.lms.canvas.download import SOURCE
from autograder.lms.posting import NO_GRADE, ROUNDING, agreed_changes, post_in_order
from autograder.lms.records import read_class_record
from autograder.lms.sent import read_sent, write_sent
from autograder.model import Person, Standing, Status
from autograder.roster.class_record import write_class_record
from autograder.roster.matching import match_class
from autograder.roster.roster_file import Field

_GRADING_TYPES_WITH_POINTS = ("points", "percent", "letter_grade", "gpa_scale")


def publish_to_canvas(
    course: CourseFolder,
    assignment: str,
    open_class: OpenClass,
    yes: bool | Publication,
    overwrite: Collection[str],
) -> Publication:
    """Plan the changes, and post those that `yes` agrees to. See `Api.publish`."""
    with CanvasClient(course, assignment) as client:
        _require_points(client.assignment)
        submissions = client.submissions(with_comments=True)
        _follow_late_rules(course, assignment, client, submissions)
        with open_class() as students:
            overwritten = [students.require(student) for student in overwrite]
            publication = _plan(students, client, submissions, overwritten)
            post = functools.partial(_post, students, client)
            publication.posted = post_in_order(students, agreed_changes(publication, yes), post)
            return publication


def _require_points(assignment: CanvasAssignment) -> None:
    """Raise UserError unless Canvas will take points for this assignment."""
    if assignment.grading_type not in _GRADING_TYPES_WITH_POINTS:
        raise UserError(f"{assignment.name!r} takes no points in Canvas. Display its grade as points.")
    if assignment.moderated_grading and not assignment.grades_published:
        raise UserError(
            f"{assignment.name!r} is moderated in Canvas, which takes no grade from us until its grades are "
            "released. Release them on its Moderate page, or turn moderated grading off."
        )


def _follow_late_rules(
    course: CourseFolder, assignment: str, client: CanvasClient, submissions: list[CanvasSubmission]
) -> None:
    """Take over Canvas's late policy and each student's due date, which may have changed since `collect`."""
    record = read_class_record(course, assignment)
    accounts = record.accounts_of([*record.people, *course.submitters(assignment)])
    roster = as_roster(assignment, client.assignment, submissions)
    matching = match_class(course, assignment, roster, accounts, systems.all_sources())

    due_dates = own_due_dates(client.assignment, submissions)
    extensions = dict(record.extensions)
    doubts = dict(record.date_doubts)
    for student, row in matching.rows.items():
        extensions.pop(student, None)
        doubts.pop(student, None)
        if row.person.id in due_dates:
            extensions[student] = due_dates[row.person.id]
    deducts = client.deducts_for_lateness(submissions)
    updated = replace(record, extensions=extensions, date_doubts=doubts, lms_deducts=deducts)
    if updated != record:
        write_class_record(course, assignment, updated)


# Planning.


def _plan(
    students: GradedClass, client: CanvasClient, submissions: list[CanvasSubmission], overwrite: list[str]
) -> Publication:
    course = students.course
    assignment = students.assignment
    standings = {
        standing.student: standing
        for standing in students.standings()
        if standing.status is not Status.MISSING
    }
    roster = as_roster(assignment, client.assignment, submissions)
    accounts = students.class_record.accounts_of(standings)
    matching = match_class(course, assignment, roster, accounts, systems.all_sources())
    warnings = matching.warnings + _maximum_warnings(client.assignment, students.max_score)
    publication = Publication(client.assignment.name, warnings=warnings, system="Canvas")

    standing_by_user = {}
    for student, row in matching.rows.items():
        for user in row.keys(Field.ID):
            standing_by_user[user] = standings[student]
    too_early = students.too_early_to_send()
    pairings = []
    for submission in submissions:
        user = str(submission.user_id)
        standing = standing_by_user.get(user) or Standing(Person(user), Status.MISSING, students.max_score)
        is_superseded = _is_superseded(students, standing, submission)
        has_time_left = standing.student in too_early
        render_page = functools.partial(students.render_page, standing)
        pairings.append(Pairing(standing, submission, is_superseded, has_time_left, render_page))

    posted_grades = read_sent(course, assignment).grades
    groups = client.present_groups() if client.assignment.grades_by_group else []
    plan_changes(publication, assignment, pairings, posted_grades, overwrite, groups)
    return publication


def _maximum_warnings(assignment: CanvasAssignment, max_score: float) -> list[str]:
    if assignment.points_possible is None or abs(assignment.points_possible - max_score) < ROUNDING:
        return []
    return [f"Canvas's maximum is {assignment.points_possible:g}, and ours {max_score:g}. Nothing is scaled."]


def _is_superseded(students: GradedClass, standing: Standing, submission: CanvasSubmission) -> bool:
    """Whether Canvas has an attempt that could count, and that `collect` has not seen."""
    if not submission.attachments:
        return False
    if standing.status is Status.MISSING:
        return True
    submitter = students.submitter(standing.student)
    if students.deadline(submitter).is_closed(submission.submitted_at):
        return False

    store = AttemptStore(students.course, students.assignment)
    receipt = read_receipt(store.current(submitter))
    latest_id = max(submission.file_ids)
    if receipt.source != SOURCE or latest_id <= receipt.rank:
        return False
    # It may have been collected, and an earlier one counts all the same.
    earlier_ranks = {read_receipt(folder).rank for folder in store.earlier_attempts(submitter)}
    return float(latest_id) not in earlier_ranks


# Posting.


def _post(students: GradedClass, client: CanvasClient, change: Change) -> str:
    """Post one change and record it. Say what Canvas did with it that was not in the plan, if anything."""
    course = students.course
    assignment = students.assignment
    page = None
    if change.page:
        page = Page(change.page, students.refreshed_page(change.student), change.attempt)
    grade = change.new if change.new != change.old else None
    own_user = int(change.user)
    users = (own_user, *change.teammates) if grade else (own_user,)

    # Until the change is known to have arrived, both the old grade and the new one count as ours.
    sent = read_sent(course, assignment)
    for user in users:
        ours = sent.grades.get(str(user), [NO_GRADE])
        sent.grades[str(user)] = sorted({*ours, change.new})
    write_sent(course, assignment, sent)

    reached = client.post(own_user, grade, page)
    sent.grades[change.user] = [change.new]
    for user in users:
        if user in reached:
            sent.grades[str(user)] = [reached[user]]
    write_sent(course, assignment, sent)
    return _unplanned_effect(change, reached)


def _unplanned_effect(change: Change, reached: dict[int, str]) -> str:
    """Say what Canvas did with a grade that was not in the plan, or return "" if it did nothing else."""
    others = sorted(reached.keys() - {int(change.user), *change.teammates})
    if others:
        return (
            f"Canvas also gave {change.new} to user {', '.join(map(str, others))}, as a member of the group. "
            "Its Gradebook History shows what they had."
        )
    stored = reached.get(int(change.user), change.new)
    if grades_differ(stored, change.new):
        return f"Canvas turned {change.new} into {stored}. Display the assignment's grade as points there."
    return ""
