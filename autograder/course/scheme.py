"""Reading a source cell's mark scheme, which is free prose, as rubric items.

Each line that names some points becomes an item. Students read only its first sentence, since the rest often
gives the answer away. That rest is guidance for markers.

>>> item, guidance = _parse_item("Names the fault (2 points). It is the missing kicker.")
>>> item.text, item.points, guidance
('Names the fault', 2.0, 'It is the missing kicker.')
>>> _parse_item("Deduct half a mark for no units").item.points
-0.5

The hard part is that "points" may be a score or a subject, as in "Three points are plotted".
"""

import re
import textwrap
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.course import CourseFolder
from autograder.course.delimiters import Region
from autograder.files import digest
from autograder.model import PlanCell, RubricItem

# Pieces of the patterns for a score.
_DIGITS = r"[+\-−–]?(?:\d?½|\d+(?:[.,]\d+)?|\.\d+)"
_NUMBER = rf"({_DIGITS}|half a|one|two|three)"
_DEDUCT_BEFORE = r"deduct|dock|subtract|take off|take away|minus|loses?"
_DEDUCT_AFTER = r"off|less|lost|deducted|deduction|docked|penalty|subtracted|taken off|taken away"
_UNIT = rf" ?(?:points?|pts?|marks?)\b(?: (?:is |are |will be )?(?:{_DEDUCT_AFTER})\b)?"
# A score stands apart from its sentence. So it is followed by a break or a condition, and not by a verb.
_THEN_A_BREAK = r"(?= *(?:[:;.]|[–—-] |$))"
_THEN_A_CONDITION = r"(?=,| *[(\[]| (?:for|if|when|each|per)\b)"
_SENTENCE_GOES_ON = (
    r" (?:are|is|were|was|have|has|lies?|should|must|can|appears?|of|on|in|at|from|or|and|with)\b"
)

# The ways to write a score. Group 1 is the number. The surest come first, since "plots 5 points" is no score.
_SCORE_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # Names the fault (2 points)
        rf"[(\[](?:(?:{_DEDUCT_BEFORE}) )?{_NUMBER}{_UNIT}[)\]]",
        # Give 2 points for ...
        rf"^(?:give|award|{_DEDUCT_BEFORE}) {_NUMBER}{_UNIT}",
        # 2 points: ...
        rf"^({_DIGITS}){_UNIT}(?:{_THEN_A_BREAK}|(?= (?:for|if|when)\b))",
        # Names the fault: 2 points, or 1 if ...
        rf": +{_NUMBER}{_UNIT}(?=;|, or\b)",
        # Names the fault - 2 points.
        rf"(?:[:=–—-]| worth| earns|[,:]? (?:{_DEDUCT_BEFORE})) +{_NUMBER}{_UNIT}(?=\.?$)",
        # Two points for ...
        rf"^{_NUMBER}{_UNIT}(?:{_THEN_A_BREAK}|{_THEN_A_CONDITION})",
        # A plot earns 2 points even if ...
        rf"(?: worth| earns|[,:]? (?:{_DEDUCT_BEFORE})) +{_NUMBER}{_UNIT}",
        # Units, 1 point each
        rf"[,:–—-] +{_NUMBER}{_UNIT}(?:{_THEN_A_BREAK}|{_THEN_A_CONDITION})",
        # (2) Names the fault. This may only number the line.
        rf"^[(\[]{_NUMBER}[)\]]",
        # Names the fault [2]
        rf"\s[(\[]{_NUMBER}[)\]]\.?$",
        # +2 names the fault
        rf"^(?=[+\-−]){_NUMBER}(?:{_UNIT})?:?\s",
        # 2 points names the fault
        rf"^({_DIGITS})(?>{_UNIT})(?!{_SENTENCE_GOES_ON})",
    )
]
_NUMBER_WORDS = {"half a": "0.5", "one": "1", "two": "2", "three": "3"}
_TO_PYTHON_NUMBER = str.maketrans({",": ".", "−": "-", "–": "-", "½": ".5"})

_HAS_DEDUCTION_WORD = re.compile(rf"(?i)\b({_DEDUCT_BEFORE}|{_DEDUCT_AFTER})\b")
_OPENS_AS_DEDUCTION = re.compile(r"(?i)deduct |(deduction|penalty)( *[:,–—-]| for | if )")
# Lines that name points and yet are no item: a total, or advice on what not to deduct.
_NOT_AN_ITEM = re.compile(
    r"(?i)\W*(total|max|maximum)( for this \w+)?\W*(\d|$)"
    rf"|{_DIGITS}{_UNIT} (in )?total\W*$"
    rf"|(do not|don['’]t|never) ({_DEDUCT_BEFORE})"
)

