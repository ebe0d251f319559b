"""Charts. They need matplotlib, which is imported only when one is drawn."""

from typing import Any

import numpy as np

from .cards import brief
from .inputs import read_probability
from .odds import Odds, starting_hands
from .ranges import read_name


def plot_starting_hands(chances: Any, title: str = "Chance of winning", ax: Any = None) -> Any:
    """Draw the 13 by 13 chart of starting hands, and return its matplotlib axes.

    `chances` maps each name in `starting_hands()` to a probability or an `Odds`, or lists them in that order.
    """
    grid = _read_chances(chances, list(starting_hands())).reshape(13, 13)
    ax = ax or new_axes(7.6, 7.0)
    from matplotlib.ticker import PercentFormatter

    image = _draw_chart(ax, grid, title)
    ax.figure.colorbar(image, ax=ax, shrink=0.75, format=PercentFormatter(1))
    return ax


def plot_range(chances: Any, title: str = "The range", ax: Any = None, darkest: float | None = None) -> Any:
    """Draw a range on the 13 by 13 chart, and return its matplotlib axes.

    `chances` maps names such as "AKs" to probabilities, and a name that it lacks is impossible. Give two
    charts the same `darkest` probability, and their colours can be compared.
    """
    if not hasattr(chances, "keys"):
        raise ValueError(f"chances must be a dict such as {{'AA': 0.4, 'AKs': 0.6}}, not {brief(chances)}.")
    known = {read_name(name): _read_chance(p, f"The chance for {name}") for name, p in dict(chances).items()}
    grid = np.array([known.get(name, 0.0) for name in starting_hands()]).reshape(13, 13)
    ax = ax or new_axes(6.4, 6.8)
    _draw_chart(ax, np.ma.masked_equal(grid, 0), title, vmin=0, vmax=darkest or grid.max() or 1)
    return ax


def _draw_chart(ax: Any, grid: np.ndarray, title: str, **scale: float) -> Any:
    """Draw a probability for each starting hand, and return the image. A masked one is greyed out."""
    # This colour map darkens steadily, so the chart reads in grey and to the colour-blind.
    image = ax.imshow(grid, cmap="YlGnBu", **scale)
    for name, (row, column) in zip(starting_hands(), np.ndindex(13, 13), strict=True):
        chance = grid[row, column]
        if chance is np.ma.masked:
            ax.text(column, row, name, fontsize=8, ha="center", va="center", color="#8a9099")
            continue
        style = {"ha": "center", "va": "center", "color": "white" if image.norm(chance) > 0.6 else "black"}
        ax.text(column, row - 0.17, name, fontsize=9, fontweight="bold", **style)
        ax.text(column, row + 0.22, f"{100 * chance:.1f}", fontsize=8, **style)
    edges = np.arange(12) + 0.5
    ax.hlines(edges, -0.5, 12.5, color="white", linewidth=0.8)
    ax.vlines(edges, -0.5, 12.5, color="white", linewidth=0.8)
    ax.set(xticks=[], yticks=[], title=title, frame_on=False)
    ax.set_xlabel("In percent. Pairs on the diagonal, suited (s) above it, offsuit (o) below.")
    return image


def plot_convergence(
    outcomes: Any, exact: Any = None, title: str = "The estimate as games add up", ax: Any = None
) -> Any:
    """Draw a running estimate inside its 95% band, and return the matplotlib axes.

    `outcomes` holds True or 1 for each game won and False or 0 for the rest, as `simulate_wins` gives.
    The band is around `exact`, the true probability, if that is given; otherwise around the estimate.
    """
    wins = _read_outcomes(outcomes)
    games = np.unique(np.geomspace(10 if len(wins) >= 100 else 1, len(wins), 600).round().astype(int))
    estimate = np.cumsum(wins)[games - 1] / games
    z = 1.96
    if exact is None:
        # Wilson's interval keeps its width when the first games are all won or all lost.
        centre = (estimate + z**2 / (2 * games)) / (1 + z**2 / games)
        reach = z * np.sqrt(estimate * (1 - estimate) / games + (z / (2 * games)) ** 2) / (1 + z**2 / games)
        band = "95% confidence interval"
    else:
        centre = _read_chance(exact, "exact")
        reach = z * np.sqrt(centre * (1 - centre) / games)
        band = "Where 95% of estimates fall"
    ax = ax or new_axes(7.2, 4.0)
    from matplotlib.ticker import NullFormatter, PercentFormatter

    ax.plot(games, estimate, color="#0b4f8a", linewidth=1.6, label=f"Estimate (ends at {estimate[-1]:.2%})")
    if exact is not None:
        ax.axhline(centre, color="#b3400b", linestyle="--", linewidth=1.2, label=f"Exact ({centre:.2%})")
    low, high = np.clip([centre - reach, centre + reach], 0, 1)
    ax.fill_between(games, low, high, color="#7fb2dd", alpha=0.4, linewidth=0, label=band)
    ax.set(xscale="log", xlabel="Games played", ylabel="Share of games won", title=title)
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.xaxis.set_minor_formatter(NullFormatter())
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.margins(x=0)
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(frameon=False)
    return ax


def new_axes(width: float, height: float) -> Any:
    """The axes of a new figure of this many inches."""
    try:
        import matplotlib.pyplot as plt
    except ImportError:
        raise ImportError("Charts need matplotlib. Run this in a cell: %pip install matplotlib") from None
    figure, ax = plt.subplots(figsize=(width, height), layout="constrained")
    figure.patch.set_alpha(1)  # Black labels on a clear background would vanish in a dark theme.
    return ax


def _read_chance(chance: Any, where: str) -> Any:
    return chance.win if isinstance(chance, Odds) else read_probability(chance, where)


def _read_chances(chances: Any, names: list[str]) -> np.ndarray:
    # A pandas Series has keys too, but they are names only if it was given some.
    if hasattr(chances, "keys") and any(isinstance(key, str) for key in dict(chances)):
        if missing := [name for name in names if name not in chances]:
            raise ValueError(f"chances needs every name in starting_hands(), but it lacks {brief(missing)}.")
        values = [chances[name] for name in names]
    else:
        array = np.asarray(chances, dtype=object)
        if array.shape not in ((169,), (13, 13)):
            raise ValueError(f"chances must hold 169 values, one per hand, but its shape is {array.shape}.")
        values = list(array.flat)
    return np.array(
        [_read_chance(v, f"The chance for {name}") for name, v in zip(names, values, strict=True)]
    )


def _read_outcomes(outcomes: Any) -> np.ndarray:
    advice = "outcomes must be a flat list of two or more games, with 1 or True for a win, else 0 or False"
    try:
        wins = np.asarray(outcomes, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"{advice}, but it is {brief(outcomes)}.") from None
    if wins.ndim != 1 or len(wins) < 2:
        raise ValueError(f"{advice}, but its shape is {wins.shape}.")
    if len(wrong := wins[(wins != 0) & (wins != 1)]):
        raise ValueError(f"{advice}, but it holds {brief(wrong[0])}.")
    return wins
