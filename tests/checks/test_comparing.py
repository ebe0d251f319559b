"""Checks of a value, and the mistakes that they name."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from nbchecks import array, equal, number, table
from tests.checks.support import Agreeable, each_awkward, failure, result, run, variable


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (2.0, 2),
        (np.int64(2), 2),
        (Fraction(1, 2), 0.5),
        (0.1 + 0.2, 0.3),
        (math.nan, math.nan),
        (math.inf, math.inf),
        (np.str_("a"), "a"),
        (np.True_, True),
        (None, None),
        ({1}, {1}),
        ([(np.int8(5), "H")], [(5, "H")]),
        ({"a": [1.0]}, {"a": [1]}),
        (np.array([1.0]), np.array([1])),
    ],
)
def test_equal_compares_by_value(got, expected):
    assert equal(variable(got), expected) is None


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        ((1,), [1]),
        ([1], (1,)),
        ([1], np.array([1])),
        ([1, 2], [1]),
        ([1], {1}),
        ({"a": 1, "b": 2}, {"a": 1}),
        ({"a": 2}, {"a": 1}),
        (10**20 + 1, 10**20),
        (-math.inf, math.inf),
        (np.array([1, 2]), None),
    ],
)
def test_equal_tells_kinds_and_values_apart(got, expected):
    failure(equal, variable(got), expected)


@each_awkward("signalling Decimal")  # see test_known_faults.py
@pytest.mark.parametrize("expected", [7, 7.5, "seven", [7], (7,), {"a": 7}, np.array([7])], ids=repr)
def test_an_awkward_value_equals_nothing(value, expected):
    failure(equal, variable(value), expected)
    failure(equal, variable([value]), [expected])


def test_a_call_is_told_the_right_value_and_a_variable_never():
    for check in (equal, number):
        assert failure(check, result(1), 624) == "f() returned 1, expected 624."
        assert failure(check, variable(1), 624) == "`x` is 1. That is not right."
    assert "624" not in failure(array, variable(np.array([1])), [624])
    assert "624" not in failure(table, variable(pd.DataFrame({"a": [1]})), {"a": [624]})


@pytest.mark.parametrize(
    ("got", "hint"), [(1, "One."), (3, "Few."), (200, "Many."), (100, "Hundred."), (0, "Other.")]
)
def test_the_first_mistake_that_fits_is_named(got, hint):
    mistakes = {1: "One.", (2, 3): "Few.", 100: "Hundred.", lambda n: 1 / n < 0.1: "Many."}
    assert failure(number, variable(got), 7, "Other.", mistakes) == f"`x` is {got}. {hint}"


def test_a_number_is_right_within_a_share_of_its_value():
    assert number(variable(1.00009e-9), 1e-9, within=1e-4) is None
    failure(number, variable(1.00011e-9), 1e-9, within=1e-4)
    failure(number, variable(10**9 + 1), 10**9)
    number(variable(0.1 + 0.2 - 0.3), 0)


def test_another_right_number_outranks_a_mistake():
    number(variable(40), 36, mistakes={40: "No."}, also=[40])


@each_awkward()
def test_an_awkward_value_is_no_number_array_or_table(value):
    failure(number, variable(value), 1)
    failure(array, variable(value), [7, 7], lists=True)
    failure(table, variable(value), {"a": [7]})


def test_an_array_is_checked_for_shape_and_then_value():
    assert array(result(np.array([0.1 + 0.2, 0])), [0.3, 0]) is None
    array(result(np.array([True, False])), [1, 0])
    array(result(np.array([Fraction(1, 2)])), [0.5])
    assert "shape" in failure(array, result(np.array([[1, 0]])), [1, 0])
    failure(array, result(np.array([np.inf, 0])), [1, 0])
    message = failure(array, result(np.array([0, 1])), [1, 0], mistakes={(0,): "Short.", (0, 1): "Swapped."})
    assert message == "f() returned array([0, 1]), expected [1, 0]. Swapped."


def test_a_table_is_compared_row_by_row_whatever_its_index():
    got = pd.DataFrame({"b": [0.1 + 0.2, np.nan], "a": ["x", "y"], "more": [0, 0]}, index=[9, 9])
    assert table(variable(got), {"a": ["x", "y"], "b": [0.3, math.nan]}) is None
    table(variable(got), got)
    message = failure(table, variable(got), {"a": ["y", "x"]}, mistakes={lambda t: len(t) == 2: "Sort it."})
    assert message.endswith("the right rows in another order, in which row 1 of 'a' is 'x'. Sort it.")


@each_awkward("signalling Decimal")  # see test_known_faults.py
def test_an_awkward_cell_is_wrong(value):
    cells = np.empty(1, dtype=object)
    cells[0] = value
    failure(table, variable(pd.DataFrame({"a": pd.Series(cells, dtype=object)})), {"a": [7]})


def check_square(f):
    mistakes = {lambda n: 1 // (n - 2): "Crashes.", lambda n: 2 * n: "Doubles."}
    run("nbchecks.function('f', [(2,), (3,), (4,)], lambda n: n * n, 'Other.', wrong)", f=f, wrong=mistakes)


def test_a_wrong_version_is_named_only_if_it_explains_every_case():
    check_square(lambda n: n**2)
    assert failure(check_square, lambda n: n + n) == "f(3) returned 6, expected 9. Doubles."
    assert failure(check_square, lambda n: min(n + n, 6)) == "f(3) returned 6, expected 9. Other."


def test_a_function_may_be_read_and_shown_in_the_tests_own_way():
    test = """nbchecks.function(
        'f', [(2,)], lambda n: [n, n], mistakes={lambda n: [n, 0]: 'Halves.'}, shown=lambda n: f'Twice {n}',
        errors={'by zero': 'No dividing.'}, read=lambda got: list(got.value))"""
    run(test, f=lambda n: (n, n))
    assert failure(run, test, f=lambda n: (n, 0)) == "Twice 2 returned (2, 0), expected [2, 2]. Halves."
    with pytest.raises(ZeroDivisionError) as caught:
        run(test, f=lambda n: n / 0)
    assert caught.value.__notes__ == ["That happened in Twice 2. No dividing."]


def test_a_function_cannot_change_the_cases():
    cases = [([1, 2],)]
    run("nbchecks.function('f', cases, lambda items: items[-1])", f=list.pop, cases=cases)
    assert cases == [([1, 2],)]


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


TABLE = pd.DataFrame({"a": range(237)})


@pytest.mark.parametrize(
    ("check", "got", "expected", "mistake"),
    [
        (table, pd.concat([TABLE, TABLE[:1]]), TABLE, lambda t: t.duplicated().any()),
        (table, TABLE[:5], TABLE, lambda t: len(t) == 5),
        (table, TABLE.rename(columns={"a": "b"})[:5], TABLE, lambda t: "b" in t),
        (array, np.arange(3), np.arange(237), (0, 1, 2)),
        (array, np.zeros((2, 2)), np.arange(237), lambda a: a.ndim == 2),
        (equal, [1], list(range(237)), lambda got: len(got) == 1),
    ],
)
def test_a_mistake_is_named_whatever_the_size_and_the_answer_is_not(check, got, expected, mistake):
    mistakes = {lambda got: got["nowhere"].nothing: "Crashes.", mistake: "That one."}
    message = failure(check, variable(got), expected, hint="Other.", mistakes=mistakes)
    assert message.endswith(" That one.") and "237" not in message


@pytest.mark.parametrize(("check", "expected"), [(number, 237), (array, [237]), (table, TABLE)])
def test_no_mistake_is_named_for_a_value_of_the_wrong_kind(check, expected):
    assert "Too few" not in failure(check, variable(True), expected, mistakes={lambda n: n < 9: "Too few."})


def test_a_wrong_size_gets_the_hint_and_only_a_call_is_told_the_right_size():
    assert failure(table, variable(TABLE[:5]), TABLE, "Keep all.").endswith("expected more rows. Keep all.")
    assert failure(table, variable(TABLE), TABLE[:5]).endswith("expected fewer rows.")
    assert failure(table, result(TABLE[:5]), TABLE).endswith("expected 237 rows.")
    message = failure(array, variable(np.zeros(1)), range(237), "Keep all.")
    assert message.endswith("expected another shape. Its shape is (1,). Keep all.")
    assert "expected the shape (237,)" in failure(array, result(np.zeros(1)), range(237))
    assert "expected the shape (2,)" in failure(array, variable(np.zeros((1, 2))), [0, 0])
