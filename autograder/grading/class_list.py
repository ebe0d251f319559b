"""Everyone who is expected to hand in an assignment, and where each stands.

Three things say who is in a class: the folders in submitted/, the record that `collect` keeps, and the
gradebook. `ClassList` joins them, and nearly every command starts by opening one.

A group's work is graded, marked and stored once, under the id of its *submitter*: the folder that counts. If
Ada and Ben are a group and Ben handed in, `submitter("ada")` is "ben". Ada's standing is then that of Ben's
work, with her own name and her own excusal or adjustment.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import cache, cached_property

from autograder.course import CourseFolder
from autograder.course.cache import read_cached_plan
from autograder.course.source import read_source, tests_digest
from autograder.errors import UserError
from autograder.files import content_digest, has_any_changed
from autograder.grades.credit import counted_maximum
from autograder.grades.deadline import Deadline, with_plugin_due
from autograder.grades.groups import Choice
from autograder.grading.group_work import find_group_work
from autograder.grading.renamed import refuse_if_renamed
from autograder.grading.rivals import Choices
from autograder.grading.slip_ledger import SlipLedger
from autograder.intake.arrival import read_arrival, read_handed_in, read_secret
from autograder.listener import Listener, as_warning
from autograder.lms import systems
from autograder.lms.records import notes_on_folder, read_class_record
from autograder.model import HandedIn, Person, Plan, Result, RubricItem, Standing, Status
from autograder.notes import Audience, Note
from autograder.roster.class_record import Group
from autograder.roster.deadlines import policy_warnings
from autograder.roster.identities import Identity, identify_class
from autograder.roster.index import StudentIndex
from autograder.roster.roster_file import Field
from autograder.store import backups, migration
from autograder.store.gradebook import Gradebook
from autograder.store.migration import was_graded_with
from autograder.store.records import Override, StudentState
from autograder.store.standing import combine, with_override
from autograder.store.work import GradedCell, Work
from autograder.text import valid_unicode


class ClassList(contextlib.ExitStack):
    """One assignment's students, joined to their work and their rows in the gradebook. Use it in a `with`.

    Files are read once, so it shows submitted/ as it was when first asked. With `only`, a student's id, it
    need read no other student's rows.
    """

    def __init__(self, course: CourseFolder, assignment: str, listener: Listener, only: str | None) -> None:
        super().__init__()
        self.course = course
        self.assignment = assignment
        self.listener = listener
        self.run_grade_advice = f"Run `pokergrade grade {assignment}`."
        self.source = read_source(course, assignment)
        self.tests = tests_digest(course, assignment, self.source)  # a digest of the tests as they are now
        self.book = self.enter_context(Gradebook(course, assignment, listener.message))
        self.class_record = read_class_record(course, assignment)
        refuse_if_renamed(course, self.book, listener)

        if only in self.class_record.group_of:
            only = None  # their work may be stored under a teammate
        self.states, gradebook_people = self.book.load(only)
        self.submitters = set(course.submitters(assignment))  # all who have a folder in submitted/
        self.people = self._expected_people(gradebook_people)  # teams' own folders included
        team_folders = self.class_record.team_folders
        self.students = [student for student in self.people if student not in team_folders]

        self.slip_ledger = SlipLedger(course, self._open_with_same_ledger)
        self._group_choices: dict[Group, Choice] = {}
        self._handed_in: dict[str, HandedIn] = {}
        self._deadlines: dict[str, Deadline] = {}
        self._content_digest = cache(content_digest)  # so that a class asks the disk once for each file

    # Who is in the class.

    def _expected_people(self, gradebook_people: dict[str, Person]) -> dict[str, Person]:
        """Gather all who have work or marks, and `collect`'s class or else all whom the gradebook knows."""
        collected = self.class_record.people
        expected = set(collected or gradebook_people)
        expected |= self.submitters
        expected |= {student for student, state in self.states.items() if state.marks}
        expected -= self.course.excluded_students
        known = gradebook_people | collected
        return {student: known.get(student) or Person(student) for student in sorted(expected)}

    def require(self, student: str) -> str:
        """Return an id that staff typed, or raise UserError if nobody has it."""
        if student in self.people:
            return student
        index = StudentIndex[str]()
        for person in self.people.values():
            index.add(
                person.id, [(Field.EMAIL, person.email.casefold()), (Field.NAME, person.name.casefold())]
            )
        meant = index.with_id(student.casefold())
        if student and meant:
            raise UserError(f"Name {student!r} by their id: {' or '.join(meant)}.")
        folder = self.course.path("submitted", self.assignment, student)
        raise UserError(f"There is no student {student!r}: no folder {folder}, and none on the roster.")

    @cached_property
    def identities(self) -> dict[str, Identity]:
        """What tells who each student is, for finding them in another assignment."""
        people = [self.people[student] for student in self.students]
        return identify_class(self.course, self.assignment, self.class_record, people, systems.all_sources())

    # What they handed in.

    def submitter(self, student: str) -> str:
        """Name the folder that counts for a student: their own, or the one that counts for their group."""
        group = self.class_record.group_of.get(student)
        if group is None:
            return student
        return self._group_choice(group).folder or student

    def can_grade(self, student: str) -> bool:
        """Whether the student has a folder that counts, under a name that the gradebook can store."""
        counts = student in self.submitters and student == self.submitter(student)
        return counts and student == valid_unicode(student)

    def handed_in(self, submitter: str) -> HandedIn:
        """Read a folder's digests and arrival, with the notes on whether it should count."""
        if submitter not in self._handed_in:
            self._handed_in[submitter] = self._read_handed_in(submitter)
        return self._handed_in[submitter]

    @cached_property
    def uses_exchange(self) -> bool:
        """Whether any work came through nbgrader's exchange."""
        folders = (self.course.path("submitted", self.assignment, student) for student in self.submitters)
        return any(map(read_secret, folders))

    def _group_choice(self, group: Group) -> Choice:
        if group not in self._group_choices:
            self._group_choices[group] = find_group_work(
                self.course, self.assignment, self.class_record, group, self.choices.by_folder
            )
        return self._group_choices[group]

    def _read_handed_in(self, submitter: str) -> HandedIn:
        handed_in = read_handed_in(self.course, self.assignment, self.people[submitter])
        notes = [*handed_in.arrival.notes, *notes_on_folder(self.class_record, submitter)]
        notes += self.choices.notes(submitter)
        group = self.class_record.group_of.get(submitter)
        if group:
            notes += self._group_choice(group).notes
            notes += self._notes_on_marks_left_behind(submitter)
        return replace(handed_in, arrival=replace(handed_in.arrival, notes=tuple(notes)))

    def _notes_on_marks_left_behind(self, submitter: str) -> Iterator[Note]:
        """Point out marks on a teammate's folder. They stay there, and could be lost unnoticed."""
        for teammate in self.class_record.sharing(submitter):
            if teammate != submitter and self.states[teammate].has_marks_by_hand:
                text = f"Marks or comments were given to the work of {teammate}, which no longer counts."
                advice = "Give again those that still apply, and resolve."
                yield Note(
                    "marks_left_behind",
                    text,
                    Audience.STAFF,
                    needs_person=True,
                    advice=advice,
                    subject=teammate,
                )

    def forget_folders(self) -> None:
        """Read submitted/ anew when next asked, since attempts have been moved."""
        self.submitters = set(self.course.submitters(self.assignment))
        for cached in (self._group_choices, self._handed_in, self._deadlines):
            cached.clear()
        vars(self).pop("choices", None)

    @cached_property
    def choices(self) -> Choices:
        """Which attempts are the best, and which are held aside."""
        return Choices(self.course, self.assignment, self.class_record, self.deadline_at)

    # Deadlines.

    def deadline(self, submitter: str) -> Deadline:
        """Work out the deadline of a folder's work, with its slip days. This may read other assignments."""
        if submitter not in self._deadlines:
            self._deadlines[submitter] = self.deadline_at(submitter, self._time_for_slip_days(submitter))
        return self._deadlines[submitter]

    def policy_warnings(self) -> list[str]:
        """Name the late settings that are valid, but unlikely to do what was meant."""
        people = self.class_record.with_aliases(self.people.values())
        return policy_warnings(self.course.settings.of(self.assignment), people)

    def slip_days_spent(self, student: str) -> int:
        """Count the slip days that this assignment takes from a student."""
        if self.override(student).excused:
            return 0
        return self.deadline(self.submitter(student)).slip_days

    def _time_for_slip_days(self, submitter: str) -> datetime | None:
        if not self.course.settings.term.slip_days or submitter not in self.submitters:
            return None
        folder = self.course.path("submitted", self.assignment, submitter)
        return read_arrival(folder, self.course.settings.zone).when

    def deadline_at(self, submitter: str, when: datetime | None) -> Deadline:
        """Work out a folder's deadline, with the slip days that work from the time `when` would take."""
        course = self.course
        deadline = self.class_record.deadline(course, self.assignment, self.people[submitter])
        sharing = self.class_record.sharing(submitter)
        if course.uses_nbgrader_penalties(self.assignment):
            due_dates = [self.book.due_date(student) for student in sharing]
            return with_plugin_due(deadline, max(filter(None, due_dates), default=None))
        if not course.settings.term.slip_days:
            return deadline

        members = [student for student in sharing if student in self.students]
        paying = [member for member in members if not self.override(member).excused]
        return replace(deadline, slip_days=self.slip_ledger.to_spend(self.assignment, paying, deadline, when))

    def _open_with_same_ledger(self, assignment: str) -> "ClassList":
        """Open a class for the ledger, so that no assignment's slip days are worked out more than once."""
        other = self.enter_context(type(self)(self.course, assignment, self.listener, None))
        other.slip_ledger = self.slip_ledger
        return other

    # Excusals and adjustments.

    @cached_property
    def overrides(self) -> dict[str, Override]:
        """The stored excusals and adjustments. One from before a student handed in follows their new id."""
        overrides = self.book.overrides()
        former_ids = sorted(overrides.keys() - self.people.keys())
        if not former_ids:
            return overrides

        index = StudentIndex[str]()
        for student, identity in self.identities.items():
            index.add(student, identity.keys)
        for former_id in former_ids:
            override = overrides[former_id]
            students = index.with_any_id(override.known_as)
            if len(students) == 1:
                overrides.setdefault(students[0], override)
            elif override.excused or override.adjustment:
                self.listener.message(
                    as_warning(
                        f"{former_id} was excused or adjusted in {self.assignment}, but nobody has that "
                        "id now. If they have another, do it again under that."
                    )
                )
        return overrides

    def override(self, student: str) -> Override:
        """Look up a student's excusal and adjustment. An excusal in the LMS counts too."""
        override = self.overrides.get(student, Override())
        if student in self.class_record.excused:
            return replace(override, excused=True)
        return override

    # The plan.

    @cached_property
    def tried_plan(self) -> Plan | None:
        """The cached plan, with what its trial learnt, unless the source has changed since."""
        return read_cached_plan(self.course, self.assignment, self.source)

    @cached_property
    def plan(self) -> Plan:
        """The cached plan, or else a new one that has had no trial."""
        return self.tried_plan or self.new_plan()

    def new_plan(self) -> Plan:
        """Build the plan from the source. This imports nbgrader, which is slow."""
        from autograder.course.plan import build_plan

        return build_plan(self.course, self.assignment, self.source)

    # Results and standings.

    @cached_property
    def max_score(self) -> float:
        """The assignment's points, without those of dropped and bonus questions."""
        credits = self.course.settings.of(self.assignment).credits
        if not credits:  # which spares making the plan
            return self.source.max_score
        return counted_maximum(self.source.max_score, self.plan.question_points, credits)

    @cached_property
    def _rubrics(self) -> dict[str, list[RubricItem]]:
        return self.book.rubrics_and_locks().rubrics

    def result_in(self, state: StudentState) -> Result | None:
        """Return the stored result, or make one from the scores of work that stock nbgrader graded."""
        if state.marks and not state.grading.result:
            return migration.result_from_nbgrader(self.plan, state, self.book.cells())
        return state.grading.result

    def is_current(self, student: str) -> bool:
        """Whether the stored result is of the files that are there now. Stock nbgrader's is taken to be."""
        state = self.states[student]
        if not self.can_grade(student) or self.choices.is_outdated(student):
            return False
        if not state.grading.result:
            return bool(state.marks)
        return state.grading.files == self.handed_in(student).files

    def work(self, student: str) -> Work:
        """Read the graded cells. For staff alone: stock nbgrader may have run them beside hidden tests."""
        return self.book.work(student) or migration.work_from_autograded(self.autograded(student))

    def autograded(self, student: str) -> dict[str, list[GradedCell]]:
        """Read the cells in the student's autograded/, by notebook."""
        return migration.autograded_cells(self.course.path("autograded", self.assignment, student), self.plan)

    def standings(self) -> list[Standing]:
        return [self.standing(student) for student in self.students]

    def standing(self, student: str) -> Standing:
        """Work out where a student stands: the standing of the work that counts, with their own override."""
        standing = self.standing_of_work(self.submitter(student))
        group = self.class_record.group_of.get(student)
        if group:
            standing = replace(standing, person=self.people[student], group=group.name)
        return with_override(standing, self.override(student))

    def standing_of_work(self, student: str) -> Standing:
        """Work out the standing of one folder. It has no score if its files changed after grading."""
        state = self.states[student]
        person = self.people[student]
        result = self.result_in(state)
        if student not in self.submitters:
            text = "Nothing was handed in."
            if result:
                text = "Work was graded earlier, but its folder is no longer in submitted/."
            return self._without_score(person, Status.MISSING, text)
        if not self.can_grade(student):
            text = "The name of this student's folder is not valid UTF-8. Rename the folder."
            return self._without_score(person, Status.UNREADABLE, text)

        handed_in = self.handed_in(student)
        if result is None or not self.is_current(student):
            if handed_in.error:
                text = f"The submission's folder cannot be read: {handed_in.error}."
                return self._without_score(person, Status.UNREADABLE, text)
            text = "These files have not been graded yet."
            if self.choices.is_outdated(student):
                text = "The best attempt has yet to be chosen, with today's attempts and dates."
            return self._without_score(person, Status.UNGRADED, f"{text} {self.run_grade_advice}")

        standing = combine(self.course, handed_in, result, state, self.deadline(student), self._rubrics)
        max_score = self.max_score  # This also refuses a `credit` under a misspelt question.
        if result.unreadable:  # It has no questions to work its maximum out from.
            standing = replace(standing, max_score=max_score)
        setup = state.grading.setup
        if not setup or result.unreadable:
            return standing
        have_tests_changed = not was_graded_with(setup, self.tests)
        return replace(standing, outdated=have_tests_changed or self.has_data_changed(student))

    def has_data_changed(self, student: str) -> bool:
        """Whether a shared file has changed since the work ran on it. One that this machine lacks has not."""
        return has_any_changed(self.states[student].grading.shared_files, self._content_digest)

    def _without_score(self, person: Person, status: Status, text: str) -> Standing:
        note = Note(status.value, text, Audience.STAFF, needs_person=status is Status.UNREADABLE)
        return Standing(person, status, self.max_score, notes=(note,))

    # Reading and writing the gradebook, which other processes may be changing.

    @contextlib.contextmanager
    def editing(self, student: str) -> Iterator[StudentState]:
        """Yield the student's state as it is this instant, and then save it. Nobody writes meanwhile."""
        deadline = self.deadline(student)  # outside the transaction, since it may read other assignments
        with self.book.writing():
            state = self.book.read(student)[student]
            yield state
            result = self.result_in(state)
            assert result
            standing = combine(self.course, self.handed_in(student), result, state, deadline, rubrics={})
            self.book.write(state, standing, deadline)
        self.states[student] = state

    def fetch(self, student: str) -> StudentState:
        """Read the student's state as it is this instant, and their teammates' with it."""
        for member in self.class_record.sharing(student):
            self.states[member] = self.book.read(member)[member]
        return self.states[student]

    def reload(self) -> None:
        """Read everyone's state, the overrides and the rubrics anew."""
        self.states, _ = self.book.load()
        vars(self).pop("overrides", None)
        vars(self).pop("_rubrics", None)

    def back_up(self, unless_within: float = 0) -> None:
        """Back the gradebook up, unless that was done within so many seconds.

        A backup that fails is no reason to hold up the grades, so it only warns.
        """
        try:
            backups.back_up(self.book, unless_within)
        except UserError as error:
            self.listener.message(as_warning(str(error)))
