"""The web application: its routes put together, and how a failure shows."""

import functools
from typing import Any

from flask import Flask, request
from jinja2 import ChoiceLoader, Environment, PackageLoader
from werkzeug.exceptions import HTTPException

from autograder import Course, UserError
from autograder.errors import Conflict
from autograder.views.pages import environment
from autograder.web import answers, overview, reviews
from autograder.web.auth import Auth
from autograder.web.context import Site, render_page


class MarkingApp(Flask):
    """The marking pages of one course, as a WSGI application."""

    def __init__(self, course: Course, hide_names: bool = False) -> None:
        super().__init__(__package__)
        self.config["MAX_CONTENT_LENGTH"] = 400_000
        self.auth = Auth(self, course)
        Site(course, hide_names, _templates()).attach_to(self)
        for module in (answers, overview, reviews):
            self.register_blueprint(module.routes)
        self.url_defaults(_default_to_same_assignment)
        for kind in (UserError, OSError, HTTPException):
            self.register_error_handler(kind, _explain_error)


@functools.cache
def _templates() -> Environment:
    """Our templates, with the filters, styles and macros of the feedback pages."""
    loaders = [PackageLoader("autograder.web"), PackageLoader("autograder.views")]
    return environment().overlay(loader=ChoiceLoader(loaders))


def _default_to_same_assignment(endpoint: str, values: dict[str, Any]) -> None:
    """Let `url_for` stay in the request's assignment, unless it is given another."""
    if endpoint not in ("static", "overview.home"):
        values.setdefault("assignment", (request.view_args or {}).get("assignment"))


def _explain_error(error: Exception) -> tuple[Any, int]:
    """A page that says what went wrong. For a POST it is JSON, with the version that may be saved over."""
    if isinstance(error, HTTPException):
        text = str(error.description)
        status = error.code or 500
    else:
        text = str(error)
        status = 409 if isinstance(error, Conflict) else 400
    if request.method != "POST":
        return render_page("problem.html", text=text), status
    version = error.version if isinstance(error, Conflict) else ""
    return {"error": text, "stale": status == 409, "version": version}, status
