"""One test's exchanges with the student's process: all that lasts for a single test.

A request goes through these steps:

    call, query      a proxy or the checker asks. The test's patches are lifted while our own code runs.
    _pack            the arguments become trees, and what the test has changed goes along
    exchange         the student's process works, on the test's budget of time
    _unpack          the reply becomes values, and what the code has changed is changed here
    _run_callback    if the reply calls a function of the test's, that runs, and its result is packed in turn
    _result_of_call  the value is returned, or the exception raised

A test can catch any exception. So when a rule is broken, the failure is recorded in `fatal` first, and then
`Abandoned` is raised. The record stands whatever the test does next.
"""

import sys
import warnings
from dataclasses import dataclass, replace
from typing import Any, NoReturn, Protocol

from autograder.kernel.error_text import case_words
from autograder.kernel.outputs import Stream
from autograder.kernel.seeding import SeedCounter, random_state
from autograder.model import Behaviour, Verdict
from autograder.rpc.allowlist import Allowlist
from autograder.rpc.call_stack import Abandoned, on_behalf_of_test
from autograder.rpc.client import Client
from autograder.rpc.client_objects import StaleProxy, TooMany
from autograder.rpc.codec import NotSerializable
from autograder.rpc.failure import Failure
from autograder.rpc.messages import (
    CALLBACK_CALLS,
    CallbackCall,
    CallbackError,
    CallbackResult,
    FromStudent,
    FromTest,
    Raised,
    Request,
    Result,
    TestOptions,
    UnsendableArguments,
    UnsendableResult,
)
from autograder.rpc.overlay import ABSENT, Place
from autograder.rpc.proxies import CannotCross, remote_of
from autograder.rpc.recent_texts import texts_in
from autograder.rpc.requests import REQUESTS, Call, Query
from autograder.rpc.values.errors import OutOfRoom
from autograder.sandbox.channel import BadMessage
from autograder.sandbox.process import Budget, Stopped

MAX_NESTING = 200  # of calls back and forth
MAX_ITERATIONS = 100_000  # that one test takes of one iterator
_MAX_FAULTS = 20
_MAX_DESCRIPTION_LENGTH = 200
_FAILURE_KEY = "__failure__"  # under which an exception of the student's keeps its `Failure`


class GlobalNames(Protocol):
    """How a conversation keeps the two sides' global names alike. See `checker.isolated.names`."""

    def overrides(self) -> dict[Place, Any]: ...
    def follow(self, name: str, value: Any) -> None: ...


@dataclass(frozen=True)
class TestContext:
    """What a conversation needs to know of its test."""

    __test__ = False  # for pytest

    allowlist: Allowlist
    names: GlobalNames
    reads_docstrings: bool = False
    heeds_warnings: bool = False
    protects_setup_data: bool = False  # see `setup_data`
    muted_streams: tuple[object, ...] = ()  # which are not to get the student's prints


def failure_of(error: BaseException) -> Failure | None:
    """What the student is told if their code raised `error`. None if it is the test's own."""
    attributes = object.__getattribute__(error, "__dict__")  # it may be a proxy
    failure = attributes.get(_FAILURE_KEY)
    if failure is None:
        return None
    notes = attributes.get("__notes__", ())  # which only the test can have added
    return failure.with_notes(map(str, notes)).with_case(case_words(error))


