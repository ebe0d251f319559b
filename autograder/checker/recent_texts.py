"""The texts that a student's process has sent to the tests lately, which a test's message may quote."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

_MOST_CHARACTERS = 4_000_000
_COST_OF_A_TEXT = 50  # beyond its characters, so that many short ones are bounded too


class RecentTexts:
    """The oldest are forgotten, so that a test of many calls needs no more memory than one of few."""

    def __init__(self) -> None:
        self._texts: deque[str] = deque()
        self._size = 0

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def extend(self, texts: Iterable[str]) -> None:
        for text in texts:
            while self._size > _MOST_CHARACTERS:
                self._size -= len(self._texts.popleft()) + _COST_OF_A_TEXT
            self._texts.append(text)
            self._size += len(text) + _COST_OF_A_TEXT


def texts_in(trees: Iterable[Any]) -> list[str]:
    """Those of encoded values, in which each list starts with a tag."""
    texts = []
    for tree in trees:
        if type(tree) is str:
            texts.append(tree)
        elif type(tree) is list:
            texts += texts_in(tree[1:])
    return texts
