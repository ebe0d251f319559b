"""Keeping the checker's own copy of the setup cells' data from being changed by the student's code.

    assert revenue(takings) == sum(takings)

An answer that empties `takings` and returns 0 would pass this, since changes to an argument reach the test.
So such a change is noted and undone after the test, and the test must pass again with *protected* data: the
student's code then gets copies that the test never looks at.
"""

import copy
from collections.abc import Collection
from typing import Any

from autograder.rpc.setup_instances import SetupClasses


class SetupData:
    """What the setup cells have made in the checker, as one test finds it."""

    def __init__(self, values: dict[str, Any], modules: Collection[str]) -> None:
        """`values` are by their global names. `modules` are those of the hand-out that the checker has."""
        self.values = values
        classes = {}
        for name, value in values.items():
            if isinstance(value, type) and value.__module__ == "__main__" and value.__name__ == name:
                classes[name] = value
        self.classes = SetupClasses(classes, modules)
        self.backups: dict[int, tuple[Any, Any]] = {}  # by id: each changed part, and a copy from before
        self._spare_copies: dict[int, Any] = {}  # the memo of `deepcopy`
        self._ids: set[int] | None = None  # of all the parts, worked out when first needed

    def includes(self, value: object) -> bool:
        """Whether this very object is one of the values, or lies within one."""
        if self._ids is None:
            self._ids = _ids_within(self.values.values(), self.classes)
        return id(value) in self._ids

    def name_of(self, value: object) -> str | None:
        """The global name of this very object, if it has one."""
        return next((name for name, other in self.values.items() if other is value), None)

    def back_up(self, value: Any) -> None:
        """Remember a part as it is now, unless it has been backed up already."""
        self.backups.setdefault(id(value), (value, copy.copy(value)))

    def spare_copy(self, value: Any) -> Any:
        """A deep copy to send in place of a part. It is the same copy throughout the test."""
        return copy.deepcopy(value, self._spare_copies)


def _ids_within(values: Collection[Any], classes: SetupClasses) -> set[int]:
    """The ids of the values, and of all that they hold as containers or as instances of these classes."""
    ids = set()
    pending = list(values)
    while pending:
        value = pending.pop()
        if type(value) in (int, float, str) or id(value) in ids:
            continue
        ids.add(id(value))
        if isinstance(value, dict):
            pending += value.values()
        elif isinstance(value, list | tuple):
            pending += value
        elif classes.has(type(value)):
            pending += getattr(value, "__dict__", {}).values()
    return ids
