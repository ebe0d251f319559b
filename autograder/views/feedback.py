"""Each student's feedback page. It is made from their own cells and the hints, never from a test."""

from pathlib import Path

from autograder.course import CourseFolder
from autograder.files import digest
from autograder.model import QuestionResult, Standing
from autograder.notes import CARRIED
from autograder.store.records import LastGrading
from autograder.store.work import Work


def stamped(page: str, grading: LastGrading, standing: Standing) -> str:
    return page.replace("\n", f"\n<!-- {_stamp(grading, standing)}-->\n", 1)


def _stamp(grading: LastGrading, standing: Standing | None) -> str:
    marks = f"{digest(standing)} " if standing else ""
    return f"pokergrade {digest(grading.files, grading.setup)} {marks}"


def tells_of(page: Path, grading: LastGrading, standing: Standing | None = None) -> bool:
    """The page is the last thing written for a submission, so it also shows that nothing was cut short."""
    try:
        with page.open("rb") as file:
            return _stamp(grading, standing).encode() in file.read(200)
    except OSError:
        return False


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
