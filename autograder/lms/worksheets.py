"""What Moodle's worksheet needs from one upload to the next: summaries, and word of what has changed."""

import html
import re
from collections import defaultdict
from collections.abc import Sequence

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import digest
from autograder.lms.moodle import comment_column, team_list
from autograder.lms.people import Enrolment
from autograder.lms.roll import remembered_roster
from autograder.lms.roster import Field, Roster
from autograder.lms.sent import read_sent, write_sent
from autograder.lms.tables import Table, points
from autograder.model import Standing
from autograder.notes import listed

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


def compare_worksheets(enrolment: Enrolment, fresh: Roster, assignment: str) -> list[str]:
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


def _numbers(worksheet: Roster) -> dict[str, set[str]]:
    numbers = defaultdict[str, set[str]](set)
    for row in (row for row in worksheet.rows if row.keys(Field.PARTICIPANT)):
        for email in row.keys(Field.EMAIL):
            numbers[email] |= row.keys(Field.PARTICIPANT)
    return numbers


def use_worksheet(
    course: CourseFolder,
    assignment: str,
    worksheet: Roster,
    rows: Table,
    standings: Sequence[Standing | None],
) -> list[str]:
    """Summarise each standing in its row, unless a teacher has written there. Returns warnings."""
    sent, column = read_sent(course, assignment), comment_column(worksheet)
    for row, standing in zip(rows, standings, strict=True):
        if column is not None and standing and standing.score is not None:
            # Moodle's editor puts tags round a comment, also one that was only looked at.
            present = re.sub(r"</?(p|br)\b[^>]*>", "", row[column]).strip()
            if not present or digest(present) in sent.summaries:
                row[column] = html.escape(summary(standing), quote=False)
                sent.summaries = sorted({*sent.summaries, digest(row[column])})
    is_stale = (stamp := digest(sorted(row.cells for row in worksheet.rows))) in sent.worksheets
    sent.worksheets = sorted({*sent.worksheets, stamp})
    write_sent(course, assignment, sent)
    return [_STALE] if is_stale else []
