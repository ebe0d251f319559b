"""`export`: one assignment's grades as the plain CSV, or as a sheet that an LMS takes."""

import functools
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import write_atomically
from autograder.lms import export_checks, systems
from autograder.lms.class_update import team_list
from autograder.lms.columns import choose_column
from autograder.lms.grade_sheets import Column, Grades, GradeSheet
from autograder.lms.records import read_class_record
from autograder.lms.sent import SentRecord, read_sent, write_sent
from autograder.lms.summaries import new_comment
from autograder.model import Standing, Status
from autograder.notes import listed
from autograder.roster.class_record import ClassRecord, groups_by_id
from autograder.roster.class_roster import Roster, build_roster
from autograder.roster.deadlines import policy_warnings
from autograder.roster.parsing import parse_roster, read_roster
from autograder.roster.roster_file import RosterFile, Row
from autograder.spreadsheets import csv_text, format_points, parse_number

PLAIN_CSV = "csv"

# The plain CSV has a column for each question between these.
_TITLES_BEFORE = ("student", "name", "status", "score", "raw_score", "late_penalty", "max_score")
_TITLES_AFTER = ("notes",)

_EXCUSED_IN_LMS = "Excused on the roster, so left out: {}. `pokergrade excuse` records that here too."
_EXCUSED_HERE = "Excused, which this upload cannot say: {}. Excuse them in the LMS."
_GRADE_STAYS = "We have no score for these, so the grade that the roster shows stays: {}."


def export(
    course: CourseFolder,
    assignment: str,
    standings: list[Standing],
    to: str = PLAIN_CSV,
    roster_path: Path | None = None,
    wanted_column: str | None = None,
    output: Path | BinaryIO | None = None,
    dry_run: bool = False,
) -> tuple[str, list[str]]:
    """Return the file's text and any warnings, and write the text to `output` if there is one.

    An upload without a roster uses the last that `collect` was given. What the next upload must know is
    recorded last, once `output` has been written, and not in a `dry_run`.
    """
    sheet = _sheet_named(to)
    if sheet is None and wanted_column:
        raise UserError("--column chooses a column of an LMS's gradebook. Name the LMS with --to.")
    if not standings:
        raise UserError(f"Nobody has handed in {assignment}. Run `pokergrade collect`, then `grade`.")

    exporter = _Exporter(course, assignment, standings, roster_path)
    sent = None
    if sheet:
        text, sent = exporter.upload(sheet, wanted_column)
    else:
        text = exporter.plain_csv()

    if isinstance(output, Path):
        write_export(course, text, output, roster_path)
    elif output:
        output.write(text.encode("utf-8"))
        output.flush()
    if sent and not dry_run and sent != read_sent(course, assignment):
        write_sent(course, assignment, sent)
    return text, exporter.warnings


def likely_format(record: ClassRecord) -> str:
    """Name the format that a class's grades probably go back in, by its roster and its work's source."""
    source = main_source(record)
    own_sheets = list(systems.adapter_for(source).grade_sheets)
    roster = record.stored_roster() if record.has_given_roster else None
    # Of one system's sheets, a later one is the more particular, as Moodle's worksheet is.
    candidates = own_sheets[::-1] or list(systems.all_grade_sheets().values())
    fitting = [sheet for sheet in candidates if roster and sheet.fits(roster)]
    return next((sheet.name for sheet in (*fitting, *own_sheets)), PLAIN_CSV)


def main_source(record: ClassRecord) -> str:
    """Name the system that most of a class's work came from, or return "" if `collect` has brought none."""
    counts = Counter(account.source for account in record.senders.values())
    return max(counts, key=counts.__getitem__, default="")


def plain_table(standings: list[Standing]) -> list[list[Any]]:
    """Make the plain CSV's titles, and a row for each student. Scores are numbers, or None."""
    keys: dict[str, None] = {}  # the questions', in the order in which they first appear
    for standing in standings:
        keys |= dict.fromkeys(question.key for question in standing.questions)

    rows: list[list[Any]] = [[*_TITLES_BEFORE, *map(_question_title, keys), *_TITLES_AFTER]]
    for standing in standings:
        penalty = None if standing.score is None else standing.late_penalty
        question_scores = {question.key: question.score for question in standing.questions}
        notes = " ".join(str(note) for note in standing.notes)
        row: list[Any] = [standing.student, standing.person.name, standing.status.value]
        row += [standing.score, standing.raw_score, penalty, standing.max_score]
        row += [question_scores.get(key) for key in keys]
        row.append(" ".join(notes.split()))
        rows.append(row)
    return rows


