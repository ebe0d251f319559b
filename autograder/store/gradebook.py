"""Reading and writing one assignment's part of the gradebook: nbgrader's rows, and ours beside them."""

import base64
import contextlib
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.formats import from_json, require_format, to_json
from autograder.model import Person, Plan, Standing
from autograder.store import backups
from autograder.store.adoption import from_format_1
from autograder.store.database import Database
from autograder.store.hand_marks import set_aside_all_but
from autograder.store.records import FORMAT, Act, LastGrading, Mark, StudentState
from autograder.store.work import Work

_OURS = "assignment VARCHAR(128) NOT NULL, student VARCHAR(128) NOT NULL, format INTEGER NOT NULL"
_TABLES = {
    "pokergrade_record": f"{_OURS}, data TEXT NOT NULL, PRIMARY KEY (assignment, student)",
    "pokergrade_work": f"{_OURS}, data TEXT NOT NULL, PRIMARY KEY (assignment, student)",
    "pokergrade_log": f"{_OURS}, data TEXT NOT NULL",
}
# CROSS JOIN holds SQLite to this order, in which every step has an index.
_SUBMITTED = (
    "assignment a CROSS JOIN submitted_assignment sa CROSS JOIN notebook n CROSS JOIN submitted_notebook sn"
)
_JOINED = """a.name = :assignment AND sa.assignment_id = a.id AND n.assignment_id = a.id
    AND sn.notebook_id = n.id AND sn.assignment_id = sa.id"""
_BY_CELL = f"""SELECT sa.student_id, n.name, c.name, {{}} FROM {_SUBMITTED} CROSS JOIN base_cell c CROSS JOIN {{}} x
    WHERE {_JOINED} AND c.notebook_id = n.id AND x.cell_id = c.id AND x.notebook_id = sn.id"""
_MARKS = _BY_CELL.format("x.auto_score, x.manual_score, x.extra_credit", "grade")
_COMMENTS = _BY_CELL.format("x.manual_comment", "comment") + " AND x.manual_comment <> ''"
_PENALTIES = f"SELECT sa.student_id, sn.late_submission_penalty FROM {_SUBMITTED} WHERE {_JOINED}"