_COMMENT_SIGNS = re.compile(r"(?m)^\s*#+")
_BULLET = re.compile(r"^(?:[-*+•]|\d+[.)])\s+")
# A score in brackets after the full stop still belongs to its sentence.
_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!e\.g\.)(?<!i\.e\.)\s+(?![(\[]\W?\d)")
_ANY_FULL_STOP = re.compile(r"""(?<!e\.g)(?<!i\.e)[.?!][)\]"'”’*_]*(?=\s)""")  # with what closes after it
_SPACED_MINUS = re.compile(r"(?:(?<=: )|(?<=\())[-−–] (?=\d)")
# What remains of an item's sentence once its score is cut out.
_LOOSE_PUNCTUATION = " .:,–—-"
_LOOSE_WORDS = re.compile(r"(?i)^(for|if) | (?=:)|[,;] [^,;]*otherwise.*")


@dataclass(frozen=True)
class Scheme:
    """What a source cell tells the person who marks it."""

    text: str = ""  # the whole mark scheme
    items: tuple[RubricItem, ...] = ()
    guidance: dict[str, str] = field(default_factory=dict)  # for markers alone, by item's id
    rest: str = ""  # the lines that name no points
    model_answer: str = ""


class _ParsedItem(NamedTuple):
    item: RubricItem
    guidance: str


def read_scheme(course: CourseFolder, cell: PlanCell) -> Scheme:
    """Read a cell's mark scheme and its model answer. Either may be empty."""
    text, outside_scheme = _split_by_region(course, cell.source, Region.MARK_SCHEME)
    if cell.cell_type == "code":
        text = _COMMENT_SIGNS.sub("", text)
    text = textwrap.dedent(text).strip()

    items = {}
    guidance = {}
    other_entries = []
    for entry in _entries(text):
        if parsed := _parse_item(_BULLET.sub("", entry)):
            items[parsed.item.id] = parsed.item
            guidance[parsed.item.id] = parsed.guidance
        else:
            other_entries.append(entry)

    # Without delimiters round a solution, nbgrader takes the whole cell for it.
    solution, _ = _split_by_region(course, outside_scheme, Region.SOLUTION)
    model_answer = ""
    if outside_scheme.strip() != cell.released.strip():
        model_answer = (solution or outside_scheme).strip()
    return Scheme(text, tuple(items.values()), guidance, "\n\n".join(other_entries), model_answer)


def first_sentence(text: str) -> str:
    """The part of a rubric item that a student who missed it reads. The rest may give the answer away.

    >>> first_sentence('Says "it is biased." It is, by 3%.'), first_sentence("Gives the rate. (It is 1/N.)")
    ('Says "it is biased."', 'Gives the rate.')
    """
    stop = _ANY_FULL_STOP.search(text)
    return text[: stop.end()] if stop else text


def _split_by_region(course: CourseFolder, source: str, region: Region) -> tuple[str, str]:
    """Return the lines between a region's delimiters, and those outside. The delimiters are in neither."""
    begin, end = region.delimiters_in(course)
    inside = []
    outside = []
    is_inside = False
    for line in source.split("\n"):
        if begin in line or end in line:
            is_inside = begin in line
        elif is_inside:
            inside.append(line)
        else:
            outside.append(line)
    return "\n".join(inside), "\n".join(outside)


def _entries(text: str) -> list[str]:
    """Split a scheme into entries. Each line is one, unless it is indented and is no list item."""
    entries: list[str] = []
    for line in text.splitlines():
        words = line.strip()
        if not words:
            continue
        continues_last = entries and line[0].isspace() and not _BULLET.match(words)
        if continues_last:
            entries[-1] += f" {words}"
        else:
            entries.append(words)
    return entries


def _find_score(sentence: str) -> re.Match[str] | None:
    """Find where a sentence states its score, by the surest pattern that fits."""
    variants = [sentence]
    if re.search(r"(?i)\d ?marks?\b", sentence):
        # Beside marks, points are those of a plot or a game. The mask keeps every position as it is.
        variants.insert(0, re.sub("(?i)point", "_____", sentence))
    for variant in variants:
        for pattern in _SCORE_PATTERNS:
            if score := pattern.search(variant):
                return score
    return None


def _parse_item(entry: str) -> _ParsedItem | None:
    """Read one entry as a rubric item, or return None if its first sentence states no score."""
    sentence, *guidance = _SENTENCE_END.split(entry.replace("**", ""))
    sentence = _SPACED_MINUS.sub("-", sentence)
    score = _find_score(sentence)
    if not score or _NOT_AN_ITEM.match(sentence):
        return None

    number = _NUMBER_WORDS.get(score[1].lower(), score[1])
    points = float(number.translate(_TO_PYTHON_NUMBER))
    if _HAS_DEDUCTION_WORD.search(score[0]) or _OPENS_AS_DEDUCTION.match(sentence):
        points = -abs(points)

    without_score = f"{sentence[: score.start()]} {sentence[score.end() :]}"
    text = " ".join(without_score.split()).strip(_LOOSE_PUNCTUATION)
    if not text and guidance:  # It is written as in "1 point. Names the fault."
        text = guidance.pop(0).strip(_LOOSE_PUNCTUATION)
    text = _LOOSE_WORDS.sub("", text)
    if not text:
        return None
    item_id = digest(text, points)[:12]
    return _ParsedItem(RubricItem(item_id, text, points, is_private=False), " ".join(guidance))
