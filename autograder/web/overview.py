"""The routes that show what is left to do, and what has been done."""

from dataclasses import dataclass
from typing import NamedTuple

from flask import Blueprint
from werkzeug.exceptions import NotFound

from autograder import UserError
from autograder.api.marking import MarkingSession
from autograder.model import Status
from autograder.web.context import current_site, render_page, with_class_session, with_session

routes = Blueprint("overview", __name__)


class _QuestionProgress(NamedTuple):
    key: str
    unmarked: int
    total: int


@dataclass(frozen=True)
class _Progress:
    """How far the marking of one assignment has come."""

    assignment: str
    problem: str = ""  # why it cannot be opened
    questions: tuple[_QuestionProgress, ...] = ()
    scored: int = 0  # students
    reviews: int = 0  # submissions that need a person
    ungraded: int = 0  # students whose work must be graded, or graded again
    has_similarity_page: bool = False


@routes.get("/")
def home() -> bytes:
    """What is left to do in the whole course."""
    assignments = [
        _progress_or_problem(assignment.name) for assignment in current_site().course.assignments()
    ]
    return render_page("home.html", assignments=assignments)


@routes.get("/a/<assignment>/")
@with_class_session
def start(session: MarkingSession) -> bytes:
    """What is left to do in one assignment."""
    return render_page("home.html", session, assignments=[_progress(session)])


@routes.get("/a/<assignment>/history")
@with_session
def history(session: MarkingSession) -> bytes:
    """The assignment's log."""
    return render_page("history.html", session)


@routes.get("/a/<assignment>/similar")
@with_session
def similar(session: MarkingSession) -> bytes:
    """The page that `pokergrade similar` last wrote."""
    page = session.similarity_page()
    if not page.exists():
        raise NotFound(f"Run `pokergrade similar {session.assignment}` first.")
    return page.read_bytes()


def _progress_or_problem(assignment: str) -> _Progress:
    """One broken assignment must not hide the others."""
    try:
        with current_site().marking(assignment).session(whole_class=True) as session:
            return _progress(session)
    except UserError as error:
        return _Progress(assignment, problem=str(error))


def _progress(session: MarkingSession) -> _Progress:
    standings = session.standings()
    questions = []
    for key, groups in session.questions.items():
        groups.grouped()  # reads all answers now, so that the first comes as quickly as the rest
        questions.append(_QuestionProgress(key, len(groups.unmarked), len(groups.marks)))
    in_review = {session.submitter(standing.student) for standing in standings if standing.needs_person}
    return _Progress(
        session.assignment,
        questions=tuple(questions),
        scored=sum(standing.score is not None for standing in standings),
        reviews=len(in_review),
        ungraded=sum(standing.status is Status.UNGRADED or standing.outdated for standing in standings),
        has_similarity_page=session.similarity_page().exists(),
    )
