"""`publish`: grades and feedback pages, straight into Canvas."""

from collections.abc import Collection

from autograder.course import CourseFolder
from autograder.errors import Unreachable, UserError
from autograder.grading.class_list import ClassList
from autograder.grading.saving import refresh
from autograder.intake.arrival import read_receipt
from autograder.listener import Listener
from autograder.lms.attempts import AttemptStore
from autograder.lms.canvas_api.changes import Change, Pairing, Publication, plan_changes
from autograder.lms.canvas_api.client import CanvasClient
from autograder.lms.canvas_api.collecting import canvas_roster
from autograder.lms.canvas_api.records import CanvasSubmission
from autograder.lms.enrolment import senders_of
from autograder.lms.people import read_enrolment, write_enrolment
from autograder.lms.roster import Field
from autograder.lms.roster_matching import match_class
from autograder.lms.sent import read_sent, write_sent
from autograder.model import Person, Standing, Status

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
        if client.assignment.grading_type not in ("points", "percent", "letter_grade", "gpa_scale"):
            raise UserError(
                f"{client.assignment.name!r} takes no points in Canvas. Display its grade as points."
            )
        submissions, enrolment = client.submissions(with_comments=True), read_enrolment(course, assignment)
        if (deducts := client.deducts_for_lateness(submissions)) != enrolment.lms_deducts:
            enrolment.lms_deducts = deducts
            write_enrolment(course, assignment, enrolment)
        with ClassList(course, assignment, listener, None) as students:
            students.back_up()
            result = _plan(students, client, submissions, [students.require(one) for one in overwrite])
            if yes:
                # Canvas may have changed while a person read the list.
                agreed = [one for one in result.changes if yes is True or one in yes.changes]
                _post(students, client, agreed, result)
            return result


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
        pairings.append(Pairing(standing, submission, _is_superseded(students, standing, submission)))
    ours = read_sent(course, assignment).grades
    plan_changes(result, assignment, pairings, ours, overwrite, not there.grade_group_students_individually)
    return result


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
    """Until a change is known to have arrived, both its old grade and its new one count as ours."""
    course, assignment, failures = students.course, students.assignment, 0
    sent = read_sent(course, assignment)
    sent.grades |= {str(change.user): [change.old, change.new] for change in changes}
    write_sent(course, assignment, sent)
    for done, change in enumerate(changes):
        students.listener.progress(f"Publishing {assignment}", done, len(changes))
        page = None
        if change.page:
            refresh(students, students.standing(change.student))
            page = change.page, course.feedback_page(assignment, change.student).read_bytes()
        try:
            client.post(change.user, change.new if change.new != change.old else None, page)
        except Unreachable as error:
            students.listener.message(f"{change.student}: {error}")
            if (failures := failures + 1) == _FAILURES_IN_A_ROW:
                break
        else:
            result.posted.append(change.student)
            sent.grades[str(change.user)], failures = [change.new], 0
            write_sent(course, assignment, sent)
    if changes:
        students.listener.progress(f"Publishing {assignment}", len(changes), len(changes))
