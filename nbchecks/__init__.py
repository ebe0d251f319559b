"""Short tests for notebooks, whose failures read like a teaching assistant's remarks.

Keep this folder beside your notebook. You need not read it.

>>> count = 156
>>> @test("count")
... def _():
...     number("count", 624, mistakes={156: "The fifth card needs a suit too."})
Traceback (most recent call last):
AssertionError: `count` is 156. The fifth card needs a suit too.
"""

from .answers import Answer
from .chance import estimate, likely_range
from .comparing import array, equal, function, number, table
from .notebook import Call, call, defined, following, test, watch
from .showing import show

__all__ = [
    "Answer",
    "Call",
    "array",
    "call",
    "defined",
    "equal",
    "estimate",
    "following",
    "function",
    "likely_range",
    "number",
    "show",
    "table",
    "test",
    "watch",
]
