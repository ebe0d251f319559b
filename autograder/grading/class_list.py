"""Where each student stands: the result, the marks given by hand and the late penalty, put together."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

from autograder.course import CourseFolder
from autograder.course.source import Source, read_source
from autograder.grading.fingerprints import files_digest, same_tests, setup_digest
from autograder.intake.receipt import read_receipt
from autograder.intake.timestamps import read_timestamp
from autograder.lms.people import known_people
from autograder.model import Part, Person, Plan, QuestionResult, Result, Role, Standing, Status, Verdict
from autograder.store.late import assess
from autograder.store.records import Entry, Mark, SetAside, read_ledger


class ClassList:
    """Everyone who is expected to hand in an assignment, and what is known of each."""

    def __init__(
        self, course: CourseFolder, assignment: str, on_wait: Callable[[str], None] = lambda _: None
    ) -> None:
        self.course, self.assignment = course, assignment
        self.source: Source = read_source(course, assignment)
        ledger = read_ledger(course, assignment, on_wait)
        self.entries = ledger.entries
        self.submitters = set(course.submitters(assignment))
        collected = known_people(course, assignment)
        marked = [student for student, entry in self.entries.items() if entry.marks]
        expected = {*self.submitters, *marked, *(collected or ledger.people)} - course.excluded_students
        self.people = {
            key: collected.get(key) or ledger.people.get(key) or Person(key) for key in sorted(expected)
        }

    @cached_property
    def plan(self) -> Plan:
        from autograder.course.plan import build_plan

        return build_plan(self.course, self.assignment, self.source)

    def files_digest(self, student: str) -> str:
        return files_digest(self.course, self.course.path("submitted", self.assignment, student))

    def standing(self, student: str) -> Standing:
        """Taking the stored result to be up to date."""
        if not can_be_stored(student):
            note = "The name of this student's folder is not valid UTF-8. Rename the folder."
            return self._without_score(student, Status.UNREADABLE, note)
        entry = self.entries[student]
        result = entry.record.result or (_graded_by_nbgrader(self.plan, entry) if entry.marks else None)
        if student not in self.submitters:
            gone = "Work was graded earlier, but its folder is no longer in submitted/."
            return self._without_score(student, Status.MISSING, gone if result else "Nothing was handed in.")
        if result is None:
            return self._ungraded(student)
        return combine(self.course, self.assignment, self.people[student], result, entry)

    def current_standings(self) -> list[Standing]:
        """A score is withheld where the files have changed since it was given."""
        setup = setup_digest(self.course, self.assignment, self.source)
        standings = []
        for student in self.people:
            record, standing = self.entries[student].record, self.standing(student)
            if record.result and student in self.submitters and record.files != self.files_digest(student):
                standing = self._ungraded(student)
            elif record.setup and standing.score is not None and not same_tests(record.setup, setup):
                standing = replace(standing, outdated=True)
            standings.append(standing)
        return standings

    def _ungraded(self, student: str) -> Standing:
        note = f"These files have not been graded yet. Run `pokergrade grade {self.assignment}`."
        return self._without_score(student, Status.UNGRADED, note)

    def _without_score(self, student: str, status: Status, note: str) -> Standing:
        return Standing(self.people[student], status, self.source.max_score, notes=(note,))


def can_be_stored(student: str) -> bool:
    return student == student.encode("utf-8", "replace").decode()


def load_standings(course: CourseFolder, assignment: str) -> list[Standing]:
    return ClassList(course, assignment).current_standings()


def combine(course: CourseFolder, assignment: str, person: Person, result: Result, entry: Entry) -> Standing:
    questions = tuple(_with_marks(question, entry) for question in result.questions)
    folder = course.path("submitted", assignment, person.id)
    stamp = read_timestamp(folder, course.settings.zone)
    standing = Standing(person, result.status, result.max_score, questions, (), result.protection, stamp.when)
    settings = course.settings.of(assignment)
    lateness = assess(settings, course.settings.zone, person, stamp, standing.raw_score, result.max_score)
    penalty = entry.late_penalty if course.uses_nbgrader_penalties(assignment) else lateness.penalty

    doubts = [*read_receipt(folder).problems, *filter(None, [stamp.problem]), *lateness.doubts]
    notes = [*result.notes, *lateness.notes]
    for item in entry.record.set_aside:
        if _awaits_a_look(item, questions, entry):
            doubts.append(f"{_describe(item)} The answer has changed since, so it needs marking again.")
        else:
            notes.append(f"{_describe(item)} That is kept here and no longer counts.")
    status = Status.REVIEW if doubts and result.status is Status.GRADED else result.status
    return replace(standing, status=status, notes=(*doubts, *notes), late_penalty=penalty)


def _with_marks(question: QuestionResult, entry: Entry) -> QuestionResult:
    parts = tuple(
        _marked(part, entry.marks.get((question.notebook, part.grade_id), Mark())) for part in question.parts
    )
    return replace(
        question, parts=parts, comment=entry.comments.get((question.notebook, question.grade_id), "")
    )


def _marked(part: Part, mark: Mark) -> Part:
    if mark.manual is not None and mark.manual != part.score:
        if part.verdict in (Verdict.MANUAL, Verdict.BLANK):
            part = replace(part, score=mark.manual, verdict=Verdict.MANUAL)
        else:
            verdict = Verdict.PASSED if mark.manual >= part.points else Verdict.FAILED
            message = f"{part.message} Staff changed this score by hand.".strip()
            part = replace(part, score=mark.manual, verdict=verdict, message=message)
    if mark.extra_credit and part.score is not None:
        part = replace(part, score=part.score + mark.extra_credit)
    return part


def _awaits_a_look(item: SetAside, questions: tuple[QuestionResult, ...], entry: Entry) -> bool:
    """Until its cell is marked again; a comment alone is also settled by a new comment."""
    for question in questions:
        cells = [part.grade_id for part in question.parts]
        if question.notebook != item.notebook or item.grade_id not in (question.grade_id, *cells):
            continue
        scored = item.holds_points
        marks = [
            entry.marks.get((item.notebook, cell), Mark()) for cell in ([item.grade_id] if scored else cells)
        ]
        remarked = any(mark.manual is not None or mark.extra_credit is not None for mark in marks)
        return not remarked and (scored or not question.comment)
    return False


def _describe(item: SetAside) -> str:
    given = [
        *([f"the mark {item.score:g}"] if item.score is not None else []),
        *([f"{item.extra_credit:g} extra credit"] if item.extra_credit else []),
        *([f'the comment "{item.comment}"'] if item.comment else []),
    ]
    return f"Earlier, `{item.grade_id}` was given {' and '.join(given) or 'a mark'} by hand."


def _graded_by_nbgrader(plan: Plan, entry: Entry) -> Result:
    """The result of `nbgrader autograde`, for a submission that we never graded."""

    def parts(notebook: str, cells: list) -> Iterator[Part]:
        for cell in cells:
            score = entry.marks.get((notebook, cell.grade_id), Mark()).auto
            if cell.role is not Role.TEST or score is None:
                verdict = Verdict.MANUAL if score is None else Verdict.BLANK
            else:
                verdict = Verdict.PASSED if score >= cell.points else Verdict.FAILED
            yield Part(cell.grade_id, cell.title, cell.points, score, verdict)

    questions = []
    for notebook in plan.notebooks:
        for question in notebook.questions:
            cells = [
                cell for cell in notebook.cells if cell.question == question.key and cell.points is not None
            ]
            found = tuple(parts(notebook.name, cells))
            blank = bool(found) and all(part.verdict is Verdict.BLANK for part in found)
            questions.append(QuestionResult(question.key, notebook.name, question.grade_id, found, blank))
    return Result(Status.GRADED, plan.max_score, tuple(questions), ("Scored by stock nbgrader.",))
