"""The global names during one test: fetching the student's, and passing on what the test binds.

    RATE = 0                    # the student's `interest` reads the global `RATE`
    assert interest(100) == 0

Before this test, `prepare` fetches `interest`, and starts to watch `RATE`, which the test may rebind. With
each request, `overrides` then tells the student's process that `RATE` is now 0. After the test, `commit`
removes what was fetched, and records in the namespace that `RATE` has been rebound.

Three more cases make up the rest of this module:

- A check of given data itself, as `assert len(table) == 3`, must look at the *student's copy* of that data.
- What a visible test binds is *exported*: the student had it when they ran the notebook, and may use it
  later.
- In a trial, setup data that the reference has changed is recorded as the student's.
"""

import builtins
import contextlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

from autograder.checker.isolated.namespace import Namespace
from autograder.checker.isolated.script import Owner, TestScript
from autograder.checker.isolated.steps import Step
from autograder.rpc.allowlist import Allowlist
from autograder.rpc.conversation import Conversation
from autograder.rpc.identity import CODE, UNKNOWN, fingerprint_of, import_path_of, is_code
from autograder.rpc.overlay import ABSENT, MAIN, Place
from autograder.rpc.proxies import CannotCross, remote_of
from autograder.rpc.requests import Query

_BUILT_INS = frozenset(dir(builtins))
_NOTHING: Any = object()  # unlike ABSENT, this is never the value of a name


@dataclass(frozen=True)
class _StudentCopy:
    """The student's version of some setup data, as it arrived."""

    value: Any
    fingerprint: str


@dataclass
class _NameInTest:
    """All that one test knows of one global name."""

    # Fetching it
    fetched: Any = _NOTHING  # the student's value, or ABSENT if they have none
    was_undefined: bool = False
    unusable_as: str = ""  # what it is, as a noun phrase, if it could not be fetched
    student_copy: _StudentCopy | None = None  # if it is setup data, and was fetched all the same
    may_change_in_trial: bool = False  # whether that copy was fetched to see if the reference changes it

    # Rebinding it
    is_watched: bool = False
    student_sees: Any = _NOTHING  # the checker's value for what the student's process has, if it has one
    is_shared: bool = False  # whether it meant something to the student's code before this test
    is_setup_code: bool = False  # whether setup bound it to a function, a class or a module
    exported: Any = _NOTHING  # the value that the student's process has been given for good


