"""Reading and writing one assignment's part of the gradebook: nbgrader's rows, and ours beside them.

Reading changes nothing and makes no file. To change something, read it and write it back inside one
`writing` block, so that no mark is lost which another program saves meanwhile:

    with Gradebook(course, "hw", print) as book, book.writing():
        state = book.read("ada")["ada"]
        set_mark(state, ("hw", "why"), 3)
        book.write_marks("ada", state)

Most code does that through `ClassList.editing`, which also brings the late penalty up to date.
"""

import contextlib
import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.formats import from_json, require_format, to_json
from autograder.grades.deadline import Deadline
from autograder.model import Person, Plan, Standing
from autograder.store import backups, migration, nbgrader_rows
from autograder.store.database import Database
from autograder.store.inherited_rubrics import restate_inherited_rubrics
from autograder.store.late_plugin import plugin_penalty
from autograder.store.log import AuditEntry
from autograder.store.own_tables import (
    LOG,
    OVERRIDES,
    RECORDS,
    RUBRICS_AND_LOCKS,
    TABLES,
    WORK,
    removed_students,
)
from autograder.store.planned_cells import copy_cells, stored_cells, sync_notebooks
from autograder.store.records import FORMAT, CellKey, Mark, Override, StudentState
from autograder.store.rubrics_and_locks import RubricsAndLocks
from autograder.store.work import Work, unpacked


class _OwnRow(NamedTuple):
    """A row of one of our own tables."""

    student: str
    format: int
    data: str


