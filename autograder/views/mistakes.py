"""The class's mistakes, grouped by cause. Where it is unclear whether two are one, they stay two.

A failure's cause is told from its hint. For an error, it is the line and the message, without the student's
own names and values. For a wrong answer, it is the advice that the test's author wrote:

>>> def cause_of(hint):
...     return _cause(Part("test_mean", "Mean", 1, 0, Verdict.FAILED, hint))
>>> cause_of("You gave 3. Did you divide?") == cause_of("You gave 7. Did you divide?")
True
>>> cause_of("You gave 3.") == cause_of("You gave 7.")
False

A failure that may only follow from an earlier wrong answer is left out, so each mistake counts where it was
made.
"""

import keyword
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from autograder.analysis.names import bound_names, global_mentions
from autograder.analysis.parsing import parse
from autograder.model import Part, QuestionResult, Role, Standing, Verdict
from autograder.notes import CARRIED
from autograder.store.work import Work

_ERROR = re.compile(r"on line \d+, `(?P<line>.*?)`(?::|\.$)(?P<detail>.*)")
_VARIABLE = re.compile(r"(?<![\w.'\"])[^\W\d]\w*+(?!\()")
_VALUES = re.compile(r"\S*\d\S*|\b\w\w?\b")  # numbers and short labels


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
        is_repeat = (standing.student, cause) in errors_seen
        if not is_repeat and (not may_follow or (question, cause) in independent):
            mistake = mistakes.setdefault((question, cause), Mistake(question, part.message, []))
            mistake.students.append(standing)
        if _ERROR.search(part.message):
            errors_seen.add((standing.student, cause))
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
        if part := _most_telling_test(question):
            yield _Failure(standing, question.key, part, _cause(part), question.key in dependent)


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


def _most_telling_test(question: QuestionResult) -> Part | None:
    """The first test that failed, unless it only shows a wrong value and a later one names the mistake."""
    failed = [part for part in question.failed if part.message and part.overruled is None]
    for part in failed:
        if part.cause or len(_sentences(part)) > 1:
            return part
    return failed[0] if failed else None


def _cause(part: Part) -> str:
    """A text that is equal for two failures with the same cause. It is not for showing."""
    if error := _ERROR.search(part.message):
        line = _VARIABLE.sub(lambda name: name[0] if keyword.iskeyword(name[0]) else "_", error["line"])
        line = "".join(line.split())
        words = _VALUES.sub("", error["detail"]).split()
        return f"{part.cause} {line} {words}"
    if part.verdict is Verdict.TIMEOUT:
        return part.cause
    # A hint ends with its author's advice, after the example. Without any, only the example tells.
    *example, advice = _sentences(part)
    if example and not part.cause:
        return advice
    return f"{part.grade_id} {part.message}"


def _sentences(part: Part) -> list[str]:
    return re.split(r"(?<=[.?!])\s+", part.message.strip())
