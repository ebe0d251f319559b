"""Giving each hint once in a question.

One slip often fails several tests, which then all end in the same advice. Each keeps its own failing case:

    winner('AS ...', 'KD ...') returned 2, expected 1. Two ranks are out of order.
    winner('TC ...', 'JH ...') returned 1, expected 2.
"""

import os
from collections.abc import Iterable
from dataclasses import replace

from autograder.checker.wording import Wording
from autograder.model import QuestionResult

_MIN_HINT_LENGTH = 20  # A shorter ending, such as "Expected 6.", is rather a part of the case.


def with_each_hint_once(question: QuestionResult, wording: Wording) -> QuestionResult:
    """Take out of each test's message the closing hint that an earlier test's has given."""
    parts = []
    shortened: dict[str, str] = {}  # Equal messages stay equal, so that feedback shows one of them.
    for part in question.parts:
        message = part.message
        if message not in shortened:
            shortened[message] = _without_repeated_hint(message, shortened.keys(), wording)
        parts.append(replace(part, message=shortened[message]))
    return replace(question, parts=tuple(parts))


def _without_repeated_hint(message: str, earlier_messages: Iterable[str], wording: Wording) -> str:
    ending = max((_common_ending(message, earlier) for earlier in earlier_messages), key=len, default="")
    if len(ending) < _MIN_HINT_LENGTH:  # which spares parsing the tests
        return message
    hint = wording.staff_ending(ending)
    case = message.removesuffix(hint).rstrip()
    # A case that the allowance has cut off says too little without its hint.
    is_whole_case = case.endswith((".", "?", "!")) and not case.endswith("...")
    return case if is_whole_case and len(hint) >= _MIN_HINT_LENGTH else message


def _common_ending(text: str, other: str) -> str:
    return os.path.commonprefix([text[::-1], other[::-1]])[::-1]