class Gradebook(Database):
    def __init__(self, course: CourseFolder, assignment: str, on_wait: Callable[[str], None]) -> None:
        super().__init__(course, on_wait)
        self._course, self._assignment, self._tables = course, assignment, set[str]()

    def load(self, student: str | None = None) -> tuple[dict[str, StudentState], dict[str, Person]]:
        """Each student's state, and everyone whom nbgrader knows. It changes nothing, and makes no file."""
        self._tables = self.tables()
        if not self._tables:
            backups.require_no_earlier_work(self._course, self, self._course.assignments())
            return defaultdict(StudentState), {}
        with self.transaction(writing=False):
            states, rows = (
                self.read(student),
                self.run("SELECT id, first_name, last_name, email FROM student"),
            )
        if not (states or student):
            backups.require_no_earlier_work(self._course, self, [self._assignment])
        return states, {row[0]: Person(*(text or "" for text in row)) for row in rows}

    def read(self, student: str | None = None) -> dict[str, StudentState]:
        states: dict[str, StudentState] = defaultdict(StudentState)
        one, values = " AND sa.student_id = :student" * bool(student), self._key(student)
        for who, notebook, cell, *scores in self.run(_MARKS + one, **values):
            states[who].marks[notebook, cell] = Mark(*scores)
        for who, notebook, cell, text in self.run(_COMMENTS + one, **values):
            states[who].comments[notebook, cell] = text
        for who, penalty in self.run(_PENALTIES + one, **values):
            states[who].late_penalty += penalty or 0.0
        for who, written_as, data in self._our_rows("pokergrade_record", student):
            try:
                stored = json.loads(data)
                states[who].grading = from_json(
                    LastGrading, from_format_1(stored) if written_as < 2 else stored
                )
            except (ValueError, LookupError, TypeError):
                raise UserError(f"The gradebook's row for {who} is damaged. See {self.backups}.") from None
        return states

    def work(self, student: str) -> Work | None:
        """None for work that stock nbgrader graded, or that was stored in format 1."""
        for _, _, data in self._our_rows("pokergrade_work", student):
            return from_json(Work, json.loads(zlib.decompress(base64.b64decode(data))))
        return None

    def history(self, student: str | None) -> list[Act]:
        acts = [from_json(Act, json.loads(data)) for _, _, data in self._our_rows("pokergrade_log", student)]
        return sorted(acts, key=lambda act: act.when)

    def _key(self, student: str | None) -> dict[str, Any]:
        return {"assignment": self._assignment, "student": student}

    def _our_rows(self, table: str, student: str | None) -> list[Any]:
        sql = f"SELECT student, format, data FROM {table} WHERE assignment = :assignment"
        sql += " AND student = :student" * bool(student)
        rows = self.run(sql, **self._key(student)) if table in self._tables else []
        require_format("The gradebook", max((row[1] for row in rows), default=FORMAT), FORMAT)
        return rows

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction, for the methods below. The first one brings the gradebook up to our format."""
        if not self._tables >= _TABLES.keys():
            self._migrate()
        with self.transaction():
            # A database server locks rows, not the file.
            self.run("UPDATE assignment SET name = name WHERE name = :name", name=self._assignment)
            yield

    def _migrate(self) -> None:
        if self.path and (tables := self.tables()) and not tables >= _TABLES.keys():
            backups.copy_gradebook(self, f"before-format-{FORMAT}")
        with self.transaction():
            if not self.tables():
                from autograder.store.schema import create_tables

                create_tables(self)
            for table, columns in _TABLES.items():
                self.run(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
            self._tables = self.tables()

    def sync(self, plan: Plan) -> None:
        """Give nbgrader the plan's cells. What people gave to a cell that leaves goes into our row."""
        from autograder.store.schema import sync_notebooks

        with self.writing():
            before = self.read()
            sync_notebooks(self, self._assignment_id(), plan.notebooks)
            after = self.read()
            for student, state in before.items():
                if (grading := set_aside_all_but(state, after[student])) != state.grading:
                    self._put_ours("pokergrade_record", student, to_json(grading))

    def _assignment_id(self) -> str:
        key, settings = {"name": self._assignment}, self._course.settings
        values = {}
        if not self.run("SELECT 1 FROM assignment WHERE name = :name", **key):
            values["course_id"] = self.put("course", {"id": self._course.course_id})
        if due := settings.of(self._assignment).due:
            values["duedate"] = _stored_time(due if due.tzinfo else due.replace(tzinfo=settings.zone))
        return self.put("assignment", key, True, **values)

    def _put_ours(self, table: str, student: str, data: str) -> None:
        self.put(table, self._key(student), has_id=False, format=FORMAT, data=data)

    def write_work(self, student: str, work: Work) -> None:
        self._put_ours(
            "pokergrade_work", student, base64.b64encode(zlib.compress(to_json(work).encode(), 1)).decode()
        )

    def log(self, act: Act) -> None:
        self.insert("pokergrade_log", **self._key(act.student), format=FORMAT, data=to_json(act))

    def write(self, state: StudentState, standing: Standing) -> None:
        """`standing` is what `state` comes to. The state's late penalty is brought up to date."""
        self._put_ours("pokergrade_record", standing.student, to_json(state.grading))
        # Formgrader puts names into its pages unescaped.
        known = {key: re.sub('[<>"]', "", text) for key, text in vars(standing.person).items() if text}
        self.put("student", {"id": standing.student}, True, **{k: v for k, v in known.items() if k != "id"})
        assignment_id = self._assignment_id()
        key = {"assignment_id": assignment_id, "student_id": standing.student}
        arrived = standing.submitted_at and _stored_time(standing.submitted_at)
        submission = self.put("submitted_assignment", key, timestamp=arrived)
        state.late_penalty = 0.0
        notebooks = self.run(
            "SELECT id, name FROM notebook WHERE assignment_id = :id ORDER BY name", id=assignment_id
        )
        for notebook_id, name in notebooks:
            penalty = self._penalty(submission, name, standing, state.late_penalty)
            state.late_penalty += penalty
            key = {"assignment_id": submission, "notebook_id": notebook_id}
            submitted = self.put("submitted_notebook", key, late_submission_penalty=penalty or None)
            self._write_cells(notebook_id, name, submitted, state, standing)
        if standing.score is None:  # nbgrader would show its rows as a zero
            self.delete("submitted_notebook", assignment_id=submission)
            self.delete("submitted_assignment", id=submission)

    def _write_cells(
        self, notebook_id: str, name: str, submitted: str, state: StudentState, standing: Standing
    ) -> None:
        automatic = {(q.notebook, q.grade_id): "No response." for q in standing.questions if q.blank}
        for item in (item for item in state.grading.set_aside if item.comment):
            automatic[item.notebook, item.grade_id] = f"On an earlier answer: {item.comment}"
        cells = self.run("SELECT id, name, type FROM base_cell WHERE notebook_id = :id", id=notebook_id)
        for cell_id, grade_id, kind in cells:
            key, cell = {"cell_id": cell_id, "notebook_id": submitted}, (name, grade_id)
            if standing.score is None:
                self.delete("grade", **key)
                self.delete("comment", **key)
                continue
            if kind != "SolutionCell" and (mark := state.marks.get(cell)):
                scores = {
                    "auto_score": mark.auto,
                    "manual_score": mark.manual,
                    "extra_credit": mark.extra_credit,
                }
                self.put(
                    "grade", key, True, needs_manual_grade=mark.auto is None and mark.manual is None, **scores
                )
            if kind != "GradeCell":
                self.put(
                    "comment", key, auto_comment=automatic.get(cell), manual_comment=state.comments.get(cell)
                )

    def _penalty(self, submission: str, notebook: str, standing: Standing, so_far: float) -> float:
        """nbgrader keeps one for each notebook, and adds them up."""
        if not self._course.uses_nbgrader_penalties(self._assignment):
            return standing.late_penalty - so_far
        from autograder.store.schema import plugin_penalty

        sql = "SELECT a.duedate, sa.extension FROM assignment a, submitted_assignment sa WHERE sa.id = :id"
        [(due, extension)] = self.run(f"{sql} AND a.id = sa.assignment_id", id=submission)
        if not (due and standing.submitted_at):
            return 0.0
        if not isinstance(extension, timedelta):  # where there are no intervals, it is a time since 1970
            extension = _read_time(extension) - datetime.fromtimestamp(0, UTC) if extension else timedelta()
        seconds_late = (standing.submitted_at - _read_time(due) - extension).total_seconds()
        score = sum(question.earned for question in standing.questions if question.notebook == notebook)
        return (
            plugin_penalty(self._course.config, standing.student, score, seconds_late)
            if seconds_late > 0
            else 0.0
        )


def _stored_time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"


def _read_time(stored: object) -> datetime:
    return datetime.fromisoformat(str(stored)).replace(tzinfo=UTC)
