"""The checker's table of objects for one student process. Nothing that arrives here is trusted.

It makes a proxy for each of the student's objects, and gives a number to each of the test's own that goes the
other way. A message can name only what is in these tables, or a built-in type: it can never have the checker
import, look up or call something of its choosing.
"""

import builtins
import contextlib
import importlib
import sys
import types
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any

from autograder.model import Behaviour
from autograder.rpc import tags
from autograder.rpc.abstract_types import register_as
from autograder.rpc.array_views import rebuild_view
from autograder.rpc.exceptions import rebuild_exception
from autograder.rpc.identity import import_path_of
from autograder.rpc.messages import ClassDescription, FromStudent, ValueMessage
from autograder.rpc.proxies import (
    Connection,
    Remote,
    RemoteClass,
    describe_proxy,
    is_function,
    remote_of,
    set_remote,
)
from autograder.rpc.proxy_classes import make_proxy_class
from autograder.rpc.setup_data import SetupData
from autograder.rpc.setup_instances import VALUE_BASES, new_instance, path_of
from autograder.rpc.shared_values import SharedValues
from autograder.rpc.values import is_mutable, registered_base, update_in_place
from autograder.rpc.values.errors import NotSerializable
from autograder.sandbox.channel import BadMessage
from autograder.sandbox.message import require_type

# New ones, in one test.
MAX_PROXIES = 200_000
MAX_CLASSES = 2_000

_MAX_ANCESTORS = 50
_MAX_NAME_LENGTH = 100
_MAX_PATH_LENGTH = 200

# The classes that a message may always name, by `module:name`.
_BUILT_IN_TYPES = {
    f"{kind.__module__}:{kind.__name__}": kind
    for kind in (*vars(builtins).values(), *vars(types).values(), *VALUE_BASES)
    if isinstance(kind, type) and kind is not type and (kind.__module__ == "builtins" or kind in VALUE_BASES)
}


class TooMany(Exception):
    """More objects or classes than one test may get. The message is a noun phrase for them."""


class StaleProxy(NotSerializable):
    """A proxy for an object of a process that has ended."""


@dataclass(frozen=True)
class Libraries:
    """Which libraries' classes and functions the two processes may name to each other."""

    test_words: Collection[str] = ()  # the identifiers in the tests. A class of such a name is recognised.
    recorded_classes: Collection[str] = ()  # that the reference's objects had in any test, as `module:name`
    staff_modules: Collection[str] = ()  # which the student's process does not have
    handout_modules: Collection[str] = ()  # of which each process has the same, by dotted name


