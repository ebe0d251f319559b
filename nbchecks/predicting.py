"""Asking a student's model for its predictions. This runs in the notebook's process, and is given no labels.

The text of an error is never passed on, since libraries quote the rows that they cannot use.
"""

from typing import Any

import numpy

from .showing import is_a, plain
from .silence import silenced

# These tell of the machine or of an unanswered question, which a grader must hear of.
_NOT_ABOUT_THE_DATA = (ImportError, MemoryError, OSError, NotImplementedError)


def predict(model: Any, arguments: tuple[Any, ...]) -> tuple[str, Any]:
    """How `model.predict` ended on the rows in `arguments`, and the predictions or a detail of the fault."""
    __tracebackhide__ = True
    [rows] = arguments
    if isinstance(model, type):
        return "class", None
    with silenced():
        if not callable(getattr(model, "predict", None)):
            return "no model", None
        try:
            predictions = model.predict(_in_fitted_order(model, rows))
        except _NOT_ABOUT_THE_DATA:
            raise
        except Exception as error:
            return _fault(model, rows, error)
        return _as_plain(predictions)


def _fitted_columns(model: Any) -> list[Any]:
    """The names of the columns that a model was fitted on, where it keeps them as scikit-learn's do."""
    names = getattr(model, "feature_names_in_", None)
    return [] if names is None else list(names)


def _in_fitted_order(model: Any, rows: Any) -> Any:
    """scikit-learn refuses the right columns in another order."""
    fitted = _fitted_columns(model) if is_a(rows, "pandas", "DataFrame") else []
    has_same_columns = fitted and len(fitted) == len(rows.columns) and set(fitted) == set(rows.columns)
    return rows[fitted] if has_same_columns else rows


def _fault(model: Any, rows: Any, error: Exception) -> tuple[str, Any]:
    ancestors = type(error).__mro__
    if any(kind.__name__ == "NotFittedError" for kind in ancestors):
        return "not fitted", None
    fitted = _fitted_columns(model)
    if fitted and is_a(rows, "pandas", "DataFrame") and set(fitted) != set(rows.columns):
        return "columns", None
    shape = list(getattr(rows, "shape", ()))
    if len(shape) == 2 and getattr(model, "n_features_in_", shape[1]) != shape[1]:
        return "columns", None
    return "crash", next(kind.__name__ for kind in ancestors if kind.__module__ == "builtins")


def _as_plain(predictions: Any) -> tuple[str, Any]:
    """An array of numbers or of texts."""
    try:
        found = numpy.array(predictions)
        if found.dtype.kind not in "biuf":
            items = [plain(item) for item in found.flat]
            if not all(isinstance(item, str | int | float) for item in items):
                return "unusable", None
            found = numpy.array(items).reshape(found.shape)
    except (TypeError, ValueError):
        return "unusable", None
    return "predicted", found
