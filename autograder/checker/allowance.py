"""How much text of its own choosing a student's code can put into the messages of one question.

Code that has seen a hidden test's input can repeat it in a value, an error or a name. So all of a message
counts as that code's choice, except for the words that are known to be ours, the test's or the notebook's:

    `double` raised ValueError on line 3, `raise ValueError(seen)`: ['K000', 'K001', ...
                                                                    ^ only this counts

Code that shares its process with a hidden test or a staff file can read those themselves, and can forge the
test's case. It has no allowance at all.
"""

import builtins
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from autograder.checker.wording import Wording
from autograder.kernel.error_text import MAX_CHOSEN_TEXT
from autograder.model import Verdict
from autograder.rpc.failure import CHECK_FAILED, Failure

MAX_CHOSEN_PER_QUESTION = 600
_MAX_UNEXPOSED_TEXT = 1200  # in a failed check of code that has seen nothing hidden, to keep it readable
_GAP = " ... "


@dataclass(frozen=True)
class Hint:
    """A test's failure as the student is to read it, before any cut."""

    failure: Failure
    is_exposed: bool  # whether the student's process had seen hidden input by then
    holds_hidden: bool = False  # whether it had a hidden test itself, or a staff file

    @property
    def shares_allowance(self) -> bool:
        """Whether its chosen texts count towards the question's allowance."""
        return self.is_exposed and not self.holds_hidden

    @property
    def max_text_length(self) -> int:
        """The limit for one chosen text of this hint, apart from the question's allowance."""
        if self.holds_hidden:
            return 0
        is_safe = not self.is_exposed and self.failure.verdict is Verdict.FAILED
        return _MAX_UNEXPOSED_TEXT if is_safe else MAX_CHOSEN_TEXT


@dataclass(frozen=True)
class _Span:
    """A stretch of a message."""

    text: str
    is_chosen: bool  # by the student's code


def within_allowance(
    hints: Sequence[Hint], notebook: str, wording: Wording, sent_texts: Iterable[str]
) -> list[str]:
    """The messages of one question's tests.

    `notebook` is the code that the student handed in, and `sent_texts` the texts that it sent to the tests.
    """
    messages = [hint.failure.message for hint in hints]
    known = [_known_words(hint, notebook) for hint in hints]
    if _cut_to_fit(hints, known) == messages:  # which spares parsing the tests
        return messages
    for words, hint in zip(known, hints, strict=True):
        staff_words = wording.without_secrets if hint.holds_hidden else wording
        words += staff_words.found_in(hint.failure.by_test, sent_texts)
    messages = _cut_to_fit(hints, known)
    return [_tidied(text) if hint.holds_hidden else text for hint, text in zip(hints, messages, strict=True)]


def _tidied(message: str) -> str:
    """A message that has lost all of its chosen text, as whole sentences where it can be."""
    message = re.sub(r": +\.\.\. *(?=\n|$)", ".", message)
    message = re.sub(r" *\.\.\.( +\.+(?!\S))* *", _GAP, message).strip()
    return message if message.strip(". ") else CHECK_FAILED


def _known_words(hint: Hint, notebook: str) -> list[str]:
    """Our own words, and those that the student's process says are from the notebook, if they are."""
    failure = hint.failure
    case_words = () if hint.holds_hidden else failure.case_words
    confirmed = [words for words in failure.from_notebook if _is_in(notebook, words)]
    return [*failure.own_words, *case_words, *confirmed]


def _is_in(notebook: str, words: str) -> bool:
    """Whether these are a built-in's name or stand in the notebook, also as a class and its method."""
    owner, _, method = words.partition(".")
    is_method = f"class {owner}" in notebook and f"def {method}(" in notebook
    return words in notebook or words in vars(builtins) or is_method


def _cut_to_fit(hints: Sequence[Hint], known: Sequence[Iterable[str]]) -> list[str]:
    """The hints' messages, with all but each one's `known` words cut to the allowance."""
    split_hints = [
        (hint, _spans(hint.failure.message, words)) for hint, words in zip(hints, known, strict=True)
    ]
    exposed_texts = []
    for hint, spans in split_hints:
        if hint.shares_allowance:
            exposed_texts += [span.text for span in spans if span.is_chosen]
    room = _share_out(exposed_texts)

    def shown(span: _Span, hint: Hint) -> str:
        if not span.is_chosen:
            return span.text
        return _shortened(span.text, room[span.text] if hint.shares_allowance else hint.max_text_length)

    return ["".join(shown(span, hint) for span in spans) for hint, spans in split_hints]


def _spans(message: str, known: Iterable[str]) -> list[_Span]:
    """Split a message. Each of the known words accounts for one place in it, with a space on either side."""
    is_chosen = [True] * len(message)
    unclaimed = message
    for words in sorted(filter(None, known), key=len, reverse=True):
        start = unclaimed.find(words)
        if start < 0:
            continue
        end = start + len(words)
        unclaimed = unclaimed[:start] + "\0" * len(words) + unclaimed[end:]
        if message[start - 1 : start].isspace():
            start -= 1
        if message[end : end + 1].isspace():
            end += 1
        is_chosen[start:end] = [False] * (end - start)
    runs = groupby(zip(message, is_chosen, strict=True), key=lambda pair: pair[1])
    return [_Span("".join(character for character, _ in run), chosen) for chosen, run in runs]


def _share_out(texts: Iterable[str]) -> dict[str, int]:
    """How many characters of each text can show. A text that comes again tells nothing new, so it is free.

    Half of the allowance is shared evenly, so that a long text does not crowd out short values.
    The rest goes to the first texts, so that at least the first message is whole.
    """
    wanted = {text: min(len(text), MAX_CHOSEN_TEXT) for text in texts}
    share = MAX_CHOSEN_TEXT
    while sum(min(length, share) for length in wanted.values()) > MAX_CHOSEN_PER_QUESTION // 2:
        share -= 1
    room = {text: min(length, share) for text, length in wanted.items()}
    left = MAX_CHOSEN_PER_QUESTION - sum(room.values())
    for text, length in wanted.items():
        more = min(length - room[text], left)
        room[text] += more
        left -= more
    return room


def _shortened(text: str, room: int) -> str:
    """Cut the middle out of a text. Both ends stay, since a message tends to end with what was expected."""
    if len(text) <= room:
        return text
    kept = max(room - len(_GAP), 0)
    tail = kept // 3
    return text[: kept - tail] + _GAP + text[len(text) - tail :]
