"""What is left to do, and what has been done."""

from dataclasses import dataclass

from flask import Blueprint
from werkzeug.exceptions import NotFound

from autograder import UserError
from autograder.api.marking import MarkingSession
from autograder.model import Status
from autograder.web.app import desk_page, seated, seated_with_class, the_desk

routes = Blueprint("overview", __name__)


@dataclass(frozen=True)
class _Left:
    assignment: str
    problem: str = ""
    questions: tuple[tuple[str, int, int], ...] = ()  # with the answers unmarked, and in all
    scored: int = 0
    reviews: int = 0
    ungraded: int = 0
    has_similar: bool = False


def _left_in(sitting: MarkingSession) -> _Left:
    standings = sitting.standings()
    for piles in sitting.questions.values():
        piles.grouped()  # so that the first answer comes as quickly as the rest
    return _Left(
        sitting.assignment,
        "",
        tuple((key, len(piles.unmarked), len(piles.marks)) for key, piles in sitting.questions.items()),
        sum(standing.score is not None for standing in standings),
        len({sitting.holder(standing.student) for standing in standings if standing.needs_person}),
        sum(standing.status is Status.UNGRADED or standing.outdated for standing in standings),
        sitting.similarity_page().exists(),
    )


def _left_of(assignment: str) -> _Left:
    """One broken assignment does not hide the others."""
    try:
        with the_desk().marking(assignment).sitting(whole_class=True) as sitting:
            return _left_in(sitting)
    except UserError as error:
        return _Left(assignment, str(error))


@routes.get("/")
def home() -> bytes:
    return desk_page("home.html", all_left=[_left_of(one.name) for one in the_desk().course.assignments()])


@routes.get("/a/<assignment>/")
@seated_with_class
def start(sitting: MarkingSession) -> bytes:
    return desk_page("home.html", sitting, all_left=[_left_in(sitting)])


@routes.get("/a/<assignment>/history")
@seated
def history(sitting: MarkingSession) -> bytes:
    return desk_page("history.html", sitting)


@routes.get("/a/<assignment>/similar")
@seated
def similar(sitting: MarkingSession) -> bytes:
    if not (page := sitting.similarity_page()).exists():
        raise NotFound(f"Run `pokergrade similar {sitting.assignment}` first.")
    return page.read_bytes()
