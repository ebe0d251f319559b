"""Marking one question at a time."""

import time
from typing import Any

from flask import Blueprint, g, redirect, request, url_for
from werkzeug.exceptions import NotFound

from autograder import UserError
from autograder.api.marking import AnswerGroups, MarkingSession, typed_number
from autograder.errors import Conflict
from autograder.web.app import desk_page, seated, the_desk

routes = Blueprint("answers", __name__, url_prefix="/a/<assignment>")


def _piles(sitting: MarkingSession) -> AnswerGroups:
    if (key := request.args.get("q", "")) not in sitting.questions:
        raise NotFound(f"{sitting.assignment} has no question {key!r} that is marked by hand.")
    return sitting.questions[key]


def _onward(sitting: MarkingSession, piles: AnswerGroups, after: str = "") -> str:
    """Where to go. That page is made now, since opening the course again would double the wait."""
    if not (student := piles.next_unmarked(g.marker, after)):
        return url_for(".question", q=piles.question.key)
    place = sitting.assignment, sitting.alias(student), piles.question.key
    the_desk().made_ahead[g.marker] = place, time.monotonic() + 2, _answer_page(sitting, student)
    return url_for(".answer", alias=sitting.alias(student), q=piles.question.key)


@routes.get("/question")
@seated
def question(sitting: MarkingSession) -> bytes:
    return desk_page("question.html", sitting, piles=_piles(sitting))


@routes.get("/next")
@routes.get("/next/<alias>")
@seated
def next_unmarked(sitting: MarkingSession, after: str = "") -> Any:
    return redirect(_onward(sitting, _piles(sitting), after))


@routes.get("/answer/<alias>")
def answer(assignment: str, alias: str) -> bytes:
    place, until, page = the_desk().made_ahead.pop(g.marker, (None, 0.0, b""))
    if place == (assignment, alias, request.args.get("q")) and time.monotonic() < until:
        return page
    return seated(_answer_page)(assignment, alias)


def _answer_page(sitting: MarkingSession, student: str) -> bytes:
    pile = (piles := _piles(sitting)).pile(student)
    firsts = [student if student in group else group[0] for group in piles.grouped()]
    at = firsts.index(student) if student in firsts else None
    return desk_page(
        "answer.html",
        sitting,
        piles=piles,
        pile=pile,
        student=student,
        twin=piles.given_to_twin(student) if pile.given.score is None and not pile.given.comment else None,
        held_by=piles.hold(student, g.marker),
        beside=() if at is None else (firsts[at - 1], firsts[(at + 1) % len(firsts)]),
    )


@routes.post("/answer/<alias>")
@seated
def save(sitting: MarkingSession, student: str) -> dict[str, str]:
    piles, form = _piles(sitting), request.form
    items, score = form.getlist("item"), typed_number(form.get("score", ""))
    if is_taken_back := "unmark" in form:
        items, score = [], None
    elif score is None and not items:
        raise UserError("Choose a rubric item, or type a mark. For no points, press z.")
    alone, out_of = "alone" in form, typed_number(form.get("out_of", ""))
    marked = piles.save(student, form["version"], items, score, form["comment"], g.marker, alone, out_of)
    sitting.back_up()
    if is_taken_back:
        return {"said": "The mark is taken back.", "go": ""}
    said = f"Saved {piles.marks[student].manual:g}" if student in piles.marks else "Saved"
    said += f" for {len(marked)} identical answers." if marked[1:] else "."
    return {"said": said, "go": _onward(sitting, piles, student)}


@routes.post("/hold/<alias>")
@seated
def hold(sitting: MarkingSession, student: str) -> dict[str, str]:
    return {"by": _piles(sitting).hold(student, g.marker)}


@routes.post("/item")
@seated
def item(sitting: MarkingSession) -> dict[str, str]:
    piles, form = _piles(sitting), request.form
    old = next((one for one in piles.rubric() if one.id == form["id"]), None)
    if form["id"] and not (old and f"{old.points} {old.text}" == form["was"]):
        raise Conflict("Someone has changed this item meanwhile.")
    if (points := typed_number(form["points"])) is None and "remove" not in form:
        raise UserError("Give the item its points, such as 1 or -0.5.")
    text, points = form["text"], None if "remove" in form else points
    changed = sitting.change_item(piles.question.key, old, text, points, g.marker)
    sitting.back_up()
    updated = f", and updated {changed} who had this item" if changed else ""
    return {"said": f"Saved the rubric{updated}.", "go": ""}
