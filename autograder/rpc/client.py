"""A test's exchanges with the student's process. docs/security.md has the protocol and its rules."""

import sys
import warnings
from collections.abc import Callable
from dataclasses import replace
from types import CodeType, FrameType, NoneType
from typing import Any, NoReturn

from autograder.checker.failure import Failure
from autograder.checker.isolated.names import Names
from autograder.checker.isolated.namespace import Namespace
from autograder.checker.isolated.patches import Patches
from autograder.checker.isolated.script import TestScript
from autograder.checker.isolated.steps import SETUP_FILE, TEST_FILE
from autograder.checker.isolated.watchdog import Abandoned, on_behalf_of_test
from autograder.checker.recent_texts import texts_in
from autograder.checker.session import Session
from autograder.kernel.error_text import case_words
from autograder.kernel.seeding import Seedings, random_state
from autograder.model import Verdict
from autograder.rpc.allowlist import Permits
from autograder.rpc.client_objects import Link, Stale, TooMany
from autograder.rpc.codec import BadMessage, NotSerializable
from autograder.rpc.guard import Guard
from autograder.rpc.overlay import ABSENT
from autograder.rpc.proxies import CannotCross, remote_of
from autograder.rpc.replies import read_reply
from autograder.rpc.shared_files import Files
from autograder.sandbox.channel import Message
from autograder.sandbox.process import Budget, Stopped

MAX_NESTING = 200  # of calls back and forth
MAX_STEPS = 100_000  # that one test takes of one iterator
_MOST_MISHAPS = 20
_FAILURE = "__failure__"
# Our own queries, with the types of what may come back.
_ANSWERS = {
    **dict.fromkeys(("fetch", "path", "files"), (tuple,)),
    **dict.fromkeys(("bind", "nothing"), (NoneType,)),
    "fingerprint": (str, NoneType),
    "file": (bytes, NoneType),
}
_CHANGE_NOTHING = ("fetch", "fingerprint", "path", "file")
# Such a query, with no other key, gives the student's process nothing but a name.
_LOOKUPS, _KEYS_OF_LOOKUP = (*_CHANGE_NOTHING, "files"), frozenset({"do", "arguments", "begin", "quick"})
_TELLING = ("value", "error", "arguments", "keywords", "names", "copies", "printed")
_evaluate = eval  # which a test may patch


def failure_of(error: BaseException) -> Failure | None:
    """What the student is told, if their code raised `error`."""
    attributes = object.__getattribute__(error, "__dict__")
    failure = attributes.get(_FAILURE)
    notes = attributes.get("__notes__", ())  # which only the test can have added
    return failure and failure.with_notes(map(str, notes)).with_case(case_words(error))


