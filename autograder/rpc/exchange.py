"""One test's messages to and from the student's process, with all that must travel along with them.

_pack          the arguments become trees, and what the test has changed goes along
(the wait)     the student's process works, on the test's budget of time
_unpack        the reply becomes values, and what the code has changed is changed here
_run_callback  if the reply calls a function of the test's, that runs, and its result is packed in turn
"""

import sys
import warnings
from typing import Any

from autograder.kernel.outputs import Stream
from autograder.kernel.seeding import RandomState, SeedCounter, random_state
from autograder.model import Behaviour, Verdict
from autograder.rpc.call_stack import Abandoned, on_behalf_of_test
from autograder.rpc.client import Client
from autograder.rpc.client_objects import StaleProxy, TooMany
from autograder.rpc.conversation_state import ConversationState
from autograder.rpc.failure import Failure
from autograder.rpc.messages import (
    CALLBACK_CALLS,
    CallbackCall,
    CallbackError,
    CallbackResult,
    FromStudent,
    FromTest,
    Request,
    TestOptions,
    UnsendableArguments,
    UnsendableResult,
)
from autograder.rpc.overlay import ABSENT, Place
from autograder.rpc.proxies import CannotCross
from autograder.rpc.recent_texts import texts_in
from autograder.rpc.requests import REQUESTS, Query
from autograder.rpc.values.errors import NotSerializable, OutOfRoom
from autograder.sandbox.channel import BadMessage
from autograder.sandbox.process import Budget, Stopped

MAX_NESTING = 200  # of calls back and forth
_REAL_SHARE = 0.1  # of the time before a timeout, for crossing to be a possible cause
_GIVE_FUNCTIONS_BY_NAME = (Query.FETCH, Query.WATCH, Query.UNWATCH)
_MAX_DESCRIPTION_LENGTH = 200


