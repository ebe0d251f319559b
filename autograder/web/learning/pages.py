"""The routes for a student's own pages: their assignments, attempts, feedback and requests for a regrade."""

import io
from typing import Any

from flask import Blueprint, Response, g, make_response, request, send_file, url_for
from werkzeug.exceptions import NotFound

from autograder.api.student_site import MAX_REASON_LENGTH, StudentAssignment
from autograder.web.auth import sign_student_out
from autograder.web.context import current_students, render_page, saved, with_way_back
from autograder.web.learning.common import take_upload, with_assignment

_BYTES = "application/octet-stream"  # so that no browser shows a student's file as a page

routes = Blueprint("pages", __name__, url_prefix="/my")


@routes.get("/")
def home() -> bytes:
    """The student's assignments, those that are due first at the top."""
    assignments = current_students().assignments_of(g.student)
    assignments.sort(key=lambda one: one.terms.due.timestamp() if one.terms.due else float("inf"))
    slip_days = [one.slip_days_after for one in assignments if one.slip_days_after is not None]
    return render_page("learning/home.html", assignments=assignments, slip_days=min(slip_days, default=None))


@routes.post("/sign-out")
def sign_out() -> Response:
    response = make_response(saved("", url_for(".home")))
    sign_student_out(response)
    return response


@routes.get("/a/<assignment>/")
@with_assignment
def page(assignment: StudentAssignment) -> bytes:
    """One assignment: its dates, its hand-out, the attempts, and any feedback."""
    return render_page(
        "learning/assignment.html",
        assignment=assignment,
        feedback=assignment.feedback,
        max_reason_length=MAX_REASON_LENGTH,
    )


@routes.get("/a/<assignment>/handout")
@with_assignment
def handout(assignment: StudentAssignment) -> Response:
    """Download the released file that `?name=` names."""
    name = request.args.get("name", "")
    if name not in assignment.handout_names():
        raise NotFound("There is no such hand-out.")
    return send_file(io.BytesIO(assignment.handout(name)), _BYTES, as_attachment=True, download_name=name)


@routes.post("/a/<assignment>/attempts")
@with_assignment
def hand_in(assignment: StudentAssignment) -> dict[str, str]:
    attempt = take_upload(assignment)
    return saved(f"Received, as attempt {attempt.number}.")


@routes.get("/a/<assignment>/attempts")
@with_assignment
def attempts(assignment: StudentAssignment) -> dict[str, Any]:
    """The page's list of attempts as it is now, for its script to put in."""
    return {"html": render_page("learning/attempts.html", assignment=assignment).decode()}


@routes.get("/a/<assignment>/attempts/<key>")
@with_assignment
def download(assignment: StudentAssignment, key: str) -> Response:
    """Download the file that `?name=` names, of one of the student's attempts."""
    name = request.args.get("name")
    for shown in assignment.attempts:
        if shown.attempt.key == key and any(file.name == name for file in shown.attempt.files):
            return send_file(shown.attempt.files_folder / str(name), _BYTES, as_attachment=True)
    raise NotFound("You have handed in no such file.")


@routes.get("/a/<assignment>/feedback")
@with_assignment
def feedback(assignment: StudentAssignment) -> bytes:
    return with_way_back(assignment.feedback_page(), url_for(".page"), assignment.name)


@routes.post("/a/<assignment>/regrade")
@with_assignment
def ask_for_regrade(assignment: StudentAssignment) -> dict[str, str]:
    assignment.ask_for_regrade(request.form.get("question", ""), request.form.get("reason", ""))
    return saved("Sent. The reply will be on this page.")
