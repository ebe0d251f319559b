"""Grades as a file that a spreadsheet or an LMS takes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import write_atomically
from autograder.lms.enrolment import class_list, senders_of
from autograder.lms.people import Enrolment, Sender, read_enrolment
from autograder.lms.roster import Roster, parse_roster, read_roster
from autograder.lms.roster_matching import match_class
from autograder.lms.systems import UPLOADS, system_named
from autograder.lms.tables import csv_text, points
from autograder.lms.uploads import Column, Upload, choose_column, filled_rows
from autograder.model import Standing, Status
from autograder.notes import listed
from autograder.store.late import policy_warnings

_COLUMNS = ("student", "name", "status", "score", "raw_score", "late_penalty", "max_score", "notes")
_WARNINGS = {
    "unmarked": "Written answers are unmarked, and count as 0, for {}. Mark them and export again.",
    "review": "Marked `review`, and exported with the score so far: {}. The plain CSV's notes say why.",
    "unreadable": "Unreadable, so left empty: {}. The plain CSV's notes say why.",
    "ungraded": "Not graded yet, so left empty: {}. Run `pokergrade grade {}`.",
    "outdated": "Scored by tests that have changed since: {}. Run `pokergrade grade {}`.",
}


def export(
    course: CourseFolder,
    assignment: str,
    standings: list[Standing],
    to: str = "csv",
    roster_file: Path | None = None,
    wanted_column: str | None = None,
) -> tuple[str, list[str]]:
    """The file's text, and warnings. An upload without a roster uses the last that `collect` was given."""
    uploads = {upload.name: upload for upload in UPLOADS}
    if to != "csv" and to not in uploads:
        raise UserError(f"There is no format {to!r}. Choose from: csv, {', '.join(uploads)}.")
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
    timed = [id_ for id_ in sent if not system_named(senders[id_].source).marks_late_without_time]
    if settings.late_percent_per_day and (untimed := [id_ for id_ in timed if not sent[id_].submitted_at]):
        warnings.append(
            f"No time of arrival, so no late penalty, for {listed(untimed, 30)}. Write it in timestamp.txt, "
            "or for Moodle run `collect` again with the grading worksheet as --roster."
        )

    roster = read_roster(roster_file) if roster_file else None
    if to == "csv":
        if roster:
            matching = match_class(course, assignment, roster, senders)
            people = class_list(senders, matching)
            standings = [sent.get(id_) or Standing(people[id_], Status.MISSING, maximum) for id_ in people]
            standings = [replace(s, person=p) if (p := people[s.student]).name else s for s in standings]
            warnings += matching.warnings
        return csv_text(plain_table(standings)), warnings

    upload = uploads[to]
    roster = _roster_for(upload, roster, enrolment, senders.values())
    others = [name for name in course.assignments() if name != assignment]
    column, about_column = choose_column(roster, upload, assignment, others, wanted_column)
    matching = match_class(course, assignment, roster, senders)
    scores = {row: score for id_, row in matching.rows.items() if (score := sent[id_].score) is not None}
    warnings += about_column + matching.warnings + _about_the_column(column, upload, maximum)
    emptied = set(filled_rows(roster, column)) - {row.line for row in scores}
    if emptied:
        warnings.append(
            "Left empty here, though the roster has a grade that an upload may clear: "
            f"{', '.join(str(row) for row in roster.rows if row.line in emptied)}. "
            "Delete their rows to keep it."
        )
    grades = [points(scores.get(row)) for row in roster.rows]
    return csv_text(upload.table(roster, column, grades, maximum)), warnings


def plain_table(standings: list[Standing]) -> list[list[Any]]:
    """Titles, and a row per student with a column per question. Scores are numbers, or None."""
    keys = list(dict.fromkeys(question.key for standing in standings for question in standing.questions))
    titles = [f"question:{k}" if k.lower() in _COLUMNS or k.startswith("question:") else k for k in keys]
    rows: list[list[Any]] = [[*_COLUMNS[:-1], *titles, _COLUMNS[-1]]]
    for standing in standings:
        scores = {question.key: question.score for question in standing.questions}
        penalty = None if standing.score is None else standing.late_penalty
        numbers = (standing.score, standing.raw_score, penalty, standing.max_score, *map(scores.get, keys))
        notes = " ".join(" ".join(map(str, standing.notes)).split())
        rows.append([standing.student, standing.person.name, standing.status.value, *numbers, notes])
    return rows


def write_export(course: CourseFolder, assignment: str, text: str, output: Path, roster: Path | None) -> None:
    if output.is_dir():
        raise UserError(f"{output} is a folder. Give --output a file's name, such as {output}/grades.csv.")
    if output.suffix.lower() in (".xlsx", ".xls", ".ipynb", ".zip", ".db", ".toml", ".py"):
        raise UserError(f"`export` writes CSV, and {output} is named as something else. End it in .csv.")
    rosters = filter(None, [roster, Path(read_enrolment(course, assignment).roster_path)])
    if output.exists() and any(file.is_file() and output.samefile(file) for file in rosters):
        raise UserError(f"{output} is the roster, which `export` never overwrites. Choose another --output.")
    try:
        if output.exists() and not output.is_file():
            output.write_bytes(text.encode("utf-8"))  # a pipe or a device must not be replaced
        else:
            write_atomically(output.resolve(), text)
    except OSError as error:
        raise UserError(
            f"{output} cannot be written: {error.strerror}. Close any program that has it open, "
            "or choose another --output."
        ) from None


def _roster_for(upload: Upload, roster: Roster | None, known: Enrolment, senders: Iterable[Sender]) -> Roster:
    if not roster and known.roster:
        roster = parse_roster(f"{known.roster_path} (as given to `collect`)", known.roster)
    if not roster and (table := upload.roster_from(senders)):
        roster = parse_roster("made from the download", table)
    if not roster:
        raise UserError(f"--to {upload.name} needs a roster. Pass {upload.roster_advice}, as --roster FILE.")
    if not upload.fits(roster):
        raise UserError(
            f"{roster.name} is no roster for --to {upload.name}: its columns start "
            f"{', '.join(roster.titles[:6])}. Pass {upload.roster_advice}, as --roster."
        )
    return roster


def _about_the_grades(sent: Iterable[Standing], assignment: str) -> list[str]:
    groups = defaultdict(list)
    for standing in sent:
        for kind in (standing.status, standing.unmarked and "unmarked", standing.outdated and "outdated"):
            groups[kind].append(standing.student)
    return [_WARNINGS[k].format(listed(groups[k], 30), assignment) for k in _WARNINGS if groups[k]]


def _about_the_column(column: Column, upload: Upload, maximum: float) -> list[str]:
    if column.maximum is None or abs(column.maximum - maximum) < 0.005:
        return []
    return [
        f"The roster's maximum for {column.title!r} is {points(column.maximum)}, and ours is "
        f"{points(maximum)}. Scores are our own points, not scaled: "
        f"set the maximum in the LMS to {points(maximum)}.{upload.above_maximum}"
    ]
