"""Series, rows in any order, missing values, and the absolute tolerance."""

import itertools
import math
import random
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from nbchecks import array, number, series, table
from tests.checks.support import Agreeable, each_awkward, failure, result, run, variable

MIXED = pd.DataFrame(
    {
        "number": [0.3, np.nan, 0.3, 0.0],
        "count": pd.array([1, None, 1, 4], dtype="Int64"),
        "kind": pd.Categorical(["a", None, "a", "b"]),
        "day": pd.to_datetime(["2024-01-01", None, "2024-01-01", "2024-01-02"]),
        "any": [[1, 0.3], "1", [1, 0.3], {"a": Decimal(1)}],
    }
)
TOTALS = pd.Series({"tea": 7919, "jam": 0.3, "oil": np.nan})
each_order = pytest.mark.parametrize("any_order", [False, True])


@each_order
def test_columns_match_by_name_in_any_order_and_of_any_dtype(any_order):
    got = MIXED.astype({"count": float, "kind": object, "day": "datetime64[ns]"}).iloc[:, ::-1]
    got["number"] = [0.1 + 0.2, None, 0.3, -0.0]
    assert table(variable(got), MIXED, any_order=any_order) is None
    table(variable(MIXED), {name: got[name].to_numpy() for name in got}, any_order=any_order)


@each_order
def test_all_missing_values_equal_each_other_and_nothing_else(any_order):
    missing = [None, math.nan, pd.NA, pd.NaT, np.datetime64("NaT", "s"), np.float32("nan")]

    def check(got, expected):
        table(
            variable(pd.DataFrame({"a": pd.Series([got], dtype=object)})),
            {"a": [expected]},
            any_order=any_order,
        )

    for got, expected in itertools.product(missing, missing):
        check(got, expected)
    for gap, value in itertools.product(missing, [0, "", "nan", False, math.inf]):
        failure(check, gap, value)
        failure(check, value, gap)


def test_rows_in_any_order_count_as_often_as_they_come():
    assert table(variable(MIXED[::-1]), MIXED, any_order=True) is None
    failure(table, variable(MIXED[::-1]), MIXED)
    failure(table, variable(MIXED.iloc[[0, 1, 3, 3]]), MIXED, any_order=True)
    failure(table, variable(MIXED.assign(day=MIXED.day[::-1].values)), MIXED, any_order=True)
    table(variable(MIXED[:0]), MIXED[:0], any_order=True)


def test_a_stray_row_is_shown_and_the_right_one_is_not():
    got = pd.DataFrame({"a": [1, 2], "b": ["x", "y"]})
    message = failure(table, variable(got), {"a": [7919, 1], "b": ["y", "x"]}, any_order=True)
    assert message.endswith("in which row 2 is {'a': 2, 'b': 'y'}. That is not right.")


def test_rows_within_a_tolerance_are_paired_if_any_pairing_works():
    draw = random.Random(1)
    verdicts = set()
    for _ in range(300):
        got, wanted = (np.array([[draw.randrange(4), draw.randrange(4)] for _ in range(4)]) for _ in "ab")
        can_pair = any((abs(got - order) <= 1).all() for order in itertools.permutations(wanted))
        arguments = variable(pd.DataFrame(got)), pd.DataFrame(wanted)
        if can_pair:
            table(*arguments, absolute=1, any_order=True)
        else:
            failure(table, *arguments, absolute=1, any_order=True)
        verdicts.add(can_pair)
    assert verdicts == {True, False}


def test_a_large_table_is_compared_in_any_order():
    rng = np.random.default_rng(0)
    expected = pd.DataFrame({"a": rng.random(100_000), "b": rng.choice(["x", "y"], 100_000)})
    got = expected.sample(frac=1, random_state=0).round(4)
    assert table(variable(got), expected, absolute=1e-4, any_order=True) is None


@each_awkward()
def test_an_awkward_value_is_no_series_and_no_cell(value):
    failure(series, variable(value), [7, 7])
    cells = np.empty(1, dtype=object)
    cells[0] = value
    failure(series, variable(pd.Series(cells, dtype=object)), [7], any_order=True)


def test_a_cell_that_equals_everything_matches_no_row():
    failure(series, variable(pd.Series([Agreeable()])), [""], any_order=True)


