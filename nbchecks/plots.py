"""The check of a figure. It goes by what the picture shows, whether matplotlib, pandas or seaborn drew it.

figures      describes the figure, in the notebook's process
panels       reads that description, and tells the kinds of plot apart
plot_data    compares what is drawn with the data, with the help of `scales`, `histograms` and `rows`
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from .answers import Answer, Hint, text_of
from .closeness import Tolerance
from .comparing import Subject, answer_of
from .notebook import grader
from .showing import folded, show
from .silence import silenced

if TYPE_CHECKING:
    from .panels import Panel
    from .plot_data import Data

Label = bool | str | None  # True for any text, or a text that it must contain

_NOUNS = {
    "line": "a line plot",
    "scatter": "a scatter plot",
    "bar": "a bar chart",
    "barh": "a horizontal bar chart",
    "hist": "a histogram",
    "box": "a box plot",
}
_A_PLOT = "a figure or its Axes"
_KEEP_IT = "Keep what `plt.subplots()` or your plotting call gives. `plt.show()` gives nothing."
_IS_CLOSED = (
    "Draw in the cell that makes the figure, and before `plt.show()`: after that, pyplot starts a new one."
)


class _Fault(NamedTuple):
    """Why a panel does not pass."""

    progress: int  # how many of the checks it passed first: of its kind, its data and each label
    noun: str
    remark: str
    expected: str = ""


def plot(
    subject: Subject,
    kind: str | None = None,
    x: Any = None,
    y: Any = None,
    title: Label = None,
    xlabel: Label = None,
    ylabel: Label = None,
    hint: Hint = "",
    within: float = 1e-6,
    absolute: float = 0,
    others: bool = False,
) -> None:
    """A plot of this kind, with this data and these labels. What is left out is not checked.

    A label is True for any text, or a text that it must contain. With `others`, the plot may show further
    lines, points or bars. Of a figure with several panels, one must pass, or all of them taken together.
    """
    from .panels import pooled
    from .plot_data import Data

    if kind is not None and kind not in _NOUNS:
        raise ValueError(f"There is no kind of plot {kind!r}. Give one of {', '.join(_NOUNS)}.")
    if kind == "hist" and x is not None and y is not None:
        raise ValueError("A histogram is checked against its raw values alone. Give them as `x`.")
    answer = answer_of(subject)
    panels = _panels_of(answer)
    if len(panels) > 1:
        panels.append(pooled(panels))
    with silenced():
        data = None if x is None and y is None else Data(x, y, Tolerance(within, absolute), others)
        faults = [_fault_of(panel, kind, data, (title, xlabel, ylabel)) for panel in panels]
    if all(faults):
        fault = max(filter(None, faults), key=lambda fault: fault.progress)
        # Which kind of plot suits the data may be what the question asks.
        expected = fault.expected if answer.is_result else ""
        answer.called(fault.noun).fail(f"{fault.remark} {text_of(hint)}", expected)


def _panels_of(answer: Answer) -> list[Panel]:
    """The panels of an answer's figure, or those of them in which something is drawn."""
    from .figures import describe
    from .panels import read_panel

    descriptions = None if answer.value is None else grader().apply(describe, answer.value)
    if descriptions is None:
        answer.fail(_KEEP_IT, _A_PLOT)
    try:
        panels = [read_panel(description) for description in descriptions]
    except (TypeError, ValueError, LookupError):
        answer.called("a figure that cannot be read").fail(expected=_A_PLOT)
    drawn = [panel for panel in panels if panel.is_drawn]
    if not drawn:
        answer.called("an empty figure").fail(_IS_CLOSED)
    return drawn


def _fault_of(panel: Panel, kind: str | None, data: Data | None, labels: tuple[Label, ...]) -> _Fault | None:
    """The first check that a panel fails, if any."""
    kinds = panel.kinds()
    noun = _NOUNS[kinds[0]] if kinds else "a plot"
    # The data says more than the look does: a histogram with gaps between its bars is still one.
    shown_as = [kind] if kind else list(_NOUNS)
    if data:
        shown_as = [one for one in shown_as if data.is_shown(panel, one)]
    if kind and kind not in kinds and not (data and shown_as):
        return _Fault(0, noun, "That is not the right kind of plot.", _NOUNS[kind])
    if not shown_as:
        return _Fault(1, _NOUNS[kind] if kind else noun, "It does not show the right data.")

    title, xlabel, ylabel = labels
    is_described_horizontal = data.is_horizontal(shown_as[0]) if data else kind == "barh"
    if (kind or data) and panel.is_horizontal != is_described_horizontal:
        xlabel, ylabel = ylabel, xlabel  # A label goes with its data, whichever way the bars lie.
    checks = [
        ("title", title, panel.titles),
        ("label on the x axis", xlabel, panel.x.labels),
        ("label on the y axis", ylabel, panel.y.labels),
    ]
    for progress, (place, wanted, texts) in enumerate(checks, start=2):
        if remark := _remark_on_label(place, wanted, texts):
            return _Fault(progress, _NOUNS[kind] if kind else noun, remark)
    return None


def _remark_on_label(place: str, wanted: Label, texts: list[str]) -> str:
    """What is wrong with a label, if anything. This never says what it should be."""
    if not wanted:
        return ""
    if not texts:
        return f"It has no {place}."
    if wanted is True or any(folded(wanted) in folded(text) for text in texts):
        return ""
    return f"Its {place}, {show(texts[0])}, does not say what was asked for."
