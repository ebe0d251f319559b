"""A stand-in for a notebook, and the awkward values that students' code can give."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import nbchecks


class Agreeable:
    """Equal to everything."""

    def __eq__(self, other):
        return True

    def __hash__(self):
        return 0


def containing_itself():
    items = [1]
    items.append(items)
    return items


NOT_NUMBERS = {
    "None": None,
    "NaN": math.nan,
    "inf": math.inf,
    "True": True,
    "NumPy True": np.True_,
    "huge int": 10**5000,
    "huge Fraction": Fraction(10**5000, 3),
    "signalling Decimal": Decimal("sNaN"),
    "complex": 1 + 0j,
    "text": "1",
    "list": [1],
    "ragged list": [[1], [1, 2]],
    "list in itself": containing_itself(),
    "array of one": np.array([1]),
    "array of two": np.array([1, 1]),
    "object array": np.array([None, "a"], dtype=object),
    "Series": pd.Series([1, 1]),
    "table": pd.DataFrame({"a": [1]}),
    "pd.NA": pd.NA,
    "pd.NaT": pd.NaT,
    "agreeable": Agreeable(),
    "function": len,
}


def each_awkward(*but):
    values = {name: value for name, value in NOT_NUMBERS.items() if name not in but}
    return pytest.mark.parametrize("value", values.values(), ids=values)


def variable(value):
    return nbchecks.Answer(value, lambda: "`x` is")


def result(value):
    return nbchecks.Answer(value, lambda: "f() returned", is_result=True)


def run(source, **names):
    """Run a cell in a notebook that has `names`, and return the names that it then has."""
    names |= {"nbchecks": nbchecks}
    exec(source, names)
    return names


def failure(check, *arguments, **keywords):
    with pytest.raises(AssertionError) as caught:
        check(*arguments, **keywords)
    return str(caught.value)
