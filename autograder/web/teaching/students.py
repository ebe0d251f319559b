"""The routes for the class list, and for what the instructor decides of one student."""

from pathlib import Path

from flask import Blueprint, Response, g, request, send_file, url_for
from werkzeug.exceptions import NotFound

from autograder import UserError
from autograder.api.marking import MarkingSession, typed_number
from autograder.files import write_atomically
from autograder.spreadsheets import csv_text
from autograder.web.context import current_site, render_page, saved, with_class_session, with_way_back
from autograder.web.teaching import uploads, work
from autograder.web.teaching.assignment import render_with_steps
from autograder.web.teaching.fields import on_clock, typed_time

routes = Blueprint("students", __name__, url_prefix="/a/<assignment>/students")


@routes.get("/")
@with_class_session
def class_list(session: MarkingSession) -> bytes:
    """Every student, with their score."""
    standings = sorted(session.standings(), key=lambda one: (one.person.name or one.student).casefold())
    return render_page("teaching/students.html", session, standings=standings, view=session.class_view())


@routes.get("/<alias>")
@with_class_session
def page(session: MarkingSession, student: str) -> bytes:
    """One student's standing, with a form for each thing that can be decided of them."""
    view = session.class_view()
    extensions = [
        on_clock(view.settings.extensions[key], session.zone) for key in view.extension_keys(student)
    ]
    return render_with_steps(
        "teaching/student.html",
        session,
        view=view,
        standing=view.standing(student),
        extension=extensions[0] if extensions else None,
    )


@routes.get("/<alias>/feedback")
@with_class_session
def feedback(session: MarkingSession, student: str) -> bytes:
    """The page that the student would get now."""
    html = session.class_view().feedback_page(student)
    return with_way_back(html, url_for(".page", alias=session.alias(student)), "this student's page")


@routes.post("/<alias>/excuse")
@with_class_session
def excuse(session: MarkingSession, student: str) -> dict[str, str]:
    undo = "undo" in request.form
    assignment = current_site().course.assignment(session.assignment)
    assignment.excuse(student, request.form["reason"].strip(), undo, g.marker)
    return saved("The assignment counts for them again." if undo else "Excused.")


@routes.post("/<alias>/adjust")
@with_class_session
def adjust(session: MarkingSession, student: str) -> dict[str, str]:
    points = typed_number(request.form["points"])
    if points is None:
        raise UserError("Give the points, such as 2 or -1.5. 0 takes an adjustment back.")
    assignment = current_site().course.assignment(session.assignment)
    standing = assignment.adjust(student, points, request.form["reason"].strip(), g.marker)
    score = "no score yet" if standing.score is None else f"{standing.score:g} of {standing.max_score:g}"
    return saved(f"Adjusted by {points:+g}. They have {score}.")


@routes.post("/<alias>/arrival")
@with_class_session
def arrival(session: MarkingSession, student: str) -> dict[str, str]:
    """Set when the work came, as a table of times with this one row would."""
    when = typed_time(request.form["when"])
    folder = uploads.new_folder(current_site().course.site_folder(session.assignment))
    write_atomically(folder / "times" / "time.csv", csv_text([["Student", "Time"], [student, str(when)]]))
    _start_for(session, student, "arrival", folder, when=when.isoformat())
    return saved("")


@routes.post("/<alias>/work")
@with_class_session
def replace_work(session: MarkingSession, student: str) -> dict[str, str]:
    """Put in a good copy of their work, and grade it."""
    folder = uploads.save_files(current_site().course.site_folder(session.assignment), ("work",))
    if not folder:
        raise UserError("Choose the notebook first.")
    _start_for(session, student, "replace", folder)
    return saved("")


@routes.post("/<alias>/accept")
@with_class_session
def accept(session: MarkingSession, student: str) -> dict[str, str]:
    """Let the attempt count that came after their feedback, and grade it."""
    member = student if student in session.class_view().students else session.members(student)[0]
    work.start(session.assignment, "accept", student=member, by=g.marker)
    return saved("", url_for(".page", alias=session.alias(member), _anchor="work"))


@routes.get("/<alias>/attempt")
@with_class_session
def download_attempt(session: MarkingSession, student: str) -> Response:
    """Download the first file of something that they handed in on the site, which is its notebook."""
    for attempt in session.class_view().site_attempts(student):
        if attempt.key == request.args.get("key"):
            path = attempt.files_folder / attempt.files[0].name
            return send_file(path, "application/octet-stream", as_attachment=True)
    raise NotFound("They have no such attempt.")


def _start_for(session: MarkingSession, student: str, kind: str, incoming: Path, **more: str) -> None:
    """Start a step on the student's present attempt. It may be run again later, when they have another."""
    attempt = session.class_view().attempt_of(student)
    work.start(session.assignment, kind, incoming=str(incoming), student=student, attempt=attempt, **more)
