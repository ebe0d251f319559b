"""Why a cell or a test failed, in words for the student."""

import re
from dataclasses import dataclass, replace
from typing import Any

from autograder.model import Verdict
from autograder.runtime.mishaps import Mishap
from autograder.runtime.process import Stopped

_NO_KEYBOARD = "Nobody can type while a notebook is graded. Use the function's arguments instead of `input`."
_LONGEST_STATEMENT = 20_000
_SOUNDS_LIKE_FAILURE = re.compile(r"(?i)traceback|fail|error|wrong|incorrect")


@dataclass(frozen=True)
class Failure:
    verdict: Verdict
    message: str
    kind: str = "Stopped"  # the exception's type
    builtin: str = ""  # its nearest built-in type
    detail: str = ""  # its own message
    in_student_code: bool = True
    mishap: Mishap | None = None  # what the code lacked here, and may have had on the student's machine
    missing: str = ""  # the module or the file, if that is what it lacked
    stop_reason: str = ""  # why the process was ended, as the end of a sentence
    function: str = ""  # the student's, which holds the line that `message` quotes
    statement: str = ""  # the top-level one of a cell that raised it
    is_doubtful: bool = False  # something could not cross or was not allowed, so the answer may be right

    @classmethod
    def raised(cls, error: Any) -> "Failure":
        """From the student process's account of an exception, which is not trusted to be short."""
        kind, builtin, detail, line, missing, function = (
            str(error[key])[:210] for key in ("type", "builtin", "message", "line", "missing", "function")
        )
        mishap = Mishap(error["mishap"]) if error["mishap"] else None
        place = f" on line {int(error['number'])}, `{line}`" if line else ""
        told = _NO_KEYBOARD if mishap is Mishap.KEYBOARD else detail
        message = f"{kind}{place}: {told}" if told else f"{kind}{place}."
        failure = cls(Verdict.ERROR, message, kind, builtin, detail, bool(line), mishap, missing)
        return replace(
            failure, function=function, statement=str(error.get("statement", ""))[:_LONGEST_STATEMENT]
        )

    @classmethod
    def of_test(
        cls, kind: str, is_check: bool, detail: str, line: str, mishap: Mishap | None, missing: str
    ) -> "Failure":
        """An exception of the test's own. `line` is its statement, if the student can see that."""
        if kind == "Failed" and detail.startswith("DID NOT RAISE"):
            return cls(Verdict.FAILED, f"Nothing was raised, but the test expected an exception: {detail}")
        if is_check or kind == "Failed":  # the second is pytest's
            return cls(
                Verdict.FAILED, detail or (f"This check failed: `{line}`" if line else "A check failed.")
            )
        message = f"The test stopped with {kind}{f' in `{line}`' if line else ''}"
        message += f": {detail[:200]}" if detail else "."
        if mishap is Mishap.FILE:  # one that the answer was to write
            mishap = None
        return cls(Verdict.ERROR, message, kind, "", detail[:200], False, mishap, missing)

    @classmethod
    def reported(cls, complaint: str) -> "Failure":
        """By a test, on standard error. The rest of a traceback could show its hidden lines."""
        last_line = complaint.splitlines()[-1].strip().removeprefix("AssertionError").removeprefix(": ")
        return cls(Verdict.FAILED, last_line[:200] or "A check failed.")

    @classmethod
    def stopped(cls, stop: Stopped, subject: str) -> "Failure":
        verdict = Verdict.TIMEOUT if stop.timeout else Verdict.ERROR
        return cls(verdict, f"{subject} {stop.reason}.", stop_reason=stop.reason)

    def placed(self) -> "Failure":
        """With the function named in the message."""
        return (
            replace(self, message=f"`{self.function}` raised {self.message}", function="")
            if self.function
            else self
        )


def sounds_like_failure(complaint: str) -> bool:
    return _SOUNDS_LIKE_FAILURE.search(complaint) is not None
