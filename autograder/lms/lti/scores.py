"""Telling our own scores in the LMS's gradebook from those that a teacher gave there.

An LMS scales a score to its column's maximum, and may round it. So scores are compared as shares:

>>> shows(Score(87.5, 100), "17.5/20"), shows(Score(88, 100), "17.5/20"), shows(None, NO_GRADE)
(True, False, True)
"""

from autograder.lms.lti.client import Score
from autograder.lms.posting import NO_GRADE, ROUNDING
from autograder.spreadsheets import format_points

FULL_MARKS = "1/1"


def as_text(score: Score) -> str:
    """Write a score as sent.json keeps it."""
    return f"{format_points(score.points)}/{format_points(score.maximum)}"


def shows(shown: Score | None, posted: str) -> bool:
    """Whether what the LMS shows is what it would make of a score that was `posted`, or of none."""
    if shown is None or posted == NO_GRADE:
        return shown is None and posted == NO_GRADE
    points, maximum = map(float, posted.split("/"))
    return round(abs(shown.points - points / maximum * shown.maximum), 6) <= ROUNDING


def in_our_points(shown: Score | None, max_score: float) -> str:
    """Write what the LMS shows as points out of our maximum."""
    return format_points(round(shown.points / shown.maximum * max_score, 2)) if shown else NO_GRADE