class TestNames:
    """Keeps the tests' namespace and the student's alike, for the length of one test."""

    __test__ = False  # for pytest

    def __init__(
        self, namespace: Namespace, test: TestScript, allowlist: Allowlist, is_read: Callable[[str], bool]
    ) -> None:
        """`is_read` tells whether a function of the student's notebook mentions a name."""
        self._namespace = namespace
        self._test = test
        self._allowlist = allowlist
        self._is_read = is_read
        self._names: defaultdict[str, _NameInTest] = defaultdict(_NameInTest)
        self._being_exported: Collection[str] = ()  # what the running statement binds, if it is exported
        for name in namespace.rebound_names():
            self._names[name].is_watched = True

    @property
    def undefined(self) -> list[str]:
        """The student's names that the test wanted, and that they have not defined."""
        return [name for name, state in self._names.items() if state.was_undefined]

    @property
    def unusable(self) -> dict[str, str]:
        """The student's names that could not be fetched, each with a noun phrase for what it is."""
        return {name: state.unusable_as for name, state in self._names.items() if state.unusable_as}

    @property
    def given(self) -> set[str]:
        """The names that the test reaches, and that have the checker's value rather than the student's."""
        fetched = {name for name, state in self._names.items() if state.fetched is not _NOTHING}
        return self._test.reaches - fetched - self._namespace.student_names()

    # Before the test

    def prepare(self, conversation: Conversation, student_copies: Iterable[str]) -> None:
        """Put the student's values into the tests' namespace, and start to watch what the test may rebind.

        `student_copies` names the setup data of which this test is to see the student's version.
        """
        namespace = self._namespace
        if self._allowlist.is_recording:
            self._record_changed_data(conversation)
        self._clear_student_names()
        for name in sorted(student_copies):
            if not namespace.is_students(name) and not self._names[name].student_copy:
                self._use_student_copy(conversation, name)
        for name in sorted(filter(namespace.is_students, self._test.reaches)):
            try:
                self._take(name, self._fetch(conversation, name))
            except CannotCross as refusal:
                self._names[name].unusable_as = str(refusal)
        self._watch(filter(self._matters_to_student, self._test.may_rebind))
        # Worked out here because looking at a value can send a request, which `overrides` must never do.
        for name, state in list(self._names.items()):
            if state.is_watched:
                record = namespace.records[name]
                state.is_shared = True
                state.is_setup_code = record.is_from_setup and is_code(record.shared_value)

    def _clear_student_names(self) -> None:
        """Add those that only the trial or this test shows to be the student's. Then drop our own values."""
        namespace = self._namespace
        must_be_undefined = self._test.forbids - namespace.values.keys()
        for name in (*self._allowlist.student_names, *must_be_undefined):
            if not namespace.is_students(name):
                namespace.assign_to_student(name)
        for name in namespace.student_names():
            namespace.records[name].shared_value = ABSENT
            namespace.values.pop(name, None)
            if name in self._names:
                self._names[name].is_watched = False

    def _fetch(self, conversation: Conversation, name: str) -> Any:
        """The student's value for a name, or ABSENT. Raises CannotCross.

        A test may compare with `isclose`, which the student then must not supply. So where the solution
        imports the name, the student must have imported the same thing, and the checker uses its own.
        """
        own_value = _import(self._namespace.records[name].library_import, name)
        path = import_path_of(own_value)
        if not path:
            return _only(conversation.query(Query.FETCH, name))
        student_path = _only(conversation.query(Query.IMPORT_PATH, name))
        if student_path is ABSENT:
            return ABSENT
        if type(student_path) is not str or student_path != path:
            description = f"not {path.replace(':', '.').rstrip('.')}"
            conversation.exactness.note_refusal(f"`{name}` is {description}, which the test compares with.")
            raise CannotCross(description)
        return own_value

    def _take(self, name: str, value: Any) -> None:
        self._names[name].fetched = value
        if value is ABSENT:
            self._names[name].was_undefined = True
        else:
            self._namespace.values[name] = value

    def _use_student_copy(self, conversation: Conversation, name: str) -> None:
        """Have the test see the student's version of some setup data, where that is safe."""
        with contextlib.suppress(CannotCross):
            value = _only(conversation.query(Query.FETCH, name))
            own_value = self._namespace.records[name].shared_value
            # A proxy could judge, unless all that a test can ask of it is `is`.
            is_sentinel = type(own_value) is object
            if value is not ABSENT and (remote_of(value) is None or is_sentinel):
                self._take(name, value)
                fingerprint = fingerprint_of(own_value if is_sentinel else value)
                self._names[name].student_copy = _StudentCopy(value, fingerprint)

    def _record_changed_data(self, conversation: Conversation) -> None:
        """In a trial, record as the student's the data that the reference has made or changed."""
        namespace = self._namespace
        for name in sorted(self._test.reaches - _BUILT_INS):
            record = namespace.records[name]
            if record.owner is Owner.STUDENT or record.is_rebound:
                continue
            own_value = namespace.values.get(name, ABSENT)
            if own_value is not ABSENT and own_value is not record.shared_value:  # a test made it
                continue
            fingerprint = conversation.query(Query.FINGERPRINT, name)
            if fingerprint in (None, CODE):
                continue
            last_fingerprint = record.reference_fingerprint
            record.reference_fingerprint = fingerprint
            if own_value is ABSENT:
                is_changed = True
            elif fingerprint == UNKNOWN:
                is_changed = name in namespace.script.mentioned_by_answers
            else:
                is_changed = fingerprint not in (last_fingerprint, fingerprint_of(own_value))

            if is_changed:
                self._allowlist.student_names.record(name)
            elif name in namespace.script.read_by_functions and fingerprint == fingerprint_of(own_value):
                # The reference's functions may yet change it during this test, which `commit` will see.
                self._use_student_copy(conversation, name)
                self._names[name].may_change_in_trial = True

    def _matters_to_student(self, name: str) -> bool:
        """Whether the student's code may know a name already, so that rebinding it must reach them."""
        record = self._namespace.records[name]
        if record.owner is Owner.STUDENT or record.is_from_setup:
            return True
        return name in self._namespace.script.read_by_functions or name in _BUILT_INS

    def _watch(self, names: Iterable[str]) -> None:
        for name in names:
            state = self._names[name]
            if not state.is_watched:
                state.is_watched = True
                state.student_sees = self._namespace.values.get(name, ABSENT)

    # During the test

    def begin_statement(self, exported_names: Collection[str]) -> None:
        """Say what the next statement binds, if the student's code may rely on that."""
        self._being_exported = exported_names
        self._watch(exported_names)

    def note_exported(self, values: dict[str, Any]) -> None:
        """The student's process has been given these values for good."""
        for name, value in values.items():
            self._names[name].exported = value

    def overrides(self) -> dict[Place, Any]:
        """The names that the test has rebound and the student's code must see. Each request calls this."""
        overrides = {}
        for name, state in self._names.items():
            if not state.is_watched:
                continue
            value = self._namespace.values.get(name, ABSENT)
            if value is not state.student_sees and self._may_show(name, value) and self._is_read(name):
                overrides[MAIN, name] = value
        return overrides

    def _may_show(self, name: str, value: Any) -> bool:
        """Whether the student's code may see what the test has bound to a name.

        Hidden data that the reference does not read may be an expected value, under a name used before. But
        a ban must hold, as when a test sets `sorted = None` or deletes a helper.
        """
        if name in self._being_exported or name in self._namespace.script.read_by_functions:
            return True
        state = self._names[name]
        is_ban = value is ABSENT or value is None or callable(value) or state.is_setup_code
        return is_ban and state.is_shared

    def follow(self, name: str, value: Any) -> None:
        """The student's code has bound a name anew, or deleted it. That counts only where it may."""
        state = self._names.get(name)
        was_fetched = state is not None and state.fetched is not _NOTHING
        if not self._allowlist.rebindable_names.allows(name) and not was_fetched:
            return
        values = self._namespace.values
        old_value = values.get(name, ABSENT)
        # So that the change does not pass for the test's own.
        if state and state.fetched is old_value:
            state.fetched = value
        if state and state.student_sees is old_value:
            state.student_sees = value
        if value is ABSENT:
            values.pop(name, None)
        else:
            values[name] = value

    # After the test

    def used_changed_data(self) -> bool:
        """Whether the test looked at a student's copy of setup data that differed from the checker's."""
        for name, state in self._names.items():
            if state.student_copy:
                own_value = self._namespace.records[name].shared_value
                if own_value is not ABSENT and state.student_copy.fingerprint != fingerprint_of(own_value):
                    return True
        return False

    def data_changed_by_student(self, conversation: Conversation) -> set[str]:
        """The setup data that the test took from the checker, and that differs in the student's process."""
        changed = set()
        for name, value in self._namespace.setup_data(self._test.reaches).items():
            fingerprint = fingerprint_of(value)
            if self._names[name].student_copy or fingerprint == UNKNOWN:
                continue
            try:
                if conversation.query(Query.FINGERPRINT, name) not in (fingerprint, None):
                    changed.add(name)
            except CannotCross:
                return set()
        return changed

    def commit(self, conversation: Conversation) -> None:
        """Leave the namespace ready for the next test.

        What was fetched goes. A name that the test has bound is the checker's, until an answer binds it
        again.
        """
        was_cut_short = conversation.fatal is not None
        for name, state in list(self._names.items()):
            record = self._namespace.records[name]
            value = self._namespace.values.get(name, ABSENT)
            was_fetched = state.fetched is not _NOTHING
            if was_fetched and (value is state.fetched or was_cut_short):
                self._remove_fetched(conversation, name, value)
            elif (was_fetched or state.is_watched) and value is not state.student_sees:
                record.owner = Owner.CHECKER
                if was_fetched or (state.is_shared and name not in _BUILT_INS):
                    record.is_rebound = True
            if self._namespace.values.get(name, ABSENT) is state.exported:
                record.shared_value = state.exported
                record.is_exported = True
                record.is_rebound = False

    def _remove_fetched(self, conversation: Conversation, name: str, value: Any) -> None:
        """Take a student's value out of the namespace. Setup data gets the checker's own copy back."""
        namespace = self._namespace
        state = self._names[name]
        namespace.values.pop(name, None)
        if not state.student_copy:
            return
        is_changed_by_reference = state.may_change_in_trial and (
            value is not state.student_copy.value
            or conversation.has_changed(value)
            or fingerprint_of(value) != state.student_copy.fingerprint
        )
        if is_changed_by_reference:
            self._allowlist.student_names.record(name)
            namespace.assign_to_student(name)
        else:
            namespace.values[name] = namespace.records[name].shared_value


def _only(reply: tuple[Any, ...]) -> Any:
    """The value in the reply to a lookup, which is an empty tuple for a name that is not defined."""
    return reply[0] if reply else ABSENT


def _import(step: Step | None, name: str) -> Any:
    """What an import binds to a name here, or None."""
    imported: dict[str, Any] = {}
    if step:
        with contextlib.suppress(Exception):
            exec(step.code, imported)
    return imported.get(name)
