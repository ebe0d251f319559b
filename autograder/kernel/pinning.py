"""Pinning a class's attributes, so that other code may assign to them without effect.

Notebooks often replace methods of the IPython shell, for example to shorten tracebacks. Whether a cell
failed must not depend on that, and the assignment must not raise either.

>>> class Shell:
...     def report(self):
...         return "failed"
>>> pins = Pins(Shell, "report")
>>> shell = Shell()
>>> shell.report = lambda: "fine"
>>> shell.report()
'failed'
"""

import inspect
from typing import Any


class Pins:
    """Keeps the named attributes of a class as they are now.

    Assigning to one on an instance does nothing. Assigning to one on the class lasts until `restore`.
    """

    def __init__(self, cls: type, *names: str) -> None:
        self._cls = cls
        self._descriptors = {name: _Pinned(inspect.getattr_static(cls, name)) for name in names}
        self.restore()

    def restore(self) -> None:
        """Undo any assignment to a pinned attribute on the class itself."""
        for name, descriptor in self._descriptors.items():
            if vars(self._cls).get(name) is not descriptor:
                setattr(self._cls, name, descriptor)


class _Pinned:
    """A data descriptor that ignores writes. Python prefers it to an instance's own attribute."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if inspect.isfunction(self._value):
            return self._value.__get__(instance, owner)  # This binds it as a method.
        return self._value

    def __set__(self, instance: object, value: object) -> None:
        pass

    def __delete__(self, instance: object) -> None:
        pass
