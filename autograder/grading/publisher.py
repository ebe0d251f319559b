"""Saving one student's result everywhere it belongs, in an order that survives a kill at any moment."""

import contextlib
import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from autograder.files import write_atomically
from autograder.grading.class_list import ClassList
from autograder.intake.timestamps import TIMESTAMP_FILE, timestamp_text
from autograder.model import Standing
from autograder.store.records import Record
from autograder.views.autograded import Notebook, answer_digests, read_notebooks
from autograder.views.feedback import write_page

if TYPE_CHECKING:
    from autograder.store.gradebook import GradebookWriter


class Publisher(contextlib.ExitStack):
    """Opens the gradebook only once there is something to write."""

    def __init__(self, students: ClassList, on_wait: Callable[[str], None]) -> None:
        super().__init__()
        self._students, self._on_wait = students, on_wait
        self._course, self._assignment = students.course, students.assignment
        self._writer: GradebookWriter | None = None

    def writer(self) -> "GradebookWriter":
        if self._writer is None:
            from autograder.store.gradebook import GradebookWriter

            self._writer = self.enter_context(
                GradebookWriter(self._course, self._students.plan, self._on_wait)
            )
        return self._writer

    @cached_property
    def _figures(self) -> dict[str, bytes]:
        """The hand-out's pictures, which formgrader looks for beside the notebook."""
        plan = self._students.plan
        prose = "".join(c.released for nb in plan.notebooks for c in nb.cells if c.cell_type == "markdown")
        pictures = (".png", ".jpg", ".jpeg", ".gif", ".svg")
        return {n: data for n, data in plan.files.items() if n.lower().endswith(pictures) and n in prose}

    def publish(self, student: str, record: Record, notebooks: Mapping[str, Notebook]) -> Standing:
        """The gradebook first and the feedback page last: without a page, the next run grades again."""
        folder = self._course.path("autograded", self._assignment, student)
        old = self._students.entries[student]
        earlier = read_notebooks(folder) if old.marks and not old.record.answers else {}
        self._course.feedback_page(self._assignment, student).unlink(missing_ok=True)
        standing = self._save(student, replace(record, answers=_digests(notebooks)), _digests(earlier))

        for name, notebook in notebooks.items():
            write_atomically(folder / f"{name}.ipynb", json.dumps(notebook, ensure_ascii=False))
        for name, data in self._figures.items() if notebooks else ():
            write_atomically(folder / name, data)
        for path in folder.glob("*.ipynb"):
            if path.stem not in notebooks:
                path.unlink()
        if notebooks and standing.submitted_at:
            write_atomically(folder / TIMESTAMP_FILE, timestamp_text(standing.submitted_at))
        else:
            (folder / TIMESTAMP_FILE).unlink(missing_ok=True)
        write_page(self._course, self._assignment, record, standing, notebooks)
        return standing

    def refresh(self, student: str, standing: Standing) -> Standing:
        """Bring the page, and the gradebook's late penalty, up to today's marks and due dates."""
        entry = self._students.entries[student]
        if entry.record.result and standing.late_penalty != entry.late_penalty and not standing.outdated:
            standing = self._save(student, entry.record, {})
        notebooks = read_notebooks(self._course.path("autograded", self._assignment, student))
        write_page(self._course, self._assignment, entry.record, standing, notebooks)
        return standing

    def _save(self, student: str, record: Record, marked_on: dict[str, dict[str, str]]) -> Standing:
        entry, standing = self.writer().save(self._students.people[student], record, marked_on)
        self._students.entries[student] = entry
        return standing


def _digests(notebooks: Mapping[str, Notebook]) -> dict[str, dict[str, str]]:
    return {name: answer_digests(notebook) for name, notebook in notebooks.items()}
