"""`collect --from canvas`: the work, the roster, groups, excusals and times.

Canvas's answers are turned into the download, the roster and the list of groups that staff could have given
as files. From there on, collecting is the same.
"""

import functools
from collections import Counter, defaultdict
from datetime import timedelta

from autograder.course import CourseFolder
from autograder.course.settings import in_zone
from autograder.grades.deadline import Deadline, make_deadline
from autograder.listener import Listener
from autograder.lms.archives import Entry, why_refused
from autograder.lms.canvas.api.client import CanvasClient
from autograder.lms.canvas.api.records import (
    CanvasAssignment,
    CanvasAttempt,
    CanvasSubmission,
    as_roster,
    own_due_dates,
)
from autograder.lms.canvas.download import SOURCE, Attachment, split_into_attempts
from autograder.lms.choices import ATTEMPTS_COMPARED
from autograder.lms.collect import Collector
from autograder.lms.collect_report import CollectReport
from autograder.lms.downloads import Attempt, Download, ListFiles
from autograder.lms.unpacking import may_be_work
from autograder.roster.accounts import Account
from autograder.roster.parsing import parse_roster
from autograder.roster.roster_file import RosterFile

Authors = list[CanvasSubmission]  # the submissions of those who share one piece of work, the lowest id first


def collect_from_canvas(
    course: CourseFolder, assignment: str, lists: ListFiles, listener: Listener
) -> CollectReport:
    """Fetch the class and its work, and place it. A list of groups in `lists` overrules Canvas's groups."""
    with (
        CanvasClient(course, assignment) as client,
        Collector(course, assignment, lists, listener) as collector,
    ):
        submissions = client.submissions()
        works = _group_by_work(submissions)

        update = collector.class_update
        update.set_roster(as_roster(assignment, client.assignment, submissions), "Canvas's class list")
        has_groups = any(submission.group and submission.group.id for submission in submissions)
        if has_groups and not lists.groups:
            update.set_groups(_group_list(works))
        update.record.lms_deducts = client.deducts_for_lateness(submissions)
        update.record.extensions = own_due_dates(client.assignment, submissions)
        collector.report.notes += _notes_on_due_date(course, assignment, client.assignment)

        collector.place_all(_as_download(collector, client, works))
        return collector.report


def _group_by_work(submissions: list[CanvasSubmission]) -> list[Authors]:
    """List those who handed in, together if they have the same files.

    Canvas gives a group's files to all who are members at that moment. Neither a submission's `group` nor
    the groups of today tell who those were, since students move.
    """
    works: dict[object, Authors] = defaultdict(list)
    for submission in sorted(submissions, key=lambda submission: submission.user_id):
        if not (submission.submitted_at or submission.attachments):
            continue
        last_files = next((attempt.file_ids for attempt in submission.attempts if attempt.attachments), None)
        works[last_files or submission.user_id].append(submission)
    return list(works.values())


def _group_list(works: list[Authors]) -> RosterFile | None:
    """Make a list of those who handed in together, if any did. Groups of one name are told apart by an id."""
    groups = [authors for authors in works if len(authors) > 1]
    if not groups:
        return None
    names = [_group_name(authors) for authors in groups]
    uses = Counter(name.casefold() for name in names)
    table = [["ID", "Name", "Group"]]
    for name, authors in zip(names, groups, strict=True):
        unique_name = name if uses[name.casefold()] == 1 else f"{name} ({authors[0].user_id})"
        table += [[str(author.user_id), author.name, unique_name] for author in authors]
    return parse_roster("Canvas's groups", table)


def _group_name(authors: Authors) -> str:
    """Choose the name that most of the authors' submissions have for their group."""
    names = Counter(author.group.name for author in authors if author.group and author.group.name)
    if not names:
        return "Group"
    [(name, _)] = names.most_common(1)
    return " ".join(name.split())


def _as_download(collector: Collector, client: CanvasClient, works: list[Authors]) -> Download:
    settings = collector.course.settings
    class_deadline = make_deadline(settings.of(collector.assignment), settings.zone)
    wanted = ATTEMPTS_COMPARED if settings.of(collector.assignment).counts == "best" else 1
    download = Download(SOURCE)
    for authors in works:
        first = authors[0]  # the lowest id keeps the folder the same from run to run
        account = Account(SOURCE, str(first.user_id), first.name)
        for attempt in _attempts_that_may_count(authors, class_deadline, wanted):
            download.attempts += _as_in_zip(collector, client, account, attempt)
        if not first.attachments:
            problem = f"{first.user_id} ({first.name}) handed in no file, but perhaps text or a link."
            download.problems.append(problem)
    return download


def _attempts_that_may_count(authors: Authors, deadline: Deadline, wanted: int) -> list[CanvasAttempt]:
    """List the authors' attempts from the latest back, until `wanted` hold work and came before closing."""
    files_by_author = [{attempt.file_ids for attempt in author.attempts} for author in authors]
    shared_files = set.intersection(*files_by_author)
    chosen = []
    for attempt in authors[0].attempts:
        if attempt.file_ids not in shared_files:
            continue  # it is from another group that this member was in
        chosen.append(attempt)
        holds_work = any(may_be_work(file.display_name) for file in attempt.attachments)
        if holds_work and not deadline.is_closed(attempt.submitted_at):
            wanted -= 1
        if not wanted:
            break
    return chosen


def _as_in_zip(
    collector: Collector, client: CanvasClient, account: Account, canvas_attempt: CanvasAttempt
) -> list[Attempt]:
    """Sort an attempt's files as if from Canvas's zip, and add the time. Each is fetched when it is read."""
    max_file_mb = collector.course.settings.limits.notebook_mb
    attachments = []
    for file in canvas_attempt.attachments:
        name = " ".join(file.display_name.split()) or "_"
        entry = Entry(
            parts=(name,),
            shown=name,
            size=file.size,
            modified=0,
            read=functools.partial(client.download, file),
            refusal=why_refused((name,), file.size, mode=0, max_file_mb=max_file_mb),
        )
        attachments.append(Attachment(str(file.id), canvas_attempt.late, entry))

    attempts = split_into_attempts(account, attachments, collector.known_names)
    if canvas_attempt.submitted_at:
        for attempt in attempts:
            attempt.time = canvas_attempt.submitted_at.isoformat()
    return attempts


def _notes_on_due_date(course: CourseFolder, assignment: str, in_canvas: CanvasAssignment) -> list[str]:
    """Tell staff if Canvas's due date for the class is later than ours."""
    zone = course.settings.zone
    our_due = course.settings.of(assignment).due
    if not (our_due and in_canvas.due_at):
        return []
    # Canvas adds 59 seconds to a due time of 23:59.
    if in_canvas.due_at - in_zone(our_due, zone) < timedelta(minutes=1):
        return []
    return [
        f"Canvas's due date, {in_canvas.due_at.astimezone(zone):%Y-%m-%d %H:%M %Z}, is later than `due` in "
        "course.toml. Students see Canvas's, so that one counts."
    ]
