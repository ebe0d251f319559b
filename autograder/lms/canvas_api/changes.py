"""What `publish` would change in Canvas, and what it holds back."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from autograder.files import digest
from autograder.lms.canvas import INDIVIDUALLY
from autograder.lms.canvas_api.records import CanvasSubmission
from autograder.lms.tables import points
from autograder.model import Standing, Status


@dataclass(frozen=True)
class Change:
    student: str
    name: str
    user: int  # Canvas's id
    old: str  # points, EX or nothing
    new: str
    page: str  # the name of the file to attach, unless Canvas has it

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

    @property
    def grade(self) -> str:
        return "EX" if self.standing.status is Status.EXCUSED else points(self.standing.score)

    def page_to_attach(self, assignment: str) -> str:
        """Its name tells what it says, so Canvas itself shows whether it is there already."""
        standing, stem = self.standing, f"{assignment}-feedback-"
        told = [(q.key, q.score, q.message, q.comment) for q in standing.questions]
        told += [(note.code, None, note.text, "") for note in standing.notes if note.for_student]
        name = stem + digest(self.grade, told, [file.id for file in self.submission.attachments])[:8]
        files = [file for comment in self.submission.submission_comments for file in comment.attachments]
        last = max((f for f in files if f.display_name.startswith(stem)), key=lambda f: f.id, default=None)
        return "" if self.grade == "EX" or (last and last.display_name.startswith(name)) else f"{name}.html"


def plan_changes(
    result: Publication,
    assignment: str,
    pairings: list[Pairing],
    ours: Mapping[str, list[str]],
    overwrite: Collection[str],
    is_one_grade_a_group: bool,
) -> None:
    """`ours` has, by Canvas's user id, the grades that we may replace."""
    holds = {one: why for one in pairings if (why := _hold(one, ours, one.standing.student in overwrite))}
    groups = defaultdict(list)
    for one in pairings:
        if is_one_grade_a_group and one.submission.group_id and "EX" not in (one.grade, one.submission.grade):
            groups[one.submission.group_id].append(one)
    for members in groups.values():
        if why := _hold_group(members, holds):
            holds = dict.fromkeys((one for one in members if one.grade), why) | holds
    # An excusal goes first, since Canvas then keeps the group's grade from that member.
    for one in sorted(pairings, key=lambda one: one.grade != "EX"):
        student, old = one.standing.student, one.submission.grade
        if one in holds:
            result.held[student] = holds[one]
        elif one.grade and (_differ(old, one.grade) or one.page_to_attach(assignment)):
            new = one.grade if _differ(old, one.grade) else old
            name, page = one.standing.person.name, one.page_to_attach(assignment)
            result.changes.append(Change(student, name, one.submission.user_id, old, new, page))
        elif one.grade:
            result.unchanged.append(student)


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
    known = [pairing.grade, *replaceable]
    if all(_differ(there.grade, one) for one in known) and not (may_overwrite or there.is_graded_as_missing):
        return (
            f"someone gave {there.grade or 'no grade'} in Canvas, where we have {pairing.grade}. "
            f"--overwrite {standing.student} replaces it."
        )
    return ""


def _hold_group(members: list[Pairing], holds: Mapping[Pairing, str]) -> str:
    """A grade for one member becomes every member's."""
    if held := [one.standing.student for one in members if one in holds]:
        return f"Canvas would give the same grade to {', '.join(held)}."
    if len({one.grade for one in members}) > 1:
        return f"the members' scores differ, and Canvas gives a group one grade. {INDIVIDUALLY}."
    return ""


def _differ(one: str, other: str) -> bool:
    """Canvas may round."""
    try:
        return abs(float(one) - float(other)) > 0.005
    except ValueError:
        return one != other
