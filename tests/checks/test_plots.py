"""The same picture gets the same verdict, whoever drew it."""

import matplotlib
import matplotlib.pyplot as plt
import pytest

from nbchecks import figures, plot
from tests.checks.pictures import PICTURES, SETUP
from tests.checks.support import each_awkward, failure, result, run, variable

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(scope="module")
def notebook():
    matplotlib.use("agg")
    return run(SETUP)


@pytest.fixture
def draw(notebook):
    """Runs a style, and closes its figures as Jupyter does at the end of a cell."""

    def names_after(style):
        names = run(style, **notebook)
        plt.close("all")
        return names

    return names_after


def each_style(verdict):
    styles = [(name, style) for name, picture in PICTURES.items() for style in picture.styles(verdict)]
    return pytest.mark.parametrize(("name", "style"), styles)


@each_style("right")
def test_each_way_to_draw_the_picture_passes(draw, name, style):
    assert run(f"found = nbchecks.plot('p', {PICTURES[name].arguments})", **draw(style))["found"] is None


@each_style("wrong")
def test_another_picture_fails(draw, name, style):
    assert failure(run, f"nbchecks.plot('p', {PICTURES[name].arguments})", **draw(style)).startswith("`p` is")


def test_a_message_states_neither_the_kind_nor_the_data_nor_a_label(draw):
    axes = draw("p = new(); p.plot([1, 2, 3], [4, 9, 5]); p.set_title('Mine')")["p"]
    line = variable(axes)
    assert failure(plot, line, "bar") == "`x` is a line plot. That is not the right kind of plot."
    assert (
        failure(plot, line, y=[7919], hint="Sum.")
        == "`x` is a line plot. It does not show the right data. Sum."
    )
    assert failure(plot, line, title="Sales").endswith("Its title, 'Mine', does not say what was asked for.")
    assert failure(plot, line, ylabel="Sales") == "`x` is a line plot. It has no label on the y axis."
    assert "returned a line plot, expected a bar chart." in failure(plot, result(axes), "bar")


def test_a_figure_that_was_taken_after_its_cell_is_explained(draw):
    assert "`x` is an empty figure. Draw in the cell" in failure(plot, variable(draw("p = plt.gcf()")["p"]))


@each_awkward()
def test_an_awkward_value_is_no_plot(value):
    assert "expected a figure or its Axes" in failure(plot, variable(value), "line")


@pytest.mark.parametrize("description", [7, [7], [{}], "text"])
def test_a_false_description_fails(monkeypatch, description):
    monkeypatch.setattr(figures, "describe", lambda value, arguments: description)
    assert "cannot be read" in failure(plot, variable(1))


@pytest.mark.parametrize("arguments", [("pie",), ("hist", [1], [1]), ("line", [1], [1, 2])])
def test_a_check_that_makes_no_sense_is_the_authors_error(draw, arguments):
    with pytest.raises(ValueError):
        plot(variable(draw("p = new().plot([1, 2])")["p"]), *arguments)
