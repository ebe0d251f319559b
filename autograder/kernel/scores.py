"""Partial credit: nbgrader reads a test cell's last value as its score."""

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
