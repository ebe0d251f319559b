"""Where a student stands: the result, marks given by hand, lateness and resolutions, put together."""

from dataclasses import replace

from autograder.course import CourseFolder
from autograder.files import digest
from autograder.grades.lateness import Deadline, assess, doubts_about, plugin_penalty
from autograder.model import HandedIn, Part, QuestionResult, Result, Standing, Status, Verdict
from autograder.notes import Note
from autograder.store.mark_notes import notes_on_marks
from autograder.store.records import CellKey, Mark, Override, StudentState
from autograder.store.rescaling import as_against


def combine(
    course: CourseFolder, handed_in: HandedIn, result: Result, state: StudentState, deadline: Deadline
) -> Standing:
    state = as_against(state, result)
    person, assignment = handed_in.person, handed_in.assignment
    questions, arrival = tuple(_with_marks(q, state) for q in result.questions), handed_in.arrival
    status = Status.UNREADABLE if result.unreadable else Status.GRADED
    standing = Standing(person, status, result.max_score, questions, (), result.protection, arrival.when)
    standing = assess(course.settings.of(assignment), course.settings.zone, standing, arrival, deadline)
    if deadline.plugin_due and not deadline.is_closed(arrival.when):
        notebooks = dict.fromkeys(question.notebook for question in questions)
        penalties = (plugin_penalty(course.config, standing, name, deadline) for name in notebooks)
        standing = replace(standing, late_penalty=sum(penalties, 0.0))

    notes = [*arrival.notes, *standing.notes, *doubts_about(standing, deadline)]
    notes += [*notes_on_marks(assignment, questions, state), *result.notes]
    notes = [_as_resolved(note, handed_in, state) if note.needs_person else note for note in notes]
    notes.sort(key=lambda note: not note.is_open)
    if status is Status.GRADED and any(note.is_open for note in notes):
        status = Status.REVIEW
    return replace(standing, status=status, notes=tuple(notes))


def with_override(standing: Standing, ruling: Override) -> Standing:
    if ruling.excused:
        told = Note("excused", "You are excused from this assignment, so it does not count.")
        kept = (note for note in standing.notes if not note.needs_person and note.code != "late")
        return replace(standing, status=Status.EXCUSED, notes=(told, *kept), late_penalty=0.0, outdated=False)
    if ruling.adjustment:
        told = Note("adjusted", f"Staff adjusted this score by {ruling.adjustment:+g}: {ruling.reason}")
        return replace(standing, adjustment=ruling.adjustment, notes=(*standing.notes, told))
    return standing


def resolution_keys(note: Note, work: str) -> tuple[str, str]:
    """A note counts as resolved if one of its kind, or with its words, was resolved on the same work."""
    return digest(note.code, note.subject, note.basis or work), digest(note.words, work)


def _as_resolved(note: Note, handed_in: HandedIn, state: StudentState) -> Note:
    found = filter(None, map(state.grading.resolutions.get, resolution_keys(note, handed_in.work)))
    return replace(note, resolution=next(found, ""))


def _with_marks(question: QuestionResult, state: StudentState) -> QuestionResult:
    parts = (_marked(part, (question.notebook, part.grade_id), state) for part in question.parts)
    return replace(question, parts=tuple(parts), comment=state.comments.get(question.cell, ""))


def _marked(part: Part, cell: CellKey, state: StudentState) -> Part:
    mark = state.marks.get(cell, Mark())
    if mark.manual is not None and mark.manual > part.points:  # a note asks staff about it
        mark = replace(mark, manual=part.points)
    if mark.manual is not None and mark.manual != part.score:
        if part.verdict in (Verdict.MANUAL, Verdict.BLANK):
            part = replace(part, score=mark.manual, verdict=Verdict.MANUAL)
        else:
            verdict = Verdict.PASSED if mark.manual >= part.points else Verdict.FAILED
            failure = "" if verdict is Verdict.PASSED else part.message
            message = f"{failure} Staff changed this score by hand.".strip()
            part = replace(part, score=mark.manual, verdict=verdict, message=message, overruled=part.score)
    if mark.extra_credit and part.score is not None:
        part = replace(part, score=part.score + mark.extra_credit, extra_credit=mark.extra_credit)
    if award := state.award(cell):
        part = replace(part, rubric=award.items)
    return part
