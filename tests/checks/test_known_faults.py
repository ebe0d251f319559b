"""What the toolkit should do and does not. Once one is mended, move its test beside the others."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from nbchecks import equal, estimate, number, show, table
from tests.checks.support import Agreeable, containing_itself, failure, result, run, variable

pytestmark = pytest.mark.xfail(strict=True, reason="a fault in nbchecks")


@pytest.mark.parametrize(
    ("got", "expected"), [(Agreeable(), None), (Agreeable(), {1}), (True, 1.0), (Decimal("sNaN"), 7)]
)
def test_equal_refuses(got, expected):
    failure(equal, variable(got), expected)


@pytest.mark.parametrize(
    ("got", "expected"),
    [(np.float64("nan"), np.float64("nan")), (np.inf, np.float64("inf")), (np.array(3), 3)],
)
def test_equal_accepts(got, expected):
    equal(variable(got), expected)


@pytest.mark.parametrize("column", [pd.array([None], dtype="Int64"), [pd.NaT]], ids=["NA", "NaT"])
def test_a_table_with_a_missing_value_equals_itself(column):
    got = pd.DataFrame({"a": column})
    table(variable(got), got)


def test_a_small_number_is_not_the_mistake_zero():
    assert "Zero" not in failure(number, variable(2e-6), 1e-5, mistakes={0: "Zero."}, within=1e-4)


def test_a_mistake_of_an_estimate_may_lie_above_one():
    failure(estimate, variable(50), 0.5, 100, mistakes={50: "A percentage."})


def test_none_inside_a_result_is_not_blamed_on_printing():
    assert "print" not in failure(result([None]).part("the first", None).fail)


def test_a_list_that_contains_itself_can_be_an_argument():
    run("nbchecks.call('f', x)", f=len, x=containing_itself())


def test_a_tiny_fraction_is_not_called_large():
    assert show(Fraction(1, 10**50)) != show(10**50)


def test_a_value_whose_repr_crashes_is_shown():
    class Broken:
        def __repr__(self):
            raise ValueError

    assert show(Broken()) == "an object of type Broken"