class ClientObjects(SharedValues):
    """Lasts as long as the student's process, so that a proxy outlives the test that got it."""

    def __init__(self, connection: Connection, libraries: Libraries, max_bytes: int) -> None:
        super().__init__(first_number=0, max_bytes=max_bytes)
        self.callbacks: dict[int, Callable[..., Any]] = {}  # all that the student's code may call
        self.current_name = ""  # the student's global name that new proxies are reached from
        self.expects_functions = False  # whether the reply gives the values of the student's global names
        self._connection = connection
        self._libraries = libraries
        self._proxies: dict[int, Any] = {}  # by the student process's numbers
        self._proxy_classes: dict[int, Any] = {}  # likewise
        self._exported: dict[int, Any] = {}  # the tests' own objects that have gone over, by our numbers
        self._exported_numbers: dict[int, int] = {}  # by id
        self.begin_test({}, sends_docstrings=False)

    def begin_test(
        self, setup_values: dict[str, Any], sends_docstrings: bool, protects_setup_data: bool = False
    ) -> None:
        """`setup_values` are the checker's own copies of what the setup cells made, by name."""
        imported = [module for module in self._libraries.handout_modules if module in sys.modules]
        self.setup_data = SetupData(setup_values, imported)
        self.setup_classes = self.setup_data.classes
        self._sends_docstrings = sends_docstrings
        encode = self._encode_protected if protects_setup_data else self.encode_object
        self.encoder.encode_object = encode  # type: ignore[method-assign]
        self._max_proxies = len(self._proxies) + MAX_PROXIES
        self._max_classes = len(self._proxy_classes) + MAX_CLASSES
        self.changed.clear()
        self.reset_sync_budget()

    def registered_base(self, value: Any) -> type | None:
        if remote_of(value) is None:
            return registered_base(type(value))
        base = getattr(remote_of(type(value)), "base", None)
        return base if base in VALUE_BASES else None

    def is_exported(self, value: object) -> bool:
        """Whether this is an object of the tests' own that has gone to the student's process."""
        return id(value) in self._exported_numbers

    # What goes to the student's process

    def box(self, value: Any, contents: Any, depth: int) -> Any:
        remote = remote_of(value)
        exactness = self._connection.test.exactness
        if remote:
            if remote.table is not self:
                raise StaleProxy
            if not is_function(value):
                exactness.note(describe_proxy(value))
            return remote.tree if contents is None else [*remote.tree, contents]
        exactness.note(f"an object of the test's, of type `{type(value).__name__}`")
        if contents is not None:
            return contents
        if isinstance(value, BaseException):
            return self._box_exception(value, depth)
        if path := self._shared_path(value):
            return [tags.GLOBAL, self._export(value), path]
        if callable(value):
            return self._box_callable(value)
        if isinstance(value, Iterator) and not hasattr(value, "read"):  # a file is more than its lines
            number = self._export(value)
            self.callbacks[number] = value.__next__
            return [tags.ITERATOR, number]
        if name := self.setup_data.name_of(value):
            return [tags.GLOBAL, self._export(value), f"__main__:{name}"]
        raise NotSerializable(f"an object of type `{type(value).__name__}`")

    def _box_exception(self, error: BaseException, depth: int) -> Any:
        ancestors = error.__class__.__mro__
        shared_class = next(
            kind for kind in ancestors if self._shared_path(kind) and issubclass(kind, BaseException)
        )
        arguments = () if isinstance(error, AssertionError) else error.args  # a hint may hold the answer
        number = self._export(error)
        parts = (type(error).__name__, shared_class, arguments)
        return [tags.TEST_ERROR, number, *(self.encoder.encode(part, depth + 1) for part in parts)]

    def _box_callable(self, function: Any) -> Any:
        name = getattr(function, "__name__", None)
        docstring = getattr(function, "__doc__", None)
        if type(name) is not str:
            name = "function"
        if type(docstring) is not str or not self._sends_docstrings:
            docstring = None
        number = self._export(function)
        self.callbacks[number] = function
        binds = type(function) is types.FunctionType
        return [tags.CALLBACK, number, name, docstring, binds]

    def _shared_path(self, value: Any) -> str | None:
        """The `module:name` of a class, function or module that the student's process has its own copy of."""
        if remote_of(value):
            return None
        if isinstance(value, type) and self.setup_classes.has(value):
            return path_of(value)
        path = import_path_of(value)
        if not path or _package_of(path) in self._libraries.staff_modules:
            return None
        return path

    def _export(self, value: Any) -> int:
        """The number by which the student's process knows an object of the tests'."""
        number = self._exported_numbers.setdefault(id(value), len(self._exported))
        self._exported[number] = value
        return number

    # What comes from it

    def unpack(self, message: ValueMessage) -> None:
        if isinstance(message, FromStudent):
            for description in message.classes:
                self._add_proxy_class(description)
        super().unpack(message)

    def unbox(self, tree: list[Any], depth: int) -> Any:
        tag, *parts = tree
        exactness = self._connection.test.exactness
        if tag == tags.PROXY:
            proxy = self._unbox_proxy(depth, *parts)
            if not (self.expects_functions and is_function(proxy)):
                exactness.note(describe_proxy(proxy))
            return proxy
        if tag == tags.CLASS:
            exactness.note("a class of the student's")
            return self._unbox_class(*parts)
        if tag == tags.KNOWN_CLASS:
            return self._unbox_known_class(*parts)
        if tag == tags.BUILT_IN_ERROR:
            return self._unbox_error(depth, *parts)
        if tag == tags.VIEW:
            return rebuild_view(*(self.decoder.decode(part, depth + 1) for part in parts))
        if tag == tags.TEST_OBJECT:
            [number] = parts
            exactness.note("an object of the test's")
            return self._exported[number]
        raise BadMessage("unknown tag")

    def _unbox_class(self, number: int) -> type:
        """A library's class arrives as the checker's own, if it has that. Any other is a proxy class."""
        proxy_class = self._proxy_classes[number]
        local_class = remote_of(proxy_class).local_class
        return local_class if local_class and local_class.__module__ != "builtins" else proxy_class

    def _unbox_known_class(self, module: str, name: str) -> type:
        if setup_class := self.setup_classes.find(f"{module}:{name}"):
            return setup_class
        kind = _BUILT_IN_TYPES[f"{module}:{name}"]
        if registered_base(kind) is not kind and not issubclass(kind, BaseException):
            raise BadMessage("no class of a value or an exception")
        return kind

    def _unbox_error(self, depth: int, class_name: str, arguments: Any, cause: Any) -> BaseException:
        kind = _BUILT_IN_TYPES[f"builtins:{class_name}"]
        if not issubclass(kind, BaseException):
            raise BadMessage("no class of an exception")
        arguments = require_type(tuple, self.decoder.decode(arguments, depth + 1))
        error = rebuild_exception(kind, arguments)
        error.__cause__ = self.decoder.decode(cause, depth + 1)
        return error

    def _unbox_proxy(
        self, depth: int, number: int, class_number: int, hash_code: int | None, contents: Any = None
    ) -> Any:
        """The one proxy for an object of the student's, brought up to date."""
        proxy_class = self._proxy_classes[class_number]
        contents = self.decoder.decode(contents, depth + 1)
        if hash_code is not None:
            require_type(int, hash_code)
        if number in self._proxies:
            proxy = self._proxies[number]
            if contents is not None and is_mutable(type(contents)):
                update_in_place(proxy, contents)
            remote_of(proxy).hash_code = hash_code
            return proxy

        if len(self._proxies) >= self._max_proxies:
            raise TooMany(f"more than {MAX_PROXIES:,} objects")
        remote_class = remote_of(proxy_class)
        if remote_class.path.startswith("__main__:"):
            self._connection.test.allowlist.behaviours.record(Behaviour.RETURN_OWN_OBJECTS)
        proxy = _new_proxy(proxy_class, remote_class.base, contents)
        tree = [tags.PROXY, require_type(int, number), class_number, hash_code]
        has_contents = remote_class.base is not None
        set_remote(proxy, Remote(self._connection, self, tree, self.current_name, has_contents))
        self._proxies[number] = proxy
        return proxy

    def _add_proxy_class(self, description: ClassDescription) -> None:
        if len(self._proxy_classes) >= self._max_classes:
            raise TooMany(f"objects of more than {MAX_CLASSES:,} classes")
        ancestors = [self._proxy_classes[number] for number in description.ancestors[:_MAX_ANCESTORS]]
        local_class = self._local_class(description.path)
        candidates = [local_class, *(remote_of(ancestor).local_class for ancestor in ancestors)]
        local_classes = [kind for kind in candidates if kind]
        built_in = [kind for kind in local_classes if kind in _BUILT_IN_TYPES.values()]
        bases = _real_bases(built_in, local_class)
        remote = RemoteClass(
            self._connection,
            self,
            [tags.CLASS, description.number],
            self.current_name,
            path=description.path[:_MAX_PATH_LENGTH],
            overrides=description.overrides,
            base=bases[0] if bases else None,
            local_class=local_class,
            ancestors=ancestors,
            is_number="Number" in description.abstract_bases,
        )
        name = description.name[:_MAX_NAME_LENGTH]
        listed_only = [kind for kind in local_classes if kind not in built_in]
        proxy_class = make_proxy_class(name, remote, bases, listed_only)
        register_as(proxy_class, description.abstract_bases)
        self._proxy_classes[description.number] = proxy_class

    def _local_class(self, path: str) -> type | None:
        """The checker's own class with this `module:name`, if the student's may count as that.

        A module is imported only for a class that the reference's objects had.
        """
        module, _, name = path.partition(":")
        if module == "__main__" or module in self.setup_classes.modules:
            return self.setup_classes.find(path)
        if path in _BUILT_IN_TYPES:
            return _BUILT_IN_TYPES[path]
        package = _package_of(path)
        if package not in sys.modules or package == "autograder":
            return None
        is_allowed = self._connection.test.allowlist.library_classes.allows(path)
        if is_allowed or path in self._libraries.recorded_classes:
            with contextlib.suppress(Exception):
                importlib.import_module(module)
        elif name not in self._libraries.test_words:
            return None
        kind = getattr(sys.modules.get(module), "__dict__", {}).get(name)
        return kind if isinstance(kind, type) and kind.__qualname__ == name and kind is not type else None

    # Setup data

    def _encode_protected(self, value: Any, depth: int) -> Any:
        if self.setup_data.includes(value) and self.is_mutable(value):
            value = self.setup_data.spare_copy(value)
        return self.encode_object(value, depth)

    def overwrite(self, original: Any, changed: Any) -> None:
        if self.setup_data.includes(original):
            may_change = self._connection.test.allowlist.behaviours.allows(Behaviour.CHANGE_SETUP_DATA)
            if not may_change:
                self.setup_data.back_up(original)
        super().overwrite(original, changed)

    def restore_setup_data(self) -> None:
        """Undo the changes to setup data that the student's code was not allowed to make."""
        self.drop_all()
        for original, backup in self.setup_data.backups.values():
            super().overwrite(original, backup)


def _package_of(path: str) -> str:
    """The top-level package of a `module:name`."""
    module, _, _ = path.partition(":")
    return module.partition(".")[0]


def _real_bases(built_in: list[type], local_class: type | None) -> list[type]:
    """Which of a class's built-in ancestors its proxy class must really derive from.

    Only a true exception can be raised and caught, and only a true list or int can hold contents.
    """
    exceptions: list[type] = [
        kind
        for kind in built_in
        if issubclass(kind, BaseException) and not issubclass(kind, BaseExceptionGroup)
    ]
    values: list[type] = [kind for kind in built_in if kind in VALUE_BASES and kind is not local_class]
    return exceptions or values[:1]


def _new_proxy(proxy_class: type, base: Any, contents: Any) -> Any:
    if base and issubclass(base, BaseException):
        proxy = base.__new__(proxy_class)
        object.__setattr__(proxy, "args", require_type(tuple, contents))
        return proxy
    return new_instance(proxy_class, base, contents if base else None)
