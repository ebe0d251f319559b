"""Telling that an error came out of a library's assertion, such as `assert_frame_equal`.

Such a message quotes both values, or their difference. `checker.expected_values` decides whether a student
may read that. This module finds what it needs in the traceback, in whichever process the test ran.
"""

import dis
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from types import CodeType, FrameType

from autograder.kernel.error_text import abridged
from autograder.sandbox.message import Message

GAP = "\0"  # stands in a message for the library's own text

_ASSERTION = re.compile(r"assert\w*|eq_")
_SUPPORTS_TESTS = re.compile(r"\._*test(ing|_?utils)\b")  # as in "polars.testing.asserts"
_INSTALLED = re.compile(r"[/\\](site|dist)-packages[/\\]")
# These compare with no expected value, and their messages tell a student much.
_HARMLESS = re.compile(r"assert_?(true|false|(not_?)?is_?instance|is_?not_?none|raises|warns)\w*", re.I)
_PARAMETERS_FOR_WORDS = ("err_msg", "msg", "fail_message", "obj")
_DEFAULT_OBJECTS = re.compile(
    r"DataFrame|Series|\w*Index|\w*Array|numpy array|Categorical|Iterable|Attributes"
)
_MAX_CAUSES = 5


class FailedAssertion(Message):
    """A library's assertion that a test has failed."""

    lines: list[int]  # of the running test, that led to it: the outermost first
    authors_words: str  # that the test gave it, as `err_msg` or the like
    remainder: str  # the error's message, with GAP for the library's text


def failed_assertion(error: BaseException, is_of_test: Callable[[CodeType], bool]) -> FailedAssertion | None:
    """The assertion whose text is in an error's message, if any. A test may have caught and quoted it.

    `is_of_test` tells the code of the running test's own cell.
    """
    for cause in _chain(error):
        steps = list(traceback.walk_tb(cause.__traceback__))
        frame = next((frame for frame, _ in steps if _is_assertion(frame)), None)
        if frame is None or _HARMLESS.fullmatch(frame.f_code.co_name):
            continue
        remainder = GAP if cause is error else _without(_text_of(error), _text_of(cause))
        if GAP not in remainder:
            continue
        if cause is not error:  # Its own traceback begins where it was caught.
            steps = [*list(traceback.walk_tb(error.__traceback__))[:-1], *steps]
        return FailedAssertion(
            lines=[line or 0 for step, line in steps if is_of_test(step.f_code)],
            authors_words=abridged(_authors_words(frame)),
            remainder=abridged(remainder),
        )
    return None


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """An error and those in whose handling it was raised, but for any that stands for a student's."""
    for _ in range(_MAX_CAUSES):
        if error is None or type(type(error)).__module__.startswith("autograder."):
            return
        yield error
        error = error.__context__ if error.__cause__ is None else error.__cause__


def _is_assertion(frame: FrameType) -> bool:
    """A helper of the course's own is none, whatever its name: the staff chose its words."""
    if not _ASSERTION.fullmatch(frame.f_code.co_name):
        return False
    module = str(frame.f_globals.get("__name__"))
    is_standard = module.partition(".")[0] in sys.stdlib_module_names
    return is_standard or bool(_SUPPORTS_TESTS.search(module) or _INSTALLED.search(frame.f_code.co_filename))


def _text_of(error: BaseException) -> str:
    """An error's message. One of the student's own class may raise instead."""
    try:
        return str(error)
    except Exception:
        return ""


def _without(message: str, quoted: str) -> str:
    """A message with one GAP for each stretch that it has taken from another, however it laid that out."""
    lines = {line.strip() for line in quoted.splitlines()} - {""}
    for line in sorted(lines, key=len, reverse=True):
        for form in (line, repr(line)[1:-1], line.lower(), line.upper()):
            message = message.replace(form, GAP)
    return re.sub(rf"{GAP}(?:(?:\s|\\n)*{GAP})*", GAP, message)


def _authors_words(frame: FrameType) -> str:
    """The texts that an assertion was given for its message."""
    code = frame.f_code
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    texts = [_argument(frame, name) for name in _PARAMETERS_FOR_WORDS if name in parameters]
    return " ".join(text.strip() for text in texts if text.strip())


def _argument(frame: FrameType, name: str) -> str:
    """The text that was passed for a parameter. Empty if the function may have added values to it since."""
    text = frame.f_locals.get(name)
    if type(text) is not str:
        return ""
    if name == "obj":  # pandas only fills in its default
        return "" if _DEFAULT_OBJECTS.fullmatch(text) else text
    if not _assigns(frame.f_code, name):
        return text
    start = f"{frame.f_locals.get('standardMsg')} : "  # which is how unittest joins the two
    return text.removeprefix(start) if text.startswith(start) else ""


def _assigns(code: CodeType, name: str) -> bool:
    """Whether a function assigns to one of its variables. One instruction may name two."""
    stores = (step.argval for step in dis.get_instructions(code) if step.opname.startswith("STORE_"))
    return any(name in (stored if isinstance(stored, tuple) else (stored,)) for stored in stores)
