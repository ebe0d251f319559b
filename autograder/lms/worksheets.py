"""What a sheet needs from one upload to the next: its summaries, and word of what has changed in Moodle."""

import html
import re
from collections import defaultdict
from collections.abc import Mapping

from autograder.course import CourseFolder
from autograder.course.settings import local
from autograder.errors import UserError
from autograder.files import digest
from autograder.lms.moodle import team_list, worksheet_statuses
from autograder.lms.roll import remembered_roster
from autograder.lms.sent import Sent
from autograder.model import Standing
from autograder.notes import listed
from autograder.roster.enrolment import Enrolment
from autograder.roster.roster_file import Field, RosterFile, Row
from autograder.spreadsheets import points

_STALE = (
    "Grades or feedback files were written from this worksheet before. If you uploaded them, Moodle will "
    "skip these rows as stale. Download a fresh worksheet and pass it as --roster, or tick 'Allow updating "
    "records that have been modified more recently in Moodle', which also overwrites teachers' changes."
)


def summary(standing: Standing) -> str:
    """It holds no text of the student's."""
    lost = [q for q in standing.questions if q.score is not None and q.score < q.max_score]
    details = {
        "Points lost on": ", ".join(f"{q.key} ({points(q.score)} of {points(q.max_score)})" for q in lost),
        "Not marked yet": ", ".join(standing.unmarked),
        "Late penalty": points(standing.late_penalty or None),
        "Adjustment": points(standing.adjustment or None),
    }
    score = f"Score: {points(standing.score)} of {points(standing.max_score)}."
    return " ".join([score, *(f"{label}: {text}." for label, text in details.items() if text)])


def new_comment(standings: Mapping[Row, Standing], sent: Sent, row: Row, present: str) -> str | None:
    """A summary as HTML, which is added to `sent`. None without a score, or where a teacher has written."""
    # An LMS's editor puts tags round a comment, also one that was only looked at.
    present = re.sub(r"</?(p|br)\b[^>]*>", "", present).strip()
    standing = standings.get(row)
    if standing is None or standing.score is None or (present and digest(present) not in sent.summaries):
        return None
    comment = html.escape(summary(standing), quote=False)
    sent.summaries = sorted({*sent.summaries, digest(comment)})
    return comment


def compare_worksheets(enrolment: Enrolment, fresh: RosterFile, assignment: str) -> list[str]:
    """With the one that `collect` was given. Returns warnings."""
    if not (known := remembered_roster(enrolment)):
        return []
    advice = f"run `pokergrade collect {assignment} --roster {fresh.name}`, then `grade`"
    before, now = _numbers(known), _numbers(fresh)
    if moved := sorted(email for email in before.keys() & now.keys() if before[email] != now[email]):
        raise UserError(
            f"{fresh.name} seems to be another assignment's worksheet: it has other participant numbers than "
            f"the one that `collect` was given, for {listed(moved)}. If it is the right one, {advice}."
        )
    teams = (team_list(one, enrolment.senders.values()) for one in (known, fresh))
    was, is_now = ({(row[0], row[-1]) for row in table} for table in teams)
    if was and is_now and (changed := sorted({participant for participant, _ in was ^ is_now})):
        return [f"The team has changed since `collect` for {listed(changed, 30)}. To follow that, {advice}."]
    return []


def _numbers(worksheet: RosterFile) -> dict[str, set[str]]:
    numbers = defaultdict[str, set[str]](set)
    for row in (row for row in worksheet.rows if row.keys(Field.PARTICIPANT)):
        for email in row.keys(Field.EMAIL):
            numbers[email] |= row.keys(Field.PARTICIPANT)
    return numbers


def compare_statuses(
    course: CourseFolder,
    assignment: str,
    enrolment: Enrolment,
    fresh: RosterFile,
    path: str,
    standings: Mapping[Row, Standing],
) -> list[str]:
    """Refuses a penalty that `fresh`, read from `path`, has an extension for. Returns warnings of drafts."""
    extended, drafts = [], []
    for row, status in worksheet_statuses(fresh).items():
        if (standing := standings.get(row)) is None or standing.score is None:
            continue
        due = enrolment.deadline(course, assignment, standing.person).due
        is_later = status.due and (not due or local(status.due, course.settings.zone) > due)
        is_in_doubt = status.doubt and standing.student not in enrolment.date_doubts
        if standing.late_penalty and (is_later or is_in_doubt):
            extended.append(str(row))
        if status.is_draft and set(enrolment.sharing(standing.student)).isdisjoint(enrolment.drafts):
            drafts.append(str(row))
    advice = f"Run `pokergrade collect {assignment} --roster {path}`, and export again."
    if extended:
        raise UserError(
            f"{path} tells of a due date that `collect` has not seen, for {listed(extended, 30)}, "
            f"whose late penalty may be wrong. {advice}"
        )
    return [f"Exported, but only a draft in Moodle: {listed(drafts, 30)}. {advice}"] if drafts else []


def use_worksheet(sent: Sent, worksheet: RosterFile) -> list[str]:
    """Add to `sent` that an upload comes of it. Returns a warning if one did before."""
    stamp = digest(sorted(row.cells for row in worksheet.rows))
    is_stale = stamp in sent.worksheets
    sent.worksheets = sorted({*sent.worksheets, stamp})
    return [_STALE] if is_stale else []
