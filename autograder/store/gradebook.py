"""The one writer of nbgrader's gradebook: one transaction for each submission."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Self, TypeVar

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties

from autograder.course import CourseFolder
from autograder.grading.class_list import combine
from autograder.model import Person, Plan, Standing
from autograder.store.database import CellRows, NotebookIds, Tables
from autograder.store.hand_marks import Digests, carry_over, set_aside
from autograder.store.records import (
    FORMAT,
    RECORD_TABLE,
    Entry,
    Record,
    SetAside,
    dump_record,
    load_record,
    patiently,
    sqlite_file,
)
from autograder.store.schema import create_gradebook, records, sync_assignment

T = TypeVar("T")


class GradebookWriter:
    """Uses the session of nbgrader's Gradebook, whose own methods commit after every row."""

    def __init__(self, course: CourseFolder, plan: Plan, on_wait: Callable[[str], None]) -> None:
        self._course, self._plan, self._on_wait = course, plan, on_wait
        self._book = patiently(course, self._open, on_wait)
        self._db = self._book.db()
        self._tables = Tables(self._db)
        self._transaction(self._sync)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._book.close()

    def save(self, person: Person, record: Record, marked_on: Digests) -> tuple[Entry, Standing]:
        """`marked_on` stands in for the old record's digests where stock nbgrader graded before us."""
        return self._transaction(lambda: self._save(person, record, marked_on))

    def _open(self) -> api.Gradebook:
        path, url = sqlite_file(self._course), self._course.db_url
        if path and not (path.exists() and path.stat().st_size):
            create_gradebook(path)
        return api.Gradebook(f"{url}?timeout=1" if path else url, self._course.course_id)

    def _transaction(self, work: Callable[[], T]) -> T:
        def attempt() -> T:
            try:
                if sqlite_file(self._course):
                    # Take the lock first, or a mark saved between our reading and writing would be lost.
                    self._tables.run("BEGIN IMMEDIATE")
                value = work()
                self._db.commit()
                return value
            except BaseException:
                self._db.rollback()
                raise

        return patiently(self._course, attempt, self._on_wait)

    def _sync(self) -> None:
        records.create(self._db.connection(), checkfirst=True)
        assignment = sync_assignment(self._db, self._course.course_id, self._plan, self._rescue_hand_marks)
        if due := self._course.settings.of(assignment.name).due:
            assignment.duedate = _naive_utc(
                due if due.tzinfo else due.replace(tzinfo=self._course.settings.zone)
            )
        self._assignment_id = assignment.id
        self._notebooks = {
            notebook.name: NotebookIds(
                notebook.id,
                {cell.name: cell.id for cell in (*notebook.grade_cells, *notebook.task_cells)},
                {cell.name: cell.id for cell in (*notebook.solution_cells, *notebook.task_cells)},
            )
            for notebook in assignment.notebooks
        }

    def _rescue_hand_marks(self, cell: Any) -> None:
        """A cell is leaving the assignment; what people gave it goes into our record."""
        place = (cell.notebook.name, cell.name)
        given = [(g, SetAside(*place, "", g.manual_score, g.extra_credit)) for g in cell.grades]
        given += [(c, SetAside(*place, "", comment=c.manual_comment)) for c in cell.comments]
        for row, item in given:
            if item.holds_something:
                student = row.notebook.assignment.student_id
                self._write_record(student, set_aside(self._read_record(student), item))

    def _read_record(self, student: str) -> Record:
        sql = f"SELECT format, data FROM {RECORD_TABLE} WHERE assignment = :assignment AND student = :student"
        row = self._tables.run(sql, {"assignment": self._plan.assignment, "student": student}).first()
        return load_record(*row) if row else Record()

    def _write_record(self, student: str, record: Record) -> None:
        key = {"assignment": self._plan.assignment, "student": student}
        self._tables.put(RECORD_TABLE, key, {"format": FORMAT, "data": dump_record(record)})

    def _save(self, person: Person, record: Record, marked_on: Digests) -> tuple[Entry, Standing]:
        assert record.result
        self._save_person(person)
        key = {"assignment_id": self._assignment_id, "student_id": person.id}
        submission = self._tables.row_id("submitted_assignment", key)
        old, rows = Entry(self._read_record(person.id)), {}
        for name, ids in self._notebooks.items():
            key = {"notebook_id": ids.id, "assignment_id": submission}
            rows[name] = CellRows(
                self._tables, name, ids, self._tables.row_id("submitted_notebook", key, flagged=False)
            )
            rows[name].read_into(old)

        new = carry_over(old, old.record.answers or marked_on, record)
        standing = combine(self._course, self._plan.assignment, person, record.result, new)
        self._write_record(person.id, new.record)
        if standing.score is None:  # nbgrader would show its rows as a zero
            for cells in rows.values():
                cells.delete()
            self._tables.run("DELETE FROM submitted_assignment WHERE id = :id", {"id": submission})
            return new, standing

        table = api.SubmittedAssignment.__table__
        timestamp = standing.submitted_at and _naive_utc(standing.submitted_at)
        self._db.execute(table.update().where(table.c.id == submission).values(timestamp=timestamp))
        penalties = self._penalties(submission, standing)
        blank = {(question.notebook, question.grade_id) for question in standing.questions if question.blank}
        for name, cells in rows.items():
            cells.write(new, blank, penalties.get(name))
        new.late_penalty = sum(penalties.values())
        return new, replace(standing, late_penalty=new.late_penalty)

    def _save_person(self, person: Person) -> None:
        self._tables.row_id("student", {"id": person.id}, id=person.id)
        known = {"first_name": person.first_name, "last_name": person.last_name, "email": person.email}
        # Formgrader puts names into its pages unescaped.
        if values := {column: re.sub('[<>"]', "", value) for column, value in known.items() if value}:
            self._tables.put("student", {"id": person.id}, values)

    def _penalties(self, submission_id: str, standing: Standing) -> dict[str, float]:
        """By notebook: nbgrader keeps them so, and adds them up."""
        if not self._course.uses_nbgrader_penalties(self._plan.assignment):
            return {self._plan.notebooks[0].name: standing.late_penalty}
        seconds_late = self._db.get(api.SubmittedAssignment, submission_id).total_seconds_late
        step = AssignLatePenalties(config=self._course.config)
        step.init_plugin()
        penalties = {}
        for name in self._notebooks if seconds_late > 0 else ():
            score = sum(question.earned for question in standing.questions if question.notebook == name)
            penalty = step.plugin_inst.late_submission_penalty(standing.person.id, score, seconds_late)
            penalties[name] = min(max(penalty or 0.0, 0.0), score)
        return penalties


def _naive_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)
