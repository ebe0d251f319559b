"""The routes that send an assignment's grades and feedback back: as files to upload, or straight to the LMS.

Nothing goes out that the instructor has not seen the state of. A download's link carries a digest of what
the page showed, and is refused once a mark or a setting has changed that.
"""

from dataclasses import asdict

from flask import Blueprint, Response, request, send_file, url_for

from autograder import UserError
from autograder.api import systems
from autograder.api.display import Export
from autograder.api.marking import MarkingSession
from autograder.errors import Conflict
from autograder.files import digest
from autograder.web.context import (
    ask_first,
    csv_download,
    current_site,
    current_steps,
    saved,
    with_class_session,
    with_session,
)
from autograder.web.steps import State, Step
from autograder.web.teaching import work
from autograder.web.teaching.assignment import render_with_steps
from autograder.web.teaching.stages import FEEDBACK_TAKEN, GRADES_TAKEN, Overview

routes = Blueprint("returning", __name__, url_prefix="/a/<assignment>/return")


@routes.get("/")
@with_class_session
def page(session: MarkingSession) -> bytes:
    """The upload's warnings, and the ways back. `?to=` and `?column=` are as for `export`."""
    overview = Overview.of(session)
    to = request.args.get("to") or overview.view.likely_format
    column = request.args.get("column", "")
    export, problem = None, ""
    try:
        export = _export(session, to, column, dry_run=True)
    except UserError as error:
        problem = str(error)
    return render_with_steps(
        "teaching/return.html",
        session,
        overview=overview,
        formats=_formats(),
        targets=_feedback_targets(),
        to=to,
        column=column,
        export=export,
        version=_version_of(export) if export else "",
        problem=problem,
        comparison=_latest_comparison(session.assignment),
    )


# On this site.


@routes.post("/site")
@with_class_session
def return_on_site(session: MarkingSession) -> dict[str, str]:
    """Let students read their feedback. That cannot be taken back, so ask about what may be too early."""
    _ask_if_before_due(session)
    if unfinished := session.progress().unfinished:
        question = f"Students whose grade is not final: {len(unfinished)}. They would see it as it stands."
        ask_first("unfinished", question, "Return it now")
    work.start(session.assignment, "return")
    return saved("")


def _ask_if_before_due(session: MarkingSession) -> None:
    if session.class_view().is_before_due:
        question = "The assignment is not due yet. After feedback, an attempt counts only if you accept it."
        ask_first("before_due", question, "Return it now")


# Files.


@routes.post("/format")
def choose_format(assignment: str) -> dict[str, str]:
    form = request.form
    return saved("", url_for(".page", to=form["to"], column=form["column"].strip() or None))


@routes.get("/grades")
@with_class_session
def download_grades(session: MarkingSession) -> Response:
    """The upload, if it and its warnings are still those of `?seen=`."""
    to, column = request.args.get("to", ""), request.args.get("column", "")
    taken = Step(GRADES_TAKEN, state=State.DONE, version=session.progress().grades_version)
    if _version_of(_export(session, to, column, dry_run=True)) != request.args.get("seen"):
        raise Conflict(
            "The grades or their warnings have changed since that page. Go back, and read it again."
        )
    text = _export(session, to, column, dry_run=False)
    current_steps().record(session.assignment, taken)
    ending = "grades" if to == "csv" else f"{to}-upload"
    return csv_download(text, f"{session.assignment}-{ending}.csv")


@routes.post("/feedback")
@with_session
def pack_feedback(session: MarkingSession) -> dict[str, str]:
    to = request.form["to"]
    if to not in _feedback_targets():
        raise UserError(f"Feedback cannot be packed for {to!r}.")
    work.start(session.assignment, "feedback", to=to)
    return saved("")


@routes.get("/feedback")
@with_class_session
def download_feedback(session: MarkingSession) -> Response:
    """The pages as they were last packed, unless a student would now read something else."""
    assignment = session.assignment
    packed = current_steps().last(assignment, "feedback")
    if packed.state is not State.DONE or packed.version != session.progress().feedback_version:
        raise Conflict("Marks have changed since the feedback was packed. Go back, and pack it again.")
    name = "-".join(filter(None, (assignment, "feedback", packed.arguments["to"])))
    path = current_site().course.site_folder(assignment) / work.FEEDBACK_FILE
    response = send_file(path, as_attachment=True, download_name=f"{name}.zip")
    if not packed.is_partial:
        current_steps().record(assignment, Step(FEEDBACK_TAKEN, state=State.DONE, version=packed.version))
    return response


def _export(session: MarkingSession, to: str, column: str, dry_run: bool) -> Export:
    assignment = current_site().course.assignment(session.assignment)
    return assignment.export(to, column=column or None, dry_run=dry_run)


def _version_of(export: Export) -> str:
    return digest(str(export), export.warnings)


def _formats() -> dict[str, str]:
    """What the page calls each format of `export`."""
    formats = {}
    for name in systems.sheet_names():
        system, _, kind = name.partition("-")
        formats[name] = f"{systems.title_of(system)} {kind or 'gradebook'}"
    return formats | {"csv": "A plain table, with each question"}


def _feedback_targets() -> dict[str, str]:
    """What the page calls each way to pack the feedback. The exchange and the site take no file."""
    names = [name for name in systems.feedback_targets() if name not in (systems.EXCHANGE, systems.SITE)]
    targets = {name: systems.title_of(name) for name in names}
    return targets | {systems.MAIL: "Drafts of email", "": "A plain zip, with a folder for each student"}


# Straight to the LMS.


@routes.post("/compare")
@with_session
def compare(session: MarkingSession) -> dict[str, str]:
    """Find out what publishing would change. It posts nothing."""
    work.start(session.assignment, "compare", overwrite=request.form.getlist("overwrite"))
    return saved("")


@routes.post("/publish")
@with_session
def publish(session: MarkingSession) -> dict[str, str]:
    """Post the changes of the comparison that the page showed."""
    comparison = _latest_comparison(session.assignment)
    if not (comparison and comparison.publication) or str(comparison.when) != request.form["compared"]:
        raise Conflict("This list of changes is no longer the latest.")
    if session.class_view().settings.opens:
        _ask_if_before_due(session)
    shown = asdict(comparison.publication)
    work.start(session.assignment, "publish", shown=shown, overwrite=comparison.arguments["overwrite"])
    return saved("")


def _latest_comparison(assignment: str) -> Step | None:
    """The last comparison with the LMS, unless something has been posted since."""
    comparison = current_steps().last(assignment, "compare")
    published = current_steps().last(assignment, "publish")
    if comparison.state is not State.DONE or not comparison.when:
        return None
    return None if published.when and published.when > comparison.when else comparison
