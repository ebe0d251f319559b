"""Each student's feedback page. It is made from their cells, the hand-out and the hints, never from a test.

The page's second line is a stamp: a comment with a digest of the grading, and one of the standing that it
shows. The page is the last thing that is written for a submission, so the right stamp also shows that
nothing was cut short.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from autograder.course import CourseFolder
from autograder.files import digest
from autograder.model import Part, Plan, Question, QuestionResult, Result, Standing, Verdict
from autograder.notes import CARRIED, Note
from autograder.store.records import LastGrading
from autograder.store.standing import CHANGED_BY_HAND
from autograder.store.work import GradedCell, Work
from autograder.views.causes import advice_in, most_telling, reason_within_answer
from autograder.views.pictures import named_pictures

_STAMP_WITHIN_BYTES = 200


class TestRow(NamedTuple):
    """One test, as a line of a question's table."""

    part: Part
    title: str
    hint: str
    is_repeat: bool  # it failed for the same reason as the row above, so it has no hint


@dataclass(frozen=True)
class QuestionFeedback:
    """All that a student reads about one question."""

    result: QuestionResult
    position: int  # in the hand-out, from 1
    prompt: str  # the Markdown that asked it
    pictures: dict[str, Any]  # of the prompt
    carried: str  # the note that it also ran with the staff's earlier answers
    tests: list[TestRow]
    cells: list[GradedCell]  # the student's

    @property
    def has_lost_points(self) -> bool:
        return any(map(_has_lost_points, self.result.parts))


@dataclass(frozen=True)
class Feedback:
    """What a student reads about their answers. Make one with `feedback_on`."""

    notes: list[Note]
    questions: list[QuestionFeedback]  # with those that went wrong first


def feedback_on(
    plan: Plan, questions: Iterable[QuestionResult], notes: Iterable[Note], work: Work
) -> Feedback:
    """Arrange some graded questions for a page. The notes that are for staff are left out."""
    notes = list(notes)
    questions = list(questions)
    carried = {note.subject: note.text for note in notes if note.code == CARRIED}
    planned = {question.key: question for question in plan.questions}
    arranged = []
    for position, question in enumerate(questions, start=1):
        asked = planned.get(question.key) or Question(question.key, question.grade_id)  # it may be gone since
        arranged.append(
            QuestionFeedback(
                question,
                position,
                asked.prompt,
                asked.attachments | named_pictures(asked.prompt, plan.files),
                carried.get(question.key, ""),
                _test_rows(question),
                work.cells_for(question.cell),
            )
        )
    return Feedback(
        notes=notes_for_student(notes, questions),
        questions=sorted(arranged, key=_urgency),
    )


def notes_for_student(notes: Iterable[Note], questions: list[QuestionResult]) -> list[Note]:
    """The notes that head a student's page."""
    return [_with_labels(note, questions) for note in notes if note.for_student and note.code != CARRIED]


@dataclass(frozen=True)
class RenderedQuestions:
    """The part of a page that tells of the questions. It is most of the page, and a worker can make it."""

    questions: tuple[QuestionResult, ...]
    carried_notes: list[Note]
    html: str

    def shows(self, standing: Standing) -> bool:
        """Whether it is true of a standing, which may have marks and credits that the result lacks."""
        return self.questions == standing.questions and self.carried_notes == _carried_notes(standing)


def render_questions(plan: Plan, graded: Result | Standing, work: Work) -> RenderedQuestions:
    """The table of the questions, and then each with its hints and the student's answer."""
    from autograder.views.pages import render_macro

    carried_notes = _carried_notes(graded)
    arranged = feedback_on(plan, graded.questions, carried_notes, work).questions
    return RenderedQuestions(
        graded.questions, carried_notes, render_macro("questions.html", "results", arranged)
    )


def render_page(course: CourseFolder, plan: Plan, standing: Standing, work: Work) -> str:
    """A student's page as HTML, without its stamp. It has none of the notes that are for staff."""
    return page_around(render_questions(plan, standing, work), course, plan.assignment, standing)


