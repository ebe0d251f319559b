"""A source cell's mark scheme, read as rubric items."""

import re
import textwrap
from dataclasses import dataclass, field

from autograder.course import CourseFolder
from autograder.course.regions import own_markers
from autograder.files import digest
from autograder.model import PlanCell, RubricItem

_PLAIN_NUMBER = str.maketrans({",": ".", "−": "-", "–": "-", "½": ".5"})
_DIGITS = r"[+\-−–]?(?:\d?½|\d+(?:[.,]\d+)?|\.\d+)"
_NUMBER = rf"({_DIGITS}|half a|one|two|three)"
_TAKEN = r"off|less|lost|deducted|deduction|docked|penalty|subtracted|taken off|taken away"
_UNIT = rf" ?(?:points?|pts?|marks?)\b(?: (?:is |are |will be )?(?:{_TAKEN})\b)?"
_DEDUCT = r"deduct|dock|subtract|take off|take away|minus|loses?"
# A score stands apart from its sentence. In "Three points are plotted", the points are its subject.
_ENDS = r"(?= *(?:[:;.]|[–—-] |$))"
_LEADS_ON = r"(?=,| *[(\[]| (?:for|if|when|each|per)\b)"
_RUNS_ON = r" (?:are|is|were|was|have|has|lies?|should|must|can|appears?|of|on|in|at|from|or|and|with)\b"
_POINTS = [  # the surest form first, since "plots 5 points" is no score
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"[(\[](?:(?:{_DEDUCT}) )?{_NUMBER}{_UNIT}[)\]]",
        rf"^(?:give|award|{_DEDUCT}) {_NUMBER}{_UNIT}",
        rf"^({_DIGITS}){_UNIT}(?:{_ENDS}|(?= (?:for|if|when)\b))",
        rf": +{_NUMBER}{_UNIT}(?=;|, or\b)",  # and then what less is worth
        rf"(?:[:=–—-]| worth| earns|[,:]? (?:{_DEDUCT})) +{_NUMBER}{_UNIT}(?=\.?$)",
        rf"^{_NUMBER}{_UNIT}(?:{_ENDS}|{_LEADS_ON})",
        rf"(?: worth| earns|[,:]? (?:{_DEDUCT})) +{_NUMBER}{_UNIT}",
        rf"[,:–—-] +{_NUMBER}{_UNIT}(?:{_ENDS}|{_LEADS_ON})",
        rf"^[(\[]{_NUMBER}[)\]]",  # which may only number the line
        rf"\s[(\[]{_NUMBER}[)\]]\.?$",
        rf"^(?=[+\-−]){_NUMBER}(?:{_UNIT})?:?\s",
        rf"^({_DIGITS})(?>{_UNIT})(?!{_RUNS_ON})",
    )
]
_WORDS = {"half a": "0.5", "one": "1", "two": "2", "three": "3"}
_BULLET = re.compile(r"^(?:[-*+•]|\d+[.)])\s+")
_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!e\.g\.)(?<!i\.e\.)\s+(?![(\[]\W?\d)")
_TRIMMINGS = " .:,–—-"
_NO_ITEM = re.compile(
    r"(?i)\W*(total|max|maximum)( for this \w+)?\W*(\d|$)"
    rf"|{_DIGITS}{_UNIT} (in )?total\W*$"
    rf"|(do not|don['’]t|never) ({_DEDUCT})"
)
_DEDUCTS = re.compile(rf"(?i)\b({_DEDUCT}|{_TAKEN})\b")
_OPENS_AS_DEDUCTION = re.compile(r"(?i)deduct |(deduction|penalty)( *[:,–—-]| for | if )")
_SPACED_MINUS = re.compile(r"(?:(?<=: )|(?<=\())[-−–] (?=\d)")


@dataclass(frozen=True)
class Scheme:
    text: str = ""
    items: tuple[RubricItem, ...] = ()
    guidance: dict[str, str] = field(default_factory=dict)  # for markers alone, by item's id
    rest: str = ""  # the lines that name no points
    model_answer: str = ""


def read_scheme(course: CourseFolder, cell: PlanCell) -> Scheme:
    text, outside = _region(course, cell.source, "ClearMarkScheme")
    solution, _ = _region(course, outside, "ClearSolutions")
    text = textwrap.dedent(re.sub(r"(?m)^\s*#+", "", text) if cell.cell_type == "code" else text).strip()
    items, guidance, rest = {}, {}, []
    for entry in _entries(text):
        if found := _item(_BULLET.sub("", entry)):
            items[found[0].id], guidance[found[0].id] = found
        else:
            rest.append(entry)
    answer = (solution or outside).strip() if outside.strip() != cell.released.strip() else ""
    return Scheme(text, tuple(items.values()), guidance, "\n\n".join(rest), answer)


def _region(course: CourseFolder, source: str, step: str) -> tuple[str, str]:
    """What stands between its markers, and what does not."""
    begin, end = own_markers(course, step)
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


def _score_in(sentence: str) -> re.Match[str] | None:
    """Where a sentence names both marks and points, its points are those of a plot or a game."""
    readings = [sentence]
    if re.search(r"(?i)\d ?marks?\b", sentence):
        readings.insert(0, re.sub("(?i)point", "_____", sentence))
    return next(filter(None, (form.search(text) for text in readings for form in _POINTS)), None)


def _item(entry: str) -> tuple[RubricItem, str] | None:
    """Students read its first sentence alone, since the rest often gives the answer away."""
    first, *guidance = _SENTENCE_END.split(entry.replace("**", ""))
    first = _SPACED_MINUS.sub("-", first)
    points = _score_in(first)
    if _NO_ITEM.match(first) or not points:
        return None
    value = float(_WORDS.get(points[1].lower(), points[1]).translate(_PLAIN_NUMBER))
    if _DEDUCTS.search(points[0]) or _OPENS_AS_DEDUCTION.match(first):
        value = -abs(value)
    text = " ".join(f"{first[: points.start()]} {first[points.end() :]}".split()).strip(_TRIMMINGS)
    if not text and guidance:  # as in "1 point. Names the fault."
        text = guidance.pop(0).strip(_TRIMMINGS)
    text = re.sub(r"(?i)^(for|if) | (?=:)|[,;] [^,;]*otherwise.*", "", text)
    return (RubricItem(digest(text, value)[:12], text, value), " ".join(guidance)) if text else None
