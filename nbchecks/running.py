"""Running a test, and saying how it went."""

import builtins
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .answers import add_note
from .notebook import defined, grader


@dataclass
class _Remarks:
    """What the running test has said about its score."""

    share: float = 0.0  # of its points that a failure keeps
    reason_for_review: str = ""


_remarks = _Remarks()


def test(
    *names: str, passed: str = "This check passes.", points: float | None = None
) -> Callable[[Callable[[], object]], None]:
    """Sees that `names` are defined, runs the function at once, and prints `passed`.

    A test that gives `credit` must state its cell's `points`, since nbgrader does not tell them.
    """

    def run(check: Callable[[], object]) -> None:
        __tracebackhide__ = True  # Jupyter then leaves this frame out
        global _remarks
        remarks = _remarks = _Remarks()
        try:
            for name in names:
                defined(name)
            check()
        except Exception as error:
            _make_readable(error, check)
            is_unanswered = type(error) is NotImplementedError
            if is_unanswered or not (points and remarks.share):
                raise
            grader().fail_with_credit(error, remarks.share, points)
        else:
            print(passed)
            if remarks.reason_for_review:
                grader().ask_for_review(remarks.reason_for_review)

    return run


test.__test__ = False  # type: ignore[attr-defined]  # pytest would collect it


def credit(share: float) -> None:
    """From here on, a failure of the running test keeps this share of its points, from 0 to 1."""
    if not 0 <= share <= 1:
        raise ValueError(f"The credit {share} is no share. Give a number from 0 to 1.")
    _remarks.share = float(share)


def review(reason: str) -> None:
    """If the running test passes, have a person look at the answer. Only staff read the `reason`."""
    _remarks.reason_for_review = reason


def _make_readable(error: Exception, check: Callable[[], object]) -> None:
    """Spare a student the traceback of a failed check, and explain a built-in that they have hidden."""
    if isinstance(error, TypeError) and "is not callable" in str(error):
        for advice in _hidden_built_ins(check.__globals__):
            add_note(error, advice)
    if not isinstance(error, AssertionError | NotImplementedError):
        return
    # In grading, an exception of the student's may be a proxy, whose `__traceback__` cannot be read.
    *_, (frame, _) = traceback.walk_tb(sys.exc_info()[2])
    is_check = _is_ours(frame.f_globals) or frame.f_code.co_filename == check.__code__.co_filename
    if is_check or type(error) is NotImplementedError:  # the second is an unanswered question's
        lines = [str(error) or "This check failed."]
        error._render_traceback_ = lambda: lines  # type: ignore[union-attr]  # all that Jupyter shows


def _hidden_built_ins(names: dict[str, Any]) -> Iterator[str]:
    for name in vars(builtins):
        if name[0] != "_" and not callable(dict.get(names, name, len)):
            yield f"Your variable `{name}` hides Python's own. Give yours another name, and run `del {name}`."


def _is_ours(names: Mapping[str, Any]) -> bool:
    return names.get("__name__", "").startswith(f"{__package__}.")
