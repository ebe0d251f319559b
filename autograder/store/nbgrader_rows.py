"""nbgrader's rows for submissions: the queries that read them, and the writing of one student's.

nbgrader has one tree of rows for the source, and one like it for each submission:

    assignment   <-  submitted_assignment   the time of arrival, and any extension
      notebook   <-    submitted_notebook   the late penalty
        base_cell  <-    grade, comment     the scores, and the comment

`planned_cells` writes the left side. Formgrader shows and edits the right side, so marks live there.
"""

import re
from datetime import UTC, datetime
from typing import Any

from autograder.model import Person, Standing
from autograder.store.database import Database
from autograder.store.records import CellKey, Mark, StudentState


def _of_notebooks(columns: str, joins: str = "") -> str:
    """A query for the student's id and `columns`, for each submitted notebook of `:assignment`."""
    # CROSS JOIN holds SQLite to this order, in which every step has an index.
    return f"""SELECT sa.student_id, {columns} FROM assignment a CROSS JOIN submitted_assignment sa
        CROSS JOIN notebook n CROSS JOIN submitted_notebook sn {joins} WHERE a.name = :assignment
        AND sa.assignment_id = a.id AND n.assignment_id = a.id
        AND sn.notebook_id = n.id AND sn.assignment_id = sa.id"""


def _of_cells(table: str, columns: str) -> str:
    """A query for the student's id, the notebook, the grade_id and `columns` of `table`, which is `x`."""
    sql = _of_notebooks(f"n.name, c.name, {columns}", f"CROSS JOIN base_cell c CROSS JOIN {table} x")
    return f"{sql} AND c.notebook_id = n.id AND x.cell_id = c.id AND x.notebook_id = sn.id"


MARKS = _of_cells("grade", "x.auto_score, x.manual_score, x.extra_credit")
COMMENTS = _of_cells("comment", "x.manual_comment") + " AND x.manual_comment <> ''"
GRADE_ROW_IDS = _of_cells("grade", "x.id")
PENALTIES = _of_notebooks("sn.late_submission_penalty")
ANY_SUBMISSION = _of_notebooks("sn.id") + " LIMIT 1"
# Conditions to add to those.
OF_STUDENT = " AND sa.student_id = :student"
OF_CELL = " AND n.name = :notebook AND c.name = :cell"

DUE_DATE = """SELECT a.duedate, sa.extension FROM assignment a LEFT JOIN submitted_assignment sa
    ON sa.assignment_id = a.id AND sa.student_id = :student WHERE a.name = :assignment"""


def put_student(database: Database, person: Person) -> None:
    """Make or update the student's row. A name or an address that we do not know stays as it is."""
    # Formgrader puts names into its pages unescaped.
    known = {column: re.sub('[<>"]', "", text) for column, text in vars(person).items() if text}
    database.put("student", {"id": person.id}, known | {"id": person.id})


def write_notebook(
    database: Database,
    submission_id: str,
    notebook_id: str,
    name: str,
    state: StudentState,
    standing: Standing,
) -> str:
    """Write the grades and comments of one submitted notebook. Returns the id of its row."""
    notebook_key = {"assignment_id": submission_id, "notebook_id": notebook_id}
    is_new = not database.select("submitted_notebook", "id", **notebook_key)
    submitted_id = database.put("submitted_notebook", notebook_key, {}, flagged=False)
    put = database.add if is_new else database.put  # which spares a query for each cell
    blank_cells = {question.cell for question in standing.questions if question.blank}
    for cell_id, grade_id, kind in database.select("base_cell", "id, name, type", notebook_id=notebook_id):
        cell = name, grade_id
        key = {"cell_id": cell_id, "notebook_id": submitted_id}
        if not standing.is_graded:
            database.delete("grade", **key)
            database.delete("comment", **key)
            continue
        if kind != "SolutionCell" and cell in state.marks:
            put("grade", key, grade_columns(state.marks[cell]))
        if kind != "GradeCell":
            automatic = _automatic_comment(cell, state, is_blank=cell in blank_cells)
            put("comment", key, {"auto_comment": automatic, "manual_comment": state.comments.get(cell)})
    return submitted_id


def _automatic_comment(cell: CellKey, state: StudentState, is_blank: bool) -> str | None:
    """What formgrader shows in the comment box until someone writes there."""
    earlier = [item.comment for item in state.grading.set_aside if item.cell == cell and item.comment]
    if earlier:
        return f"On an earlier answer: {earlier[-1]}"
    return "No response." if is_blank else None


def grade_columns(mark: Mark) -> dict[str, Any]:
    return {
        "auto_score": mark.auto,
        "manual_score": mark.manual,
        "extra_credit": mark.extra_credit,
        "needs_manual_grade": mark.auto is None and mark.manual is None,
    }


def stored_time(moment: datetime) -> str:
    """A time as nbgrader stores it: in UTC, without a zone."""
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"
