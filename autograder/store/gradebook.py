"""Reading and writing one assignment's part of the gradebook: nbgrader's rows, and ours beside them."""

import base64
import contextlib
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

from autograder.course import CourseFolder
from autograder.course.settings import local
from autograder.errors import UserError
from autograder.formats import from_json, require_format, to_json
from autograder.grades.lateness import Deadline, plugin_penalty
from autograder.model import Person, Plan, Standing
from autograder.store import backups
from autograder.store.database import Database
from autograder.store.migration import from_format_1, with_boxes_of_result
from autograder.store.own_tables import (
    LOG,
    RECORD,
    RULING,
    TABLES,
    TEAMWORK,
    WORK,
    has_older_format,
    removed_students,
)
from autograder.store.planned_cells import stored_cells, sync_notebooks
from autograder.store.records import (
    FORMAT,
    AuditEntry,
    CellKey,
    LastGrading,
    Mark,
    Override,
    RubricsAndLocks,
    StudentState,
)
from autograder.store.work import Work

# CROSS JOIN holds SQLite to this order, in which every step has an index.
_SUBMITTED = """SELECT sa.student_id, {} FROM assignment a CROSS JOIN submitted_assignment sa
    CROSS JOIN notebook n CROSS JOIN submitted_notebook sn {} WHERE a.name = :assignment
    AND sa.assignment_id = a.id AND n.assignment_id = a.id
    AND sn.notebook_id = n.id AND sn.assignment_id = sa.id"""
_BY_CELL = _SUBMITTED.format("n.name, c.name, {}", "CROSS JOIN base_cell c CROSS JOIN {} x")
_BY_CELL += " AND c.notebook_id = n.id AND x.cell_id = c.id AND x.notebook_id = sn.id"
_MARKS = _BY_CELL.format("x.auto_score, x.manual_score, x.extra_credit", "grade")
_COMMENTS = _BY_CELL.format("x.manual_comment", "comment") + " AND x.manual_comment <> ''"
_ONE_CELL = " AND n.name = :notebook AND c.name = :cell"
_GRADE_IDS = _BY_CELL.format("x.id", "grade") + " AND sa.student_id = :student"
_PENALTIES = _SUBMITTED.format("sn.late_submission_penalty", "")
_DUE_DATE = """SELECT a.duedate, sa.extension FROM assignment a LEFT JOIN submitted_assignment sa
    ON sa.assignment_id = a.id AND sa.student_id = :student WHERE a.name = :assignment"""


