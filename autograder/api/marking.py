"""Marking one assignment, as the marking pages do it.

A `Marking` lasts as long as the server, and threads may share it. Each page or save opens a session of its
own, which sees the course as it is at that moment:

    with assignment.marking().session() as session:
        waiting = session.questions["why"].unmarked
"""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder.api.class_view import ClassView
from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.listener import Listener
from autograder.marking import decisions, history, review, rubrics, settling, sheet, sheet_import, undoing
from autograder.marking.answer_groups import AnswerDigests, AnswerGroups, alias_of
from autograder.marking.history import Act
from autograder.marking.progress import Progress, progress_of
from autograder.marking.questions import ManualQuestion, manual_questions
from autograder.marking.review import QuestionReview
from autograder.marking.rubrics import new_item, sum_warning
from autograder.marking.validation import name_in_log, typed_number
from autograder.marking.versions import require_version, whole_rubric_version
from autograder.model import Person, Plan, RubricItem, Standing
from autograder.store.work import GradedCell

__all__ = [
    "AnswerGroups", "Marking", "MarkingSession", "Progress", "QuestionReview", "new_item", "sum_warning",
    "typed_number", "whole_rubric_version",
]  # fmt: skip

_NOBODY = "."  # no folder has this name, so no student's rows are read until they are needed


@dataclass(frozen=True)
class _Cache:
    """What is slow to work out again. It holds for as long as the tests stay the same."""

    tests: str  # their digest
    plan: Plan
    questions: dict[str, ManualQuestion]
    digests: dict[str, dict[str, AnswerDigests]]  # of answers, by question and student


class Marking:
    """Opens marking sessions on one assignment. It keeps only a cache, which is checked before it is used."""

    def __init__(self, name: str, open_folder: Callable[[], CourseFolder], listener: Listener) -> None:
        self._name = name
        self._open_folder = open_folder
        self._listener = listener
        self._cache: _Cache | None = None

    @contextlib.contextmanager
    def session(self, whole_class: bool = False) -> Iterator["MarkingSession"]:
        """The course as it is now, for one page or one save. Standings need the `whole_class`."""
        only = None if whole_class else _NOBODY
        with ClassList(self._open_folder(), self._name, self._listener, only) as class_list:
            cache = self._cache  # read once, since another thread may replace it
            if not cache or cache.tests != class_list.tests:
                questions = manual_questions(class_list.course, class_list.plan)
                cache = _Cache(class_list.tests, class_list.plan, questions, defaultdict(dict))
                self._cache = cache
            class_list.plan = cache.plan
            groups = {
                key: AnswerGroups(class_list, question, cache.digests[key])
                for key, question in cache.questions.items()
            }
            yield MarkingSession(class_list, groups)


