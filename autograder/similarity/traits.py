"""The small traits of a piece of work, each of which another may share."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Literal, NamedTuple

from autograder.similarity.lines import OWN_NAME, Token, defined_in, statements_in

_RUN = 5  # tokens
_WORD = re.compile(r"\d++(?:[.,]\d++)*+|[^\W\d_]++")
_DECIMAL = re.compile(r"(?<![\w.])\d*+\.\d++")
_MOST_DIGITS = 6
_ABOVE = ""  # stands for the statement above, among the names of variables


class Kind(IntEnum):
    SHAPE = 0  # a run of tokens within a statement, or a statement with its values
    FLOW = 1  # two statements in a row, or two uses of a variable, whatever stands between them
    WORDING = 2  # a run of words in a written answer
    REMARK = 3  # a run of words in a comment or a docstring
    NAME = 4  # a name or a string, as it is spelt
    NUMBER = 5  # a decimal in a written answer or a comment
    OUTPUT = 6  # a decimal in the notebook's saved output
    RESULT = 7  # what a failed test said


@dataclass(frozen=True)
class Passage:
    form: Literal["code", "prose", "output", "result"]
    text: str
    question: str = ""  # its key, if the passage belongs to one
    file: str = ""


class Trait(NamedTuple):
    key: int  # the same in every process. Its remainder by len(Kind) is its kind.
    passage: int
    start: int
    end: int


_Found = Iterator[tuple[Kind, tuple[int, ...], int, int]]


def traits_of(passages: Sequence[Passage]) -> list[Trait]:
    """In the order of the text."""
    own = {name for passage in passages if passage.form == "code" for name in defined_in(passage.text)}
    kinds = len(Kind)
    return [
        Trait((hash(parts) >> 4) * kinds + kind, number, start, end)
        for number, passage in enumerate(passages)
        for kind, parts, start, end in _in_passage(passage, own)
    ]


@lru_cache(maxsize=4096)
def _code(text: str) -> int:
    """Unlike `hash`, this does not change from run to run."""
    return zlib.crc32(text.encode("utf-8", "replace"))


def _in_passage(passage: Passage, own: set[str]) -> _Found:
    if passage.form == "code":
        return _in_code(passage.text, own)
    if passage.form == "prose":
        return _in_words(Kind.WORDING, passage.text, 0)
    if passage.form == "output":
        return _decimals(Kind.OUTPUT, passage.text, 0)
    return iter([(Kind.RESULT, (_code(passage.question), _code(passage.text)), 0, len(passage.text))])


def _in_code(code: str, own: set[str]) -> _Found:
    last_use: dict[str, int] = {}
    seen: Counter[tuple[int, ...]] = Counter()
    for line in statements_in(code, own):
        if not line or line[0].text in ("import", "from", "%", "!"):
            continue
        if len(line) == 1 and line[0].kind in ("comment", "string"):
            yield from _in_words(Kind.REMARK, line[0].text, line[0].start)
            continue
        if line[0].text in ("def", "class"):  # so that the order of functions does not matter
            last_use, seen = {}, Counter()
        for kind, parts, start, end in _in_statement(line, last_use):
            # What a function repeats counts anew the second time, the fourth, the eighth and so on.
            seen[parts] += kind != Kind.NAME
            yield kind, (*parts, seen[parts].bit_length()), start, end


def _in_statement(line: list[Token], last_use: dict[str, int]) -> _Found:
    shapes = tuple(_code(token.shape) for token in line)
    for at in range(max(len(line) - _RUN + 1, 1)):
        yield Kind.SHAPE, shapes[at : at + _RUN], line[at].start, line[min(at + _RUN, len(line)) - 1].end
    span, whole = (line[0].start, line[-1].end), hash(shapes)
    values = [_code(token.text.strip("'\"")) for token in line if token.kind in ("number", "string")]
    if values:
        yield Kind.SHAPE, (whole, *values), *span
    if _ABOVE in last_use:
        yield Kind.FLOW, (last_use[_ABOVE], whole), *span
    last_use[_ABOVE] = whole
    for at, token in enumerate(line):
        if token.shape == OWN_NAME:
            use = hash((shapes[max(at - 2, 0) : at], shapes[at + 1 : at + 3]))
            if token.text in last_use:
                yield Kind.FLOW, (last_use[token.text], use), token.start, token.end
            last_use[token.text] = use
        if token.shape in (OWN_NAME, "string") and len(spelt := token.text.strip("'\"")) > 3:
            yield Kind.NAME, (_code(spelt),), token.start, token.end


def _in_words(kind: Kind, text: str, offset: int) -> _Found:
    """Runs of two and of three words, so that changing a word here and there leaves most of them."""
    words = list(_WORD.finditer(text))
    codes = tuple(_code(word[0].casefold()) for word in words)
    for at, word in enumerate(words):
        for end in range(at + 2, min(at + 3, len(words)) + 1):
            yield kind, codes[at:end], offset + word.start(), offset + words[end - 1].end()
    yield from _decimals(Kind.NUMBER, text, offset)


def _decimals(kind: Kind, text: str, offset: int) -> _Found:
    """One trait for each digit after the second, since longer numbers agree less often by chance."""
    for match in _DECIMAL.finditer(text):
        digits = match[0].replace(".", "").strip("0")
        for place in range(2, min(len(digits), _MOST_DIGITS)):
            yield kind, (_code(match[0].strip("0")), place), offset + match.start(), offset + match.end()
