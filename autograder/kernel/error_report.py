"""Describing an exception so that the checker can word it for the student, with no line of a test."""

import linecache
import os
import tempfile
import traceback
from collections.abc import Mapping
from enum import StrEnum
from types import FrameType

from autograder.kernel.environment_faults import EnvironmentFault, fault_of
from autograder.kernel.error_text import abridged, case_words, cut_short
from autograder.kernel.library_assertions import FailedAssertion, failed_assertion
from autograder.sandbox.message import Message


class Author(StrEnum):
    """Who wrote a cell that the checker sends. A test's lines are never quoted."""

    STUDENT = "student"
    SETUP = "setup"
    TEST = "test"


def acting_author(frame: FrameType | None, authors: Mapping[str, Author]) -> Author:
    """Whether a frame runs for a test or for the student. Setup cells and libraries act for their caller."""
    while frame:
        author = authors.get(frame.f_code.co_filename, Author.SETUP)
        if author is not Author.SETUP:
            return author
        frame = frame.f_back
    return Author.SETUP


class ErrorReport(Message):
    """The student process's description of an exception. The checker trusts none of it to be short."""

    type_name: str
    builtin_type_name: str  # of its nearest built-in ancestor
    text: str  # its message
    case_words: list[str]  # the parts of `text` that nbchecks has marked as the test's case
    passed_through_student_code: bool
    line: str  # the innermost line in the traceback that is no test's, or empty
    line_number: int
    function: str  # that holds `line`
    fault: EnvironmentFault | None
    missing: str  # the module or the file, if that is the fault
    statement: str = ""  # the top-level statement that raised it, if a cell did
    assertion: FailedAssertion | None = None  # the library's that a test has failed, if that gave `text`


def report_error(error: BaseException, authors: Mapping[str, Author], is_in_test: bool) -> ErrorReport:
    """Describe `error`. `authors` has the author of each cell that has run, by its code's file name."""
    line_number = 0
    line = ""
    function = ""
    passed_through_student_code = False
    for frame, number in traceback.walk_tb(error.__traceback__):
        file = frame.f_code.co_filename
        author = authors.get(file, Author.TEST)  # a library's lines are left out as a test's are
        passed_through_student_code |= author is Author.STUDENT
        if author is not Author.TEST:
            line_number = number or 0
            line = linecache.getline(file, line_number)
            function = _function_of(frame.f_code.co_qualname)
    try:
        text = str(error)
    except BaseException:
        text = ""
    if isinstance(error, SyntaxError):
        text = str(error.msg)
        if not is_in_test and not line:
            # Code that raises one itself may have put anything into these.
            line_number = error.lineno if type(error.lineno) is int else 0
            line = str(error.text or "")
    builtin_type = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
    fault, missing = fault_of(error) or (None, "")
    scratch_folder = os.path.join(tempfile.gettempdir(), "")
    return ErrorReport(
        type_name=str(type(error).__name__),
        builtin_type_name=builtin_type.__name__,
        text=abridged(text),
        case_words=case_words(error),
        passed_through_student_code=passed_through_student_code,
        line=cut_short(line.strip()),
        line_number=line_number,
        function=function,
        fault=fault,
        missing=cut_short(missing.removeprefix(scratch_folder)),
        assertion=_assertion_in_test(error, authors) if is_in_test else None,
    )


def _assertion_in_test(error: BaseException, authors: Mapping[str, Author]) -> FailedAssertion | None:
    """The outermost frame of a test is the running one's. Any other test only lends it a helper."""
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__))
    test_file = next((file for file in files if authors.get(file) is Author.TEST), None)
    return failed_assertion(error, lambda code: code.co_filename == test_file)


def _function_of(qualified_name: str) -> str:
    """The nearest named function: `Deck.deal`, or `inner` of `outer.<locals>.inner.<locals>.<lambda>`."""
    for scope in reversed(qualified_name.split(".<locals>.")):
        name = scope.partition("<")[0].strip(".")
        if name:
            return name
    return ""
