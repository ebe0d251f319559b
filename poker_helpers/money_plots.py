"""Charts of winnings. They need matplotlib, which is imported only when one is drawn."""

from typing import Any

import numpy as np

from .cards import brief
from .inputs import read_count
from .plots import new_axes

_BLUE, _ORANGE, _GREEN = "#0b4f8a", "#c8500a", "#1b7f5c"


def plot_bankrolls(
    paths: Any, title: str = "Possible futures of one bankroll", ax: Any = None, goal: int | None = None
) -> Any:
    """Draw the rows of `simulate_bankrolls`, and return the matplotlib axes.

    A path ends in a cross where the player goes broke, and in a dot where they reach any `goal`.
    """
    paths = _read_numbers(paths, 2, "paths must hold a row of numbers for each player")
    top = np.inf if goal is None else read_count(goal, "goal")
    ax = ax or new_axes(7.0, 3.5)

    bets_to_ruin: list[int] = []
    bets_to_goal: list[int] = []
    for path in paths:
        stops = np.flatnonzero((path <= 0) | (path >= top))
        if not len(stops):
            ax.plot(path, color=_BLUE, alpha=0.3, linewidth=0.7)
            continue
        is_broke = path[stops[0]] <= 0
        ax.plot(path[: stops[0] + 1], color=_ORANGE if is_broke else _GREEN, alpha=0.6, linewidth=0.7)
        (bets_to_ruin if is_broke else bets_to_goal).append(stops[0])

    playing = len(paths) - len(bets_to_ruin) - len(bets_to_goal)
    if playing:
        ax.plot([], color=_BLUE, label=f"Still playing: {playing}")
    if goal is not None:
        _mark_stops(ax, bets_to_goal, top, "o", _GREEN, "Reached the goal")
    _mark_stops(ax, bets_to_ruin, 0, "x", _ORANGE, "Broke")
    ax.set(xlabel="Bets made", ylabel="Chips", title=title, xlim=(0, None), ylim=(0, None))
    ax.locator_params(axis="y", integer=True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(frameon=False, loc="upper left", bbox_to_anchor=None if goal is None else (1, 1))
    return ax


def plot_results(results: Any, title: str = "The result of each session", ax: Any = None) -> Any:
    """Draw a row of dots for each player, with a bar at their mean, and return the matplotlib axes.

    `results` is a dict from players' names to lists of what they won.
    """
    if not hasattr(results, "keys") or not len(results):
        raise ValueError(f"results must be a dict such as {{'Ada': [5, -20]}}, but it is {brief(results)}.")
    rows = {name: _read_numbers(results[name], 1, f"{name} must have a list of numbers") for name in results}
    ax = ax or new_axes(7.0, 1.2 + 0.6 * len(rows))

    for row, chips in enumerate(rows.values()):
        heights = row + np.linspace(-0.2, 0.2, len(chips))  # Spread out, so that equal results all show.
        ax.plot(chips, heights, ".", color=_BLUE, alpha=0.45)
        ax.vlines(chips.mean(), row - 0.35, row + 0.35, color=_ORANGE, linewidth=3, zorder=3)
    ax.axvline(0, color="black", linewidth=0.8)
    ax.set_yticks(range(len(rows)), map(str, rows))
    ax.set(xlabel="Chips won (a bar marks the mean)", title=title, ylim=(len(rows) - 0.5, -0.5))
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _mark_stops(ax: Any, bets: list[int], chips: float, marker: str, colour: str, words: str) -> None:
    ax.plot(bets, [chips] * len(bets), marker, color=colour, label=f"{words}: {len(bets)}", clip_on=False)


def _read_numbers(value: Any, dimensions: int, demand: str) -> np.ndarray:
    try:
        numbers = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.ndim != dimensions or not numbers.size:
        raise ValueError(f"{demand}, but it is {brief(value)}.")
    return numbers
