"""What Moodle's worksheet needs from one upload to the next: summaries, and word of when it is stale."""

import html
import re
from collections.abc import Sequence

from autograder.course import CourseFolder
from autograder.files import digest
from autograder.lms.moodle import comment_column
from autograder.lms.roster import Roster
from autograder.lms.sent import read_sent, write_sent
from autograder.lms.tables import Table, points
from autograder.model import Standing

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
