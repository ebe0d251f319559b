"""The routes by which a student's program hands in, and asks what came of it. They answer in JSON."""

from typing import Any

from flask import Blueprint, url_for
from werkzeug.exceptions import NotFound

from autograder.api.student_site import AttemptResult, SiteAttempt, StudentAssignment
from autograder.web.learning.common import take_upload, with_assignment

routes = Blueprint("api", __name__, url_prefix="/api/assignments/<assignment>/attempts")


@routes.post("")
@with_assignment
def hand_in(assignment: StudentAssignment) -> tuple[dict[str, Any], int, dict[str, str]]:
    """Store an attempt, and give its receipt."""
    attempt = take_upload(assignment)
    return _receipt(attempt), 201, {"Location": url_for(".result", number=attempt.number)}


@routes.get("/<int:number>")
@with_assignment
def result(assignment: StudentAssignment, number: int) -> dict[str, Any]:
    """An attempt's receipt again, with as much of its result as there is."""
    shown = assignment.attempt_numbered(number)
    if not shown:
        raise NotFound(f"You have no attempt {number} at {assignment.name}.")
    state = "checked" if shown.is_checked else "waiting"
    return _receipt(shown.attempt) | {"state": state} | _findings(shown.result or AttemptResult())


def _receipt(attempt: SiteAttempt) -> dict[str, Any]:
    return {"attempt": attempt.number, "received": attempt.received.isoformat(), "sha256": attempt.sha256}


def _findings(result: AttemptResult) -> dict[str, Any]:
    questions = {}
    for question in result.questions:
        questions[question.key] = {
            "score": question.points,
            "max_score": question.max_points,
            "blank": question.is_blank,
            "checks": [
                {"title": check.title, "passed": check.has_passed, "message": check.message}
                for check in question.checks
            ],
            "hints": question.advice,
        }
    return {
        "score": result.score,
        "questions": questions,
        "problem": result.problem or None,
        "notes": result.notes,
    }
