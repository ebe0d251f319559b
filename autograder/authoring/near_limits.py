"""Warning of tests in which the reference comes so near a limit that a right answer could pass it."""

from collections.abc import Iterator
from typing import NamedTuple

from autograder.model import Gauge, Plan
from autograder.sandbox.limits import MB


class _Wording(NamedTuple):
    use: str  # what the reference does, with a place for the amount
    advice: str
    unit: str = ""
    scale: int = 1  # of the readings, to one of that unit


_RAISE_MEMORY = "Raise `memory_mb` in course.toml"
_RAISE_SECONDS = "Raise `seconds` in course.toml."
_FIXED = "No setting raises that"
_WORDINGS = {
    Gauge.VALUE_BYTES: _Wording(
        "passes {} of data at once", f"{_RAISE_MEMORY}: the limit is a quarter of it.", " MB", MB
    ),
    Gauge.ITEMS: _Wording(
        "passes {} separate items at once",
        f"{_FIXED}, but arrays, tables and lists of one type do not count.",
    ),
    Gauge.TEXT: _Wording("passes {} characters of text at once", f"{_FIXED}, so pass less."),
    Gauge.COLUMNS: _Wording("passes a table of {} columns", f"{_FIXED}, so pass an array instead."),
    Gauge.ITERATIONS: _Wording("gives {} items from one iterator", f"{_FIXED}, so take fewer."),
    Gauge.NESTING: _Wording("calls back and forth {} deep", f"{_FIXED}, so use a smaller case."),
    Gauge.PROXIES: _Wording("gives {} objects of its own", f"{_FIXED}, so use a smaller case."),
    Gauge.CLASSES: _Wording("gives objects of {} classes", f"{_FIXED}, so use a smaller case."),
    Gauge.FILE_BYTES: _Wording("shares a file of {}", "Raise `file_mb` in course.toml.", " MB", MB),
    Gauge.GROWTH_BYTES: _Wording("makes the test's own memory grow by {}", f"{_RAISE_MEMORY}.", " MB", MB),
    Gauge.CHECKER_SECONDS: _Wording("makes the test itself compute for {}", _RAISE_SECONDS, " s"),
    Gauge.ANSWER_SECONDS: _Wording("runs for {}", _RAISE_SECONDS, " s"),
}


def near_limits(plan: Plan) -> Iterator[str]:
    """Give a sentence for each limit that the reference came within a factor of four of, in a tried plan."""
    for cell in plan.cells:
        # A test may have run more than once, and its readings are sorted, so the highest of each stays.
        readings = {gauge: (used, limit) for gauge, used, limit in cell.profile.near_limits}
        for gauge, (used, limit) in readings.items():
            wording = _WORDINGS[gauge]
            use = wording.use.format(_amount(used, wording))
            yield (
                f"In {cell.grade_id}, the reference {use}, and the limit is {_amount(limit, wording)}. "
                f"A right answer may need more. {wording.advice}"
            )


def _amount(reading: float, wording: _Wording) -> str:
    number = f"{reading / wording.scale:,.1f}".removesuffix(".0")
    return number + wording.unit
