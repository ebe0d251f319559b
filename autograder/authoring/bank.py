"""The answer bank: right and wrong answers to each question, in answers/<assignment>/<question>.py.

Each answer starts with a heading that gives its kind and a title. Comments right below it say what is
expected of it:

    # %% wrong: forgets to sort
    # hint: in any order
    # score: 1
    # also loses: median: it calls `spread`
    def spread(numbers):
        return numbers[-1] - numbers[0]
"""

import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import list_files
from autograder.model import Plan, Role
from autograder.text import read_typed_text

_HEADING = re.compile(r"^#[ \t]*%%(.*)$", re.MULTILINE)
_EXPECTATION = re.compile(r"\s*#[ \t]*(hint|score|also loses)[ \t]*:(.*)", re.IGNORECASE)


class AnswerKind(StrEnum):
    """What an answer's heading says of it."""

    RIGHT = "right"
    WRONG = "wrong"
    REVIEW = "review"  # It must be flagged for a person.
    EQUIVALENT = "equivalent"  # It is no answer: its title names a mutant that is the same program.


@dataclass(frozen=True)
class Answer:
    """One answer in the bank, with what grading it must lead to."""

    kind: AnswerKind
    title: str
    source: str
    hint: str = ""  # text that one of its failure messages must hold
    score: float | None = None  # what it must earn on its question
    also_loses: tuple[str, ...] = ()  # the other questions on which it rightly loses points


Bank = dict[str, list[Answer]]  # by question key


def read_bank(course: CourseFolder, plan: Plan) -> Bank:
    """Read an assignment's bank, with an entry for every question. A written question's file ends in .md."""
    bank: Bank = {cell.question: [] for cell in plan.cells if cell.question}
    for name, path in list_files(course.bank_folder(plan.assignment), follow_links=True).items():
        if path.suffix not in (".py", ".md") or path.stem == "README":
            continue
        key = name.removesuffix(path.suffix)
        if key not in bank:
            raise UserError(f"{path} answers no question. Name it after one of: {', '.join(bank)}.")
        bank[key] += _read_answers(path)
    return bank


def has_answers_in_code(bank: Bank, plan: Plan) -> bool:
    """Whether an assignment has a bank to prove its tests by. Written samples and equivalents make none."""
    for cell in plan.cells:
        is_coded = cell.role is Role.ANSWER and cell.cell_type == "code"
        if is_coded and any(answer.kind is not AnswerKind.EQUIVALENT for answer in bank[str(cell.question)]):
            return True
    return False


def _read_answers(path: Path) -> list[Answer]:
    _preamble, *sections = _HEADING.split(read_typed_text(path))
    headings = sections[0::2]
    bodies = sections[1::2]
    return [_parse_answer(path, heading, body) for heading, body in zip(headings, bodies, strict=True)]


def _parse_answer(path: Path, heading: str, body: str) -> Answer:
    """Parse one answer. `heading` is what follows its `# %%`, and `path` is only for messages."""
    kind_word, _, title = heading.partition(":")
    title = title.strip()
    try:
        kind = AnswerKind(kind_word.strip().lower())
    except ValueError:
        raise UserError(
            f"{path} has `# %%{heading}`. Write `# %% right: a title`, or wrong, or review."
        ) from None

    expected = {}
    while comment := _EXPECTATION.match(body):
        name, value = comment.groups()
        expected[name.lower()] = value.strip()
        body = body[comment.end() :]

    try:
        score = float(expected["score"]) if "score" in expected else None
    except ValueError:
        raise UserError(f"{path}: {title!r} has the score {expected['score']!r}. Write a number.") from None
    other_questions, _, reason = expected.get("also loses", "").partition(":")
    if "also loses" in expected and not reason.strip():
        raise UserError(f"{path}: {title!r} does not say why. Write `# also loses: question: the reason`.")
    return Answer(
        kind,
        title,
        source=body.strip("\n").rstrip(),
        hint=expected.get("hint", ""),
        score=score,
        also_loses=tuple(re.findall(r"[^\s,`]+", other_questions)),
    )
