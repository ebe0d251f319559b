"""Values that can be claimed once, by whoever knows their key."""

import threading
import time
from typing import Generic, TypeVar

T = TypeVar("T")

_MAX_VALUES = 20_000  # Strangers may be able to add some. Past this, the oldest go.


class OneTimeStore(Generic[T]):
    """It keeps each value in memory for so many `seconds`. Threads may share it.

    >>> tickets = OneTimeStore[str](seconds=60)
    >>> tickets.put("k3y", "Ada")
    >>> tickets.take("k3y"), tickets.take("k3y")
    ('Ada', None)
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._values: dict[str, tuple[T, float]] = {}  # each with its end, the oldest first
        self._lock = threading.Lock()

    def put(self, key: str, value: T) -> None:
        with self._lock:
            self._values[key] = value, time.monotonic() + self._seconds
            if len(self._values) > _MAX_VALUES:
                del self._values[next(iter(self._values))]

    def take(self, key: str) -> T | None:
        with self._lock:
            value, end = self._values.pop(key, (None, 0))
        return value if time.monotonic() < end else None
