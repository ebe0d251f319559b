"""Finding a test's patches to libraries and built-ins, which must hold for the student's code as well.

Under `with patch("builtins.input", ...)` the student's `input()` must give the test's text, although it runs
in another process. Nothing announces a patch. So the trial compares every attribute that the test's words
could spell with what it was before, and records those that changed. Grading then watches only those places.
"""

import contextlib
import pkgutil
import sys
import types
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from autograder.rpc.allowlist import Allowlist
from autograder.rpc.overlay import ABSENT, MAIN, Overlay, Place, own_attribute
from autograder.rpc.proxies import remote_of

# Prints and temporary files reach the other process in ways of their own.
_PASSED_ON_OTHERWISE = {("sys", "stdout"), ("sys", "stderr"), ("tempfile", "tempdir")}
_MAX_SEARCHES_PER_CALL_SITE = 50  # so that a loop of many calls stays quick
_MAX_DEPTH = 3  # of modules and classes within a top-level module
_is_callable = callable  # which a test may patch


class _Candidate(NamedTuple):
    """A place that the test might patch, as it was when the test began."""

    place: Place
    owner: Any
    attributes: Any  # the owner's `__dict__`
    original: Any


class Patches(Overlay):
    """The checker's overlay, which in a trial also discovers which places to watch."""

    def __init__(self) -> None:
        super().__init__()
        self._candidates: list[_Candidate] = []

    def begin_test(self, allowlist: Allowlist, words: Collection[str], helper_words: Collection[str]) -> None:
        """`words` are the identifiers in the test, and `helper_words` those in the modules that it uses."""
        self._allowlist = allowlist
        self._words = words
        self._searches: dict[tuple[int, ...], int] = {}  # by call site
        for owner, name in allowlist.patches:
            with contextlib.suppress(Exception):
                self.owners[owner, name] = pkgutil.resolve_name(owner)
        self._candidates = list(_candidates({*words, *helper_words})) if allowlist.is_recording else []

    def lift(self) -> None:
        discovered = self._discover() if self._candidates else ()
        Overlay.lift(self)  # a test may have patched `super` too
        for place in discovered:
            self._allowlist.patches.record(place)

    def _discover(self) -> list[Place]:
        """Start to watch the places that are newly patched. This uses no built-in, since any may be."""
        call_site: tuple[int, ...] = ()
        frame: Any = sys._getframe()
        while frame:
            call_site += (frame.f_lineno, frame.f_code.co_firstlineno)
            frame = frame.f_back
        self._searches[call_site] = self._searches.get(call_site, 0) + 1
        if self._searches[call_site] > _MAX_SEARCHES_PER_CALL_SITE:
            return []
        discovered = []
        for place, owner, attributes, original in self._candidates:
            _, name = place
            value = attributes.get(name, ABSENT)
            if value is original or place in self.owners:
                continue
            if self._is_patch(name, original, value):
                self.owners[place] = owner
                self.originals[place] = original
                discovered.append(place)
        return discovered

    def _is_patch(self, name: str, original: Any, value: Any) -> bool:
        """Whether a change is the test's, and not a module's own state or a submodule that was imported."""
        if original is ABSENT and value.__class__ is types.ModuleType:
            return False
        return name in self._words or _is_callable(original)


def _candidates(words: set[str]) -> Iterator[_Candidate]:
    """The attributes of modules and classes that can be spelt with these words, level by level."""
    roots = words & sys.modules.keys()
    roots |= {"builtins", MAIN}
    roots -= {"warnings", "autograder"}
    level = {name: sys.modules[name] for name in sorted(roots)}
    seen = set()
    for _ in range(_MAX_DEPTH + 1):
        next_level = {}
        for path, owner in level.items():
            if id(owner) in seen or remote_of(owner) or not issubclass(type(owner), type | types.ModuleType):
                continue
            seen.add(id(owner))
            for name in sorted(words.intersection(dir(owner))):
                value = own_attribute(owner, name)
                next_level[f"{path}.{name}"] = value
                if path != MAIN and (path, name) not in _PASSED_ON_OTHERWISE:
                    yield _Candidate((path, name), owner, vars(owner), value)
        level = next_level
