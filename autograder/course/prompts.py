"""What a hand-out calls each question, and the words in which it asks it. Feedback shows both.

A notebook ties no prose to an answer cell. So this reads the question's *lead-in*: the Markdown since the
question before. The last label or heading in it names the question, and what follows that asks it.

>>> from autograder.model import PlanCell, Role
>>> text = "## Part 2. Dealing\\n\\nSome background.\\n\\n**Question 2a (1 point).** Define `deal`."
>>> prose = PlanCell(Role.GIVEN, "markdown", text, text)
>>> answer = PlanCell(Role.ANSWER, "code", "", "", question="q")
>>> read_prompts([prose, answer])["q"]
Prompt(heading='Question 2a: Dealing', text='Define `deal`.', attachments={})

Only released text is read, so a prompt holds nothing that students were not given.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt

from autograder.course.point_phrases import NUMBERED_LABEL, Kind, marks_in
from autograder.model import PlanCell, Role

_WORDS_FOR_QUESTION = (
    "question",
    "problem",
    "exercise",
    "task",
    "ex",
    "q",
)  # a part or a step is no question
_MAX_TITLE_LENGTH = 60  # anything longer is a sentence
_BOLD_OPENING = re.compile(r"(\*\*|__)(?P<words>.+?)\1[.:]?\s*", re.DOTALL)
_FORMATTING = re.compile(r"</?\w[^>]*>|[*`#]+|(?<!\w)_+|_+(?!\w)|&nbsp;|\n[=-]+\s*$")
_STATED_POINTS = re.compile(
    r"(?i)\s*[(\[{][^()\[\]{}]*(?:\b|\d)(?:points?|pts?|marks?)\b[^()\[\]{}]*[)\]}]"
    r"|\s*[,:|–—-]\s*\d+(?:[.,]\d+)? ?(?:points?|pts?|marks?)\.?$"
)
_LETTER = re.compile(r"(?i:part \(?(?P<after_part>[a-z])\b)|\(?(?P<alone>[a-z])[.)](?: |$)")
_PLAIN_NUMBER = re.compile(r"\d+(?:\.\d+)*[a-z]?(?=[.):]? |[.):]?$)")
_INTRODUCES_ANSWER = re.compile(r"(?i)(your )?(answer|solution|code|tests?|hints?|examples?|notes?)\b")
_PUNCTUATION = " .:,)–—-"


class Prompt(NamedTuple):
    """How a hand-out presents one question. A field is empty where it says nothing."""

    heading: str  # its number, and after a colon its title
    text: str  # Markdown
    attachments: dict[str, Any]  # the pictures that were pasted into it


@dataclass(frozen=True)
class _Block:
    """A heading, a paragraph, a list or the like."""

    text: str
    cell: int  # the index of its cell
    level: int  # of a heading, and otherwise 0
    caption: str  # as plain text without any points: a heading's words, or else those in bold that open it
    label: str  # such as "Question 2a", if it starts a question


@dataclass(frozen=True)
class _Name:
    """The pieces of a question's heading."""

    number: str = ""
    letter: str = ""
    title: str = ""

    def __str__(self) -> str:
        number = f"{self.number} ({self.letter})" if self.letter else self.number
        return ": ".join(filter(None, (number, self.title)))


def read_prompts(cells: Sequence[PlanCell]) -> dict[str, Prompt]:
    """Return the prompt of each question of one notebook, by its key."""
    names: dict[str, _Name] = {}
    asking: dict[str, list[_Block]] = {}
    name = _Name()
    section = ""  # the title of the last heading that is no question's
    for key, lead_in in _lead_ins(cells):
        if not names:
            lead_in = _without_notebook_title(lead_in)
        start = _find_start(lead_in, follows_number=bool(name.number))
        if start is None:  # It goes on from the question before.
            asking[key] = lead_in
        else:
            section = _last_section(lead_in[:start], section)
            name = _name_from(lead_in[start:], name, section)
            asking[key] = _without_name(lead_in[start:])
        names[key] = name
    headings = _told_apart(names)
    return {key: _prompt(headings[key], blocks, cells) for key, blocks in asking.items()}


# Cutting the notebook up.


def _lead_ins(cells: Sequence[PlanCell]) -> Iterator[tuple[str, list[_Block]]]:
    """Yield each question's key with the blocks that lead up to it. A task's own text is among them."""
    lead_in: list[_Block] = []
    keys_seen = set()
    for index, cell in enumerate(cells):
        if cell.cell_type == "markdown" and cell.role in (Role.GIVEN, Role.TASK):
            lead_in += _blocks(cell.released, index)
        if cell.question:
            if cell.question not in keys_seen:
                yield cell.question, lead_in
            keys_seen.add(cell.question)
            lead_in = []


def _blocks(markdown: str, cell: int) -> Iterator[_Block]:
    lines = markdown.split("\n")
    for token in MarkdownIt("commonmark").enable("table").parse(markdown):
        if token.level or not token.map:
            continue
        first_line, end_line = token.map
        text = "\n".join(lines[first_line:end_line]).rstrip()
        mark = next(marks_in(text), None)
        level = mark.level if mark and mark.kind is Kind.HEADING else 0
        label = NUMBERED_LABEL.match(_plain(text)) if mark and mark.word in _WORDS_FOR_QUESTION else None
        yield _Block(text, cell, level, _caption(text, level), label[0] if label else "")


