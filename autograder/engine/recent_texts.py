"""The texts that a student's process has sent to the tests lately, which a test's message may quote."""

from collections import deque
from collections.abc import Iterator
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

    def add(self, tree: Any) -> None:
        """Take in the texts of an encoded value, in which each list starts with a tag."""
        if type(tree) is list:
            for part in tree[1:]:
                if type(part) in (list, str):
                    self.add(part)
        elif type(tree) is str:
            while self._size > _MOST_CHARACTERS:
                self._size -= len(self._texts.popleft()) + _COST_OF_A_TEXT
            self._texts.append(tree)
            self._size += len(tree) + _COST_OF_A_TEXT
