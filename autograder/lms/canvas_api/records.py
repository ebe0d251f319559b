"""As much of Canvas's answers as we use, under Canvas's names."""

from dataclasses import dataclass, field
from datetime import datetime

from autograder.spreadsheets import Table, points


@dataclass(frozen=True)
class CanvasAssignment:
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
    id: int
    display_name: str = ""
    size: int = 0
    url: str = ""


@dataclass(frozen=True)
class CanvasUser:
    name: str = ""
    sortable_name: str = ""
    sis_user_id: str | None = None
    login_id: str | None = None
    email: str | None = None


@dataclass(frozen=True)
class CanvasGroup:
    id: int | None = None
    name: str | None = None


@dataclass(frozen=True)
class CanvasComment:
    attachments: list[CanvasFile] = field(default_factory=list)


@dataclass(frozen=True)
class CanvasAttempt:
    attempt: int | None = None  # counted from 1, for each student alone
    attachments: list[CanvasFile] = field(default_factory=list)
    submitted_at: datetime | None = None
    late: bool = False

    @property
    def file_ids(self) -> tuple[int, ...]:
        """They are the same for all who were in the group when it handed in."""
        return tuple(sorted(file.id for file in self.attachments))


@dataclass(frozen=True, kw_only=True)
class CanvasSubmission(CanvasAttempt):
    """A student's latest attempt, with their grade."""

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
        """The latest first."""
        earlier = [one for one in self.submission_history if 0 < (one.attempt or 0) < (self.attempt or 0)]
        return [self, *sorted(earlier, key=lambda one: one.attempt or 0, reverse=True)]

    def own_due_date(self, assignment: CanvasAssignment) -> datetime | None:
        """Until when Canvas takes this student's work as on time, if it says."""
        is_waived = self.late_policy_status in ("none", "extended")
        has_date_lifted = assignment.due_at and not self.cached_due_date and not self.late
        dates = [self.cached_due_date, self.submitted_at if is_waived or has_date_lifted else None]
        return max(filter(None, dates), default=None)

    @property
    def grade(self) -> str:
        """As it was entered: points, EX or nothing."""
        return (
            "EX" if self.excused else points(self.score if self.entered_score is None else self.entered_score)
        )

    @property
    def is_graded_as_missing(self) -> bool:
        """By Canvas's own policy, before the work came."""
        return self.grader_id is None and not self.grade_matches_current_submission and not self.excused


def gradebook_of(title: str, assignment: CanvasAssignment, submissions: list[CanvasSubmission]) -> Table:
    """As Canvas would export it."""
    titles = [
        "Student",
        "ID",
        "SIS User ID",
        "SIS Login ID",
        "Email",
        "Section",
        f"{title} ({assignment.id})",
    ]
    rows = [titles, ["Points Possible", *[""] * 5, points(assignment.points_possible)]]
    for one in submissions:
        ids = (str(one.user_id), one.user.sis_user_id, one.user.login_id, one.user.email)
        rows.append([" ".join(one.name.split()), *(key or "" for key in ids), "", one.grade])
    return rows
