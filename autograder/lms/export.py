"""Grades as a file that a spreadsheet or an LMS takes."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.lms.columns import Column, choose_column, filled_rows
from autograder.lms.enrolment import class_list, senders_of
from autograder.lms.people import Sender, read_enrolment
from autograder.lms.roster import parse_roster, read_roster
from autograder.lms.roster_matching import Matching, match_class
from autograder.lms.sheets import csv_text, plain_csv, points
from autograder.lms.uploads import WHERE_TO_DOWNLOAD, check_kind, roster_from_download, upload_table
from autograder.model import Standing, Status
from autograder.store.late import policy_warnings

__all__ = ["TARGETS", "Exported", "export", "export_standings", "plain_csv"]

TARGETS = ("csv", *WHERE_TO_DOWNLOAD)


class Exported(NamedTuple):
    text: str
    warnings: list[str]


def export(
    course: CourseFolder,
    assignment: str,
    to: str = "csv",
    roster: Path | None = None,
    column: str | None = None,
) -> Exported:
    """Without `roster`, an upload uses the one that `collect` was last given."""
    from autograder.grading.class_list import load_standings

    return export_standings(course, assignment, load_standings(course, assignment), to, roster, column)


def export_standings(
    course: CourseFolder,
    assignment: str,
    standings: list[Standing],
    to: str = "csv",
    roster_file: Path | None = None,
    wanted_column: str | None = None,
) -> Exported:
    if to not in TARGETS:
        raise UserError(f"There is no format {to!r}. Choose from: {', '.join(TARGETS)}.")
    if to == "csv" and wanted_column:
        raise UserError("--column chooses a column of an LMS's gradebook. Name the LMS with --to.")
    if not standings:
        raise UserError(f"Nobody has handed in {assignment}. Run `pokergrade collect`, then `grade`.")
    enrolment = read_enrolment(course, assignment)
    folders = set(course.submitters(assignment))
    sent = {s.person.id: s for s in standings if s.status is not Status.MISSING or s.person.id in folders}
    senders = senders_of(enrolment, sent)
    maximum = standings[0].max_score
    warnings = _about_the_grades(sent.values(), assignment)
    settings = course.settings.of(assignment)
    warnings += policy_warnings(settings, [s.person for s in standings])
    # Canvas gives no times, but says who was late.
    untimed = [s for id_, s in sent.items() if senders[id_].source != "canvas" and not s.submitted_at]
    if settings.late_percent_per_day and untimed:
        warnings.append(
            f"No time of arrival, so no late penalty, for {_listed(untimed)}. Write it in timestamp.txt, "
            "or for Moodle run `collect` again with the grading worksheet as --roster."
        )

    roster = read_roster(roster_file) if roster_file else None
    if to == "csv":
        if roster:
            matching = match_class(course, assignment, roster, senders)
            standings = _on_roster(sent, senders, matching, maximum)
            warnings += matching.warnings
        return Exported(plain_csv(standings), warnings)

    if not roster and enrolment.roster:
        roster = parse_roster(f"{enrolment.roster_path} (as given to `collect`)", enrolment.roster)
    roster = roster or roster_from_download(to, senders)
    check_kind(roster, to)
    others = [name for name in course.assignments() if name != assignment]
    column, about_column = choose_column(roster, to, assignment, others, wanted_column)
    matching = match_class(course, assignment, roster, senders)
    scores = {row: score for id_, row in matching.rows.items() if (score := sent[id_].score) is not None}
    warnings += about_column + matching.warnings + _about_the_column(column, to, maximum)
    emptied = set(filled_rows(roster, column)) - {row.line for row in scores}
    if emptied:
        warnings.append(
            "Left empty here, though the roster has a grade that an upload may clear: "
            f"{', '.join(str(row) for row in roster.rows if row.line in emptied)}. "
            "Delete their rows to keep it."
        )
    return Exported(csv_text(upload_table(roster, to, column, scores, maximum)), warnings)


def _on_roster(
    sent: dict[str, Standing], senders: dict[str, Sender], matching: Matching, maximum: float
) -> list[Standing]:
    """The class as this roster has it."""
    standings = []
    for student, person in class_list(senders, matching).items():
        standing = sent.get(student) or Standing(person, Status.MISSING, maximum)
        standings.append(dataclasses.replace(standing, person=person) if person.name else standing)
    return standings


def _about_the_grades(sent: Iterable[Standing], assignment: str) -> list[str]:
    everyone = list(sent)
    scored = [standing for standing in everyone if standing.score is not None]
    groups = {
        "Written answers are unmarked, and count as 0, for {}. Mark them in formgrader and export again.": [
            standing for standing in scored if standing.unmarked
        ],
        "Marked `review`, and exported with the score so far: {}. The notes in the plain CSV say why.": [
            standing for standing in scored if standing.status is Status.REVIEW
        ],
        "Unreadable, so left empty: {}. The notes in the plain CSV say why.": [
            standing for standing in everyone if standing.status is Status.UNREADABLE
        ],
        "Not graded yet, so left empty: {}. Run `pokergrade grade {assignment}`.": [
            standing for standing in everyone if standing.status is Status.UNGRADED
        ],
        "Scored by tests that have changed since: {}. Run `pokergrade grade {assignment}`.": [
            standing for standing in scored if standing.outdated
        ],
    }
    return [text.format(_listed(group), assignment=assignment) for text, group in groups.items() if group]


def _about_the_column(column: Column, to: str, maximum: float) -> list[str]:
    if column.maximum is None or abs(column.maximum - maximum) < 0.005:
        return []
    skipped = " Moodle skips a grade above its maximum." * (to == "moodle-worksheet")
    return [
        f"The roster's maximum for {column.title!r} is {points(column.maximum)}, and ours is "
        f"{points(maximum)}. Scores are our own points, not scaled: "
        f"set the maximum in the LMS to {points(maximum)}.{skipped}"
    ]


def _listed(standings: list[Standing], most: int = 30) -> str:
    more = f" and {len(standings) - most} more" if len(standings) > most else ""
    return ", ".join(standing.person.id for standing in standings[:most]) + more
