"""`publish`: scores into the LMS's gradebook, each with a comment that links to the feedback on our site.

Each run reads the gradebook anew and plans from what is there, so one that was interrupted can be repeated.
A student is held back if our score may still change, or if posting it would undo what someone did in the LMS.
"""

from collections.abc import Collection
from urllib.parse import quote

from autograder.course import CourseFolder
from autograder.errors import Unreachable, UserError
from autograder.listener import as_warning
from autograder.lms.api import Change, GradedClass, OpenClass, Publication
from autograder.lms.lti.admission import students_by_user
from autograder.lms.lti.class_list import take_class_list
from autograder.lms.lti.client import READ_SCORES, LtiClient, Score
from autograder.lms.lti.columns import find_column, remember_column
from autograder.lms.lti.scores import as_text, in_our_points, shows
from autograder.lms.lti.store import confirmed_settings, read_course
from autograder.lms.posting import (
    NO_GRADE,
    ROUNDING,
    agreed_changes,
    given_by_hand,
    post_in_order,
    why_not_final,
)
from autograder.lms.sent import PostedScores, read_sent, write_sent
from autograder.lms.site.site_class import SiteClass
from autograder.model import Standing, Status
from autograder.notes import listed
from autograder.spreadsheets import format_points

_SYSTEM = "the LMS"


def publish_by_lti(
    course: CourseFolder,
    assignment: str,
    open_class: OpenClass,
    yes: bool | Publication,
    overwrite: Collection[str],
) -> Publication:
    """Plan the changes, and post those that `yes` agrees to. See `Api.publish`."""
    confirmed_settings(course)
    enrolled, warnings = _enrolled_users(course)
    with LtiClient(course) as client, open_class() as students:
        publisher = _Publisher(students, client)
        publication = publisher.plan(enrolled, [students.require(student) for student in overwrite])
        publication.warnings += warnings
        if changes := agreed_changes(publication, yes):
            publication.posted = publisher.post_all(changes)
        return publication


def _enrolled_users(course: CourseFolder) -> tuple[set[str] | None, list[str]]:
    """Take the class list. Return its students, or None if the LMS gives none, and any warnings."""
    enrolled = None
    warnings = []
    if read_course(course).members_url:
        try:
            enrolled = {member.id for member in take_class_list(course)}
        except Unreachable as error:
            warnings.append(f"{error} Only those who are known already can get a score.")
    if doubts := read_course(course).doubts_in_words():
        warnings.append(doubts)
    return enrolled, warnings


