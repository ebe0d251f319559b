"""The checker's end of the connection to a student's process: all that lasts for a whole notebook.

Each test talks through a `Conversation` of its own. Proxies belong to the client, so that a later test can
use an object that an earlier one got:

    client = Client(session, libraries, files, guard, setup_values, uses_eval=False)
    test = Conversation(client, context)        # becomes `client.test`
    [spread] = test.query(Query.FETCH, "spread")
    spread([9, -1, 3])                          # a request, by way of `client.test`
    test.end()
"""

from collections.abc import Callable, Iterable, Sequence
from types import FrameType
from typing import Any, Generic, Protocol, TypeVar

from autograder.rpc.call_stack import SETUP_FILE, TEST_FILE
from autograder.rpc.client_objects import ClientObjects, Libraries
from autograder.rpc.guard import Guard
from autograder.rpc.messages import REPLIES_TO_TEST, FromStudent, FromTest, Request
from autograder.rpc.patches import Patches
from autograder.rpc.proxies import RunningTest
from autograder.rpc.recent_texts import RecentTexts, SentText, texts_in
from autograder.rpc.requests import REQUESTS
from autograder.rpc.shared_files import SharedFiles
from autograder.sandbox.message import M, Message
from autograder.sandbox.process import Budget, StudentProcess

Test = TypeVar("Test", bound=RunningTest)  # a `Conversation`, which in turn is built on a client

# A lookup with any other field, such as a changed value, tells the student's process more than a name.
_FIELDS_OF_LOOKUP = frozenset({"operation", "arguments", "new_test", "skips_sync"})


class StudentSession(Protocol):
    """What a client needs of the student's running notebook. See `checker.session.Session`."""

    process: StudentProcess
    is_exposed: bool
    sent_texts: RecentTexts
    given_texts: RecentTexts
    keeps_given_texts: bool

    def running_process(self) -> StudentProcess: ...
    def request(self, message: Message, expected: Iterable[type[M]], budgets: Sequence[Budget]) -> M: ...
    def new_budget(self) -> Budget: ...
    def reduced_budget(self, *names: str) -> Budget | None: ...
    def refund(self, seconds: float, budgets: Sequence[Budget]) -> None: ...
    def note_hang(self, names: Iterable[str]) -> None: ...


class Client(Generic[Test]):
    """What all of a notebook's tests share in talking to the student's process."""

    test: Test  # the running test, or else the last one

    def __init__(
        self,
        session: StudentSession,
        libraries: Libraries,
        files: SharedFiles,
        guard: Guard,
        setup_values: Callable[[], dict[str, Any]],
        uses_eval: bool,
    ) -> None:
        """Connect to a session's process.

        `setup_values` gives what the setup cells have made so far, and `uses_eval` says whether any test
        mentions `eval` or `exec`.
        """
        self.session = session
        self.files = files
        self.guard = guard
        self.setup_values = setup_values
        self.patches = Patches()
        self.process = session.process  # the one that `objects` belongs to
        self.objects = ClientObjects(self, libraries, self.process.limits.value_bytes)
        self.holds_secrets = False  # whether the checker has hidden values, which any request might carry
        self.is_in_test = False
        self.is_decoding = False  # whether a reply is being read, during which no request can be made
        self._libraries = libraries
        self._uses_eval = uses_eval

    def reconnect(self) -> bool:
        """Make sure that the student's process runs.

        Returns whether it is a new one, so proxies are stale.
        """
        process = self.session.running_process()
        if process is self.process:
            return False
        self.process = process
        self.objects = ClientObjects(self, self._libraries, process.limits.value_bytes)
        return True

    def exchange(self, message: FromTest, budgets: Sequence[Budget]) -> FromStudent:
        """Send a packed message, and return the student's next one, still packed. Raises Stopped."""
        if self.holds_secrets and not self.session.is_exposed:
            self.session.is_exposed = not _is_lookup(message)
        if self.session.keeps_given_texts:
            self.session.given_texts.extend(texts_in(message))
        self.objects.drop_unused(message)
        return self.session.request(message, REPLIES_TO_TEST, budgets)

    def note_texts(self, texts: Sequence[SentText]) -> None:
        """Remember texts that the student's code has given a test, so that none is taken for the staff's."""
        self.session.sent_texts.extend(texts)
        if self.guard.secret_paths:
            self.guard.secret_paths.note(texts)
        if self._uses_eval or self.files.are_shared:
            self.guard.student_texts.update(texts)

    def update_guard(self) -> None:
        """Have the guard watch, if a file of the student's has crossed or may, or if some are secret."""
        self.guard.has_student_files = self.files.has_student_files
        if self.files.has_student_files or self.files.are_shared or self.guard.secret_paths:
            self.guard.activate()

    def is_test_frame(self, frame: FrameType) -> bool:
        """Whether a frame runs a test's own code. Setup cells and the hand-out's modules count as that."""
        return frame.f_code.co_filename.startswith((TEST_FILE, SETUP_FILE, self.files.root))


def _is_lookup(message: FromTest) -> bool:
    """Whether a message gives the student's process nothing but a name."""
    if not isinstance(message, Request) or not REQUESTS[message.operation].is_lookup:
        return False
    return _FIELDS_OF_LOOKUP.issuperset(vars(message))
