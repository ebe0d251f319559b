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
from .chance import chance_if_fair, estimate, likely_range
from .choices import choice
from .comparing import array, equal, function, number
from .models import model
from .notebook import Call, Cost, call, calls, cost, defined, following, watch
from .plots import plot
from .running import credit, review, test
from .showing import show
from .tables import series, table

__all__ = [
    "Answer",
    "Call",
    "Cost",
    "array",
    "call",
    "calls",
    "chance_if_fair",
    "choice",
    "cost",
    "credit",
    "defined",
    "equal",
    "estimate",
    "following",
    "function",
    "likely_range",
    "model",
    "number",
    "plot",
    "review",
    "series",
    "show",
    "table",
    "test",
    "watch",
]
