"""One student's graded work laid out for a second look, and overruling its tests."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.marking.history import marker_of
from autograder.marking.validation import clean_comment, require_range, require_same_points, work_has_changed
from autograder.marking.versions import question_version, require_version, review_version
from autograder.model import Part, QuestionResult, Standing
from autograder.notes import Note
from autograder.store.log import audit_entry, revision_between
from autograder.store.records import Mark, RegradeRequest, StudentState
from autograder.store.regrade_notes import is_note_on
from autograder.store.work import GradedCell


class ReviewedPart(NamedTuple):
    """A test or a written answer as it was graded, and what staff gave it."""

    part: Part
    mark: Mark
    other_score: float | None  # that an open note offers, unless staff have given a score


@dataclass(frozen=True)
class QuestionReview:
    """One question of a submission, with the student's cells and the notes that are about it."""

    question: QuestionResult  # as it counts today
    parts: list[ReviewedPart]
    cells: list[GradedCell]
    notes: list[Note]
    version: str

    @property
    def has_open_note(self) -> bool:
        return any(note.is_open for note in self.notes)

    @property
    def extra_credit(self) -> float:
        return sum(mark.extra_credit or 0.0 for _, mark, _ in self.parts)


@dataclass(frozen=True)
class SubmissionReview:
    """All that the review page shows of one submission."""

    standing: Standing
    questions: list[QuestionReview]  # those with an open note first, then those that lost points
    notes: list[Note]  # about no one question
    version: str  # of the open notes
    requests: list[RegradeRequest]  # for a regrade, which have had no answer


def review_submission(class_list: ClassList, student: str) -> SubmissionReview:
    """Lay out the work that is stored under this student, as it is this instant."""
    state = class_list.fetch(student)
    standing = class_list.standing_of_work(student)
    questions = list(_review_questions(class_list, standing, state))
    questions.sort(key=lambda review: (not review.has_open_note, not review.question.lost_points))
    on_questions = [note for review in questions for note in review.notes]
    other_notes = [note for note in standing.notes if note not in on_questions]
    open_notes = [note for note in standing.notes if note.is_open]
    requests = [one for one in state.grading.requests if any(is_note_on(one, note) for note in open_notes)]
    return SubmissionReview(standing, questions, other_notes, review_version(standing, state), requests)


def _review_questions(
    class_list: ClassList, standing: Standing, state: StudentState
) -> Iterator[QuestionReview]:
    result = class_list.result_in(state) if standing.questions else None
    if not result:
        return
    work = class_list.work(standing.student)
    for question in standing.questions:
        as_graded = result.question(question.key)
        subjects = question.subjects
        notes = [note for note in standing.notes if note.subject in subjects]
        offers = {
            note.subject: note.other_score for note in notes if note.is_open and note.other_score is not None
        }
        parts = []
        for part in as_graded.parts:
            mark = state.mark((question.notebook, part.grade_id))
            parts.append(ReviewedPart(part, mark, offers.get(part.grade_id) if mark.manual is None else None))
        version = question_version(state, as_graded)
        yield QuestionReview(question, parts, work.cells_for(question.cell), notes, version)


def overrule_tests(
    class_list: ClassList,
    student: str,
    key: str,
    version: str,
    scores: Mapping[str, float | None],
    extra_credit: float,
    comment: str,
    by: str,
) -> None:
    """Save the review form of the question `key`, all or nothing. Raises Conflict for a stale `version`.

    `scores` are by test's id, and None lets the test decide. The extra credit is the whole question's.
    """
    require_range("extra credit", extra_credit, class_list.source.max_score)
    comment = clean_comment(comment)
    with class_list.book.writing():
        reviews = review_submission(class_list, student).questions
        review = next((review for review in reviews if review.question.key == key), None)
        if not review or scores.keys() - {part.grade_id for part, *_ in review.parts}:
            raise work_has_changed(class_list)
        question = review.question

        with class_list.editing(student) as state:
            before = state.copy()
            changes = _set_scores(class_list, state, review, scores)
            if extra_credit != review.extra_credit:
                _set_extra_credit(state, review, extra_credit)
                changes.append(f"extra credit from {review.extra_credit:g} to {extra_credit:g}")
            if comment != question.comment:
                changes.append(f"the comment was {question.comment!r}")
            state.comments[question.cell] = comment
            if changes:  # without any, even a stale form overwrites nothing
                message = _changed_meanwhile(class_list, student, before, question)
                require_version(version, review.version, message, overwrite_with=review.version)
                change = "; ".join(changes)
                entry = audit_entry(by, "mark", student=student, subject=key, change=change, why=comment)
                class_list.book.log(replace(entry, revision=revision_between(before, state)))
        if comment and question.cell not in class_list.fetch(student).comments:
            raise UserError(f"{key} has no answer cell to hold a comment. Put it with another question.")


def _set_scores(
    class_list: ClassList, state: StudentState, review: QuestionReview, scores: Mapping[str, float | None]
) -> list[str]:
    """Put the scores into `state`, and return each change in words."""
    changes = []
    for part, mark, _ in review.parts:
        cell = review.question.notebook, part.grade_id
        score = scores.get(part.grade_id, mark.manual)
        require_same_points(class_list, state, cell)
        if score != mark.manual:
            require_range(part.grade_id, score, part.points)
            state.set_original(cell, None)
            changes.append(f"{part.grade_id} from {_in_words(mark.manual)} to {_in_words(score)}")
        state.marks[cell] = replace(mark, manual=score)
    return changes


def _set_extra_credit(state: StudentState, review: QuestionReview, extra_credit: float) -> None:
    """nbgrader keeps extra credit with a test, so the question's all goes on its last one."""
    cells = [(review.question.notebook, part.grade_id) for part, *_ in review.parts]
    for cell in cells:
        share = extra_credit if cell == cells[-1] else 0.0
        state.marks[cell] = replace(state.marks[cell], extra_credit=share or None)


def _in_words(score: float | None) -> str:
    return "the automatic score" if score is None else f"{score:g}"


def _changed_meanwhile(
    class_list: ClassList, student: str, state: StudentState, question: QuestionResult
) -> str:
    cells = {question.cell, *((question.notebook, part.grade_id) for part in question.parts)}
    who = marker_of(class_list, student, state, cells) or "A regrade, or someone in formgrader,"
    comment = f', with the comment "{question.comment}"' if question.comment else ""
    return f"{who} has changed this question meanwhile. It now has {question.merited:g}{comment}."
