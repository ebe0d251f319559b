"""Each student's feedback page. It is made from their own cells and the hints, never from a test.

The page's second line is a stamp: a comment with a digest of the grading, and one of the standing that it
shows. The page is the last thing that is written for a submission, so the right stamp also shows that
nothing was cut short.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from autograder.course import CourseFolder
from autograder.files import digest
from autograder.model import Part, QuestionResult, Standing
from autograder.notes import CARRIED, Note
from autograder.store.records import LastGrading
from autograder.store.work import Work

_STAMP_WITHIN_BYTES = 200


@dataclass(frozen=True)
class Feedback:
    """What a student reads about their answers, in the order of the page. Make one with `feedback_on`."""

    notes: list[Note]
    carried: dict[str, str]  # by question: the note that it also ran with the staff's earlier answers
    questions: list[QuestionResult]
    work: Work


def feedback_on(questions: Iterable[QuestionResult], notes: Iterable[Note], work: Work) -> Feedback:
    """Arrange some graded questions for a page. The notes that are for staff are left out."""
    notes = list(notes)
    return Feedback(
        notes=[note for note in notes if note.for_student and note.code != CARRIED],
        carried={note.subject: note.text for note in notes if note.code == CARRIED},
        questions=sorted(questions, key=_urgency),
        work=work,
    )


def render_page(course: CourseFolder, assignment: str, standing: Standing, work: Work) -> str:
    """A student's page as HTML, without its stamp. It has none of the notes that are for staff."""
    from autograder.views.pages import render

    submitted_at = standing.submitted_at and standing.submitted_at.astimezone(course.settings.zone)
    return render(
        "feedback.html",
        assignment=assignment,
        standing=standing,
        submitted_at=submitted_at,
        feedback=feedback_on(standing.questions, standing.notes, work),
    )


def stamped(page: str, grading: LastGrading, standing: Standing) -> str:
    """The page with the stamp that `page_is_current` looks for."""
    return page.replace("\n", f"\n<!-- {_stamp(grading, standing)}-->\n", 1)


def page_is_current(page: Path, grading: LastGrading, standing: Standing | None = None) -> bool:
    """Whether that file was made from this grading, and shows this standing if one is given."""
    try:
        with page.open("rb") as file:
            return _stamp(grading, standing).encode() in file.read(_STAMP_WITHIN_BYTES)
    except OSError:
        return False


def _stamp(grading: LastGrading, standing: Standing | None) -> str:
    """Without a standing, it is the start of the stamp of any standing."""
    stamp = f"pokergrade {digest(grading.files, grading.setup)} "
    if standing:
        stamp += f"{digest(standing)} "
    return stamp


def _urgency(question: QuestionResult) -> int:
    """The page's order: what went wrong, then what is not marked or has word from staff, then the rest."""
    if any(_has_lost_points(part) for part in question.parts):
        return 0
    is_changed_by_staff = any(part.overruled is not None or part.extra_credit for part in question.parts)
    if question.score is None or question.comment or is_changed_by_staff:
        return 1
    return 2


def _has_lost_points(part: Part) -> bool:
    return part.score is not None and round(part.score - part.extra_credit, 6) < part.points
