"""Everyone who is expected to hand in an assignment, and where each stands."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property

from autograder.course import CourseFolder
from autograder.course.source import has_tests, read_source, tests_digest
from autograder.errors import UserError
from autograder.intake.arrival import read_handed_in
from autograder.listener import Listener
from autograder.lms.people import read_enrolment
from autograder.model import Person, Plan, Result, Standing, Status
from autograder.notes import Audience, Note
from autograder.store import adoption, backups
from autograder.store.gradebook import Gradebook
from autograder.store.records import StudentState
from autograder.store.standing import combine
from autograder.store.work import Work


class ClassList(contextlib.ExitStack):
    """Joins the gradebook to what is in submitted/. With `only`, it reads no other student's rows."""

    def __init__(self, course: CourseFolder, assignment: str, listener: Listener, only: str | None) -> None:
        super().__init__()
        self.course, self.assignment, self.listener = course, assignment, listener
        self.run_grade = f"Run `pokergrade grade {assignment}`."
        self.source = read_source(course, assignment)
        self.tests = tests_digest(course, assignment, self.source)
        self.book = self.enter_context(Gradebook(course, assignment, listener.message))
        self.states, in_gradebook = self.book.load(only)
        self.submitters = set(course.submitters(assignment))
        collected = read_enrolment(course, assignment).people
        marked = [student for student, state in self.states.items() if state.marks]
        expected = {*self.submitters, *marked, *(collected or in_gradebook)} - course.excluded_students
        self.people = {s: collected.get(s) or in_gradebook.get(s) or Person(s) for s in sorted(expected)}
        self.handed_in = cache(lambda student: read_handed_in(course, assignment, self.people[student]))

    @cached_property
    def plan(self) -> Plan:
        from autograder.course.plan import build_plan

        return build_plan(self.course, self.assignment, self.source)

    def require(self, student: str) -> str:
        if student not in self.people:
            folder = self.course.path("submitted", self.assignment, student)
            raise UserError(f"There is no student {student!r}: no folder {folder}, and none on the roster.")
        return student

    def can_grade(self, student: str) -> bool:
        return student in self.submitters and student == student.encode("utf-8", "replace").decode()

    def result_in(self, state: StudentState) -> Result | None:
        by_nbgrader = state.marks and not state.grading.result
        return adoption.result_from_nbgrader(self.plan, state) if by_nbgrader else state.grading.result

    def is_current(self, student: str) -> bool:
        """Whether the stored result is of the files that are there now. Stock nbgrader's is taken to be."""
        grading, marks = self.states[student].grading, self.states[student].marks
        if not self.can_grade(student):
            return False
        return grading.files == self.handed_in(student).files if grading.result else bool(marks)

    def work(self, student: str) -> Work:
        folder = self.course.path("autograded", self.assignment, student)
        return self.book.work(student) or adoption.work_from_autograded(folder)

    def standings(self) -> list[Standing]:
        return list(map(self.standing, self.people))

    def standing(self, student: str) -> Standing:
        """A score is withheld where the files have changed since it was given."""
        state, person = self.states[student], self.people[student]
        grading, result = state.grading, self.result_in(state)
        if student not in self.submitters:
            gone = "Work was graded earlier, but its folder is no longer in submitted/."
            return self._without_score(person, Status.MISSING, gone if result else "Nothing was handed in.")
        if not self.can_grade(student):
            text = "The name of this student's folder is not valid UTF-8. Rename the folder."
            return self._without_score(person, Status.UNREADABLE, text)
        handed_in = self.handed_in(student)
        if result is None or not self.is_current(student):
            if handed_in.error:
                text = f"The submission's folder cannot be read: {handed_in.error}."
                return self._without_score(person, Status.UNREADABLE, text)
            text = f"These files have not been graded yet. {self.run_grade}"
            return self._without_score(person, Status.UNGRADED, text)
        standing = combine(self.course, handed_in, result, state)
        outdated = grading.setup and not result.unreadable and not has_tests(grading.setup, self.tests)
        return replace(standing, outdated=bool(outdated))

    def _without_score(self, person: Person, status: Status, text: str) -> Standing:
        note = Note(status.value, text, Audience.STAFF, needs_person=status is Status.UNREADABLE)
        return Standing(person, status, self.source.max_score, notes=(note,))

    @contextlib.contextmanager
    def editing(self, student: str) -> Iterator[StudentState]:
        """The student's state as it is this instant, to change. Nobody else writes until it is saved."""
        with self.book.writing():
            yield (state := self.book.read(student)[student])
            result = self.result_in(state)
            assert result
            self.book.write(state, combine(self.course, self.handed_in(student), result, state))
        self.states[student] = state

    def back_up(self, unless_within: float = 0) -> None:
        """A backup that fails is no reason to hold up the grades."""
        try:
            backups.back_up(self.book, unless_within)
        except UserError as error:
            self.listener.message(f"Warning: {error}")
