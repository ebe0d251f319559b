"""The class's mistakes, grouped by cause. Where it is unclear whether two are one, they stay two."""

import keyword
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from autograder.analysis.names import bound_names, global_mentions, parse
from autograder.model import Part, QuestionResult, Role, Standing, Verdict
from autograder.notes import CARRIED
from autograder.store.work import Work

_ERROR = re.compile(r"on line \d+, `(?P<line>.*?)`(?::|\.$)(?P<detail>.*)")
_VARIABLE = re.compile(r"(?<![\w.'\"])[^\W\d]\w*+(?!\()")
_VALUES = re.compile(r"\S*\d\S*|\b\w\w?\b")  # numbers and short labels


@dataclass(frozen=True)
class Mistake:
    question: str
    hint: str  # as the first of its students read it
    students: list[Standing]


class _Failure(NamedTuple):
    question: str
    part: Part
    may_follow: bool  # from an earlier answer that is wrong or blank


def class_mistakes(scored: list[Standing], work_of: Callable[[str], Work]) -> list[Mistake]:
    """Commonest first. A student counts once for each cause, however many questions it cost."""
    found = [(standing, failure) for standing in scored for failure in _failures(standing, work_of)]
    # An error that others meet without an earlier slip is a mistake of its own.
    alone = {(f.question, _cause(f.part)) for _, f in found if f.part.cause and not f.may_follow}
    groups: dict[tuple[str, str], Mistake] = {}
    raised = set[tuple[str, str]]()  # one line can stop the tests of many questions
    for standing, (question, part, may_follow) in found:
        key = question, (cause := _cause(part))
        if (standing.student, cause) not in raised and (key in alone or not may_follow):
            groups.setdefault(key, Mistake(question, part.message, [])).students.append(standing)
        if _ERROR.search(part.message):
            raised.add((standing.student, cause))
    return sorted(groups.values(), key=lambda mistake: -len(mistake.students))


def _failures(standing: Standing, work_of: Callable[[str], Work]) -> Iterator[_Failure]:
    wrong = [q for q in standing.questions if q.failed or q.blank]
    # These were tested with the staff's functions too, so what still fails is their own.
    carried = {note.subject for note in standing.notes if note.code == CARRIED}
    following = set(_following(standing, work_of(standing.student))) - carried if wrong[1:] else set()
    for question in wrong:
        if question.verdict not in (Verdict.PASSED, Verdict.BLANK) and (part := _telling(question)):
            yield _Failure(question.key, part, question.key in following)


def _following(standing: Standing, work: Work) -> Iterator[str]:
    """The questions whose code uses, even indirectly, what a wrong or blank answer defines."""
    spoilt = set[tuple[str, str]]()
    for question in standing.questions:
        for cell in (cell for cell in work.cells_for(question.cell) if cell.cell_type == "code"):
            if not (tree := parse(cell.source)):
                continue
            own = {(question.notebook, name) for name in bound_names(tree, imports=False)}
            used = {(question.notebook, name.id) for name in global_mentions(tree)}
            if follows := (used - own) & spoilt:
                yield question.key
            if follows or (cell.role is Role.ANSWER and (question.lost_points or question.blank)):
                spoilt |= own


def _telling(question: QuestionResult) -> Part | None:
    """The first test that failed, unless it only shows a wrong value and a later one names the mistake."""
    failed = [part for part in question.failed if part.message and part.overruled is None]
    return next(
        (part for part in failed if part.cause or _sentences(part)[1:]), failed[0] if failed else None
    )


def _cause(part: Part) -> str:
    if error := _ERROR.search(part.message):
        line = _VARIABLE.sub(lambda name: name[0] if keyword.iskeyword(name[0]) else "_", error["line"])
        return f"{part.cause} {''.join(line.split())} {_VALUES.sub('', error['detail']).split()}"
    if part.verdict is Verdict.TIMEOUT:
        return part.cause
    # A hint ends with its author's advice, after the example. Without any, only the example tells.
    *example, last = _sentences(part)
    return last if example and not part.cause else f"{part.grade_id} {part.message}"


def _sentences(part: Part) -> list[str]:
    return re.split(r"(?<=[.?!])\s+", part.message.strip())