class _Publisher:
    """One assignment's class, beside its column in the LMS."""

    def __init__(self, students: GradedClass, client: LtiClient) -> None:
        course, assignment = students.course, students.assignment
        if students.max_score <= 0:
            raise UserError(
                f"{assignment} is worth no points, and an LMS takes a score only as a share of some."
            )
        self._students = students
        self._client = client
        self._grades, self._column = find_column(course, assignment, client)
        self._can_read = READ_SCORES in self._grades.scopes
        self._shown = client.scores(self._grades, self._column) if self._can_read and self._column.url else {}
        self._sent = read_sent(course, assignment)
        self._standings = {standing.student: standing for standing in students.standings()}

        self._site_ids = SiteClass(course, assignment).site_ids  # by folder id, as the next is
        users = {student.id: user for user, student in students_by_user(course).items()}
        self._users = {
            folder: users[site_id] for folder, site_id in self._site_ids.items() if site_id in users
        }
        # It has no token, since others in the LMS can read a comment.
        self._feedback_url = f"{read_course(course).site_address}/my/a/{quote(assignment)}/feedback"

    # Planning.

    def plan(self, enrolled: Collection[str] | None, overwrite: Collection[str]) -> Publication:
        """Enter each student with work as a change, as unchanged or as held back."""
        publication = Publication(self._column.title, system=_SYSTEM)
        too_early = self._students.too_early_for_feedback()
        gone = []
        for student, standing in self._standings.items():
            if standing.status in (Status.MISSING, Status.EXCUSED):
                publication.warnings += self._warnings_on_left_over(standing)
            elif student not in self._users:
                publication.held[student] = (
                    "no user of the LMS is known to be them. They can open the link there, or you can match "
                    "them on the site, under LMS."
                )
            elif enrolled is not None and self._users[student] not in enrolled:
                gone.append(standing.person.label)
            elif reason := why_not_final(standing):
                publication.held[student] = reason
            elif student in too_early:
                publication.held[student] = (
                    "their extension or slip days still run, and feedback would end them."
                )
            else:
                self._compare(publication, standing, may_overwrite=student in overwrite)
        if gone:
            publication.warnings.append(
                f"No longer students in the LMS, so nothing is posted for: {listed(gone, 30)}."
            )
        publication.warnings += self._warnings_on_column() + self._warnings_on_work(publication.changes)
        return publication

    def _compare(self, publication: Publication, standing: Standing, may_overwrite: bool) -> None:
        """Enter a student whose score is final, by what the LMS has."""
        student = standing.student
        user = self._users[student]
        score = as_text(self._score_of(student))
        shown = self._shown.get(user)
        ours = self._ours(student)
        arrived = [posted for posted in ours if shows(shown, posted)] if self._can_read else ours
        old = in_our_points(shown, self._students.max_score)
        new = format_points(standing.score)
        if arrived == [score]:
            publication.unchanged.append(student)
        elif arrived or shows(shown, score) or may_overwrite:
            publication.changes.append(
                Change(student, standing.person.name, user, old, new, self._feedback_url)
            )
        else:
            publication.held[student] = given_by_hand(student, _SYSTEM, old, new)
            publication.overwritable.append(student)

    def _score_of(self, student: str) -> Score:
        points = self._standings[student].score
        assert points is not None
        return Score(points, self._students.max_score)

    def _ours(self, student: str) -> list[str]:
        """List the scores in a student's cell that we may replace."""
        posted = self._sent.scores.get(self._site_ids[student])
        is_same_cell = posted and (posted.column, posted.user) == (self._column.key, self._users[student])
        return posted.scores if posted and is_same_cell else [NO_GRADE]

    def _warnings_on_left_over(self, standing: Standing) -> list[str]:
        """LTI cannot excuse, so a score that the LMS has for excused work stays until a teacher acts."""
        student = standing.student
        if student not in self._users:
            return []
        shown = self._shown.get(self._users[student])
        was_posted = self._ours(student) != [NO_GRADE]
        has_score = bool(shown) if self._can_read else was_posted
        if not (has_score and (was_posted or standing.status is Status.EXCUSED)):
            return []
        return [
            f"{standing.person.label} is {standing.status} here, but has a score in the LMS. Change that "
            "there."
        ]

    def _warnings_on_column(self) -> list[str]:
        ours, theirs = self._students.max_score, self._column.maximum
        warnings = []
        if not self._column.url:
            warnings.append("The LMS has no column for this assignment yet, so posting makes one.")
        if theirs is not None and abs(theirs - ours) > ROUNDING:
            warnings.append(
                f"The LMS's maximum is {theirs:g}, and ours {ours:g}. It scales each score to its own."
            )
        if not self._can_read:
            warnings.append(
                "The LMS does not let us read its grades, so posting replaces any that were given there."
            )
        return warnings

    def _warnings_on_work(self, changes: list[Change]) -> list[str]:
        students = self._students
        standings = [self._standings[change.student] for change in changes]
        due = students.course.settings.due_of(students.assignment)
        late = [one.student for one in standings if due and one.submitted_at and one.submitted_at > due]
        above = [one.student for one in standings if (one.score or 0) > students.max_score]
        warnings = []
        if changes and students.is_before_due:
            warnings.append(
                f"{students.assignment} is not due yet, but new attempts of these students will not count."
            )
        if late:
            warnings.append(
                f"Work came after the class's due date from {listed(late, 30)}. Our scores have our late "
                "penalty in them, so see that the LMS deducts none of its own."
            )
        if above:
            warnings.append(f"Above the maximum, to which some systems cut a score: {listed(above, 30)}.")
        return warnings

    # Posting.

    def post_all(self, changes: list[Change]) -> list[str]:
        """Post the changes, and return the students whose score the LMS then shows."""
        students = self._students
        if not self._column.url:
            self._column = self._client.make_column(self._grades, students.assignment, students.max_score)
        remember_column(students.course, students.assignment, self._grades, self._column)
        posted = post_in_order(students, changes, self._post)
        if not (posted and self._can_read):
            return posted

        # An LMS may take a score and keep another, as Moodle does with one that a teacher has overridden.
        shown = self._client.scores(self._grades, self._column)
        lost = [one for one in posted if not shows(shown.get(self._users[one]), as_text(self._score_of(one)))]
        if lost:
            text = f"The LMS took the scores of {listed(lost, 30)}, but does not show them. Look there."
            students.listener.message(as_warning(text))
        return [student for student in posted if student not in lost]

    def _post(self, change: Change) -> str:
        student = change.student
        score = self._score_of(student)
        self._students.open_feedback(student)  # first, so that the comment never leads to a closed page
        # Until the score is known to have arrived, both the old and the new count as ours.
        self._record(student, sorted({*self._ours(student), as_text(score)}))
        comment = f"Your feedback: {change.page}"
        came = self._standings[student].submitted_at
        self._client.post(self._grades, self._column, change.user, score, comment, came)
        self._record(student, [as_text(score)])
        return ""

    def _record(self, student: str, scores: list[str]) -> None:
        self._sent.scores[self._site_ids[student]] = PostedScores(
            self._column.key, self._users[student], scores
        )
        write_sent(self._students.course, self._students.assignment, self._sent)
