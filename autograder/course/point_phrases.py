"""Reading prose for the places where it states points, and for the headings and labels that divide it.

"Points" may be a score or a subject, as in "plot the 20 points", and a score need not be what the text around
it is worth, as in "late work loses 2 points". So a figure counts only in a few set forms.

>>> [mark.points for mark in marks_in("**Question 1 (two points).** Plot the 20 points.")]
[2.0]
>>> [(mark.kind.name, mark.points) for mark in marks_in("# Cards\\n\\nThis homework is worth 20 marks.")]
[('HEADING', None), ('WHOLE', 20.0)]
>>> [mark.points for mark in marks_in("**Question 2 (2 points each).** A flush scores 4 points.")]
[None]
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto


class Kind(Enum):
    """What a mark in the prose is."""

    HEADING = auto()  # "## Part 2 (5 points)", with or without the points
    LABEL = auto()  # "**Question 1 (3 points).**", likewise
    ASIDE = auto()  # "Name it `total`. (2 pts)", or without points if its figure may be anything else
    WHOLE = auto()  # "This assignment has 20 points."
    PART = auto()  # "This question is worth 3 points."
    TOTAL = auto()  # "Total: 20 points", which may be the whole's or that of the section around it
    OPENING = auto()  # "20 points, about two hours.", which is the whole's if no question has begun


@dataclass(frozen=True)
class Mark:
    """A line that starts a section or a question, or that states points."""

    kind: Kind
    points: float | None = None  # what it states
    level: int = 0  # of a heading
    word: str = ""  # such as "question" or "part", in lower case
    number: str = ""  # such as "2" or "3.1a"
    is_bonus: bool = False
    names_assignment: bool = False  # as the heading "Homework 3" does


_NUMBER_WORDS = {
    "half a": 0.5, "zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7,
    "eight": 8, "nine": 9, "ten": 10, "eleven": 11, "twelve": 12, "fifteen": 15, "twenty": 20,
}  # fmt: skip
_NUMBER = rf"(?P<number>\d+(?:[.,]\d\d?)?|\.\d+|\d*½|{'|'.join(_NUMBER_WORDS)})"
_UNIT = r"(?:points?|pts?|marks?)\b"
_FIGURE = rf"{_NUMBER} ?{_UNIT}"
_ASSIGNMENT = (
    r"(?:assignment|homework|notebook|lab|exam|quiz|problem set|worksheet|project|coursework|tutorial)"
)
_QUESTION = r"(?:question|problem|exercise|task|part|section|step|ex|q)"
_IN_ALL = r"(?: (?:in total|total|in all|altogether|overall))"
# What follows a figure that is a score. In "20 points of data" or "5 points each", something else does.
_THEN_A_BREAK = rf"{_IN_ALL}?(?= *(?:$|[.;:!)]( |$)|[,(] ?(?!each|per|apiece)|[–—-]+ |and ))"
_IS_WORTH = r"(?:is worth|has|carries|counts for|totals|is (?:(?:marked|graded|scored) )?out of)"
_TO_BE_HAD = r"(?:available|possible|to be earned)"
_AT_MOST = r"(?:a (?:total|maximum) of |up to )?"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_NOT_PROSE = re.compile(
    r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|<!--.*?-->|<(pre|code)\b.*?</\2>|`[^`\n]*`",
    re.MULTILINE | re.DOTALL,
)
_HTML_HEADING = _pattern(r"<h([1-6])\b[^>]*>")
_DECORATION = re.compile(r"</?\w[^>]*>|[*_]+|&nbsp;|\\(?=[\[\]])")
_HEADING = re.compile(r"(#{1,6}) +(.*)")
_LIST_ITEM = re.compile(r"(?:[-*+]|\d+[.)]) ")
NUMBERED_LABEL = _pattern(
    rf"(?:(?:bonus|optional) )?(?P<word>{_QUESTION})\.? ?#?"
    r"(?P<number>\d+(?:\.\d+)*(?:\.?\(?[a-z]\b)?|(?<= )(?:[a-z]|[ivx]+)\b)"
)
_BRACKETS = re.compile(r"\(([^()]*)\)|\[([^\[\]]*)\](?!\()|\{([^{}]*)\}")
_SEPARATOR = re.compile(r"[,;.] | +[–—-]+ +|[–—|]|: (?!\d+(?:\.\d+)?$)")
_ONLY_A_FIGURE = [
    _pattern(rf"(?:(?:total|worth|max\.?|maximum|out of):? )?{_FIGURE}{_IN_ALL}?\.?"),
    _pattern(rf"(?:total )?{_UNIT}: ?{_NUMBER}\.?"),
]
_ANY_FIGURE = _pattern(rf"\b{_FIGURE}")
_BONUS = _pattern(r"\b(?:bonus|extra[ -]credit|extra points?|optional|ungraded|not graded)\b")
_NOT_A_WORTH = _pattern(r"\b(?:each|per|apiece|penalty|deduct\w*|loses?|late|if|plus)\b")

# The forms of sentence that state points. Each must be followed by a break.
_START = r"(?:^|\. )"
_SENTENCE_FORMS = {
    Kind.WHOLE: [
        # This assignment has 20 points.
        rf"\b(?:this|the) {_ASSIGNMENT}(?: \d+)? {_IS_WORTH} {_AT_MOST}{_FIGURE}",
        # This exam is marked out of 20.
        rf"\b(?:this|the) {_ASSIGNMENT} is (?:\w+ )?out of {_NUMBER}",
        # This lab has nine questions, for a total of 20 points.
        rf"\bthis {_ASSIGNMENT}\b[^.]*\b(?:for|worth) a total of {_FIGURE}",
        # This lab has nine questions, worth 20 points in all.
        rf"\bthis {_ASSIGNMENT}\b[^.]*\bworth {_FIGURE}{_IN_ALL}",
        # This homework is due on Friday. It is worth 20 marks.
        rf"{_START}this {_ASSIGNMENT} (?:is|has|covers|takes)\b[^.]*(?:\. it| and) is worth {_FIGURE}",
    ],
    Kind.PART: [
        # This question is worth 3 points.
        rf"\bthis {_QUESTION} {_IS_WORTH} {_AT_MOST}{_FIGURE}",
    ],
    Kind.TOTAL: [
        # Total: 20 points
        rf"{_START}(?:total|total score|maximum score|grade scale) ?[:=] ?{_FIGURE}",
        # Total marks: 20
        rf"{_START}(?:total|maximum|max\.?) {_UNIT}(?: {_TO_BE_HAD})? ?[:=] ?{_NUMBER}(?: {_UNIT})?",
    ],
    Kind.OPENING: [
        # Points: 20
        rf"^{_UNIT}(?: {_TO_BE_HAD})?: ?{_NUMBER}",
        # 20 points, about two hours.
        rf"{_START}(?:worth |out of )?{_FIGURE}(?!:)",
        # Marked out of 20.
        rf"{_START}(?:it is |you will be )?(?:(?:marked|graded|scored) )?out of {_NUMBER}(?: {_UNIT})?",
        # There are 20 points available.
        rf"{_START}(?:there are )?{_FIGURE} {_TO_BE_HAD}",
    ],
}
_SENTENCES = [
    (kind, _pattern(form + _THEN_A_BREAK)) for kind, forms in _SENTENCE_FORMS.items() for form in forms
]


def marks_in(markdown: str) -> Iterator[Mark]:
    """Yield the marks of a Markdown cell, in order."""
    for block in _blocks(markdown):
        text = " ".join(_DECORATION.sub(" ", block).split())
        text = re.sub(r" (?=[.,:;)\]])", "", text)  # which the end of bold type has left
        if heading := _HEADING.fullmatch(text):
            yield _heading(len(heading[1]), heading[2])
            text = heading[2]
            if not re.match(r"(?i)total\b", text):
                continue
        elif label := _label(block, text):
            yield label
            if label.points is not None:
                continue
        else:
            yield from _asides(block, text)
        yield from _sentences(text, is_list_item=bool(_LIST_ITEM.match(block)))


def points_in_title(title: str) -> float | None:
    """Read the points that a title states in brackets, as "Any order (2 points)" does."""
    stated = [_points_in_brackets(match) for match in _BRACKETS.finditer(title)]
    figures = [points for points in stated if points is not None]
    return figures[0] if len(figures) == 1 else None


def mentions_bonus(text: str) -> bool:
    """Whether a title says that its points may lie outside the total."""
    return bool(_BONUS.search(text.replace("_", " ")))


def _blocks(markdown: str) -> Iterator[str]:
    """Split Markdown into headings, list items and paragraphs, each on one line, without code or tables."""
    prose = _NOT_PROSE.sub(lambda match: "\n\n" if "\n" in match[0] else "code", markdown)
    prose = _HTML_HEADING.sub(lambda match: f"\n{'#' * int(match[1])} ", prose)
    prose = re.sub(r"(?m)^(\S.*)\n(=+|-{3,})[ \t]*$", _as_hashed_heading, prose)
    for paragraph in re.split(r"\n[ \t]*\n", prose):
        if paragraph.lstrip("\n").startswith(("    ", "\t")):
            continue
        blocks: list[str] = []
        for line in paragraph.split("\n"):
            line = line.lstrip(" \t>").rstrip()
            if not line:
                continue
            if not blocks or _starts_block(line) or blocks[-1].startswith("#"):
                blocks.append(line)
            else:
                blocks[-1] += f" {line}"
        yield from (block for block in blocks if not block.startswith("|"))


def _as_hashed_heading(underlined: re.Match[str]) -> str:
    title, rule = underlined.groups()
    if title.startswith("#"):
        return title
    return f"{'#' if rule[0] == '=' else '##'} {title}"


def _starts_block(line: str) -> bool:
    return bool(line.startswith(("#", "|", "**", "__", "Total")) or _LIST_ITEM.match(line))


def _heading(level: int, title: str) -> Mark:
    label = NUMBERED_LABEL.match(title)
    points = points_in_title(title)
    names_assignment = bool(re.search(rf"(?i)\b(?:{_ASSIGNMENT}|hw)\d*\b", title)) and not label
    if points is None and (label or names_assignment):
        points = _points_in_parts(title)
    word, number = (label["word"].lower(), label["number"].lower()) if label else ("", "")
    return Mark(Kind.HEADING, points, level, word, number, mentions_bonus(title), names_assignment)


def _label(block: str, text: str) -> Mark | None:
    """Read a paragraph that opens a question, or return None. "Question 2 showed that" opens none."""
    label = NUMBERED_LABEL.match(text)
    if not label or _LIST_ITEM.match(block):
        return None
    rest = text[label.end() :].removeprefix(")")
    is_set_apart = block.startswith(("*", "_", "<")) or re.match(r"$|[.:]| ?[(\[{–—-]", rest)
    if not is_set_apart:
        return None

    # Its points stand right behind it or behind its title, or else where an aside's would.
    title_end = max(len(_bold_title(block)), label.end())
    stated = _bracketed_points(text, title_end)
    points = stated[0] if len(stated) == 1 else None
    if not stated:
        opening = _SEPARATOR.split(rest.lstrip(".:–—- "))[0]
        points = _as_figure(opening)
    is_bonus = mentions_bonus(text[: title_end + 30])
    return Mark(Kind.LABEL, points, 0, label["word"].lower(), label["number"].lower(), is_bonus)


def _asides(block: str, text: str) -> Iterator[Mark]:
    """Yield the points in brackets in a paragraph that has no numbered label."""
    is_list_item = _LIST_ITEM.match(block)
    lettered = re.match(r"\(?[a-z][.)]", text)
    title = _bold_title(block)
    title_end = lettered.end() if lettered else len(title)
    is_bonus = mentions_bonus(text)
    # A list is more often a mark scheme or a table of contents than a run of questions.
    stated = [] if is_list_item else _bracketed_points(text, title_end)
    for points in stated:
        yield Mark(Kind.ASIDE, points, is_bonus=is_bonus)
    figures = [match for match in _BRACKETS.finditer(text) if _ANY_FIGURE.search(match[0])]
    opens_bonus = mentions_bonus(title) or any(mentions_bonus(match[0]) for match in figures)
    if len(figures) > len(stated) or (opens_bonus and not stated):
        yield Mark(Kind.ASIDE, is_bonus=opens_bonus and not is_list_item)


def _bold_title(block: str) -> str:
    """The words in bold type with which a paragraph opens, if any."""
    bold = re.match(r"(\*\*|__)(.+?)\1", block)
    return bold[2] if bold else ""


def _bracketed_points(text: str, title_end: int) -> list[float]:
    """List a paragraph's points in brackets that stand in or by its title, or outside any sentence.

    Inside a sentence, as in "Use a fine grid (200 points).", only "pts" and "marks" are sure to be a score.
    """
    found = []
    for match in _BRACKETS.finditer(text):
        points = _points_in_brackets(match)
        before = text[: match.start()].rstrip(" ")
        is_by_title = len(before.rstrip(".:) ")) <= title_end
        is_apart = before.endswith((".", "?", "!")) or match[0].startswith(("[", "{"))
        is_last = not text[match.end() :].strip(". ")
        has_sure_unit = is_last and "point" not in match[0].lower()
        if points is not None and (is_by_title or is_apart or has_sure_unit):
            found.append(points)
    return found


def _points_in_brackets(brackets: re.Match[str]) -> float | None:
    content = brackets[0][1:-1]
    return None if mentions_bonus(content) else _points_in_parts(content)


def _points_in_parts(text: str) -> float | None:
    """Read a text such as "5 min - 2 points", of which one part is a figure and none qualifies it."""
    if len(_ANY_FIGURE.findall(text)) > 1 or _NOT_A_WORTH.search(text):
        return None
    figures = (_as_figure(part) for part in _SEPARATOR.split(text.strip()))
    return next((figure for figure in figures if figure is not None), None)


def _as_figure(text: str) -> float | None:
    for pattern in _ONLY_A_FIGURE:
        if match := pattern.fullmatch(text.strip()):
            return _value_of(match["number"])
    return None


def _sentences(text: str, is_list_item: bool) -> Iterator[Mark]:
    """Yield the mark of the first form of sentence that a paragraph has, if any."""
    text = text.lstrip("-+ ")
    for kind, pattern in _SENTENCES:
        match = pattern.search(text)
        if not match or (is_list_item and kind is Kind.OPENING and text[0].isdigit()):
            continue
        rest_of_sentence = text[match.end() :].partition(". ")[0]
        if not mentions_bonus(rest_of_sentence):
            yield Mark(kind, _value_of(match["number"]))
        return


def _value_of(number: str) -> float:
    if number.lower() in _NUMBER_WORDS:
        return float(_NUMBER_WORDS[number.lower()])
    return float(number.replace(",", ".").replace("½", ".5"))