def write_export(course: CourseFolder, text: str, output: Path, roster: Path | None) -> None:
    """Write CSV to `output`, unless that is a roster or is named as another kind of file."""
    if output.is_dir():
        raise UserError(f"{output} is a folder. Give --output a file's name, such as {output}/grades.csv.")
    if output.suffix.lower() in (".xlsx", ".xls", ".ipynb", ".zip", ".db", ".toml", ".py"):
        raise UserError(f"`export` writes CSV, and {output} is named as something else. End it in .csv.")
    if output.exists() and any(path.is_file() and output.samefile(path) for path in _rosters(course, roster)):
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


class _Exporter:
    """Makes the text of one export, and gathers its `warnings` on the way."""

    def __init__(
        self, course: CourseFolder, assignment: str, standings: list[Standing], roster_path: Path | None
    ) -> None:
        self._course = course
        self._assignment = assignment
        self._standings = standings
        self._max_score = standings[0].max_score
        self._record = read_class_record(course, assignment)
        self._roster_path = str(roster_path or self._record.roster_path)

        # Who is missing is decided anew by the roster in use, so only the others are matched to it.
        folders = set(course.submitters(assignment))
        self._not_missing = {
            standing.student: standing
            for standing in standings
            if standing.status is not Status.MISSING or standing.student in folders
        }
        self._accounts = self._record.accounts_of(self._not_missing)
        self.warnings = self._warnings_on_scores()

        self._given_roster = read_roster(roster_path) if roster_path else None
        if self._given_roster:
            for adapter in systems.all_adapters():
                self.warnings += adapter.compare_rosters(self._record, self._given_roster, assignment)

    def plain_csv(self) -> str:
        if not self._given_roster:
            return csv_text(plain_table(self._standings))
        roster, standings = self._match(self._given_roster)
        self.warnings += roster.problems
        return csv_text(plain_table(list(standings.values())))

    def upload(self, sheet: GradeSheet, wanted_column: str | None) -> tuple[str, SentRecord]:
        """Return the upload's text, and what sent.json is to hold once it is written."""
        roster_file = self._roster_for(sheet)
        roster, standings = self._match(roster_file)
        by_row = _by_row(roster, standings)

        others = [name for name in self._course.assignments() if name != self._assignment]
        column, column_warnings = choose_column(roster_file, sheet, self._assignment, others, wanted_column)
        grades, row_warnings = _grades(sheet, roster_file, column, by_row)
        self.warnings += column_warnings
        self.warnings += roster.problems
        self.warnings += export_checks.maximum_warnings(column, sheet, self._max_score)
        self.warnings += export_checks.excess_warnings(column, sheet, by_row.values())
        self.warnings += row_warnings

        table = sheet.table(roster_file, column, grades, self._max_score)
        sent = read_sent(self._course, self._assignment)
        commenter = functools.partial(new_comment, by_row, sent)
        self.warnings += sheet.add_comments(table, roster_file, column, grades, commenter)
        self.warnings += sheet.record_upload(sent, roster_file)
        self.warnings += sheet.warnings(by_row.values())
        return csv_text(table, sheet.quotes_all), sent

    def _warnings_on_scores(self) -> list[str]:
        settings = self._course.settings.of(self._assignment)
        people = [*self._record.people.values(), *(standing.person for standing in self._standings)]
        warnings = export_checks.unfinished_warnings(self._not_missing.values(), self._assignment)
        warnings += policy_warnings(settings, self._record.with_aliases(people))
        warnings += export_checks.missing_time_warnings(settings, self._not_missing.values(), self._accounts)
        return warnings

    def _roster_for(self, sheet: GradeSheet) -> RosterFile:
        roster_file = self._given_roster or self._default_roster(sheet)
        if not sheet.fits(roster_file):
            raise UserError(
                f"{roster_file.name} is no roster for --to {sheet.name}: its columns start "
                f"{', '.join(roster_file.titles[:6])}. Pass {sheet.roster_advice}, as --roster."
            )
        return roster_file

    def _default_roster(self, sheet: GradeSheet) -> RosterFile:
        """Use the roster that `collect` stored, or else one that the sheet makes from the download."""
        if self._record.has_given_roster:
            return parse_roster(f"{self._record.roster_path} (as given to `collect`)", self._record.roster)
        table = sheet.roster_from(self._accounts.values())
        if not table:
            raise UserError(
                f"--to {sheet.name} needs a roster. Pass {sheet.roster_advice}, as --roster FILE."
            )
        return parse_roster("made from the download", table)

    def _match(self, roster_file: RosterFile) -> tuple[Roster, dict[str, Standing]]:
        """Match the class to a roster, and return the standing of everyone on either."""
        course = self._course
        teams = [] if self._record.groups else team_list(roster_file, self._accounts.values())
        sources = systems.all_sources()
        roster = build_roster(course, self._assignment, roster_file, self._accounts, teams, sources)
        standings = self._standings_on(roster)
        self.warnings += export_checks.check_statuses(
            course, self._assignment, self._record, roster_file, self._roster_path, _by_row(roster, standings)
        )
        return roster, standings

    def _standings_on(self, roster: Roster) -> dict[str, Standing]:
        """Give each student a standing. A roster that is new may add teams, names and missing students."""
        group_of = groups_by_id(roster.groups)

        standings = {}
        for student, person in roster.people.items():
            group = group_of.get(student)
            if group and student in group.folders:
                continue
            if group and group.folders:
                standing = replace(self._not_missing[group.folders[0]], person=person, group=group.name)
            elif student in self._not_missing:
                standing = self._not_missing[student]
            else:
                standing = Standing(person, Status.MISSING, self._max_score)
            standings[student] = replace(standing, person=person) if person.name else standing
        return standings


