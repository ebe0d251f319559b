"""What `publish` would change in Canvas, and what it holds back."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from autograder.files import digest
from autograder.lms.canvas import INDIVIDUALLY
from autograder.lms.canvas_api.records import CanvasAttempt, CanvasSubmission
from autograder.model import Standing, Status
from autograder.spreadsheets import points


@dataclass(frozen=True)
class Change:
    student: str
    name: str
    user: int  # Canvas's id
    old: str  # points, EX or nothing
    new: str
    page: str  # the name of the file to attach, unless Canvas has it
    attempt: int | None  # the one that was graded
    teammates: tuple[int, ...]  # the other users to whom Canvas will give the grade

    def __str__(self) -> str:
        grade = f"{self.new} stays" if self.old == self.new else f"{self.old or 'no grade'} -> {self.new}"
        return f"{self.student} ({self.name}): {grade}{', with feedback' * bool(self.page)}"


@dataclass
class Publication:
    title: str  # the assignment's, in Canvas
    changes: list[Change] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    held: dict[str, str] = field(default_factory=dict)  # why, by student
    warnings: list[str] = field(default_factory=list)
    posted: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts = f"{len(self.changes)} to post, {len(self.unchanged)} up to date, {len(self.held)} held back"
        lines = [*map(str, self.changes), *(f"{one} is held back: {why}" for one, why in self.held.items())]
        warnings = (f"Warning: {warning}" for warning in self.warnings)
        return "\n".join(
            [*(f"  {line}" for line in lines), *warnings, f"{self.title!r} in Canvas: {counts}."]
        )

    __repr__ = __str__

    @property
    def outcome(self) -> str:
        again = " Run `publish` again for the rest." if len(self.posted) < len(self.changes) else ""
        return f"Posted {len(self.posted)} of {len(self.changes)}.{again}"


@dataclass(frozen=True, eq=False)
class Pairing:
    """What we have of one student, beside what Canvas has."""

    standing: Standing
    submission: CanvasSubmission
    is_superseded: bool  # Canvas has a later attempt
    render_page: Callable[[], str]

    @property
    def grade(self) -> str:
        return "EX" if self.standing.status is Status.EXCUSED else points(self.standing.score)

    @property
    def changes_grade(self) -> bool:
        return bool(self.grade) and grades_differ(self.submission.grade, self.grade)

    @cached_property
    def graded_attempt(self) -> CanvasAttempt:
        """The latest, unless the time of our work is that of an earlier one."""
        when = self.standing.submitted_at
        return next((one for one in self.submission.attempts if one.submitted_at == when), self.submission)

    def page_to_attach(self, assignment: str) -> str:
        """The page's name, or nothing if Canvas has it.

        The name holds a digest of the page itself, so any change that the student could read makes a new one.
        """
        if self.grade == "EX":
            return ""
        stem = f"{assignment}-feedback-"
        name = stem + digest(self.render_page(), self.graded_attempt.attempt)[:8]
        files = [file for comment in self.submission.submission_comments for file in comment.attachments]
        last = max((f for f in files if f.display_name.startswith(stem)), key=lambda f: f.id, default=None)
        return "" if last and last.display_name.startswith(name) else f"{name}.html"


def plan_changes(
    result: Publication,
    assignment: str,
    pairings: list[Pairing],
    ours: Mapping[str, list[str]],
    overwrite: Collection[str],
    groups: list[list[int]],
) -> None:
    """`ours` has, by Canvas's user id, the grades that we may replace. Each of `groups` shares one grade."""
    holds = {one: why for one in pairings if (why := _hold(one, ours, one.standing.student in overwrite))}
    by_user = {one.submission.user_id: one for one in pairings}
    teammates: dict[int, tuple[int, ...]] = {}
    for users in groups:
        unlisted = [user for user in users if user not in by_user]
        listed = [by_user[user] for user in users if user in by_user]
        members = [one for one in listed if not _ends_up_excused(one, one in holds)]
        if why := _hold_group(members, unlisted, holds):
            holds = dict.fromkeys((one for one in members if one.changes_grade), why) | holds
        sharing = [one.submission.user_id for one in members]
        teammates |= {user: tuple(other for other in sharing if other != user) for user in sharing}
    # An excusal goes first, since Canvas then keeps the group's grade from that member.
    for one in sorted(pairings, key=lambda one: one.grade != "EX"):
        student, user, old = one.standing.student, one.submission.user_id, one.submission.grade
        if one in holds:
            result.held[student] = holds[one]
        elif one.grade and ((page := one.page_to_attach(assignment)) or one.changes_grade):
            change = Change(
                student=student,
                name=one.standing.person.name,
                user=user,
                old=old,
                new=one.grade if one.changes_grade else old,
                page=page,
                attempt=one.graded_attempt.attempt,
                teammates=teammates.get(user, ()),
            )
            result.changes.append(change)
        elif one.grade:
            result.unchanged.append(student)


def _ends_up_excused(pairing: Pairing, is_held: bool) -> bool:
    """In Canvas, once the changes are posted."""
    if is_held or not pairing.grade:
        return bool(pairing.submission.excused)
    return pairing.grade == "EX"


def _hold(pairing: Pairing, ours: Mapping[str, list[str]], may_overwrite: bool) -> str:
    standing, there = pairing.standing, pairing.submission
    if standing.status is Status.EXCUSED and there.excused:
        return ""
    replaceable = ours.get(str(there.user_id), [""])
    if there.excused and "EX" not in replaceable:
        return "Canvas has them as excused. Collect again to record that." if pairing.grade else ""
    if standing.status is not Status.EXCUSED:
        if pairing.is_superseded:
            return "Canvas has an attempt that is not collected."
        if standing.score is None:
            return "" if standing.status is Status.MISSING else f"the work is {standing.status}."
        if standing.unfinished:
            return f"the work {standing.unfinished}."
    is_by_hand = all(grades_differ(there.grade, known) for known in (pairing.grade, *replaceable))
    if is_by_hand and not (may_overwrite or there.is_graded_as_missing):
        return (
            f"someone gave {there.grade or 'no grade'} in Canvas, where we have {pairing.grade}. "
            f"--overwrite {standing.student} replaces it."
        )
    return ""


def _hold_group(members: list[Pairing], unlisted: list[int], holds: Mapping[Pairing, str]) -> str:
    """A grade for one member becomes every member's."""
    if held := [one.standing.student for one in members if one in holds]:
        return f"Canvas would give the same grade to {', '.join(held)}."
    if unlisted:
        return (
            f"Canvas would give the same grade to user {', '.join(map(str, unlisted))}, who is in the group "
            f"but not on its class list. {INDIVIDUALLY}, or take them out of the group."
        )
    if without_work := [one.standing.student for one in members if not one.grade]:
        return (
            f"Canvas would give the same grade to {', '.join(without_work)}, who is in the group now but has "
            f"no work here. {INDIVIDUALLY}, or give `collect` a list of groups that has them."
        )
    if len({one.grade for one in members}) > 1:
        return f"the members' scores differ, and Canvas gives a group one grade. {INDIVIDUALLY}."
    return ""


def grades_differ(one: str, other: str) -> bool:
    """Canvas may round."""
    try:
        return abs(float(one) - float(other)) > 0.005
    except ValueError:
        return one != other
