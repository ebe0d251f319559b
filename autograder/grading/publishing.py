"""`publish`: grades and feedback pages, straight into Canvas."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from autograder.course import CourseFolder
from autograder.errors import Unreachable, UserError
from autograder.grading.class_list import ClassList
from autograder.grading.saving import refresh, work_for_page
from autograder.intake.arrival import read_receipt
from autograder.listener import Listener
from autograder.lms.attempts import AttemptStore
from autograder.lms.canvas_api.changes import Change, Pairing, Publication, grades_differ, plan_changes
from autograder.lms.canvas_api.client import CanvasClient, Page
from autograder.lms.canvas_api.collecting import canvas_roster
from autograder.lms.canvas_api.records import CanvasAssignment, CanvasSubmission
from autograder.lms.sent import read_sent, write_sent
from autograder.model import Person, Standing, Status
from autograder.roster.enrolment import read_enrolment, write_enrolment
from autograder.roster.folder_ids import senders_of
from autograder.roster.matching import match_class
from autograder.roster.roster_file import Field
from autograder.views.feedback import render_page

_FAILURES_IN_A_ROW = 5  # after which Canvas is taken to be down


def publish(
    course: CourseFolder,
    assignment: str,
    listener: Listener,
    yes: bool | Publication,
    overwrite: Collection[str],
) -> Publication:
    """The caller holds the course's lock."""
    with CanvasClient(course, assignment) as client:
        _require_points(client.assignment)
        submissions = client.submissions(with_comments=True)
        _follow_late_rules(course, assignment, client, submissions)
        with ClassList(course, assignment, listener, None) as students:
            students.back_up()
            result = _plan(students, client, submissions, [students.require(one) for one in overwrite])
            if yes:
                # Canvas may have changed while a person read the list.
                agreed = [one for one in result.changes if yes is True or one in yes.changes]
                _post(students, client, agreed, result)
            return result


def _require_points(there: CanvasAssignment) -> None:
    if there.grading_type not in ("points", "percent", "letter_grade", "gpa_scale"):
        raise UserError(f"{there.name!r} takes no points in Canvas. Display its grade as points.")
    if there.moderated_grading and not there.grades_published:
        raise UserError(
            f"{there.name!r} is moderated in Canvas, which takes no grade from us until its grades are "
            "released. Release them on its Moderate page, or turn moderated grading off."
        )


def _follow_late_rules(
    course: CourseFolder, assignment: str, client: CanvasClient, submissions: list[CanvasSubmission]
) -> None:
    """Take over Canvas's late policy and each student's due date, which may have changed since `collect`."""
    known = read_enrolment(course, assignment)
    senders = senders_of(known, [*known.people, *course.submitters(assignment)])
    matching = match_class(course, assignment, canvas_roster(assignment, client, submissions), senders)
    dates = {str(one.user_id): one.own_due_date(client.assignment) for one in submissions}
    extensions, doubts = dict(known.extensions), dict(known.date_doubts)
    for student, row in matching.rows.items():
        extensions.pop(student, None)
        doubts.pop(student, None)
        if date := dates.get(row.person.id):
            extensions[student] = date
    deducts = client.deducts_for_lateness(submissions)
    now = replace(known, extensions=extensions, date_doubts=doubts, lms_deducts=deducts)
    if now != known:
        write_enrolment(course, assignment, now)


