"""What a test has patched: in force while its code or the student's runs, and lifted while ours does.

A test may patch `builtins.open` or `json.dumps`, on which the grader relies too. So each process puts the
originals back whenever it turns to the protocol:

>>> import math
>>> overlay = Overlay()
>>> overlay.owners["math", "pi"] = math
>>> overlay.apply()
>>> math.pi = 3  # the test's own code
>>> overlay.lift()
>>> round(math.pi, 2), overlay.patches
(3.14, {('math', 'pi'): 3})
"""

from typing import Any

ABSENT: Any = object()  # the value of a name or an attribute that does not exist
MAIN = "__main__"  # the module of a notebook's global names
Place = tuple[str, str]  # the dotted name of a module or a class, and an attribute

# A test may patch any built-in, so this module looks none up while it runs.
_setattr = setattr
_delattr = delattr


def own_attribute(owner: Any, name: str) -> Any:
    """What a module or a class itself holds under a name, or ABSENT. No descriptor runs."""
    return owner.__dict__.get(name, ABSENT)


def _put(owner: Any, name: str, value: Any) -> None:
    if value is not ABSENT:
        _setattr(owner, name, value)
    elif name in owner.__dict__:
        _delattr(owner, name)


class Overlay:
    """Patches to a set of watched places, which can be put in force and lifted as one."""

    def __init__(self) -> None:
        self.owners: dict[Place, Any] = {}  # the places that are watched, each with its module or class
        self.patches: dict[Place, Any] = {}
        self.originals: dict[Place, Any] = {}
        self.in_force = False

    def apply(self) -> None:
        """Put the patches in force, and remember what they cover."""
        self.in_force = True
        for place, owner in self.owners.items():
            _, name = place
            self.originals[place] = own_attribute(owner, name)
            if place in self.patches:
                _put(owner, name, self.patches[place])

    def lift(self) -> None:
        """Put the originals back. Whatever else stands in a watched place now is its patch from here on."""
        self.in_force = False
        for place, owner in self.owners.items():
            _, name = place
            value = own_attribute(owner, name)
            if value is self.originals[place]:
                self.patches.pop(place, None)
            else:
                self.patches[place] = value
                _put(owner, name, self.originals[place])