def page_around(
    questions: RenderedQuestions, course: CourseFolder, assignment: str, standing: Standing
) -> str:
    """Like `render_page`, where the questions have been rendered."""
    from autograder.views.pages import render

    submitted_at = standing.submitted_at and standing.submitted_at.astimezone(course.settings.zone)
    return render(
        "feedback.html",
        assignment=assignment,
        standing=standing,
        submitted_at=submitted_at,
        notes=notes_for_student(standing.notes, list(standing.questions)),
        questions_html=questions.html,
    )


def _carried_notes(graded: Result | Standing) -> list[Note]:
    return [note for note in graded.notes if note.code == CARRIED]


def stamped(page: str, grading: LastGrading, standing: Standing) -> str:
    """The page with the stamp that `page_is_current` looks for."""
    return page.replace("\n", f"\n<!-- {_stamp(grading, standing)}-->\n", 1)


def page_is_current(page: Path, grading: LastGrading, standing: Standing | None = None) -> bool:
    """Whether that file was made from this grading, and shows this standing if one is given."""
    try:
        with page.open("rb") as file:
            return _stamp(grading, standing).encode() in file.read(_STAMP_WITHIN_BYTES)
    except OSError:
        return False


def _stamp(grading: LastGrading, standing: Standing | None) -> str:
    """Without a standing, it is the start of the stamp of any standing."""
    stamp = f"pokergrade {digest(grading.files, grading.setup)} "
    if standing:
        stamp += f"{digest(standing)} "
    return stamp


def _with_labels(note: Note, questions: list[QuestionResult]) -> Note:
    """Let a note call questions what the hand-out does. It is stored with their ids, which staff need."""
    labels = {question.grade_id: question.label for question in questions if question.heading}
    labels |= {question.key: question.label for question in questions if question.heading}
    if not labels:
        return note
    ids = "|".join(re.escape(name) for name in sorted(labels, key=len, reverse=True))
    mention = rf"\b(answer to|answer cell of|copy of|lost on) ({ids})(?![\w/-])"
    return replace(note, text=re.sub(mention, lambda found: f"{found[1]} {labels[found[2]]}", note.text))


def _test_rows(question: QuestionResult) -> list[TestRow]:
    """List the tests that failed, by cause, and then those that earned points. Each cause is told once."""
    if question.verdict is Verdict.BLANK or [part.verdict for part in question.parts] == [Verdict.MANUAL]:
        return []
    test_ids = [part.grade_id for part in question.parts]

    def row(part: Part, hint: str = "", is_repeat: bool = False) -> TestRow:
        has_title = part.title != part.grade_id
        title = part.title if has_title else f"Test {test_ids.index(part.grade_id) + 1}"
        return TestRow(part, title, hint, is_repeat)

    by_cause: dict[str, list[Part]] = {}
    for part in question.parts:
        if part.verdict is not Verdict.PASSED:
            # The row tells of an overruling in words of its own.
            part = replace(part, message=part.message.removesuffix(CHANGED_BY_HAND).strip())
            by_cause.setdefault(reason_within_answer(part), []).append(part)

    rows = []
    for parts in by_cause.values():
        told = most_telling(parts)
        assert told
        rows.append(row(told, told.message))
        advice_given = {"", advice_in(told)}
        for part in parts:
            if part is not told:
                is_repeat = advice_in(part) in advice_given
                rows.append(row(part, "" if is_repeat else part.message, is_repeat))
                advice_given.add(advice_in(part))
    return rows + [row(part) for part in question.parts if part.verdict is Verdict.PASSED and part.points]


def _urgency(question: QuestionFeedback) -> int:
    """The page's order: what went wrong, then what is not marked or has word from staff, then the rest."""
    result = question.result
    if question.has_lost_points and result.answer_counts:
        return 0
    is_changed_by_staff = any(part.overruled is not None or part.extra_credit for part in result.parts)
    if result.score is None or result.comment or result.credit or is_changed_by_staff:
        return 1
    return 2


def _has_lost_points(part: Part) -> bool:
    return part.score is not None and round(part.score - part.extra_credit, 6) < part.points
