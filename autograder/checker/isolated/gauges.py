"""Measuring in a trial how near a test comes to each limit, so that `check` can warn of it.

A student's answer may well be a few times the size of the reference's, and is then sent to review. The
measures are taken from the packed messages, so grading itself pays nothing for them.
"""

import contextlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from autograder.checker.isolated.watchdog import Watchdog
from autograder.model import Gauge
from autograder.rpc import tags
from autograder.rpc.client import Client
from autograder.rpc.client_objects import MAX_CLASSES, MAX_PROXIES
from autograder.rpc.codec import BYTES_PER_ITEM
from autograder.rpc.conversation import MAX_ITERATIONS, Conversation
from autograder.rpc.exchange import MAX_NESTING
from autograder.rpc.messages import (
    CallbackCall,
    CallbackError,
    CallbackResult,
    FromStudent,
    Request,
    ValueMessage,
)
from autograder.rpc.values.attachments import size_of
from autograder.rpc.values.limits import MAX_BYTES, MAX_COLUMNS, MAX_ITEMS
from autograder.sandbox.channel import Attachment
from autograder.sandbox.limits import MB, Limits

HEADROOM_FACTOR = 4
_PARTS_BEFORE_COLUMNS = 4  # in the tree of a data frame


@contextlib.contextmanager
def gauged(client: Client[Conversation], limits: Limits, watchdog: Watchdog) -> Iterator[None]:
    """In a trial, record each limit that the running test comes near within this block."""
    allowlist = client.test.allowlist
    if not allowlist.is_recording:
        yield
        return
    objects = client.objects
    meter = _Meter(limits.value_bytes)
    objects.on_packed = meter.measure
    try:
        yield
    finally:
        objects.on_packed = None
    peaks = meter.peaks
    readings = {
        Gauge.VALUE_BYTES: (peaks[Gauge.VALUE_BYTES], limits.value_bytes),
        Gauge.ITEMS: (peaks[Gauge.ITEMS], MAX_ITEMS),
        Gauge.TEXT: (peaks[Gauge.TEXT], MAX_BYTES),
        Gauge.COLUMNS: (peaks[Gauge.COLUMNS], MAX_COLUMNS),
        Gauge.ITERATIONS: (peaks[Gauge.ITERATIONS], MAX_ITERATIONS),
        Gauge.NESTING: (peaks[Gauge.NESTING], MAX_NESTING),
        Gauge.PROXIES: (len(meter.proxies), MAX_PROXIES),
        Gauge.CLASSES: (meter.class_count, MAX_CLASSES),
        Gauge.FILE_BYTES: (client.files.largest_bytes, limits.file_mb * MB),
        Gauge.GROWTH_BYTES: (watchdog.peak_growth_bytes, watchdog.max_growth_bytes),
        Gauge.CHECKER_SECONDS: (watchdog.used_seconds, watchdog.max_seconds),
        Gauge.ANSWER_SECONDS: (client.test.exchange.used_seconds, limits.seconds),
    }
    for gauge, (used, limit) in readings.items():
        if used * HEADROOM_FACTOR > limit:
            allowlist.near_limits.record((gauge, used, limit))


class _Meter:
    """The highest readings of one test's messages."""

    def __init__(self, value_bytes: int) -> None:
        self.peaks: Counter[Gauge] = Counter()
        self.proxies: set[int] = set()  # their numbers
        self.class_count = 0
        self._value_bytes = value_bytes
        self._iterations: Counter[int | None] = Counter()  # by the number of a proxy
        self._nesting = 0

    def measure(self, message: ValueMessage) -> None:
        """Take the readings of a packed message, in either direction."""
        readings: Counter[Gauge] = Counter()
        trees = [tree for name, tree in vars(message).items() if name in message.encoded_fields]
        for tree in (*trees, *(tree for _, tree in message.copies)):
            self._add_tree(tree, readings)
        if isinstance(message, FromStudent):
            self.class_count += len(message.classes)
        if isinstance(message, Request) and message.operation in ("__next__", "__getitem__"):
            self._iterations[message.target] += 1
            readings[Gauge.ITERATIONS] = self._iterations[message.target]
        self._nesting += isinstance(message, CallbackCall)
        self._nesting -= isinstance(message, CallbackResult | CallbackError)
        readings[Gauge.NESTING] = self._nesting
        self.peaks |= readings  # which keeps the larger of each

    def _add_tree(self, tree: Any, readings: Counter[Gauge]) -> None:
        if type(tree) is str:
            readings[Gauge.TEXT] += len(tree)
        elif type(tree) is Attachment:
            readings[Gauge.VALUE_BYTES] += size_of(tree, self._value_bytes)
        elif type(tree) is list:
            tag, *parts = tree
            if tag == "bytes" and type(parts[0]) is str:
                readings[Gauge.ITEMS] += len(parts[0]) * 3 // 4 // BYTES_PER_ITEM  # It is base64.
                return
            if tag == tags.PROXY:
                self.proxies.add(parts[0])
            elif tag == "pandas.DataFrame":
                readings[Gauge.COLUMNS] = max(readings[Gauge.COLUMNS], len(parts) - _PARTS_BEFORE_COLUMNS)
            readings[Gauge.ITEMS] += len(parts)
            for part in parts:
                self._add_tree(part, readings)
