"""Breaking a piece of work into *traits*: small features, each of which another work may share.

A trait is known by an integer key. Renaming the variables changes only the traits of the kind NAME:

>>> def keys(code):
...     traits = traits_of([Passage("code", code)])
...     return {trait.key for trait in traits if trait.kind is not Kind.NAME}
>>> keys("total = sum(ranks) + 1") == keys("points=sum( cards )+1")
True
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Literal, NamedTuple

from autograder.similarity.statements import AUTHORS_NAME, Token, names_defined_in, statements_in

_TOKENS_IN_A_RUN = 5
_MIN_NAME_LENGTH = 4
_MAX_DIGITS = 6
_WORD = re.compile(r"\d++(?:[.,]\d++)*+|[^\W\d_]++")
_DECIMAL = re.compile(r"(?<![\w.])\d*+\.\d++")
_SKIPPED_STATEMENTS = ("import", "from", "%", "!")  # by their first token
_PREVIOUS_STATEMENT = ""  # a key among the variables' names, which no variable can have


class Kind(IntEnum):
    """What a trait is made from. `scoring` relies on this order, as in "every kind up to FLOW"."""

    SHAPE = 0  # a run of tokens within a statement, or a statement with its values
    FLOW = 1  # two statements in a row, or two uses of a variable, whatever stands between them
    WORDING = 2  # a run of words in a written answer
    COMMENT = 3  # a run of words in a comment or a docstring
    NAME = 4  # a name or a string, as it is spelt
    NUMBER = 5  # a decimal in a written answer or a comment
    OUTPUT = 6  # a decimal in the notebook's saved output
    RESULT = 7  # what a failed test said


@dataclass(frozen=True)
class Passage:
    """One text in a piece of work: a cell, a module, its saved output, or what a failed test said of it."""

    form: Literal["code", "prose", "output", "result"]
    text: str
    question: str = ""  # its key, if the passage belongs to one
    file: str = ""


class Trait(NamedTuple):
    """One occurrence of a trait in a work."""

    key: int  # It is the same in every process, and its remainder by `len(Kind)` is its kind.
    passage: int  # the index among the work's passages
    start: int  # in that passage's text
    end: int

    @property
    def kind(self) -> Kind:
        return Kind(self.key % len(Kind))


# A trait before it has a key: its kind, the numbers that it is made from, its start and its end. A large
# class has millions, so it is a plain tuple.
_RawTrait = tuple[Kind, tuple[int, ...], int, int]


def traits_of(passages: Sequence[Passage]) -> list[Trait]:
    """List every trait of one work, in the order of its text."""
    defined_names: set[str] = set()
    for passage in passages:
        if passage.form == "code":
            defined_names |= names_defined_in(passage.text)

    kind_count = len(Kind)
    traits = []
    for index, passage in enumerate(passages):
        for kind, numbers, start, end in _passage_traits(passage, defined_names):
            # The hash of integers is the same in every run. The shift makes room for the kind in 64 bits.
            key = (hash(numbers) >> 4) * kind_count + kind
            traits.append(Trait(key, index, start, end))
    return traits


@lru_cache(maxsize=4096)
def _stable_hash(text: str) -> int:
    """Hash a text. Unlike `hash`, this does not change from run to run."""
    return zlib.crc32(text.encode("utf-8", "replace"))


def _passage_traits(passage: Passage, defined_names: set[str]) -> Iterator[_RawTrait]:
    if passage.form == "code":
        return _code_traits(passage.text, defined_names)
    if passage.form == "prose":
        return _word_traits(Kind.WORDING, passage.text, 0)
    if passage.form == "output":
        return _decimal_traits(Kind.OUTPUT, passage.text, 0)
    numbers = (_stable_hash(passage.question), _stable_hash(passage.text))
    return iter([(Kind.RESULT, numbers, 0, len(passage.text))])


def _code_traits(code: str, defined_names: set[str]) -> Iterator[_RawTrait]:
    last_use: dict[str, int] = {}
    repeats: Counter[tuple[int, ...]] = Counter()
    for statement in statements_in(code, defined_names):
        if not statement or statement[0].text in _SKIPPED_STATEMENTS:
            continue
        first = statement[0]
        if len(statement) == 1 and first.kind in ("comment", "string"):
            yield from _word_traits(Kind.COMMENT, first.text, first.start)
            continue
        if first.text in ("def", "class"):  # Each starts afresh, so the order of functions does not matter.
            last_use = {}
            repeats = Counter()
        for kind, numbers, start, end in _statement_traits(statement, last_use):
            # What a function repeats is a new trait the second time, the fourth, the eighth and so on.
            if kind != Kind.NAME:
                repeats[numbers] += 1
            yield kind, (*numbers, repeats[numbers].bit_length()), start, end


def _statement_traits(statement: list[Token], last_use: dict[str, int]) -> Iterator[_RawTrait]:
    """Yield one statement's traits, and update `last_use`, which has a hash of each variable's last use."""
    shapes = tuple(_stable_hash(token.shape) for token in statement)

    # Each run of tokens. A statement that is shorter than a run gives one.
    run_count = max(len(statement) - _TOKENS_IN_A_RUN + 1, 1)
    for first in range(run_count):
        stop = min(first + _TOKENS_IN_A_RUN, len(statement))
        yield Kind.SHAPE, shapes[first:stop], statement[first].start, statement[stop - 1].end

    # The whole statement, with its values and with the statement before it.
    start = statement[0].start
    end = statement[-1].end
    whole = hash(shapes)
    values = [_stable_hash(_unquoted(token)) for token in statement if token.kind in ("number", "string")]
    if values:
        yield Kind.SHAPE, (whole, *values), start, end
    if _PREVIOUS_STATEMENT in last_use:
        yield Kind.FLOW, (last_use[_PREVIOUS_STATEMENT], whole), start, end
    last_use[_PREVIOUS_STATEMENT] = whole

    # Each variable's use, by the two tokens on either side, with its use before. And how it is spelt.
    for index, token in enumerate(statement):
        if token.shape == AUTHORS_NAME:
            use = hash((shapes[max(index - 2, 0) : index], shapes[index + 1 : index + 3]))
            if token.text in last_use:
                yield Kind.FLOW, (last_use[token.text], use), token.start, token.end
            last_use[token.text] = use
        if token.shape in (AUTHORS_NAME, "string"):
            spelling = _unquoted(token)
            if len(spelling) >= _MIN_NAME_LENGTH:
                yield Kind.NAME, (_stable_hash(spelling),), token.start, token.end


def _unquoted(token: Token) -> str:
    return token.text.strip("'\"")


def _word_traits(kind: Kind, text: str, offset: int) -> Iterator[_RawTrait]:
    """Yield each run of two and of three words, so that changing a word here and there leaves most of them.

    `offset` is where `text` starts in its passage.
    """
    words = list(_WORD.finditer(text))
    hashes = tuple(_stable_hash(word[0].casefold()) for word in words)
    for first, word in enumerate(words):
        for stop in (first + 2, first + 3):
            if stop <= len(words):
                yield kind, hashes[first:stop], offset + word.start(), offset + words[stop - 1].end()
    yield from _decimal_traits(Kind.NUMBER, text, offset)


def _decimal_traits(kind: Kind, text: str, offset: int) -> Iterator[_RawTrait]:
    """Yield a trait for each digit after a decimal's second, since longer ones agree less often by chance."""
    for decimal in _DECIMAL.finditer(text):
        digits = decimal[0].replace(".", "").strip("0")
        for position in range(2, min(len(digits), _MAX_DIGITS)):
            numbers = (_stable_hash(decimal[0].strip("0")), position)
            yield kind, numbers, offset + decimal.start(), offset + decimal.end()
