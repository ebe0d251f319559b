"""Building the proxy class that stands for one of the student's classes.

Python looks special methods up on the class, and much code asks only whether one exists, as `callable` and
`iter` do. So a proxy class has exactly those that the student's class has.

A proxy class may list some of the checker's real classes as its ancestors, so that `isinstance(model,
BaseEstimator)` holds. None of their special methods may then run on a proxy, which has none of their state.
"""

import contextlib
import functools
from collections.abc import Sequence
from typing import Any, NoReturn

from autograder.rpc import operations
from autograder.rpc.proxies import REMOTE_KEY, Proxy, ProxyClass, RemoteClass, missing_attribute
from autograder.rpc.proxy_operators import special_method

_ATTRIBUTE_HOOKS = {"__getattr__", "__get__", "__set__", "__delete__", "__set_name__"}


def make_proxy_class(
    name: str, remote: RemoteClass, bases: Sequence[type], local_classes: Sequence[type]
) -> type:
    """Make a proxy class.

    `bases` are the built-in types that it really derives from. `local_classes` are the checker's own copies
    of the class and of its ancestors, nearest first.
    """
    remote.shown_as = remote.local_class
    with contextlib.suppress(TypeError):  # an ancestor's instances may be laid out differently in memory
        return _build(name, remote, bases, local_classes)
    remote.shown_as = next(iter(local_classes), None)  # `isinstance` also goes by `__class__`
    return _build(name, remote, bases, ())


def _build(name: str, remote: RemoteClass, bases: Sequence[type], local_classes: Sequence[type]) -> type:
    proxy_ancestors = [ancestor for ancestor in remote.ancestors if type(ancestor) is ProxyClass]
    remote.ancestors = [*proxy_ancestors, *local_classes]
    inherited = {key for ancestor in local_classes for key in vars(ancestor)}
    is_value = remote.base is not None and not issubclass(remote.base, BaseException)

    attributes: dict[str, Any] = {REMOTE_KEY: remote, "__module__": "__main__"}
    for method in _special_methods(remote, inherited, is_value):
        is_set_to_none = not remote.overrides.get(method, True)
        attributes[method] = None if is_set_to_none else special_method(method, is_value)
    # A value that compares by its contents here must also hash by them.
    if "__hash__" not in remote.overrides or (is_value and "__eq__" not in remote.overrides):
        attributes["__hash__"] = (remote.base or object).__hash__
    for hook in inherited & _ATTRIBUTE_HOOKS:
        attributes[hook] = _no_such_attribute
    if "__del__" in inherited:
        attributes["__del__"] = lambda proxy: None
    return type.__new__(ProxyClass, name, (_root_class(*bases),), attributes)


def _special_methods(remote: RemoteClass, inherited: set[str], is_value: bool) -> set[str]:
    """The special methods that a proxy class must define. `inherited` are its local ancestors' attributes."""
    own = {*remote.overrides, *operations.COMPARISONS}
    methods = own | inherited | {"__copy__", "__deepcopy__"}  # only the student's process can make a copy
    if "__missing__" in methods:
        methods.add("__getitem__")
    if remote.path.startswith("__main__:") and "__iter__" in methods:
        methods.add("__contains__")  # so that a trial sees `in`, which a student's class may define
    if is_value:  # the base's own methods stand, unless the student's class replaces them
        from_base = inherited.intersection(dir(remote.base))
        methods -= from_base - own - {"__copy__"}
    else:
        methods |= {"__repr__", "__str__", "__format__", "__dir__"}
    return methods & operations.SPECIAL_METHODS


@functools.cache
def _root_class(*bases: type) -> type:
    """The one parent of all proxy classes with these bases, so that their instances are laid out alike."""
    return type("object", (Proxy, *bases), {"__module__": "builtins"})


def _no_such_attribute(proxy: Any, name: Any, *rest: Any) -> NoReturn:
    raise missing_attribute(proxy, name)
