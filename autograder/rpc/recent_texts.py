"""The texts that a student's process has sent to the tests lately, which a test's message may quote."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from autograder.rpc.messages import FromStudent

_MAX_CHARACTERS = 4_000_000
_COST_OF_A_TEXT = 50  # beyond its characters, so that many short ones are bounded too
_FIELDS_WITH_TEXTS = frozenset({"value", "error", "arguments", "keywords", "rebound_names", "deleted_names"})


class RecentTexts:
    """Texts in the order of their arrival.

    The oldest are forgotten, so that a test of many calls needs no more memory than one of few.
    """

    def __init__(self) -> None:
        self._texts: deque[str] = deque()
        self._size = 0

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def extend(self, texts: Iterable[str]) -> None:
        for text in texts:
            while self._size > _MAX_CHARACTERS:
                self._size -= len(self._texts.popleft()) + _COST_OF_A_TEXT
            self._texts.append(text)
            self._size += len(text) + _COST_OF_A_TEXT


def texts_in(message: FromStudent) -> list[str]:
    """The texts in the values of a message that is still packed."""
    trees = [tree for name, tree in vars(message).items() if name in _FIELDS_WITH_TEXTS]
    trees += [tree for _, tree in message.copies]
    return _texts_in_trees(trees)


def _texts_in_trees(trees: Iterable[Any]) -> list[str]:
    texts = []
    for tree in trees:
        if type(tree) is str:
            texts.append(tree)
        elif type(tree) is list:
            texts += _texts_in_trees(tree[1:])  # each starts with a tag
    return texts
