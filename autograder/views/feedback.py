"""Each student's feedback page. It is made from their own cells and the hints, never from a test."""

from pathlib import Path
from typing import NamedTuple

from autograder.course import CourseFolder
from autograder.files import digest
from autograder.model import QuestionResult, Standing
from autograder.notes import CARRIED
from autograder.store.records import LastGrading
from autograder.store.work import Work


class PageState(NamedTuple):
    has_grading: bool  # it tells of the last grading
    has_marks: bool  # and of today's marks too


def stamped(page: str, grading: LastGrading, standing: Standing) -> str:
    graded, marked = _digests(grading, standing)
    return page.replace("\n", f"\n<!-- pokergrade {graded} {marked} -->\n", 1)


def _digests(grading: LastGrading, standing: Standing) -> tuple[str, str]:
    return digest(grading.files, grading.setup), digest(standing)


def page_state(page: Path, grading: LastGrading, standing: Standing) -> PageState:
    """The page is the last thing written for a submission, so it also shows that nothing was cut short."""
    try:
        with page.open("rb") as file:
            found = file.read(200).decode("ascii", "replace").split()
    except OSError:
        return PageState(False, False)
    graded, marked = _digests(grading, standing)
    return PageState(graded in found, graded in found and marked in found)


def render_page(course: CourseFolder, name: str, standing: Standing, work: Work) -> str:
    from autograder.views.pages import render

    zone = course.settings.zone
    return render(
        "feedback.html",
        assignment=name,
        standing=standing,
        notes=[note for note in standing.notes if note.for_student and note.code != CARRIED],
        carried={note.subject: note.text for note in standing.notes if note.code == CARRIED},
        submitted_at=standing.submitted_at and standing.submitted_at.astimezone(zone),
        questions=sorted(standing.questions, key=_urgency),
        work=work,
    )


def _urgency(question: QuestionResult) -> int:
    """What went wrong, then what is not marked or has word from staff, then the rest."""
    if any(p.score is not None and round(p.score - p.extra_credit, 6) < p.points for p in question.parts):
        return 0
    has_word = question.comment or any(p.overruled is not None or p.extra_credit for p in question.parts)
    return 1 if question.score is None or has_word else 2
