"""The routes for marking one question at a time. Each takes the question's key as `?q=`."""

import time
from typing import Any

from flask import Blueprint, g, redirect, request, url_for

from autograder import UserError
from autograder.api.marking import (
    AnswerGroups,
    MarkingSession,
    sum_warning,
    typed_number,
    whole_rubric_version,
)
from autograder.web.context import (
    AnswerAddress,
    PrefetchedPage,
    ask_first,
    ask_for_comment,
    current_site,
    render_page,
    requested_question,
    saved,
    with_session,
)

_PREFETCH_SECONDS = 2

routes = Blueprint("answers", __name__, url_prefix="/a/<assignment>")


@routes.get("/question")
@with_session
def question(session: MarkingSession) -> bytes:
    """The list of all answer groups, with their marks."""
    return render_page("question.html", session, groups=requested_question(session))


@routes.get("/next")
@routes.get("/next/<alias>")
@with_session
def next_unmarked(session: MarkingSession, after: str = "") -> Any:
    """Lead to the next answer that waits for a mark."""
    return redirect(_prepare_next(session, requested_question(session), after))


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
    """Save a mark, and lead on to the next answer."""
    groups = requested_question(session)
    form = request.form
    if "unmark" in form:
        return _take_back(session, groups, student)
    item_ids = form.getlist("item")
    score = typed_number(form.get("score", ""))
    reasons = groups.reasons(student, item_ids, score)
    if not reasons:
        raise UserError("Choose a rubric item, or type a mark. For no points, press z.")
    if reasons.unexplained and not form["comment"].strip():
        ask_for_comment(reasons.unexplained)

    marked = _save_form(session, groups, student, item_ids, score)
    for_whom = f" for {len(marked)} identical answers" if len(marked) > 1 else ""
    return saved(f"Saved {reasons.mark:g}{for_whom}.", _prepare_next(session, groups, student))


@routes.post("/preview/<alias>")
@with_session
def preview(session: MarkingSession, student: str) -> dict[str, str]:
    """What the student would read, if the form were saved as it is."""
    groups = requested_question(session)
    form = request.form
    reasons = groups.reasons(student, form.getlist("item"), typed_number(form["score"]))
    html = render_page(
        "reading.html", reasons=reasons, points=groups.question.points, comment=form["comment"]
    )
    return {"html": html.decode()}


@routes.post("/hold/<alias>")
@with_session
def hold(session: MarkingSession, student: str) -> dict[str, str]:
    """Keep an open answer locked for its marker, or with `leave` let it go. The reply names any rival."""
    groups = requested_question(session)
    if "leave" in request.form:
        groups.unlock(student, g.marker)
        return {"by": ""}
    return {"by": groups.lock(student, g.marker)}


def _take_back(session: MarkingSession, groups: AnswerGroups, student: str) -> dict[str, str]:
    count = 1 if "alone" in request.form else len(groups.group_of(student).students)
    if count > 1:
        question = (
            f"{count} students have this very answer, and all of them lose the mark. "
            "For this one alone, tick “Only this one” first."
        )
        ask_first("everyone", question, f"Take back all {count} marks")
    unmarked = _save_form(session, groups, student, [], None)
    what = f"The marks of {len(unmarked)} students are" if len(unmarked) > 1 else "The mark is"
    return saved(f"{what} taken back. You can undo that in the history.")


def _save_form(
    session: MarkingSession, groups: AnswerGroups, student: str, item_ids: list[str], score: float | None
) -> list[str]:
    form = request.form
    out_of = typed_number(form.get("out_of", ""))
    marked = groups.save(
        student, form["version"], item_ids, score, form["comment"], g.marker, "alone" in form, out_of
    )
    session.back_up()
    return marked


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
    groups = requested_question(session)
    group = groups.group_of(student)
    rubric = groups.rubric()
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
        same_words=groups.marks_of_same_words(student),
        lock_owner=groups.lock(student, g.marker),
        neighbours=neighbours,
        reasons=groups.reasons_as_saved(student),
        rubric=rubric,
        rubric_version=whole_rubric_version(rubric),
        sum_warning=sum_warning(groups.question, rubric),
    )


def _neighbours(groups: AnswerGroups, student: str) -> list[str]:
    """A student of the group before this student's, and one of the group after. The ends wrap round."""
    grouped = groups.grouped()
    representatives = [student if student in students else students[0] for students in grouped]
    if student not in representatives:
        return []
    index = representatives.index(student)
    return [representatives[index - 1], representatives[(index + 1) % len(representatives)]]
