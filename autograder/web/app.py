"""The web application: what its routes share, and how a failure shows."""

import functools
from collections.abc import Callable
from typing import Any

from flask import Flask, current_app, g, request, url_for
from jinja2 import ChoiceLoader, Environment, PackageLoader
from werkzeug.exceptions import HTTPException, NotFound

from autograder import Course, UserError
from autograder.api.marking import Marking, MarkingSession
from autograder.errors import Conflict
from autograder.views.pages import environment
from autograder.web.access import Door


class Desk(Flask):
    def __init__(self, course: Course, hide_names: bool = False) -> None:
        from autograder.web import answers, overview, reviews

        super().__init__(__package__)
        self.config["MAX_CONTENT_LENGTH"] = 400_000
        self.course, self.hide_names, self.door = course, hide_names, Door(self, course)
        self.marking: Callable[[str], Marking] = functools.cache(
            lambda name: course.assignment(name).marking()
        )
        self.made_ahead: dict[str, tuple[object, float, bytes]] = {}  # each marker's next page
        for module in (answers, overview, reviews):
            self.register_blueprint(module.routes)
        self.url_defaults(_same_assignment)
        for kind in (UserError, OSError, HTTPException):
            self.register_error_handler(kind, _explained)


def the_desk() -> Desk:
    return current_app  # type: ignore[return-value]


def seated(route: Callable[..., Any], whole_class: bool = False) -> Callable[..., Any]:
    """Give a route its session in place of the assignment's name, and the student in place of an alias."""

    @functools.wraps(route)
    def with_sitting(assignment: str, alias: str = "") -> Any:
        with the_desk().marking(assignment).sitting(whole_class) as sitting:
            if alias and not (student := sitting.student_with(alias)):
                raise NotFound("There is no such student.")
            return route(sitting, *([student] if alias else []))

    return with_sitting


def seated_with_class(route: Callable[..., Any]) -> Callable[..., Any]:
    return seated(route, whole_class=True)


def _same_assignment(endpoint: str, values: dict[str, Any]) -> None:
    if "." in endpoint and endpoint != "overview.home":
        values.setdefault("assignment", (request.view_args or {}).get("assignment"))


def _names_are_hidden() -> bool:
    return the_desk().hide_names or request.cookies.get("pokergrade-names") == "hidden"


def shown_name(sitting: MarkingSession, student: str) -> str:
    return f"Student {sitting.alias(student)[1:7]}" if _names_are_hidden() else sitting.name(student)


def desk_page(template: str, sitting: MarkingSession | None = None, **values: Any) -> bytes:
    shared = {"url": url_for, "marker": g.get("marker"), "proof": g.get("proof"), "sitting": sitting}
    shared |= {"hidden": _names_are_hidden(), "may_show": not the_desk().hide_names}
    shared |= {"name": sitting and functools.partial(shown_name, sitting)}
    page = _templates().get_template(template).render(**shared, **values)
    return page.encode("utf-8", "replace")


@functools.cache
def _templates() -> Environment:
    loaders = map(PackageLoader, ("autograder.web", "autograder.views"))
    return environment().overlay(loader=ChoiceLoader(list(loaders)))


def _explained(error: Exception) -> tuple[Any, int]:
    if isinstance(error, HTTPException):
        text, status = str(error.description), error.code or 500
    else:
        text, status = str(error), 409 if isinstance(error, Conflict) else 400
    if request.method == "POST":
        return {"error": text, "stale": status == 409, "version": getattr(error, "version", "")}, status
    return desk_page("problem.html", text=text), status
