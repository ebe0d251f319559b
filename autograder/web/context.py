"""What all routes share: the site's state, a marking session for each request, and rendering a page."""

import functools
import html
import io
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from flask import Flask, Response, current_app, g, request, send_file, url_for
from jinja2 import Environment
from werkzeug.exceptions import NotFound

from autograder import Course
from autograder.addresses import is_loopback
from autograder.api.marking import AnswerGroups, Marking, MarkingSession
from autograder.api.student_site import StudentSite
from autograder.sandbox.limits import MB
from autograder.web.steps import StepRunner

_EXTENSION = "pokergrade"  # the site's key among Flask's extensions
_FORM_OVERHEAD_BYTES = 500_000  # around the files of an upload

# What the server adds to a request's WSGI environment.
BODY_ENDED = "pokergrade.body_ended"  # when its last byte came
BODY_FAILURE = "pokergrade.body_failure"  # the exception for which it was thrown away, if it was


class AnswerAddress(NamedTuple):
    """Which answer's page a URL names."""

    assignment: str
    alias: str
    question: str | None


class PrefetchedPage(NamedTuple):
    """The page that a marker has just been sent to, made before their browser asks for it."""

    address: AnswerAddress
    expires: float  # by `time.monotonic`
    html: bytes


@dataclass
class Site:
    """All that lasts between requests. None of it matters for a mark, so the server can stop at any time."""

    course: Course
    hide_names: bool  # for every marker, whatever each has chosen
    templates: Environment
    steps: StepRunner | None  # None where only the marking pages are served
    students: StudentSite | None  # likewise
    public_url: str  # where a reverse proxy shows it, if one does
    prefetched: dict[str, PrefetchedPage] = field(default_factory=dict)  # by marker
    _markings: dict[str, Marking] = field(default_factory=dict)  # by assignment

    def attach_to(self, app: Flask) -> None:
        """Make this the `current_site` in that application's requests."""
        app.extensions[_EXTENSION] = self

    def marking(self, assignment: str) -> Marking:
        if assignment not in self._markings:
            self._markings[assignment] = self.course.assignment(assignment).marking()
        return self._markings[assignment]


def current_site() -> Site:
    return current_app.extensions[_EXTENSION]


def current_steps() -> StepRunner:
    """The runner of steps, for the instructor's routes."""
    steps = current_site().steps
    assert steps
    return steps


def current_students() -> StudentSite:
    """The students' half of the site, for their routes and the instructor's."""
    students = current_site().students
    assert students
    return students


def upload_limit_bytes(students: StudentSite) -> int:
    """The largest body that a student may send."""
    return int(students.max_upload_mb * MB) + _FORM_OVERHEAD_BYTES


def with_session(route: Callable[..., Any], whole_class: bool = False) -> Callable[..., Any]:
    """Give a route a session in place of its URL's `assignment`, and the student in place of any `alias`."""

    @functools.wraps(route)
    def wrapper(assignment: str, alias: str = "") -> Any:
        with current_site().marking(assignment).session(whole_class) as session:
            if not alias:
                return route(session)
            student = session.student_with(alias)
            if not student:
                raise NotFound("There is no such student.")
            return route(session, student)

    return wrapper


def with_class_session(route: Callable[..., Any]) -> Callable[..., Any]:
    """Like `with_session`, for a route that needs everyone's standings."""
    return with_session(route, whole_class=True)


def requested_question(session: MarkingSession) -> AnswerGroups:
    """The answers to the question whose key the URL has as `?q=`."""
    key = request.args.get("q", "")
    if key not in session.questions:
        raise NotFound(f"{session.assignment} has no question {key!r} that is marked by hand.")
    return session.questions[key]


def site_address() -> str:
    """Where people reach the site. It does not come from the request, whose sender chooses that."""
    site = current_site()
    return site.public_url or site.course.markers().address


def is_served_locally() -> bool:
    """Whether the request's address, and so any link made from it, works only on this computer."""
    return is_loopback(urlsplit(request.url_root).hostname or "")


def shown_name(session: MarkingSession, student: str) -> str:
    """What this marker's pages call a student."""
    if _names_are_hidden():
        return f"Student {session.alias(student)[1:7]}"
    return session.name(student)


def render_page(template: str, session: MarkingSession | None = None, **values: Any) -> bytes:
    """A template, rendered with `values` and with those that every page has."""
    site = current_site()
    page = site.templates.get_template(template).render(
        url=url_for,
        marker=g.get("marker"),
        student_signed_in=g.get("student"),
        is_instructor=g.get("is_instructor", False),
        has_instructors=g.get("has_instructors", False),
        path=request.script_root + request.path,
        csrf_token=g.get("csrf_token"),
        session=session,
        names_are_hidden=_names_are_hidden(),
        may_show_names=not site.hide_names,
        name=functools.partial(shown_name, session) if session else None,
        **values,
    )
    return page.encode("utf-8", "replace")  # a student's text may hold half a character


def with_way_back(page: str, url: str, words: str) -> bytes:
    """One of the pages that stand alone, such as the report, with a link back to the site above it."""
    link = f'<nav><a href="{html.escape(url)}">← Back to {html.escape(words)}</a></nav>'
    return page.replace("<body>", f"<body>{link}", 1).encode("utf-8", "replace")


def csv_download(text: str, name: str) -> Response:
    """The reply that has the browser save `text` as a file of that name."""
    return send_file(io.BytesIO(text.encode()), "text/csv", as_attachment=True, download_name=name)


def saved(message: str, go_to: str = "", needs_reading: bool = False) -> dict[str, str]:
    """The reply to a POST that succeeded. The browser goes to that URL, or reloads, and shows `message`.

    That fades after a while, unless it `needs_reading`.
    """
    return {"said": message, "go": go_to, "tone": "warning" if needs_reading else ""}


@dataclass
class Unconfirmed(Exception):
    """A question that the browser puts to the person, before it sends their form again."""

    key: str  # which the form then has among its `confirmed`
    question: str
    yes: str  # the words on each button
    no: str
    focus: str  # the field that "no" leads to


def ask_first(key: str, question: str, yes: str, no: str = "Go back", focus: str = "") -> None:
    """Raise `Unconfirmed`, unless the person has said yes to this already."""
    if key not in request.form.getlist("confirmed"):
        raise Unconfirmed(key, question, yes, no, focus)


def ask_for_comment(points: float) -> None:
    """Ask a marker who is about to take these points away without a word."""
    lost = "1 point" if points == 1 else f"{points:g} points"
    question = f"The student would lose {lost}, and read no reason for it."
    ask_first("no_comment", question, "Save without a comment", "Write a comment", focus="comment")


def _names_are_hidden() -> bool:
    return current_site().hide_names or request.cookies.get("pokergrade-names") == "hidden"
