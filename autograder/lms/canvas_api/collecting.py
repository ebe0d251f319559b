"""`collect --from canvas`: the work, the roster, groups, excusals and times."""

import functools
from collections import Counter, defaultdict
from datetime import timedelta

from autograder.course import CourseFolder
from autograder.course.settings import local
from autograder.errors import UserError
from autograder.grades.lateness import Deadline, deadline_of
from autograder.listener import Listener
from autograder.lms.archives import Member, refusal_of
from autograder.lms.canvas import attempts_in
from autograder.lms.canvas_api.client import CanvasClient
from autograder.lms.canvas_api.records import CanvasAssignment, CanvasAttempt, CanvasSubmission, gradebook_of
from autograder.lms.collect import Collected, Collector, Lists
from autograder.lms.downloads import Attempt, Download
from autograder.lms.unpacking import may_be_work
from autograder.roster.enrolment import Sender
from autograder.roster.roster_file import RosterFile, parse_roster

Authors = list[CanvasSubmission]  # of one piece of work, the lowest id first


def collect_from_canvas(course: CourseFolder, assignment: str, lists: Lists, listener: Listener) -> Collected:
    with CanvasClient(course, assignment) as client, Collector(course, assignment, lists, listener) as run:
        submissions, download = client.submissions(), Download("canvas")
        works, enrolment = _by_work(submissions), run.register.enrolment
        run.register.take_roster(canvas_roster(assignment, client, submissions), "Canvas's class list")
        if not lists.groups and any(one.group and one.group.id for one in submissions):
            run.register.take_groups(_groups(works))
        enrolment.lms_deducts = client.deducts_for_lateness(submissions)
        dates = {str(one.user_id): one.own_due_date(client.assignment) for one in submissions}
        enrolment.extensions = {student: date for student, date in dates.items() if date}
        run.report.notes += _about_the_due_date(course, assignment, client.assignment)
        usual = deadline_of(course.settings.of(assignment), course.settings.zone, [])
        for authors in works:
            first = authors[0]  # the lowest id keeps the folder the same from run to run
            sender = Sender("canvas", str(first.user_id), first.name)
            for attempt in _attempts_that_may_count(authors, usual):
                download.attempts += _as_downloaded(run, client, sender, attempt)
            if not first.attachments:
                download.doubts.append(
                    f"{first.user_id} ({first.name}) handed in no file, but perhaps text or a link."
                )
        run.place_all(download)
        return run.report


def canvas_roster(assignment: str, client: CanvasClient, submissions: list[CanvasSubmission]) -> RosterFile:
    if not submissions:
        raise UserError(f"Canvas lists no student for {client.assignment.name!r}. Is it published?")
    return parse_roster("in Canvas", gradebook_of(assignment, client.assignment, submissions))


def _by_work(submissions: list[CanvasSubmission]) -> list[Authors]:
    """Those who handed in, together if they have the same files.

    Canvas gives a group's files to all who are members at that moment. Neither a submission's `group` nor
    the groups of today tell who those were, since students move.
    """
    works: dict[object, Authors] = defaultdict(list)
    for one in sorted(submissions, key=lambda one: one.user_id):
        if one.submitted_at or one.attachments:
            last_files = next((attempt.file_ids for attempt in one.attempts if attempt.attachments), None)
            works[last_files or one.user_id].append(one)
    return list(works.values())


def _groups(works: list[Authors]) -> RosterFile | None:
    """A list of those who handed in together, if any did."""
    shared = [authors for authors in works if len(authors) > 1]
    names = [" ".join(_group_name(authors).split()) for authors in shared]
    uses = Counter(name.casefold() for name in names)
    rows = []
    for name, authors in zip(names, shared, strict=True):
        unique = name if uses[name.casefold()] == 1 else f"{name} ({authors[0].user_id})"
        rows += [[str(one.user_id), one.name, unique] for one in authors]
    return parse_roster("Canvas's groups", [["ID", "Name", "Group"], *rows]) if rows else None


def _group_name(authors: Authors) -> str:
    names = Counter(one.group.name for one in authors if one.group and one.group.name)
    return names.most_common(1)[0][0] if names else "Group"


def _attempts_that_may_count(authors: Authors, deadline: Deadline) -> list[CanvasAttempt]:
    """From the latest back to one that holds work and came before closing."""
    shared = set.intersection(*({attempt.file_ids for attempt in one.attempts} for one in authors))
    chosen = []
    for attempt in authors[0].attempts:
        if attempt.file_ids in shared:  # and not from another group that this member was in
            chosen.append(attempt)
            holds_work = any(may_be_work(file.display_name) for file in attempt.attachments)
            if holds_work and not deadline.is_closed(attempt.submitted_at):
                break
    return chosen


def _as_downloaded(
    run: Collector, client: CanvasClient, sender: Sender, attempt: CanvasAttempt
) -> list[Attempt]:
    """As Canvas's zip would have it, with the time. Each file is fetched when it is read."""
    files = []
    for file in attempt.attachments:
        name = " ".join(file.display_name.split()) or "_"
        read = functools.partial(client.download, file)
        refusal = refusal_of((name,), file.size, 0, run.course.settings.limits.notebook_mb)
        files.append((str(file.id), attempt.late, Member((name,), name, file.size, 0, read, refusal)))
    attempts = attempts_in(sender, files, run.expected)
    for one in attempts:
        one.time = attempt.submitted_at.isoformat() if attempt.submitted_at else ""
    return attempts


def _about_the_due_date(course: CourseFolder, assignment: str, there: CanvasAssignment) -> list[str]:
    zone, ours = course.settings.zone, course.settings.of(assignment).due
    # Canvas adds 59 seconds to a due time of 23:59.
    if not (ours and there.due_at) or there.due_at - local(ours, zone) < timedelta(minutes=1):
        return []
    return [
        f"Canvas's due date, {there.due_at.astimezone(zone):%Y-%m-%d %H:%M %Z}, is later than `due` in "
        "course.toml. Students see Canvas's, so that one counts."
    ]
