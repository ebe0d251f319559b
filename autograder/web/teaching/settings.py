"""The routes that edit course.toml: the course's settings, and an assignment's dates and credit."""

import os
from datetime import datetime
from zoneinfo import available_timezones

from flask import Blueprint, request

from autograder import UserError
from autograder.api.marking import MarkingSession
from autograder.model import Credit
from autograder.web.context import current_site, render_page, saved, with_class_session
from autograder.web.teaching.fields import Field, Kind, changed_values, on_clock, save_settings, typed_time

_TOKEN_VARIABLE = "CANVAS_TOKEN"
_MISSING_WORK = {
    "": "Not decided: it counts as 0, with a warning",
    "zero": "Counts as 0",
    "left out": "Is left out",
}
_COUNTS = {"latest": "The latest", "best": "The best of the last five"}
_SHOWN = {
    "visible": "The visible checks",
    "score": "Those, and each question's points",
    "hints": "Those, the points, and the tests' advice",
}
_CREDITS = {
    "": "As usual",
    Credit.DROPPED: "Dropped",
    Credit.EVERYONE: "Full marks for everyone",
    Credit.BONUS: "Bonus",
}

routes = Blueprint("settings", __name__)


# The course.


@routes.get("/settings")
def course_page() -> bytes:
    return render_page(
        "teaching/settings.html", groups=_course_fields(), has_token=bool(os.environ.get(_TOKEN_VARIABLE))
    )


@routes.post("/settings")
def save_course() -> dict[str, str]:
    """Save the settings. A token for Canvas goes into this process's environment, and never to disk."""
    groups = _course_fields()
    changes = changed_values(one for fields in groups.values() for one in fields)
    before = {one.keys: one.value for one in groups["Canvas"]}
    after = before | changes
    address, course_id = after["canvas", "url"], after["canvas", "course_id"]
    if (address is None) != (course_id is None):
        raise UserError("Give both Canvas's address and the course's ID there, or neither.")
    save_settings(changes)

    if ("canvas", "url") in changes and before["canvas", "url"]:  # The token was for the old address.
        os.environ.pop(_TOKEN_VARIABLE, None)
    if token := request.form.get("token", "").strip():
        os.environ[_TOKEN_VARIABLE] = token.replace("\0", "")
    return saved("Saved the settings.")


def _course_fields() -> dict[str, list[Field]]:
    """The fields under each heading."""
    course = current_site().course
    settings = course.settings()
    term, canvas = settings.term, settings.canvas
    tables = {assignment.name: settings.of(assignment.name) for assignment in course.assignments()}
    zones = {name: name for name in sorted({settings.timezone, *available_timezones()})}
    return {
        "Time": [
            Field(
                ("timezone",),
                "Time zone",
                Kind.CHOICE,
                settings.timezone,
                "The one that your LMS shows.",
                zones,
            ),
            Field(
                ("term", "slip_days"),
                "Slip days",
                Kind.NUMBER,
                term.slip_days,
                "Free late days for each student.",
            ),
        ],
        "The term's total": [
            Field(("term", "missing"), "Missing work", Kind.CHOICE, term.missing, choices=_MISSING_WORK),
            Field(("term", "drop_lowest"), "Lowest scores to drop", Kind.NUMBER, term.drop_lowest),
            *(
                Field(("assignments", name, "weight"), f"Weight of {name}", Kind.NUMBER, table.weight)
                for name, table in tables.items()
            ),
        ],
        "Handing in on this site": [
            Field(
                ("site", "attempts_per_hour"),
                "Attempts in an hour",
                Kind.NUMBER,
                settings.site.attempts_per_hour,
            ),
            Field(("site", "space_mb"), "Space for attempts, in MB", Kind.NUMBER, settings.site.space_mb),
        ],
        "Canvas": [
            Field(("canvas", "url"), "Canvas's address", Kind.TEXT, canvas and canvas.url, "With https://."),
            Field(
                ("canvas", "course_id"),
                "Canvas ID of the course",
                Kind.NUMBER,
                canvas and canvas.course_id,
                "After /courses/.",
            ),
            *(
                Field(
                    ("assignments", name, "canvas_id"), f"Canvas ID of {name}", Kind.NUMBER, table.canvas_id
                )
                for name, table in tables.items()
            ),
        ],
    }


# An assignment's dates.


@routes.get("/a/<assignment>/dates")
@with_class_session
def dates_page(session: MarkingSession) -> bytes:
    view = session.class_view()
    return render_page(
        "teaching/dates.html",
        session,
        view=view,
        zone=session.zone,
        fields=_date_fields(session),
        extensions={key: on_clock(until, session.zone) for key, until in view.settings.extensions.items()},
        students_by_key={key: student for student in view.students for key in view.extension_keys(student)},
    )


