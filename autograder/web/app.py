"""The web application: its routes put together, and how a failure shows."""

import functools
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import unquote, urlsplit

from flask import Flask, g, request
from jinja2 import ChoiceLoader, Environment, PackageLoader
from werkzeug.exceptions import HTTPException

from autograder import Course, UserError
from autograder.api.student_site import StudentSite
from autograder.errors import Conflict
from autograder.views.pages import environment
from autograder.web import answers, history, learning, lti, overview, reviews, rubric, teaching
from autograder.web.auth import FROM_LMS, Auth
from autograder.web.context import BODY_FAILURE, Site, Unconfirmed, render_page
from autograder.web.steps import StepRunner
from autograder.web.wording import for_reader

MAX_FORM_BYTES = 400_000  # Only an upload may be larger.


class SiteApp(Flask):
    """The pages of one course, as a WSGI application.

    Without `steps` it has only the marking pages. `url` is its public address, if a reverse proxy stands in
    front of it. The caller starts and stops the service of `students`.
    """

    def __init__(
        self,
        course: Course,
        hide_names: bool = False,
        steps: StepRunner | None = None,
        url: str = "",
        students: StudentSite | None = None,
    ) -> None:
        super().__init__(__package__)
        self.config["MAX_CONTENT_LENGTH"] = MAX_FORM_BYTES
        self.students = students or (course.student_site() if steps else None)
        self.auth = Auth(self, course, self.students)
        self.before_request(_require_whole_body)
        self._public_url = url
        Site(course, hide_names, _templates(), steps, self.students, url).attach_to(self)
        for module in (answers, history, overview, reviews, rubric):
            self.register_blueprint(module.routes)
        if steps:
            self.register_blueprint(teaching.routes)
            self.register_blueprint(learning.routes)
            self.register_blueprint(lti.routes)
        self.url_defaults(self._default_to_same_assignment)
        self.register_error_handler(Unconfirmed, _ask)
        for kind in (UserError, OSError, HTTPException):
            self.register_error_handler(kind, _explain_error)

    def __call__(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
        if self._public_url:
            _address_to(self._public_url, environ)
        return super().__call__(environ, start_response)

    def _default_to_same_assignment(self, endpoint: str, values: dict[str, Any]) -> None:
        """Let `url_for` stay in the request's assignment, unless it is given another."""
        if self.url_map.is_endpoint_expecting(endpoint, "assignment"):
            values.setdefault("assignment", (request.view_args or {}).get("assignment"))


def _address_to(url: str, environ: dict[str, Any]) -> None:
    """Make a request look as the browser sent it to the proxy at `url`. No header is trusted for that."""
    public = urlsplit(url)
    prefix = unquote(public.path, "latin-1")  # as WSGI holds a path
    environ["wsgi.url_scheme"] = public.scheme
    environ["HTTP_HOST"] = public.netloc
    environ["SERVER_PORT"] = str(public.port or (443 if public.scheme == "https" else 80))
    environ["SCRIPT_NAME"] = prefix
    if f"{environ['PATH_INFO']}/".startswith(f"{prefix}/"):  # Some proxies take it off themselves.
        environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix)


@functools.cache
def _templates() -> Environment:
    """Our templates, with the filters, styles and macros of the feedback pages."""
    loaders = [PackageLoader("autograder.web"), PackageLoader("autograder.views")]
    templates = environment().overlay(loader=ChoiceLoader(loaders))
    templates.filters = templates.filters | {"worded": for_reader}
    return templates


def _require_whole_body() -> None:
    if failure := request.environ.get(BODY_FAILURE):
        raise failure


def _ask(question: Unconfirmed) -> tuple[dict[str, Any], int]:
    return {"ask": vars(question)}, 428


def _explain_error(error: Exception) -> tuple[Any, int]:
    """A page that says what went wrong. For a POST it is JSON, with the version that may be saved over."""
    if request.blueprint == FROM_LMS:
        return lti.explain_error(error)
    if "marker" not in g:
        return learning.explain_error(error)
    if isinstance(error, HTTPException):
        text = str(error.description)
        status = error.code or 500
    else:
        text = str(error)
        status = 409 if isinstance(error, Conflict) else 400
    if request.method != "POST":
        return render_page("problem.html", text=text), status
    version = error.version if isinstance(error, Conflict) else ""
    return {"error": for_reader(text), "stale": status == 409, "version": version}, status
