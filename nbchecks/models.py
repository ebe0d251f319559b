"""The check of a fitted model. The notebook's process only predicts, and the test works out the score."""

from __future__ import annotations

import builtins
import copy
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .answers import Answer, Hint, number_in
from .comparing import Subject, answer_of
from .notebook import grader
from .showing import is_a, show
from .silence import silenced

if TYPE_CHECKING:
    import numpy

Metric = Callable[[Any, Any], float]  # of the true values and the predictions, as in scikit-learn

_A_MODEL = "a fitted model, which has a method `predict`"
_ROUNDING = 1e-12


def model(
    subject: Subject,
    X: Any,
    y: Any,
    at_least: float | None = None,
    at_most: float | None = None,
    metric: Metric | str | None = None,
    hint: Hint = "",
) -> None:
    """The score of the model's `predict(X)` against `y`, which the student's code is never given.

    `metric` is "accuracy", "r2" or a function. By default it is R² if `y` holds floats, and else accuracy.
    """
    __tracebackhide__ = True
    import numpy

    truth = numpy.array(y)
    if at_least is None and at_most is None:
        raise ValueError("`model` needs `at_least` or `at_most`.")
    name, measure = _metric_for(metric, truth)
    answer = answer_of(subject)
    predictions = _predictions(answer, X, truth)

    answer = answer.called("a model")
    try:
        with silenced():
            score = number_in(measure(truth, predictions))
    except Exception:  # Its text may quote the labels.
        score = math.nan
    if math.isnan(score):
        answer.fail(f"Its predictions have no {name}. Are they the kind of value that was asked for?")
    if at_least is not None and score < at_least - _ROUNDING:
        _reject_score(answer, name, score, "at least", at_least, hint)
    if at_most is not None and score > at_most + _ROUNDING:
        _reject_score(answer, name, score, "at most", at_most, hint)


def _reject_score(answer: Answer, name: str, score: float, side: str, bound: float, hint: Hint) -> None:
    """Fail with as few digits of the score as show that it misses the bound."""
    texts = (f"{score:.{digits}g}" for digits in range(3, 18))
    text = next(text for text in texts if (float(text) - bound) * (score - bound) > 0)
    answer.called(f"a model whose {name} on the test's data is {text}").fail(hint, f"{side} {bound:g}")


def _predictions(answer: Answer, rows: Any, truth: numpy.ndarray) -> numpy.ndarray:
    """The model's predictions, in the shape of `truth`. Nothing that its process says is taken on trust."""
    __tracebackhide__ = True
    import numpy

    from .predicting import predict

    answer.require(answer.value is not None, expected=_A_MODEL)
    # The rows may be a view of an array that holds the labels too, and the model may change them.
    reply = grader().apply(predict, answer.value, (copy.deepcopy(rows),))
    is_readable = type(reply) is tuple and len(reply) == 2 and type(reply[0]) is str
    outcome, found = reply if is_readable else ("unusable", None)
    answer.require(outcome != "no model", expected=_A_MODEL)
    if outcome == "class":
        answer.called("a class").fail("Call it to make a model, and then `fit` that.", "a fitted model")

    answer = answer.called("a model")
    if outcome != "predicted" or type(found) is not numpy.ndarray or found.dtype.kind not in "biufU":
        answer.fail(_explanation(outcome, found, rows))
    if _without_ones(found.shape) != _without_ones(truth.shape):
        each = "one value" if truth.size == len(truth) else f"{truth.size // len(truth)} values"
        answer.fail(f"Its `predict` must give {each} for each row, but gave the shape {found.shape}.")
    if found.dtype.kind == "f" and not numpy.isfinite(found).all():
        answer.fail("Some of its predictions are missing or infinite.")
    return found.reshape(truth.shape).copy()


def _without_ones(shape: tuple[int, ...]) -> list[int]:
    """A model that was fitted on a table of one column predicts such a table."""
    return [length for length in shape if length != 1]


def _explanation(outcome: str, detail: Any, rows: Any) -> str:
    """Why there are no predictions, in words that are all our own."""
    if outcome == "not fitted":
        return "It has not been fitted. Call its `fit` on the training data."
    if outcome == "columns":
        return f"It was fitted on other columns than the test gives it: {_form_of(rows)}."
    if outcome == "crash":
        kind = detail if type(detail) is str and detail in vars(builtins) else "an error"
        return f"Its `predict` raised {kind}. Is it fitted, and does it take {_form_of(rows)}?"
    return "Its `predict` must return an array or a list of numbers or labels."


def _form_of(rows: Any) -> str:
    if is_a(rows, "pandas", "DataFrame"):
        return f"a table with the columns {show(list(rows.columns), 300)}"
    if is_a(rows, "numpy", "ndarray") and rows.ndim == 2:
        return f"an array with {rows.shape[1]} column{'s' * (rows.shape[1] != 1)}"
    return f"new data of type {type(rows).__name__}"


# Metrics


def _metric_for(metric: Metric | str | None, truth: numpy.ndarray) -> tuple[str, Metric]:
    """A metric's name in messages, and its function."""
    if callable(metric):
        name = getattr(metric, "__name__", "")
        return (f"`{name}`" if name.isidentifier() else "score"), metric
    if metric is None:
        metric = "r2" if all(isinstance(value, float) for value in truth.ravel().tolist()) else "accuracy"
    if metric == "accuracy":
        return "accuracy", _accuracy
    if metric == "r2":
        return "R²", _r_squared
    raise ValueError(f'There is no metric {metric!r}. Give "accuracy", "r2" or a function.')


def _accuracy(truth: numpy.ndarray, predictions: numpy.ndarray) -> float:
    """The share of the rows whose labels are all right."""
    is_right = truth.astype(object) == predictions.astype(object)
    return is_right.reshape(len(truth), -1).all(axis=1).mean()


def _r_squared(truth: numpy.ndarray, predictions: numpy.ndarray) -> float:
    """The share of the variance that the predictions explain. Several targets count equally."""
    truth = truth.astype(float)
    residual = ((truth - predictions) ** 2).sum(axis=0)
    total = ((truth - truth.mean(axis=0)) ** 2).sum(axis=0)
    return (1 - residual / total).mean()
