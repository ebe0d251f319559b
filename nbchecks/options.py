"""Reading which options of a multiple-choice question an answer names.

>>> sorted(options_in("(A) and c.", known={"a", "b", "c"}))
['a', 'c']

No word is ever passed over. So "a or c" and "not b" name an option that does not exist, and match no key.
"""

import contextlib
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

from .showing import folded, is_a, plain

_MAX_LENGTH = 2000  # of a text that can be a choice
_DECORATED = re.compile(
    r"""\(([^()]*)\) | \[([^][]*)\] | \{([^{}]*)\} | '([^']*)' | "([^"]*)"   # in brackets or quotes
    | ([^()]+)\) | (.+)[.:]                                                 # as in a list of options
    | (?:options?|answers?)[ :]+(.+)""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?")
# The widest come first, since an option may have "and" or a space in it.
_SEPARATORS = (r"[,;]", r"\band\b|&", r" ")


def name_of(option: Any) -> str:
    """The one spelling of an option: "b" for " (B) ", and "2" for 2.0."""
    text = folded(str(plain(option)))
    while match := _DECORATED.fullmatch(text):
        text = match[match.lastindex or 0].strip()
    return f"{Decimal(text).normalize():f}" if _NUMBER.fullmatch(text) else text


def options_in(value: Any, known: Collection[str]) -> frozenset[str] | None:
    """The names of the options in a text, a number or a collection of them. None for any other value.

    `known` are names of options. Those are never split, and if all are letters then "ac" is two options.
    """
    value = plain(value)
    chosen: set[str] = set()
    for item in items_of(value):
        names = set(_split(_text_of(item), known, _SEPARATORS))
        if not names:
            return None
        chosen |= names
    return frozenset(chosen)


def items_of(value: Any) -> Iterable[Any]:
    """The items of a collection, or else the value alone."""
    is_array = is_a(value, "numpy", "ndarray") or any(is_a(value, "pandas", k) for k in ("Series", "Index"))
    return value if is_array or isinstance(value, list | tuple | set | frozenset) else [value]


def _text_of(item: Any) -> str:
    """An item's text, which is empty unless it can be an option."""
    item = plain(item)
    with contextlib.suppress(ValueError):  # a number of too many digits
        if isinstance(item, str | Real | Decimal) and len(text := str(item)) <= _MAX_LENGTH:
            return text
    return ""


def _split(text: str, known: Collection[str], separators: Sequence[str]) -> Iterator[str]:
    """The names in a text, which is split no further than needed to find known ones."""
    name = name_of(text)
    if name in known:
        yield name
    elif separators:
        for piece in re.split(separators[0], name):
            yield from _split(piece, known, separators[1:])
    elif name.isalpha() and known and all(len(one) == 1 and one.isalpha() for one in known):
        yield from name
    elif name:
        yield name