def _caption(text: str, level: int) -> str:
    if level:
        return _plain(text.partition("\n")[0])
    bold = _BOLD_OPENING.match(text)
    return _plain(bold["words"]) if bold else ""


def _plain(markdown: str) -> str:
    words = " ".join(_FORMATTING.sub("", markdown).split())
    return _STATED_POINTS.sub("", words)


def _without_notebook_title(lead_in: list[_Block]) -> list[_Block]:
    if lead_in and lead_in[0].level == 1 and not lead_in[0].label:
        return lead_in[1:]
    return lead_in


# Finding a question's name.


def _find_start(lead_in: list[_Block], follows_number: bool) -> int | None:
    """The index of the block that opens the question: the last one of the surest kind that there is."""
    indexed = list(enumerate(lead_in))
    labels = [index for index, block in indexed if block.label]
    letters = [index for index, block in indexed if _letter(block) and follows_number]
    headings = [index for index, block in indexed if block.level and _may_name_question(block)]
    numbers = [index for index, block in indexed if _PLAIN_NUMBER.match(block.caption)]
    # Several letters or numbers are the steps of one answer.
    for candidates in (labels, letters if len(letters) == 1 else [], numbers if len(numbers) == 1 else []):
        if candidates:
            return candidates[-1]
    return headings[-1] if headings else None


def _letter(block: _Block) -> str:
    """The letter of a block that opens like "(b)" or "Part b"."""
    match = _LETTER.match(_plain(block.text))
    return (match["after_part"] or match["alone"]).lower() if match else ""


def _may_name_question(heading: _Block) -> bool:
    return bool(heading.caption) and not _INTRODUCES_ANSWER.match(heading.caption)


def _last_section(blocks: list[_Block], earlier: str) -> str:
    for block in reversed(blocks):
        if block.level and not block.label and _may_name_question(block):
            return _title(block.caption)
    return earlier


def _name_from(blocks: list[_Block], previous: _Name, section: str) -> _Name:
    """Name the question that the first of `blocks` opens."""
    first, *rest = blocks
    if first.label:
        letters = [letter for letter in map(_letter, rest) if letter]
        own_title = _title(first.caption)
        title = own_title if own_title or first.level else section
        number = first.label + (")" if "(" in first.label else "")
        return _Name(number, letters[0] if len(letters) == 1 else "", title)
    # After "Question 1", "Part B" is a part of that. After "Part A", it is the next.
    if _letter(first) and previous.number and not _LETTER.match(previous.number):
        return replace(previous, letter=_letter(first), title=_title(first.caption) or previous.title)
    if numbered := NUMBERED_LABEL.match(first.caption) or _PLAIN_NUMBER.match(first.caption):
        number = numbered[0] if numbered[0][0].isalpha() else f"Question {numbered[0]}"
        return _Name(number, title=_title(first.caption))
    # A colon would make the words before it pass for a number.
    return _Name(title=first.caption.rstrip(" .:").replace(": ", " \N{EN DASH} "))


def _title(caption: str) -> str:
    """The words of a caption that follow its number, unless they are too many for a title."""
    numbered = NUMBERED_LABEL.match(caption) or _PLAIN_NUMBER.match(caption) or _LETTER.match(caption)
    title = caption[numbered.end() if numbered else 0 :].lstrip(_PUNCTUATION).rstrip(" .:")
    return title if len(title) <= _MAX_TITLE_LENGTH else ""


def _told_apart(names: dict[str, _Name]) -> dict[str, str]:
    """Write the headings, and number the answers that share one."""
    totals = Counter(names.values())
    so_far = Counter[_Name]()
    headings = {}
    for key, name in names.items():
        so_far[name] += 1
        label, colon, title = str(name).partition(": ")
        if label and totals[name] > 1:
            label += f", answer {so_far[name]}"
        headings[key] = label + colon + title
    return headings


# Its text.


def _without_name(blocks: list[_Block]) -> list[_Block]:
    """The blocks from the one that opens a question, without the words that the heading repeats."""
    first, *rest = blocks
    # After a number, words that are too many for a title are the question itself.
    is_numbered = bool(first.label or _letter(first) or _PLAIN_NUMBER.match(first.caption))
    is_only_a_name = first.caption and (len(first.caption) <= _MAX_TITLE_LENGTH or not is_numbered)
    if first.level and is_only_a_name:
        opening = first.text.partition("\n")[2].strip("=-\n")
    elif is_only_a_name:
        opening = _BOLD_OPENING.sub("", first.text, count=1)
    else:
        opening = first.text
    return [replace(first, text=opening), *rest]


def _prompt(heading: str, blocks: list[_Block], cells: Sequence[PlanCell]) -> Prompt:
    attachments: dict[str, Any] = {}
    for block in blocks:
        pasted = cells[block.cell].attachments
        attachments |= {name: data for name, data in pasted.items() if name in unquote(block.text)}
    text = "\n\n".join(block.text for block in blocks if block.text)
    return Prompt(heading, text, attachments)
