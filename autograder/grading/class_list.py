"""Everyone who is expected to hand in an assignment, and where each stands."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

from autograder.course import CourseFolder
from autograder.course.cache import read_cached_plan
from autograder.course.source import has_tests, read_source, tests_digest
from autograder.errors import UserError
from autograder.grades.group_work import choose_work
from autograder.grades.lateness import Deadline, under_plugin
from autograder.grades.slip_days import SlipDays
from autograder.grading.renamed import refuse_if_renamed
from autograder.intake.arrival import read_arrival, read_handed_in, read_secret
from autograder.listener import Listener
from autograder.model import HandedIn, Person, Plan, Result, Standing, Status
from autograder.notes import Audience, Note
from autograder.roster.enrolment import read_enrolment
from autograder.store import backups, migration
from autograder.store.gradebook import Gradebook
from autograder.store.records import Override, StudentState
from autograder.store.standing import combine, with_override
from autograder.store.work import GradedCell, Work

if TYPE_CHECKING:
    from autograder.roster.identities import Identity


class ClassList(contextlib.ExitStack):
    """Joins the gradebook to what is in submitted/. With `only`, it need read no other student's rows.

    A group's work is graded, marked and stored under one id, its `holder`.
    """

    def __init__(self, course: CourseFolder, assignment: str, listener: Listener, only: str | None) -> None:
        super().__init__()
        self.course, self.assignment, self.listener = course, assignment, listener
        self.run_grade = f"Run `pokergrade grade {assignment}`."
        self.source = read_source(course, assignment)
        self.tests = tests_digest(course, assignment, self.source)
        self.book = self.enter_context(Gradebook(course, assignment, listener.message))
        self.enrolment = read_enrolment(course, assignment)
        refuse_if_renamed(course, self.book, listener)
        self.states, in_gradebook = self.book.load(None if only in self.enrolment.group_of else only)
        self.submitters = set(course.submitters(assignment))
        collected = self.enrolment.people
        marked = [student for student, state in self.states.items() if state.marks]
        expected = {*self.submitters, *marked, *(collected or in_gradebook)} - course.excluded_students
        self.people = {s: collected.get(s) or in_gradebook.get(s) or Person(s) for s in sorted(expected)}
        teams = {folder for group in self.enrolment.groups for folder in group.folders}
        self.students = [student for student in self.people if student not in teams]
        self.handed_in, self.deadline = cache(self._handed_in), cache(self._deadline)
        self._chosen = cache(lambda group: choose_work(course, assignment, self.enrolment, group))
        self.slip_days = SlipDays(course, self._beside)

    def _beside(self, assignment: str) -> "ClassList":
        other = self.enter_context(ClassList(self.course, assignment, self.listener, None))
        other.slip_days = self.slip_days
        return other

    def holder(self, student: str) -> str:
        """Whose folder counts for this student."""
        group = self.enrolment.group_of.get(student)
        return (group and self._chosen(group).folder) or student

    def _handed_in(self, holder: str) -> HandedIn:
        handed_in = read_handed_in(self.course, self.assignment, self.people[holder])
        notes = (*handed_in.arrival.notes, *self.enrolment.notes_on(holder))
        if group := self.enrolment.group_of.get(holder):
            notes = (*notes, *self._chosen(group).notes, *self._left_behind(holder))
        return replace(handed_in, arrival=replace(handed_in.arrival, notes=notes))

    def _left_behind(self, holder: str) -> Iterator[Note]:
        """Marks stay with a folder, so a teammate's later work would lose them unnoticed."""
        for other in self.enrolment.sharing(holder):
            if other != holder and self.states[other].has_marks_by_hand:
                text = f"Marks or comments were given to the work of {other}, which no longer counts."
                advice = "Give again those that still apply, and resolve."
                yield Note("marks_left_behind", text, Audience.STAFF, True, advice, other)

    def _deadline(self, holder: str) -> Deadline:
        deadline = self.enrolment.deadline(self.course, self.assignment, self.people[holder])
        if self.course.uses_nbgrader_penalties(self.assignment):
            dates = filter(None, map(self.book.due_date, self.enrolment.sharing(holder)))
            return under_plugin(deadline, max(dates, default=None))
        if not self.course.settings.term.slip_days or holder not in self.submitters:
            return deadline
        when = read_arrival(
            self.course.path("submitted", self.assignment, holder), self.course.settings.zone
        ).when
        members = [one for one in self.enrolment.sharing(holder) if one in self.students]
        paying = [member for member in members if not self.ruling(member).excused]
        return replace(deadline, slip_days=self.slip_days.to_spend(self.assignment, paying, deadline, when))

    def slip_days_spent(self, student: str) -> int:
        return 0 if self.ruling(student).excused else self.deadline(self.holder(student)).slip_days

    @cached_property
    def identities(self) -> dict[str, "Identity"]:
        from autograder.roster.identities import identities

        return identities(
            self.course, self.assignment, self.enrolment, map(self.people.__getitem__, self.students)
        )

    @cached_property
    def rulings(self) -> dict[str, Override]:
        """One that was made before a student handed in follows them to their new id."""
        rulings = self.book.rulings()
        for old_id in sorted(rulings.keys() - self.people.keys()):
            heirs = [s for s, one in self.identities.items() if one.keys & set(rulings[old_id].known_as)]
            if len(heirs) == 1:
                rulings.setdefault(heirs[0], rulings[old_id])
            elif rulings[old_id].excused or rulings[old_id].adjustment:
                self.listener.message(
                    f"Warning: {old_id} was excused or adjusted in {self.assignment}, but nobody has that "
                    "id now. If they have another, do it again under that."
                )
        return rulings

    def ruling(self, student: str) -> Override:
        ruling = self.rulings.get(student, Override())
        return replace(ruling, excused=True) if student in self.enrolment.excused else ruling

    @cached_property
    def tried_plan(self) -> Plan | None:
        return read_cached_plan(self.course, self.assignment, self.source)

    @cached_property
    def plan(self) -> Plan:
        return self.tried_plan or self.new_plan()

    def new_plan(self) -> Plan:
        from autograder.course.plan import build_plan

        return build_plan(self.course, self.assignment, self.source)

    @cached_property
    def uses_exchange(self) -> bool:
        """Whether work came through nbgrader's exchange."""
        return any(read_secret(self.course.path("submitted", self.assignment, s)) for s in self.submitters)

    def require(self, student: str) -> str:
        if student not in self.people:
            folder = self.course.path("submitted", self.assignment, student)
            typed = student.casefold()
            meant = [p.id for p in self.people.values() if typed in (p.email.casefold(), p.name.casefold())]
            if typed and meant:
                raise UserError(f"Name {student!r} by their id: {' or '.join(meant)}.")
            raise UserError(f"There is no student {student!r}: no folder {folder}, and none on the roster.")
        return student

    def can_grade(self, student: str) -> bool:
        is_own = student in self.submitters and student == self.holder(student)
        return is_own and student == student.encode("utf-8", "replace").decode()

    def result_in(self, state: StudentState) -> Result | None:
        if state.marks and not state.grading.result:
            return migration.result_from_nbgrader(self.plan, state, self.book.cells())
        return state.grading.result

    def is_current(self, student: str) -> bool:
        """Whether the stored result is of the files that are there now. Stock nbgrader's is taken to be."""
        grading, marks = self.states[student].grading, self.states[student].marks
        if not self.can_grade(student):
            return False
        return grading.files == self.handed_in(student).files if grading.result else bool(marks)

    def work(self, student: str) -> Work:
        """For staff alone, since it may be what stock nbgrader ran beside the hidden tests."""
        return self.book.work(student) or migration.adopted_work(self.autograded(student))

    def autograded(self, student: str) -> dict[str, list[GradedCell]]:
        return migration.autograded_cells(self.course.path("autograded", self.assignment, student), self.plan)

    def standings(self) -> list[Standing]:
        return list(map(self.standing, self.students))

    def standing(self, student: str) -> Standing:
        standing = self.standing_of_work(self.holder(student))
        if group := self.enrolment.group_of.get(student):
            standing = replace(standing, person=self.people[student], group=group.name)
        return with_override(standing, self.ruling(student))

    def standing_of_work(self, student: str) -> Standing:
        """Before any ruling. A score is withheld where the files have changed since it was given."""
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
        standing = combine(self.course, handed_in, result, state, self.deadline(student))
        outdated = grading.setup and not result.unreadable and not has_tests(grading.setup, self.tests)
        return replace(standing, outdated=bool(outdated))

    def _without_score(self, person: Person, status: Status, text: str) -> Standing:
        note = Note(status.value, text, Audience.STAFF, needs_person=status is Status.UNREADABLE)
        return Standing(person, status, self.source.max_score, notes=(note,))

    @contextlib.contextmanager
    def editing(self, student: str) -> Iterator[StudentState]:
        """The student's state as it is this instant, to change. Nobody else writes until it is saved."""
        deadline = self.deadline(student)  # which may read other assignments
        with self.book.writing():
            yield (state := self.book.read(student)[student])
            result = self.result_in(state)
            assert result
            standing = combine(self.course, self.handed_in(student), result, state, deadline)
            self.book.write(state, standing, deadline)
        self.states[student] = state

    def fetch(self, student: str) -> StudentState:
        """Their state as it is this instant. Their group's is read too."""
        for one in self.enrolment.sharing(student):
            self.states[one] = self.book.read(one)[one]
        return self.states[student]

    def reload(self) -> None:
        self.states, _ = self.book.load()
        vars(self).pop("rulings", None)

    def back_up(self, unless_within: float = 0) -> None:
        """A backup that fails is no reason to hold up the grades."""
        try:
            backups.back_up(self.book, unless_within)
        except UserError as error:
            self.listener.message(f"Warning: {error}")
