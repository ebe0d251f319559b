"""An attempt's result: what its check found, as far as a student may read it before the feedback.

All its text comes from a run that held nothing hidden, or is the staff's fixed advice. The run with the
hidden tests gives only each question's points, rounded, and which advice applies. Nothing else of that run is
kept. The field names are the format of check.json.
"""

import contextlib
from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from datetime import date
from zoneinfo import ZoneInfo

from autograder.checker.job import Outcome
from autograder.course.settings import AssignmentSettings
from autograder.errors import UserError
from autograder.files import write_atomically
from autograder.formats import read_json, to_json
from autograder.lms.site.attempts import SiteAttempt
from autograder.model import Credit, Plan, QuestionResult, Role, Verdict
from autograder.store.records import CellKey
from autograder.views.feedback import notes_for_student

_FILE = "check.json"
_FORMAT = 1


@dataclass(frozen=True)
class VisibleCheck:
    """How the part of a test went that the hand-out has too."""

    title: str
    has_passed: bool
    message: str


@dataclass(frozen=True)
class CheckedQuestion:
    """One question of an attempt."""

    key: str
    title: str
    is_blank: bool
    checks: tuple[VisibleCheck, ...]
    max_points: float  # that tests can give, so without those that are given by hand
    points: float | None = None
    advice: tuple[str, ...] = ()


@dataclass(frozen=True)
class AttemptResult:
    """What came of checking one attempt."""

    setup: str = ""  # the `setup_digest` that it was checked under. It is empty if the grader itself failed.
    problem: str = ""  # why the files cannot be read
    notes: tuple[str, ...] = ()  # on repairs, and on what the visible run met with
    questions: tuple[CheckedQuestion, ...] = ()
    is_unrun: bool = False  # It could be read, but no code can run just now.
    was_due_points: bool = False  # It was among those that get more than the visible checks.

    @property
    def lacks_points(self) -> bool:
        """Whether it has had the visible checks alone, and could have the hidden tests too."""
        return bool(self.setup) and not (self.problem or self.is_unrun or self.was_due_points)

    @property
    def score(self) -> float | None:
        """The automatic points, before any late penalty."""
        points = [question.points for question in self.questions if question.points is not None]
        return round(sum(points), 6) if points else None


def read_result(attempt: SiteAttempt) -> AttemptResult | None:
    """Return an attempt's result. One that a crash has damaged is none, and so is made again."""
    path = attempt.folder / _FILE
    with contextlib.suppress(UserError):
        if path.exists():
            return read_json(AttemptResult, path, _FORMAT, advice="")
    return None


def write_result(attempt: SiteAttempt, result: AttemptResult) -> None:
    if attempt.folder.exists():  # Its student may have been removed meanwhile.
        write_atomically(attempt.folder / _FILE, to_json(result, format=_FORMAT))


def result_of_visible_run(
    setup: str, plan: Plan, outcome: Outcome, shown: Container[CellKey]
) -> AttemptResult:
    """Make a result from a job that had only the visible tests. `shown` are those that check something."""
    test_ids = {
        (notebook.name, cell.grade_id)
        for notebook in plan.notebooks
        for cell in notebook.cells
        if cell.role is Role.TEST
    }
    questions = []
    for question in outcome.result.questions:
        tests = [part for part in question.parts if (question.notebook, part.grade_id) in test_ids]
        checks: list[VisibleCheck] = []
        for part in tests:
            if (question.notebook, part.grade_id) in shown and not question.blank:
                title = part.title if part.title != part.grade_id else f"Check {len(checks) + 1}"
                checks.append(VisibleCheck(title, part.verdict is Verdict.PASSED, part.message))
        max_points = round(sum(part.points for part in tests), 6)
        questions.append(
            CheckedQuestion(question.key, question.title, question.blank, tuple(checks), max_points)
        )
    notes = notes_for_student(outcome.result.notes, list(outcome.result.questions))
    return AttemptResult(setup, notes=tuple(note.text for note in notes), questions=tuple(questions))


def with_points(result: AttemptResult, outcome: Outcome) -> AttemptResult:
    """Add the points and the advice of an interim job."""
    questions = []
    for question in result.questions:
        graded = outcome.result.question(question.key)
        if question.max_points:
            question = replace(question, points=round(graded.earned, 2), advice=_advice_on(graded, outcome))
        questions.append(question)
    return replace(result, questions=tuple(questions))


def _advice_on(question: QuestionResult, outcome: Outcome) -> tuple[str, ...]:
    if question.blank:
        return ()
    texts = (
        outcome.advice.get((question.notebook, part.grade_id)) for part in question.failed if part.points
    )
    return tuple(dict.fromkeys(filter(None, texts)))


def as_shown(result: AttemptResult, settings: AssignmentSettings) -> AttemptResult:
    """Cut a result down to what today's `before_due` allows, and let each question's `credit` count."""
    questions = []
    for question in result.questions:
        credit = settings.credits.get(question.key)
        if settings.before_due == "visible" or credit is Credit.DROPPED:
            question = replace(question, points=None, advice=())
        elif credit is Credit.EVERYONE and question.points is not None:
            question = replace(question, points=question.max_points)
        if settings.before_due != "hints":
            question = replace(question, advice=())
        questions.append(question)
    return replace(result, questions=tuple(questions))


def due_points(
    results: Mapping[SiteAttempt, AttemptResult | None], settings: AssignmentSettings, zone: ZoneInfo
) -> list[SiteAttempt]:
    """Select the attempts that get more than the visible checks: the first few of each day that can be read.

    `results` has all the attempts of a student or a group, oldest first.
    """
    if settings.before_due == "visible":
        return []
    per_day = Counter[date]()
    selected = []
    for attempt, result in results.items():
        day = attempt.received.astimezone(zone).date()
        if per_day[day] < settings.results_per_day and not (result and result.problem):
            per_day[day] += 1
            selected.append(attempt)
    return selected