def _sheet_named(name: str) -> GradeSheet | None:
    """Look up what `--to` names. The plain CSV is no LMS's sheet, and gives None."""
    if name == PLAIN_CSV:
        return None
    sheets = systems.all_grade_sheets()
    if name not in sheets:
        raise UserError(f"There is no format {name!r}. Choose from: {PLAIN_CSV}, {', '.join(sheets)}.")
    return sheets[name]


def _by_row(roster: Roster, standings: dict[str, Standing]) -> dict[Row, Standing]:
    return {row: standings[student] for student, row in roster.rows.items()}


def _grades(
    sheet: GradeSheet, roster_file: RosterFile, column: Column, standings: dict[Row, Standing]
) -> tuple[Grades, list[str]]:
    """Decide each row's cell, and warn of the rows that will not say what we have.

    A row is left out wherever it could change an excusal, or a grade that we have no score for.
    """
    grades = {}
    # The rows that each warning names. Warnings come in the order in which the roster first raises them.
    rows_by_warning: dict[str, list[str]] = {}
    for row in roster_file.rows:
        standing = standings.get(row)
        is_excused = standing is not None and standing.status is Status.EXCUSED
        if column.excuses(row):
            excused_in_lms = rows_by_warning.setdefault(_EXCUSED_IN_LMS, [])
            if not is_excused:
                excused_in_lms.append(str(row))
            continue

        grade = sheet.excusal if is_excused else format_points(standing.score if standing else None)
        if grade or not sheet.may_clear(row, column):
            grades[row] = grade
        excused_here = rows_by_warning.setdefault(_EXCUSED_HERE, [])
        grade_stays = rows_by_warning.setdefault(_GRADE_STAYS, [])
        if not grade and is_excused:
            excused_here.append(str(row))
        if not grade and parse_number(column.cell(row)) is not None:
            grade_stays.append(str(row))

    warnings = [text.format(listed(rows, 30)) for text, rows in rows_by_warning.items() if rows]
    return grades, warnings


def _question_title(key: str) -> str:
    """Title a question's column so that it cannot be taken for one of the others."""
    if key.lower() in (*_TITLES_BEFORE, *_TITLES_AFTER) or key.startswith("question:"):
        return f"question:{key}"
    return key


def _rosters(course: CourseFolder, given: Path | None) -> Iterator[Path]:
    """Yield the roster of this export, and the one that each assignment's `collect` was given."""
    if given:
        yield given
    for assignment in course.assignments():
        yield Path(read_class_record(course, assignment).roster_path)
