"""Why a cell or a test failed, in words for the student.

A message mixes several people's words, and only those that the student's code chose can leak a hidden test.
So a `Failure` keeps track of who wrote which, and `checker.allowance` later cuts the rest short:

    `deal` raised IndexError on line 3, `return deck[n]`: list index out of range
     ^^^^         ^^^^^^^^^^             ^^^^^^^^^^^^^^   from_notebook
          ^^^^^^^^          ^^^^^^^^^^^^^              ^^ own_words
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from autograder.kernel.environment_faults import EnvironmentFault
from autograder.kernel.error_report import ErrorReport
from autograder.kernel.error_text import abridged, cut_short
from autograder.kernel.library_assertions import FailedAssertion
from autograder.model import Verdict
from autograder.sandbox.process import Stopped

CHECK_FAILED = "A check failed."  # the message where nothing more is known, or may be told
_NO_KEYBOARD = "Nobody can type while a notebook is graded. Use the function's arguments instead of `input`."
_MAX_STATEMENT_LENGTH = 20_000
_MAX_LINE_NUMBER = 100_000  # a larger one could spell out hidden input
_MAX_CASE_LENGTH = 600
_PYTEST_FAILURE = "Failed"  # the name of the exception of `pytest.fail` and `pytest.raises`
_SOUNDS_LIKE_FAILURE = re.compile(r"(?i)traceback|fail|error|wrong|incorrect")


@dataclass(frozen=True)
class Failure:
    """What went wrong in one cell or test."""

    verdict: Verdict
    message: str  # for the student
    kind: str = "Stopped"  # the name of the exception's type
    builtin: str = ""  # that of its nearest built-in type
    detail: str = ""  # its own message
    in_student_code: bool = True  # whether `message` quotes a line of the notebook
    fault: EnvironmentFault | None = None  # what the code lacked here, and may have had at home
    missing: str = ""  # the module or the file, if that is what it lacked
    stop_reason: str = ""  # why the process was ended, as the end of a sentence
    function: str = ""  # the student's, which holds the line that `message` quotes
    statement: str = ""  # the top-level one of a cell that raised it
    needs_review: bool = False  # a rule has failed a test that the answer can pass, so it may be right
    credit: float = 0.0  # the share of its points that the test keeps all the same
    # Who wrote which part of `message`. All the rest counts as the choice of the student's code.
    own_words: tuple[str, ...] = ()  # ours
    case_words: tuple[str, ...] = ()  # a test's, that give its failing case
    from_notebook: tuple[str, ...] = ()  # a line or a name, if the student's process is to be believed
    by_test: str = ""  # a test's message, which may quote the student's values
    assertion: FailedAssertion | None = None  # the library's, whose text in `by_test` has what it expected

    @classmethod
    def from_report(cls, report: ErrorReport) -> "Failure":
        """An exception in the student's process, whose report is not trusted to be short."""
        kind = cut_short(report.type_name)
        detail = cut_short(report.text)
        line = cut_short(report.line)
        explanation = _NO_KEYBOARD if report.fault is EnvironmentFault.KEYBOARD else detail
        before_line = f" on line {report.line_number % _MAX_LINE_NUMBER}, `" if line else ""
        after_line = ("`" if line else "") + (": " if explanation else ".")
        return cls(
            Verdict.ERROR,
            f"{kind}{before_line}{line}{after_line}{explanation}",
            kind=kind,
            builtin=cut_short(report.builtin_type_name),
            detail=detail,
            in_student_code=bool(line),
            fault=report.fault,
            missing=cut_short(report.missing),
            function=cut_short(report.function),
            statement=report.statement[:_MAX_STATEMENT_LENGTH],
            own_words=(before_line, after_line, _NO_KEYBOARD),
            from_notebook=(kind, line),
        )

    @classmethod
    def from_test_report(cls, report: ErrorReport) -> "Failure":
        """An exception in a test that ran in the student's process: the answer's, or else the test's own."""
        raised = cls.from_report(report)
        is_check = raised.builtin == "AssertionError"
        is_check_in_setup = is_check and not report.passed_through_student_code
        if raised.in_student_code and not is_check_in_setup:
            return raised
        failure = cls.from_test_error(raised.kind, is_check, report.text, "", raised.fault, raised.missing)
        failure = replace(failure, kind=raised.kind, builtin=raised.builtin, detail=raised.detail)
        failure = replace(failure, assertion=report.assertion)
        if is_check:  # a check may have caught a fault of the environment, and reported it in its own words
            failure = replace(failure, fault=raised.fault, missing=raised.missing)
        return failure.with_case(report.case_words)

    @classmethod
    def from_test_error(
        cls, kind: str, is_check: bool, detail: str, line: str, fault: EnvironmentFault | None, missing: str
    ) -> "Failure":
        """An exception of the test's own.

        `is_check` is for an AssertionError, and `line` is the test's statement if the student can see that.
        """
        detail = abridged(detail)
        if kind == _PYTEST_FAILURE and detail.startswith("DID NOT RAISE"):
            return cls._by_test(detail).prefixed("Nothing was raised, but the test expected an exception: ")
        if is_check or kind == _PYTEST_FAILURE:
            if detail:
                return cls._by_test(detail)
            return cls.fixed(Verdict.FAILED, f"This check failed: `{line}`" if line else CHECK_FAILED)
        if fault is EnvironmentFault.FILE:  # the test looked for one that the answer was to write
            fault = None
        after_kind = (f" in `{line}`" if line else "") + (": " if detail else ".")
        failure = cls(
            Verdict.ERROR,
            f"{kind}{after_kind}{detail}",
            kind=kind,
            detail=cut_short(detail),
            in_student_code=False,
            fault=fault,
            missing=missing,
            own_words=(after_kind,),
            from_notebook=(kind,),
            by_test=detail,
        )
        return failure.prefixed("The test stopped with ")

    @classmethod
    def from_test_stderr(cls, text: str) -> "Failure":
        """What a test wrote to standard error. Only the last line counts: a traceback has hidden lines."""
        last_line = text.splitlines()[-1].strip()
        message = last_line.removeprefix("AssertionError").removeprefix(": ")
        return cls._by_test(message or CHECK_FAILED)

    @classmethod
    def from_stop(cls, stop: Stopped, subject: str) -> "Failure":
        """The end of the student's process. `subject` starts the sentence, as "This cell" does."""
        verdict = Verdict.TIMEOUT if stop.is_timeout else Verdict.ERROR
        return replace(cls.fixed(verdict, f"{subject} {stop.reason}."), stop_reason=stop.reason)

    @classmethod
    def fixed(cls, verdict: Verdict, message: str, kind: str = "Stopped") -> "Failure":
        """A failure whose message holds nothing from the student's process."""
        return cls(verdict, message, kind, own_words=(message,))

    @classmethod
    def _by_test(cls, message: str) -> "Failure":
        return cls(Verdict.FAILED, message, by_test=message)

    def prefixed(self, own_words: str) -> "Failure":
        """A copy with words of ours before the message."""
        return replace(self, message=own_words + self.message, own_words=(own_words, *self.own_words))

    def suffixed(self, own_words: str) -> "Failure":
        """A copy with words of ours after the message."""
        return replace(self, message=self.message + own_words, own_words=(*self.own_words, own_words))

    def followed_by(self, other: "Failure") -> "Failure":
        """A copy with the message of `other` on a new line."""
        return replace(
            self,
            message=f"{self.message}\n{other.message}",
            own_words=self.own_words + other.own_words,
            case_words=self.case_words + other.case_words,
            from_notebook=self.from_notebook + other.from_notebook,
        )

    def with_notes(self, notes: Iterable[str]) -> "Failure":
        """A copy with the lines that a test has added to the student's exception by `add_note`."""
        added = abridged("".join(f"\n{note}" for note in notes))
        return replace(self, message=self.message + added, by_test=added)

    def with_case(self, words: Iterable[str]) -> "Failure":
        """A copy that knows the words that nbchecks has marked as the call and expected value."""
        case = tuple(words)
        if len("".join(case)) > _MAX_CASE_LENGTH:
            return self
        return replace(self, case_words=self.case_words + case)

    def with_function_named(self) -> "Failure":
        """A copy whose message starts with the function that raised the error, if that is known."""
        if not self.function:
            return self
        return replace(
            self,
            message=f"`{self.function}` raised {self.message}",
            function="",
            own_words=("`", "` raised ", *self.own_words),
            from_notebook=(self.function, *self.from_notebook),
        )

    def is_stub_of(self, source: str) -> bool:
        """Whether this is no more than the error of the hand-out's `raise NotImplementedError()` there."""
        if self.kind != "NotImplementedError" or self.detail:
            return False
        lines = enumerate(source.splitlines(), start=1)
        return any(
            self.message == f"{self.kind} on line {number}, `{line.strip()}`." for number, line in lines
        )


def sounds_like_failure(test_stderr: str) -> bool:
    """Whether what a test wrote to standard error has a word such as "failed" or "error"."""
    return _SOUNDS_LIKE_FAILURE.search(test_stderr) is not None
