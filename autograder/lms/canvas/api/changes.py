"""What `publish` would change in Canvas, and what it holds back.

A student is held back if our score may still change, or if posting it would undo what someone did in Canvas.
Say that we posted 5, a teacher changed it to 6, and we now have 7. Then 6 is not among the grades that we
remember as ours, so it stays until staff give `--overwrite`.

Canvas gives one member's grade to their whole group. So a group is held back unless that would be right for
every member.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from autograder.files import digest
from autograder.lms.api import Change, Publication
from autograder.lms.canvas.api.records import CanvasAttempt, CanvasFile, CanvasSubmission
from autograder.lms.canvas.gradebook import EXCUSED, GRADE_INDIVIDUALLY
from autograder.lms.posting import NO_GRADE, ROUNDING, STILL_HAS_TIME, given_by_hand, why_not_final
from autograder.model import Standing, Status
from autograder.spreadsheets import format_points


@dataclass(frozen=True, eq=False)
class Pairing:
    """What we have of one student, beside what Canvas has."""

    standing: Standing
    submission: CanvasSubmission
    is_superseded: bool  # Canvas has a later attempt than the one that we graded
    has_time_left: bool  # An extension or slip days still run.
    render_page: Callable[[], str]

    @property
    def student(self) -> str:
        return self.standing.student

    @property
    def user(self) -> int:
        return self.submission.user_id

    @property
    def grade(self) -> str:
        """Our grade, as Canvas would show it: points, EX or nothing."""
        return EXCUSED if self.standing.status is Status.EXCUSED else format_points(self.standing.score)

    @property
    def changes_grade(self) -> bool:
        return bool(self.grade) and grades_differ(self.submission.grade, self.grade)

    @cached_property
    def graded_attempt(self) -> CanvasAttempt:
        """The attempt that we graded: the latest, unless our work has the time of an earlier one."""
        for attempt in self.submission.attempts:
            if attempt.submitted_at == self.standing.submitted_at:
                return attempt
        return self.submission

    def page_to_attach(self, assignment: str) -> str:
        """Name the feedback page's file, or return "" if Canvas has it already or the student is excused.

        The name holds a digest of the page itself, so any change that the student could read makes a new one.
        """
        if self.grade == EXCUSED:
            return ""
        prefix = f"{assignment}-feedback-"
        name = prefix + digest(self.render_page(), self.graded_attempt.attempt)[:8]
        last_page = self._last_comment_file(prefix)
        if last_page and last_page.display_name.startswith(name):
            return ""
        return f"{name}.html"

    def _last_comment_file(self, prefix: str) -> CanvasFile | None:
        files = []
        for comment in self.submission.submission_comments:
            files += [file for file in comment.attachments if file.display_name.startswith(prefix)]
        return max(files, key=lambda file: file.id, default=None)


def plan_changes(
    publication: Publication,
    assignment: str,
    pairings: list[Pairing],
    posted_grades: Mapping[str, list[str]],
    overwrite: Collection[str],
    groups: list[list[int]],
) -> None:
    """Enter each student in `publication` as a change, as unchanged or as held back.

    `posted_grades` has, by user id, the grades that are ours to replace. Each of `groups` shares one grade.
    """
    holds = {}
    for pairing in pairings:
        replaceable = posted_grades.get(str(pairing.user), [NO_GRADE])
        reason = _why_hold(pairing, replaceable, may_overwrite=pairing.student in overwrite)
        if reason:
            holds[pairing] = reason
            if not _why_hold(pairing, replaceable, may_overwrite=True):
                publication.overwritable.append(pairing.student)
    teammates = _check_groups(pairings, groups, holds)

    # An excusal goes first, since Canvas then keeps the group's grade from that member.
    for pairing in sorted(pairings, key=lambda pairing: pairing.grade != EXCUSED):
        if pairing in holds:
            publication.held[pairing.student] = holds[pairing]
        elif pairing.grade:
            change = _change(pairing, assignment, teammates.get(pairing.user, ()))
            if change:
                publication.changes.append(change)
            else:
                publication.unchanged.append(pairing.student)


def grades_differ(grade: str, other: str) -> bool:
    """Whether two grades, each points, EX or nothing, differ by more than Canvas's rounding."""
    try:
        return abs(float(grade) - float(other)) > ROUNDING
    except ValueError:
        return grade != other


