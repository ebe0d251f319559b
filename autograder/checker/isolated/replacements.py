"""The reference's functions in place of a student's. They run in a confined process of their own."""

import functools
import sys
from collections.abc import Collection
from typing import Any

from autograder.checker.isolated.names import Names
from autograder.checker.isolated.namespace import Namespace
from autograder.checker.isolated.script import TestScript
from autograder.checker.isolated.watchdog import Abandoned
from autograder.checker.session import Session
from autograder.rpc.allowlist import Permits
from autograder.rpc.client import Bridge
from autograder.sandbox.channel import Author, Message
from autograder.sandbox.process import Budget, Stopped

_KEPT = "_reference_{}"  # where a function stays, whatever a test binds to its own name


class Replacements:
    """The student chooses the arguments, so the reference's process is trusted no more than theirs."""

    def __init__(
        self, student: Session, bridge: Bridge, reference: Session, reference_bridge: Bridge, space: Namespace
    ) -> None:
        self._student, self._bridge, self._space = student, bridge, space
        self._reference, self._reference_bridge = reference, reference_bridge
        reference_bridge.patches = bridge.patches
        self._serving: Names | None = None  # tells one test from the next
        self._functions: dict[str, Any] = {}
        self._no_test = TestScript([], [], set(), [], set())
        self._no_names = Names(space, self._no_test, Permits({}, learning=False), lambda name: False)

    def run(self, source: str, random: list[Any] | None = None) -> None:
        """A cell of the source notebook, in the reference's process."""
        self._reference.run(source, self._reference.budget(), Author.SETUP, show=False, random=random)
        self._serving = None

    def replace(self, names: Collection[str]) -> None:
        self.run("\n".join(f"{_KEPT.format(name)} = {name}" for name in names))
        self._bridge.replacements |= {name: functools.partial(self._call, name) for name in names}
        classes = [name for name, value in self._space.setup.items() if isinstance(value, type)]
        self._student.replace(names, classes, self._serve)

    def _call(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        bridge, reference = self._bridge, self._reference_bridge
        if self._serving is not bridge.names:
            reference.begin(bridge.cell, Permits({}, learning=False), bridge.names, protected=False)
            self._serving, self._functions, reference.unshown = bridge.names, {}, bridge.unshown
        try:
            if name not in self._functions:
                [self._functions[name]] = reference.query("fetch", _KEPT.format(name))
            return self._functions[name](*arguments, **keywords)
        except Abandoned:
            raise (bridge.refuse(reference.fatal) if reference.fatal else Abandoned()) from None

    def _serve(self, call: Message, budget: Budget) -> Message:
        bridge, permits = self._bridge, Permits({}, learning=False)
        if bridge.is_open:
            raise self._student.process.reject()
        bridge.begin(self._no_test, permits, self._no_names, protected=False)
        bridge.files.begin(permits, "")
        bridge.unshown = (sys.stdout, sys.stderr)
        try:
            return bridge.serve(call, budget)
        except Abandoned:
            self._student.process.stop()
            is_doubtful = bool(bridge.fatal and bridge.fatal.is_doubtful)
            raise Stopped("could not use a function that was replaced", doubtful=is_doubtful) from None
        finally:
            bridge.end()
