"""Assignments that exist only to be timed. The poker course has the others."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from autograder.files import write_atomically


class Task(NamedTuple):
    right: str
    slip: tuple[str, str]  # the replacement that makes it wrong
    visible: str
    hidden: str


def _adding(n: int) -> Task:
    tests = (f"assert add{n}({x}) == {n + x}, 'Add.'" for x in (0, 5))
    return Task(f"def add{n}(x):\n    return x + {n}", ("x +", "x + 1 +"), *tests)


_ADDING = {f"add{n}": _adding(n) for n in range(10)}

_SALES = """\
import numpy as np
import pandas as pd

rng = np.random.default_rng(1)
sales = pd.DataFrame({"shop": rng.choice(list("ABCDE"), 2000), "month": rng.integers(1, 13, 2000)})
sales["units"], sales["price"] = rng.integers(1, 20, 2000), rng.uniform(1, 50, 2000).round(2)"""

_MANY_SALES = """\
import io

import numpy as np
import pandas as pd

prices = pd.DataFrame(np.random.default_rng(1).uniform(1, 50, (100_000, 5)))
prices = pd.read_csv(io.StringIO(prices.to_csv()))"""

_TILL = """\
class Till:
    def __init__(self):
        self.entries = []

    def ring_up(self, amount):
        if amount <= 0:
            raise ValueError("an amount must be above 0")
        self.entries.append(amount)

    def total(self):
        return sum(self.entries)

    def __len__(self):
        return len(self.entries)"""

_TILL_TEST = """\
till = Till()
for amount in range(1, 51):
    till.ring_up(amount)
    assert len(till) == amount and till.total() == amount * (amount + 1) // 2, 'Keep every amount.'
try:
    till.ring_up(0)
except ValueError:
    pass
assert len(till) == 50, 'Refuse 0.'"""

_TABLES = {
    "with_revenue": Task(
        "def with_revenue(table):\n    return table.assign(revenue=table.units * table.price)",
        ("*", "+"),
        "assert 'revenue' in with_revenue(sales.head()), 'Add a column.'",
        "assert np.allclose(with_revenue(sales).revenue, sales.units * sales.price), 'Multiply.'",
    ),
    "by_shop": Task(
        "by_shop = sales.groupby('shop').units.sum()",
        ("sum", "mean"),
        "assert isinstance(by_shop, pd.Series), 'Give a Series.'",
        "for shop in 'ABCDE':\n    assert by_shop[shop] == sales.units[sales.shop == shop].sum(), 'Add up.'",
    ),
    "monthly": Task(
        "def monthly(table):\n    return table.pivot_table('units', 'month', 'shop', 'sum')",
        ("'sum'", "'max'"),
        "assert monthly(sales).shape == (12, 5), 'A row for each month.'",
        "assert monthly(sales[sales.price > 25]).sum().sum() == sales.units[sales.price > 25].sum(), 'Add.'",
    ),
    "till": Task(_TILL, ("<= 0", "< 0"), "assert Till().total() == 0, 'Start empty.'", _TILL_TEST),
    "running": Task(
        "def running(sums):\n    total = 0\n    for one in sums:\n        total += one\n        yield total",
        ("+=", "="),
        "assert next(running([4])) == 4, 'Yield the totals.'",
        "assert list(running(range(30))) == list(np.cumsum(range(30))), 'Keep adding.'",
    ),
}

_SHORT_ANSWERS = {
    "mean_price": Task(
        "mean_price = sales.price.dropna().mean()",
        ("mean()", "median()"),
        "assert 1 < mean_price < 50, 'Give a price.'",
        "assert np.isclose(mean_price, np.mean(sales.price.to_numpy())), 'Take the mean.'",
    ),
    "large_sales": Task(
        "large_sales = sales[sales.units >= 15].sort_values('price')",
        (">=", ">"),
        "assert list(large_sales) == list(sales), 'Keep the columns.'",
        "assert list(large_sales.price) == sorted(sales.query('units > 14').price), 'Filter, and sort.'",
    ),
    "busiest_month": Task(
        "busiest_month = sales.month.value_counts().idxmax()",
        ("idxmax", "idxmin"),
        "assert busiest_month in range(1, 13), 'Give a month.'",
        "assert (sales.month == busiest_month).sum() == np.bincount(sales.month).max(), 'Count the sales.'",
    ),
    "price_range": Task(
        "def price_range(table):\n    return table.price.max() - table.price.min()",
        (" - ", " + "),
        "assert price_range(sales.head(1)) == 0, 'One sale has no range.'",
        "assert price_range(sales) == np.ptp(sales.price.to_numpy()), 'Subtract the least from the most.'",
    ),
    "best_chart": Task(
        "best_chart = 'b'",
        ("'b'", "'c'"),
        "assert best_chart in ('a', 'b', 'c'), 'Give a letter.'",
        "assert best_chart == 'b', 'Think of what the bars would show.'",
    ),
}

# Each has its setup cell, and its questions by id.
MADE_UP = {
    "trivial": ("", _ADDING),
    "tables": (_SALES, _TABLES),
    "slow_setup": (_MANY_SALES, _ADDING),
}


def write_work(root: Path, assignment: str) -> None:
    """Its source, and an answer bank."""
    setup, tasks = MADE_UP[assignment]
    cells = [_cell("setup", setup, locked=True)] if setup else []
    for key, task in tasks.items():
        test = f"{task.visible}\n### BEGIN HIDDEN TESTS\n{task.hidden}\n### END HIDDEN TESTS"
        cells += [answer_cell(key, task.right), checking_cell(f"test_{key}", test)]
        bank = f"# %% right: as asked\n{task.right}\n# %% wrong: a slip\n{task.right.replace(*task.slip)}\n"
        write_atomically(root / "answers" / assignment / f"{key}.py", bank)
    write_source(root, assignment, cells)


def write_shop_source(root: Path, assignment: str) -> Path:
    """Ten questions on a table, each with a visible test and a hidden one, and no bank. Returns its path."""
    cells = [_cell("setup", _SALES, locked=True)]
    for key, task in (_TABLES | _SHORT_ANSWERS).items():
        hidden = f"### BEGIN HIDDEN TESTS\n{task.hidden}\n### END HIDDEN TESTS"
        cells += [
            answer_cell(key, task.right),
            _cell(f"test_{key}_example", task.visible, grade=True, locked=True, points=0),
            checking_cell(f"test_{key}", hidden),
        ]
    write_source(root, assignment, cells)
    return root / "source" / assignment / f"{assignment}.ipynb"


def write_source(root: Path, assignment: str, cells: list[dict[str, Any]]) -> None:
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": kernel, "cells": cells}
    write_atomically(root / "source" / assignment / f"{assignment}.ipynb", json.dumps(notebook))


def answer_cell(grade_id: str, source: str) -> dict[str, Any]:
    return _cell(grade_id, source, solution=True)


def checking_cell(grade_id: str, source: str) -> dict[str, Any]:
    return _cell(grade_id, source, grade=True, locked=True, points=1)


def _cell(grade_id: str, source: str, **flags: Any) -> dict[str, Any]:
    marks = {"grade": False, "solution": False, "locked": False, "schema_version": 3, "grade_id": grade_id}
    empty: dict[str, Any] = {"cell_type": "code", "outputs": [], "execution_count": None}
    return empty | {"id": grade_id, "source": source, "metadata": {"nbgrader": marks | flags}}
