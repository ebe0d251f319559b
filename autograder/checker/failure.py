"""Why a cell or a test failed, in words for the student."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from autograder.kernel.environment_faults import EnvironmentFault
from autograder.kernel.error_text import abridged, cut_short
from autograder.model import Verdict
from autograder.sandbox.process import Stopped

_NO_KEYBOARD = "Nobody can type while a notebook is graded. Use the function's arguments instead of `input`."
_LONGEST_STATEMENT, _LONGEST_CELL = 20_000, 100_000  # in characters, and in lines
_LONGEST_CASE = 600
_SOUNDS_LIKE_FAILURE = re.compile(r"(?i)traceback|fail|error|wrong|incorrect")


@dataclass(frozen=True)
class Failure:
    verdict: Verdict
    message: str
    kind: str = "Stopped"  # the exception's type
    builtin: str = ""  # its nearest built-in type
    detail: str = ""  # its own message
    in_student_code: bool = True
    mishap: EnvironmentFault | None = (
        None  # what the code lacked here, and may have had on the student's machine
    )
    missing: str = ""  # the module or the file, if that is what it lacked
    stop_reason: str = ""  # why the process was ended, as the end of a sentence
    function: str = ""  # the student's, which holds the line that `message` quotes
    statement: str = ""  # the top-level one of a cell that raised it
    is_doubtful: bool = False  # something could not cross or was not allowed, so the answer may be right
    # Who wrote which part of `message`. All the rest counts as the choice of the student's code.
    own_words: tuple[str, ...] = ()  # ours, and a test's case
    from_notebook: tuple[str, ...] = ()  # a line or a name, if the student's process is to be believed
    by_test: str = ""  # a test's message, which may quote the student's values

    @classmethod
    def raised(cls, error: Any) -> "Failure":
        """From the student process's account of an exception, which is not trusted to be short."""
        kind, builtin, detail, line, missing, function = (
            cut_short(str(error[key]))
            for key in ("type", "builtin", "message", "line", "missing", "function")
        )
        mishap = EnvironmentFault(error["mishap"]) if error["mishap"] else None
        told = _NO_KEYBOARD if mishap is EnvironmentFault.KEYBOARD else detail
        line_number = f" on line {int(error['number']) % _LONGEST_CELL}, `" if line else ""
        after_line = ("`" if line else "") + (": " if told else ".")
        return cls(
            Verdict.ERROR,
            f"{kind}{line_number}{line}{after_line}{told}",
            kind,
            builtin,
            detail,
            bool(line),
            mishap,
            missing,
            function=function,
            statement=str(error.get("statement", ""))[:_LONGEST_STATEMENT],
            own_words=(line_number, after_line, _NO_KEYBOARD),
            from_notebook=(kind, line),
        )

    @classmethod
    def raised_in_test(cls, error: Any) -> "Failure":
        """Likewise, for a test cell that ran in that process."""
        failure = cls.raised(error)
        is_check, message = failure.builtin == "AssertionError", str(error["message"])
        is_check_in_setup = is_check and not error["by_student"]
        if failure.in_student_code and not is_check_in_setup:
            return failure
        of_test = cls.of_test(failure.kind, is_check, message, "", failure.mishap, failure.missing)
        of_test = replace(of_test, kind=failure.kind, builtin=failure.builtin, detail=failure.detail)
        if is_check:  # a check may have caught a mishap, and reported it in its own words
            of_test = replace(of_test, mishap=failure.mishap, missing=failure.missing)
        return of_test.with_case(map(str, error["case"]))

    @classmethod
    def of_test(
        cls, kind: str, is_check: bool, detail: str, line: str, mishap: EnvironmentFault | None, missing: str
    ) -> "Failure":
        """An exception of the test's own. `line` is its statement, if the student can see that."""
        detail = abridged(detail)
        if kind == "Failed" and detail.startswith("DID NOT RAISE"):
            return cls._by_test(detail).prefixed("Nothing was raised, but the test expected an exception: ")
        if is_check or kind == "Failed":  # the second is pytest's
            if detail:
                return cls._by_test(detail)
            return cls.plain(Verdict.FAILED, f"This check failed: `{line}`" if line else "A check failed.")
        after_kind = (f" in `{line}`" if line else "") + (": " if detail else ".")
        if mishap is EnvironmentFault.FILE:  # one that the answer was to write
            mishap = None
        message = f"{kind}{after_kind}{detail}"
        failure = cls(Verdict.ERROR, message, kind, "", cut_short(detail), False, mishap, missing)
        failure = replace(failure, own_words=(after_kind,), from_notebook=(kind,), by_test=detail)
        return failure.prefixed("The test stopped with ")

    @classmethod
    def reported(cls, complaint: str) -> "Failure":
        """By a test, on standard error. The rest of a traceback could show its hidden lines."""
        last_line = complaint.splitlines()[-1].strip().removeprefix("AssertionError").removeprefix(": ")
        return cls._by_test(last_line or "A check failed.")

    @classmethod
    def stopped(cls, stop: Stopped, subject: str) -> "Failure":
        verdict = Verdict.TIMEOUT if stop.timeout else Verdict.ERROR
        return replace(cls.plain(verdict, f"{subject} {stop.reason}."), stop_reason=stop.reason)

    @classmethod
    def plain(cls, verdict: Verdict, message: str, kind: str = "Stopped") -> "Failure":
        """With a message that holds nothing from the student's process."""
        return cls(verdict, message, kind, own_words=(message,))

    @classmethod
    def _by_test(cls, message: str) -> "Failure":
        return cls(Verdict.FAILED, message, by_test=message)

    def prefixed(self, own_words: str) -> "Failure":
        return replace(self, message=own_words + self.message, own_words=(own_words, *self.own_words))

    def suffixed(self, own_words: str) -> "Failure":
        return replace(self, message=self.message + own_words, own_words=(*self.own_words, own_words))

    def followed_by(self, other: "Failure") -> "Failure":
        """With the message of `other` on a new line."""
        return replace(
            self,
            message=f"{self.message}\n{other.message}",
            own_words=self.own_words + other.own_words,
            from_notebook=self.from_notebook + other.from_notebook,
        )

    def with_notes(self, notes: Iterable[str]) -> "Failure":
        """With the lines that a test has added to the student's exception."""
        added = abridged("".join(f"\n{note}" for note in notes))
        return replace(self, message=self.message + added, by_test=added)

    def with_case(self, words: Iterable[str]) -> "Failure":
        """With the words that nbchecks has marked as the test's call and expected value."""
        case = tuple(words)
        return replace(self, own_words=self.own_words + case) if len("".join(case)) <= _LONGEST_CASE else self

    def is_stub_of(self, source: str) -> bool:
        """Whether this is no more than the error of the hand-out's `raise NotImplementedError()` there."""
        lines = enumerate(source.splitlines(), start=1)
        stubs = [f"NotImplementedError on line {number}, `{line.strip()}`." for number, line in lines]
        return self.kind == "NotImplementedError" and not self.detail and self.message in stubs

    def placed(self) -> "Failure":
        """With the function named in the message."""
        if not self.function:
            return self
        return replace(
            self,
            message=f"`{self.function}` raised {self.message}",
            function="",
            own_words=("`", "` raised ", *self.own_words),
            from_notebook=(self.function, *self.from_notebook),
        )


def sounds_like_failure(complaint: str) -> bool:
    return _SOUNDS_LIKE_FAILURE.search(complaint) is not None
