"""A source cell's mark scheme, read as rubric items."""

import re
import textwrap
from dataclasses import dataclass, field

from autograder.course import CourseFolder
from autograder.files import digest
from autograder.model import PlanCell, RubricItem

_EDGES = ("begin", "end")
_PLAIN_NUMBER = str.maketrans({",": ".", "−": "-", "–": "-", "½": ".5"})
_NUMBER = r"[+\-−–]?(?:\d+(?:[.,]\d+)?|\.\d+|\d?½)"
_POINTS = re.compile(
    rf"(?i)[(\[]?(?<![\w.,/])(?P<number>{_NUMBER}|half a|one|two|three) ?(?:points?|pts?|marks?)\b[)\]]?"
    rf"|^[(\[](?P<first>{_NUMBER})[)\]]|[(\[](?P<last>{_NUMBER})[)\]]\.?$|^(?P<signed>[+\-−]\d+(?:[.,]\d+)?)\b"
)
_WORDS = {"half a": "0.5", "one": "1", "two": "2", "three": "3"}
_BULLET = re.compile(r"^(?:[-*+•]|\d+[.)])\s+")
_NO_ITEM = re.compile(r"(?i)\W*(total|max)")
_DEDUCTS = re.compile(r"(?i)^\W*(deduct|subtract|take off|minus|lose)\b")


@dataclass(frozen=True)
class Scheme:
    text: str = ""
    items: tuple[RubricItem, ...] = ()
    guidance: dict[str, str] = field(default_factory=dict)  # for markers alone, by item's id
    rest: str = ""  # the lines that name no points
    model_answer: str = ""


def read_scheme(course: CourseFolder, cell: PlanCell) -> Scheme:
    text, outside = _region(course, cell.source, "mark_scheme", "MARK SCHEME", "ClearMarkScheme")
    solution, _ = _region(course, outside, "solution", "SOLUTION", "ClearSolutions")
    text = textwrap.dedent(re.sub(r"(?m)^\s*#+", "", text) if cell.cell_type == "code" else text).strip()
    items, guidance, rest = {}, {}, []
    for entry in _entries(text):
        if found := _item(_BULLET.sub("", entry)):
            items[found[0].id], guidance[found[0].id] = found
        else:
            rest.append(entry)
    answer = (solution or outside).strip() if outside.strip() != cell.released.strip() else ""
    return Scheme(text, tuple(items.values()), guidance, "\n\n".join(rest), answer)


def _region(course: CourseFolder, source: str, option: str, word: str, step: str) -> tuple[str, str]:
    """What stands between its markers, and what does not."""
    begin, end = (course.option(f"{e}_{option}_delimeter", f"{e.upper()} {word}", step) for e in _EDGES)
    lines: dict[bool, list[str]] = {True: [], False: []}
    inside = False
    for line in source.split("\n"):
        if begin in line or end in line:
            inside = begin in line
        else:
            lines[inside].append(line)
    return "\n".join(lines[True]), "\n".join(lines[False])


def _entries(text: str) -> list[str]:
    """Each line is one, unless it is indented below another and is no list item."""
    entries: list[str] = []
    for line in filter(str.strip, text.splitlines()):
        if entries and line[0].isspace() and not _BULLET.match(line.strip()):
            entries[-1] += f" {line.strip()}"
        else:
            entries.append(line.strip())
    return entries


def _item(entry: str) -> tuple[RubricItem, str] | None:
    """Students read its first sentence alone, since the rest often gives the answer away."""
    entry = entry.replace("**", "")
    first, *guidance = re.split(r"(?<=[.?!])(?<!e\.g\.)(?<!i\.e\.)\s+(?![(\[]\W?\d)", entry, maxsplit=1)
    if _NO_ITEM.match(first) or not (points := _POINTS.search(first)):
        return None
    written = points[points.lastgroup or 0].lower()
    value = float(_WORDS.get(written, written).translate(_PLAIN_NUMBER))
    text = " ".join(f"{first[: points.start()].rstrip(' ,:')} {first[points.end() :]}".split())
    if _DEDUCTS.match(text):
        text, value = _DEDUCTS.sub("", text), -abs(value)
    text = re.sub(r"(?i)^[\s:,.–—-]*((give|award)\s+)?((for|if)\s+)?", "", text).rstrip(" .:,–—-")
    if not text:  # as in "1 point. Names the fault."
        text, *guidance = re.split(r"(?<=[.?!])\s+", "".join(guidance), maxsplit=1)
    return (RubricItem(digest(text, value)[:12], text, value), "".join(guidance)) if text else None
