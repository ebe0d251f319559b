"""Whether a panel shows the data that a test expects, as one kind of plot."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy

from .closeness import Tolerance
from .histograms import is_histogram_of
from .panels import Panel, is_straight
from .rows import Neighbours, are_close, stray_point
from .scales import Scale

Array = numpy.ndarray


class Data:
    """The `x` and `y` of a check, of which one may be None."""

    def __init__(self, x: Any, y: Any, tolerance: Tolerance, allows_more: bool) -> None:
        """`allows_more` lets a panel show further lines, points or sets of bars."""
        if x is None and isinstance(y, Mapping):
            x, y = _long_form(y)
        self._x = None if x is None else Scale(x, tolerance)
        self._y = None if y is None else Scale(y, tolerance)
        if self._x and self._y and len(self._x.codes) != len(self._y.codes):
            raise ValueError("The `x` and `y` of this `plot` differ in length.")
        self._allows_more = allows_more

    def is_horizontal(self, kind: str) -> bool:
        """Whether the test describes this kind of plot as lying on its side."""
        if kind == "barh":
            return True
        if kind == "hist":
            return self._x is None and self._y is not None
        if kind == "box" and self._y is None:
            return self._x is not None
        return kind in ("bar", "box") and self._y is not None and not self._y.is_numeric

    def is_shown(self, panel: Panel, kind: str) -> bool:
        """Whether the panel shows just this data, as this kind of plot."""
        if kind == "line":
            return self._is_line(panel)
        if kind == "scatter":
            is_joined = panel.kinds() == ["line"]  # as if drawn with "o-"
            return not is_joined and self._is_scatter(panel)
        has_names_first = self._x is not None and not self._x.is_numeric
        is_turned = self.is_horizontal(kind) and not has_names_first
        places, values = (self._y, self._x) if is_turned else (self._x, self._y)
        if kind == "hist":
            return self._is_histogram(panel, places, values)
        if kind == "box":
            return _is_box_plot(panel, places, values)
        return (kind == "bar" or panel.is_horizontal) and self._is_bar_chart(panel, places, values)

    # Lines and points

    def _is_line(self, panel: Panel) -> bool:
        wanted, tolerances = _expected([self._x, self._y])
        for lines in self._readings(panel, panel.lines):
            is_extra = [is_straight(line) for line in panel.lines]
            for chosen in self._selections(lines, is_extra, wanted, tolerances):
                if all(self._is_in_order(line, wanted, tolerances) for line in chosen):
                    return True
        return False

    def _is_in_order(self, line: Array, wanted: Array, tolerances: Sequence[Tolerance]) -> bool:
        """Whether a line joins its points in the expected order, or along x as seaborn does."""
        if self._x is None:
            return _follows(line, wanted, tolerances)
        steps = numpy.diff(line[:, 0])
        if (steps > 0).all() or (steps < 0).all():
            return True
        is_sorted = (numpy.lexsort(line.T[::-1]) == numpy.arange(len(line))).all()
        return is_sorted or _follows(line, wanted, tolerances) or _follows(line[::-1], wanted, tolerances)

    def _is_scatter(self, panel: Panel) -> bool:
        wanted, tolerances = _expected([self._x, self._y])
        is_extra = [False] * len(panel.points)
        readings = self._readings(panel, panel.points)
        return any(any(self._selections(points, is_extra, wanted, tolerances)) for points in readings)

    def _readings(self, panel: Panel, groups: Sequence[Array]) -> Iterator[list[Array]]:
        """Each way to take some lines, or sets of points, as the expected kinds of value."""
        if not groups:
            return
        xs, ys = numpy.vstack(groups).T
        scales = [(self._x, xs, panel.x), (self._y, ys, panel.y)]
        readings = [scale.readings(positions, axis) for scale, positions, axis in scales if scale]
        for columns in itertools.product(*readings):
            yield _regrouped(numpy.column_stack(columns), groups)

    def _selections(
        self,
        groups: Sequence[Array],
        is_extra: Sequence[bool],
        wanted: Array,
        tolerances: Sequence[Tolerance],
    ) -> Iterator[Sequence[Array]]:
        """The selections of these groups that together are the expected rows.

        A group may be left out if it `is_extra`, as a trend line is, or if it only highlights expected rows.
        """
        if _are_same(groups, wanted, tolerances):
            yield groups
            return
        if len(groups) < 2 or not 0 < len(wanted) < sum(map(len, groups)):
            return
        neighbours = Neighbours(wanted, tolerances)
        fitting = []
        for group, may_differ in zip(groups, is_extra, strict=True):
            if all(neighbours.of(row) for row in group):
                fitting.append(group)
            elif not (may_differ or self._allows_more):
                return
        # A highlight is drawn over the data, and so after it.
        leading = (fitting[:count] for count in range(len(fitting), 1, -1))
        for chosen in (*leading, *([group] for group in fitting)):
            if _are_same(chosen, wanted, tolerances):
                yield chosen

    # Bars

    def _is_bar_chart(self, panel: Panel, places: Scale | None, values: Scale | None) -> bool:
        if not panel.bars or (values and not values.is_numeric):
            return False
        wanted, tolerances = _expected([places, values])
        centres = numpy.concatenate([bars.centres for bars in panel.bars])
        lengths = numpy.concatenate([bars.lengths for bars in panel.bars])
        slack = len(panel.bars) * max(bars.widths.max() for bars in panel.bars) * 0.5001
        # A bar of no length looks like none at all, and libraries differ in whether they draw it.
        if values:
            wanted = wanted[wanted[:, -1] != 0]
        for reading in places.readings(centres, panel.base, slack) if places else [centres]:
            columns = [column for column, scale in ((reading, places), (lengths, values)) if scale]
            groups = _regrouped(numpy.column_stack(columns), [bars.centres for bars in panel.bars])
            if values:
                groups = [group[group[:, -1] != 0] for group in groups]
            # A bar that is drawn again over itself looks like one.
            for drawn in (groups, [numpy.unique(group, axis=0) for group in groups]):
                if any(self._selections(drawn, [False] * len(drawn), wanted, tolerances)):
                    return True
        return False

    def _is_histogram(self, panel: Panel, places: Scale | None, values: Scale | None) -> bool:
        if places is None or values is not None or not places.is_numeric:
            return False
        data = places.codes[~numpy.isnan(places.codes)]
        layers = panel.bars or panel.steps
        alone = [[layer] for layer in layers] if self._allows_more else []
        return any(is_histogram_of(data, chosen) for chosen in (layers, *alone))


def _is_box_plot(panel: Panel, places: Scale | None, values: Scale | None) -> bool:
    """Whether each group of values has a box with its quartiles, and whiskers that end at values."""
    if not (panel.boxes and values and values.is_numeric):
        return False
    rows, _ = _expected([places, values])
    groups = rows[:, 0] if places else numpy.zeros(len(rows))
    codes = numpy.unique(groups)
    wanted = numpy.array(
        [[code, *numpy.percentile(rows[groups == code, -1], [25, 50, 75])] for code in codes]
    )

    possible_ends = numpy.concatenate([rows[:, -1], wanted[:, 1:].ravel()])[:, None]
    ends = [end for box in panel.boxes for end in box.whiskers]
    if not all(are_close(numpy.array([end]), possible_ends, [values.tolerance]).any() for end in ends):
        return False
    positions = numpy.array([box.position for box in panel.boxes])
    quartiles = numpy.array([box.quartiles for box in panel.boxes])
    readings = places.readings(positions, panel.base, slack=0.5) if places else [0 * positions]
    tolerances = [Tolerance(), *[values.tolerance] * 3]
    return any(_are_same([numpy.column_stack([one, quartiles])], wanted, tolerances) for one in readings)


def _long_form(values: Mapping[Any, Any]) -> tuple[list[Any], list[Any]]:
    """The x and y of a mapping from names to values, or to lists of values."""
    pairs = [(name, one) for name, group in values.items() for one in numpy.ravel(group)]
    return [name for name, _ in pairs], [one for _, one in pairs]


def _expected(scales: Sequence[Scale | None]) -> tuple[Array, list[Tolerance]]:
    """The rows that lack no value, with a column for each scale that is given, and their tolerances."""
    given = [scale for scale in scales if scale]
    rows = numpy.column_stack([scale.codes for scale in given])
    return rows[~numpy.isnan(rows).any(axis=1)], [scale.tolerance for scale in given]


def _regrouped(rows: Array, groups: Sequence[Array]) -> list[Array]:
    """Split rows into parts that are as long as these groups."""
    return numpy.split(rows, numpy.cumsum([len(group) for group in groups])[:-1])


def _are_same(groups: Sequence[Array], wanted: Array, tolerances: Sequence[Tolerance]) -> bool:
    if sum(map(len, groups)) != len(wanted):
        return False
    return stray_point(numpy.vstack(groups), wanted, tolerances) is None


def _follows(line: Array, wanted: Array, tolerances: Sequence[Tolerance]) -> bool:
    """Whether a line's points come in the order of the expected ones, among which others may lie."""
    if len(line) == len(wanted):
        return bool(are_close(line, wanted, tolerances).all())
    remaining = iter(wanted)
    return all(any(are_close(point, row, tolerances) for row in remaining) for point in line)
