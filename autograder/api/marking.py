"""Marking one assignment, as the marking pages do it. Threads may share it."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from autograder.course import CourseFolder
from autograder.errors import Conflict, UserError
from autograder.grading.class_list import ClassList
from autograder.listener import Listener
from autograder.marking import decisions, review, rubrics, settling, sheet
from autograder.marking.answer_groups import AnswerGroups, alias_of
from autograder.marking.decisions import typed_number
from autograder.marking.questions import HandQuestion, hand_questions
from autograder.model import Person, Plan, RubricItem, Standing
from autograder.store.records import AuditEntry
from autograder.store.work import GradedCell

__all__ = ["Marking", "AnswerGroups", "MarkingSession", "typed_number"]

_NOBODY = "."  # no folder has this name, so no student's rows are read until they are needed


class Marking:
    """It remembers only what is slow to work out again, and checks that before it relies on it."""

    def __init__(self, name: str, open_folder: Callable[[], CourseFolder], listener: Listener) -> None:
        self._name, self._open_folder, self._listener = name, open_folder, listener
        self._known: tuple[str, Plan, dict[str, HandQuestion], dict[str, dict[str, str]]] | None = None

    @contextlib.contextmanager
    def sitting(self, whole_class: bool = False) -> Iterator["MarkingSession"]:
        """The course as it is now, for one page or one save. Only `standings` needs the `whole_class`."""
        only = None if whole_class else _NOBODY
        with ClassList(self._open_folder(), self._name, self._listener, only) as students:
            if not (known := self._known) or known[0] != students.tests:
                questions = hand_questions(students.course, students.plan)
                known = self._known = students.tests, students.plan, questions, defaultdict(dict)
            _, students.plan, questions, identities = known
            yield MarkingSession(
                students, {k: AnswerGroups(students, q, identities[k]) for k, q in questions.items()}
            )


class MarkingSession:
    """A student is named by the id under which their work is stored: for a group, its holder's."""

    def __init__(self, students: ClassList, questions: dict[str, AnswerGroups]) -> None:
        self._students, self.questions, self.assignment = students, questions, students.assignment
        self.overrule = partial(review.overrule_tests, students)

    def standings(self) -> list[Standing]:
        return self._students.standings()

    def holder(self, student: str) -> str:
        return self._students.holder(student)

    def alias(self, student: str) -> str:
        return alias_of(self.assignment, student)

    def student_with(self, alias: str) -> str | None:
        return next((student for student in self._students.people if self.alias(student) == alias), None)

    def name(self, student: str) -> str:
        group = self._students.enrolment.group_of.get(student)
        name = self._students.people.get(student, Person(student)).name
        return group.name if group else f"{name} ({student})" if name else student

    def history(self, student: str | None = None) -> list[AuditEntry]:
        return self._students.book.history(student)

    def similarity_page(self) -> Path:
        return self._students.course.similarity_page(self.assignment)

    def notebooks(self, student: str) -> dict[str, list[GradedCell]]:
        """Whole, with the staff's cells."""
        work, notebooks = self._students.work(student), self._students.autograded(student)
        for name, cells in notebooks.items():
            own = work.notebooks.get(name, [])
            if len(own) == len(cells):  # autograded/ has some Markdown as text
                pairs = zip(cells, own, strict=True)
                notebooks[name] = [kept if kept.source else cell for cell, kept in pairs]
        return work.notebooks | notebooks

    def change_item(
        self, question: str, old: RubricItem | None, text: str, points: float | None, by: str
    ) -> int:
        return rubrics.change_item(self._students, self.questions[question].question, old, text, points, by)

    def case(self, student: str) -> review.Case:
        return review.case_of(self._students, student)

    def resolve(self, student: str, version: str, note: str, by: str) -> None:
        case = self.case(student)
        if case.version != version and case.standing.needs_person:
            raise Conflict("The reasons for this review have changed.")
        decisions.resolve(self._students, student, note, by)

    def settle(self, question: str, how: str, by: str) -> settling.Settled:
        return settling.settle_question(self._students, question, how, by)

    def write_sheet(self, path: Path, hide_names: bool) -> int:
        self._require_graded()
        return sheet.write_answer_sheet(self._students, list(self.questions.values()), path, hide_names)

    def import_sheet(self, path: Path, by: str) -> int:
        self._require_graded()
        self._students.back_up()
        return sheet.read_answer_sheet(self._students, self.questions, path, decisions.name_in_log(by))

    def _require_graded(self) -> None:
        if not self.questions:
            raise UserError(f"{self.assignment} has no question that is marked by hand.")
        if not any(piles.marks for piles in self.questions.values()):
            raise UserError(f"Nothing is graded yet. {self._students.run_grade}")

    def back_up(self) -> None:
        self._students.back_up(unless_within=decisions.BACKUP_SECONDS)
