"""Each student's feedback page. It is made from their own cells and the hints, never from a test."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from autograder.course import CourseFolder
from autograder.files import digest, write_atomically, zip_bytes
from autograder.model import Standing
from autograder.notes import CARRIED
from autograder.store.records import LastGrading
from autograder.store.work import Work


class PageState(NamedTuple):
    has_grading: bool  # it tells of the last grading
    has_marks: bool  # and of today's marks too


def _stamp(grading: LastGrading, standing: Standing) -> str:
    return f"<!-- pokergrade {digest(grading.files, grading.setup)} {digest(standing)} -->"


def page_state(page: Path, grading: LastGrading, standing: Standing) -> PageState:
    """The page is the last thing written for a submission, so it also shows that nothing was cut short."""
    try:
        with page.open("rb") as file:
            found = file.read(200).decode("ascii", "replace").split()
    except OSError:
        return PageState(False, False)
    graded, marked = _stamp(grading, standing).split()[2:4]
    return PageState(graded in found, graded in found and marked in found)


def write_page(course: CourseFolder, name: str, grading: LastGrading, standing: Standing, work: Work) -> None:
    from autograder.views.pages import render

    zone = course.settings.zone
    page = render(
        "feedback.html",
        assignment=name,
        standing=standing,
        notes=[note for note in standing.notes if note.for_student and note.code != CARRIED],
        carried={note.subject: note.text for note in standing.notes if note.code == CARRIED},
        submitted_at=standing.submitted_at and standing.submitted_at.astimezone(zone),
        work={q.key: work.cells.get(q.notebook, {}).get(q.grade_id, []) for q in standing.questions},
    )
    path = course.feedback_page(name, standing.student)
    write_atomically(path, f"<!DOCTYPE html>\n{_stamp(grading, standing)}\n{page}")


def pack_pages(course: CourseFolder, assignment: str, pages: Mapping[str, Path]) -> Path:
    files = {f"{student}/{page.name}": page.read_bytes() for student, page in pages.items()}
    write_atomically(archive := course.root / f"{assignment}-feedback.zip", zip_bytes(files))
    return archive
