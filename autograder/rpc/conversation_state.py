"""How one test stands: what it may do, whether it has been ended early, and whether it is still exact.

A test can catch any exception. So when a rule is broken, the failure is recorded in `fatal` first, and then
`Abandoned` is raised. The record stands whatever the test does next.
"""

from dataclasses import dataclass
from typing import Any, NoReturn, Protocol

from autograder.model import Verdict
from autograder.rpc.allowlist import Allowlist
from autograder.rpc.call_stack import Abandoned
from autograder.rpc.exactness import Exactness
from autograder.rpc.failure import Failure
from autograder.rpc.masked_items import MaskedItems
from autograder.rpc.overlay import Place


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
    fills_masked_items: bool = False  # see `masked_items`
    muted_streams: tuple[object, ...] = ()  # which are not to get the student's prints


class ConversationState:
    """The part of a `Conversation` that its `Exchange` needs too."""

    def __init__(self, context: TestContext) -> None:
        self.context = context
        self.allowlist = context.allowlist
        self.fatal: Failure | None = None  # stands even if the test catches `Abandoned`
        self.exactness = Exactness()
        self.masked_items = MaskedItems(context.fills_masked_items)

    def abort(self, failure: Failure) -> Abandoned:
        """Record that the test has failed, unless it has already. Returns the exception to raise."""
        self.fatal = self.fatal or failure
        return Abandoned()

    def stop_at_limit(self, message: str) -> NoReturn:
        """Fail the test on a limit of ours, which one process does not have."""
        self.exactness.note(f'a limit ("{message}")')
        raise self.abort(Failure(Verdict.FAILED, message))

    def refuse(self, message: str) -> NoReturn:
        """Fail the test on one of the rules in docs/security.md."""
        self.exactness.note_refusal(message)
        raise self.abort(Failure(Verdict.FAILED, message))

    def forbid(self, value: Any, use: str) -> NoReturn:
        """Fail the test for a use of the student's object that is not allowed, such as "use `==` on"."""
        kind = value if issubclass(type(value), type) else type(value)
        self.refuse(
            f"This test cannot {use} an object of type `{kind.__name__}`. "
            "Give the kind of value that the question asks for."
        )