@routes.post("/a/<assignment>/dates")
@with_class_session
def save_dates(session: MarkingSession) -> dict[str, str]:
    save_settings(changed_values(_date_fields(session)))
    return saved("Saved. Scores follow the new dates at once.")


@routes.post("/a/<assignment>/extension")
@with_class_session
def save_extension(session: MarkingSession) -> dict[str, str]:
    """Give the form's `student` an extension in place of any that they have, or `remove` that."""
    view = session.class_view()
    typed = request.form["student"].strip()
    if not typed:
        raise UserError("Say which student gets the extension.")
    student = view.student_named(typed)
    table = ("assignments", session.assignment, "extensions")
    old_keys = view.extension_keys(student) if student else [typed]
    changes: dict[tuple[str, ...], object] = {(*table, key): None for key in old_keys}
    if "remove" in request.form:
        save_settings(changes)
        return saved("The extension is taken away.")

    until = typed_time(request.form["until"])
    _require_later_than_due(session, until)
    if not student and view.students and "@" not in typed:
        raise UserError(
            f"No student here is known as {typed!r}. Choose one from the list, or give an email address."
        )
    changes[*table, old_keys[0] if old_keys else student or typed] = until
    save_settings(changes)
    return saved(f"{session.name(student) if student else typed} has until {until:%A %Y-%m-%d %H:%M}.")


def _require_later_than_due(session: MarkingSession, until: datetime) -> None:
    settings = current_site().course.settings()
    due = settings.due_of(session.assignment)
    if due and until.replace(tzinfo=settings.zone) <= due:
        raise UserError(f"An extension must end after the due date, which is {due:%Y-%m-%d %H:%M}.")


def _date_fields(session: MarkingSession) -> list[Field]:
    settings = session.class_view().settings

    def setting(
        name: str, label: str, kind: Kind, help_text: str, choices: dict[str, str] | None = None
    ) -> Field:
        value = getattr(settings, name)
        if kind is Kind.TIME:
            value = on_clock(value, session.zone)
        return Field(("assignments", session.assignment, name), label, kind, value, help_text, choices or {})

    return [
        setting(
            "opens",
            "Opens on this site",
            Kind.TIME,
            "From then, students fetch it and hand in here. Empty is never.",
        ),
        setting("due", "Due", Kind.TIME, "The hand-out states it, so set it before you release."),
        setting("closes", "Closes", Kind.TIME, "Work that comes later earns nothing. Empty is never."),
        setting(
            "grace_minutes", "Minutes of grace", Kind.NUMBER, "Work that is no later than this is on time."
        ),
        setting(
            "late_percent_per_day", "Penalty for each late day", Kind.NUMBER, "In percent of the maximum."
        ),
        setting("late_percent_max", "Largest penalty", Kind.NUMBER, "In percent of the maximum."),
        setting("counts", "The attempt that counts", Kind.CHOICE, "", _COUNTS),
        setting(
            "before_due", "An attempt's result shows", Kind.CHOICE, "Until you return the feedback.", _SHOWN
        ),
        setting(
            "results_per_day",
            "Results with points each day",
            Kind.NUMBER,
            "Further attempts get the visible checks.",
        ),
        setting(
            "regrade_days", "Days to ask for a regrade", Kind.NUMBER, "From a student's feedback. 0 is none."
        ),
    ]


# Its questions' credit.


@routes.get("/a/<assignment>/credit")
@with_class_session
def credit_page(session: MarkingSession) -> bytes:
    return render_page(
        "teaching/credit.html", session, view=session.class_view(), fields=_credit_fields(session)
    )


@routes.post("/a/<assignment>/credit")
@with_class_session
def save_credit(session: MarkingSession) -> dict[str, str]:
    save_settings(changed_values(_credit_fields(session)))
    return saved("Saved. Scores follow at once, without grading again.")


def _credit_fields(session: MarkingSession) -> list[Field]:
    view = session.class_view()
    points = view.plan.question_points
    fields = []
    for question in view.plan.questions:
        keys = ("assignments", session.assignment, "questions", question.key, "credit")
        worth = f"{points[question.key]:g} point{'' if points[question.key] == 1 else 's'}"
        if question.key in session.questions:
            worth += ", marked by hand"
        about = f"{worth}, {question.key}" if question.heading else worth
        credit = view.settings.credits.get(question.key)
        fields.append(Field(keys, question.heading or question.key, Kind.CHOICE, credit, about, _CREDITS))
    return fields
