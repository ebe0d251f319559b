"""Canvas's gradebook, which is both the roster and the form of an upload.

    Student,ID,SIS User ID,SIS Login ID,Section,Whowin (5521)
    Points Possible,,,,,20
    "Quill, Ada",48213,,,,17.5

It can also be exported with LastName and FirstName in place of Student, and is accepted back that way.
"""

from collections import defaultdict
from collections.abc import Iterable

from autograder.lms.canvas.download import SOURCE
from autograder.lms.grade_sheets import Column, Grades, GradeSheet
from autograder.model import Standing
from autograder.notes import listed
from autograder.roster.accounts import Account
from autograder.roster.roster_file import RosterFile, Row
from autograder.roster.spelling import squashed
from autograder.spreadsheets import Table, format_points

EXCUSED = "EX"  # in place of a grade
GRADE_INDIVIDUALLY = "Tick 'Assign Grades to Each Student Individually' in Canvas"

_SPLIT_NAME_TITLES = ("LastName", "FirstName")
_TITLES_AFTER_NAME = ("ID", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account", "Section")


def is_gradebook(roster: RosterFile) -> bool:
    """Whether a roster has the columns of Canvas's gradebook, in either of its forms."""
    if _has_split_names(roster):
        return True
    return roster.column("Student") is not None and roster.column("ID") is not None


def _has_split_names(roster: RosterFile) -> bool:
    """Any list may start with these three titles, so Canvas's is known by its sections or its points."""
    starts_so = [squashed(title) for title in roster.titles[:3]] == ["lastname", "firstname", "id"]
    return starts_so and (roster.column("Section") is not None or bool(roster.points_possible))


class CanvasSheet(GradeSheet):
    """The file that Grades > Import takes."""

    name = "canvas"
    roster_advice = "Canvas's gradebook (Grades > Export), with the columns Student and ID"
    title_pattern = r"(?P<name>.+?) ?\(\d+\)"
    exact_titles = ("Student", *_SPLIT_NAME_TITLES, *_TITLES_AFTER_NAME)
    excusal = EXCUSED

    def fits(self, roster: RosterFile) -> bool:
        return is_gradebook(roster)

    def roster_from(self, accounts: Iterable[Account]) -> Table:
        rows = []
        for account in accounts:
            # An anonymous download has no user ids.
            if account.source == SOURCE and account.key.isdigit():
                rows.append([account.name, account.key, ""])
        if not rows:
            return []
        return [["Student", "ID", "Section"], *rows]

    def student_columns(self, roster: RosterFile) -> list[int]:
        """Keep only the columns that Canvas knows, in its order. It takes any other for an assignment."""
        name_titles = _SPLIT_NAME_TITLES if _has_split_names(roster) else ("Student",)
        indexes = [roster.column(title) for title in (*name_titles, *_TITLES_AFTER_NAME)]
        return [index for index in indexes if index is not None]

    def may_clear(self, row: Row, column: Column) -> bool:
        """Any empty cell may: it also clears the grade of a group that we know nothing of."""
        return True

    def table(self, roster: RosterFile, column: Column, grades: Grades, max_score: float) -> Table:
        """Add the column Section, which Canvas requires, and the row of points."""
        table = super().table(roster, column, grades, max_score)
        titles = table[0]
        if roster.column("Section") is None:
            titles.insert(-1, "Section")
            for row in table[1:]:
                row.insert(-1, "")

        # Canvas takes this row as the assignment's points, so the roster's own figure stays.
        points_possible = max_score if column.index is None else column.maximum
        if points_possible is not None:
            blanks = [""] * (len(titles) - 2)
            table.insert(1, ["Points Possible", *blanks, format_points(points_possible)])
        return table

    def warnings(self, standings: Iterable[Standing]) -> list[str]:
        scores_by_group = defaultdict(set)
        penalized = []
        for standing in standings:
            if standing.score is None:
                continue
            if standing.group:
                scores_by_group[standing.group].add(standing.score)
            if standing.late_penalty:
                penalized.append(standing.student)

        warnings = []
        uneven = [group for group, scores in scores_by_group.items() if len(scores) > 1]
        if uneven:
            warnings.append(
                f"Members' scores differ in {listed(uneven, 30)}, and Canvas gives a group one grade. "
                f"{GRADE_INDIVIDUALLY} first."
            )
        if penalized:
            warnings.append(
                f"The scores of {listed(penalized, 30)} are less our late penalty. "
                "If Canvas has a late policy too, they will pay twice."
            )
        return warnings