def _change(pairing: Pairing, assignment: str, teammates: tuple[int, ...]) -> Change | None:
    page = pairing.page_to_attach(assignment)
    if not (page or pairing.changes_grade):
        return None
    old = pairing.submission.grade
    return Change(
        student=pairing.student,
        name=pairing.standing.person.name,
        user=str(pairing.user),
        old=old,
        new=pairing.grade if pairing.changes_grade else old,
        page=page,
        attempt=pairing.graded_attempt.attempt,
        teammates=teammates,
    )


def _why_hold(pairing: Pairing, replaceable: list[str], may_overwrite: bool) -> str:
    """Say why one student's grade must not be posted, or return "" if nothing speaks against it."""
    standing = pairing.standing
    submission = pairing.submission
    is_excused_here = standing.status is Status.EXCUSED
    if submission.excused and is_excused_here:
        return ""
    if submission.excused and EXCUSED not in replaceable:
        return "Canvas has them as excused. Collect again to record that." if pairing.grade else ""

    if not is_excused_here:
        if pairing.is_superseded:
            return "Canvas has an attempt that is not collected."
        if standing.score is None or standing.unfinished:
            return why_not_final(standing)
        if pairing.has_time_left:
            return STILL_HAS_TIME

    was_given_by_hand = all(grades_differ(submission.grade, ours) for ours in (pairing.grade, *replaceable))
    if was_given_by_hand and not (may_overwrite or submission.is_graded_as_missing):
        return given_by_hand(pairing.student, "Canvas", submission.grade, pairing.grade)
    return ""


def _check_groups(
    pairings: list[Pairing], groups: list[list[int]], holds: dict[Pairing, str]
) -> dict[int, tuple[int, ...]]:
    """Add to `holds` the members whose grade must not spread. Return, by user, whom their grade reaches."""
    by_user = {pairing.user: pairing for pairing in pairings}
    teammates = {}
    for users in groups:
        unlisted = [user for user in users if user not in by_user]
        listed = [by_user[user] for user in users if user in by_user]
        members = [member for member in listed if not _ends_up_excused(member, is_held=member in holds)]
        reason = _why_hold_group(members, unlisted, holds)
        for member in members:
            if reason and member.changes_grade:
                holds.setdefault(member, reason)
            teammates[member.user] = tuple(other.user for other in members if other.user != member.user)
    return teammates


def _ends_up_excused(pairing: Pairing, is_held: bool) -> bool:
    """Whether Canvas will have the student as excused once the changes are posted."""
    if is_held or not pairing.grade:
        return bool(pairing.submission.excused)
    return pairing.grade == EXCUSED


def _why_hold_group(members: list[Pairing], unlisted: list[int], holds: Mapping[Pairing, str]) -> str:
    """Say why one grade for all these members would be wrong, or return "" if it would be right."""
    held = [member.student for member in members if member in holds]
    if held:
        return f"Canvas would give the same grade to {', '.join(held)}."
    if unlisted:
        return (
            f"Canvas would give the same grade to user {', '.join(map(str, unlisted))}, who is in the group "
            f"but not on its class list. {GRADE_INDIVIDUALLY}, or take them out of the group."
        )
    without_work = [member.student for member in members if not member.grade]
    if without_work:
        return (
            f"Canvas would give the same grade to {', '.join(without_work)}, who is in the group now but has "
            f"no work here. {GRADE_INDIVIDUALLY}, or give `collect` a list of groups that has them."
        )
    if len({member.grade for member in members}) > 1:
        return f"the members' scores differ, and Canvas gives a group one grade. {GRADE_INDIVIDUALLY}."
    return ""
