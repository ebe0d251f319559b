"""`nbchecks.watch` for an isolated test: the student's process records the calls, and sends them in bulk.

Wrapping the functions from the checker would make each call a round trip, and one thread's call would block
the others'. Nothing is lost in trust, since those calls were the student's word anyway.

    with nbchecks.watch("play") as calls:   # the query `watch`
        simulate(40)                        # its reply says that calls are waiting: `take watched calls`
        assert len(calls) == 40             # then the query `unwatch`
"""

import contextlib
import pkgutil
from collections import deque
from collections.abc import Sequence
from typing import Any

_CALLS_PER_MESSAGE = 1000


class Watches:
    """The student process's end. Its methods are the handlers of the checker's queries."""

    def __init__(self, namespaces: Sequence[dict[str, Any]]) -> None:
        """`namespaces` are the notebook's globals, and then the reference's."""
        self.calls: deque[tuple[int, Any, Any, Any]] = deque()  # not yet sent, each with its watch's number
        self._namespaces = namespaces
        self._watches: dict[int, contextlib.ExitStack] = {}  # by number

    def watch(self, number: int, recorder_path: str, names: tuple[str, ...]) -> None:
        """Start to record, with the context manager of nbchecks that has this `module:name`."""
        recorder = pkgutil.resolve_name(recorder_path)
        notebook, reference = self._namespaces
        stack = self._watches[number] = contextlib.ExitStack()

        def on_call(arguments: Any, keywords: Any, result: Any) -> None:
            self.calls.append((number, arguments, keywords, result))

        stack.enter_context(recorder(notebook, names, on_call))
        stack.enter_context(recorder(reference, [name for name in names if "." not in name], on_call))

    def unwatch(self, number: int) -> None:
        """Put one watch's functions back."""
        self._watches.pop(number).close()

    def take_calls(self) -> tuple[Any, ...]:
        """Give the oldest of the calls that are waiting."""
        count = min(len(self.calls), _CALLS_PER_MESSAGE)
        return tuple(self.calls.popleft() for _ in range(count))

    def end_test(self) -> None:
        """End the watches of a test that was cut short."""
        for number in reversed(list(self._watches)):
            self.unwatch(number)
        self.calls.clear()
