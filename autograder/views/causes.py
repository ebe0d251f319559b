"""Telling from a failed test's message what caused it. The report counts by that, and feedback says it once.

A message gives an example or an error, and often ends with advice that the test's author wrote:

>>> from autograder.model import Verdict
>>> def failed(message):
...     return Part("test_mean", "Mean", 1, 0, Verdict.FAILED, message)
>>> cause_of(failed("You gave 3. Did you divide?")) == cause_of(failed("You gave 7. Did you divide?"))
True
>>> cause_of(failed("You gave 3.")) == cause_of(failed("You gave 7."))
False

Where it is unclear whether two causes are one, they stay two.
"""

import keyword
import re
from collections.abc import Iterable

from autograder.model import Part, Verdict

_ERROR = re.compile(r"on line \d+, `(?P<line>.*?)`(?::|\.$)(?P<detail>.*)")
_CALL_THAT_RAISED = "That happened in "  # starts a sentence that is ours, and no advice
_VARIABLE = re.compile(r"(?<![\w.'\"])[^\W\d]\w*+(?!\()")
_VALUES = re.compile(r"\S*\d\S*|\b\w\w?\b")  # numbers and short labels
_NAMES = re.compile(r"\S*_\S*")


def most_telling(failed: Iterable[Part]) -> Part | None:
    """Choose the test that says most about the mistake. Of two that say as much, it is the first."""

    def vagueness(part: Part) -> tuple[bool, bool, bool]:
        has_advice = bool(advice_in(part))
        names_cause = has_advice or bool(part.cause)
        return not names_cause, _is_check_of_shape(part), not has_advice

    return min(failed, key=vagueness, default=None)


def cause_of(part: Part) -> str:
    """A text that is equal for two failures with the same cause. It is not for showing."""
    advice = advice_in(part)
    error = _ERROR.search(part.message)
    if error and advice:
        # The advice names the mistake, so it does not matter at which line the error came out.
        return f"{part.cause} {_general_words(error['detail'])} {advice}"
    if error:
        return error_in(part)
    if part.verdict is Verdict.TIMEOUT:
        return part.cause
    return advice or f"{part.grade_id} {part.message}"


def error_in(part: Part) -> str:
    """Describe the error in a student's code without their own names and values, or return "" for none."""
    error = _ERROR.search(part.message)
    if not error:
        return ""
    line = _VARIABLE.sub(lambda name: name[0] if keyword.iskeyword(name[0]) else "_", error["line"])
    return f"{part.cause} {''.join(line.split())} {_general_words(error['detail'])}"


def reason_within_answer(part: Part) -> str:
    """A text that is equal for two tests that one answer fails for the same reason. It is not for showing.

    It is stricter than `cause_of`, since a student is shown only one message for each.
    """
    if error := _ERROR.search(part.message):
        return f"{part.cause} {part.message[error.start() : error.end('line')]}"
    example, *advice = _sentences(part.message)
    if advice and re.search(r"\d", example):  # It is the same message on another case.
        return f"{_VALUES.sub('', example).split()} {advice}"
    return part.message or part.grade_id


def advice_in(part: Part) -> str:
    """The sentence of advice with which a message ends, or "" if it has only the example or the error."""
    if _ERROR.search(part.message):
        _, _, after_error = part.message.partition("\n")
        sentences = _sentences(after_error)
        return "" if sentences[-1].startswith(_CALL_THAT_RAISED) else sentences[-1]
    *example, advice = _sentences(part.message)
    return advice if example and not part.cause else ""


def _is_check_of_shape(part: Part) -> bool:
    """Whether a test looks only at an answer's form. Many mistakes fail such a test in the same way."""
    return not part.points or "shape" in f"{part.grade_id} {part.title}".lower()


def _general_words(detail: str) -> list[str]:
    """The words of an exception's message, without the names and values that differ between students."""
    return _VALUES.sub("", _NAMES.sub("", detail)).split()


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.?!])\s+", text.strip())