class MarkingSession:
    """All that a marker can see and do in one request.

    A student is named by the id under which their work is stored: for a group, that is its submitter's.
    """

    def __init__(self, class_list: ClassList, questions: dict[str, AnswerGroups]) -> None:
        self.assignment = class_list.assignment
        self.questions = questions  # those that are marked by hand, by key
        self.zone = class_list.course.settings.zone
        self._class_list = class_list

    def standings(self) -> list[Standing]:
        return self._class_list.standings()

    def progress(self) -> Progress:
        return progress_of(self._class_list, self.questions.values())

    def class_view(self) -> ClassView:
        """What only the instructor's pages show."""
        return ClassView(self._class_list)

    def submitter(self, student: str) -> str:
        """Whose folder counts for this student."""
        return self._class_list.submitter(student)

    def members(self, submitter: str) -> list[str]:
        """The students for whom this folder counts."""
        sharing = self._class_list.class_record.sharing(submitter)
        return [student for student in sharing if student in self._class_list.students]

    def knows(self, student: str) -> bool:
        return student in self._class_list.people

    def alias(self, student: str) -> str:
        """What stands for the student in a URL."""
        return alias_of(self.assignment, student)

    def student_with(self, alias: str) -> str | None:
        return next((student for student in self._class_list.people if self.alias(student) == alias), None)

    def name(self, student: str) -> str:
        """What a page calls this work's author: the group's name, or the student's with their id."""
        if group := self._class_list.class_record.group_of.get(student):
            return group.name
        return self._class_list.people.get(student, Person(student)).label

    def history(self, student: str | None = None) -> list[Act]:
        """What people have done, or one student's part of it, newest first."""
        return history.acts_in(self._class_list.book.history(student))

    def act(self, act_id: str) -> Act:
        """The whole of one act, for all its students."""
        return history.find_act(self.history(), act_id)

    def undo(self, act_id: str, by: str) -> list[str]:
        """Take an act back, as `undoing.undo` does."""
        questions = {key: groups.question for key, groups in self.questions.items()}
        return undoing.undo(self._class_list, questions, act_id, by)

    def similarity_page(self) -> Path:
        return self._class_list.course.similarity_page(self.assignment)

    def notebooks(self, student: str) -> dict[str, list[GradedCell]]:
        """The student's whole notebooks, by name.

        Only autograded/ has the staff's cells. But it has some of the student's Markdown as plain text, so
        their own cells come from the gradebook.
        """
        stored = self._class_list.work(student).notebooks
        notebooks = dict(stored)
        for name, cells in self._class_list.autograded(student).items():
            stored_cells = stored.get(name, [])
            if len(stored_cells) == len(cells):
                pairs = zip(stored_cells, cells, strict=True)
                cells = [stored_cell if stored_cell.source else cell for stored_cell, cell in pairs]
            notebooks[name] = cells
        return notebooks

    def edit_rubric(self, question: str, version: str, items: list[RubricItem], by: str) -> int:
        """Add, change and remove a rubric's items at once, as `rubrics.edit_rubric` does."""
        return rubrics.edit_rubric(self._class_list, self.questions[question].question, version, items, by)

    def review(self, student: str) -> review.SubmissionReview:
        return review.review_submission(self._class_list, student)

    def overrule(
        self,
        student: str,
        question: str,
        version: str,
        scores: Mapping[str, float | None],
        extra_credit: float,
        comment: str,
        by: str,
    ) -> None:
        """Save one question of the student's review, as `review.overrule_tests` does."""
        review.overrule_tests(self._class_list, student, question, version, scores, extra_credit, comment, by)

    def resolve(self, student: str, version: str, note: str, by: str, zero: bool = False) -> None:
        """Close the student's open notes. Raises Conflict if those are not the ones of that `version`."""
        current = self.review(student)
        if current.standing.needs_person or zero:
            require_version(version, current.version, "The reasons for this review have changed.")
        decisions.resolve(self._class_list, student, note, by, zero)

    def reply(self, student: str, number: int, text: str, by: str) -> None:
        """Answer one request for a regrade."""
        self._class_list.fetch(student)
        decisions.answer_requests(self._class_list, student, text, "", by, number)

    def settle(self, question: str, how: str, by: str) -> settling.Settled:
        return settling.settle_question(self._class_list, question, how, by)

    def write_sheet(self, path: Path, hide_names: bool) -> int:
        self._require_graded()
        return sheet.write_answer_sheet(self._class_list, list(self.questions.values()), path, hide_names)

    def import_sheet(self, path: Path, by: str) -> int:
        self._require_graded()
        self._class_list.back_up()
        return sheet_import.read_answer_sheet(self._class_list, self.questions, path, name_in_log(by))

    def back_up(self) -> None:
        """Back the gradebook up, unless that was done lately."""
        decisions.back_up_now_and_then(self._class_list)

    def _require_graded(self) -> None:
        if not self.questions:
            raise UserError(f"{self.assignment} has no question that is marked by hand.")
        if not any(groups.marks for groups in self.questions.values()):
            raise UserError(f"Nothing is graded yet. {self._class_list.run_grade_advice}")
