"""nbgrader reads a test cell's last value as its score."""

import contextlib
import numbers
from typing import Any


def as_score(value: Any) -> float | bool | None:
    """What a test cell's last value says of its points, where it says anything."""
    with contextlib.suppress(Exception):
        if getattr(value, "shape", None) == ():
            value = value.item()
        if isinstance(value, bool):
            return value
        if isinstance(value, numbers.Number):
            return float(value)  # type: ignore[arg-type]
    return None
