"""One test's requests of the student's process: all that lasts for a single test.

A request goes through these steps:

    call, query      a proxy or the checker asks. The test's patches are lifted while our own code runs.
    Exchange.send    the request goes out, any callbacks are served, and the reply comes back. See `exchange`.
    _result_of_call  the value is returned, or the exception raised
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from autograder.kernel.error_text import case_words
from autograder.model import Behaviour
from autograder.rpc import batches
from autograder.rpc.call_stack import Abandoned
from autograder.rpc.client import Client
from autograder.rpc.conversation_state import ConversationState, TestContext
from autograder.rpc.exchange import Exchange, description_of
from autograder.rpc.failure import Failure
from autograder.rpc.messages import (
    FromStudent,
    Raised,
    Request,
    Result,
    UnsendableResult,
)
from autograder.rpc.proxies import CannotCross, describe_proxy, is_function, remote_of
from autograder.rpc.requests import CALLS_ITS_SUBJECT, REQUESTS, Call, Query
from autograder.sandbox.channel import BadMessage
from autograder.sandbox.process import Stopped

MAX_ITERATIONS = 100_000  # that one test takes of one iterator
_MAX_FAULTS = 20
_SKIPS_A_TEST = ("SkipTest", "Skipped")  # the exceptions of unittest and pytest


_FAILURE_KEY = "__failure__"  # under which an exception of the student's keeps its `Failure`


def failure_of(error: BaseException) -> Failure | None:
    """What the student is told if their code raised `error`. None if it is the test's own."""
    attributes = object.__getattribute__(error, "__dict__")  # it may be a proxy
    failure = attributes.get(_FAILURE_KEY)
    if failure is None:
        return None
    notes = attributes.get("__notes__", ())  # which only the test can have added
    return failure.with_notes(map(str, notes)).with_case(case_words(error))


