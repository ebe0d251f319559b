"""The review queue, and any one student's work."""

from typing import Any

from flask import Blueprint, g, request, url_for

from autograder.api.marking import MarkingSession, typed_number
from autograder.web.app import desk_page, seated, seated_with_class, shown_name

routes = Blueprint("reviews", __name__, url_prefix="/a/<assignment>")


@routes.get("/students")
@seated_with_class
def students(sitting: MarkingSession) -> bytes:
    by_work = {sitting.holder(standing.student): standing for standing in sitting.standings()}
    order = sorted(by_work, key=lambda student: shown_name(sitting, student).casefold())
    return desk_page("students.html", sitting, rows=[(student, by_work[student]) for student in order])


@routes.get("/student/<alias>")
@seated
def case(sitting: MarkingSession, student: str) -> bytes:
    return desk_page("case.html", sitting, student=student, case=sitting.case(student))


@routes.get("/notebook/<alias>")
@seated
def notebook(sitting: MarkingSession, student: str) -> bytes:
    return desk_page("notebook.html", sitting, student=student)


@routes.post("/overrule/<alias>")
@seated
def overrule(sitting: MarkingSession, student: str) -> dict[str, Any]:
    form, key = request.form, request.args["q"]
    scores = {name[5:]: typed_number(text) for name, text in form.items() if name.startswith("test:")}
    extra = typed_number(form["extra"]) or 0.0
    sitting.overrule(student, key, form["version"], scores, extra, form["comment"], g.marker)
    sitting.back_up()
    return {"said": f"Saved {key}.", "go": ""}


@routes.post("/settle")
@seated
def settle_for_everyone(sitting: MarkingSession) -> dict[str, str]:
    settled = sitting.settle(request.args["q"], request.form["how"], g.marker)
    left = f" Left, since they are no sum of the rubric's items: {len(settled.left)}." if settled.left else ""
    return {"said": f"Marks settled: {len(settled.students)}.{left}", "go": ""}


@routes.post("/resolve/<alias>")
@seated
def settle(sitting: MarkingSession, student: str) -> dict[str, str]:
    sitting.resolve(student, request.form["version"], request.form["note"].strip(), g.marker)
    return {"said": "Resolved.", "go": url_for(".students")}