class Bridge:
    """Lasts for a notebook, so that a handle outlives the test that got it."""

    names: Names
    permits: Permits

    def __init__(
        self, session: Session, space: Namespace, files: Files, guard: Guard, link: Callable[..., Link]
    ):
        self._session, self._space, self._new_link = session, space, link
        self.files, self.guard, self.patches = files, guard, Patches()
        self._link, self._process = link(self), session.process
        self._evaluates = not space.script.words.isdisjoint({"eval", "exec"})
        self.is_decoding = self.is_open = False
        self.exchanges = 0
        self.holds_secrets = False  # whether the checker has hidden values, which any request might carry
        self.replacements: dict[str, Callable[..., Any]] = {}  # which their process may call at any time
        self.unshown: tuple[object, ...] = ()  # streams that are not to get the student's prints

    def begin(self, cell: TestScript, permits: Permits, names: Names, protected: bool) -> None:
        self.permits, self.names, self.cell, self._protected = permits, names, cell, protected
        self.fatal: Failure | None = None  # stands even if the test catches it
        self.was_probed = False  # whether the student's code wanted more of a callback than to call it
        self.mishaps: list[Failure] = []  # which the test may catch, and report in its own words
        self.missed: list[tuple[Any, str]] = []
        self._budget = self._session.budget()
        self._budgets: tuple[Budget, ...] = ()
        self._sent: dict[tuple[str, str], Any] = {}
        self._steps: dict[int, int] = {}
        self._has_begun, self._depth, self.is_open = False, 0, True
        self._link.overwritten, self._seedings = {}, Seedings.count

    def end(self) -> bool:
        """Returns whether the student's code changed setup data that the reference leaves alone."""
        self.is_open = False
        if overwritten := bool(self._link.overwritten):
            self._link.restore_setup()
        return overwritten

    def run(self, code: CodeType) -> Any:
        """A statement of the test, with its patches in force."""
        self._alert_guard()
        self.patches.apply()
        try:
            return _evaluate(code, self._space.names)
        finally:
            self.patches.lift()

    def _alert_guard(self) -> None:
        self.guard.has_their_files = self.files.have_theirs
        if self.files.have_theirs or self.files.are_shared:
            self.guard.go_on_duty()

    def refuse(self, failure: Failure) -> Abandoned:
        self.fatal = self.fatal or failure
        return Abandoned()

    def flag_for_review(self, message: str) -> NoReturn:
        """The answer might pass under stock nbgrader, so a person will look."""
        raise self.refuse(Failure(Verdict.FAILED, message, is_doubtful=True))

    def forbid(self, value: Any, use: str) -> NoReturn:
        kind = value if issubclass(type(value), type) else type(value)
        self.flag_for_review(
            f"This test cannot {use} an object of type `{kind.__name__}`. "
            "Give the kind of value that the question asks for."
        )

    def is_test(self, frame: FrameType) -> bool:
        """The modules beside the notebook count as part of the tests."""
        return frame.f_code.co_filename.startswith((TEST_FILE, SETUP_FILE, self.files.root))

    def has_changed(self, value: object) -> bool:
        return self._link.number_of(value) in self._link.changed

    def flush(self) -> None:
        """Pass on the test's last changes to values that both sides hold."""
        if self._has_begun and self._process.alive and not self.fatal and self._link.has_news():
            self.query("nothing")

    def serve(self, call: Message, budget: Budget) -> Message:
        """The reply to a cell that has called a replaced function. Raises Abandoned."""
        self._open({})
        self._has_begun, self._budgets = True, (budget,)
        return self._link.release(self._call_back(self._read(call)))

    # Requests

    def ask(self, do: str, subject: Any, /, *arguments: Any, **keywords: Any) -> Any:
        try:
            return self._request(do, subject, arguments, keywords)
        except CannotCross as refusal:
            self.flag_for_review(f"This test cannot pass {refusal} to your code.")

    def operate(self, do: str, subject: Any, other: Any, is_reflected: bool) -> Any:
        """Raises CannotCross for an `other` that the student's process cannot be given."""
        return (
            self._request("reflected", subject, (other, do))
            if is_reflected
            else self._request(do, subject, (other,))
        )

    def query(self, do: str, *arguments: Any) -> Any:
        """One of our own, which runs none of the student's functions. Raises CannotCross."""
        return self._request(do, None, arguments)

    def _request(self, do: str, subject: Any, arguments: tuple[Any, ...], keywords: Any = None) -> Any:
        if self.patches.in_force and (self.patches.owners or self.permits.learning):
            self.patches.lift()
            try:
                return self._request(do, subject, arguments, keywords)
            finally:
                self.patches.apply()
        if self.is_decoding or not self.is_open:
            raise BadMessage("a handle where none can be used")
        if self.fatal:
            raise Abandoned
        remote, message = remote_of(subject), {"do": do}
        name = remote.name if remote else ""
        if subject is not None:
            self.exchanges += 1
            if remote and remote.origin is self._link and not remote.has_content:
                message["on"] = remote.tree[1]
            else:
                arguments = (subject, *arguments)
        if do in ("__next__", "__getitem__"):
            self._count_step(subject, name)
        values = (
            {"arguments": arguments, "keywords": tuple(keywords.items())}
            if keywords
            else {"arguments": arguments}
        )
        try:
            got = self._converse(message, values, name)
        except Stopped as stop:
            if stop.timeout and name:
                self._session.note_hang([name])
            raise self.refuse(Failure.stopped(stop, f"`{name}`" if name else "Your code")) from None
        if "value" in got and (subject is not None or type(got["value"]) in _ANSWERS[do]):
            return got["value"]
        if subject is None:
            raise CannotCross(got.get("not_plain", "an unreadable value"))
        if "error" in got:
            raise self._raised(got["error"], got["failure"], name, do)
        self.flag_for_review(f"`{name}` gave back {got['not_plain']}.")

    def _count_step(self, subject: Any, name: str) -> None:
        steps = self._steps[id(subject)] = self._steps.get(id(subject), 0) + 1
        if steps > MAX_STEPS:
            message = f"What `{name}` gave had not ended after {MAX_STEPS:,} items. Does it ever end?"
            raise self.refuse(Failure(Verdict.FAILED, message, is_doubtful=True))

    def _raised(self, error: BaseException, failure: Failure, name: str, do: str) -> BaseException:
        if self._link.is_ours(error):
            return error
        if failure.mishap and len(self.mishaps) < _MOST_MISHAPS:
            self.mishaps.append(failure)
        # It would end the test's own loop as if all were well.
        if (
            isinstance(error, StopIteration)
            and do != "__next__"
            and not self.permits.allow("operator", "stop")
        ):
            error = RuntimeError(f"{name} raised StopIteration")
        if do == "__call__" and not failure.in_student_code:
            failure = replace(failure, function=name)
        object.__getattribute__(error, "__dict__")[_FAILURE] = failure.placed()
        return error

    def _converse(self, message: Message, values: dict[str, Any], name: str) -> dict[str, Any]:
        """Serves the callbacks that come before the reply."""
        if not self._depth:
            allowance = self._session.allowance(name) if name else None
            self._budgets = (self._budget, allowance) if allowance else (self._budget,)
        if not self._has_begun:
            self._open(message)
        elif message["do"] in _CHANGE_NOTHING:
            message["quick"] = True
        if not self._process.alive:
            raise Stopped("had stopped")
        self._link.name = values["arguments"][0] if message["do"] == "fetch" else name
        message |= self._pack(values, look="quick" not in message)
        self._has_begun = True
        try:
            while "function" in (got := self._exchange(message)):
                self._echo(got)
                message = self._call_back(got)
                self._link.name = name
        except BaseException:
            self._process.stop()  # it may be in the middle of a call
            raise
        if "printed" in got or "warnings" in got:
            self._echo(got)
        return got

    def _open(self, message: Message) -> None:
        if (process := self._session.live()) is not self._process:
            self._link, self._process = self._new_link(self), process
            if "on" in message:
                raise self._lost()
        words = self.cell.words
        self._link.callbacks.update(self.replacements.items())
        self._link.begin(self._space.setup, "__doc__" in words or "getdoc" in words, self._protected)
        options: Message = {"classes": list(self._link.setup_classes), "shares_files": self.files.are_shared}
        options["objects"] = self.permits.learning or "objects" in self.permits.of("operator")
        message["begin"] = options | {"warnings": self.cell.heeds_warnings}

    def _lost(self) -> Abandoned:
        message = "This test needs an object from an earlier one, which was lost when your code was stopped."
        return self.refuse(Failure(Verdict.ERROR, message))

    def _pack(self, values: dict[str, Any], look: bool = True) -> Message:
        patches = self.names.patches()
        if patches or self._sent or self.patches.patches:
            patches |= self.patches.patches
            if patches.keys() != self._sent.keys() or any(v is not self._sent[k] for k, v in patches.items()):
                values["patches"] = tuple(
                    place if v is ABSENT else (*place, v) for place, v in patches.items()
                )
        if self.files.are_shared and (changes := self.files.outgoing()):
            values["files"] = changes
        self._link.is_nested = self._depth > 0
        try:
            if not self._depth:
                self._link.lose_patience()
            message = self._link.pack(values, look)
        except Stale:
            raise self._lost() from None
        except NotSerializable as refusal:
            raise CannotCross(str(refusal)) from None
        self._sent = patches
        if self._seedings != Seedings.count:
            message["random"], self._seedings = random_state(), Seedings.count
        return self.files.translated(message, outgoing=True) if self.files.are_shared else message

    def _exchange(self, message: Message) -> dict[str, Any]:
        if self.holds_secrets and not self._session.is_exposed:
            is_lookup = message.get("do") in _LOOKUPS and _KEYS_OF_LOOKUP.issuperset(message)
            self._session.is_exposed = not is_lookup
        return self._read(self._session.ask(self._link.release(message), self._budgets))

    def _read(self, reply: Message) -> dict[str, Any]:
        self.is_decoding = True
        self.was_probed |= "probed" in reply
        try:
            if self.files.are_shared:
                reply = self.files.translated(reply, outgoing=False)
            texts = texts_in(tree for key, tree in reply.items() if key in _TELLING)
            self._session.sent_back.extend(texts)
            if self._evaluates or self.files.are_shared:
                self.guard.texts.update(texts)
            got = read_reply(reply, self._link)
            for name, *value in got.get("names", ()):
                self.names.follow(name, *value)
            if "files" in got:
                self.files.take(got["files"])
                self._alert_guard()
            return got
        except TooMany as excess:
            self.flag_for_review(f"`{self._link.name}` gave back {excess}, which is too many to check.")
        except Exception:
            raise self._process.reject() from None
        finally:
            self.is_decoding = False

    def _echo(self, got: dict[str, Any]) -> None:
        for stream, text in got.get("printed", ()):
            if (target := getattr(sys, stream)) not in self.unshown:
                target.write(text)
        for warning in got.get("warnings", ()):
            warnings.warn(warning, stacklevel=1)

    def _call_back(self, got: dict[str, Any]) -> Message:
        if "not_plain" in got:
            self.flag_for_review(f"Your code passed {got['not_plain']} to a function of the test.")
        if self._depth >= MAX_NESTING:
            self.flag_for_review(f"Your code and the test called each other more than {MAX_NESTING} deep.")
        self._depth += 1
        try:
            function, arrived = got.pop("function"), self._link.fresh
            outcome = self._run_callback(function, got.pop("arguments"), got.pop("keywords"))
            if self.fatal:
                raise Abandoned
            reply = self._pack(outcome)
            is_replacement = any(function is one for one in self.replacements.values())
            if is_replacement and remote_of(outcome.get("value")) is None:  # an iterator still needs them
                self._link.forget([*arrived, *self._link.fresh])  # or each call would cost more than the last
            return reply
        except CannotCross as refusal:
            self.flag_for_review(f"This test cannot pass {refusal} to your code.")
        finally:
            self._depth -= 1

    def _run_callback(
        self, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> dict[str, Any]:
        self.guard.go_on_duty()
        was_in_callback, self.guard.in_callback = self.guard.in_callback, True
        self.patches.apply()
        try:
            return {"value": on_behalf_of_test(function, *arguments, **keywords)}
        except BaseException as error:
            return {"error": error}
        finally:
            self.patches.lift()
            self.guard.in_callback = was_in_callback
