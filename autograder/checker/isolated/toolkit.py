"""What nbchecks asks of the grader, when its tests run apart from the notebook.

nbchecks finds a `Toolkit` under the global name `__grader__`. It stands in for `nbchecks.one_process`, whose
functions have the same names and say what each must do.
"""

import contextlib
import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NoReturn

from autograder.rpc import batches
from autograder.rpc.client import Client
from autograder.rpc.conversation import Conversation
from autograder.rpc.proxies import is_function, remote_of
from autograder.rpc.requests import Call, Query

GLOBAL_NAME = "__grader__"
_RECORDING = "nbchecks.one_process:recording"
_MEASURE = "nbchecks.one_process:measure"


class Toolkit:
    """Serves the running test, and keeps what it says about its score."""

    def __init__(self, client: Client[Conversation]) -> None:
        self._client = client
        self.begin_test()

    def begin_test(self) -> None:
        """Forget what the last test has said."""
        self.credit = 0.0  # the share of its points that the test's failure keeps
        self.reason_for_review = ""

    def call_each(
        self, function: Callable[..., Any], cases: Sequence[batches.Case], on_result: Callable[[Any], object]
    ) -> None:
        """Call a function on a copy of each case, in batches where that can be done. See `rpc.batches`."""
        is_students = remote_of(function) is not None and is_function(function)
        batch_length = batches.MAX_CASES
        done = 0
        while done < len(cases):
            batch = batches.leading_batch(cases[done : done + batch_length]) if is_students else ()
            if batch:
                results = self._client.test.call_each(function, batch)
            else:
                results = [function(*copy.deepcopy(cases[done]))]
            for result in results:
                on_result(result)
            done += len(results)
            # Where batches end early, long ones would send the same cases again and again.
            batch_length = min(4 * len(results), batches.MAX_CASES)

    def measure(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[int, int, bool]:
        """Have the student's process measure one call. The figures are its own word."""
        return self._client.test.call(Call.APPLY, function, _MEASURE, arguments)

    def apply(self, helper: Callable[..., Any], value: Any, arguments: tuple[Any, ...] = ()) -> Any:
        """Have the student's process run its own copy of a function of nbchecks on a value other than None.

        The test then uses no attribute of the object, so its allowlist does not bind the answer to one class.
        """
        return self._client.test.call(Call.APPLY, value, f"{helper.__module__}:{helper.__name__}", arguments)

    @contextlib.contextmanager
    def recording(
        self, notebook: object, names: Iterable[str], on_call: Callable[..., object]
    ) -> Iterator[None]:
        """Have the student's process record the calls of these functions. See `rpc.watching`."""
        conversation = self._client.test
        number = len(conversation.watchers)
        conversation.watchers.append(on_call)
        conversation.query(Query.WATCH, number, _RECORDING, tuple(names))
        try:
            yield
        finally:
            conversation.query(Query.UNWATCH, number)

    def fail_with_credit(self, error: Exception, share: float, points: float) -> NoReturn:
        """End the test with `error`. The share is of the cell's points today, whatever the test says."""
        self.credit = share
        raise error

    def ask_for_review(self, reason: str) -> None:
        """Have a person look at the answer."""
        self.reason_for_review = reason
