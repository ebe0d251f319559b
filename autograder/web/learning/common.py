"""What the students' pages and their API share: finding the assignment, taking an upload, and failing."""

import functools
import logging
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from flask import g, make_response, request
from werkzeug.exceptions import HTTPException, NotFound, RequestEntityTooLarge
from werkzeug.wrappers import Response

from autograder.api.student_site import SiteAttempt, StudentAssignment, Upload
from autograder.errors import Declined, TooLarge, TooOften
from autograder.web.auth import STUDENT_API
from autograder.web.context import BODY_ENDED, current_students, render_page, upload_limit_bytes

_STATUSES = {TooLarge: 413, TooOften: 429, Declined: 400}


def with_assignment(route: Callable[..., Any]) -> Callable[..., Any]:
    """Give a route the signed-in student's assignment, in place of its name in the URL."""

    @functools.wraps(route)
    def wrapper(assignment: str, **values: Any) -> Any:
        found = current_students().assignment_of(g.student, assignment)
        if not found:
            raise NotFound("There is no such assignment, or it is not open yet.")
        return route(found, **values)

    return wrapper


def take_upload(assignment: StudentAssignment) -> SiteAttempt:
    """Store the request's fields `file` as an attempt."""
    students = current_students()
    received = request.environ.get(BODY_ENDED) or datetime.now(UTC)
    request.max_content_length = upload_limit_bytes(students)
    try:
        files = request.files.getlist("file")
    except RequestEntityTooLarge:
        raise TooLarge(f"An upload may have {students.max_upload_mb:g} MB and 1,000 files at most.") from None
    uploads = [Upload(file.filename, file.stream) for file in files if file.filename]
    return students.hand_in(assignment, uploads, received)


def explain_error(error: Exception) -> tuple[Response, int]:
    """Tell a student or a stranger what went wrong. Words that are meant for staff may quote a solution."""
    if isinstance(error, Declined):
        text, status = str(error), _STATUSES[type(error)]
    elif isinstance(error, HTTPException):
        text, status = str(error.description), error.code or 500
    else:
        logging.getLogger(__name__).error("A student's request for %r failed: %s", request.path, error)
        if isinstance(error, OSError) and request.method == "POST":
            cause, status = "could not store that, perhaps since its disk is full", 507
        else:
            cause, status = "has a problem", 503
        text = f"The site {cause}. Try again in a minute, and tell your instructor if it goes on."

    if request.method == "POST" or request.blueprint == STUDENT_API:
        response = make_response({"error": text})
    else:
        response = make_response(render_page("learning/problem.html", text=text))
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response, status