class Conversation(ConversationState):
    """Makes one test's requests, and turns their replies into values and exceptions."""

    def __init__(self, client: Client["Conversation"], context: TestContext) -> None:
        """Begin a test. From here on, all of the client's proxies work on its behalf."""
        super().__init__(context)
        self.exchange = Exchange(client, self)
        self.faults: list[Failure] = []  # of the environment, which the test may catch and word anew
        self.denied_attributes: list[tuple[Any, str]] = []
        self.watchers: list[Callable[..., object]] = []  # by the numbers of the watches. See `watching`.
        self.call_count = 0

        self._client = client
        self._iterations: dict[int, int] = {}  # by the id of a proxy

        client.objects.setup_data.backups.clear()
        client.test = self
        client.is_in_test = True

    def flush(self) -> None:
        """Pass on the test's last changes to values that both sides hold."""
        client = self._client
        if (
            self.exchange.has_begun
            and client.process.is_alive
            and not self.fatal
            and client.objects.is_dirty()
        ):
            self.query(Query.SYNC)

    def end(self) -> bool:
        """End the test. Returns whether the code changed setup data that the reference leaves alone."""
        objects = self._client.objects
        self._client.is_in_test = False
        self.exchange.end()
        if not objects.setup_data.backups:
            return False
        objects.restore_setup_data()
        return True

    def has_changed(self, value: object) -> bool:
        """Whether either side has changed a shared value during this test."""
        objects = self._client.objects
        return objects.number_of(value) in objects.changed

    # Requests

    def call(self, operation: str, subject: Any, /, *arguments: Any, **keywords: Any) -> Any:
        """Apply a special method, or a `Call`, to a subject in the student's process."""
        try:
            return self._request(operation, subject, arguments, keywords)
        except CannotCross as refusal:
            self.stop_at_limit(f"This test cannot pass {refusal} to your code.")

    def call_each(self, function: Any, batch: tuple[batches.Case, ...]) -> list[Any]:
        """Call a student's function on a batch of cases. Returns the results of the first one or more."""
        packed = self.call(Call.CALL_EACH, function, batch)
        try:
            return batches.unpack(packed, most=len(batch))
        except (TypeError, ValueError, IndexError):
            raise self._abort_for_nonsense(remote_of(function).name) from None

    def apply_operator(self, operator: str, subject: Any, other: Any, is_reflected: bool) -> Any:
        """Like `call` for a binary operator, but this raises CannotCross if `other` cannot go over."""
        if is_reflected:
            return self._request(Call.REFLECTED, subject, (other, operator))
        return self._request(operator, subject, (other,))

    def query(self, query: Query, *arguments: Any) -> Any:
        """Make one of the checker's own requests. Raises CannotCross if there is no proper reply."""
        return self._request(query, None, arguments)

    def _request(self, operation: str, subject: Any, arguments: tuple[Any, ...], keywords: Any = None) -> Any:
        """Make a request, and return its value. A query has no subject."""
        client = self._client
        patches = client.patches
        # The test may have patched anything that our own code needs, so start again without its patches.
        if patches.in_force and (patches.owners or self.allowlist.is_recording):
            patches.lift()
            try:
                return self._request(operation, subject, arguments, keywords)
            finally:
                patches.apply()
        if client.is_decoding or not client.is_in_test:
            raise BadMessage("a proxy where none can be used")
        if self.fatal:
            raise Abandoned

        request = Request(operation=operation, arguments=arguments)
        if keywords:
            request.keywords = tuple(keywords.items())
        remote = remote_of(subject)
        name = remote.name if remote else ""  # by which messages and budgets know the subject
        if subject is not None:
            self.call_count += 1
            if remote and not (operation in CALLS_ITS_SUBJECT and is_function(subject)):
                self.exactness.note(describe_proxy(subject))
            # A number alone is the quickest way to name the subject, where that says all.
            if remote and remote.table is client.objects and not remote.has_contents:
                request.target = remote.number
            else:
                request.arguments = (subject, *arguments)
        if operation in ("__next__", "__getitem__"):
            self._count_iteration(subject, name)

        try:
            reply = self.exchange.send(request, name)
        except Stopped as stop:
            if stop.is_timeout and name:
                client.session.note_hang([name])
            raise self.abort(Failure.from_stop(stop, f"`{name}`" if name else "Your code")) from None
        if subject is None:
            return self._result_of_query(reply, operation)
        if reply.has_watched_calls:
            self._take_watched_calls(name)
        return self._result_of_call(reply, operation, name)

    def _take_watched_calls(self, name: str) -> None:
        """Pass the calls that the student's process has recorded to the test's watches."""
        try:
            while calls := self.query(Query.TAKE_WATCHED_CALLS):
                for number, arguments, keywords, result in calls:
                    self.watchers[number](arguments, keywords, result)
        except CannotCross as refusal:
            self.stop_at_limit(f"`{name}` passed {refusal} in a call that the test watches.")
        except (TypeError, ValueError, IndexError):
            raise self._abort_for_nonsense(name) from None

    def _abort_for_nonsense(self, name: str) -> Abandoned:
        """End the student's process and the test, for a reply that no honest process sends."""
        return self.abort(Failure.from_stop(self._client.process.reject(), f"`{name}`"))

    def _result_of_query(self, reply: FromStudent, query: str) -> Any:
        if isinstance(reply, Result) and type(reply.value) in REQUESTS[query].reply_types:
            return reply.value
        description = description_of(reply) if isinstance(reply, UnsendableResult) else "an unreadable value"
        self.exactness.note(description)
        raise CannotCross(description)

    def _count_iteration(self, subject: Any, name: str) -> None:
        count = self._iterations.get(id(subject), 0) + 1
        self._iterations[id(subject)] = count
        if count > MAX_ITERATIONS:
            self.stop_at_limit(
                f"What `{name}` gave had not ended after {MAX_ITERATIONS:,} items. Does it ever end?"
            )

    def _result_of_call(self, reply: FromStudent, operation: str, name: str) -> Any:
        if isinstance(reply, Result):
            return reply.value
        if isinstance(reply, Raised):
            raise self._exception_for_test(reply, operation, name)
        assert isinstance(reply, UnsendableResult)
        self.stop_at_limit(f"`{name}` gave back {description_of(reply)}.")

    def _exception_for_test(self, reply: Raised, operation: str, name: str) -> BaseException:
        """The exception to raise in the test, with what the student is to read if it is not caught."""
        error = reply.error
        if self._client.objects.is_exported(error):  # the test's own, which came from a callback
            return error
        failure = Failure.from_report(reply.report)
        if failure.fault and len(self.faults) < _MAX_FAULTS:
            self.faults.append(failure)
        # It would end the test's own loop as if all were well.
        is_stray_stop = isinstance(error, StopIteration) and operation != "__next__"
        if is_stray_stop and not self.allowlist.behaviours.allows(Behaviour.RAISE_STOP_ITERATION):
            error = RuntimeError(f"{name} raised StopIteration")
            self.exactness.note_refusal(
                f"`{name}` raised StopIteration, which could end a loop of the test's."
            )
        if type(error).__name__ in _SKIPS_A_TEST:
            self.exactness.note_refusal(f"`{name}` raised an exception that would skip the test.")
        if operation in CALLS_ITS_SUBJECT and not failure.in_student_code:
            failure = replace(failure, function=name)
        object.__getattribute__(error, "__dict__")[_FAILURE_KEY] = failure.with_function_named()
        return error
