"""The class's mistakes, grouped by the `causes` of its failed tests.

A failure that may only follow from an earlier wrong answer is left out, so each mistake counts where it was
made.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from autograder.analysis.names import bound_names, global_mentions
from autograder.analysis.parsing import parse
from autograder.model import Part, Role, Standing, Verdict
from autograder.notes import CARRIED
from autograder.store.work import Work
from autograder.views.causes import cause_of, error_in, most_telling


@dataclass(frozen=True)
class Mistake:
    """One cause of failure on one question, with the students who met it."""

    question: str
    hint: str  # as the first of its students read it
    students: list[Standing]


class _Failure(NamedTuple):
    """A question that one student failed."""

    standing: Standing
    question: str
    part: Part  # the test that says most about it
    cause: str
    may_follow: bool  # from an earlier answer that is wrong or blank


def class_mistakes(scored: list[Standing], work_of: Callable[[str], Work]) -> list[Mistake]:
    """The mistakes, commonest first. A student counts once for each error, however many questions it cost."""
    failures = [failure for standing in scored for failure in _failures(standing, work_of)]
    # An error that others meet without an earlier wrong answer is a mistake of its own.
    independent = {
        (failure.question, failure.cause)
        for failure in failures
        if failure.part.cause and not failure.may_follow
    }
    mistakes: dict[tuple[str, str], Mistake] = {}
    errors_seen = set[tuple[str, str]]()  # one line can stop the tests of many questions
    for standing, question, part, cause, may_follow in failures:
        error = error_in(part)
        is_repeat = (standing.student, error) in errors_seen
        if not is_repeat and (not may_follow or (question, cause) in independent):
            mistake = mistakes.setdefault((question, cause), Mistake(question, part.message, []))
            mistake.students.append(standing)
        if error:
            errors_seen.add((standing.student, error))
    return sorted(mistakes.values(), key=lambda mistake: -len(mistake.students))


def _failures(standing: Standing, work_of: Callable[[str], Work]) -> Iterator[_Failure]:
    wrong = [question for question in standing.questions if question.failed or question.blank]
    dependent = set[str]()
    if len(wrong) > 1:
        # These were tested with the staff's functions too, so what still fails is their own.
        carried = {note.subject for note in standing.notes if note.code == CARRIED}
        dependent = _dependent_questions(standing, work_of(standing.student)) - carried
    for question in wrong:
        if question.verdict in (Verdict.PASSED, Verdict.BLANK):
            continue
        if part := most_telling(part for part in question.failed if part.message and part.overruled is None):
            yield _Failure(standing, question.key, part, cause_of(part), question.key in dependent)


def _dependent_questions(standing: Standing, work: Work) -> set[str]:
    """The keys of the questions whose code uses, even indirectly, what a wrong or blank answer defines."""
    dependent = set()
    suspect_names = set[tuple[str, str]]()  # each after its notebook
    for question in standing.questions:
        for cell in work.cells_for(question.cell):
            tree = parse(cell.source) if cell.cell_type == "code" else None
            if not tree:
                continue
            defined = {(question.notebook, name) for name in bound_names(tree, imports=False)}
            used = {(question.notebook, name.id) for name in global_mentions(tree)}
            uses_suspect = bool((used - defined) & suspect_names)
            is_wrong_answer = cell.role is Role.ANSWER and (question.lost_points or question.blank)
            if uses_suspect:
                dependent.add(question.key)
            if uses_suspect or is_wrong_answer:
                suspect_names |= defined
    return dependent
