"""The routes for the review queue, and for any one student's work."""

from typing import NamedTuple

from flask import Blueprint, g, request, url_for

from autograder.api.marking import MarkingSession, QuestionReview, typed_number
from autograder.model import Standing
from autograder.web.context import (
    ask_first,
    ask_for_comment,
    render_page,
    saved,
    shown_name,
    with_class_session,
    with_session,
)

_TEST_FIELD = "test:"  # and then the test's id

routes = Blueprint("reviews", __name__, url_prefix="/a/<assignment>")


class _Row(NamedTuple):
    submitter: str
    standing: Standing


@routes.get("/students")
@with_class_session
def students(session: MarkingSession) -> bytes:
    """The review queue, and then everyone. A group has one row."""
    by_submitter = {session.submitter(standing.student): standing for standing in session.standings()}
    rows = [_Row(submitter, standing) for submitter, standing in by_submitter.items()]
    rows.sort(key=lambda row: shown_name(session, row.submitter).casefold())
    return render_page("students.html", session, rows=rows)


@routes.get("/student/<alias>")
@with_session
def review(session: MarkingSession, student: str) -> bytes:
    """One submission's notes, tests and marks."""
    return render_page("review.html", session, student=student, review=session.review(student))


@routes.get("/notebook/<alias>")
@with_session
def notebook(session: MarkingSession, student: str) -> bytes:
    """One submission's whole notebooks."""
    return render_page("notebook.html", session, student=student)


@routes.post("/overrule/<alias>")
@with_session
def overrule(session: MarkingSession, student: str) -> dict[str, str]:
    """Save one question's scores, extra credit and comment."""
    form = request.form
    key = request.args["q"]
    scores = {}
    for field, text in form.items():
        if field.startswith(_TEST_FIELD):
            scores[field.removeprefix(_TEST_FIELD)] = typed_number(text)
    extra_credit = typed_number(form["extra"]) or 0.0
    for reviewed in session.review(student).questions:
        if reviewed.question.key == key:
            _ask_about_doubts(reviewed, scores, extra_credit)
    session.overrule(student, key, form["version"], scores, extra_credit, form["comment"], g.marker)
    session.back_up()
    return saved(f"Saved {key}.")


def _ask_about_doubts(reviewed: QuestionReview, scores: dict[str, float | None], extra_credit: float) -> None:
    """Ask before saving what is more likely a slip of the finger, or would leave the student guessing."""
    points = reviewed.question.points
    if extra_credit > points and extra_credit != reviewed.extra_credit:
        question = (
            f"Extra credit of {extra_credit:g} is more than the whole question is worth, which is {points:g}."
        )
        ask_first("extra", question, f"Give {extra_credit:g} extra", focus="extra")

    docked = 0.0
    for part, mark, _ in reviewed.parts:
        score = scores.get(part.grade_id)
        if score is not None and score != mark.manual and part.score is not None:
            docked += max(part.score - max(score, 0.0), 0.0)
    if docked and not request.form["comment"].strip():
        ask_for_comment(round(docked, 6))


@routes.post("/comment")
def preview_comment(assignment: str) -> dict[str, str]:
    """What the student would read of the form's comment."""
    return {"html": render_page("reading.html", reasons=None, comment=request.form["comment"]).decode()}


@routes.post("/settle")
@with_session
def settle(session: MarkingSession) -> dict[str, str]:
    """Settle everyone's marks on a question whose mark scheme changed with its points."""
    if request.form["how"] == "discard":
        ask_first(
            "discard", "All these marks are taken back, and the answers must be marked again.", "Discard them"
        )
    settled = session.settle(request.args["q"], request.form["how"], g.marker)
    message = f"Marks settled: {len(settled.students)}."
    if settled.left:
        message += f" Left, since they are no sum of the rubric's items: {len(settled.left)}."
    return saved(message)


@routes.post("/reply/<alias>")
@with_session
def reply(session: MarkingSession, student: str) -> dict[str, str]:
    """Answer the request for a regrade that the form's `number` names."""
    session.reply(student, request.form.get("number", 0, type=int), request.form["reply"], g.marker)
    return saved("Sent. The student can read your reply.")


@routes.post("/resolve/<alias>")
@with_session
def resolve(session: MarkingSession, student: str) -> dict[str, str]:
    """Close a submission's open notes, and lead back to the queue."""
    zero = "zero" in request.form
    review = session.review(student)
    has_no_score = review.standing.lacks_score and not zero
    if has_no_score:
        question = "This work cannot be read. Resolving gives it no score: the student's grade stays empty."
        ask_first("no_score", question, "Resolve without a score")
    if review.requests:
        question = "This also closes the student's request for a regrade, and they would read no reply."
        ask_first("no_reply", question, "Resolve without a reply")
    session.resolve(student, request.form["version"], request.form["note"].strip(), g.marker, zero)
    if not (zero or has_no_score):
        return saved("Resolved.", url_for(".students"))
    message = f"Resolved, {'with 0' if zero else 'without a score'}. You can undo that in the history."
    return saved(message, url_for(".students"), needs_reading=True)
