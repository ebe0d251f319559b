"""What has gone to the LMS, as far as the next upload must know, in collected/ASSIGNMENT/sent.json.

It tells our own grades and comments, which we may replace, from those that a teacher gave in the LMS.
"""

from dataclasses import dataclass, field
from pathlib import Path

from autograder.course import CourseFolder
from autograder.files import write_atomically
from autograder.formats import read_json, to_json
from autograder.roster.accounts import Account

FORMAT = 1


@dataclass
class PostedScores:
    """What went to one student's cell of the gradebook by LTI."""

    column: str  # its key
    scores: list[str]  # such as "17.5/20". While a post is unconfirmed, both the old and the new are ours.
    is_cut: bool = False  # The LMS made its maximum of a score above that, as Moodle does.


@dataclass
class SentRecord:
    """The contents of sent.json. The names of its fields are that file's format."""

    worksheets: list[str] = field(default_factory=list)  # digests of the rosters that an upload made stale
    summaries: list[str] = field(default_factory=list)  # digests of the comments that we wrote in uploads
    grades: dict[str, list[str]] = field(default_factory=dict)  # those that we posted, by the LMS's user id
    scores: dict[str, PostedScores] = field(default_factory=dict)  # those posted by LTI, by user id


def read_sent(course: CourseFolder, assignment: str) -> SentRecord:
    """Read an assignment's sent.json. Before the first upload, the record is empty."""
    advice = "Delete it. Grades and comments that are in the LMS will then count as given by hand."
    return read_json(SentRecord, _path(course, assignment), FORMAT, advice)


def write_sent(course: CourseFolder, assignment: str, sent: SentRecord) -> None:
    write_atomically(_path(course, assignment), to_json(sent, format=FORMAT))


def forget_sent_grades(course: CourseFolder, assignment: str, account: Account) -> None:
    """Take out the grades that were posted for a student who is being removed."""
    sent = read_sent(course, assignment)
    if account.key in sent.grades:
        del sent.grades[account.key]
        write_sent(course, assignment, sent)


def forget_posted_scores(course: CourseFolder, assignment: str, user: str) -> None:
    """Take out the scores that went by LTI for a student who is being removed."""
    sent = read_sent(course, assignment)
    if sent.scores.pop(user, None):
        write_sent(course, assignment, sent)


def _path(course: CourseFolder, assignment: str) -> Path:
    return course.collected(assignment) / "sent.json"