def _plan(
    students: ClassList, client: CanvasClient, submissions: list[CanvasSubmission], overwrite: list[str]
) -> Publication:
    course, assignment, there = students.course, students.assignment, client.assignment
    standings = {s.student: s for s in students.standings() if s.status is not Status.MISSING}
    roster = canvas_roster(assignment, client, submissions)
    matching = match_class(course, assignment, roster, senders_of(students.enrolment, standings))
    result = Publication(there.name, warnings=matching.warnings)
    most = students.source.max_score
    if there.points_possible is not None and abs(there.points_possible - most) >= 0.005:
        result.warnings.append(
            f"Canvas's maximum is {there.points_possible:g}, and ours {most:g}. Nothing is scaled."
        )
    by_user = {
        key: standings[student] for student, row in matching.rows.items() for key in row.keys(Field.ID)
    }
    pairings = []
    for submission in submissions:
        user = str(submission.user_id)
        standing = by_user.get(user) or Standing(Person(user), Status.MISSING, most)
        is_superseded = _is_superseded(students, standing, submission)
        pairings.append(Pairing(standing, submission, is_superseded, partial(_page, students, standing)))
    ours = read_sent(course, assignment).grades
    groups = client.present_groups() if there.grades_by_group else []
    plan_changes(result, assignment, pairings, ours, overwrite, groups)
    return result


def _page(students: ClassList, standing: Standing) -> str:
    work = work_for_page(students, students.holder(standing.student))
    return render_page(students.course, students.assignment, standing, work)


def _is_superseded(students: ClassList, standing: Standing, there: CanvasSubmission) -> bool:
    if not there.attachments or standing.status is Status.MISSING:
        return bool(there.attachments)
    holder = students.holder(standing.student)
    if students.deadline(holder).is_closed(there.submitted_at):
        return False
    receipt = read_receipt(students.course.path("submitted", students.assignment, holder))
    is_newer = max(file.id for file in there.attachments) > receipt.rank
    return receipt.source == "canvas" and is_newer and not _is_kept(students, holder, there)


def _is_kept(students: ClassList, holder: str, there: CanvasSubmission) -> bool:
    """Whether that attempt was collected, and an earlier one counts."""
    folders = AttemptStore(students.course, students.assignment).earlier_attempts(holder)
    return float(max(file.id for file in there.attachments)) in {read_receipt(one).rank for one in folders}


def _post(students: ClassList, client: CanvasClient, changes: list[Change], result: Publication) -> None:
    listener, label, failures = students.listener, f"Publishing {students.assignment}", 0
    for done, change in enumerate(changes):
        listener.progress(label, done, len(changes))
        try:
            reached = _send(students, client, change)
        except Unreachable as error:
            listener.message(f"{change.student}: {error}")
            if (failures := failures + 1) == _FAILURES_IN_A_ROW:
                break
            continue
        if surprise := _surprise(change, reached):
            listener.message(f"{change.student}: {surprise} Nothing more was posted.")
            break
        result.posted.append(change.student)
        failures = 0
    if changes:
        listener.progress(label, len(changes), len(changes))


def _send(students: ClassList, client: CanvasClient, change: Change) -> dict[int, str]:
    """Post one change and record it. Returns the grade of each user whom it reached."""
    course, assignment, page = students.course, students.assignment, None
    if change.page:
        refresh(students, students.standing(change.student))
        data = course.feedback_page(assignment, change.student).read_bytes()
        page = Page(change.page, data, change.attempt)
    grade = change.new if change.new != change.old else None
    users = (change.user, *change.teammates) if grade else (change.user,)

    # Until the change is known to have arrived, both the old grade and the new one count as ours.
    sent = read_sent(course, assignment)
    for user in map(str, users):
        sent.grades[user] = sorted({*sent.grades.get(user, [""]), change.new})
    write_sent(course, assignment, sent)

    reached = client.post(change.user, grade, page)
    sent.grades[str(change.user)] = [change.new]
    sent.grades |= {str(user): [reached[user]] for user in users if user in reached}
    write_sent(course, assignment, sent)
    return reached


def _surprise(change: Change, reached: dict[int, str]) -> str:
    """What Canvas did with a grade that was not in the plan, if anything."""
    if others := sorted(reached.keys() - {change.user, *change.teammates}):
        return (
            f"Canvas also gave {change.new} to user {', '.join(map(str, others))}, as a member of the group. "
            "Its Gradebook History shows what they had."
        )
    if grades_differ(stored := reached.get(change.user, change.new), change.new):
        return f"Canvas turned {change.new} into {stored}. Display the assignment's grade as points there."
    return ""
