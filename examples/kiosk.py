# %% [markdown]
# # Ice cream and the weather
#
# A kiosk has noted each day's temperature and how many cones it sold. You will clean its notes, plot them, and
# predict its sales. The figures are invented. This assignment has 10 points and takes about half an hour.

# %%
import io

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.linear_model import LinearRegression

import nbchecks

notes = pd.read_csv(io.StringIO("""day,celsius,cones
1,16,84
2,27,138
3,24,113
4,11,
5,29,142
5,29,142
6,9,61
7,20,97
8,,120
9,14,72
10,31,151
11,22,118
11,22,118
12,18,88
13,25,121
14,12,75
"""))
notes.head()

# %% [markdown]
# **Question 1 (3 points).** Some days were noted twice, and some have a gap. Make a table `clean` with the same
# columns as `notes`, and one row for each day that has no gap. Leave `notes` as it is.

# %% answer="clean"
### BEGIN SOLUTION
clean = notes.drop_duplicates().dropna()
### END SOLUTION

# %% test="test_clean_form" points=0
# Check: it is a table with the three columns
@nbchecks.test("clean")
def _():
    nbchecks.defined("clean").as_table(["day", "celsius", "cones"])


# %% test="test_clean" points=3
# Each complete day is there once
### BEGIN HIDDEN TESTS
@nbchecks.test("clean")
def _():
    expected = notes[notes.notna().all(axis=1) & ~notes.duplicated()]
    mistakes = {
        lambda table: table.isna().any(axis=None): "Some rows still have a gap.",
        lambda table: table["day"].duplicated().any(): "Some days are still there twice.",
    }
    nbchecks.table("clean", expected, mistakes=mistakes, any_order=True)
### END HIDDEN TESTS


# %% [markdown]
# **Question 2 (2 points).** Define `plot_sales(table)`. It draws a scatter plot of a table like `clean`, with the
# temperature across and the cones up, labels both axes, and returns the `Axes`.

# %% answer="plot_sales"
def plot_sales(table):
    ### BEGIN SOLUTION
    figure, axes = plt.subplots()
    axes.scatter(table["celsius"], table["cones"])
    axes.set_xlabel("Temperature (°C)")
    axes.set_ylabel("Cones sold")
    return axes
    ### END SOLUTION


plot_sales(notes)

# %% test="test_plot_sales" points=2
# A scatter plot with labelled axes
### BEGIN HIDDEN TESTS
@nbchecks.test("plot_sales")
def _():
    week = pd.DataFrame({"day": [1, 2, 3], "celsius": [21, 13, 28], "cones": [104, 70, 135]})
    drawn = nbchecks.call("plot_sales", week)
    nbchecks.plot(drawn, "scatter", x=week["celsius"], y=week["cones"], xlabel=True, ylabel=True)
### END HIDDEN TESTS


# %% [markdown]
# **Question 3 (2 points).** Fit a scikit-learn model, named `model`, that predicts `cones` from a table with the one
# column `celsius`. It is scored on days that you have not seen, where its R² must reach 0.8.

# %% answer="model"
### BEGIN SOLUTION
model = LinearRegression().fit(clean[["celsius"]], clean["cones"])
### END SOLUTION

# %% test="test_model" points=2
# It predicts other days well
### BEGIN HIDDEN TESTS
@nbchecks.test("model")
def _():
    other_days = pd.DataFrame({"celsius": [10, 13, 15, 17, 19, 23, 26, 28, 30]})
    sold = [58.0, 77.0, 79.0, 94.0, 95.0, 117.0, 124.0, 139.0, 141.0]
    nbchecks.model("model", other_days, sold, at_least=0.8, hint="Did you fit it to the cones?")
### END HIDDEN TESTS


# %% [markdown]
# **Question 4 (1 point).** For which day would you trust your model least? Set `least_sure` to its letter.
#
# - a. One of 15 °C
# - b. One of 25 °C
# - c. One of 45 °C

# %% answer="least_sure"
### BEGIN SOLUTION
least_sure = "c"
### END SOLUTION

# %% test="test_least_sure" points=1
# The day that is hardest to predict
### BEGIN HIDDEN TESTS
@nbchecks.test("least_sure")
def _():
    nbchecks.choice("least_sure", "c", "Which temperatures has the model seen?", options=["a", "b", "c"])
### END HIDDEN TESTS


# %% [markdown]
# **Question 5 (2 points, marked by hand).** On days when the kiosk sells more cones, more people get sunburnt.
# Would closing the kiosk help them? Explain in a sentence or two.

# %% [markdown] answer="sunburn" points=2
# ### BEGIN SOLUTION
# No. Sunshine brings both the sales and the burns, and neither of those causes the other.
#
# === BEGIN MARK SCHEME ===
# - 1 point: Says that closing it would not help.
# - 1 point: Names the weather as the cause of both.
# === END MARK SCHEME ===
# ### END SOLUTION
