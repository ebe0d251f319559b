"""A Jupyter server extension that makes formgrader's buttons do our steps, and shows it the mark schemes.

Formgrader has no hooks for either. So as the server starts, two classes that it makes by name are replaced
with subclasses: its API, and the exporter that turns a notebook into a page.
"""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nbconvert import HTMLExporter
from nbformat.v4 import new_markdown_cell
from nbgrader.apps.api import NbGraderAPI
from nbgrader.server_extensions.formgrader import base, formgrader

from autograder import Assignment, Course, Listener, UserError

_HOME = Path.cwd()  # the server starts in the course


class _CollectingListener(Listener):
    """Keeps the messages of one step, for formgrader to show as its log."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def message(self, text: str) -> None:
        self.lines.append(text)


def _open_assignment(root: str, name: str, log: Listener | None = None) -> Assignment:
    """The assignment in the course at `root`, since formgrader can be switched to another course."""
    course = Course(_HOME, log)
    if course.root != Path(root).resolve():
        course = Course(root, log)
    return course.assignment(name)


def _button(step: Callable[..., str]) -> Callable[..., dict[str, Any]]:
    """Turn a step into a method of nbgrader's API.

    The step gets an `Assignment` in place of its name, and returns the last line of the log. Formgrader
    shows the reply's `log`, and for a failure its `error`.
    """

    @functools.wraps(step)
    def pressed(api: NbGraderAPI, name: str, *student: str) -> dict[str, Any]:
        log = _CollectingListener()
        try:
            assignment = _open_assignment(api.coursedir.root, name, log)
            last_line = step(api, assignment, *student)
        except (UserError, OSError) as error:
            return {"success": False, "error": str(error), "log": "\n".join(log.lines)}
        return {"success": True, "log": "\n".join([*log.lines, last_line])}

    return pressed


class _PokergradeAPI(NbGraderAPI):
    """nbgrader's API, with our steps behind its buttons.

    Release, Unrelease and Collect stay nbgrader's: they only copy to and from its exchange.
    """

    @_button
    def generate_assignment(self, assignment: Assignment) -> str:
        return "\n".join(f"pokergrade released {path}" for path in assignment.release())

    @_button
    def autograde(self, assignment: Assignment, student: str) -> str:
        standing, *_ = assignment.grade([student], force=True)
        notes = "".join(f"\n{note}" for note in standing.notes)
        if standing.score is None:
            raise UserError(f"{student} is {standing.status}, and has no score.{notes}")
        return f"pokergrade gave {student} {standing.score:g} of {standing.max_score:g}.{notes}"

    @_button
    def generate_feedback(self, assignment: Assignment, student: str | None = None) -> str:
        students = _write_feedback(assignment, student)
        return f"pokergrade wrote the feedback for {', '.join(students)}."

    @_button
    def release_feedback(self, assignment: Assignment, student: str | None = None) -> str:
        """Send the pages one by one. For all at once, nbgrader would also send some that are not ours."""
        students = _write_feedback(assignment, student, "nbgrader")
        replies = [NbGraderAPI.release_feedback(self, assignment.name, name) for name in students]
        for reply in replies:
            if not reply["success"]:
                raise UserError(reply["error"])
        return "".join(reply.get("log", "") for reply in replies)


def _write_feedback(assignment: Assignment, student: str | None, to: str | None = None) -> list[str]:
    """Bring the pages up to date. Returns that student, or without one, all whom a page can reach."""
    feedback = assignment.feedback(to=to)
    reached = [name for name in feedback.reached if student in (None, name)]
    if student and student not in feedback.pages:
        raise UserError(f"The work that {student} has handed in is not graded. Press Autograde first.")
    if not reached:
        raise UserError("Nothing was sent. The log says why.")
    return reached


class _ExporterWithSchemes(HTMLExporter):
    """Shows each mark scheme below its answer.

    They go in as the page is made. From autograded/, `nbgrader generate_feedback` would pass them on.
    """

    def from_notebook_node(self, nb: Any, resources: Any = None, **options: Any) -> Any:
        schemes = _mark_schemes(resources["assignment_id"])
        for index, cell in reversed(list(enumerate(nb.cells))):
            grade_id = cell.metadata.get("nbgrader", {}).get("grade_id")
            if scheme := schemes.get((resources["notebook_id"], grade_id)):
                nb.cells.insert(index + 1, new_markdown_cell(f"**Mark scheme**\n\n{scheme}"))
        return super().from_notebook_node(nb, resources, **options)


def _mark_schemes(assignment: str) -> dict[tuple[str, str], str]:
    """Their texts, by notebook and grade_id."""
    try:
        with Course(_HOME).assignment(assignment).marking().session() as session:
            questions = [groups.question for groups in session.questions.values()]
    except UserError:  # a broken source, or another course's work, has none to show
        return {}
    return {question.cell: question.scheme.text for question in questions}


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _link_jupyter_server_extension(server: object) -> None:
    """Put our classes in place. Every extension is linked before any is loaded, so this is in time."""
    base.NbGraderAPI = _PokergradeAPI
    formgrader.HTMLExporter = _ExporterWithSchemes


def _load_jupyter_server_extension(server: object) -> None:
    """Jupyter wants one, though linking has done it all."""
