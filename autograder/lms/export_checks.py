"""What staff should know before they use an export: scores that may change, and what the LMS has learnt."""

from collections.abc import Collection, Iterable, Mapping

from autograder.course import CourseFolder
from autograder.course.settings import AssignmentSettings, in_zone
from autograder.errors import UserError
from autograder.lms import systems
from autograder.lms.grade_sheets import Column, GradeSheet
from autograder.lms.posting import ROUNDING
from autograder.lms.statuses import RowStatus
from autograder.model import Standing, Status
from autograder.notes import listed
from autograder.roster.accounts import Account
from autograder.roster.class_record import ClassRecord
from autograder.roster.roster_file import RosterFile, Row
from autograder.spreadsheets import format_points

_UNMARKED = "Written answers are unmarked, and count as 0, for {students}. Mark them and export again."
_IN_REVIEW = "Marked `review`, and exported with the score so far: {students}. The plain CSV's notes say why."
_UNREADABLE = "Unreadable, so left empty: {students}. The plain CSV's notes say why."
_UNGRADED = "Not graded yet, so left empty: {students}. Run `pokergrade grade {assignment}`."
_OUTDATED = "Scored by tests that have changed since: {students}. Run `pokergrade grade {assignment}`."


def unfinished_warnings(standings: Collection[Standing], assignment: str) -> list[str]:
    """Name the students whose score is lacking, or may still change."""
    scoreless = [standing for standing in standings if standing.lacks_score]
    standings_by_warning = {
        _UNMARKED: [standing for standing in standings if standing.unmarked],
        _IN_REVIEW: [standing for standing in standings if standing.status is Status.REVIEW],
        _UNREADABLE: [standing for standing in scoreless if standing.status is Status.UNREADABLE],
        _UNGRADED: [standing for standing in scoreless if standing.status is Status.UNGRADED],
        _OUTDATED: [standing for standing in standings if standing.outdated],
    }
    warnings = []
    for text, concerned in standings_by_warning.items():
        if students := [standing.person.label for standing in concerned]:
            warnings.append(text.format(students=listed(students, 30), assignment=assignment))
    return warnings


def missing_time_warnings(
    settings: AssignmentSettings, standings: Iterable[Standing], accounts: Mapping[str, Account]
) -> list[str]:
    """Name the students who may be escaping a late penalty, because their time of arrival is not known."""
    if not (settings.late_percent_per_day or settings.closes):
        return []
    untimed = []
    for standing in standings:
        if standing.submitted_at or standing.status is Status.EXCUSED:
            continue
        # Where late work is marked, it has a note of its own, and other work was on time.
        if not systems.adapter_for(accounts[standing.student].source).marks_late_without_time:
            untimed.append(standing.student)
    if not untimed:
        return []

    remedies = ["Write it in timestamp.txt", "give `collect` a table as --times"]
    for adapter in systems.all_adapters():
        if adapter.roster_with_times:
            remedies.append(f"for {systems.title_of(adapter.name)} {adapter.roster_with_times} as --roster")
    advice = f"{', '.join(remedies[:-1])}, or {remedies[-1]}."
    return [f"No time of arrival, so no late penalty, for {listed(untimed, 30)}. {advice}"]


def maximum_warnings(column: Column, sheet: GradeSheet, max_score: float) -> list[str]:
    """Warn if the column's maximum is not ours."""
    if column.maximum is None or abs(column.maximum - max_score) < ROUNDING:
        return []
    ours = format_points(max_score)
    return [
        f"The roster's maximum for {column.title!r} is {format_points(column.maximum)}, and ours is {ours}. "
        f"Scores are our own points, not scaled: set the maximum in the LMS to {ours}."
        f"{sheet.above_maximum_advice}"
    ]


def excess_warnings(column: Column, sheet: GradeSheet, standings: Iterable[Standing]) -> list[str]:
    """Name the students whose score passes the column's maximum, if the LMS would not take that."""
    if column.maximum is None or not sheet.above_maximum_advice:
        return []
    limit = column.maximum + ROUNDING
    above = [standing.student for standing in standings if (standing.score or 0.0) > limit]
    if not above:
        return []
    problem = f"Above the maximum of {format_points(column.maximum)}: {listed(above, 30)}."
    return [f"{problem}{sheet.above_maximum_advice} Raise the maximum there, or enter these grades by hand."]


def check_statuses(
    course: CourseFolder,
    assignment: str,
    record: ClassRecord,
    roster: RosterFile,
    roster_path: str,
    standings: Mapping[Row, Standing],
) -> list[str]:
    """Compare the due dates and drafts on a roster with those that `collect` recorded.

    Returns warnings of new drafts. Raises UserError if a new extension may make a late penalty wrong.
    """
    advice = f"Run `pokergrade collect {assignment} --roster {roster_path}`, and export again."
    warnings = []
    for adapter in systems.all_adapters():
        extended = []
        drafts = []
        for row, status in adapter.row_statuses(roster).items():
            standing = standings.get(row)
            if standing is None or standing.score is None:
                continue
            if standing.late_penalty and _has_new_date(course, assignment, record, standing, status):
                extended.append(str(row))
            is_known_draft = any(folder in record.drafts for folder in record.sharing(standing.student))
            if status.is_draft and not is_known_draft:
                drafts.append(str(row))
        if extended:
            raise UserError(
                f"{roster_path} tells of a due date that `collect` has not seen, for {listed(extended, 30)}, "
                f"whose late penalty may be wrong. {advice}"
            )
        if drafts:
            system = systems.title_of(adapter.name)
            warnings.append(f"Exported, but only a draft in {system}: {listed(drafts, 30)}. {advice}")
    return warnings


def _has_new_date(
    course: CourseFolder, assignment: str, record: ClassRecord, standing: Standing, status: RowStatus
) -> bool:
    """Whether a status has a later due date than we know of, or a new doubt about it."""
    if status.doubt and standing.student not in record.date_doubts:
        return True
    if status.due is None:
        return False
    known_due = record.deadline(course, assignment, standing.person).due
    return known_due is None or in_zone(status.due, course.settings.zone) > known_due
