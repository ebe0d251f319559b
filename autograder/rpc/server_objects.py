"""The student process's table of objects: its own go out as proxies, and a test's come in as callbacks."""

import contextlib
import pkgutil
import types
from typing import Any

from autograder.rpc import tags
from autograder.rpc.abstract_types import abstract_names_of
from autograder.rpc.array_views import locate_view
from autograder.rpc.callbacks import CallBack, FunctionProxy, IteratorProxy
from autograder.rpc.exceptions import is_built_in, rebuild_exception
from autograder.rpc.messages import ClassDescription, FromStudent
from autograder.rpc.operations import SPECIAL_METHODS
from autograder.rpc.setup_instances import VALUE_BASES
from autograder.rpc.shared_values import SharedValues
from autograder.rpc.values import is_mutable, registered_base, update_in_place


class ServerObjects(SharedValues):
    """Numbers each object that the checker has a proxy for, and keeps it alive for the whole notebook."""

    def __init__(self, call_back: CallBack, max_bytes: int) -> None:
        super().__init__(first_number=1, max_bytes=max_bytes)
        self.wants_own_objects = False  # see `TestOptions`
        self.exported: list[Any] = []  # the objects and classes that have proxies, by number
        self._call_back = call_back
        self._exported_numbers: dict[int, int] = {}  # by id
        self._test_objects: dict[int, Any] = {}  # what stands here for those of the tests, by number
        self._test_object_numbers: dict[int, int] = {}  # by id
        self._unsent_classes: list[ClassDescription] = []
        self._sent_as_base: set[type] = set()  # the subclasses, since the last message

    def add_notices(self, message: FromStudent) -> None:
        """Tell in a message of any new classes, and of whether a subclass went as its base."""
        if self._sent_as_base:
            message.has_subclass = True
            message.has_own_methods = any(map(_adds_behaviour, self._sent_as_base))
            self._sent_as_base = set()
        if self._unsent_classes:
            message.classes = self._unsent_classes
            self._unsent_classes = []

    # What goes to the checker

    def encode_object(self, value: Any, depth: int) -> Any:
        if type(value) is not list and self.number_of(value) is None:
            place = locate_view(value, self.shared())
            if place:
                contents = self.encoder.encode_by_value(value, type(value), depth)
                return [tags.VIEW, contents, *(self.encoder.encode(part, depth + 1) for part in place)]
        return super().encode_object(value, depth)

    def box(self, value: Any, contents: Any, depth: int) -> Any:
        kind = type(value)
        if id(value) in self._test_object_numbers:
            return [tags.TEST_OBJECT, self._test_object_numbers[id(value)]]
        if issubclass(kind, type):
            return self._box_class(value)
        if issubclass(kind, BaseException):
            return self._box_exception(value, depth)
        if contents is not None and registered_base(kind) not in VALUE_BASES:
            # A subclass of DataFrame, say, cannot be both a value and a proxy in the checker.
            if self.wants_own_objects and _adds_behaviour(kind):
                return self._box_proxy(value, None)
            self._sent_as_base.add(kind)
            return contents
        return self._box_proxy(value, contents)

    def _box_class(self, kind: type) -> Any:
        if self.setup_classes.has(kind):
            return [tags.KNOWN_CLASS, kind.__module__, kind.__name__]
        if is_built_in(kind) and (registered_base(kind) or issubclass(kind, BaseException)):
            return [tags.KNOWN_CLASS, "builtins", kind.__name__]
        return [tags.CLASS, self._export_class(kind)]

    def _box_exception(self, error: Any, depth: int) -> Any:
        if not is_built_in(type(error)):
            return self._box_proxy(error, self.encoder.encode(error.args, depth + 1))
        # An OSError's `args` lack the name of its file.
        arguments = self.encoder.encode(error.__reduce__()[1], depth + 1)
        cause = self.encoder.encode(error.__cause__, depth + 1)
        return [tags.BUILT_IN_ERROR, type(error).__name__, arguments, cause]

    def _box_proxy(self, value: Any, contents: Any) -> Any:
        """The hash goes along, since the checker cannot ask for it while it builds a set or a dict."""
        hash_code = None
        if type(value).__hash__ is not object.__hash__:
            with contextlib.suppress(Exception):
                hash_code = hash(value)
        return [tags.PROXY, self._export(value), self._export_class(type(value)), hash_code, contents]

    def _export(self, value: Any) -> int:
        """The number by which the checker knows an object."""
        if id(value) not in self._exported_numbers:
            self._exported_numbers[id(value)] = len(self.exported)
            self.exported.append(value)
        return self._exported_numbers[id(value)]

    def _export_class(self, kind: type) -> int:
        """The number of a class. The first time, it and its ancestors are described in the message."""
        if id(kind) not in self._exported_numbers:
            ancestors = [self._export_class(ancestor) for ancestor in kind.__mro__[1:-1]]
            path = f"{kind.__module__}:{kind.__qualname__}"
            number = self._export(kind)
            self._unsent_classes.append(
                ClassDescription(
                    number, kind.__name__, path, ancestors, _overrides(kind), abstract_names_of(kind)
                )
            )
        return self._exported_numbers[id(kind)]

    # What comes from the checker

    def unbox(self, tree: list[Any], depth: int) -> Any:
        tag, number, *parts = tree
        if tag == tags.CLASS:
            return self.exported[number]
        if tag == tags.PROXY:
            return self._unbox_proxy(depth, number, *parts)
        if number not in self._test_objects:
            value = self._new_test_object(tag, number, parts)
            self._test_objects[number] = value
            self._test_object_numbers[id(value)] = number
        return self._test_objects[number]

    def _unbox_proxy(self, depth: int, number: int, _class: int, _hash: Any, contents: Any = None) -> Any:
        """The student's own object, with any changes that the test has made to its contents."""
        value = self.exported[number]
        if contents and is_mutable(registered_base(type(value)) or object):
            update_in_place(value, self.decoder.decode(contents, depth + 1))
        return value

    def _new_test_object(self, tag: str, number: int, parts: list[Any]) -> Any:
        if tag == tags.GLOBAL:
            [path] = parts
            return pkgutil.resolve_name(path)
        if tag == tags.CALLBACK:
            return FunctionProxy(self._call_back, number, *parts)
        if tag == tags.ITERATOR:
            return IteratorProxy(self._call_back, number)
        class_name, kind, arguments = map(self.decoder.decode, parts)  # of a TEST_ERROR
        if class_name != kind.__name__:
            kind = type(class_name, (kind,), {})
        return rebuild_exception(kind, arguments)


def _adds_behaviour(kind: type) -> bool:
    """Whether the notebook gives a class, or an ancestor of it, any method or property."""
    in_notebook = [ancestor for ancestor in kind.__mro__ if ancestor.__module__ == "__main__"]
    attributes = (item for ancestor in in_notebook for item in vars(ancestor).values())
    return any(isinstance(item, types.FunctionType | property) for item in attributes)


def _overrides(kind: type) -> dict[str, bool]:
    """A class's own special methods, and what it replaces of a well-known base's attributes.

    One that it sets to None, as `__hash__` often is, has False.
    """
    base = registered_base(kind)
    if base not in VALUE_BASES:
        base = object
    public_names = (name for name in dir(base) if name[0] != "_")
    names = SPECIAL_METHODS | {"__missing__", *public_names}
    overrides: dict[str, bool] = {}
    for ancestor in reversed(kind.__mro__):
        for name in names & vars(ancestor).keys():
            if ancestor in base.__mro__:
                overrides.pop(name, None)
            else:
                overrides[name] = vars(ancestor)[name] is not None
    return overrides
