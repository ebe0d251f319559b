"""Describing what a matplotlib figure shows, in plain values. This runs in the notebook's process.

pandas and seaborn draw with matplotlib's artists, so the description does not say who drew. It reads the
objects themselves and never pyplot's current figure, which Jupyter closes at the end of each cell.
`panels` explains each field, and reads the description back.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy

from .showing import is_a
from .silence import silenced

Description = dict[str, Any]

_MAX_DEPTH = 3  # of the containers in which an artist is looked for
_SECONDS_PER_DAY = 86_400


def describe(value: Any, arguments: tuple[Any, ...] = ()) -> list[Description] | None:
    """A description of each Axes that a value holds or is drawn on. None if it is no plot."""
    with silenced():
        owners = list(dict.fromkeys(_owners(value, _MAX_DEPTH)))
        if not owners:
            return None
        all_axes = (axes for owner in owners for axes in _axes_of(owner))
        return [_panel(axes) for axes in dict.fromkeys(all_axes) if _is_panel(axes)]


def _owners(value: Any, depth: int) -> Iterator[Any]:
    """The figures and Axes behind a value, such as the tuple that `plt.hist` returns."""
    if is_a(value, "seaborn.axisgrid", "_BaseGrid"):
        yield value.figure
    elif is_a(value, "matplotlib.figure", "FigureBase"):
        yield value
    elif is_a(value, "matplotlib.artist", "Artist"):
        if owner := value.axes or value.figure:
            yield owner
    elif depth:
        for item in _items(value):
            yield from _owners(item, depth - 1)


def _items(value: Any) -> Any:
    if is_a(value, "matplotlib.container", "PieContainer"):
        return value.wedges
    if isinstance(value, dict):
        return value.values()
    if isinstance(value, numpy.ndarray) or is_a(value, "pandas", "Series"):
        return numpy.ravel(value) if value.dtype == object else ()
    return value if isinstance(value, list | tuple) else ()


def _axes_of(owner: Any) -> list[Any]:
    """All of a figure's Axes, or one with its twins, which lie on top of it to give it a second scale."""
    if is_a(owner, "matplotlib.figure", "FigureBase"):
        return owner.axes
    sharing = [*owner.get_shared_x_axes().get_siblings(owner), *owner.get_shared_y_axes().get_siblings(owner)]
    place = owner.get_position(original=True).bounds
    neighbours = (axes for axes in owner.figure.axes if axes in sharing)
    return [owner, *(axes for axes in neighbours if axes.get_position(original=True).bounds == place)]


def _is_panel(axes: Any) -> bool:
    return axes.get_visible() and axes.get_label() != "<colorbar>"


def _panel(axes: Any) -> Description:
    figure = axes.figure
    titles = [axes.get_title(side) for side in ("center", "left", "right")]
    drawn = [line for line in axes.lines if _is_data(line, line.get_transform())]
    marked = [line.get_xydata() for line in drawn if _has_markers(line) and not _is_joined(line)]
    return {
        "is_drawn": bool(axes.has_data()),
        "titles": [*titles, _text_of(figure, "_suptitle")],
        "x": _axis(axes, "x"),
        "y": _axis(axes, "y"),
        "lines": [_floats(line.get_xydata()) for line in drawn if _is_joined(line)],
        "points": [_floats(points) for points in (*marked, *_scattered(axes))],
        "bars": list(_bars(axes)),
        "outlines": [_floats(vertices) for vertices in _outlines(axes)],
    }


def _text_of(figure: Any, attribute: str) -> str:
    """A text of the whole figure. matplotlib before 3.8 has no public way to read these."""
    text = getattr(figure, attribute, None)
    return text.get_text() if text else ""


def _floats(values: Any) -> numpy.ndarray:
    """A new array, with NaN for what is masked."""
    return numpy.array(numpy.ma.filled(numpy.ma.asarray(values, dtype=float), numpy.nan))


# What is drawn


def _is_data(artist: Any, transform: Any) -> bool:
    """Whether an artist shows, and is placed by data alone, unlike the line of `axhline`."""
    return artist.get_visible() and transform.contains_branch(artist.axes.transData)


def _is_joined(line: Any) -> bool:
    return line.get_linestyle() != "None" and line.get_linewidth() > 0


def _has_markers(line: Any) -> bool:
    """The caps of error bars are markers too, but show no data."""
    containers = (
        one for one in line.axes.containers if is_a(one, "matplotlib.container", "ErrorbarContainer")
    )
    is_cap = any(line in container.lines[1] for container in containers)
    return str(line.get_marker()).strip().lower() not in ("", "none") and not is_cap