@each_order
@pytest.mark.parametrize("expected", [TOTALS, TOTALS.to_dict(), [7919, 0.1 + 0.2, None]])
def test_a_series_is_compared_with_a_series_a_mapping_or_values(expected, any_order):
    assert series(variable(TOTALS.rename("other")), expected, any_order=any_order) is None
    for wrong in (TOTALS.replace(7919, 1), TOTALS[1:], TOTALS.fillna(0).replace(7919, 1)):
        assert "7919" not in failure(series, variable(wrong), expected, any_order=any_order)


def test_labels_go_with_their_values():
    assert series(variable(TOTALS[::-1]), TOTALS, any_order=True) is None
    assert failure(series, result(TOTALS[::-1]), TOTALS).endswith(
        "the right values in another order, in which the label of row 1 is 'oil', expected 'tea'."
    )
    swapped = TOTALS.set_axis(["jam", "tea", "oil"])
    assert "the value for 'jam' is 7919.0. That" in failure(series, variable(swapped), TOTALS, any_order=True)
    renamed = variable(TOTALS.rename({"jam": "ham"}))
    assert failure(series, renamed, TOTALS, any_order=True).endswith("a label is 'ham'. That is not right.")
    failure(series, variable(pd.Series({1: 5})), {2: 5}, absolute=3)


@each_order
def test_labels_may_be_pairs_periods_or_intervals(any_order):
    for labels in ([("a", 1), ("b", np.nan)], pd.period_range("2024", periods=2), pd.interval_range(0, 2)):
        got = pd.Series([5, 6], pd.Index(labels))
        assert series(variable(got), dict(zip(labels, [5, 6], strict=True)), any_order=any_order) is None
        failure(series, variable(got), dict(zip(labels, [6, 5], strict=True)), any_order=any_order)


def test_a_series_names_its_mistakes():
    mistakes = {(1, 2): "Counted.", lambda got: len(got) == 1: "One."}
    assert failure(series, variable(pd.Series([1, 2])), [3, 4], mistakes=mistakes).endswith(" Counted.")
    assert failure(series, variable(pd.Series([1])), [3, 4], mistakes=mistakes).endswith("more values. One.")
    assert "single brackets" in failure(series, variable(TOTALS.to_frame()), TOTALS)


@pytest.mark.parametrize(
    ("check", "wrap"),
    [
        (number, float),
        (array, lambda n: np.array([n])),
        (series, lambda n: pd.Series([n])),
        (table, lambda n: pd.DataFrame([n])),
    ],
)
def test_meeting_either_tolerance_is_enough(check, wrap):
    assert check(variable(wrap(0.014)), wrap(0.01), absolute=0.005) is None
    check(variable(wrap(0.004)), wrap(0), absolute=0.005)
    check(variable(wrap(1009)), wrap(1000), within=0.01, absolute=0.005)
    failure(check, variable(wrap(0.016)), wrap(0.01), within=0.01, absolute=0.005)


def test_a_function_and_a_mistake_take_the_absolute_tolerance():
    source = "nbchecks.function('f', [(1,), (2,)], lambda n: [n / 3], absolute=0.005)"
    run(source, f=lambda n: [round(n / 3, 2)])
    assert failure(run, source, f=lambda n: [round(n / 3, 1)]).startswith("f(1) returned [0.3], expected")
    assert failure(number, variable(0.33), 5, mistakes={1 / 3: "Third."}, absolute=0.005).endswith("Third.")


def test_an_author_who_passes_the_value_is_told_to_pass_its_name():
    with pytest.raises(TypeError, match="name in quotes"):
        series(TOTALS, TOTALS)


@each_order
@pytest.mark.parametrize("exact", [0.375, 0.125, 12.625, 1234.565])
def test_a_number_rounded_from_half_way_is_within_half_a_place(exact, any_order):
    rounded = round(exact, 2)
    number(variable(rounded), exact, absolute=0.005)
    series(variable(pd.Series([rounded])), [exact], absolute=0.005, any_order=any_order)
    assert failure(number, variable(exact + 0.00501), exact, absolute=0.005)


def test_in_any_order_a_groups_value_stays_with_its_label():
    expected = pd.DataFrame({"group": ["A", "B"], "sum": [3, 7]}).set_index("group")
    for right in (expected[::-1], expected.reset_index(), expected.rename_axis(None)):
        table(variable(right), expected, any_order=True)
    for wrong in (expected.assign(sum=[7, 3]), expected.reset_index(drop=True)):
        assert "not right" in failure(table, variable(wrong), expected, any_order=True)
