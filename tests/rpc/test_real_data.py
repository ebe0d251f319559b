"""Ordinary data-science tests on large tables run isolated and score rightly, within the default limits."""

from textwrap import dedent

import pytest

from autograder.rpc.values.limits import MAX_ITEMS
from autograder.sandbox.limits import Limits
from tests.checker.cases import Question, cells_of, right, wrong
from tests.support import given, grade, handout, make_course, submit

SETUP = """\
import datetime
import numpy as np
import pandas as pd
import nbchecks

n = np.arange({rows})
cities = np.array(["Oslo", "Lima", "Łódź", "Nairobi", None], object)
days = np.array([datetime.date(2024, 1, 1) + datetime.timedelta(day) for day in range(366)], object)
orders = pd.DataFrame({{
    "id": [f"order-{{number}}" for number in range(len(n))],
    "city": cities[n * n % 5],
    "status": pd.Categorical.from_codes(n % 3, ["open", "paid", "lost"]),
    "shop": n % 1000,
    "units": n % 9,
    "price": np.where(n % 11, n / 7, np.nan),
    "rating": pd.array(n % 5, "Int64"),
    "due": days[n % 366],
    "placed": pd.Timestamp("2024-01-01") + pd.to_timedelta(n, unit="s"),
    "sent": pd.Timestamp("2024-01-02", tz="Europe/Oslo") + pd.to_timedelta(n, unit="s"),
}})
shops = pd.DataFrame({{"shop": range(1000), "owner": [f"owner {{shop % 70}}" for shop in range(1000)]}})"""

