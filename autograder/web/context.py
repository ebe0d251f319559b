"""What all routes share: the site's state, a marking session for each request, and rendering a page."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from flask import Flask, current_app, g, request, url_for
from jinja2 import Environment
from werkzeug.exceptions import NotFound

from autograder import Course
from autograder.api.marking import Marking, MarkingSession

_EXTENSION = "pokergrade"  # the site's key among Flask's extensions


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
        csrf_token=g.get("csrf_token"),
        session=session,
        names_are_hidden=_names_are_hidden(),
        may_show_names=not site.hide_names,
        name=functools.partial(shown_name, session) if session else None,
        **values,
    )
    return page.encode("utf-8", "replace")  # a student's text may hold half a character


def saved(message: str, go_to: str = "") -> dict[str, str]:
    """The reply to a POST that succeeded. The browser goes to that URL, or reloads, and shows `message`."""
    return {"said": message, "go": go_to}


def _names_are_hidden() -> bool:
    return current_site().hide_names or request.cookies.get("pokergrade-names") == "hidden"
