"""NumPy, pandas, figures and fitted models. The answers are model-written."""

from tests.kinds import read_kinds

KINDS = read_kinds(r"""
kind     numpy_array
setup    import matplotlib.pyplot as plt
         import numpy as np
         import pandas as pd
         import pytest
right    def standardise(table): return (table - table.mean(axis=0)) / table.std(axis=0)
right    def standardise(table): return np.column_stack([(c - c.mean()) / c.std() for c in table.T])
right    def standardise(table): return pd.DataFrame(table).apply(lambda c: (c - c.mean()) / c.std(ddof=0))
slip     mean(axis=0) => mean()
visible  assert standardise(np.array([[1.0, 10], [3, 30]])).shape == (2, 2)
hidden   np.testing.assert_allclose(standardise(np.array([[1.0, 10], [3, 30]])), [[-1, -1], [1, 1]])

kind     banned_library_function
right    def middle(values): return np.sort(values)[[(len(values) - 1) // 2, len(values) // 2]].mean()
right    from statistics import median as middle
right    def middle(values): return float(np.percentile(values, 50))
wrong    def middle(values): return np.median(values)
hidden   from unittest import mock
         with mock.patch("numpy.median", side_effect=AssertionError("Do not use np.median")):
             assert middle(np.array([9, 1, 4, 2])) == 3

kind     random_setup_data
setup    heights = np.random.normal(170, 10, size=200)
         weights = np.random.default_rng().normal(70, 8, size=200)
right    bmi = weights / (heights / 100) ** 2
right    bmi = [10_000 * w / h / h for w, h in zip(weights, heights)]
right    bmi = pd.DataFrame({"w": weights, "h": heights}).eval("w / (h / 100) ** 2")
slip     (heights / 100) => heights
visible  assert len(bmi) == len(heights)
hidden   assert np.allclose(bmi, weights / (heights / 100) ** 2)

kind     generator_passed_in
right    def bootstrap(values, n, rng): return np.array([rng.choice(values, 4).mean() for _ in range(n)])
right    def bootstrap(values, n, rng): return values[rng.integers(4, size=(n, 4))].mean(axis=1)
right    def bootstrap(values, n, rng): return list(rng.multinomial(4, [0.25] * 4, n) @ values / 4)
slip     values, 4 => values, 4, replace=False
hidden   sample = np.array([1.0, 2, 3, 10])
         means = bootstrap(sample, 500, np.random.default_rng(0))
         assert np.array_equal(means, bootstrap(sample, 500, np.random.default_rng(0)))
         assert np.std(means) == pytest.approx(sample.std() / 2, rel=0.2)

kind     pandas_unique
setup    sales = pd.DataFrame({
             "day": pd.to_datetime(["2024-01-05", "2024-01-20", "2024-02-03", "2024-02-10", "2024-03-01"]),
             "region": ["north", "south", "north", "north", "south"],
             "item": ["tea", "tea", "jam", "tea", "jam"],
             "amount": [10, 20, 30, 40, 55],
         })
right    def regions(table): return table.region.unique()
right    def regions(table): return table.groupby("region").groups.keys()
right    def regions(table): return table["region"].astype("category").cat.categories
slip     .unique() => .values
visible  assert sorted(regions(sales)) == ["north", "south"]
hidden   assert len(regions(sales.head(1))) == 1

kind     pandas_groupby
right    by_region = sales.groupby("region")["amount"].sum()
right    by_region = sales.pivot_table(index="region", values="amount", aggfunc="sum").amount
right    by_region = pd.Series({r: sales.amount[sales.region == r].sum() for r in ("north", "south")})
slip     sum => mean
visible  assert isinstance(by_region, pd.Series)
hidden   pd.testing.assert_series_equal(by_region, pd.Series({"north": 80, "south": 75}), check_names=False)

kind     pandas_periods
right    def monthly(table): return table.groupby(table.day.dt.to_period("M")).amount.sum()
right    def monthly(table): return table.set_index("day").amount.resample("MS").sum().to_period("M")
right    def monthly(table):
             months = pd.period_range(table.day.min(), table.day.max(), freq="M")
             return pd.Series([table.amount[table.day.dt.month == m.month].sum() for m in months], months)
slip     "M" => "W"
visible  assert isinstance(monthly(sales).index, pd.PeriodIndex)
hidden   assert monthly(sales)[pd.Period("2024-02")] == 70
         assert monthly(sales).index.freqstr == "M" and monthly(sales).tolist() == [30, 70, 55]

kind     pandas_pivot
right    wide = sales.pivot_table(index="region", columns="item", values="amount", aggfunc="sum")
right    wide = sales.groupby(["region", "item"]).amount.sum().unstack()
right    wide = pd.crosstab(sales.region, sales["item"], sales.amount.astype("Int64"), aggfunc="sum")
slip     "sum" => "mean"
visible  assert wide.shape == (2, 2) and wide.columns.name == "item"
hidden   expected_wide = pd.DataFrame({"jam": [30, 55], "tea": [50, 20]}, index=["north", "south"])
         pd.testing.assert_frame_equal(wide, expected_wide, check_names=False, check_dtype=False)

kind     pandas_cut
right    def age_bands(ages): return pd.cut(ages, [0, 18, 65, 120], right=False)
right    def age_bands(ages): return pd.cut(ages, pd.IntervalIndex.from_breaks([0, 18, 65, 120], "left"))
right    def age_bands(ages):
             bands = pd.IntervalIndex.from_tuples([(0, 18), (18, 65), (65, 120)], closed="left")
             return pd.Series(pd.Categorical.from_codes(np.digitize(ages, [18, 65]), bands, ordered=True))
slip     right=False => right=True
visible  banded = age_bands(pd.Series([5, 18, 40, 65]))
         assert banded.dtype == "category" and banded.cat.ordered
hidden   assert banded[1] == pd.Interval(18, 65, closed="left")
         assert banded.value_counts(sort=False).tolist() == [1, 2, 1]

kind     cleans_a_setup_table
setup    survey = pd.DataFrame({"name": [" Ada", "Alan ", "Grace"], "age": [36, None, 85]})
right    survey.dropna(inplace=True)
         survey["name"] = survey["name"].str.strip()
right    survey = survey[survey.age.notna()].assign(name=lambda table: table.name.map(str.strip))
right    for label in list(survey.index):
             survey.loc[label, "name"] = survey.loc[label, "name"].strip()
             if pd.isna(survey.at[label, "age"]): survey.drop(label, inplace=True)
slip     inplace=True => inplace=False
visible  assert not survey.isna().any().any()
hidden   assert survey["name"].tolist() == ["Ada", "Grace"] and survey.age.mean() == 60.5

kind     returned_axes
right    def plot_totals(totals):
             _, ax = plt.subplots()
             ax.bar(totals.index, totals.values)
             ax.set_ylabel("Amount")
             return ax
right    def plot_totals(totals): return totals.plot.bar(ylabel="Amount", ax=plt.figure().gca())
right    from matplotlib.figure import Figure
         def plot_totals(totals):
             ax = Figure().add_subplot(ylabel="Amount")
             for name, total in totals.items(): ax.bar(name, total)
             return ax
slip     ax.bar( => ax.barh(
visible  bars = plot_totals(pd.Series({"tea": 3, "jam": 5}))
         assert isinstance(bars, plt.Axes) and bars.get_ylabel() == "Amount"
hidden   assert [bar.get_height() for bar in bars.patches] == [3, 5]
         assert [label.get_text() for label in bars.get_xticklabels()] == ["tea", "jam"]

kind     axes_passed_in
right    def draw_squares(ax, xs):
             ax.plot(xs, xs**2)
             ax.set_title("Squares")
right    def draw_squares(ax, xs): return pd.Series(xs * xs, index=xs).plot(ax=ax, title="Squares")
right    def draw_squares(ax, xs):
             plt.sca(ax)
             plt.plot(list(xs), [x * x for x in xs], "o-")
             plt.title("Squares")
slip     xs, xs**2 => xs**2
visible  figure, axes = plt.subplots()
         draw_squares(axes, np.array([1, 2, 3]))
         assert axes.get_title() == "Squares" and len(axes.lines) == 1
hidden   np.testing.assert_array_equal(axes.lines[0].get_xydata(), [[1, 1], [2, 4], [3, 9]])
         plt.close(figure)

kind     current_axes
right    def show_spread(values):
             plt.hist(values, bins=4)
             plt.xlabel("Value")
right    def show_spread(values): pd.Series(values).plot.hist(bins=4).set_xlabel("Value")
right    def show_spread(values):
             _, ax = plt.subplots(subplot_kw={"xlabel": "Value"})
             counts, edges = np.histogram(values, 4)
             ax.bar(edges[:-1], counts, align="edge")
slip     bins=4 => bins=10
hidden   plt.figure()
         show_spread([0, 1, 1, 2, 4])
         assert plt.gca().get_xlabel() == "Value"
         assert [bar.get_height() for bar in plt.gca().patches] == [1, 2, 1, 1]
         plt.close("all")

kind     model_with_fit_and_predict
right    class LineModel:
             def fit(self, x, y):
                 self.slope_, self.intercept_ = np.polyfit(x, y, 1)
                 return self
             def predict(self, x): return self.slope_ * x + self.intercept_
right    import statistics
         class LineModel:
             def fit(self, x, y):
                 self._line = statistics.linear_regression(x.tolist(), y.tolist())
                 return self
             slope_ = property(lambda self: self._line.slope)
             def predict(self, x): return [self._line.intercept + self.slope_ * value for value in x]
right    class LineModel:
             def fit(self, x, y):
                 self.weights = np.linalg.lstsq(np.vander(x, 2), y, rcond=None)[0]
                 self.slope_ = self.weights[0]
                 return self
             def predict(self, x): return pd.Series(np.vander(x, 2) @ self.weights)
slip     self.slope_, self.intercept_ => self.intercept_, self.slope_
visible  model = LineModel()
         assert not hasattr(model, "slope_")
         assert model.fit(np.arange(5.0), 3 * np.arange(5.0) + 1) is model
hidden   assert model.slope_ == pytest.approx(3)
         np.testing.assert_allclose(model.predict(np.array([10.0, -1])), [31, -2])

kind     library_model
setup    times = np.linspace(0, 2, 9)
         drops = 20 - 4.9 * times**2
right    fall = np.polynomial.Polynomial.fit(times, drops, 2)
right    fall = np.poly1d(np.polyfit(times, drops, 2))
right    fall = np.polynomial.Chebyshev.fit(times, drops, deg=2).convert(kind=np.polynomial.Polynomial)
slip     drops, 2 => drops, 1
visible  assert fall(times).shape == times.shape
hidden   assert np.allclose(fall(times), drops) and fall.deriv()(1) == pytest.approx(-9.8)
""")
