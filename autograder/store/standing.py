"""Where a student stands: the result, marks given by hand, lateness and resolutions, put together.

A standing is never stored. It is worked out for each use, so a new mark or due date counts without a regrade.
`combine` gives the standing of a piece of work, in four steps:

1. Marks given by hand take the place of the automatic scores, and each question gets its `credit`.
2. Lateness is assessed.
3. The notes are gathered, and each that needs a person is given its resolution, if it has one.
4. If such a note is still open, the status is `review`.

A group's members share that. `with_override` then adds what staff decided for one student:

>>> from autograder.model import Person
>>> question = QuestionResult("q1", "hw", "q1", (Part("test_q1", "Adds", 4, 3, Verdict.FAILED),))
>>> standing = Standing(Person("ada"), Status.GRADED, 4, (question,), late_penalty=1)
>>> standing.score, with_override(standing, Override(adjustment=0.5, reason="Neat.")).score
(2.0, 2.5)
>>> with_override(standing, Override(excused=True)).score is None
True
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from autograder.course import CourseFolder
from autograder.grades.credit import with_credits, without_needless_reviews
from autograder.grades.deadline import Deadline
from autograder.grades.lateness import apply_late_policy, notes_on_due_date
from autograder.model import HandedIn, Part, QuestionResult, Result, RubricItem, Standing, Status, Verdict
from autograder.notes import GIVEN_ZERO, Note
from autograder.store.hand_marks import current_selection
from autograder.store.late_plugin import plugin_penalty
from autograder.store.mark_notes import notes_on_marks
from autograder.store.reasons import reasons_for
from autograder.store.records import Override, StudentState
from autograder.store.regrade_notes import note_on_request
from autograder.store.rescaling import scaled_to_result
from autograder.store.resolutions import find_resolution

CHANGED_BY_HAND = "Staff changed this score by hand."  # ends the message of a test that was overruled


def combine(
    course: CourseFolder,
    handed_in: HandedIn,
    result: Result,
    state: StudentState,
    deadline: Deadline,
    rubrics: Mapping[str, Sequence[RubricItem]],
) -> Standing:
    """The standing of a piece of work, before any student's own override. `rubrics` are those in use."""
    state = scaled_to_result(state, result)
    questions = tuple(
        _question_with_marks(question, state, rubrics.get(question.key, ())) for question in result.questions
    )
    status = Status.UNREADABLE if result.unreadable else Status.GRADED
    standing = Standing(
        handed_in.person,
        status,
        result.max_score,
        questions,
        protection=result.protection,
        submitted_at=handed_in.arrival.when,
    )
    standing = with_credits(standing, course.settings.of(handed_in.assignment).credits)
    standing = _with_lateness(course, handed_in, standing, deadline)

    gathered = [
        *handed_in.arrival.notes,
        *standing.notes,
        *notes_on_due_date(standing, deadline),
        *notes_on_marks(handed_in.assignment, questions, state),
        *result.notes,
    ]
    gathered = without_needless_reviews(gathered, standing.questions)
    gathered += map(note_on_request, state.grading.requests)  # Each needs an answer, whatever the credit.
    notes = [_with_resolution(note, handed_in, state) for note in gathered]
    if result.unreadable and find_resolution(state.grading.resolutions, GIVEN_ZERO, handed_in.work):
        notes.append(GIVEN_ZERO)
    notes.sort(key=lambda note: not note.is_open)
    if status is Status.GRADED and any(note.is_open for note in notes):
        status = Status.REVIEW
    return replace(standing, status=status, notes=tuple(notes))


def with_override(standing: Standing, override: Override) -> Standing:
    """The standing with a student's excusal or adjustment. An excusal ends any lateness and any review."""
    if override.excused:
        excusal = Note("excused", "You are excused from this assignment, so it does not count.")
        ended = ("late", GIVEN_ZERO.code)
        kept = [note for note in standing.notes if not note.needs_person and note.code not in ended]
        notes = (excusal, *kept)
        return replace(standing, status=Status.EXCUSED, notes=notes, late_penalty=0.0, outdated=False)
    if override.adjustment:
        text = f"Staff adjusted this score by {override.adjustment:+g}: {override.reason}"
        notes = (*standing.notes, Note("adjusted", text))
        return replace(standing, adjustment=override.adjustment, notes=notes)
    return standing


def _with_lateness(
    course: CourseFolder, handed_in: HandedIn, standing: Standing, deadline: Deadline
) -> Standing:
    """With the late penalty and its notes. nbgrader's late plugin, if in use, is asked for each notebook."""
    settings = course.settings.of(handed_in.assignment)
    standing = apply_late_policy(settings, course.settings.zone, standing, handed_in.arrival, deadline)
    if deadline.plugin_sets_penalty(handed_in.arrival.when):
        notebooks = dict.fromkeys(question.notebook for question in standing.questions)
        penalties = [plugin_penalty(course.config, standing, name, deadline) for name in notebooks]
        standing = replace(standing, late_penalty=sum(penalties, 0.0))
    return standing


def _with_resolution(note: Note, handed_in: HandedIn, state: StudentState) -> Note:
    if not note.needs_person:
        return note
    return replace(note, resolution=find_resolution(state.grading.resolutions, note, handed_in.work))


def _question_with_marks(
    question: QuestionResult, state: StudentState, rubric: Sequence[RubricItem]
) -> QuestionResult:
    parts = tuple(_part_with_mark(part, question, state, rubric) for part in question.parts)
    comment = state.comments.get(question.cell, "")
    if parts == question.parts and comment == question.comment:  # as for most, and `replace` is slow
        return question
    return replace(question, parts=parts, comment=comment)


def _part_with_mark(
    part: Part, question: QuestionResult, state: StudentState, rubric: Sequence[RubricItem]
) -> Part:
    """The part with its mark, its extra credit, and the items of the `rubric` that it got and missed."""
    cell = question.notebook, part.grade_id
    mark = state.mark(cell)
    if not (mark.is_given_by_hand or state.grading.selections):  # as for most
        return part
    if mark.manual is not None:
        score = min(mark.manual, part.points)  # a note asks staff about any excess
        if score != part.score:
            part = _with_score(part, score)
    if mark.extra_credit and part.score is not None:
        part = replace(part, score=part.score + mark.extra_credit, extra_credit=mark.extra_credit)
    if selection := current_selection(state, cell):
        part = replace(part, rubric=selection.items)
        if not state.is_unsettled(cell):  # Such a mark was given by another rubric.
            part = replace(part, missed=reasons_for(rubric, selection, part.points, question.blank).missed)
    return part


def _with_score(part: Part, score: float) -> Part:
    """The part with a score that staff gave. For a test, the student is told that it was overruled."""
    if part.verdict in (Verdict.MANUAL, Verdict.BLANK):
        return replace(part, score=score, verdict=Verdict.MANUAL)
    verdict = Verdict.PASSED if score >= part.points else Verdict.FAILED
    failure = "" if verdict is Verdict.PASSED else part.message
    message = f"{failure} {CHANGED_BY_HAND}".strip()
    return replace(part, score=score, verdict=verdict, message=message, overruled=part.score)
