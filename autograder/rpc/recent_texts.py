"""The texts that a student's process has sent to the tests lately, which a test's message may quote."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from autograder.rpc.attached_texts import may_hold_texts, texts_in_order
from autograder.rpc.messages import FromStudent, FromTest
from autograder.rpc.values.attachments import RAW
from autograder.sandbox.channel import Attachment

SentText = str | Attachment  # one text, or many that are still packed

_MAX_CHARACTERS = 4_000_000
_MAX_ATTACHED_BYTES = 64_000_000
_COST_OF_A_TEXT = 50  # beyond its characters, so that many short ones are bounded too
_COST_OF_AN_ATTACHMENT = 500
_FIELDS_WITH_TEXTS = frozenset({"value", "error", "arguments", "keywords", "rebound_names", "deleted_names"})


class RecentTexts:
    """Texts in the order of their arrival.

    The oldest are forgotten, so that a test of many calls needs no more memory than one of few.
    Attachments have room of their own, so that a table pushes out no other text. They stay packed until a
    message must be cut, which is rare.
    """

    def __init__(self) -> None:
        self._texts: deque[str] = deque()
        self._size = 0
        self._attachments: deque[Attachment] = deque()
        self._attached_bytes = 0

    def __iter__(self) -> Iterator[str]:
        yield from self._texts
        room = 2 * _MAX_ATTACHED_BYTES
        for attachment in reversed(self._attachments):
            joined = texts_in_order(attachment, room)
            room -= len(joined)
            yield joined

    def extend(self, texts: Iterable[SentText]) -> None:
        for text in texts:
            if isinstance(text, Attachment):
                self._add_attachment(text)
                continue
            while self._size > _MAX_CHARACTERS:
                self._size -= len(self._texts.popleft()) + _COST_OF_A_TEXT
            self._texts.append(text)
            self._size += len(text) + _COST_OF_A_TEXT

    def _add_attachment(self, attachment: Attachment) -> None:
        if attachment.kind == RAW:
            return
        while self._attached_bytes > _MAX_ATTACHED_BYTES:
            self._attached_bytes -= _cost_of(self._attachments.popleft())
        self._attachments.append(attachment)
        self._attached_bytes += _cost_of(attachment)


def _cost_of(attachment: Attachment) -> int:
    return sum(map(len, attachment.sections)) + _COST_OF_AN_ATTACHMENT


def texts_in(message: FromStudent | FromTest) -> list[SentText]:
    """The texts in the values of a message that is still packed."""
    trees = [tree for name, tree in vars(message).items() if name in _FIELDS_WITH_TEXTS]
    if message.copies:
        trees += [tree for _, tree in message.copies]
    return _texts_in_trees(trees)


def _texts_in_trees(trees: Iterable[Any]) -> list[SentText]:
    texts: list[SentText] = []
    for tree in trees:
        kind = type(tree)
        if kind is int:  # the commonest
            continue
        if kind is str:
            texts.append(tree)
        elif kind is list:
            texts += _texts_in_trees(tree[1:])  # each starts with a tag
        elif kind is Attachment and may_hold_texts(tree):
            texts.append(Attachment(tree.kind, *tree.sections))  # which will keep no snapshot alive
    return texts
