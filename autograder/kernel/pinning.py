"""Attributes of a class that other code may assign to, without effect."""

import inspect
from typing import Any


class Pins:
    """Keeps the named attributes of a class as they are now.

    Assigning to one on an instance does nothing. Assigning to one on the class lasts until `restore`.
    """

    def __init__(self, owner: type, *names: str) -> None:
        self._owner = owner
        self._pinned = {name: _Pinned(inspect.getattr_static(owner, name)) for name in names}
        self.restore()

    def restore(self) -> None:
        for name, pinned in self._pinned.items():
            if vars(self._owner).get(name) is not pinned:
                setattr(self._owner, name, pinned)


class _Pinned:
    """A data descriptor, which Python prefers to an instance's own attribute."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self._value.__get__(instance, owner) if inspect.isfunction(self._value) else self._value

    def __set__(self, instance: object, value: object) -> None:
        pass

    def __delete__(self, instance: object) -> None:
        pass
