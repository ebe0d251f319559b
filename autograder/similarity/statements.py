"""Splitting code into statements of tokens, without what a disguise changes: names, comments and layout.

Each token has a *shape*, which is all that is compared. The code need not parse.

>>> for statement in statements_in("if (len(hand) > 5): hand.pop()", set()):
...     print([token.shape for token in statement])
['if', 'len()', '(', 'name', '<', 'number']
['name', '.', '.pop', '(']
"""

import builtins
import keyword
import re
from collections.abc import Iterator
from typing import NamedTuple

from autograder.analysis.tokens import TOKEN

AUTHORS_NAME = "name"  # the shape of every name that the author was free to choose

_DEFINED_ATTRIBUTE = re.compile(r"\b(?:def[ \t]++|self\.)(\w++)")
_BUILTINS = frozenset(dir(builtins))
_BUILTIN_METHODS = frozenset([*dir(str), *dir(list), *dir(dict), *dir(set)])
_KEYWORDS = frozenset(keyword.kwlist)
_BLOCK_KEYWORDS = frozenset(["if", "elif", "else", "for", "while", "def", "class", "with", "try", "except"])
_NEVER_IN_BRACKETS = frozenset(["def", "class", "return", "while", "elif", "import"])
_EQUIVALENTS = {">": "<", ">=": "<=", "xrange": "range"}


class Token(NamedTuple):
    """A token of code, with its position in the text."""

    kind: str  # the name of a group in `TOKEN`
    text: str
    shape: str
    start: int
    end: int


def names_defined_in(code: str) -> set[str]:
    """Find the functions and attributes that the author defined, and that a copier may so have renamed."""
    return set(_DEFINED_ATTRIBUTE.findall(code)) - _BUILTIN_METHODS


def statements_in(code: str, defined_names: set[str]) -> Iterator[list[Token]]:
    """Yield the tokens of each statement, which may be none. A comment comes as a statement of its own.

    Parentheses that only group, closing parentheses and trailing commas are left out.
    """
    statement: list[Token] = []
    depth = 0  # of brackets
    previous = ""  # the text of the last token, even if it was left out
    for match in TOKEN.finditer(code):
        kind = str(match.lastgroup)
        text = match[0]
        if kind == "comment":
            yield [Token(kind, text, kind, *match.span())]
            continue
        if depth and text in _NEVER_IN_BRACKETS:  # A bracket was never closed.
            yield statement
            statement = []
            depth = 0

        opens_block = text == ":" and statement and statement[0].text in _BLOCK_KEYWORDS
        if not depth and (text in ("\n", ";") or opens_block):
            yield statement
            statement = []
            previous = ""
            continue
        if kind == "sign" and text[-1] == "\n":  # The statement goes on in the next line.
            continue

        if text in (")", "]", "}"):
            depth = max(depth - 1, 0)
            if statement and statement[-1].text == ",":
                statement.pop()
        elif text in ("(", "[", "{"):
            depth += 1
        is_left_out = text == ")" or (text == "(" and not _can_be_called(previous))
        if not is_left_out:
            is_called = code.startswith("(", match.end())
            shape = _shape(kind, text, previous, is_called, defined_names)
            statement.append(Token(kind, text, shape, *match.span()))
        previous = text
    yield statement


def _can_be_called(text: str) -> bool:
    """Whether a parenthesis after this token starts a call."""
    return text in (")", "]") or (text.isidentifier() and text not in _KEYWORDS)


def _shape(kind: str, text: str, previous: str, is_called: bool, defined_names: set[str]) -> str:
    """Reduce a token to what a disguise cannot change: an operator, a keyword, or a library's name."""
    if kind in ("string", "number"):
        return kind  # So a table of values, which everyone types alike, comes to little.
    if kind == "sign" or text in _KEYWORDS:
        return _EQUIVALENTS.get(text, text)
    if previous == ".":
        return AUTHORS_NAME if text in defined_names else f".{text}"
    text = _EQUIVALENTS.get(text, text)
    if is_called and text in _BUILTINS and text not in defined_names:
        return f"{text}()"
    return AUTHORS_NAME
