"""The routes for the whole course: the home page, the term's totals, and the markers."""

from datetime import datetime
from typing import NamedTuple

from flask import Blueprint, Response, request

from autograder import UserError
from autograder.web.context import (
    ask_first,
    csv_download,
    current_site,
    current_students,
    is_served_locally,
    render_page,
    saved,
)
from autograder.web.teaching.stages import Overview, Stage

routes = Blueprint("term", __name__)


class _Row(NamedTuple):
    """One assignment on the home page. It has a `problem` in place of a stage if it cannot be opened."""

    name: str
    due: datetime | None
    stage: Stage | None
    problem: str = ""


@routes.get("/")
def home() -> bytes:
    """Each assignment's stage and next step, in the order of their due dates, or else of course.toml."""
    course = current_site().course
    settings = course.settings()
    listed = list(settings.assignments)
    rows = [_row(assignment.name, settings.due_of(assignment.name)) for assignment in course.assignments()]
    rows.sort(key=lambda row: listed.index(row.name) if row.name in listed else len(listed))
    if all(row.due for row in rows):
        rows.sort(key=lambda row: row.due.timestamp() if row.due else 0)
    doubts = current_students().doubts_from_lms()
    return render_page("teaching/home.html", rows=rows, title=course.root.name, doubts=doubts)


def _row(name: str, due: datetime | None) -> _Row:
    """One broken assignment must not hide the others."""
    try:
        with current_site().marking(name).session(whole_class=True) as session:
            return _Row(name, due, Overview.of(session).stage())
    except UserError as error:
        return _Row(name, due, None, str(error))


@routes.get("/totals")
def totals() -> bytes:
    """Each student's scores and total."""
    try:
        export = current_site().course.export()
    except UserError as error:
        return render_page("teaching/totals.html", table=[], warnings=[str(error)])
    return render_page(
        "teaching/totals.html", table=export.table, warnings=export.warnings, max_score_of=_max_score_of
    )


def _max_score_of(name: str) -> float:
    with current_site().marking(name).session() as session:
        return session.class_view().max_score


@routes.get("/totals.csv")
def download_totals() -> Response:
    return csv_download(current_site().course.export(), "term.csv")


@routes.get("/markers")
def markers() -> bytes:
    """The markers, with their links."""
    links = current_site().course.markers().links()
    return render_page("teaching/markers.html", links=links, is_local=is_served_locally())


@routes.post("/markers")
def invite() -> dict[str, str]:
    name = request.form["name"].strip()
    if not name:
        raise UserError("Give the marker's name. The history shows it beside their marks.")
    current_site().course.markers().invite(name, request.url_root.rstrip("/"))
    return saved(f"{name} has a link now. Copy it, and send it to them.")


@routes.post("/markers/revoke")
def revoke() -> dict[str, str]:
    name = request.form["name"]
    ask_first("revoke", f"The link of {name} will stop working at once. Their marks stay.", "Revoke the link")
    current_site().course.markers().revoke(name)
    return saved(f"The link of {name} no longer works.")
