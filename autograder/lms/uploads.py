"""The sheet that each LMS takes: its identifying columns, and one column of grades."""

from collections.abc import Mapping

from autograder.errors import UserError
from autograder.lms.columns import Column
from autograder.lms.people import Sender
from autograder.lms.roster import ID_FIELDS, Field, Roster, Row, parse_roster
from autograder.lms.sheets import points
from autograder.lms.spelling import squashed
from autograder.lms.tables import Table

WHERE_TO_DOWNLOAD = {
    "canvas": "Canvas's gradebook (Grades > Export), with the columns Student and ID",
    "moodle": "Moodle's gradebook (Grades > Export), with an email address, ID number or user name",
    "moodle-worksheet": "Moodle's grading worksheet (Download grading worksheet), with Identifier",
    "blackboard": "Blackboard's Grade Center (Work Offline > Download), with the column Username",
    "brightspace": "Brightspace's gradebook (Grades > Export), with OrgDefinedId or Username, and names",
}

# Importers look for these titles letter for letter, whatever a spreadsheet made of their case.
_SPELLINGS = {
    "canvas": ("Student", "ID", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account", "Section"),
    "moodle-worksheet": ("Identifier", "Grade", "Last modified (grade)", "Feedback comments"),
    "blackboard": ("Last Name", "First Name", "Username", "Student ID"),
    "brightspace": ("OrgDefinedId", "Username", "Last Name", "First Name", "Email"),
}
_END_OF_LINE = "End-of-Line Indicator"


def check_kind(roster: Roster, to: str) -> None:
    fits = {
        "canvas": roster.is_canvas,
        "moodle": bool({Field.EMAIL, Field.NUMBER, Field.USERNAME, Field.ID} & set(roster.fields)),
        "moodle-worksheet": roster.is_worksheet,
        "blackboard": roster.column("Username") is not None or Field.USERNAME in roster.fields[:3],
        "brightspace": roster.column("OrgDefinedId", "Username") is not None,
    }
    if not fits[to]:
        raise UserError(
            f"{roster.name} is no roster for --to {to}: its columns start {', '.join(roster.titles[:6])}. "
            f"Pass {WHERE_TO_DOWNLOAD[to]}, as --roster."
        )


def roster_from_download(to: str, senders: Mapping[str, Sender]) -> Roster:
    """Canvas's and Moodle's zips carry the ids that their uploads need."""
    known = [sender for sender in senders.values() if sender.source == to.removesuffix("-worksheet")]
    if to == "canvas" and (
        rows := [[sender.name, sender.key, ""] for sender in known if sender.key.isdigit()]
    ):
        return parse_roster("made from the download", [["Student", "ID", "Section"], *rows])
    if to == "moodle-worksheet" and known:
        rows = [[f"Participant {sender.key}", sender.name, "", "-"] for sender in known]
        titles = ["Identifier", "Full name", "Grade", "Last modified (grade)"]
        return parse_roster("made from the download", [titles, *rows])
    raise UserError(f"--to {to} needs a roster. Pass {WHERE_TO_DOWNLOAD[to]}, as --roster FILE.")


def upload_table(
    roster: Roster, to: str, column: Column, scores: Mapping[Row, float], maximum: float
) -> Table:
    """Other assignments' columns are left out: uploading them would undo any change made since."""
    spelling = {squashed(title): title for title in _SPELLINGS.get(to, ())}
    titles = [spelling.get(squashed(title), title) for title in roster.titles]
    grades = [points(scores.get(row)) for row in roster.rows]
    if to == "moodle-worksheet":
        rows = [
            [grade if index == column.index else cell for index, cell in enumerate(row.cells)]
            for row, grade in zip(roster.rows, grades, strict=True)
        ]
        return [titles, *rows]

    kept = _identifying(roster, to, titles)
    header = [titles[index] for index in kept]
    rows = [[row.cells[index] for index in kept] for row in roster.rows]
    if to == "canvas" and "Section" not in header:
        header, rows = [*header, "Section"], [[*cells, ""] for cells in rows]
    table = [[*header, column.title], *([*cells, grade] for cells, grade in zip(rows, grades, strict=True))]
    # Canvas takes this row as the assignment's points, so the roster's own figure stays.
    possible = maximum if column.index is None else column.maximum
    if to == "canvas" and possible is not None:
        table.insert(1, ["Points Possible", *[""] * (len(header) - 1), points(possible)])
    if to == "brightspace":
        table = [[*cells, "#" if index else _END_OF_LINE] for index, cells in enumerate(table)]
    return table


def _identifying(roster: Roster, to: str, titles: list[str]) -> list[int]:
    if to in ("canvas", "brightspace"):  # both take any other column for an assignment
        kept = [titles.index(title) for title in _SPELLINGS[to] if title in titles]
        return kept if to == "canvas" else sorted(kept)
    describing = (*ID_FIELDS, Field.NAME, Field.FIRST, Field.LAST, Field.OTHER)
    return [index for index, field in enumerate(roster.fields) if field in describing]