QUESTIONS = {
    "variable": Question(
        "sold = orders[orders.units > 0]",
        "pd.testing.assert_frame_equal(sold, orders[orders.units > 0])",
        {
            "right": right("sold = orders.query('units != 0')"),
            "wrong": wrong("sold = orders[orders.units > 0].copy()\nsold.loc[90_001, 'id'] = 'order-0'"),
        },
    ),
    "argument": Question(
        "def units_in(table, city): return table.units[table.city == city].sum()",
        """
        for city in ("Oslo", "Lima", "Paris"):
            assert units_in(orders, city) == orders.units[orders.city == city].sum()
        """,
        {
            "right": right(
                "def units_in(table, city): return table.groupby('city').units.sum().get(city, 0)"
            ),
            "wrong": wrong("def units_in(table, city): return (table.city == city).sum()"),
        },
    ),
    "in_place": Question(
        "def tidy(table): table['city'] = table.city.fillna('unknown')",
        """
        mine = orders.copy()
        assert tidy(mine) is None
        pd.testing.assert_frame_equal(mine, orders.fillna({"city": "unknown"}))
        """,
        {
            "right": right("def tidy(table): table.loc[table.city.isna(), 'city'] = 'unknown'"),
            "wrong": wrong("def tidy(table): table.fillna({'city': 'unknown'})"),
        },
    ),
    "many_calls": Question(
        "priced = orders.dropna(subset='price')\ndef with_tax(price): return price * 1.25",
        """
        assert priced.price.notna().all()
        for price in priced.price[:2000]:
            assert with_tax(price) == price * 1.25
        """,
        {
            "right": right("priced = orders[orders.price >= 0]\ndef with_tax(price): return 5 * price / 4"),
            "wrong": wrong("priced = orders.dropna()\ndef with_tax(price): return price + 0.25"),
        },
    ),
    "changed_then_calls": Question(
        "book = orders.copy()\ndef restock(row): book.loc[row, 'units'] = 99\ndef half(x): return x / 2",
        """
        restock(5)
        assert all(half(x) == x / 2 for x in range(100))
        restock(90_000)
        assert list(book.index[book.units == 99]) == [5, 90_000]
        """,
        {
            "right": right(
                "book = orders.copy()\ndef restock(r): book.at[r, 'units'] = 99\nhalf = (0.5).__mul__"
            ),
            "wrong": wrong(
                "book = orders.copy()\ndef restock(r): book.at[5, 'units'] = 99\nhalf = (0.5).__mul__"
            ),
        },
    ),
    "extra_column": Question(
        "totals = orders.assign(total=orders.units * orders.price)",
        "pd.testing.assert_series_equal(totals['total'], orders.units * orders.price, check_names=False)",
        {
            "right": right("totals = orders.assign(note=orders.id + '!', total=orders.price * orders.units)"),
            "wrong": wrong("totals = orders.assign(total=orders.units + orders.price)"),
        },
    ),
    "groupby": Question(
        "by_order = orders.groupby(['city', 'id']).units.sum()",
        """
        expected = orders.groupby(['city', 'id']).units.sum()
        pd.testing.assert_series_equal(by_order, expected, check_index=False)
        assert by_order.index.names == ['city', 'id'] and by_order['Lima', 'order-1'] == 1
        """,
        {
            "right": right(
                "by_order = orders.dropna(subset='city').set_index(['city', 'id']).units.sort_index()"
            ),
            "wrong": wrong("by_order = orders.groupby(['city', 'id']).units.size()"),
        },
    ),
    "merge": Question(
        "def with_owners(table, shops): return table.merge(shops, on='shop', how='left')",
        "assert with_owners(orders, shops).equals(orders.merge(shops, on='shop', how='left'))",
        {
            "right": right(
                "def with_owners(table, shops): return table.join(shops.set_index('shop'), 'shop')"
            ),
            "wrong": wrong("def with_owners(table, shops): return table.merge(shops[1:], on='shop')"),
        },
    ),
    "changed_setup": Question(
        "log['month'] = log.placed.dt.month",
        "assert (log.month == orders.placed.dt.month).all() and log.id.equals(orders.id)",
        {
            "right": right("log = log.assign(month=log.placed.dt.month.astype(int))"),
            "wrong": wrong("log['month'] = log.placed.dt.day"),
        },
        setup="log = orders[['id', 'city', 'placed']].copy()",
    ),
    "global_data": Question(
        "def count_of(status): return int((orders.status == status).sum())",
        "assert len(orders) == len(n)\nassert count_of('paid') == (n % 3 == 1).sum()",
        {
            "right": right("def count_of(status): return orders.status.value_counts()[status]"),
            "wrong": wrong("def count_of(status): return len(orders)"),
        },
    ),
    "matrix": Question(
        "def centred(matrix): return matrix - matrix.mean(axis=0)",
        """
        matrix = np.random.default_rng(1).random((len(n), 10))
        np.testing.assert_allclose(centred(matrix), matrix - matrix.mean(axis=0), atol=1e-9)
        """,
        {
            "right": right("def centred(matrix): return (matrix.T - matrix.T.mean(axis=1)[:, None]).T"),
            "wrong": wrong("def centred(matrix): return matrix - matrix.mean()"),
        },
    ),
    "lists": Question(
        """
        ids = orders.id.tolist()
        units = orders.units.tolist()
        shop_of = dict(zip(orders.id, orders.shop))
        """,
        "assert ids == list(orders.id) and units == list(orders.units) and shop_of['order-1001'] == 1",
        {
            "right": right(
                "ids = list(orders.id)\nunits = list(n % 9)\nshop_of = orders.set_index('id').shop.to_dict()"
            ),
            "wrong": wrong("ids = sorted(orders.id)\nunits = list(n % 9)\nshop_of = {'order-1001': 1}"),
        },
    ),
    "list_of_times": Question(
        "times = orders.placed.tolist()",
        "assert len(times) == len(n) and times[-1] == orders.placed.max()",
        {"right": right("times = sorted(orders.placed)"), "wrong": wrong("times = list(orders.due)")},
    ),
    "nbchecks": Question(
        "cheap = orders[orders.units < 8]\nsquares = n**2",
        """
        nbchecks.table('cheap', orders.loc[orders.units < 8, ['id', 'shop']])
        nbchecks.array('squares', n * n)
        """,
        {
            "right": right("cheap = orders.drop(orders.index[orders.units == 8])\nsquares = np.square(n)"),
            "wrong": wrong("cheap = orders[orders.units < 8].assign(shop=1)\nsquares = n**2"),
        },
    ),
    "file": Question(
        "def save(table, path): table[['id', 'city', 'units']].to_csv(path, index=False)",
        """
        import os, tempfile
        path = os.path.join(tempfile.mkdtemp(), "orders.csv")
        save(orders, path)
        assert os.path.getsize(path) > 7_000_000
        assert pd.read_csv(path).units.equals(orders.units)
        """,
        {
            "right": right(
                "def save(table, path): table.to_csv(path, columns=['id', 'city', 'units', 'shop'])"
            ),
            "wrong": wrong("def save(table, path): table[['id', 'city', 'units']][::-1].to_csv(path)"),
        },
    ),
}
CHANGES_SETUP_DATA = {
    "argument": "def units_in(table, city):\n"
    "    table['is_there'] = table.city == city\n"
    "    return table.units[table.is_there].sum()"
}
TOO_LARGE = {  # given the most bytes that may cross
    "extra_column": "totals = orders.assign(total=orders.units * orders.price, note='x' * ({} // len(n)))",
    "matrix": "def centred(matrix): return np.zeros((len(matrix), 1 + {} // 8 // len(matrix)))",
}
# These need many rows to pass the limits that no setting lowers, such as that on the items in a frame.
FEW_COLUMNS = ["groupby", "changed_setup", "lists", "list_of_times", "nbchecks", "file"]
WHOLE_TABLES = [key for key in QUESTIONS if key not in FEW_COLUMNS]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "share", "keys"),
    [
        (400_000, 1, FEW_COLUMNS),
        (120_000, 0.3, WHOLE_TABLES),  # as near to the limits as 400,000 rows are to the defaults
        (1_000_000, 1, [*CHANGES_SETUP_DATA, *TOO_LARGE]),
    ],
)
def test_ordinary_tests_hold_on_large_tables(tmp_path, rows, share, keys):
    """`share` is of the default limits on time and memory."""
    assert 10 * rows > MAX_ITEMS, "A table of ten columns must be too large to cross item by item."
    names = ("seconds", "submission_seconds", "memory_mb")
    limits = {name: round(share * getattr(Limits(), name)) for name in names}
    settings = "".join(f"{name} = {value}\n" for name, value in limits.items())
    questions = {key: QUESTIONS[key] for key in keys}
    cells = [given("data", SETUP.format(rows=rows)), *cells_of(questions)]
    course = make_course(tmp_path, cells, f"separate_tests = true\n[limits]\n{settings}")
    most = Limits(**limits).value_bytes
    too_large = {key: source.format(most) for key, source in TOO_LARGE.items() if key in keys}
    if too_large:
        references = {key: dedent(question.reference) for key, question in questions.items()}
        submit(course, "quiz", "large", handout(course, "quiz", references | CHANGES_SETUP_DATA | too_large))
    for name in ("right", "wrong"):
        answers = {key: question.answers[name].source for key, question in questions.items()}
        submit(course, "quiz", name, handout(course, "quiz", answers))

    graded = grade(course, "quiz", "--jobs", "1")

    def lost(student):
        results = graded[student]["questions"]
        return {key: result["message"] for key, result in results.items() if not result["score"]}

    assert (lost("right"), graded["right"]["status"]) == ({}, "graded")
    assert (lost("wrong").keys(), graded["wrong"]["status"]) == (questions.keys(), "graded"), lost("wrong")
    assert not any("too large" in message or "time" in message for message in lost("wrong").values())
    if too_large:
        large = lost("large")
        assert (large.keys(), graded["large"]["status"]) == (too_large.keys(), "review"), large
        assert all("too large to check" in message for message in large.values()), large
