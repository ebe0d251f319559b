"""Values as short text."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from nbchecks import show
from tests.checks.support import Agreeable, each_awkward


@pytest.mark.parametrize(
    "value", [None, True, 1.5, "a b", (1,), (), [], {}, set(), {1}, [1, (2, "x")], {"a": [1]}, Fraction(1, 3)]
)
def test_a_short_value_is_its_repr(value):
    assert show(value) == repr(value)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (np.int64(3), "3"),
        ([np.float64(0.5), np.str_("a")], "[0.5, 'a']"),
        (np.array(3), "array(3)"),
        (np.eye(2, dtype=int), "array([[1, 0], [0, 1]])"),
        (pd.Series([1, 2]), "a Series of [1, 2]"),
        (pd.DataFrame({"a": [1, 2]}), "a table with 2 rows and the columns ['a']"),
        (len, "a function"),
        (Agreeable(), "an object of type Agreeable"),
        pytest.param(10**5000, "a number of about 5000 digits", id="huge"),
    ],
)
def test_other_values_are_put_in_words(value, text):
    assert show(value) == text


@pytest.mark.parametrize("room", [20, 47, 120])
def test_items_are_left_out_whole_and_counted(room):
    items = list(range(1000, 1500))
    *kept, rest = show(items, room).strip("[]").split(", ")
    assert kept == [str(item) for item in items[: len(kept)]]
    assert rest == f"... {len(items) - len(kept)} more"


def test_long_text_is_cut_between_words():
    assert show("queen " * 100, 14) == "a text of 600 characters that starts 'queen queen'"
    assert show("q" * 600) == "a text of 600 characters"


@each_awkward()
def test_an_awkward_value_makes_one_short_line(value):
    for text in (show(value), show([value] * 1000), show({"key": value})):
        assert len(text) < 300
        assert "\n" not in text


def test_large_and_deep_values_stay_short():
    deep, loop = [], {}
    for _ in range(5000):
        deep = [deep]
    loop["self"] = loop
    assert all(len(show(value)) < 300 for value in (deep, loop, np.zeros((50, 50, 50)), ["word " * 99] * 99))


def test_a_tiny_fraction_is_not_called_large():
    assert show(Fraction(1, 10**50)) != show(10**50)


def test_a_value_whose_repr_crashes_is_shown():
    class Broken:
        def __repr__(self):
            raise ValueError

    assert show(Broken()) == "an object of type Broken"
