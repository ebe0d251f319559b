"""Each student's feedback page. It is made from their own cells and the hints, never from a test."""

from collections.abc import Mapping
from pathlib import Path

from autograder.course import CourseFolder
from autograder.files import digest, write_atomically, zip_bytes
from autograder.model import Standing
from autograder.store.records import Record
from autograder.views.autograded import Notebook, work_by_question


def _stamp(record: Record, standing: Standing) -> str:
    return f"<!-- pokergrade {digest(record.files, record.setup)} {digest(standing)} -->"


def page_state(page: Path, record: Record, standing: Standing) -> tuple[bool, bool]:
    """Whether the page tells of this grading, and whether it has today's marks too.

    The page is the last thing written for a submission, so it also shows that nothing was cut short.
    """
    try:
        with page.open("rb") as file:
            found = file.read(200).decode("ascii", "replace").split()
    except OSError:
        return False, False
    graded, marked = _stamp(record, standing).split()[2:4]
    return graded in found, graded in found and marked in found


def write_page(
    course: CourseFolder,
    assignment: str,
    record: Record,
    standing: Standing,
    notebooks: Mapping[str, Notebook],
) -> None:
    from autograder.views.pages import render

    work = {name: work_by_question(notebook) for name, notebook in notebooks.items()}
    zone = course.settings.zone
    page = render(
        "feedback.html",
        assignment=assignment,
        standing=standing,
        submitted_at=standing.submitted_at and standing.submitted_at.astimezone(zone),
        work={q.key: work.get(q.notebook, {}).get(q.grade_id, []) for q in standing.questions},
    )
    path = course.feedback_page(assignment, standing.person.id)
    write_atomically(path, f"<!DOCTYPE html>\n{_stamp(record, standing)}\n{page}")


def pack_pages(course: CourseFolder, assignment: str, students: list[str]) -> Path:
    pages = {f"{s}/{assignment}.html": course.feedback_page(assignment, s).read_bytes() for s in students}
    archive = course.root / f"{assignment}-feedback.zip"
    write_atomically(archive, zip_bytes(pages))
    return archive
