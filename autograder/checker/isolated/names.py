"""The student's names during one test: fetching them, and passing on what the test binds."""

import builtins
import contextlib
from collections.abc import Callable, Collection, Iterable
from typing import Any, Protocol

from autograder.checker.isolated.namespace import Namespace
from autograder.checker.isolated.script import TestScript
from autograder.rpc.allowlist import Permits
from autograder.rpc.identity import digest_of, is_code, path_of
from autograder.rpc.overlay import ABSENT, Place
from autograder.rpc.proxies import CannotCross, remote_of

_BUILT_INS = frozenset(dir(builtins))
_UNSENT: Any = object()


class Asks(Protocol):
    def query(self, do: str, name: str) -> Any: ...
    def has_changed(self, value: object) -> bool: ...


class Names:
    def __init__(self, space: Namespace, cell: TestScript, permits: Permits, is_read: Callable[[str], bool]):
        """`is_read` tells whether a function of the student's notebook mentions a name."""
        self._space, self._cell, self._permits, self._is_read = space, cell, permits, is_read
        self.absent: list[str] = []
        self.unusable: dict[str, str] = {}  # with what each is, as a noun phrase
        self._fetched: dict[str, Any] = {}
        self._borrowed: dict[str, tuple[Any, str]] = {}  # the student's copies of setup data, with digests
        self._on_trial: set[str] = set()  # those of them that the reference's functions may change
        self._visible: Collection[str] = ()  # what the running statement binds, if the student can see it
        self._shared: Collection[str] = ()  # the watched names that are more than the tests' own
        self._setup_code: Collection[str] = ()  # those that setup bound to a function, class or module
        self._lent: dict[str, Any] = {}
        self._bases: dict[str, Any] = dict.fromkeys(space.rebound, _UNSENT)  # as the student's code sees them

    def gather(self, line: Asks, borrow: Iterable[str]) -> None:
        """`borrow` is setup data of which this test is to see the student's copy."""
        space = self._space
        if self._permits.learning:
            self._learn(line)
        space.give_up({*self._permits.of("name"), *(self._cell.forbids - space.names.keys())} - space.theirs)
        for name in space.theirs:
            space.given.pop(name, None)
            space.names.pop(name, None)
            self._bases.pop(name, None)
        for name in sorted(set(borrow) - space.theirs - self._borrowed.keys()):
            self._borrow(line, name)
        for name in sorted(space.theirs & self._cell.reaches):
            try:
                found = self._own_import(line, name) if name in space.imports else None
                self._take(name, line.query("fetch", name) if found is None else found)
            except CannotCross as refusal:
                self.unusable[name] = str(refusal)
        shared = (space.theirs, space.setup, space.script.read_by_functions, _BUILT_INS)
        self._watch(name for name in self._cell.may_rebind if any(name in names for names in shared))
        self._shared = set(self._bases)
        # Worked out here because looking at a value can send a request, which `patches` must never do.
        setup = space.setup
        self._setup_code = {name for name in self._shared if name in setup and is_code(setup[name])}

    def _take(self, name: str, found: Iterable[Any]) -> None:
        self._fetched[name] = value = next(iter(found), ABSENT)
        if value is ABSENT:
            self.absent.append(name)
        else:
            self._space.names[name] = value

    def _own_import(self, line: Asks, name: str) -> tuple[Any, ...] | None:
        """A test may compare with `isclose`, which the student then must not supply."""
        imported: dict[str, Any] = {}
        with contextlib.suppress(Exception):
            exec(self._space.imports[name].code, imported)
        if not (path := path_of(imported.get(name))):
            return None
        found = line.query("path", name)
        if found and (type(found[0]) is not str or found[0] != path):
            raise CannotCross(f"not {path.replace(':', '.').rstrip('.')}")
        return found and (imported[name],)

    def _learn(self, line: Asks) -> None:
        """Setup data that the reference has changed is the student's."""
        space = self._space
        for name in sorted(self._cell.reaches - space.theirs - space.rebound - _BUILT_INS):
            is_given = name in space.given and space.given[name] is space.names.get(name, ABSENT)
            if name in space.names and not is_given:  # a test made it
                continue
            if (seen := line.query("fingerprint", name)) in (None, "code"):
                continue
            before, space.fingerprints[name] = space.fingerprints.get(name), seen
            if seen == "unknown" and is_given:
                is_changed = name in space.script.mentioned_by_answers
            else:
                is_changed = not is_given or seen not in (before, digest_of(space.given[name]))
            if is_changed:
                self._permits.allow("name", name)
            elif name in space.script.read_by_functions and seen == digest_of(space.given[name]):
                self._borrow(line, name)
                self._on_trial.add(name)

    def _borrow(self, line: Asks, name: str) -> None:
        with contextlib.suppress(CannotCross):
            found, own = line.query("fetch", name), self._space.given[name]
            # A handle could judge, unless all that a test can ask of it is `is`.
            if found and (remote_of(found[0]) is None or type(own) is object):
                self._take(name, found)
                self._borrowed[name] = found[0], digest_of(own if type(own) is object else found[0])

    def borrowed_other_data(self) -> bool:
        given = self._space.given
        return any(
            name in given and digest != digest_of(given[name]) for name, (_, digest) in self._borrowed.items()
        )

    def changed_setup(self, line: Asks) -> set[str]:
        """Of the data that the test reaches, that of which the student's process has another version."""
        own = {name: digest_of(value) for name, value in self._space.setup_data(self._cell.reaches).items()}
        own = {
            name: digest for name, digest in own.items() if name not in self._borrowed and digest != "unknown"
        }
        with contextlib.suppress(CannotCross):
            return {name for name in own if line.query("fingerprint", name) not in (own[name], None)}
        return set()

    def _watch(self, names: Iterable[str]) -> None:
        for name in names:
            self._bases.setdefault(name, self._space.names.get(name, ABSENT))

    def show(self, names: Collection[str]) -> None:
        """What the next statement binds, if the student's code may lean on that."""
        self._visible = names
        self._watch(names)

    def patches(self) -> dict[Place, Any]:
        """The names that the test has rebound and the student's code must see. Each request calls this."""
        found = {}
        for name, base in self._bases.items():
            value = self._space.names.get(name, ABSENT)
            if value is not base and self._is_for_their_code(name, value) and self._is_read(name):
                found["__main__", name] = value
        return found

    def _is_for_their_code(self, name: str, value: Any) -> bool:
        """Hidden data that the reference does not read may be an expected value, under a name used before."""
        if name in self._visible or name in self._space.script.read_by_functions:
            return True
        is_ban = value is ABSENT or value is None or callable(value) or name in self._setup_code
        return is_ban and name in self._shared

    def note_lent(self, values: dict[str, Any]) -> None:
        self._lent |= values

    def follow(self, name: str, value: Any = ABSENT) -> None:
        """The student's code has bound a name anew, which counts only where the reference's may."""
        names = self._space.names
        if not self._permits.allow("rebinding", name) and name not in self._fetched:
            return
        for known in (self._fetched, self._bases):
            if known.get(name, _UNSENT) is names.get(name, ABSENT):
                known[name] = value
        if value is ABSENT:
            names.pop(name, None)
        else:
            names[name] = value

    def settle(self, line: Asks, was_cut_short: bool) -> None:
        """A name that the test has bound is the checker's, until an answer binds it again."""
        space = self._space
        for name in {*self._fetched, *self._bases}:
            value = space.names.get(name, ABSENT)
            if name in self._fetched and (value is self._fetched[name] or was_cut_short):
                self._hand_back(line, name, value)
            elif value is not self._bases.get(name, _UNSENT):
                space.theirs.discard(name)
                if name in self._fetched or (name in self._shared and name not in _BUILT_INS):
                    space.rebound.add(name)
        for name, value in self._lent.items():
            if space.names.get(name, ABSENT) is value:
                space.given[name] = value
                space.lent.add(name)
                space.rebound.discard(name)

    def _hand_back(self, line: Asks, name: str, value: Any) -> None:
        space = self._space
        space.names.pop(name, None)
        if name not in self._borrowed:
            return
        original, digest = self._borrowed[name]
        if name in self._on_trial and (
            value is not original or line.has_changed(value) or digest_of(value) != digest
        ):
            self._permits.allow("name", name)
            space.give_up([name])
        else:
            space.names[name] = space.given[name]
