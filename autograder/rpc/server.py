"""The student process's end of a test: it carries out each `Request`, and calls back to the test.

The student's code shares this process and can rewrite all of it, so the checker trusts nothing from here.
Everything in this module serves only to give honest code the same results as it would get in one process.
"""

import contextlib
import os
import sys
import threading
import types
import warnings
from collections.abc import Callable
from typing import Any

from autograder.kernel.outputs import MAX_PRINTED
from autograder.kernel.seeding import set_random_state
from autograder.kernel.shell import StudentShell
from autograder.rpc.batches import Batches
from autograder.rpc.callbacks import FunctionProxy
from autograder.rpc.folder import Folder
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
from autograder.rpc.notebook_state import NotebookState
from autograder.rpc.requests import REQUESTS
from autograder.rpc.server_objects import ServerObjects
from autograder.rpc.setup_instances import SetupClasses
from autograder.rpc.values.errors import NotSerializable, OutOfRoom
from autograder.rpc.watching import Watches
from autograder.sandbox.channel import Frame, TooLarge
from autograder.sandbox.limits import Limits
from autograder.sandbox.message import from_frame

_OUR_FRAMES = 12  # for each call back and forth, which do not count against the code's depth of recursion
_BETWEEN_TESTS = TestOptions(
    setup_classes=[], shared_modules=[], shares_files=False, wants_own_objects=False, records_warnings=False
)


