"""The routes for one assignment's page, which starts its steps and shows how they went."""

import functools
from typing import Any

from flask import Blueprint, Response, request, send_file, url_for
from werkzeug.exceptions import NotFound

from autograder import UserError
from autograder.api import systems
from autograder.api.marking import MarkingSession
from autograder.errors import Conflict
from autograder.web.context import (
    current_site,
    current_steps,
    current_students,
    render_page,
    saved,
    with_class_session,
    with_session,
    with_way_back,
)
from autograder.web.steps import State
from autograder.web.teaching import uploads, work
from autograder.web.teaching.stages import Overview
from autograder.web.wording import for_reader

routes = Blueprint("assignment", __name__, url_prefix="/a/<assignment>")


def render_with_steps(template: str, session: MarkingSession, **values: Any) -> bytes:
    """Render a page that shows the running step, and what came of earlier ones."""
    steps = current_steps()
    settings = current_site().course.settings()
    api = session.class_view().api
    return render_page(
        template,
        session,
        running=steps.running(session.assignment),
        last=functools.partial(steps.last, session.assignment),
        zone=settings.zone,
        due=settings.due_of(session.assignment),
        has_api=bool(api),
        has_links=bool(current_site().course.links()),
        api_title=systems.title_of(api),
        **values,
    )


@routes.before_request
def _require_assignment() -> None:
    """The name goes into a path, so it must be an assignment's."""
    current_site().course.assignment((request.view_args or {})["assignment"])


@routes.get("/")
@with_class_session
def page(session: MarkingSession) -> bytes:
    """The steps from release to upload, with the next one picked out."""
    overview = Overview.of(session)
    service = current_students().service
    return render_with_steps(
        "teaching/assignment.html",
        session,
        overview=overview,
        stage=overview.stage(),
        unchecked=service.waiting(session.assignment),
        site_problems=service.problems(session.assignment),
    )


# Starting steps.


@routes.post("/check")
def check(assignment: str) -> dict[str, str]:
    work.start(assignment, "check")
    return saved("")


@routes.post("/release")
def release(assignment: str) -> dict[str, str]:
    work.start(assignment, "release", single="single" in request.form)
    return saved("")


@routes.post("/collect")
def collect(assignment: str) -> dict[str, str]:
    """Take the LMS's download, and any of the lists that go with it."""
    site_folder = current_site().course.site_folder(assignment)
    folder = uploads.save_files(site_folder, ("work", "roster", "groups", "times"))
    if not folder:
        raise UserError("Choose a file first.")
    work.start(assignment, "collect", incoming=str(folder))
    return saved("")


@routes.post("/fetch")
@with_session
def fetch(session: MarkingSession) -> dict[str, str]:
    """Ask the LMS itself for the class list, and any work that it has."""
    system = session.class_view().api
    if not system:
        raise UserError("This assignment is not connected to an LMS.")
    work.start(session.assignment, "collect", system=system)
    return saved("")


@routes.post("/grade")
def grade(assignment: str) -> dict[str, str]:
    work.start(assignment, "grade")
    return saved("", url_for(".page", _anchor="grade"))


@routes.post("/similar")
def similar(assignment: str) -> dict[str, str]:
    work.start(assignment, "similar")
    return saved("")


@routes.post("/again")
def again(assignment: str) -> dict[str, str]:
    """Run a step that was cut short, as it was asked for then."""
    kind = request.form["kind"]
    step = current_steps().last(assignment, kind) if kind in work.KINDS else None
    if not step or step.state is not State.CUT_SHORT:
        raise Conflict("That step has been run since.")
    work.start(assignment, kind, **step.arguments)
    return saved("")


# Following them.


@routes.get("/progress")
def progress(assignment: str) -> dict[str, Any]:
    """How far the running step has come. It is empty once there is none."""
    running = current_steps().running(assignment)
    if not running:
        return {}
    label = "Stopping" if running.should_stop else for_reader(running.label)
    said = running.step.messages[-1:]
    return {"label": label, "done": running.done, "total": running.total, "said": for_reader("".join(said))}


@routes.post("/stop")
def stop(assignment: str) -> dict[str, str]:
    if running := current_steps().running(assignment):
        running.should_stop = True
    return saved("")


# What they made.


@routes.get("/handout")
@with_session
def handout(session: MarkingSession) -> Response:
    """Download the released file that `?name=` names."""
    for path in session.class_view().handouts():
        if path.name == request.args.get("name"):
            return send_file(path, as_attachment=True)
    raise NotFound("There is no such hand-out. Release it first.")


@routes.get("/report")
@with_class_session
def report(session: MarkingSession) -> bytes:
    """How the class did, as of now."""
    view = session.class_view()
    links = {
        student: url_for("teaching.students.feedback", alias=session.alias(student))
        for student in view.students
        if view.has_feedback(student)
    }
    html = view.report_page(links, similar=url_for("overview.similar"))
    return with_way_back(html, url_for(".page"), session.assignment)
