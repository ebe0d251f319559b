"""Whether some bars are a histogram of some values, whatever bins were chosen.

The bins are read from the bars, and the values are counted into them again. Every value must lie in a bin:
otherwise a histogram of only a part of the data would pass.
"""

from collections.abc import Iterator, Sequence

import numpy

from .panels import Bars

Array = numpy.ndarray

_FUZZ = 1e-9  # as a share of the largest edge, which is worked out from a bar's centre and width


def is_histogram_of(values: Array, layers: Sequence[Bars]) -> bool:
    """`layers` are the bars of each colour. Together they show counts, shares, per cents or a density."""
    values = numpy.sort(values)
    if not (len(values) and layers):
        return False
    for edges in _shared_edges(layers, values):
        lengths = numpy.sum([layer.lengths for layer in layers], axis=0)
        if any(_are_counts(values, edges, counts) for counts in _as_counts(lengths, edges, len(values))):
            return True
    return len(layers) > 1 and _fill_own_bins(values, layers)


def _shared_edges(layers: Sequence[Bars], values: Array) -> Iterator[Array]:
    """The edges of the bins, if all layers have the same. Their bars may be stacked or side by side."""
    first = layers[0]
    for layer in layers:
        if len(layer.widths) != len(first.widths) or not numpy.allclose(layer.widths, first.widths, atol=0):
            return
    edges = _edges(numpy.mean([layer.centres for layer in layers], axis=0), first.widths)
    yield edges
    # With `align="left"`, each bar stands over its bin's left edge. Shifted data would look the same, unless
    # the bins span just the values.
    shifted = edges + (edges[1] - edges[0]) / 2
    if numpy.allclose(shifted[[0, -1]], values[[0, -1]], rtol=_FUZZ):
        yield shifted


def _edges(centres: Array, widths: Array) -> Array:
    """The edges of the bins in whose middles these bars stand. Each may leave the same share as a gap."""
    if len(centres) > 1:
        widths = widths * (centres[1] - centres[0]) / widths[:2].mean()
    return numpy.append(centres - widths / 2, centres[-1] + widths[-1] / 2)


def _as_counts(lengths: Array, edges: Array, total: int) -> Iterator[Array]:
    """The whole numbers that these lengths may stand for, which add up to `total`."""
    areas = lengths * numpy.diff(edges)
    for counts in (lengths, lengths * total, lengths * total / 100, areas * total, areas):
        if _are_whole(counts) and counts.round().sum() == total:
            yield counts.round()


def _are_whole(counts: Array) -> bool:
    return bool((abs(counts - counts.round()) < 1e-3).all() and (counts > -1e-3).all())


def _are_counts(values: Array, edges: Array, counts: Array) -> bool:
    """Whether the sorted values fall into these bins so. One on an edge belongs to the bin on its right."""
    fuzz = _FUZZ * abs(edges).max()
    fuzz = min(fuzz, 1e-4 * numpy.diff(edges).min())
    if values[0] < edges[0] - fuzz or values[-1] > edges[-1] + fuzz:
        return False
    is_roomy = values[0] > edges[0] + fuzz or values[-1] < edges[-1] - fuzz
    if is_roomy and numpy.count_nonzero(counts) == 1 and values[0] != values[-1]:
        return False  # One wide bin would hold any data.
    drawn_below = numpy.cumsum(counts)[:-1]
    fits = drawn_below == values.searchsorted(edges[1:-1] - fuzz)
    # An edge such as 0.3 is no exact float, so rounding decides on which side its values fall.
    are_edges_exact = (abs(edges * 64 - (edges * 64).round()) <= 64 * fuzz).all()
    if not are_edges_exact:
        fits |= drawn_below == values.searchsorted(edges[1:-1] + fuzz)
    return bool(fits.all())


def _fill_own_bins(values: Array, layers: Sequence[Bars]) -> bool:
    """Whether the sorted values can be dealt out among layers that have different bins, and show counts."""
    bins: list[tuple[float, float, int]] = []
    for layer in layers:
        if not _are_whole(layer.lengths):
            return False
        edges = _edges(layer.centres, layer.widths)
        bins += zip(edges[1:], edges[:-1], layer.lengths.round().astype(int), strict=True)
    fuzz = _FUZZ * abs(values).max()
    for right, left, count in sorted(bins):  # The bin that ends first takes the smallest values that it can.
        start = values.searchsorted(left - fuzz)
        if values.searchsorted(right + fuzz, side="right") - start < count:
            return False
        values = numpy.delete(values, slice(start, start + count))
    return not len(values)
