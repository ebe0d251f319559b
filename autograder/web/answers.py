"""The routes for marking one question at a time. Each takes the question's key as `?q=`."""

import time
from typing import Any

from flask import Blueprint, g, redirect, request, url_for
from werkzeug.exceptions import NotFound

from autograder import UserError
from autograder.api.marking import AnswerGroups, MarkingSession, item_as_seen, item_version, typed_number
from autograder.web.context import (
    AnswerAddress,
    PrefetchedPage,
    current_site,
    render_page,
    saved,
    with_session,
)

_PREFETCH_SECONDS = 2

routes = Blueprint("answers", __name__, url_prefix="/a/<assignment>")


@routes.get("/question")
@with_session
def question(session: MarkingSession) -> bytes:
    """The list of all answer groups, with their marks."""
    return render_page("question.html", session, groups=_requested_question(session))


@routes.get("/next")
@routes.get("/next/<alias>")
@with_session
def next_unmarked(session: MarkingSession, after: str = "") -> Any:
    """Lead to the next answer that waits for a mark."""
    return redirect(_prepare_next(session, _requested_question(session), after))


@routes.get("/answer/<alias>")
def answer(assignment: str, alias: str) -> bytes:
    """One answer, beside its rubric."""
    address = AnswerAddress(assignment, alias, request.args.get("q"))
    page = current_site().prefetched.pop(g.marker, None)
    if page and page.address == address and time.monotonic() < page.expires:
        return page.html
    return with_session(_answer_page)(assignment, alias)


@routes.post("/answer/<alias>")
@with_session
def save(session: MarkingSession, student: str) -> dict[str, str]:
    """Save a mark and lead on to the next answer, or take a mark back."""
    groups = _requested_question(session)
    form = request.form
    item_ids = form.getlist("item")
    score = typed_number(form.get("score", ""))
    is_taken_back = "unmark" in form
    if is_taken_back:
        item_ids = []
        score = None
    elif score is None and not item_ids:
        raise UserError("Choose a rubric item, or type a mark. For no points, press z.")
    out_of = typed_number(form.get("out_of", ""))
    marked = groups.save(
        student, form["version"], item_ids, score, form["comment"], g.marker, "alone" in form, out_of
    )
    session.back_up()
    if is_taken_back:
        return saved("The mark is taken back.")

    mark = f" {groups.marks[student].manual:g}" if student in groups.marks else ""
    for_whom = f" for {len(marked)} identical answers" if len(marked) > 1 else ""
    return saved(f"Saved{mark}{for_whom}.", _prepare_next(session, groups, student))


@routes.post("/hold/<alias>")
@with_session
def renew_lock(session: MarkingSession, student: str) -> dict[str, str]:
    """Keep an open answer locked for its marker. The reply names whoever has it instead."""
    return {"by": _requested_question(session).lock(student, g.marker)}


@routes.post("/item")
@with_session
def edit_item(session: MarkingSession) -> dict[str, str]:
    """Add a rubric item, or change or remove the one that the form's `id` names."""
    groups = _requested_question(session)
    form = request.form
    old = item_as_seen(groups.rubric(), form["id"], form["was"]) if form["id"] else None
    points = typed_number(form["points"])
    if "remove" in form:
        points = None
    elif points is None:
        raise UserError("Give the item its points, such as 1 or -0.5.")
    count = session.change_item(groups.question.key, old, form["text"], points, g.marker)
    session.back_up()
    updated = f", and updated {count} who had this item" if count else ""
    return saved(f"Saved the rubric{updated}.")


def _requested_question(session: MarkingSession) -> AnswerGroups:
    key = request.args.get("q", "")
    if key not in session.questions:
        raise NotFound(f"{session.assignment} has no question {key!r} that is marked by hand.")
    return session.questions[key]


def _prepare_next(session: MarkingSession, groups: AnswerGroups, after: str) -> str:
    """The URL of the marker's next answer, or of the question's list if none is left.

    That answer's page is made now, since opening the course again would double the wait.
    """
    key = groups.question.key
    student = groups.next_unmarked(g.marker, after)
    if not student:
        return url_for(".question", q=key)
    alias = session.alias(student)
    address = AnswerAddress(session.assignment, alias, key)
    expires = time.monotonic() + _PREFETCH_SECONDS
    current_site().prefetched[g.marker] = PrefetchedPage(address, expires, _answer_page(session, student))
    return url_for(".answer", alias=alias, q=key)


def _answer_page(session: MarkingSession, student: str) -> bytes:
    """Lock the student's answer for this marker, and render it."""
    groups = _requested_question(session)
    group = groups.group_of(student)
    neighbours = _neighbours(groups, student)
    is_untouched = group.assessment.score is None and not group.assessment.comment
    suggestion = groups.assessment_of_identical(student) if is_untouched else None
    return render_page(
        "answer.html",
        session,
        groups=groups,
        group=group,
        student=student,
        suggestion=suggestion,
        lock_owner=groups.lock(student, g.marker),
        neighbours=neighbours,
        item_version=item_version,
    )


def _neighbours(groups: AnswerGroups, student: str) -> list[str]:
    """A student of the group before this student's, and one of the group after. The ends wrap round."""
    grouped = groups.grouped()
    representatives = [student if student in students else students[0] for students in grouped]
    if student not in representatives:
        return []
    index = representatives.index(student)
    return [representatives[index - 1], representatives[(index + 1) % len(representatives)]]
