"""One Axes of a figure, as a test sees it, and which kinds of plot it shows.

The description comes from the notebook's process (see `figures`), so each part is made anew as a number, a
text or an array of the right shape.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy

Array = numpy.ndarray


@dataclass(frozen=True)
class Axis:
    """The words on an axis, and what the positions along it mean."""

    labels: list[str]  # its own, and those that it shares
    ticks: dict[float, str]  # by position. Empty where they just show the positions.
    epoch: float | None  # the day since 1970 that is at 0, if the positions are days
    periods: Array  # rows of a position, and the first and last moment of the period that it stands for


class Bars(NamedTuple):
    """The bars that were drawn together, such as those of one colour."""

    is_horizontal: bool
    centres: Array
    widths: Array
    lengths: Array


class Box(NamedTuple):
    """One box of a box plot."""

    is_horizontal: bool
    position: float
    quartiles: tuple[float, float, float]
    whiskers: tuple[float, float]


@dataclass(frozen=True)
class Panel:
    """What one Axes shows. Each line and each set of points is an array with the columns x and y."""

    is_drawn: bool  # whether it shows anything, even a kind of plot that is not known here
    titles: list[str]
    x: Axis
    y: Axis
    lines: list[Array]
    points: list[Array]
    bars: list[Bars]
    steps: list[Bars]  # of histograms that are drawn as one outline
    boxes: list[Box]

    @property
    def is_horizontal(self) -> bool:
        """Whether its bars or boxes lie on their sides."""
        shapes: list[Bars | Box] = [*self.bars, *self.boxes]
        return any(shape.is_horizontal for shape in shapes)

    @property
    def base(self) -> Axis:
        """The axis along which its bars or boxes stand."""
        return self.y if self.is_horizontal else self.x

    def kinds(self) -> list[str]:
        """What it is, judged without its data. Error bars, whiskers and trend lines make no line plot."""
        if self.boxes:
            return ["box", "scatter"] if self.points and not self._has_only_outliers() else ["box"]
        if self.bars:
            return self._kinds_of_bars()
        kinds = ["hist"] if self.steps else []
        on_lines = {tuple(point) for line in self.lines for point in line}
        is_scattered = any(tuple(point) not in on_lines for points in self.points for point in points)
        is_curved = not all(map(is_straight, self.lines))
        if is_scattered or (self.points and not is_curved):
            kinds.append("scatter")
        if is_curved or (self.lines and not is_scattered):
            kinds.append("line")
        return kinds

    def _has_only_outliers(self) -> bool:
        values = numpy.vstack(self.points)[:, 0 if self.is_horizontal else 1]
        low = max(box.whiskers[0] for box in self.boxes)
        high = min(box.whiskers[1] for box in self.boxes)
        positions = numpy.vstack(self.points)[:, 1 if self.is_horizontal else 0]
        is_centred = numpy.isin(positions.round(9), numpy.round([box.position for box in self.boxes], 9))
        return bool((is_centred & ((values < low) | (values > high))).all())

    def _kinds_of_bars(self) -> list[str]:
        """A histogram's bars touch, or else stand between round numbers. A bar chart's stand at names."""
        bar_chart = ["barh", "bar"] if self.is_horizontal else ["bar"]
        _, centres, widths, _ = self.bars[0]
        ticks = numpy.array(list(self.base.ticks))
        is_named = len(ticks) > 0 and numpy.allclose(ticks, ticks.round()) and _are_at(centres, ticks)
        if is_named:
            return bar_chart
        if len(centres) > 1 and numpy.allclose(numpy.diff(centres), (widths[1:] + widths[:-1]) / 2, atol=0):
            return ["hist"]
        return bar_chart if numpy.allclose(centres, centres.round(), rtol=0) else [*bar_chart, "hist"]


def _are_at(centres: Array, ticks: Array) -> bool:
    """Whether some of the bars stand at these ticks, rather than between them."""
    return any(abs(centres - tick).min() < 0.49 for tick in ticks)


def is_straight(line: Array) -> bool:
    """Whether all of a line's points are in one direction from its first, as a trend line's are."""
    extent = numpy.ptp(line, axis=0)
    offsets = (line - line[0]) / numpy.where(extent, extent, 1)
    farthest = offsets[abs(offsets).sum(axis=1).argmax()]
    return bool((abs(offsets[:, 0] * farthest[1] - offsets[:, 1] * farthest[0]) < 1e-6).all())


def pooled(panels: Sequence[Panel]) -> Panel:
    """The panels of a grid as one, for data that is split among them."""
    return replace(
        panels[0],
        titles=[title for panel in panels for title in panel.titles],
        lines=[line for panel in panels for line in panel.lines],
        points=[points for panel in panels for points in panel.points],
        bars=[bars for panel in panels for bars in panel.bars],
        steps=[steps for panel in panels for steps in panel.steps],
        boxes=[box for panel in panels for box in panel.boxes],
    )


# Reading a description


def read_panel(description: Any) -> Panel:
    """Raises TypeError, ValueError or LookupError for what is no description."""
    lines = _all_finite(description["lines"])
    bars = []
    for is_horizontal, sizes in description["bars"]:
        rows = _finite_rows(sizes, columns=3)
        rows = rows[rows[:, 1] > 0]  # seaborn draws bars of no size for its legend
        if len(rows):
            bars.append(Bars(is_horizontal is True, *rows[numpy.argsort(rows[:, 0])].T))
    return Panel(
        is_drawn=description["is_drawn"] is True,
        titles=_texts(description["titles"]),
        x=_read_axis(description["x"]),
        y=_read_axis(description["y"]),
        lines=lines,
        points=_all_finite(description["points"]),
        bars=bars,
        steps=[steps for outline in _all_finite(description["outlines"]) if (steps := _steps_in(outline))],
        boxes=list(_boxes_in(lines)),
    )


def _read_axis(description: Any) -> Axis:
    epoch = description["epoch"]
    return Axis(
        labels=_texts(description["labels"]),
        ticks={float(position): str(text) for position, text in description["ticks"]},
        epoch=None if epoch is None else float(epoch),
        periods=_finite_rows(description["periods"], columns=3),
    )


def _texts(values: Any) -> list[str]:
    return [text for text in map(str, values) if text.strip()]


def _finite_rows(values: Any, columns: int) -> Array:
    rows = numpy.array(values, dtype=float).reshape(-1, columns)
    return rows[numpy.isfinite(rows).all(axis=1)]


def _all_finite(arrays: Any) -> list[Array]:
    """Arrays of points without those that are missing, and without the arrays that then are empty."""
    return [rows for points in arrays if len(rows := _finite_rows(points, columns=2))]


def _steps_in(outline: Array) -> Bars | None:
    """The bars that an outline goes round, if all its sides are upright or level."""
    starts, ends = outline[:-1], outline[1:]
    is_level = starts[:, 1] == ends[:, 1]
    edges = numpy.unique(outline[:, 0])
    if len(edges) < 3 or not (is_level | (starts[:, 0] == ends[:, 0])).all():
        return None
    centres = (edges[1:] + edges[:-1]) / 2
    lefts = numpy.minimum(starts[:, 0], ends[:, 0])
    rights = numpy.maximum(starts[:, 0], ends[:, 0])
    lengths = []
    for centre in centres:
        levels = starts[(lefts < centre) & (centre < rights), 1]
        lengths.append(numpy.ptp(levels) if len(levels) > 1 else levels.sum())  # an open outline has no floor
    return Bars(False, centres, numpy.diff(edges), numpy.array(lengths))


def _boxes_in(lines: Sequence[Array]) -> Iterator[Box]:
    """matplotlib keeps no record of a box, but draws its two whiskers, any caps, and then its median."""
    for index in range(len(lines) - 2):
        for is_horizontal in (False, True):
            strokes = [line[:, ::-1] if is_horizontal else line for line in lines[index : index + 5]]
            if box := _box_from(strokes, is_horizontal):
                yield box
                break


def _box_from(strokes: Sequence[Array], is_horizontal: bool) -> Box | None:
    """The box that these lines begin, if they do. They are turned so that it stands upright."""
    lower, upper, *rest = strokes
    position = lower[0, 0]
    if not all(len(whisker) == 2 and (whisker[:, 0] == position).all() for whisker in (lower, upper)):
        return None
    levels = []
    for stroke in rest:
        is_crossbar = len(stroke) == 2 and stroke[0, 1] == stroke[1, 1]
        if not (is_crossbar and stroke[:, 0].min() < position < stroke[:, 0].max()):
            break
        levels.append(stroke[0, 1])
    if not levels:
        return None
    median = levels[2] if len(levels) == 3 else levels[0]
    (first, low), (third, high) = lower[:, 1], upper[:, 1]
    if not low <= first <= median <= third <= high:
        return None
    return Box(is_horizontal, position, (first, median, third), (low, high))
