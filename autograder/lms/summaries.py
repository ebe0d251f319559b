"""A student's result in a sentence or two, for a grade sheet's comment or the text of a mail."""

import html
import re
from collections.abc import Mapping

from autograder.files import digest
from autograder.lms.sent import SentRecord
from autograder.model import Standing
from autograder.roster.roster_file import Row
from autograder.spreadsheets import format_points

_EDITOR_TAGS = re.compile(r"</?(p|br)\b[^>]*>")


def score_summary(standing: Standing) -> str:
    """State the score and where points were lost. It holds no text of the student's."""
    losses = []
    for question in standing.questions:
        if question.score is not None and question.score < question.max_score and not question.credit:
            losses.append(f"{question.label} ({_out_of(question.score, question.max_score)})")

    sentences = [f"Score: {_out_of(standing.score, standing.max_score)}."]
    if losses:
        sentences.append(f"Points lost on: {', '.join(losses)}.")
    if standing.unmarked:
        labels = [question.label for question in standing.questions if question.key in standing.unmarked]
        sentences.append(f"Not marked yet: {', '.join(labels)}.")
    if standing.late_penalty:
        sentences.append(f"Late penalty: {format_points(standing.late_penalty)}.")
    if standing.adjustment:
        sentences.append(f"Adjustment: {format_points(standing.adjustment)}.")
    return " ".join(sentences)


def new_comment(standings: Mapping[Row, Standing], sent: SentRecord, row: Row, present: str) -> str | None:
    """Write the summary, as HTML, that is to replace a row's `present` comment, and add it to `sent`.

    Returns None for a student without a score, and where a teacher wrote the present comment.
    """
    standing = standings.get(row)
    if standing is None or standing.score is None:
        return None
    # An LMS's editor puts tags round a comment, also one that was only looked at.
    present = _EDITOR_TAGS.sub("", present).strip()
    if present and digest(present) not in sent.summaries:
        return None
    comment = html.escape(score_summary(standing), quote=False)
    sent.summaries = sorted({*sent.summaries, digest(comment)})
    return comment


def _out_of(score: float | None, max_score: float) -> str:
    return f"{format_points(score)} of {format_points(max_score)}"