def _scattered(axes: Any) -> Iterator[Any]:
    for collection in axes.collections:
        is_scatter = is_a(collection, "matplotlib.collections", "PathCollection")
        if is_scatter and _is_data(collection, collection.get_offset_transform()):
            yield collection.get_offsets()


def _bars(axes: Any) -> Iterator[tuple[bool, numpy.ndarray]]:
    """For each set of bars, whether it is horizontal, and each bar's centre, thickness and length."""
    shown = {patch for patch in axes.patches if patch.get_visible()}
    for container in axes.containers:
        if not is_a(container, "matplotlib.container", "BarContainer"):
            continue
        is_horizontal = container.orientation == "horizontal"
        sizes = []
        for bar in filter(shown.__contains__, container):
            if is_horizontal:
                start, thickness, length = bar.get_y(), bar.get_height(), bar.get_width()
            else:
                start, thickness, length = bar.get_x(), bar.get_width(), bar.get_height()
            sizes.append((start + thickness / 2, abs(thickness), length))
        yield is_horizontal, _floats(sizes)


def _outlines(axes: Any) -> Iterator[Any]:
    """The corners of each shape that may be a histogram without separate bars."""
    for patch in axes.patches:
        is_shape = any(is_a(patch, "matplotlib.patches", kind) for kind in ("Polygon", "StepPatch"))
        if is_shape and _is_data(patch, patch.get_data_transform()):
            yield patch.get_path().vertices
    for collection in axes.collections:
        is_area = is_a(collection, "matplotlib.collections", "PolyCollection")
        if is_area and _is_data(collection, collection.get_transform()):
            yield from (path.vertices for path in collection.get_paths()[:1])
    for line in axes.lines:
        if line.get_drawstyle().startswith("steps") and _is_data(line, line.get_transform()):
            yield line.get_path().vertices


# What the positions along an axis mean


def _axis(axes: Any, name: str) -> Description:
    axis = getattr(axes, f"{name}axis")
    label = axis.get_label_text()
    # Of the panels that share an axis, only the outer ones are labelled.
    siblings = getattr(axes, f"get_shared_{name}_axes")().get_siblings(axes)
    shared = [] if label else [getattr(other, f"{name}axis").get_label_text() for other in siblings]
    periods = _periods(axes) if name == "x" else []
    epoch = None if periods else _epoch(axis)
    return {
        "labels": [label, *sorted(shared), _text_of(axes.figure, f"_sup{name}label")],
        "ticks": [] if periods else _named_ticks(axis),
        "epoch": epoch,
        "periods": _floats(periods),
    }


def _named_ticks(axis: Any) -> list[tuple[float, str]]:
    """The position and text of each tick, unless the texts are just the positions."""
    formatter = axis.get_major_formatter()
    if type(formatter).__name__ not in ("StrCategoryFormatter", "FixedFormatter", "FuncFormatter"):
        return []
    positions = axis.get_majorticklocs()
    texts = formatter.format_ticks(positions)
    return [(float(position), str(text)) for position, text in zip(positions, texts, strict=True) if text]


def _epoch(axis: Any) -> float | None:
    """The day since 1970 that is 0 on an axis of dates. None for any other axis."""
    converter = axis.get_converter() if hasattr(axis, "get_converter") else axis.converter
    if not any("Date" in kind.__name__ for kind in type(converter).__mro__):
        return None
    return sys.modules["matplotlib.dates"].num2date(0).timestamp() / _SECONDS_PER_DAY


def _periods(axes: Any) -> list[tuple[float, float, float]]:
    """Each position with its first and last moment, where pandas has drawn dates as numbered periods."""
    frequency = getattr(axes, "freq", None) or getattr(axes.xaxis, "freq", None)
    if frequency is None:
        return []
    import pandas

    drawn = [line.get_xydata()[:, 0] for line in axes.lines if _is_data(line, line.get_transform())]
    drawn += [_floats(points)[:, 0] for points in _scattered(axes)]
    drawn += [sizes[:, 0] for _, sizes in _bars(axes) if len(sizes)]
    positions = numpy.concatenate([[], *drawn]).round()
    spans = []
    for position in numpy.unique(positions[numpy.isfinite(positions)]):
        period = pandas.Period(ordinal=int(position), freq=frequency)
        start, end = period.start_time.timestamp(), period.end_time.timestamp()
        spans.append((position, start / _SECONDS_PER_DAY, end / _SECONDS_PER_DAY))
    return spans
