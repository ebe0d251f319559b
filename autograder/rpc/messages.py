"""Every message between the checker and a running student process.

The two take turns. Each line below is what the checker sends, and then what may come back:

    RunCell          ->  StatementDone ..., then CellResult
    FindCallees      ->  Callees
    AskRandomUse     ->  RandomUse
    Request          ->  Result, Raised or UnsendableResult

Before it replies to a `Request`, the student's code may call a function that the test gave it. The checker
may make further requests while that runs, so calls nest as they would in one process:

    Request  ->                                 the test calls `apply(double)`
             <-  CallbackCall                   `apply` calls `double(3)`
    CallbackResult  ->                          6
             <-  Result                         what `apply` returns

An `Encoded` field holds Python values, except between `pack` on one side and `unpack` on the other, where it
holds their JSON tree. See `shared_values`.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from autograder.kernel.cell_options import CellOptions
from autograder.kernel.displays import Piece
from autograder.kernel.error_report import Author, ErrorReport
from autograder.kernel.seeding import RandomState
from autograder.sandbox.control import Progress
from autograder.sandbox.message import Encoded, Message

Keywords = tuple[tuple[str, Any], ...]
FileChanges = tuple[tuple[str, bytes | None], ...]  # each path with its content, or None if it is gone


# Running cells


class RunCell(Message):
    """Run a cell in the student's shell."""

    source: str
    author: Author
    show: bool  # whether to send back what it prints and displays
    max_statements: int | None  # to replay only the first ones of a cell that was stopped
    random_state: RandomState | None  # to start from, so that both processes draw the same numbers
    history: list[str]  # cells to add to `In` first
    options: CellOptions | None


class StatementDone(Progress):
    """One more top-level statement of the running cell has finished."""

    outputs: list[Piece]
    skipped_error: ErrorReport | None  # its error, after which the cell goes on


class CellResult(Message):
    """The reply to `RunCell`."""

    outputs: list[Piece]
    error: ErrorReport | None
    value: float | bool | None  # what its last expression says of a test's points
    test_stderr: str  # what a test itself wrote to standard error
    credit: float = 0.0  # the share of a test's points that `error` leaves, by `nbchecks.credit`
    reason_for_review: str = ""  # that a test has given, with `nbchecks.review`
    opened_staff_files: Sequence[str] = ()  # by the student's code, since the last cell
    staff_file_openings: Sequence[tuple[str, int]] = ()  # how many Python has heard of, whoever's they are


# Questions about the notebook


class FindCallees(Message):
    """Which of the notebook's functions may this one call, however indirectly?"""

    name: str


class Callees(Message):
    """The reply to `FindCallees`, which includes the function itself."""

    names: list[str]


class AskRandomUse(Message):
    """Has the code drawn any random number?"""


class RandomUse(Message):
    """The reply to `AskRandomUse`."""

    has_drawn: bool


# A test's exchanges


class ValueMessage(Message):
    """The base of messages that carry values. Each also brings the other side's shared values up to date."""

    copies: Sequence[Any] = ()  # a number and a tree for each shared value that is new or has changed
    dropped: Sequence[int] = ()  # the numbers of those that are no longer shared


class FromTest(ValueMessage):
    """The base of what a test sends. It tells of all that the test has changed since its last message."""

    # Each patch in force: the dotted name of a module or class, an attribute, and its value. None: no change.
    patches: Encoded[tuple[tuple[str, str, Any], ...] | None] = None
    deleted_attributes: Sequence[tuple[str, str]] = ()  # the patches that delete one. Sent with `patches`.
    files: Encoded[FileChanges] = ()
    random_state: RandomState | None = None  # if the test has set a seed


class TestOptions(Message):
    """What holds for the whole of one test."""

    __test__ = False  # for pytest

    setup_classes: list[str]  # the names of the setup cells' classes, which both sides have
    shared_modules: list[str]  # those of the hand-out whose classes count as such
    shares_files: bool
    wants_own_objects: bool  # whether the reference gives this test objects of its own classes
    records_warnings: bool


class Request(FromTest):
    """Do something in the student's process: one of those in the table in `requests`."""

    operation: str
    target: int | None = None  # the number of the student's object that is its first argument
    arguments: Encoded[tuple[Any, ...]]
    keywords: Encoded[tuple[tuple[Any, Any], ...]] = ()  # a name may be of a subclass of `str`
    new_test: TestOptions | None = None  # in the first request of a test
    skips_sync: bool = False  # it can change nothing, so neither side looks for changes to shared values


class CallbackResult(FromTest):
    """The test's function has returned."""

    value: Encoded[Any]


class CallbackError(FromTest):
    """The test's function has raised an exception."""

    error: Encoded[Any]


class ClassDescription(NamedTuple):
    """A class in the student's process, as far as the checker needs it to make a proxy class."""

    number: int
    name: str
    path: str  # as `module:name`
    ancestors: list[int]  # their numbers, nearest first
    overrides: dict[str, bool]  # the methods that it has of its own. False for one that it sets to None.
    abstract_bases: list[str]  # the names of those in `abstract_types` that it counts as


class FromStudent(ValueMessage):
    """The base of what a test receives. It tells of all that the code has done since the last message."""

    rebound_names: Encoded[Keywords] = ()  # of those that the test knows, each with its new value
    deleted_names: Encoded[tuple[str, ...]] = ()
    files: Encoded[FileChanges] = ()
    warnings: Encoded[tuple[Warning, ...]] = ()
    printed: Sequence[Piece] = ()
    classes: Sequence[ClassDescription] = ()  # that the checker has not met yet
    has_subclass: bool = False  # whether an instance of a subclass went as its well-known base
    has_own_methods: bool = False  # whether that left behind methods that the notebook defines
    has_watched_calls: bool = False  # whether any are waiting. See `watching`.


class Result(FromStudent):
    """The request has returned."""

    value: Encoded[Any]


class Raised(FromStudent):
    """The request has raised an exception."""

    error: Encoded[BaseException]
    report: ErrorReport


class UnsendableResult(FromStudent):
    """The request has ended with something that cannot cross."""

    description: str  # a noun phrase, such as "a value too large to check"


class CallbackCall(FromStudent):
    """The student's code calls a function that the test gave it."""

    callback: int
    arguments: Encoded[tuple[Any, ...]]
    keywords: Encoded[Keywords]


class UnsendableArguments(FromStudent):
    """The student's code calls a function of the test's with something that cannot cross."""

    callback: int
    description: str


CALLBACK_CALLS = (CallbackCall, UnsendableArguments)
REPLIES_TO_TEST = (Result, Raised, UnsendableResult, *CALLBACK_CALLS)
