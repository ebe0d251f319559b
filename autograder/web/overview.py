"""The routes that show a marker what is left to do. They lead an instructor to their own pages."""

import html
import re
from typing import Any

from flask import Blueprint, g, redirect, url_for
from werkzeug.exceptions import NotFound

from autograder import UserError
from autograder.api.marking import MarkingSession, Progress
from autograder.web.context import current_site, render_page, with_class_session, with_session, with_way_back

# A link in the page on similar work. Students' text has its quotes escaped, and so cannot pass for one.
_LINK_TO_WORK = re.compile(r'href="[^"]*" data-work="(?P<alias>\w*)"')

routes = Blueprint("overview", __name__)


@routes.get("/")
def home() -> Any:
    """What is left to do in the whole course."""
    if g.is_instructor:
        return redirect(url_for("teaching.term.home"))
    names = [assignment.name for assignment in current_site().course.assignments()]
    return render_page("home.html", assignments={name: _progress_or_problem(name) for name in names})


@routes.get("/a/<assignment>/")
@with_class_session
def start(session: MarkingSession) -> Any:
    """What is left to do in one assignment."""
    if g.is_instructor:
        return redirect(url_for("teaching.assignment.page"))
    return render_page("home.html", session, assignments={session.assignment: session.progress()})


@routes.get("/a/<assignment>/similar")
@with_session
def similar(session: MarkingSession) -> bytes:
    """The page on similar work as it was last written, with its links leading to the notebooks here."""
    path = session.similarity_page()
    if not path.exists():
        advice = f"Run `pokergrade similar {session.assignment}`"
        if g.is_instructor:
            advice = "Press “Look for similar work” on the assignment's page"
        raise NotFound(f"The work has not been compared yet. {advice} first.")

    def link_here(link: re.Match[str]) -> str:
        if not link["alias"]:  # work from outside the class, which the site does not have
            return ""
        return f'href="{html.escape(url_for("reviews.notebook", alias=link["alias"]))}"'

    page = _LINK_TO_WORK.sub(link_here, path.read_text(encoding="utf-8"))
    return with_way_back(page, url_for(".start"), session.assignment)


def _progress_or_problem(assignment: str) -> Progress | str:
    """One broken assignment must not hide the others."""
    try:
        with current_site().marking(assignment).session(whole_class=True) as session:
            return session.progress()
    except UserError as error:
        return str(error)
