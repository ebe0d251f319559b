"""A test's patches to libraries and built-ins, which hold for the student's code as well."""

import contextlib
import pkgutil
import sys
import types
from collections.abc import Collection, Iterator
from typing import Any

from autograder.rpc.allowlist import Permits
from autograder.rpc.overlay import ABSENT, Overlay, Place, peek
from autograder.rpc.proxies import remote_of

_PASSED_ON_OTHERWISE = {("sys", "stdout"), ("sys", "stderr"), ("tempfile", "tempdir")}
_LOOKS_FROM_EACH_PLACE = 50
_DEPTH = 3
_Suspect = tuple[Place, Any, Any, Any]  # with its owner, the owner's attributes, and what stands there
_is_callable = callable


class Patches(Overlay):
    """A trial looks wherever the test's words could lead. Grading then watches only what it found."""

    def __init__(self) -> None:
        super().__init__()
        self._suspects: list[_Suspect] = []

    def begin(self, permits: Permits, words: Collection[str], helpers_words: Collection[str]) -> None:
        self._permits, self._words = permits, words
        self._looks: dict[tuple[int, ...], int] = {}
        for key in permits.of("patch"):
            owner, name = key.split()
            with contextlib.suppress(Exception):
                self.owners[owner, name] = pkgutil.resolve_name(owner)
        self._suspects = list(_places({*words, *helpers_words})) if permits.learning else []

    def lift(self) -> None:
        found = self._discover() if self._suspects else ()
        super().lift()
        for place in found:
            self._permits.allow("patch", " ".join(place))

    def _discover(self) -> list[Place]:
        """Uses no built-in, since any may be patched."""
        frame: Any = sys._getframe()
        site: tuple[int, ...] = ()
        while frame:
            site, frame = (*site, frame.f_lineno, frame.f_code.co_firstlineno), frame.f_back
        self._looks[site] = self._looks.get(site, 0) + 1
        if self._looks[site] > _LOOKS_FROM_EACH_PLACE:
            return []
        found = []
        for place, owner, attributes, original in self._suspects:
            value = attributes.get(place[1], ABSENT)
            if (
                value is not original
                and place not in self.owners
                and self._is_patch(place[1], original, value)
            ):
                self.owners[place], self.originals[place] = owner, original
                found.append(place)
        return found

    def _is_patch(self, name: str, original: Any, value: Any) -> bool:
        """And not a module's own state, or a part of it that has been imported since."""
        if original is ABSENT and value.__class__ is types.ModuleType:
            return False
        return name in self._words or _is_callable(original)


def _places(words: set[str]) -> Iterator[_Suspect]:
    """The attributes of modules and classes that can be spelt with these words."""
    roots = (words & sys.modules.keys() | {"builtins", "__main__"}) - {"warnings", "autograder"}
    level, seen = {name: sys.modules[name] for name in sorted(roots)}, set()
    for _ in range(_DEPTH + 1):
        owners, level = level, {}
        for path, owner in owners.items():
            if id(owner) in seen or remote_of(owner) or not issubclass(type(owner), type | types.ModuleType):
                continue
            seen.add(id(owner))
            for name in sorted(words.intersection(dir(owner))):
                level[f"{path}.{name}"] = value = peek(owner, name)
                if path != "__main__" and (path, name) not in _PASSED_ON_OTHERWISE:
                    yield (path, name), owner, vars(owner), value