class Gradebook(Database):
    def __init__(self, course: CourseFolder, assignment: str, on_wait: Callable[[str], None]) -> None:
        super().__init__(course, on_wait)
        self._course, self.assignment = course, assignment
        self._is_writing = self._is_up_to_date = False

    @cached_property
    def _tables(self) -> set[str]:
        return self.tables()

    @cached_property
    def _removed(self) -> set[str]:
        """The students whose rows are left over, and no longer count."""
        return removed_students(self) if RECORD in self._tables else set()

    def load(self, student: str | None = None) -> tuple[dict[str, StudentState], dict[str, Person]]:
        """Each student's state, and everyone whom nbgrader knows. It changes nothing, and makes no file."""
        self._tables = self.tables()
        if not self._tables:
            backups.require_no_earlier_work(self._course, self, self._course.assignments())
            return defaultdict(StudentState), {}
        with self.transaction(writing=False):
            people = self.run("SELECT id, first_name, last_name, email FROM student")
            if not ((states := self.read(student)) or student):
                backups.require_no_earlier_work(self._course, self, [self.assignment])
        return states, {row[0]: Person(*(text or "" for text in row)) for row in people}

    def read(self, student: str | None = None) -> dict[str, StudentState]:
        states: dict[str, StudentState] = defaultdict(StudentState)
        one, values = " AND sa.student_id = :student" if student else "", self._key(student)
        for who, notebook, cell, *scores in self.run(_MARKS + one, **values):
            states[who].marks[notebook, cell] = Mark(*scores)
        for who, notebook, cell, text in self.run(_COMMENTS + one, **values):
            states[who].comments[notebook, cell] = text
        for who, penalty in self.run(_PENALTIES + one, **values):
            states[who].late_penalty += penalty or 0.0
        for who, written_as, data in self._our_rows(RECORD, student):
            try:
                row = from_format_1(json.loads(data)) if written_as == 1 else json.loads(data)
                states[who].grading = with_boxes_of_result(from_json(LastGrading, row))
            except (ValueError, LookupError, TypeError):
                raise UserError(f"The gradebook's row for {who} is damaged. See {self.backups}.") from None
        return states

    def assignments(self) -> list[str]:
        """The names of all that the gradebook knows."""
        return [name for (name,) in self.run("SELECT name FROM assignment")] if self._tables else []

    def has_results(self) -> bool:
        sql = _SUBMITTED.format("sn.id", "") + " LIMIT 1"
        return bool(self._tables and self.run(sql, assignment=self.assignment))

    def cells(self) -> dict[CellKey, float | None]:
        """The cells that nbgrader knows, with their points. They are the source's as of the last `sync`."""
        return stored_cells(self, self.assignment) if "task_cells" in self._tables else {}

    def due_date(self, student: str) -> datetime | None:
        """nbgrader's own, with the extension that it has for this student."""
        rows = self.run(_DUE_DATE, **self._key(student)) if self._tables else []
        due, extension = rows[0] if rows else (None, None)
        if not due:
            return None
        if isinstance(extension, str):  # SQLite gives times as text, and an interval as a time
            extension = datetime.fromisoformat(extension) - datetime(1970, 1, 1)
        return datetime.fromisoformat(str(due)).replace(tzinfo=UTC) + (extension or timedelta())

    def marks_of(self, cell: CellKey) -> dict[str, Mark]:
        """Of everyone who has a score."""
        return {row[0]: Mark(*row[3:]) for row in self._of_cell(_MARKS, cell)}

    def comments_on(self, cell: CellKey) -> dict[str, str]:
        return {row[0]: row[3] for row in self._of_cell(_COMMENTS, cell)}

    def _of_cell(self, sql: str, cell: CellKey) -> list[Any]:
        key = {"assignment": self.assignment, "notebook": cell[0], "cell": cell[1]}
        return self.run(sql + _ONE_CELL, **key) if self._tables else []

    def work(self, student: str) -> Work | None:
        """None for work that stock nbgrader or an earlier release graded."""
        rows = [json.loads(zlib.decompress(base64.b64decode(r[2]))) for r in self._our_rows(WORK, student)]
        return from_json(Work, rows[0]) if rows and "notebooks" in rows[0] else None

    def teamwork(self) -> RubricsAndLocks:
        rows = self._our_rows(TEAMWORK, None)
        return from_json(RubricsAndLocks, json.loads(rows[0][2])) if rows else RubricsAndLocks()

    def rulings(self) -> dict[str, Override]:
        return {who: from_json(Override, json.loads(data)) for who, _, data in self._our_rows(RULING, None)}

    def history(self, student: str | None = None) -> list[AuditEntry]:
        acts = [from_json(AuditEntry, json.loads(data)) for _, _, data in self._our_rows(LOG, student)]
        return sorted(acts, key=lambda act: act.when)

    def _key(self, student: str | None) -> dict[str, Any]:
        return {"assignment": self.assignment, "student": student}

    def _our_rows(self, table: str, student: str | None) -> list[Any]:
        sql = f"SELECT student, format, data FROM {table} WHERE assignment = :assignment"
        sql += " AND student = :student" if student else ""
        rows = self.run(sql, **self._key(student)) if table in self._tables else []
        require_format("The gradebook", max((row[1] for row in rows), default=FORMAT), FORMAT)
        return rows if table == LOG else [row for row in rows if row[0] not in self._removed]

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction, for the methods below. The first one brings the gradebook up to our format.

        One inside another is part of it.
        """
        if self._is_writing:
            yield
            return
        if self.path and self._tables and not self._is_up_to_date and has_older_format(self, self._tables):
            backups.copy_gradebook(self, f"before-format-{FORMAT}")
        self._is_up_to_date = True
        with self.transaction():
            if TABLES.keys() - self._tables:
                from autograder.store.schema import create_tables

                self._tables = create_tables(self, TABLES)
            # A database server locks rows, not the file.
            self.run("UPDATE assignment SET name = name WHERE name = :name", name=self.assignment)
            self._forget_removed()
            self._is_writing = True
            try:
                yield
            finally:
                self._is_writing = False

    def _forget_removed(self) -> None:
        """Before anything gives a removed student a new row in nbgrader's table. The log stays."""
        for student in removed_students(self) if self._removed else ():
            for table in (RECORD, WORK, RULING):
                self.delete(table, student=student)
        self._removed = set()

    def sync(self, plan: Plan) -> None:
        """Give nbgrader the plan's cells. A cell that leaves takes its marks along, so read them first."""
        with self.writing():
            sync_notebooks(self, self._put_assignment(), plan.notebooks)

    def _put_assignment(self) -> str:
        key, settings, values = {"name": self.assignment}, self._course.settings, {}
        if not self.select("assignment", "id", **key):
            values["course_id"] = self.put("course", {"id": self._course.course_id}, {})
        if due := settings.of(self.assignment).due:
            values["duedate"] = _stored_time(local(due, settings.zone))
        return self.put("assignment", key, values)

    def _put_ours(self, table: str, student: str, data: str) -> None:
        self.delete(table, **self._key(student))
        self.insert(table, **self._key(student), format=FORMAT, data=data)

    def write_work(self, student: str, work: Work) -> None:
        self._put_ours(WORK, student, base64.b64encode(zlib.compress(to_json(work).encode(), 1)).decode())

    def write_ruling(self, student: str, ruling: Override) -> None:
        self._put_ours(RULING, student, to_json(ruling))

    def write_teamwork(self, teamwork: RubricsAndLocks) -> None:
        self._put_ours(TEAMWORK, "", to_json(teamwork))

    def log(self, act: AuditEntry) -> None:
        self.insert(LOG, **self._key(act.student), format=FORMAT, data=to_json(act))

    def write_marks(self, student: str, state: StudentState) -> None:
        """Our row, and the scores in those of nbgrader's that exist. It needs none of the student's files."""
        self._put_ours(RECORD, student, to_json(state.grading))
        for _, notebook, cell, row in self.run(_GRADE_IDS, **self._key(student)):
            self.put("grade", {"id": row}, _grade_row(state.marks[notebook, cell]))

    def write(self, state: StudentState, standing: Standing, deadline: Deadline) -> None:
        """`standing` is what `state` comes to. The state's late penalty is brought up to date."""
        self._put_ours(RECORD, standing.student, to_json(state.grading))
        # Formgrader puts names into its pages unescaped.
        known = {k: re.sub('[<>"]', "", text) for k, text in vars(standing.person).items() if text}
        self.put("student", {"id": standing.student}, known | {"id": standing.student})
        key = {"assignment_id": (assignment := self._put_assignment()), "student_id": standing.student}
        arrived = standing.submitted_at and _stored_time(standing.submitted_at)
        submission, state.late_penalty = self.put("submitted_assignment", key, {"timestamp": arrived}), 0.0
        for notebook, name in self.select("notebook", "id, name", assignment_id=assignment):
            key = {"assignment_id": submission, "notebook_id": notebook}
            submitted = self.put("submitted_notebook", key, {}, flagged=False)
            cells = self.select("base_cell", "id, name, type", notebook_id=notebook)
            for cell, grade_id, kind in cells:
                key = {"cell_id": cell, "notebook_id": submitted}
                self._write_cell(key, kind, (name, grade_id), state, standing)
            penalty = self._penalty(name, standing, deadline, state.late_penalty)
            self.put("submitted_notebook", {"id": submitted}, {"late_submission_penalty": penalty or None})
            state.late_penalty += penalty
        if standing.score is None:  # nbgrader would show its rows as a zero
            self.delete("submitted_notebook", assignment_id=submission)
            self.run("DELETE FROM submitted_assignment WHERE id = :id AND extension IS NULL", id=submission)

    def _write_cell(self, key: dict, kind: str, cell: tuple, state: StudentState, standing: Standing) -> None:
        if standing.score is None:
            self.delete("grade", **key)
            self.delete("comment", **key)
            return
        if kind != "SolutionCell" and (mark := state.marks.get(cell)):
            self.put("grade", key, _grade_row(mark))
        if kind != "GradeCell":
            blank = any(q.blank and q.cell == cell for q in standing.questions)
            old = [one.comment for one in state.grading.set_aside if one.cell == cell and one.comment]
            auto = f"On an earlier answer: {old[-1]}" if old else "No response." if blank else None
            self.put("comment", key, {"auto_comment": auto, "manual_comment": state.comments.get(cell)})

    def _penalty(self, notebook: str, standing: Standing, deadline: Deadline, so_far: float) -> float:
        """nbgrader keeps one for each notebook, and adds them up."""
        if deadline.plugin_due and not deadline.is_closed(standing.submitted_at):
            return plugin_penalty(self._course.config, standing, notebook, deadline)
        return standing.late_penalty - so_far


def _grade_row(mark: Mark) -> dict[str, Any]:
    scores = {"auto_score": mark.auto, "manual_score": mark.manual, "extra_credit": mark.extra_credit}
    return scores | {"needs_manual_grade": mark.auto is None and mark.manual is None}


def _stored_time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"
