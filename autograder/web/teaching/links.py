"""The routes that give students their links, and take one back."""

import io
import shutil

from flask import Blueprint, Response, request, send_file

from autograder import UserError
from autograder.api.student_site import Invitations
from autograder.files import zip_bytes
from autograder.web.context import (
    ask_first,
    csv_download,
    current_site,
    is_served_locally,
    render_page,
    saved,
)
from autograder.web.teaching import uploads

routes = Blueprint("links", __name__, url_prefix="/links")


@routes.get("/")
def page() -> bytes:
    return render_page("teaching/links.html", links=_links(), is_local=is_served_locally())


@routes.post("/")
def add() -> dict[str, str]:
    """Give a link to everyone on the form's roster who has none."""
    course = current_site().course
    folder = uploads.save_files(course.site_folder(""), ("roster",))
    if not folder:
        raise UserError("Choose the roster first.")
    try:
        links = course.links(uploads.only_file(folder, "roster"))
    finally:
        shutil.rmtree(folder)
    return saved(f"Students on that roster, who all have a link now: {len(links)}.")


@routes.post("/revoke")
def revoke() -> dict[str, str]:
    question = (
        "The link will stop working at once. Their attempts stay. Give the roster again for a new link."
    )
    ask_first("revoke", question, "Revoke the link")
    person = current_site().course.revoke_link(request.form["student"])
    return saved(f"The link of {person.label} no longer works.")


@routes.get("/links.csv")
def download_table() -> Response:
    return csv_download(str(_links()), "links.csv")


@routes.get("/mail.zip")
def download_drafts() -> Response:
    archive = zip_bytes(_links().drafts())
    return send_file(io.BytesIO(archive), as_attachment=True, download_name="links-mail.zip")


def _links() -> Invitations:
    return current_site().course.links(url=request.url_root)
