"""`collect --from canvas`: the work, the roster, groups, excusals and times."""

import functools
from collections import Counter
from datetime import datetime

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.listener import Listener
from autograder.lms.archives import Member, refusal_of
from autograder.lms.canvas import attempts_in
from autograder.lms.canvas_api.client import CanvasClient
from autograder.lms.canvas_api.records import CanvasAssignment, CanvasSubmission, gradebook_of
from autograder.lms.collect import Collected, Collector, Lists
from autograder.lms.downloads import Download
from autograder.lms.people import Sender
from autograder.lms.roster import Roster, parse_roster


def collect_from_canvas(course: CourseFolder, assignment: str, lists: Lists, listener: Listener) -> Collected:
    with CanvasClient(course, assignment) as client, Collector(course, assignment, lists, listener) as run:
        submissions, download = client.submissions(), Download("canvas")
        run.register.take_roster(canvas_roster(assignment, client, submissions), "Canvas's class list")
        if not lists.groups and any(one.group_id for one in submissions):
            run.register.take_groups(_groups(submissions))
        run.register.enrolment.lms_deducts = client.deducts_for_lateness(submissions)
        granted = {str(one.user_id): _extension(client.assignment, one) for one in submissions}
        run.register.enrolment.extensions = {student: date for student, date in granted.items() if date}
        for one in _once_for_each_group(submissions):
            sender, files = Sender("canvas", str(one.user_id), one.name), []
            for file in one.attachments:
                name, read = (
                    " ".join(file.display_name.split()) or "_",
                    functools.partial(client.download, file),
                )
                refusal = refusal_of((name,), file.size, 0, course.settings.limits.notebook_mb)
                files.append((str(file.id), one.late, Member((name,), name, file.size, 0, read, refusal)))
            for attempt in attempts_in(sender, files, run.expected):
                attempt.time = one.submitted_at.isoformat() if one.submitted_at else ""
                download.attempts.append(attempt)
            if not files:
                download.doubts.append(
                    f"{one.user_id} ({one.name}) handed in no file, but perhaps text or a link."
                )
        run.place_all(download)
        return run.report


def canvas_roster(assignment: str, client: CanvasClient, submissions: list[CanvasSubmission]) -> Roster:
    if not submissions:
        raise UserError(f"Canvas lists no student for {client.assignment.name!r}. Is it published?")
    return parse_roster("in Canvas", gradebook_of(assignment, client.assignment, submissions))


def _groups(submissions: list[CanvasSubmission]) -> Roster:
    names = {one.group.id: one.group.name or "Group" for one in submissions if one.group and one.group.id}
    uses = Counter(" ".join(name.casefold().split()) for name in names.values())
    names = {
        id_: f"{n} ({id_})" if uses[" ".join(n.casefold().split())] > 1 else n for id_, n in names.items()
    }
    rows = [[str(one.user_id), one.name, names[one.group_id]] for one in submissions if one.group_id]
    return parse_roster("Canvas's groups", [["ID", "Name", "Group"], *rows])


def _once_for_each_group(submissions: list[CanvasSubmission]) -> list[CanvasSubmission]:
    """Every member has the group's files. The lowest id keeps the folder the same from run to run."""
    first: dict[object, CanvasSubmission] = {}
    for one in sorted(submissions, key=lambda one: one.user_id):
        if one.submitted_at or one.attachments:
            first.setdefault((one.group_id, one.submitted_at) if one.group_id else one.user_id, one)
    return list(first.values())


def _extension(assignment: CanvasAssignment, submission: CanvasSubmission) -> datetime | None:
    """A later due date for this student, or lateness that staff have waived."""
    if submission.late_policy_status in ("none", "extended") and submission.submitted_at:
        return submission.submitted_at
    own, usual = submission.cached_due_date, assignment.due_at
    return own if own and usual and own > usual else None
