"""The form of an answer: a number, an array or a table."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from tests.checks.support import containing_itself, each_awkward, failure, result, variable


def test_a_failure_says_what_came_what_was_expected_and_the_hint():
    assert failure(variable(3).fail) == "`x` is 3."
    assert failure(result(3).fail, "Why?", "4") == "f() returned 3, expected 4. Why?"
    assert str(variable([1, 2]).part("the last", 2)) == "`x` is [1, 2], in which the last is 2"


def test_a_hint_is_worked_out_only_on_failure():
    variable(3).require(True, lambda: pytest.fail("called"))
    assert failure(variable(3).require, False, lambda: "Why?") == "`x` is 3. Why?"


def test_only_a_call_that_gives_none_is_asked_about_printing():
    assert "print it instead of returning it" in failure(result(None).fail, "Another hint.")
    assert failure(variable(None).fail, "Another hint.") == "`x` is None. Another hint."


@pytest.mark.parametrize(
    "value",
    [3, 3.0, np.int8(3), np.float32(3), np.array(3), Decimal(3), Fraction(np.int64(6), np.int64(2))],
    ids=repr,
)
def test_any_kind_of_number_becomes_a_float(value):
    found = variable(value).as_number(between=(3, 3), whole=True)
    assert (found, type(found)) == (3, float)


@each_awkward()
def test_nothing_else_is_a_number(value):
    assert "expected one number" in failure(variable(value).as_number)


def test_a_number_can_be_bounded_and_whole():
    assert failure(variable(0).as_number, (1, 5000)) == "`x` is 0, expected a number from 1 to 5,000."
    assert "a whole number" in failure(variable(1_000_000.5).as_number, whole=True)
    variable(0.1 * 3 * 10).as_number(whole=True)


def test_commas_in_a_number_are_named():
    assert "not 12,500" in failure(variable((1, 500)).as_number)
    assert "not 12,500" not in failure(result((1, 500)).as_number)


@pytest.mark.parametrize("value", [[0, 1], (0, 1), range(2), pd.Series([0, 1]), [Fraction(0), Decimal(1)]])
def test_a_sequence_is_an_array_only_if_lists_will_do(value):
    assert variable(value).as_array((2,), lists=True).tolist() == [0, 1]
    assert "np.array" in failure(variable(value).as_array)


def test_an_array_is_a_copy_of_the_right_shape():
    value = np.zeros((2, 3))
    assert not np.shares_memory(variable(value).as_array((None, 3)), value)
    assert failure(variable(value).as_array, (None,)).endswith("the shape (any,). Its shape is (2, 3).")
    assert "shape" in failure(variable(value).as_array, (3, 2))
    assert "shape" in failure(variable(np.array(1)).as_array, (1,))


@pytest.mark.parametrize(
    "value", [None, 1, "12", {1}, ["1"], [1j], [None], [np.nan], [pd.NA], [10**400], containing_itself()]
)
def test_an_array_holds_only_numbers(value):
    assert "expected an array of numbers" in failure(variable(value).as_array, lists=True)


def test_ragged_rows_are_named():
    assert "differ in length" in failure(variable([[1], [1, 2]]).as_array, lists=True)


def test_a_table_has_each_column_once_and_its_rows():
    table = pd.DataFrame([[1, 2, 3]], columns=["a", "b", "b"])
    assert variable(table).as_table(["a"], rows=1) is table
    assert "one column named 'b'" in failure(variable(table).as_table, ["b"])
    assert "one column named 'A'" in failure(variable(table).as_table, ["A"])
    assert "expected 0 rows" in failure(variable(table).as_table, rows=0)


@each_awkward("table")
def test_nothing_else_is_a_table(value):
    assert "expected a pandas DataFrame" in failure(variable(value).as_table)


def test_none_inside_a_result_is_not_blamed_on_printing():
    assert "print" not in failure(result([None]).part("the first", None).fail)
