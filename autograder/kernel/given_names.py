"""Putting back the built-ins, imports and setup names that a student has rebound, for a test in process.

An isolated test has its own `sum`, whatever the student's notebook calls so. A second opinion must not differ
for that alone:

>>> names = {"sum": 0}  # the student's variable
>>> with GivenNames(names).put_back(["sum"], aliased=[]):
...     names["sum"]([1, 2])
3
>>> names["sum"]
0

If the student's functions read their own `sum`, it must stay. The test is then rewritten to read an *alias*.
"""

import builtins
import contextlib
from collections.abc import Collection, Iterator
from typing import Any

_ABSENT: Any = object()
_BUILT_INS = dict(vars(builtins))


def alias_of(name: str) -> str:
    """The name under which a test finds the staff's value, where the student's code needs its own."""
    return f"_given_{name}"


class GivenNames:
    """What the staff's cells have bound in the student's namespace."""

    def __init__(self, names: dict[str, Any]) -> None:
        """`names` are the notebook's globals."""
        self.values: dict[str, Any] = {}
        self._names = names

    @contextlib.contextmanager
    def remembering(self, given: Collection[str]) -> Iterator[None]:
        """Remember what a block leaves under these names. With "*", also whatever else it has bound."""
        before = dict(self._names) if "*" in given else None
        yield
        for name, value in list(self._names.items()):
            if name in given or (before is not None and before.get(name, _ABSENT) is not value):
                self.values[name] = value

    @contextlib.contextmanager
    def put_back(self, wanted: Collection[str], aliased: Collection[str]) -> Iterator[None]:
        """Give these names the staff's values for a block. Of the `aliased` ones, only the alias changes."""
        given = {name: self._given_value(name) for name in wanted}
        given = {name: value for name, value in given.items() if value is not _ABSENT}
        for name in aliased:
            current_value = self._names.get(name, self._given_value(name))
            self._bind(alias_of(name), given.pop(name, current_value))
        own = {name: self._names.get(name, _ABSENT) for name in given}
        self._names.update(given)
        yield
        for name, value in own.items():
            if self._names.get(name) is given[name]:  # or else the test has bound it, for good
                self._bind(name, value)

    def _given_value(self, name: str) -> Any:
        return self.values.get(name, _BUILT_INS.get(name, _ABSENT))

    def _bind(self, name: str, value: Any) -> None:
        if value is _ABSENT:
            self._names.pop(name, None)
        else:
            self._names[name] = value
