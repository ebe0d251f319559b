"""The scores in one column of the LMS's gradebook, and which of them are ours to replace.

An LMS scales a score to its column's maximum, and may round it. So scores are compared as shares:

>>> shows(Score(87.5, 100), "17.5/20"), shows(Score(88, 100), "17.5/20"), shows(None, NO_GRADE)
(True, False, True)
"""

from collections.abc import Mapping
from datetime import datetime

from autograder.course import CourseFolder
from autograder.lms.lti.client import READ_SCORES, LtiClient, Score
from autograder.lms.lti.columns import find_column, make_column
from autograder.lms.posting import NO_GRADE, ROUNDING
from autograder.lms.sent import PostedScores, read_sent, write_sent
from autograder.spreadsheets import format_points

_FULL_MARKS = "1/1"


class ColumnScores:
    """An assignment's column, as it is when this is made. Users go by the LMS's ids."""

    def __init__(self, course: CourseFolder, assignment: str, client: LtiClient) -> None:
        self._course = course
        self._assignment = assignment
        self._client = client
        self._sent = read_sent(course, assignment)
        self._grades, self.column = find_column(course, assignment, client)
        self.can_read = READ_SCORES in self._grades.scopes
        self.shown = client.scores(self._grades, self.column) if self.can_read and self.column.url else {}

    def is_up_to_date(self, user: str, score: Score) -> bool:
        """Whether this score is known to have arrived, and so its comment too."""
        return self._arrived(user) == [_as_text(score)]

    def may_post(self, user: str, score: Score) -> bool:
        """Whether posting this score would undo nothing that a teacher did."""
        return bool(self._arrived(user)) or shows(self.shown.get(user), _as_text(score))

    def users_with_our_score(self) -> set[str]:
        return {user for user in self._sent.scores if set(self._arrived(user)) - {NO_GRADE}}

    def make_if_lacking(self, maximum: float) -> None:
        if not self.column.url:
            self.column = make_column(self._course, self._assignment, self._client, self._grades, maximum)

    def post(self, user: str, score: Score, comment: str, came: datetime | None) -> None:
        """Post a score for work that `came` at that time, and remember it."""
        # Until the score is known to have arrived, both the old and the new count as ours.
        before = self._posted(user)
        self._remember(user, sorted({*before.scores, _as_text(score)}), before.is_cut)
        self._client.post(self._grades, self.column, user, score, comment, came)
        self._remember(user, [_as_text(score)], is_cut=False)

    def not_shown(self, posted: Mapping[str, Score]) -> list[str]:
        """Read the column again, and list the users for whom it lacks what was just posted.

        An LMS may take a score and keep another, as Moodle does where a teacher has overridden it.
        """
        if not (posted and self.can_read):
            return []
        shown = self._client.scores(self._grades, self.column)
        lacking = []
        for user, score in posted.items():
            if shows(shown.get(user), _as_text(score)):
                continue
            if score.points > score.maximum and shows(shown.get(user), _FULL_MARKS):
                self._remember(user, [_as_text(score)], is_cut=True)
            else:
                lacking.append(user)
        return lacking

    def _posted(self, user: str) -> PostedScores:
        posted = self._sent.scores.get(user)
        if posted and posted.column == self.column.key:
            return posted
        return PostedScores(self.column.key, [NO_GRADE])

    def _arrived(self, user: str) -> list[str]:
        """List those of our scores that a user's cell may show. It is empty if a teacher gave another."""
        posted = self._posted(user)
        shown = self.shown.get(user)
        if not self.can_read or (posted.is_cut and shows(shown, _FULL_MARKS)):
            return posted.scores
        return [score for score in posted.scores if shows(shown, score)]

    def _remember(self, user: str, scores: list[str], is_cut: bool) -> None:
        self._sent.scores[user] = PostedScores(self.column.key, scores, is_cut)
        write_sent(self._course, self._assignment, self._sent)


def shows(shown: Score | None, posted: str) -> bool:
    """Whether what the LMS shows is what it would make of a score that was `posted`, or of none."""
    if shown is None or posted == NO_GRADE:
        return shown is None and posted == NO_GRADE
    points, maximum = map(float, posted.split("/"))
    expected = points / maximum * shown.maximum
    return round(abs(shown.points - expected), 6) <= ROUNDING


def _as_text(score: Score) -> str:
    """Write a score as sent.json keeps it."""
    return f"{format_points(score.points)}/{format_points(score.maximum)}"