class Conversation:
    """Makes one test's requests, and serves the callbacks that they lead to."""

    def __init__(self, client: Client["Conversation"], context: TestContext) -> None:
        """Begin a test. From here on, all of the client's proxies work on its behalf."""
        self.context = context
        self.allowlist = context.allowlist
        self.fatal: Failure | None = None  # stands even if the test catches `Abandoned`
        self.faults: list[Failure] = []  # of the environment, which the test may catch and word anew
        self.denied_attributes: list[tuple[Any, str]] = []
        self.probed_callback = False  # whether the code wanted more of a test's function than to call it
        self.call_count = 0

        self._client = client
        self._budget = client.session.new_budget()
        self._budgets: tuple[Budget, ...] = ()  # of the outermost request that is under way
        self._has_begun = False  # whether the student's process knows of this test
        self._depth = 0  # of the callbacks that are running, one within another
        self._iterations: dict[int, int] = {}  # by the id of a proxy
        self._sent_patches: dict[Place, Any] = {}
        self._seedings_sent = SeedCounter.count

        client.objects.setup_data.backups.clear()
        client.test = self
        client.is_in_test = True

    def flush(self) -> None:
        """Pass on the test's last changes to values that both sides hold."""
        client = self._client
        if self._has_begun and client.process.is_alive and not self.fatal and client.objects.is_dirty():
            self.query(Query.SYNC)

    def end(self) -> bool:
        """End the test. Returns whether the code changed setup data that the reference leaves alone."""
        objects = self._client.objects
        self._client.is_in_test = False
        if not objects.setup_data.backups:
            return False
        objects.restore_setup_data()
        return True

    @property
    def used_seconds(self) -> float:
        """How much of the test's time the student's code has used."""
        return self._budget.used

    def has_changed(self, value: object) -> bool:
        """Whether either side has changed a shared value during this test."""
        objects = self._client.objects
        return objects.number_of(value) in objects.changed

    # Ending the test early

    def abort(self, failure: Failure) -> Abandoned:
        """Record that the test has failed, unless it has already. Returns the exception to raise."""
        self.fatal = self.fatal or failure
        return Abandoned()

    def flag_for_review(self, message: str) -> NoReturn:
        """Fail the test on a rule of ours. The answer might pass under stock nbgrader, so a person looks."""
        raise self.abort(Failure(Verdict.FAILED, message, needs_review=True))

    def forbid(self, value: Any, use: str) -> NoReturn:
        """Fail the test for a use of the student's object that is not allowed, such as "use `==` on"."""
        kind = value if issubclass(type(value), type) else type(value)
        self.flag_for_review(
            f"This test cannot {use} an object of type `{kind.__name__}`. "
            "Give the kind of value that the question asks for."
        )

    def _abort_for_stale_proxy(self) -> Abandoned:
        message = "This test needs an object from an earlier one, which was lost when your code was stopped."
        return self.abort(Failure(Verdict.ERROR, message))

    # Requests

    def call(self, operation: str, subject: Any, /, *arguments: Any, **keywords: Any) -> Any:
        """Apply a special method, or a `Call`, to a subject in the student's process."""
        try:
            return self._request(operation, subject, arguments, keywords)
        except CannotCross as refusal:
            self.flag_for_review(f"This test cannot pass {refusal} to your code.")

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
            # A number alone is the quickest way to name the subject, where that says all.
            if remote and remote.table is client.objects and not remote.has_contents:
                request.target = remote.number
            else:
                request.arguments = (subject, *arguments)
        if operation in ("__next__", "__getitem__"):
            self._count_iteration(subject, name)

        try:
            reply = self._send(request, name)
        except Stopped as stop:
            if stop.is_timeout and name:
                client.session.note_hang([name])
            raise self.abort(Failure.from_stop(stop, f"`{name}`" if name else "Your code")) from None
        if subject is None:
            return _result_of_query(reply, operation)
        return self._result_of_call(reply, operation, name)

    def _count_iteration(self, subject: Any, name: str) -> None:
        count = self._iterations.get(id(subject), 0) + 1
        self._iterations[id(subject)] = count
        if count > MAX_ITERATIONS:
            self.flag_for_review(
                f"What `{name}` gave had not ended after {MAX_ITERATIONS:,} items. Does it ever end?"
            )

    def _result_of_call(self, reply: FromStudent, operation: str, name: str) -> Any:
        if isinstance(reply, Result):
            return reply.value
        if isinstance(reply, Raised):
            raise self._exception_for_test(reply, operation, name)
        assert isinstance(reply, UnsendableResult)
        self.flag_for_review(f"`{name}` gave back {_description_of(reply)}.")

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
        if operation == "__call__" and not failure.in_student_code:
            failure = replace(failure, function=name)
        object.__getattribute__(error, "__dict__")[_FAILURE_KEY] = failure.with_function_named()
        return error

    def _send(self, request: Request, name: str) -> FromStudent:
        """Send a request, serve the callbacks that come before its reply, and return that, unpacked."""
        client = self._client
        if not self._depth:  # a request from within a callback runs on the outer one's time
            self._budgets = self._budgets_for(name)
        if not self._has_begun:
            is_new_process = client.reconnect()
            if is_new_process and request.target is not None:
                raise self._abort_for_stale_proxy()
            request.new_test = self._begin()
        elif REQUESTS[request.operation].is_read_only:
            request.skips_sync = True
        if not client.process.is_alive:
            raise Stopped("had stopped")

        client.objects.current_name = request.arguments[0] if request.operation is Query.FETCH else name
        message = self._pack(request, sync=not request.skips_sync)
        self._has_begun = True
        try:
            while True:
                reply = self._unpack(client.exchange(message, self._budgets))
                if not isinstance(reply, CALLBACK_CALLS):
                    break
                self._echo(reply)
                message = self._answer_callback(reply)
                client.objects.current_name = name
        except BaseException:
            client.process.stop()  # it may be in the middle of a call
            raise
        if reply.printed or reply.warnings:
            self._echo(reply)
        return reply

    def _budgets_for(self, name: str) -> tuple[Budget, ...]:
        """The test's own budget, and a shorter one if the function `name` leads to one that has hung."""
        reduced = self._client.session.reduced_budget(name) if name else None
        return (self._budget, reduced) if reduced else (self._budget,)

    def _begin(self) -> TestOptions:
        """Get the table of objects ready for this test, and return what the other side must know of it."""
        client = self._client
        context = self.context
        client.objects.callbacks.update(client.replacements.items())
        client.objects.begin_test(
            client.setup_values(), context.reads_docstrings, context.protects_setup_data
        )
        returns_own_objects = Behaviour.RETURN_OWN_OBJECTS in self.allowlist.behaviours
        return TestOptions(
            setup_classes=list(client.objects.setup_classes),
            shares_files=client.files.are_shared,
            wants_own_objects=returns_own_objects or self.allowlist.is_recording,
            records_warnings=context.heeds_warnings,
        )

    def _pack(self, message: FromTest, sync: bool = True) -> FromTest:
        """Encode a message, with all that the test has changed since its last. Raises CannotCross."""
        client = self._client
        patches = self.context.names.overrides()
        if patches or self._sent_patches or client.patches.patches:
            patches |= client.patches.patches
            if not _are_identical(patches, self._sent_patches):
                _add_patches(message, patches)
        if client.files.are_shared and (changes := client.files.changes_to_send()):
            message.files = changes
        client.objects.is_nested = self._depth > 0
        try:
            if not self._depth:
                client.objects.stop_tracking_unchanged()
            client.objects.pack(message, sync)
        except StaleProxy:
            raise self._abort_for_stale_proxy() from None
        except NotSerializable as refusal:
            raise CannotCross(str(refusal)) from None
        self._sent_patches = patches
        if self._seedings_sent != SeedCounter.count:
            message.random_state = random_state()
            self._seedings_sent = SeedCounter.count
        return client.files.with_student_paths(message) if client.files.are_shared else message

    def _unpack(self, message: FromStudent) -> FromStudent:
        """Decode a message, and make the changes that it tells of. If it is nonsense, end the process."""
        client = self._client
        client.is_decoding = True
        self.probed_callback |= message.probed_callback
        try:
            if client.files.are_shared:
                message = client.files.with_checker_paths(message)
            client.note_texts(texts_in(message))
            client.objects.unpack(message)
            if isinstance(message, CALLBACK_CALLS) and message.callback not in client.objects.callbacks:
                raise BadMessage("no callback")
            for name, value in message.rebound_names:
                self.context.names.follow(name, value)
            for name in message.deleted_names:
                self.context.names.follow(name, ABSENT)
            if message.files:
                client.files.receive(message.files)
                client.update_guard()
            return message
        except TooMany as excess:
            name = client.objects.current_name
            self.flag_for_review(f"`{name}` gave back {excess}, which is too many to check.")
        except OutOfRoom as excess:
            self.flag_for_review(f"`{client.objects.current_name}` gave back {excess}.")
        except Exception:
            raise client.process.reject() from None
        finally:
            client.is_decoding = False

    def _echo(self, message: FromStudent) -> None:
        """Print and warn here as the student's code did there, so that a test can capture both."""
        for kind, text in message.printed:
            if kind not in ("stdout", "stderr"):
                continue
            stream = getattr(sys, kind)
            if not isinstance(stream, Stream):  # the test has put in its own, to read what is printed
                self._client.note_texts([text])
            if stream not in self.context.muted_streams:
                stream.write(text)
        for warning in message.warnings:
            warnings.warn(warning, stacklevel=1)

    # Callbacks

    def serve_cell(self, call: FromStudent, budget: Budget) -> FromTest:
        """The packed reply to a running cell that has called a replaced function. Raises Abandoned."""
        self._client.reconnect()
        self._begin()
        self._has_begun = True
        self._budgets = (budget,)
        reply = self._answer_callback(self._unpack(call))
        self._client.objects.drop_unused(reply)
        return reply

    def _answer_callback(self, call: FromStudent) -> FromTest:
        """Run the function that the student's code has called, and return the packed reply."""
        if isinstance(call, UnsendableArguments):
            self.flag_for_review(f"Your code passed {_description_of(call)} to a function of the test.")
        if self._depth >= MAX_NESTING:
            self.flag_for_review(f"Your code and the test called each other more than {MAX_NESTING} deep.")
        assert isinstance(call, CallbackCall)
        objects = self._client.objects
        shared_by_call = objects.newly_shared
        self._depth += 1
        try:
            outcome = self._run_callback(call)
            call.arguments = call.keywords = ()  # so that what the test has not kept can be dropped
            if self.fatal:
                raise Abandoned
            gives_proxy = isinstance(outcome, CallbackResult) and remote_of(outcome.value) is not None
            reply = self._pack(outcome)
            # A replaced function is called by many cells, and each call would cost more than the last.
            # But an iterator that it returns still needs its arguments.
            if call.callback in self._client.replacements and not gives_proxy:
                objects.drop([*shared_by_call, *objects.newly_shared])
            return reply
        except CannotCross as refusal:
            self.flag_for_review(f"This test cannot pass {refusal} to your code.")
        finally:
            self._depth -= 1

    def _run_callback(self, call: CallbackCall) -> FromTest:
        """Call a function of the test's, with the test's patches in force and the guard watching."""
        client = self._client
        function = client.objects.callbacks[call.callback]
        keywords = dict(call.keywords)
        was_in_callback = client.guard.is_in_callback
        client.guard.activate()
        client.guard.is_in_callback = True
        client.patches.apply()
        try:
            return CallbackResult(value=on_behalf_of_test(function, *call.arguments, **keywords))
        except BaseException as error:
            return CallbackError(error=error)
        finally:
            client.patches.lift()
            client.guard.is_in_callback = was_in_callback


def _result_of_query(reply: FromStudent, query: str) -> Any:
    if isinstance(reply, Result) and type(reply.value) in REQUESTS[query].reply_types:
        return reply.value
    raise CannotCross(
        _description_of(reply) if isinstance(reply, UnsendableResult) else "an unreadable value"
    )


def _description_of(message: UnsendableResult | UnsendableArguments) -> str:
    return message.description[:_MAX_DESCRIPTION_LENGTH]


def _are_identical(patches: dict[Place, Any], others: dict[Place, Any]) -> bool:
    """This compares by identity, since `==` could run any code."""
    return patches.keys() == others.keys() and all(value is others[place] for place, value in patches.items())


def _add_patches(message: FromTest, patches: dict[Place, Any]) -> None:
    message.patches = tuple((*place, value) for place, value in patches.items() if value is not ABSENT)
    message.deleted_attributes = [place for place, value in patches.items() if value is ABSENT]
