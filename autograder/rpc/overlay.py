"""What a test has patched: in force while its code or the student's runs, and lifted while ours does."""

from typing import Any

ABSENT: Any = object()
Place = tuple[str, str]  # the dotted name of a module or a class, and an attribute

_set, _delete = setattr, delattr  # a test may patch any built-in, so this module looks none up


def peek(owner: Any, name: str) -> Any:
    return owner.__dict__.get(name, ABSENT)


def _put(owner: Any, name: str, value: Any) -> None:
    if value is not ABSENT:
        _set(owner, name, value)
    elif name in owner.__dict__:
        _delete(owner, name)


class Overlay:
    def __init__(self) -> None:
        self.owners: dict[Place, Any] = {}  # the places that are watched
        self.patches: dict[Place, Any] = {}
        self.originals: dict[Place, Any] = {}
        self.in_force = False

    def apply(self) -> None:
        self.in_force = True
        for place, owner in self.owners.items():
            self.originals[place] = peek(owner, place[1])
            if place in self.patches:
                _put(owner, place[1], self.patches[place])

    def lift(self) -> None:
        """Whatever stands in a watched place now, and is not the original, is its patch."""
        self.in_force = False
        for place, owner in self.owners.items():
            value = peek(owner, place[1])
            if value is self.originals[place]:
                self.patches.pop(place, None)
            else:
                self.patches[place] = value
                _put(owner, place[1], self.originals[place])