class Exchange:
    """Sends one test's requests, and serves the callbacks that they lead to."""

    def __init__(self, client: Client[Any], test: ConversationState) -> None:
        self.has_begun = False  # whether the student's process knows of this test
        self._client = client
        self._test = test
        self._budget = client.session.new_budget()
        self._budgets: tuple[Budget, ...] = ()  # of the outermost request that is under way
        self._depth = 0  # of the callbacks that are running, one within another
        self._sent_patches: dict[Place, Any] = {}
        self._seedings_sent = set(SeedCounter.counts.items())
        self._seeded_states: RandomState = {}  # as they were last sent
        self._crossing_seconds = 0.0

    @property
    def used_seconds(self) -> float:
        """How much of the test's time the student's code has used."""
        return self._budget.used

    def note_crossing(self, seconds: float) -> None:
        """The checker has spent this time on the protocol. The student's process is let off as much.

        It has done the same work at its end, and its own word for how long that took could not be trusted.
        """
        self._crossing_seconds += seconds
        self._client.session.refund(seconds, self._budgets)

    def end(self) -> None:
        """Note what only the whole test shows to be inexact."""
        if not self.has_begun:
            return
        objects = self._client.objects
        if objects.changed:
            self._test.exactness.note("a value that was changed after it had crossed")
        if method := objects.setup_classes.kept_method:
            self._test.exactness.note_refusal(f"An attribute may not replace the staff's `{method[:40]}`.")
        timed_out = self._test.fatal and self._test.fatal.verdict is Verdict.TIMEOUT
        if timed_out and self._crossing_seconds > _REAL_SHARE * self._budget.seconds:
            self._test.exactness.note("a timeout in which much of the time went on crossing")

    # Sending and receiving

    def send(self, request: Request, name: str) -> FromStudent:
        """Send a request, serve the callbacks that come before its reply, and return that, unpacked."""
        client = self._client
        if not self._depth:  # a request from within a callback runs on the outer one's time
            self._budgets = self._budgets_for(name)
        if not self.has_begun:
            is_new_process = client.reconnect()
            if is_new_process and request.target is not None:
                raise self._abort_for_stale_proxy()
            request.new_test = self._begin()
        elif REQUESTS[request.operation].is_read_only:
            request.skips_sync = True
        if not client.process.is_alive:
            raise Stopped("had stopped")

        client.objects.current_name = request.arguments[0] if request.operation is Query.FETCH else name
        client.objects.expects_functions = request.operation in _GIVE_FUNCTIONS_BY_NAME
        message = self._pack(request, sync=not request.skips_sync)
        self.has_begun = True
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
        context = self._test.context
        client.objects.begin_test(
            client.setup_values(), context.reads_docstrings, context.protects_setup_data
        )
        client.objects.decoder.on_masked = self._test.masked_items.on_arrival
        if context.fills_masked_items:  # or one that is still shared would not come again
            client.objects.drop_all()
        setup_classes = client.objects.setup_classes
        returns_own_objects = Behaviour.RETURN_OWN_OBJECTS in self._test.allowlist.behaviours
        return TestOptions(
            setup_classes=list(setup_classes.of_cells),
            shared_modules=list(setup_classes.modules),
            shares_files=client.files.are_shared,
            wants_own_objects=returns_own_objects or self._test.allowlist.is_recording,
            records_warnings=context.heeds_warnings,
        )

    def _pack(self, message: FromTest, sync: bool = True) -> FromTest:
        """Encode a message, with all that the test has changed since its last. Raises CannotCross."""
        client = self._client
        patches = self._test.context.names.overrides()
        if patches or self._sent_patches or client.patches.patches:
            patches |= client.patches.patches
            if not _are_identical(patches, self._sent_patches):
                _add_patches(message, patches)
        if client.files.are_shared and (changes := client.files.changes_to_send()):
            message.files = changes
        client.objects.is_nested = self._depth > 0
        try:
            if not self._depth and client.objects.stop_tracking_unchanged():
                self._test.exactness.note("a limit on how much is compared for changes")
            client.objects.pack(message, sync)
        except StaleProxy:
            raise self._abort_for_stale_proxy() from None
        except NotSerializable as refusal:
            self._test.exactness.note(str(refusal))
            raise CannotCross(str(refusal)) from None
        self._test.exactness.look_at_message(message)
        self._sent_patches = patches
        if self._seedings_sent != SeedCounter.counts.items():
            self._add_seeded_states(message)
        return client.files.with_student_paths(message) if client.files.are_shared else message

    def _add_seeded_states(self, message: FromTest) -> None:
        """Pass on the generators that the test has seeded anew. The others must go on as they were."""
        seedings = set(SeedCounter.counts.items())
        states = random_state()
        message.random_state = {name: states[name] for name, _ in seedings - self._seedings_sent}
        self._seeded_states |= message.random_state
        self._seedings_sent = seedings

    def note_seeded_draws(self) -> None:
        """At the end, note if the test went on with a seeded generator, which one process would share."""
        if any(random_state()[name] != state for name, state in self._seeded_states.items()):
            self._test.exactness.note("a seeded generator that both sides draw from")

    def _unpack(self, message: FromStudent) -> FromStudent:
        """Decode a message, and make the changes that it tells of. If it is nonsense, end the process."""
        client = self._client
        client.is_decoding = True
        try:
            if client.files.are_shared:
                message = client.files.with_checker_paths(message)
            client.note_texts(texts_in(message))
            self._test.exactness.look_at_message(message)
            client.objects.unpack(message)
            if self._test.masked_items.are_filled:  # so that neither side takes that for a change
                client.objects.drop_all()
            if isinstance(message, CALLBACK_CALLS) and message.callback not in client.objects.callbacks:
                raise BadMessage("no callback")
            for name, value in message.rebound_names:
                self._test.context.names.follow(name, value)
            for name in message.deleted_names:
                self._test.context.names.follow(name, ABSENT)
            if message.files:
                for name in client.files.receive(message.files):
                    self._test.exactness.note_refusal(f"The code may not change the test's {name}.")
                client.update_guard()
            return message
        except TooMany as excess:
            name = client.objects.current_name
            self._test.stop_at_limit(f"`{name}` gave back {excess}, which is too many to check.")
        except OutOfRoom as excess:
            self._test.stop_at_limit(f"`{client.objects.current_name}` gave back {excess}.")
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
                self._test.exactness.note("prints that the test captures")
            if stream not in self._test.context.muted_streams:
                stream.write(text)
        for warning in message.warnings:
            warnings.warn(warning, stacklevel=1)

    def _abort_for_stale_proxy(self) -> Abandoned:
        message = "This test needs an object from an earlier one, which was lost when your code was stopped."
        self._test.exactness.note("an object that was lost when the process was started again")
        return self._test.abort(Failure(Verdict.ERROR, message))

    # Callbacks

    def _answer_callback(self, call: FromStudent) -> FromTest:
        """Run the function that the student's code has called, and return the packed reply."""
        if isinstance(call, UnsendableArguments):
            self._test.stop_at_limit(f"Your code passed {description_of(call)} to a function of the test.")
        if self._depth >= MAX_NESTING:
            self._test.stop_at_limit(
                f"Your code and the test called each other more than {MAX_NESTING} deep."
            )
        assert isinstance(call, CallbackCall)
        self._depth += 1
        try:
            outcome = self._run_callback(call)
            call.arguments = call.keywords = ()  # so that what the test has not kept can be dropped
            if self._test.fatal:
                raise Abandoned
            return self._pack(outcome)
        except CannotCross as refusal:
            self._test.stop_at_limit(f"This test cannot pass {refusal} to your code.")
        finally:
            self._depth -= 1

    def _run_callback(self, call: CallbackCall) -> FromTest:
        """Call a function of the test's, with the test's patches in force and the guard watching."""
        client = self._client
        function = client.objects.callbacks[call.callback]
        self._test.exactness.note("a function of the test's")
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


def description_of(message: UnsendableResult | UnsendableArguments) -> str:
    """The noun phrase for what could not cross. The student's process is not trusted to keep it short."""
    return message.description[:_MAX_DESCRIPTION_LENGTH]


def _are_identical(patches: dict[Place, Any], others: dict[Place, Any]) -> bool:
    """This compares by identity, since `==` could run any code."""
    return patches.keys() == others.keys() and all(value is others[place] for place, value in patches.items())


def _add_patches(message: FromTest, patches: dict[Place, Any]) -> None:
    message.patches = tuple((*place, value) for place, value in patches.items() if value is not ABSENT)
    message.deleted_attributes = [place for place, value in patches.items() if value is ABSENT]
