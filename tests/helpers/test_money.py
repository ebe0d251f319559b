import numpy as np
import pytest
from matplotlib.figure import Figure

import poker_helpers as ph


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_bankroll_moves_by_one_chip_until_it_is_gone():
    paths = ph.simulate_bankrolls(3, 0.6, bets=200, players=5000, rng=0)
    steps, is_playing = np.diff(paths), paths[:, :-1] > 0
    assert paths.shape == (5000, 201) and set(paths[:, 0]) == {3}
    assert set(steps[is_playing]) == {-1, 1} and set(steps[~is_playing]) == {0}
    assert np.mean(paths[:, -1] == 0) == pytest.approx((0.4 / 0.6) ** 3, abs=0.02)


def test_results_have_their_mean_and_spread_and_follow_a_seed():
    results = ph.simulate_results(-4, 30, 100_000, rng=1)
    assert results.dtype.kind == "i" and (results.mean(), results.std()) == pytest.approx((-4, 30), abs=0.3)
    assert np.array_equal(results, ph.simulate_results(-4, 30, 100_000, rng=1))


def test_each_path_is_drawn_up_to_where_it_stops():
    paths = [[1, 0, 0, 0, 0], [1, 2, 3, 2, 1], [1, 2, 1, 2, 1]]
    ax = ph.plot_bankrolls(paths, ax=Figure().subplots(), goal=3)
    assert [list(line.get_ydata()) for line in ax.lines[:3]] == [[1, 0], [1, 2, 3], paths[2]]
    assert legend_of(ax) == ["Still playing: 1", "Reached the goal: 1", "Broke: 1"]
    assert legend_of(ph.plot_bankrolls(paths, ax=Figure().subplots())) == ["Still playing: 2", "Broke: 1"]


def test_each_player_has_their_results_and_their_mean():
    ax = ph.plot_results({"Ada": [1, 5], "Ben": np.array([-6, 0, 0])}, ax=Figure().subplots())
    assert [label.get_text() for label in ax.get_yticklabels()] == ["Ada", "Ben"]
    assert [list(line.get_xdata()) for line in ax.lines[:2]] == [[1, 5], [-6, 0, 0]]
    assert [bar.get_segments()[0][0, 0] for bar in ax.collections] == [3, -2]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ph.simulate_bankrolls(10, 53, 100), "p must be a probability"),
        (lambda: ph.simulate_bankrolls(0, 0.5, 100), "bankroll must be a whole number"),
        (lambda: ph.simulate_results(np.nan, 1, 5), "win_rate must be a number"),
        (lambda: ph.simulate_results(0, -1, 5), "spread must be a number of at least 0"),
        (lambda: ph.plot_bankrolls([1, 2, 3]), "a row of numbers for each player"),
        (lambda: ph.plot_results([1, 2]), "must be a dict"),
        (lambda: ph.plot_results({"Ada": ["x"]}), "Ada must have a list of numbers"),
        (lambda: ph.play_bankroll(500), "from 1 to 100"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()
