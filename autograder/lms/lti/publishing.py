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
from autograder.lms.lti.client import LtiClient, Score
from autograder.lms.lti.scores import ColumnScores
from autograder.lms.lti.store import confirmed_settings, read_course
from autograder.lms.posting import (
    NO_GRADE,
    ROUNDING,
    STILL_HAS_TIME,
    agreed_changes,
    given_by_hand,
    post_in_order,
    why_not_final,
)
from autograder.lms.site.site_class import SiteClass
from autograder.model import Standing, Status
from autograder.notes import listed
from autograder.spreadsheets import format_points

_SYSTEM = "the LMS"
_COMMENT = "Open the assignment here to sign in, and then read your feedback:"


def publish_by_lti(
    course: CourseFolder, open_class: OpenClass, yes: bool | Publication, overwrite: Collection[str]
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
        self._scores = ColumnScores(course, assignment, client)
        self._standings = {standing.student: standing for standing in students.standings()}

        self._matched = students_by_user(course)
        folder_ids = SiteClass(course, assignment).folder_ids
        self._users = {
            folder_ids[one.id]: user for user, one in self._matched.items() if one.id in folder_ids
        }
        # It has no token, since others in the LMS can read a comment.
        self._feedback_url = f"{read_course(course).site_address}/my/a/{quote(assignment)}/feedback"

    # Planning.

    def plan(self, enrolled: Collection[str] | None, overwrite: Collection[str]) -> Publication:
        """Enter each student with work as a change, as unchanged or as held back."""
        publication = Publication(self._scores.column.title, system=_SYSTEM)
        too_early = self._students.too_early_for_feedback()
        gone = []
        for student, standing in self._standings.items():
            if standing.status in (Status.MISSING, Status.EXCUSED):
                continue
            if student not in self._users:
                publication.held[student] = (
                    "no user of the LMS is known to be them. They can open the link there, or you can match "
                    "them on the site, under LMS."
                )
            elif enrolled is not None and self._users[student] not in enrolled:
                gone.append(standing.person.label)
            elif reason := why_not_final(standing):
                publication.held[student] = reason
            elif student in too_early:
                publication.held[student] = STILL_HAS_TIME
            else:
                self._compare(publication, standing, may_overwrite=student in overwrite)
        if gone:
            publication.warnings.append(
                f"No longer students in the LMS, so nothing is posted for: {listed(gone, 30)}."
            )
        publication.warnings += self._warnings_on_left_over() + self._warnings_on_column()
        publication.warnings += self._warnings_on_work(publication.changes)
        return publication

    def _compare(self, publication: Publication, standing: Standing, may_overwrite: bool) -> None:
        """Enter a student whose score is final, by what the LMS has."""
        student = standing.student
        user = self._users[student]
        score = self._score_of(student)
        shown = self._scores.shown.get(user)
        old = format_points(round(shown.points / shown.maximum * score.maximum, 2)) if shown else NO_GRADE
        new = format_points(score.points)
        if self._scores.is_up_to_date(user, score):
            publication.unchanged.append(student)
        elif self._scores.may_post(user, score) or may_overwrite:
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

    def _warnings_on_left_over(self) -> list[str]:
        """Name the scores in the LMS that no work here stands behind. Only a teacher can take them out."""
        statuses = {
            user: self._standings[one].status for one, user in self._users.items() if one in self._standings
        }
        with_ours = self._scores.users_with_our_score()
        warnings = []
        for user in sorted({*with_ours, *self._scores.shown}):
            status = statuses.get(user, Status.MISSING)
            # A teacher may well give missing work a 0 there.
            if status is Status.EXCUSED or (status is Status.MISSING and user in with_ours):
                who = self._matched[user].person.label if user in self._matched else f"The LMS's user {user}"
                warnings.append(f"{who} is {status} here, but has a score in the LMS. Change that there.")
        return warnings

    def _warnings_on_column(self) -> list[str]:
        ours, theirs = self._students.max_score, self._scores.column.maximum
        warnings = []
        if not self._scores.column.url:
            warnings.append("The LMS has no column for this assignment yet, so posting makes one.")
        if theirs is not None and abs(theirs - ours) > ROUNDING:
            warnings.append(
                f"The LMS's maximum is {theirs:g}, and ours {ours:g}. It scales each score to its own. All "
                "figures here are out of ours."
            )
        if not self._scores.can_read:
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
        excused = [one.person.label for one in self._standings.values() if one.status is Status.EXCUSED]
        warnings = []
        if changes and excused:
            warnings.append(
                f"Nothing is sent for excused work, so excuse these in the LMS: {listed(excused, 30)}."
            )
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
        self._scores.make_if_lacking(self._students.max_score)
        posted = post_in_order(self._students, changes, self._post)
        users = self._scores.not_shown({self._users[student]: self._score_of(student) for student in posted})
        lost = [student for student in posted if self._users[student] in users]
        if lost:
            text = f"The LMS took the scores of {listed(lost, 30)}, but does not show them. Look there."
            self._students.listener.message(as_warning(text))
        return [student for student in posted if student not in lost]

    def _post(self, change: Change) -> str:
        """Post one change. LTI's reply tells of nothing unplanned, so there is nothing to say."""
        student = change.student
        self._students.open_feedback(student)  # first, so that the comment never leads to a closed page
        came = self._standings[student].submitted_at
        self._scores.post(change.user, self._score_of(student), f"{_COMMENT} {change.page}", came)
        return ""
