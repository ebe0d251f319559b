"""Ways to draw the same picture, and ways to draw another. They are model-written.

Each style is one line of code that leaves its plot in `p`. `SETUP` gives it the data, and `new` a fresh Axes.
"""

from typing import NamedTuple

SETUP = """
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import nbchecks

rng = np.random.default_rng(5)
df = pd.DataFrame({"a": rng.normal(50, 9, 60).round(1), "b": rng.gamma(4, 2, 60), "g": list("uvw") * 20})
df["die"] = rng.integers(1, 7, 60)
df.loc[7, "b"] = np.nan
means = df.groupby("g").a.mean()
years = pd.Series([3.0, 8, 4, 9], [2019, 2020, 2021, 2022])
months = pd.Series(rng.random(12), "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split())
dated = pd.Series(rng.random(8), pd.date_range("2024-01-31", periods=8, freq="ME"))
daily = pd.Series(rng.random(9), pd.date_range("2024-03-01", periods=9, tz="Asia/Tokyo"))
long = pd.DataFrame({"t": [1, 2, 3, 4] * 2, "v": [5, 1, 7, 2, 3, 9, 4, 6], "g": list("uuuuvvvv")})
wide = long.pivot(index="t", columns="g", values="v")
def new():
    return plt.subplots()[1]
"""


class Picture(NamedTuple):
    """The arguments of a check after its subject, and the styles that must pass it and fail it."""

    arguments: str
    right: str
    wrong: str

    def styles(self, verdict):
        return [line.strip() for line in getattr(self, verdict).strip().splitlines()]


