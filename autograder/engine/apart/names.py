"""The student's names during one test: fetching them, and passing on what the test binds."""

import builtins
import contextlib
from collections.abc import Callable, Iterable
from typing import Any, Protocol

from autograder.engine.apart.handles import CannotCross, remote_of
from autograder.engine.apart.namespace import Namespace
from autograder.engine.apart.permits import Permits
from autograder.engine.apart.script import TestScript
from autograder.runtime.identity import digest_of, path_of
from autograder.runtime.overlay import ABSENT, Place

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
        self._on_trial: dict[
            str, tuple[Any, str]
        ] = {}  # setup data that the reference's functions may change
        self._lent: dict[str, Any] = {}
        self._bases: dict[str, Any] = dict.fromkeys(space.rebound, _UNSENT)  # as the student's code sees them

    def gather(self, line: Asks) -> None:
        space = self._space
        if self._permits.learning:
            self._learn(line)
        space.give_up(set(self._permits.of("name")) - space.theirs)
        for name in space.theirs:
            space.given.pop(name, None)
            space.names.pop(name, None)
            self._bases.pop(name, None)
        for name in sorted(space.theirs & self._cell.reaches):
            try:
                found = self._own_import(line, name) if name in space.imports else None
                self._take(name, line.query("fetch", name) if found is None else found)
            except CannotCross as refusal:
                self.unusable[name] = str(refusal)
        shared = (space.theirs, space.given, space.script.read_by_functions, _BUILT_INS)
        self.watch(name for name in self._cell.may_rebind if any(name in names for names in shared))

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
            if not (is_given or name not in space.names) or (seen := line.query("fingerprint", name)) in (
                None,
                "code",
            ):
                continue
            before, space.fingerprints[name] = space.fingerprints.get(name), seen
            if seen == "unknown" and is_given:
                is_changed = name in space.script.mentioned_by_answers
            else:
                is_changed = not is_given or seen not in (before, digest_of(space.given[name]))
            if is_changed:
                self._permits.allow("name", name)
            elif name in space.script.read_by_functions and seen == digest_of(space.given[name]):
                self._try_out(line, name)

    def _try_out(self, line: Asks, name: str) -> None:
        with contextlib.suppress(CannotCross):
            if remote_of(value := line.query("fetch", name)[0]) is None:
                self._take(name, [value])
                self._on_trial[name] = value, digest_of(value)

    def watch(self, names: Iterable[str]) -> None:
        for name in names:
            self._bases.setdefault(name, self._space.names.get(name, ABSENT))

    def patches(self) -> dict[Place, Any]:
        found = {}
        for name, base in self._bases.items():
            if (value := self._space.names.get(name, ABSENT)) is not base and self._is_read(name):
                found["__main__", name] = value
        return found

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
                if name not in _BUILT_INS or name in self._fetched:
                    space.rebound.add(name)
        for name, value in self._lent.items():
            if space.names.get(name, ABSENT) is value:
                space.given[name] = value
                space.lent.add(name)
                space.rebound.discard(name)

    def _hand_back(self, line: Asks, name: str, value: Any) -> None:
        space = self._space
        space.names.pop(name, None)
        if name in self._on_trial:
            original, digest = self._on_trial[name]
            if value is original and not line.has_changed(value) and digest_of(value) == digest:
                space.names[name] = space.given[name]
            else:
                self._permits.allow("name", name)
                space.give_up([name])
