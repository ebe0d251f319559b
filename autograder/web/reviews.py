"""The routes for the review queue, and for any one student's work."""

from typing import NamedTuple

from flask import Blueprint, g, request, url_for

from autograder.api.marking import MarkingSession, typed_number
from autograder.model import Standing
from autograder.web.context import render_page, saved, shown_name, with_class_session, with_session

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
    session.overrule(student, key, form["version"], scores, extra_credit, form["comment"], g.marker)
    session.back_up()
    return saved(f"Saved {key}.")


@routes.post("/settle")
@with_session
def settle(session: MarkingSession) -> dict[str, str]:
    """Settle everyone's marks on a question whose mark scheme changed with its points."""
    settled = session.settle(request.args["q"], request.form["how"], g.marker)
    message = f"Marks settled: {len(settled.students)}."
    if settled.left:
        message += f" Left, since they are no sum of the rubric's items: {len(settled.left)}."
    return saved(message)


@routes.post("/resolve/<alias>")
@with_session
def resolve(session: MarkingSession, student: str) -> dict[str, str]:
    """Close a submission's open notes, and lead back to the queue."""
    session.resolve(student, request.form["version"], request.form["note"].strip(), g.marker)
    return saved("Resolved.", url_for(".students"))