PICTURES = {
    "scatter": Picture(
        "'scatter', df.a, df.b",
        """
        p, ax = plt.subplots(); ax.scatter(df.a, df.b)
        p = sns.scatterplot(df, x="a", y="b", hue="g", ax=new())
        new(); p = plt.plot(df.a, df.b, "o")
        p = sns.lmplot(df, x="a", y="b", hue="g", ci=None)
        p = df.sort_values("b").plot.scatter("a", "b", c="die", colormap="viridis")
        p = sns.relplot(df, x="a", y="b", col="g")
        p = sns.jointplot(df, x="a", y="b")
        p = sns.regplot(df, x="a", y="b", order=2, n_boot=5, ax=new()); p.axhline(3)
        p = df.plot(x="a", y="b", style=".", logy=True)
        p = new(); [p.scatter(part.a, part.b) for _, part in df.groupby("g")]; p.scatter(df.a[0], df.b[0])
        p = new().errorbar(df.a, df.b, yerr=1, fmt="o", capsize=3)
        p = plt.subplots(1, 2)[1]; p[1].scatter(df.a, df.b)
        """,
        """
        p = new().scatter(df.b, df.a)
        p = sns.scatterplot(df.head(59), x="a", y="b", ax=new())
        new(); p = plt.plot(df.a, df.b, "o-")
        p = new(); p.scatter(df.a, df.b); p.plot(df.a, df.b)
        p = new().scatter(df.a.sort_values(), df.b.sort_values())
        p = new(); p.scatter(df.a, df.b); p.scatter(df.a, df.die)
        p = new().scatter(df.a, df.b * 1.001)
        p = new().scatter(df.a, df.b, visible=False)
        """,
    ),
    "bar": Picture(
        "'bar', means.index, means",
        """
        new(); p = plt.bar(means.index, means)
        new(); p = plt.bar(df.g, df.g.map(means))
        p = sns.barplot(df, x="g", y="a", hue="g", legend=True, n_boot=5, ax=new())
        p = means.sort_values().plot.barh(ax=new())
        p = sns.catplot(df, y="g", x="a", kind="bar", errorbar=None)
        p = new(); p.bar(range(3), means); p.set_xticks(range(3), ["U", "V", "W"]); p.axhline(50)
        p = new(); [p.bar(name, value) for name, value in means.items()]
        """,
        """
        p = new().bar(means.index, means[::-1])
        p = df.groupby("g").a.median().plot.bar(ax=new())
        p = means.plot(ax=new())
        p = new().bar(range(3), means)
        p = means.head(2).plot.bar(ax=new())
        p = new().bar([*means.index, "x"], [*means, 1])
        """,
    ),
    "hist": Picture(
        "'hist', df.a",
        """
        new(); p = plt.hist(df.a)
        new(); p = plt.hist(df.a, bins=4, align="left")
        p = sns.histplot(df, x="a", hue="g", kde=True, ax=new())
        p = df.hist("a", bins=23)
        p = sns.displot(df, x="a", stat="percent", binwidth=0.7)
        p = df.a.plot.hist(bins=[0, 40, 45, 60, 99], density=True, rwidth=0.8, ax=new())
        p = new().hist(df.a, histtype="step")
        p = new().hist(df.a, orientation="horizontal", log=True)
        p = new().hist([part.a for _, part in df.groupby("g")])
        p = new(); [p.hist(part.a, alpha=0.5) for _, part in df.groupby("g")]
        p = sns.histplot(df, x="a", hue="g", multiple="dodge", shrink=0.8, stat="density", ax=new())
        p = sns.histplot(df, x="a", hue="g", multiple="stack", log_scale=True, ax=new())
        p = sns.histplot(df, x="a", element="step", ax=new())
        p = sns.histplot(df, x="a", element="step", fill=False, ax=new())
        p = new().stairs(*np.histogram(df.a))
        """,
        """
        p = new().hist(df.b)
        p = new().hist(df.a[df.a < 55])
        p = new().hist(df.a[df.a < 55], density=True)
        p = new().hist(df.a, cumulative=True)
        p = new().hist(df.a + 2)
        p = new().hist(df.b, bins=[0, 100, 200], density=True)
        p = new().hist(df.a * 2, bins=2)
        p = new().bar(df.index, df.a)
        p = sns.kdeplot(df.a, fill=True, ax=new())
        """,
    ),
    "dated_line": Picture(
        "'line', dated.index, dated",
        """
        new(); p = plt.plot(dated.index, dated, "o-")
        p = dated.plot(ax=new()); p.axhline(0.5)
        p = sns.lineplot(dated[::-1], ax=new())
        p = new().plot(dated.index.strftime("%Y-%m-%d"), dated)
        p = dated.to_period().plot(ax=new())
        p = dated.plot(x_compat=True, ax=new())
        """,
        """
        p = dated.shift(1, freq="ME").plot(ax=new())
        p = new().plot(dated.index + pd.Timedelta(days=1), dated)
        p = new().plot(dated.values)
        p = new().plot(dated.sort_values())
        p = dated.cumsum().plot(ax=new())
        """,
    ),
    "box": Picture(
        "'box', df.g, df.a",
        """
        p = sns.boxplot(df, x="g", y="a", ax=new())
        p = df.boxplot("a", by="g")
        p = new().boxplot([part.a for _, part in df.groupby("g")], tick_labels=list("uvw"), showcaps=False)
        p = sns.boxplot(df, y="g", x="a", hue="g", showmeans=True, ax=new()); sns.stripplot(df, y="g", x="a")
        """,
        """
        p = sns.boxplot(df, x="g", y="b", ax=new())
        p = sns.boxplot(df, y="a", ax=new())
        p = new().boxplot([part.a for _, part in df.groupby("g")], tick_labels=list("wvu"))
        p = sns.barplot(df, x="g", y="a", capsize=0.2, n_boot=5, ax=new())
        """,
    ),
    "one_box": Picture(
        "'box', y=df.a",
        """
        p = df.a.plot.box(ax=new())
        p = sns.boxplot(x=df.a, ax=new())
        p = new().boxplot(df.a, notch=True)
        """,
        "p = new().boxplot(df.a[1:])",
    ),
    "whole_numbers": Picture(
        "'hist', df.die",
        """
        p = new().hist(df.die, bins=range(9))
        p = new().hist(df.die, bins=15)
        p = new().hist(df.die, bins=range(1, 8), align="left", rwidth=0.9)
        p = sns.histplot(df.die, discrete=True, ax=new())
        """,
        "p = new().hist(df.die - 1, bins=range(-1, 9))",
    ),
    "bars_at_numbers": Picture(
        "'bar', y=years.to_dict()",
        """
        p = new().bar(years.index, years)
        p = new().bar(years.index, years, width=1, align="edge")
        p = years[::-1].plot.bar(ax=new())
        p = sns.barplot(years, ax=new())
        """,
        """
        p = new().bar(years.index + 1, years)
        p = years.reset_index(drop=True).plot.bar(ax=new())
        """,
    ),
    "bars_at_places": Picture(
        "'bar', [0, 1, 2], [5, 7, 9]",
        "p = pd.Series([9, 5, 7], [2, 0, 1]).plot.bar(ax=new())",
        "p = pd.Series([5, 7, 9], [2, 0, 1]).plot.bar(ax=new())",
    ),
    "bars_at_dates": Picture(
        "'bar', dated.index, dated",
        """
        p = new().bar(dated.index, dated)
        p = dated.plot.bar(ax=new())
        p = sns.barplot(dated, ax=new())
        """,
        "p = new().bar(dated.index[::-1], dated)",
    ),
    "bars_in_groups": Picture(
        "'bar', long.t, long.v",
        """
        p = wide.plot.bar()
        p = wide.plot.bar(stacked=True)
        p = sns.barplot(long, x="t", y="v", hue="g", ax=new())
        p = new(); p.bar(wide.index - 0.2, wide.u, 0.4); p.bar(wide.index + 0.2, wide.v, 0.4)
        """,
        "p = wide.u.plot.bar(ax=new())",
    ),
    "horizontal_bars": Picture(
        "'barh', means, means.index, xlabel='mean'",
        "p = means.plot.barh(xlabel='Mean', ax=new())",
        "p = means.plot.bar(ylabel='Mean', ax=new())",
    ),
    "labelled_bars": Picture(
        "'bar', means.index, means, title=True, xlabel='group', ylabel='mean AGE'",
        """
        p = means.plot.bar(title="T", xlabel="The group", ylabel="Mean age (years)", ax=new())
        p = means.plot.barh(ylabel="Group", xlabel="Mean age", ax=new()); plt.suptitle("T")
        """,
        """
        p = means.plot.bar(title=" ", xlabel="Group", ylabel="Mean age", ax=new())
        p = means.plot.bar(title="T", ylabel="Group", xlabel="Mean age", ax=new())
        p = means.plot.barh(title="T", xlabel="Group", ylabel="Mean age", ax=new())
        """,
    ),
    "named_line": Picture(
        "'line', months.index, months",
        """
        p = new().plot(months.index, months)
        p = months.plot(ax=new())
        p = sns.lineplot(months, ax=new())
        p = sns.pointplot(months, ax=new())
        """,
        """
        p = months.sort_index().plot(ax=new())
        p = new().plot(months.sort_index())
        p = new().plot(months.index, months, "o")
        """,
    ),
    "line_over_years": Picture(
        "'line', years.index.astype(str), years",
        """
        p = years.plot(ax=new())
        p = new().plot(years.index.astype(str), years)
        p = new().plot(pd.to_datetime(years.index.astype(str)), years)
        p = years.set_axis(pd.period_range("2019", periods=4, freq="Y")).plot(ax=new())
        """,
        "p = new().plot(pd.to_datetime((years.index + 1).astype(str)), years)",
    ),
    "line_over_months": Picture(
        "'line', dated.index.strftime('%Y-%m'), dated", "p = dated.plot(ax=new())", "p = daily.plot(ax=new())"
    ),
    "zoned_line": Picture(
        "'line', daily.index, daily",
        """
        p = daily.plot(ax=new())
        p = new().plot(daily)
        """,
        "p = daily.shift(1, freq='D').plot(ax=new())",
    ),
    "lines_in_groups": Picture(
        "'line', long.t, long.v",
        """
        p = wide.plot()
        p = wide.plot(secondary_y="v")
        p = sns.lineplot(long, x="t", y="v", hue="g", ax=new())
        p = new(); p.plot([0, 5], [0, 5]); p.plot(wide); p.set_xticks([1, 2, 3, 4], list("abcd"))
        """,
        """
        p = sns.lineplot(long, x="t", y="v", errorbar=None, ax=new())
        p = wide.u.plot(ax=new())
        """,
    ),
    "one_line": Picture("'line', y=wide.u", "p = new().plot([5, 1, 7, 2])", "p = wide.plot()"),
    "one_line_of_several": Picture("'line', y=wide.u, others=True", "p = wide.plot()", "p = (-wide).plot()"),
    "rounded": Picture(
        "x=df.a, y=df.b, absolute=0.051",
        "p = df.round(1).plot.scatter('a', 'b')",
        "p = df.round().plot.scatter('a', 'b')",
    ),
    "any_line": Picture(
        "'line'",
        "p = years.plot(ax=new()); p.scatter([2022], [9])",
        """
        p = sns.regplot(df, x="a", y="b", ci=None, ax=new())
        p = sns.histplot(df.a, kde=True, ax=new())
        p = new().boxplot(df.a)
        p = new().axhline(1)
        """,
    ),
    "any_histogram": Picture(
        "'hist'",
        """
        p = new().hist(df.a, rwidth=0.9)
        p = sns.histplot(df, x="a", hue="g", ax=new())
        """,
        """
        p = means.plot.bar(width=1, ax=new())
        p = new().bar(years.index, years)
        """,
    ),
    "any_bars": Picture("'bar'", "p = sns.countplot(df, x='die', ax=new())", "p = new().hist(df.a)"),
    "any_scatter": Picture(
        "'scatter'", "p = sns.stripplot(df, x='g', y='a', ax=new())", "p = new().boxplot([1, 5, 5, 6, 6, 40])"
    ),
}