class Server:
    """Answers the requests of all of a notebook's tests."""

    def __init__(
        self, shell: StudentShell, limits: Limits, send: Callable[[Frame], None], receive: Callable[[], Frame]
    ) -> None:
        self._shell = shell
        self._outputs = shell.outputs
        self._send = send
        self._receive = receive
        self._state = NotebookState(shell.user_ns, shell.user_ns_hidden, shell.reference_module)
        self._watches = Watches([shell.user_ns, vars(shell.reference_module)])
        self._batches = Batches()
        self._objects = ServerObjects(self._call_back, limits.value_bytes)
        self._options = _BETWEEN_TESTS
        self._warnings: list[Warning] = []  # that the test has yet to hear of
        self._depth = 0  # of the requests that are under way, one within another
        self._lock = threading.RLock()  # of the connection, since the code may call back from its threads
        owners = {NotebookState: self._state, Watches: self._watches, Batches: self._batches}
        self._handlers = {
            name: types.MethodType(row.handler, owners[row.method_of]) if row.method_of else row.handler
            for name, row in REQUESTS.items()
        }
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._drop_wrappers)

    def respond(self, request: Request) -> None:
        """Carry out a request that is still packed, and send the reply."""
        if request.new_test:
            self._begin_test(request.new_test)
        if not self._depth:
            self._objects.reset_sync_budget()
        self._depth += 1
        reply = self._perform(request)
        request.arguments = request.keywords = ()  # so that what the code has not kept can be dropped
        with self._lock:
            self._depth -= 1
            self._send_packed(reply)

    def forget_files(self) -> None:
        """Take the working folder as it is now for unchanged."""
        self._state.folder = Folder(self._state.folder.root)

    def end_test(self) -> None:
        """Tidy up as at the end of any cell. A figure of a test's arguments must not show under the next."""
        pyplot = sys.modules.get("matplotlib.pyplot")
        if self._options is not _BETWEEN_TESTS and pyplot and pyplot.get_fignums():
            pyplot.close("all")
        self._state.end_test()
        self._watches.end_test()
        self._batches.end_test()
        self._options = _BETWEEN_TESTS

    def _begin_test(self, options: TestOptions) -> None:
        self.end_test()
        self._options = options
        self._outputs.start_cell(MAX_PRINTED)
        self._objects.wants_own_objects = options.wants_own_objects
        self._share_classes(options)
        if options.shares_files:
            self._state.folder.changes()  # so that only this test's own changes are reported

    def _share_classes(self, options: TestOptions) -> None:
        values = {name: self._state.names.get(name) for name in options.setup_classes}
        classes = {name: value for name, value in values.items() if isinstance(value, type)}
        self._objects.setup_classes = SetupClasses(classes, options.shared_modules, may_import=True)

    def _perform(self, request: Request) -> FromStudent:
        """Run a request's handler, and return the packed reply.

        This has a frame of its own, so that all that it refers to is let go before the reply is sent.
        """
        reply: FromStudent
        try:
            self._unpack(request)
            handler = self._handlers[request.operation]
            arguments = request.arguments
            if request.target is not None:
                arguments = (self._objects.exported[request.target], *arguments)
            keywords = dict(request.keywords) if request.keywords else {}
            if self._state.overlay.owners or self._options.records_warnings:
                value = self._call_as_patched(handler, arguments, keywords)
            else:
                value = handler(*arguments, **keywords)
            reply = Result(value=value)
        except OutOfRoom:  # in building the arguments
            reply = UnsendableResult(description="nothing, since the test's data was too large to check")
        except BaseException as error:
            reply = Raised(error=error, report=self._shell.describe(error))
            error.__traceback__ = None
            error.__context__ = None
        with self._lock:
            self._objects.is_nested = self._depth > 1
            return self._pack(reply, sync=not request.skips_sync)

    def _call_as_patched(self, handler: Callable[..., Any], arguments: Any, keywords: dict[str, Any]) -> Any:
        """Call a handler with the test's patches in force, and record its warnings if the test asks."""
        with contextlib.ExitStack() as stack:
            if self._options.records_warnings:
                stack.enter_context(warnings.catch_warnings(action="always"))
                warnings.showwarning = self._record_warning
            self._state.overlay.apply()
            try:
                return handler(*arguments, **keywords)
            finally:
                self._state.overlay.lift()

    def _record_warning(self, message: Any, *place: Any, **more: Any) -> None:
        self._warnings.append(message)

    def _call_back(self, callback: int, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Call a function of the test's, and serve the requests that it makes meanwhile."""
        with self._lock:
            if not self._depth:
                raise RuntimeError("This function belongs to a test, which has ended.")
            self._state.overlay.lift()
            self._objects.is_nested = True
            # The checker takes only plain strings as names, and these may be NumPy's or an enumeration's.
            pairs = tuple((str.__str__(name), value) for name, value in keywords.items())
            call = CallbackCall(callback=callback, arguments=arguments, keywords=pairs)
            self._send_packed(self._pack(call))
            sys.setrecursionlimit(sys.getrecursionlimit() + _OUR_FRAMES)
            while True:
                message = from_frame(self._receive(), (CallbackResult, CallbackError, Request))
                if not isinstance(message, Request):
                    break
                self.respond(message)
            sys.setrecursionlimit(sys.getrecursionlimit() - _OUR_FRAMES)
            self._unpack(message)
            try:
                if isinstance(message, CallbackError):
                    raise message.error
                assert isinstance(message, CallbackResult)
                return message.value
            finally:
                self._state.overlay.apply()

    def _drop_wrappers(self) -> None:
        """A pool's process has no connection to the test, so it calls the functions that the test wrapped."""
        overlay = self._state.overlay
        if overlay.in_force:
            overlay.lift()
            overlay.patches = {
                place: value for place, value in overlay.patches.items() if type(value) is not FunctionProxy
            }
            overlay.apply()

    def _unpack(self, message: FromTest) -> None:
        """Decode a message, and make the changes that the test has made on its side."""
        self._objects.unpack(message)
        if message.random_state:
            set_random_state(message.random_state)
        if message.files:
            self._state.folder.apply(message.files)
        if message.patches is not None:
            self._state.take_patches(message)
            message.patches = None  # the overlay alone is to keep them alive

    def _pack(self, message: FromStudent, sync: bool = True) -> FromStudent:
        """Encode a message with the changes that the code has made, or else return one that says why not."""
        self._state.add_name_changes(message)
        if self._options.shares_files and (changes := self._state.folder.changes()):
            message.files = changes
        if self._warnings:
            message.warnings = tuple(self._warnings)
            self._warnings = []
        try:
            self._objects.pack(message, sync)
        except NotSerializable as refusal:
            message = _unsendable(message, str(refusal))
        except Exception:
            message = _unsendable(message, "an unreadable value")
        if self._outputs.pieces:
            message.printed = self._outputs.drain()
            self._outputs.start_cell(MAX_PRINTED)
        return message

    def _send_packed(self, message: FromStudent) -> None:
        self._objects.drop_unused(message)
        self._objects.add_notices(message)
        if self._watches.calls:
            message.has_watched_calls = True
        try:
            self._send(message.to_frame())
        except TooLarge:
            # The checker never sees the values, but must still hear of what keeps the two tables alike.
            refusal = _unsendable(message, "a value too large to check")
            refusal.classes = message.classes
            refusal.dropped = message.dropped
            self._objects.drop_all()
            self._objects.drop_unused(refusal)
            self._send(refusal.to_frame())


def _unsendable(message: FromStudent, description: str) -> FromStudent:
    """The message to send in place of one whose values cannot cross."""
    if isinstance(message, CALLBACK_CALLS):
        return UnsendableArguments(callback=message.callback, description=description)
    return UnsendableResult(description=description)
