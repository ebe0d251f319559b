"""As much of Canvas's answers as we use. The fields have Canvas's own names."""

from dataclasses import dataclass, field
from datetime import datetime

from autograder.errors import UserError
from autograder.lms.canvas.gradebook import EXCUSED
from autograder.roster.parsing import parse_roster
from autograder.roster.roster_file import RosterFile
from autograder.spreadsheets import format_points


@dataclass(frozen=True)
class CanvasAssignment:
    """An assignment's settings."""

    id: int
    name: str = ""
    due_at: datetime | None = None  # before any override
    points_possible: float | None = None
    grading_type: str = "points"
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = False
    moderated_grading: bool | None = False
    grades_published: bool | None = True

    @property
    def grades_by_group(self) -> bool:
        """Whether a grade for one student goes to their whole group."""
        return bool(self.group_category_id) and not self.grade_group_students_individually


@dataclass(frozen=True)
class CanvasFile:
    """An attachment of an attempt or of a comment. Ids grow with time."""

    id: int
    display_name: str = ""
    size: int = 0
    url: str = ""  # holds a key to the file, so it must reach no message


@dataclass(frozen=True)
class CanvasUser:
    """A student's names and ids. Which of the ids are given depends on the token's rights."""

    name: str = ""
    sortable_name: str = ""
    sis_user_id: str | None = None
    login_id: str | None = None
    email: str | None = None


@dataclass(frozen=True)
class CanvasGroup:
    """A submission's group. Both fields are None for a student who is in none."""

    id: int | None = None
    name: str | None = None


@dataclass(frozen=True)
class CanvasComment:
    """A comment on a submission, which is how a feedback page reaches the student."""

    attachments: list[CanvasFile] = field(default_factory=list)


@dataclass(frozen=True)
class CanvasAttempt:
    """What a student handed in at one time."""

    attempt: int | None = None  # counted from 1, for each student alone
    attachments: list[CanvasFile] = field(default_factory=list)
    submitted_at: datetime | None = None
    late: bool = False

    @property
    def file_ids(self) -> tuple[int, ...]:
        """The attachments' ids, which are the same for all who were in the group when it handed in."""
        return tuple(sorted(file.id for file in self.attachments))


@dataclass(frozen=True, kw_only=True)
class CanvasSubmission(CanvasAttempt):
    """A student's latest attempt, with their grade. Every student has one, even without an attempt."""

    user_id: int
    user: CanvasUser = CanvasUser()
    group: CanvasGroup | None = None  # as of the last hand-in, grade or comment
    submission_history: list[CanvasAttempt] = field(default_factory=list)
    cached_due_date: datetime | None = None  # this student's
    late_policy_status: str | None = None  # as staff set it by hand
    points_deducted: float | None = None
    excused: bool | None = None
    score: float | None = None
    entered_score: float | None = None  # before Canvas's late policy
    grader_id: int | None = None
    grade_matches_current_submission: bool = True
    submission_comments: list[CanvasComment] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.user.sortable_name or self.user.name

    @property
    def attempts(self) -> list[CanvasAttempt]:
        """All of the student's attempts, the latest first."""
        earlier = [past for past in self.submission_history if 0 < _number(past) < _number(self)]
        return [self, *sorted(earlier, key=_number, reverse=True)]

    @property
    def grade(self) -> str:
        """The grade as it was entered: points, EX or nothing."""
        if self.excused:
            return EXCUSED
        return format_points(self.score if self.entered_score is None else self.entered_score)

    @property
    def is_graded_as_missing(self) -> bool:
        """Whether the grade is what Canvas's own policy for missing work gave, before the work came."""
        return self.grader_id is None and not self.grade_matches_current_submission and not self.excused

    def own_due_date(self, assignment: CanvasAssignment) -> datetime | None:
        """Say until when Canvas takes this student's work as on time, if it tells.

        Where staff have waived lateness, or lifted the student's due date, that is when the work came.
        """
        is_waived = self.late_policy_status in ("none", "extended")
        has_date_lifted = assignment.due_at and not self.cached_due_date and not self.late
        dates = [self.cached_due_date]
        if is_waived or has_date_lifted:
            dates.append(self.submitted_at)
        return max(filter(None, dates), default=None)


def as_roster(title: str, assignment: CanvasAssignment, submissions: list[CanvasSubmission]) -> RosterFile:
    """Make the gradebook that Canvas would export, with `title` over the assignment's column."""
    if not submissions:
        raise UserError(f"Canvas lists no student for {assignment.name!r}. Is it published?")
    table = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Email", "Section", f"{title} ({assignment.id})"],
        ["Points Possible", "", "", "", "", "", format_points(assignment.points_possible)],
    ]
    for submission in submissions:
        user = submission.user
        name = " ".join(submission.name.split())
        other_ids = [user.sis_user_id or "", user.login_id or "", user.email or ""]
        table.append([name, str(submission.user_id), *other_ids, "", submission.grade])
    return parse_roster("in Canvas", table)


def own_due_dates(assignment: CanvasAssignment, submissions: list[CanvasSubmission]) -> dict[str, datetime]:
    """Gather each student's `own_due_date`, by user id."""
    dates = {}
    for submission in submissions:
        date = submission.own_due_date(assignment)
        if date:
            dates[str(submission.user_id)] = date
    return dates


def _number(attempt: CanvasAttempt) -> int:
    return attempt.attempt or 0
