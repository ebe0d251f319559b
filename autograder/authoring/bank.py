"""The answer bank: right and wrong answers to each question, in answers/<assignment>/<question>.py."""

import re
from dataclasses import dataclass
from pathlib import Path

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import list_files
from autograder.model import Plan
from autograder.text import read_typed_text

KINDS = ("right", "wrong", "review", "equivalent")  # the last names a mutant that is the same program
_HEADING = re.compile(r"^#[ \t]*%%(.*)$", re.MULTILINE)
_FIELD = re.compile(r"\s*#[ \t]*(hint|score|also loses)[ \t]*:(.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Answer:
    kind: str
    title: str
    source: str
    hint: str = ""  # text that one of its failure messages must hold
    score: float | None = None  # what it must earn on its question
    also_loses: tuple[str, ...] = ()  # the other questions on which it rightly loses points


Bank = dict[str, list[Answer]]


def read_bank(course: CourseFolder, plan: Plan) -> Bank:
    """By question key. A written question's file ends in .md."""
    bank: Bank = {cell.question: [] for cell in plan.cells if cell.question}
    for name, path in list_files(course.root / "answers" / plan.assignment, follow_links=True).items():
        if path.suffix not in (".py", ".md") or path.stem == "README":
            continue
        if (key := name.removesuffix(path.suffix)) not in bank:
            raise UserError(f"{path} answers no question. Name it after one of: {', '.join(bank)}.")
        bank[key] += _read_answers(path)
    return bank


def _read_answers(path: Path) -> list[Answer]:
    pieces = _HEADING.split(read_typed_text(path))
    return [_answer(path, heading, body) for heading, body in zip(pieces[1::2], pieces[2::2], strict=True)]


def _answer(path: Path, heading: str, body: str) -> Answer:
    kind, _, title = (part.strip() for part in heading.partition(":"))
    if kind.lower() not in KINDS:
        raise UserError(f"{path} has `# %%{heading}`. Write `# %% right: a title`, or wrong, or review.")
    fields = {}
    while match := _FIELD.match(body):
        fields[match[1].lower()], body = match[2].strip(), body[match.end() :]
    try:
        score = float(fields["score"]) if "score" in fields else None
    except ValueError:
        raise UserError(f"{path}: {title!r} has the score {fields['score']!r}. Write a number.") from None
    others, _, reason = fields.get("also loses", "").partition(":")
    if "also loses" in fields and not reason.strip():
        raise UserError(f"{path}: {title!r} does not say why. Write `# also loses: question: the reason`.")
    also_loses, source = tuple(re.findall(r"[^\s,`]+", others)), body.strip("\n").rstrip()
    return Answer(kind.lower(), title, source, fields.get("hint", ""), score, also_loses)
