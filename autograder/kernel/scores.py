"""Partial credit: nbgrader reads a test cell's last value as its score, and nbchecks builds on that."""

import contextlib
import numbers
from typing import Any


def as_score(value: Any) -> float | bool | None:
    """Convert a test cell's last value to a plain float or bool, or to None if it is no number."""
    with contextlib.suppress(Exception):
        is_numpy_scalar = getattr(value, "shape", None) == ()
        if is_numpy_scalar:
            value = value.item()
        if isinstance(value, bool):
            return value
        if isinstance(value, numbers.Number):
            return float(value)  # type: ignore[arg-type]
    return None


def is_from_toolkit(value: Any, class_name: str) -> bool:
    """Whether a test cell's value is a `Score` or a `Review`, with which nbchecks says more than a number."""
    return (type(value).__module__, type(value).__name__) == ("nbchecks.one_process", class_name)
