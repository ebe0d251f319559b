"""The two files that Moodle takes grades in: the course's gradebook, and one assignment's worksheet."""

from collections.abc import Iterable

from autograder.lms.grade_sheets import Column, Commenter, Grades, GradeSheet
from autograder.lms.moodle.download import SOURCE
from autograder.lms.moodle.teams import looks_like_team
from autograder.lms.moodle.worksheet import find_columns, is_worksheet, mark_as_used
from autograder.lms.sent import SentRecord
from autograder.roster.accounts import Account
from autograder.roster.roster_file import LASTING_ID_FIELDS, RosterFile, Row
from autograder.spreadsheets import Table, parse_number

_COMMENT_TITLES = (
    "Feedback comments",
    "Feedback als Kommentar",
    "Feedback par commentaires",
    "Commenti di feedback",
    "Comentarios de retroalimentación",
)
_STALE = (
    "Grades or feedback files were written from this worksheet before. If you uploaded them, Moodle will "
    "skip these rows as stale. Download a fresh worksheet and pass it as --roster, or tick 'Allow updating "
    "records that have been modified more recently in Moodle', which also overwrites teachers' changes."
)


class GradebookSheet(GradeSheet):
    """The file that Grades > Import takes. Staff map its columns by hand as they upload it."""

    name = "moodle"
    roster_advice = "Moodle's gradebook (Grades > Export), with an email address, ID number or user name"
    # "Assignment: Whowin (Real)", or "Whowin (Real)" for an item made by hand. Not a percentage or a total.
    title_pattern = (
        r"(?!.*\((?:percentage|letter|feedback|prozent|pourcentage|porcentaje)\)$)"
        r"(?:[^:]+: ?(?=.))(?P<name>.+?)(?: \((?:real|punkte|brut)\))?|(?P<item>(?!.*\btotal\b).+) \(real\)"
    )
    new_title = "Assignment: {}"
    new_column_advice = "Map it to the assignment"

    def fits(self, roster: RosterFile) -> bool:
        return any(field in roster.fields for field in LASTING_ID_FIELDS)


class GradingWorksheet(GradeSheet):
    """The grading worksheet, which goes back whole with its grades and comments filled in."""

    name = "moodle-worksheet"
    roster_advice = "Moodle's grading worksheet (Download grading worksheet), with Identifier"
    exact_titles = ("Identifier", "Grade", "Last modified (grade)", "Feedback comments")
    above_maximum_advice = " Moodle skips a grade above its maximum."

    def fits(self, roster: RosterFile) -> bool:
        return is_worksheet(roster)

    def roster_from(self, accounts: Iterable[Account]) -> Table:
        rows = []
        for account in accounts:
            if account.source == SOURCE and not looks_like_team(account):
                rows.append([f"Participant {account.key}", account.name, "", "-"])
        if not rows:
            return []
        return [["Identifier", "Full name", "Grade", "Last modified (grade)"], *rows]

    def fixed_columns(self, roster: RosterFile) -> list[int] | None:
        grade = find_columns(roster).grade
        return [] if grade is None else [grade]

    def stated_maximum(self, roster: RosterFile, index: int) -> str:
        maximum_column = roster.column("Maximum grade")
        if maximum_column is None:
            maximum_column = index + 1  # it follows Grade in every language
        for row in roster.rows:
            if maximum_column < len(row.cells) and parse_number(row.cells[maximum_column]):
                return row.cells[maximum_column]
        return ""

    def may_clear(self, row: Row, column: Column) -> bool:
        return False

    def table(self, roster: RosterFile, column: Column, grades: Grades, max_score: float) -> Table:
        table = [self.titles(roster)]
        for row, grade in grades.items():
            table.append([grade if index == column.index else cell for index, cell in enumerate(row.cells)])
        return table

    def add_comments(
        self, table: Table, roster: RosterFile, column: Column, grades: Grades, new_comment: Commenter
    ) -> list[str]:
        """Fill in the comments. A teacher's goes back as typed: any difference would replace it in Moodle."""
        comment_column = roster.column(*_COMMENT_TITLES)
        if comment_column is None:
            return []
        for cells, row in zip(table[1:], grades, strict=True):
            present = roster.as_typed(row, comment_column)
            cells[comment_column] = new_comment(row, present) or present
        return []

    def record_upload(self, sent: SentRecord, roster: RosterFile) -> list[str]:
        was_used = mark_as_used(sent, roster)
        return [_STALE] if was_used else []
