"""A Jupyter server extension that makes formgrader's buttons do our steps, and shows it the mark schemes."""

import contextlib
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


class _Log(Listener):
    def __init__(self) -> None:
        self.lines: list[str] = []

    def message(self, text: str) -> None:
        self.lines.append(text)


def _assignment(root: str, name: str, log: Listener | None = None) -> Assignment:
    """Formgrader can be switched to another course."""
    course = Course(_HOME, log)
    return (course if course.root == Path(root).resolve() else Course(root, log)).assignment(name)


def _button(step: Callable[..., str]) -> Callable[..., dict[str, Any]]:
    """Formgrader shows `log`, and for a failure `error`."""

    @functools.wraps(step)
    def pressed(api: NbGraderAPI, name: str, *student: str) -> dict[str, Any]:
        log = _Log()
        try:
            done = step(api, _assignment(api.coursedir.root, name, log), *student)
        except (UserError, OSError) as error:
            return {"success": False, "error": str(error), "log": "\n".join(log.lines)}
        return {"success": True, "log": "\n".join([*log.lines, done])}

    return pressed


class _Buttons(NbGraderAPI):
    """Release, Unrelease and Collect stay nbgrader's: they only copy to and from its exchange."""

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
        return f"pokergrade wrote the feedback for {', '.join(_with_page(assignment, student))}."

    @_button
    def release_feedback(self, assignment: Assignment, student: str | None = None) -> str:
        """One at a time, since for all at once nbgrader would also send pages that we did not write."""
        students = _with_page(assignment, student, "nbgrader")
        replies = [NbGraderAPI.release_feedback(self, assignment.name, one) for one in students]
        if errors := [reply["error"] for reply in replies if not reply["success"]]:
            raise UserError(errors[0])
        return "".join(reply.get("log", "") for reply in replies)


def _with_page(assignment: Assignment, student: str | None, to: str | None = None) -> list[str]:
    """Brings the pages up to date, and returns that student, or all who have one."""
    feedback = assignment.feedback(to=to)
    reached = [one for one in feedback.pages if one not in feedback.unreached and student in (None, one)]
    if student and student not in feedback.pages:
        raise UserError(f"The work that {student} has handed in is not graded. Press Autograde first.")
    if not reached:
        raise UserError("Nothing was sent. The log says why.")
    return reached


class _WithSchemes(HTMLExporter):
    """They go in as the page is made. From autograded/, `nbgrader generate_feedback` would pass them on."""

    def from_notebook_node(self, nb: Any, resources: Any = None, **more: Any) -> Any:
        schemes = {}
        with contextlib.suppress(UserError):  # a broken source, or another course's work, has none to show
            assignment = Course(_HOME).assignment(resources["assignment_id"])
            with assignment.marking().sitting() as sitting:
                schemes = {one.question.cell: one.question.scheme.text for one in sitting.questions.values()}
        for at, cell in reversed(list(enumerate(nb.cells))):
            if scheme := schemes.get(
                (resources["notebook_id"], cell.metadata.get("nbgrader", {}).get("grade_id"))
            ):
                nb.cells.insert(at + 1, new_markdown_cell(f"**Mark scheme**\n\n{scheme}"))
        return super().from_notebook_node(nb, resources, **more)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _link_jupyter_server_extension(server: object) -> None:
    """Every extension is linked before any is loaded."""
    base.NbGraderAPI, formgrader.HTMLExporter = _Buttons, _WithSchemes


def _load_jupyter_server_extension(server: object) -> None:
    """Jupyter wants one, though linking has done it all."""
