"""Grades as a file that a spreadsheet or an LMS takes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import write_atomically
from autograder.grades.lateness import policy_warnings
from autograder.lms.moodle import WorksheetUpload, team_list
from autograder.lms.roll import Roster, take_roll
from autograder.lms.sent import Sent, read_sent, write_sent
from autograder.lms.systems import UPLOADS, system_named
from autograder.lms.uploads import Column, Grades, Upload, choose_column
from autograder.lms.worksheets import compare_statuses, compare_worksheets, new_comment, use_worksheet
from autograder.model import Standing, Status
from autograder.notes import listed
from autograder.roster.enrolment import Enrolment, Sender, read_enrolment
from autograder.roster.folder_ids import senders_of
from autograder.roster.roster_file import RosterFile, Row, parse_roster, read_roster
from autograder.spreadsheets import csv_text, number, points

_COLUMNS = ("student", "name", "status", "score", "raw_score", "late_penalty", "max_score", "notes")
_WARNINGS = {
    "unmarked": "Written answers are unmarked, and count as 0, for {}. Mark them and export again.",
    "review": "Marked `review`, and exported with the score so far: {}. The plain CSV's notes say why.",
    "unreadable": "Unreadable, so left empty: {}. The plain CSV's notes say why.",
    "ungraded": "Not graded yet, so left empty: {}. Run `pokergrade grade {}`.",
    "outdated": "Scored by tests that have changed since: {}. Run `pokergrade grade {}`.",
}
_ABOUT_ROWS = {
    "excused there": "Excused on the roster, so left out: {}. `pokergrade excuse` records that here too.",
    "excused here": "Excused, which this upload cannot say: {}. Excuse them in the LMS.",
    "kept": "We have no score for these, so the grade that the roster shows stays: {}.",
}


def export(
    course: CourseFolder,
    assignment: str,
    standings: list[Standing],
    to: str = "csv",
    roster_file: Path | None = None,
    wanted_column: str | None = None,
    output: Path | BinaryIO | None = None,
) -> tuple[str, list[str]]:
    """The file's text, and warnings. An upload without a roster uses the last that `collect` was given.

    What the next upload must know is recorded last, once `output` has been written.
    """
    text, warnings, record = _compose(course, assignment, standings, to, roster_file, wanted_column)
    if isinstance(output, Path):
        write_export(course, text, output, roster_file)
    elif output:
        output.write(text.encode("utf-8"))
        output.flush()
    if record and record != read_sent(course, assignment):
        write_sent(course, assignment, record)
    return text, warnings


def _compose(
    course: CourseFolder,
    assignment: str,
    standings: list[Standing],
    to: str,
    roster_file: Path | None,
    wanted_column: str | None,
) -> tuple[str, list[str], Sent | None]:
    """The text, warnings, and for an upload what sent.json is to hold after it."""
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
    warnings += policy_warnings(settings, [*enrolment.people.values(), *(s.person for s in standings)])
    timed = [id_ for id_ in sent if not system_named(senders[id_].source).marks_late_without_time]
    timed = [id_ for id_ in timed if sent[id_].status is not Status.EXCUSED]
    if (settings.late_percent_per_day or settings.closes) and (
        untimed := [id_ for id_ in timed if not sent[id_].submitted_at]
    ):
        warnings.append(
            f"No time of arrival, so no late penalty, for {listed(untimed, 30)}. Write it in timestamp.txt, "
            "give `collect` a table as --times, or for Moodle the grading worksheet as --roster."
        )

    roster = read_roster(roster_file) if roster_file else None
    warnings += compare_worksheets(enrolment, roster, assignment) if roster else []
    if upload := uploads.get(to):
        roster = _roster_for(upload, roster, enrolment, senders.values())
    if not roster:
        return csv_text(plain_table(standings)), warnings, None
    teams = [] if enrolment.groups else team_list(roster, senders.values())
    roll = take_roll(course, assignment, roster, senders, teams)
    everyone = _as_on(roll, sent, maximum)
    by_row = {row: everyone[student] for student, row in roll.rows.items()}
    roster_path = str(roster_file or enrolment.roster_path)
    warnings += compare_statuses(course, assignment, enrolment, roster, roster_path, by_row)
    if not upload:
        return csv_text(plain_table(list(everyone.values()))), warnings + roll.problems, None

    others = [name for name in course.assignments() if name != assignment]
    column, about_column = choose_column(roster, upload, assignment, others, wanted_column)
    grades, about_rows = _grades(upload, roster, column, by_row)
    warnings += about_column + roll.problems + _about_the_column(column, upload, maximum) + about_rows
    table = upload.table(roster, column, grades, maximum)
    record = read_sent(course, assignment)
    warnings += upload.add_feedback(table, roster, column, grades, partial(new_comment, by_row, record))
    if isinstance(upload, WorksheetUpload):
        warnings += use_worksheet(record, roster)
    return csv_text(table, upload.quotes_all), warnings + upload.cautions(by_row.values()), record


def _as_on(roll: Roster, sent: dict[str, Standing], maximum: float) -> dict[str, Standing]:
    """A roster that `collect` never saw may tell of teams, of names and of missing students."""
    groups, everyone = {one: group for group in roll.groups for one in group.everyone}, {}
    for student, person in roll.people.items():
        group, standing = groups.get(student), sent.get(student)
        if group and group.folders:
            standing = replace(sent[group.folders[0]], person=person, group=group.name)
        standing = standing or Standing(person, Status.MISSING, maximum)
        if not (group and student in group.folders):
            everyone[student] = replace(standing, person=person) if person.name else standing
    return everyone


def _grades(
    upload: Upload, roster: RosterFile, column: Column, standings: dict[Row, Standing]
) -> tuple[Grades, list[str]]:
    """A row is left out wherever it could change an excusal, or a grade that we have no score for."""
    grades, concerned = {}, defaultdict[str, list[str]](list)
    for row in roster.rows:
        standing = standings.get(row)
        is_excused = standing is not None and standing.status is Status.EXCUSED
        grade = upload.excusal if is_excused else points(standing.score if standing else None)
        if column.excuses(row):
            concerned["excused there"] += [] if is_excused else [str(row)]
            continue
        if grade or not upload.may_clear(row, column):
            grades[row] = grade
        concerned["excused here"] += [str(row)] if is_excused and not grade else []
        concerned["kept"] += [str(row)] if not grade and number(column.cell(row)) is not None else []
    return grades, [_ABOUT_ROWS[kind].format(listed(rows, 30)) for kind, rows in concerned.items() if rows]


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


def write_export(course: CourseFolder, text: str, output: Path, roster: Path | None) -> None:
    if output.is_dir():
        raise UserError(f"{output} is a folder. Give --output a file's name, such as {output}/grades.csv.")
    if output.suffix.lower() in (".xlsx", ".xls", ".ipynb", ".zip", ".db", ".toml", ".py"):
        raise UserError(f"`export` writes CSV, and {output} is named as something else. End it in .csv.")
    remembered = (Path(read_enrolment(course, name).roster_path) for name in course.assignments())
    rosters = filter(None, chain([roster], remembered))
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


def _roster_for(
    upload: Upload, roster: RosterFile | None, known: Enrolment, senders: Iterable[Sender]
) -> RosterFile:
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