class Gradebook(Database):
    """One assignment's part of the gradebook. Call the methods that write only inside `writing`."""

    def __init__(self, course: CourseFolder, assignment: str, on_wait: Callable[[str], None]) -> None:
        super().__init__(course, on_wait)
        self.assignment = assignment
        self._course = course
        self._is_writing = False
        self._has_checked_format = False

    @cached_property
    def _tables(self) -> set[str]:
        return self.tables()

    @cached_property
    def _removed(self) -> set[str]:
        """The students whose rows are left over, and no longer count."""
        return removed_students(self) if RECORDS in self._tables else set()

    # Reading.

    def load(self, student: str | None = None) -> tuple[dict[str, StudentState], dict[str, Person]]:
        """What `read` gives, and everyone whom nbgrader knows, as of one instant.

        Raises UserError if the gradebook seems to have been lost.
        """
        self._tables = self.tables()
        if not self._tables:
            backups.require_no_earlier_work(self._course, self, self._course.assignments())
            return defaultdict(StudentState), {}
        with self.transaction(writing=False):
            people = self.people()
            states = self.read(student)
            if not (states or student):
                backups.require_no_earlier_work(self._course, self, [self.assignment])
        return states, people

    def people(self) -> dict[str, Person]:
        """Everyone whom nbgrader knows, by id."""
        rows = self._query("SELECT id, first_name, last_name, email FROM student")
        people = [Person(*(text or "" for text in row)) for row in rows]
        return {person.id: person for person in people}

    def read(self, student: str | None = None) -> dict[str, StudentState]:
        """Each student's state, or only that of `student`. Looking up anyone else gives an empty state."""
        states: dict[str, StudentState] = defaultdict(StudentState)
        condition = nbgrader_rows.OF_STUDENT if student else ""
        key = self._key(student)
        for owner, notebook, grade_id, *scores in self.run(nbgrader_rows.MARKS + condition, **key):
            states[owner].marks[notebook, grade_id] = Mark(*scores)
        for owner, notebook, grade_id, text in self.run(nbgrader_rows.COMMENTS + condition, **key):
            states[owner].comments[notebook, grade_id] = text
        for owner, penalty in self.run(nbgrader_rows.PENALTIES + condition, **key):
            states[owner].late_penalty += penalty or 0.0
        for row in self._own_rows(RECORDS, student):
            try:
                states[row.student].grading = migration.read_record(json.loads(row.data), row.format)
            except (ValueError, LookupError, TypeError):
                problem = f"The gradebook's row for {row.student} is damaged."
                raise UserError(f"{problem} See {self.backups}.") from None
        return states

    def assignments(self) -> list[str]:
        """The names of all assignments that the gradebook knows."""
        return [name for (name,) in self._query("SELECT name FROM assignment")]

    def has_results(self) -> bool:
        """Whether anyone has a score in this assignment."""
        return bool(self._query(nbgrader_rows.ANY_SUBMISSION, assignment=self.assignment))

    def cells(self) -> dict[CellKey, float | None]:
        """The cells that nbgrader knows, with their points. They are the source's as of the last `sync`."""
        return stored_cells(self, self.assignment) if "task_cells" in self._tables else {}

    def due_date(self, student: str) -> datetime | None:
        """nbgrader's own due date, with the extension that it has for this student."""
        rows = self._query(nbgrader_rows.DUE_DATE, **self._key(student))
        due, extension = rows[0] if rows else (None, None)
        if not due:
            return None
        if isinstance(extension, str):  # SQLite gives times as text, and an interval as a time
            extension = datetime.fromisoformat(extension) - datetime(1970, 1, 1)
        return datetime.fromisoformat(str(due)).replace(tzinfo=UTC) + (extension or timedelta())

    def marks_of(self, cell: CellKey) -> dict[str, Mark]:
        """One cell's marks by student, for everyone who has a score."""
        rows = self._rows_of_cell(nbgrader_rows.MARKS, cell)
        return {student: Mark(*scores) for student, _, _, *scores in rows}

    def comments_on(self, cell: CellKey) -> dict[str, str]:
        """One cell's comments by student."""
        return {student: text for student, _, _, text in self._rows_of_cell(nbgrader_rows.COMMENTS, cell)}

    def work(self, student: str) -> Work | None:
        """The student's cells. None for work that stock nbgrader or an earlier release graded."""
        rows = self._own_rows(WORK, student)
        if not rows:
            return None
        return migration.read_work(unpacked(rows[0].data))

    def rubrics_and_locks(self) -> RubricsAndLocks:
        rows = self._own_rows(RUBRICS_AND_LOCKS)
        return from_json(RubricsAndLocks, json.loads(rows[0].data)) if rows else RubricsAndLocks()

    def overrides(self) -> dict[str, Override]:
        """Excusals and adjustments, by the id that the student had when they were made."""
        return {row.student: from_json(Override, json.loads(row.data)) for row in self._own_rows(OVERRIDES)}

    def history(self, student: str | None = None) -> list[AuditEntry]:
        """The log, or one student's part of it, oldest first."""
        entries = [from_json(AuditEntry, json.loads(row.data)) for row in self._own_rows(LOG, student)]
        return sorted(entries, key=lambda entry: entry.when)

    def _key(self, student: str | None) -> dict[str, Any]:
        return {"assignment": self.assignment, "student": student}

    def _query(self, sql: str, **values: Any) -> list[Any]:
        """Like `run`, but a gradebook that does not exist yet has no rows, and is not made."""
        return self.run(sql, **values) if self._tables else []

    def _rows_of_cell(self, sql: str, cell: CellKey) -> list[Any]:
        notebook, grade_id = cell
        sql += nbgrader_rows.OF_CELL
        return self._query(sql, assignment=self.assignment, notebook=notebook, cell=grade_id)

    def _own_rows(self, table: str, student: str | None = None) -> list[_OwnRow]:
        """This assignment's rows in a table of ours. Raises UserError if a later release wrote any."""
        sql = f"SELECT student, format, data FROM {table} WHERE assignment = :assignment"
        if student:
            sql += " AND student = :student"
        if table not in self._tables:
            return []
        rows = [_OwnRow(*row) for row in self.run(sql, **self._key(student))]
        require_format("The gradebook", max((row.format for row in rows), default=FORMAT), FORMAT)
        if table == LOG:
            return rows
        return [row for row in rows if row.student not in self._removed]

    # Writing.

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction in which nobody else can write. One inside another is part of it.

        The first one backs up a gradebook of an older format, and adds any tables that are missing.
        """
        if self._is_writing:
            yield
            return
        self._back_up_older_format()
        with self.transaction():
            if TABLES.keys() - self._tables:
                from autograder.store.schema import create_tables

                self._tables = create_tables(self, TABLES)
            # A database server locks rows, not the file.
            self.run("UPDATE assignment SET name = name WHERE name = :name", name=self.assignment)
            self._delete_removed()
            self._is_writing = True
            try:
                yield
            finally:
                self._is_writing = False

    def _back_up_older_format(self) -> None:
        if self._has_checked_format:
            return
        if self.path and self._tables and migration.has_older_format(self, self._tables):
            backups.copy_gradebook(self, f"before-format-{FORMAT}")
        self._has_checked_format = True

    def _delete_removed(self) -> None:
        """Delete what removed students left behind, before a new row of nbgrader's could make it count again.

        The log stays.
        """
        if not self._removed:
            return
        for student in removed_students(self):
            for table in (RECORDS, WORK, OVERRIDES):
                self.delete(table, student=student)
        self._removed = set()

    def sync(self, plan: Plan) -> None:
        """Give nbgrader the plan's cells. A cell that leaves takes its marks along, so read them first."""
        with self.writing():
            shared = self.rubrics_and_locks()
            if shared.inherited_scales:
                restate_inherited_rubrics(shared, self._course, plan, self.read().values(), self.cells())
                self.write_rubrics_and_locks(shared)
            sync_notebooks(self, self._put_assignment(), plan.notebooks)

    def write_due_date(self, due: datetime) -> None:
        """Set nbgrader's own due date."""
        self.put("assignment", {"id": self._put_assignment()}, {"duedate": nbgrader_rows.stored_time(due)})

    def write_cells_of(self, other: "Gradebook") -> None:
        """Give nbgrader the cells that another gradebook has for this assignment, without any marks."""
        copy_cells(other, self, self.assignment, self._put_assignment())

    def write_work(self, student: str, packed: str) -> None:
        """Store a student's cells, as `Work.packed` gives them."""
        self._put_own_row(WORK, student, packed)

    def write_override(self, student: str, override: Override) -> None:
        self._put_own_row(OVERRIDES, student, to_json(override))

    def write_rubrics_and_locks(self, shared: RubricsAndLocks) -> None:
        self._put_own_row(RUBRICS_AND_LOCKS, "", to_json(shared))

    def log(self, entry: AuditEntry) -> None:
        """Add a line to the log."""
        self.insert(LOG, **self._key(entry.student), format=FORMAT, data=to_json(entry))

    def write_marks(self, student: str, state: StudentState) -> None:
        """Write our record, and the scores in those rows of nbgrader's that exist.

        Unlike `write`, it needs no standing, and so none of the student's files.
        """
        self._put_own_row(RECORDS, student, to_json(state.grading))
        rows = self.run(nbgrader_rows.GRADE_ROW_IDS + nbgrader_rows.OF_STUDENT, **self._key(student))
        for _, notebook, grade_id, row_id in rows:
            self.put("grade", {"id": row_id}, nbgrader_rows.grade_columns(state.marks[notebook, grade_id]))

    def write(self, state: StudentState, standing: Standing, deadline: Deadline) -> None:
        """Write our record and all of nbgrader's rows for one submission.

        `standing` is what `state` comes to. The state's late penalty is brought up to date.
        """
        self._put_own_row(RECORDS, standing.student, to_json(state.grading))
        nbgrader_rows.put_student(self, standing.person)
        assignment_id = self._put_assignment()
        timestamp = standing.submitted_at and nbgrader_rows.stored_time(standing.submitted_at)
        key = {"assignment_id": assignment_id, "student_id": standing.student}
        submission_id = self.put("submitted_assignment", key, {"timestamp": timestamp})

        state.late_penalty = 0.0
        for notebook_id, notebook in self.select("notebook", "id, name", assignment_id=assignment_id):
            submitted_id = nbgrader_rows.write_notebook(
                self, submission_id, notebook_id, notebook, state, standing
            )
            penalty = self._notebook_penalty(notebook, standing, deadline, state.late_penalty)
            self.put("submitted_notebook", {"id": submitted_id}, {"late_submission_penalty": penalty or None})
            state.late_penalty += penalty

        if not standing.is_graded:  # nbgrader would show its rows as a zero
            self.delete("submitted_notebook", assignment_id=submission_id)
            sql = "DELETE FROM submitted_assignment WHERE id = :id AND extension IS NULL"
            self.run(sql, id=submission_id)

    def _notebook_penalty(
        self, notebook: str, standing: Standing, deadline: Deadline, so_far: float
    ) -> float:
        """nbgrader keeps a late penalty for each notebook, and adds them up. Ours all goes on the first."""
        if deadline.plugin_sets_penalty(standing.submitted_at):
            return plugin_penalty(self._course.config, standing, notebook, deadline)
        return standing.late_penalty - so_far

    def _put_assignment(self) -> str:
        """Make or update nbgrader's row for the assignment, and return its id."""
        key = {"name": self.assignment}
        values = {}
        if not self.select("assignment", "id", **key):
            values["course_id"] = self.put("course", {"id": self._course.course_id}, {})
        if due := self._course.settings.due_of(self.assignment):
            values["duedate"] = nbgrader_rows.stored_time(due)
        return self.put("assignment", key, values)

    def _put_own_row(self, table: str, student: str, data: str) -> None:
        self.delete(table, **self._key(student))
        self.insert(table, **self._key(student), format=FORMAT, data=data)


def stored_assignments(
    course: CourseFolder, on_wait: Callable[[str], None], excepted: Collection[str] = ()
) -> Iterator[tuple[str, Gradebook]]:
    """Each assignment's name with its part of the gradebook, which is open until the next is asked for."""
    with Gradebook(course, "", on_wait) as book:
        names = book.assignments()
    for name in sorted(set(names) - set(excepted)):
        with Gradebook(course, name, on_wait) as book:
            yield name, book
