"""One student's graded work laid out for a second look, and overruling its tests."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from autograder.errors import Conflict, UserError
from autograder.files import digest
from autograder.grading.class_list import ClassList
from autograder.marking.decisions import clean_comment, last_marker, require_range, require_same_points
from autograder.model import Part, QuestionResult, Standing
from autograder.notes import Note
from autograder.store.records import AuditEntry, Mark, StudentState
from autograder.store.work import GradedCell


@dataclass(frozen=True)
class Exhibit:
    """A question, with the notes that are about it."""

    question: QuestionResult
    tests: list[tuple[Part, Mark]]  # each as it was graded, and what staff gave it
    cells: list[GradedCell]
    notes: list[Note]
    version: str


@dataclass(frozen=True)
class Case:
    standing: Standing
    exhibits: list[Exhibit]  # those with an open note first
    notes: list[Note]  # about no one question
    version: str  # of the open notes


def case_of(students: ClassList, student: str) -> Case:
    state, standing = students.fetch(student), students.standing_of_work(student)
    exhibits = list(_exhibits(students, standing, state))
    exhibits.sort(key=lambda one: (not any(note.is_open for note in one.notes), not one.question.lost_points))
    rest = [note for note in standing.notes if not any(note in one.notes for one in exhibits)]
    version = digest([note for note in standing.notes if note.is_open], state.grading.files)
    return Case(standing, exhibits, rest, version)


def _exhibits(students: ClassList, standing: Standing, state: StudentState) -> Iterator[Exhibit]:
    if not (standing.questions and (result := students.result_in(state))):
        return
    work = students.work(standing.student)
    for question in standing.questions:
        graded = result.question(question.key)
        subjects = {question.key, question.grade_id, *(part.grade_id for part in question.parts)}
        tests = [(part, state.marks.get((question.notebook, part.grade_id), Mark())) for part in graded.parts]
        notes = [note for note in standing.notes if note.subject in subjects]
        yield Exhibit(question, tests, work.cells_for(question.cell), notes, _version(state, graded))


def _version(state: StudentState, question: QuestionResult) -> str:
    cells = [(question.notebook, part.grade_id) for part in question.parts]
    marks = [(state.marks.get(cell), state.grading.answer_to(cell)) for cell in cells]
    return digest(marks, state.comments.get(question.cell, ""), [part.points for part in question.parts])


def overrule_tests(
    students: ClassList,
    student: str,
    key: str,
    version: str,
    scores: Mapping[str, float | None],
    extra_credit: float,
    comment: str,
    by: str,
) -> None:
    """`scores` are by test's id, and None lets the test decide. The extra credit is the question's."""
    require_range("extra credit", extra_credit, students.source.max_score)
    with students.book.writing():
        exhibit = next((one for one in case_of(students, student).exhibits if one.question.key == key), None)
        if not exhibit or scores.keys() - {part.grade_id for part, _ in exhibit.tests}:
            raise Conflict(f"This work, or the question, has changed since grading. {students.run_grade}")
        question, changes, comment = exhibit.question, [], clean_comment(comment)
        extra_before = sum(mark.extra_credit or 0.0 for _, mark in exhibit.tests)
        with students.editing(student) as state:
            for part, mark in exhibit.tests:
                cell, score = (question.notebook, part.grade_id), scores.get(part.grade_id, mark.manual)
                require_same_points(students, state, cell)
                if score != mark.manual:
                    require_range(part.grade_id, score, part.points)
                    state.set_original(cell, None)
                    changes.append(f"{part.grade_id} from {_in_words(mark.manual)} to {_in_words(score)}")
                if extra_credit != extra_before:  # nbgrader keeps it with a test
                    mark = replace(mark, extra_credit=part is exhibit.tests[-1][0] and extra_credit or None)
                state.marks[cell] = replace(mark, manual=score)
            if extra_credit != extra_before:
                changes.append(f"extra credit from {extra_before:g} to {extra_credit:g}")
            if comment != question.comment:
                changes.append(f"the comment was {question.comment!r}")
            state.comments[question.cell] = comment
            if changes and exhibit.version != version:
                raise Conflict(_instead(students, student, question), exhibit.version)
            if changes:
                students.book.log(
                    AuditEntry(datetime.now(UTC), by, "mark", student, key, "; ".join(changes), comment)
                )
        if comment and question.cell not in students.fetch(student).comments:
            raise UserError(f"{key} has no answer cell to hold a comment. Put it with another question.")


def _in_words(score: float | None) -> str:
    return "the automatic score" if score is None else f"{score:g}"


def _instead(students: ClassList, student: str, question: QuestionResult) -> str:
    who = last_marker(students, student, question.key) or "A regrade, or someone in formgrader,"
    comment = f', with the comment "{question.comment}"' if question.comment else ""
    return f"{who} has changed this question meanwhile. It now has {question.earned:g}{comment}."
