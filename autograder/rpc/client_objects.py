"""The checker's end of the line to one student process. Nothing that arrives here is trusted."""

import builtins
import contextlib
import copy
import importlib
import sys
import types
from collections.abc import Callable, Collection, Iterator
from typing import Any

from autograder.rpc.array_views import view_of
from autograder.rpc.codec import BadMessage, NotSerializable
from autograder.rpc.identity import path_of
from autograder.rpc.proxies import Line, Remote, RemoteClass, attach, mirror, remote_of
from autograder.rpc.server_objects import rebuilt
from autograder.rpc.shared_values import VALUE_BASES, Copies, instance_of
from autograder.rpc.values import base_of, is_mutable, update_in_place
from autograder.sandbox.channel import Message

MAX_HANDLES, MAX_CLASSES = 200_000, 2_000  # new ones, in one test

_BUILT_IN_TYPES = {
    f"{kind.__module__}:{kind.__name__}": kind
    for kind in (*vars(builtins).values(), *vars(types).values(), *VALUE_BASES)
    if isinstance(kind, type) and kind is not type and (kind.__module__ == "builtins" or kind in VALUE_BASES)
}


class TooMany(Exception):
    pass


class Stale(NotSerializable):
    """A handle to an object of a process that has ended."""


class Link(Copies):
    def __init__(self, line: Line, words: Collection[str], known: Collection[str], private: Collection[str]):
        """A library's class is ours too if the tests' `words` name it, or the trial made it `known`."""
        super().__init__(first_number=0)
        self._line, self._words, self._known, self._private = line, words, known, private
        self._handles: dict[int, Any] = {}
        self._mirrors: dict[int, Any] = {}
        self._tokens: dict[int, Any] = {}  # what of the tests' has gone over, by number
        self._token_numbers: dict[int, int] = {}
        # Those of them that may be called from there, and replaced functions by name.
        self.callbacks: dict[int | str, Callable[..., Any]] = {}
        self.name = ""  # the student's, which new handles are reached from
        self.begin({}, with_docstrings=False)

    def begin(self, setup: dict[str, Any], with_docstrings: bool, protected: bool = False) -> None:
        """`setup` is the checker's own copy of what the setup cells made."""
        self._setup, self._with_docstrings = setup, with_docstrings
        self.encoder.other = self._refer_to_spare if protected else self.refer  # type: ignore[method-assign]
        self.setup_classes = {
            name: kind
            for name, kind in setup.items()
            if isinstance(kind, type) and kind.__module__ == "__main__" and kind.__name__ == name
        }
        self.changed.clear()
        self.renew_patience()
        self.overwritten: dict[int, tuple[Any, Any]] = {}  # setup data, each with a copy of what it was
        self._spares: dict[int, Any] = {}  # the copies that go instead, when it is protected
        self._setup_ids: set[int] | None = None
        self._most_handles, self._most_classes = (
            len(self._handles) + MAX_HANDLES,
            len(self._mirrors) + MAX_CLASSES,
        )

    def base_of(self, value: Any) -> type | None:
        if remote_of(value) is None:
            return base_of(type(value))
        base = getattr(remote_of(type(value)), "base", None)
        return base if base in VALUE_BASES else None

    # What goes to the student's process

    def stand_in(self, value: Any, content: Any, depth: int) -> Any:
        """A handle into another line's process goes as a test's own object would."""
        if (remote := remote_of(value)) and remote.line is self._line:
            if remote.origin is not self:
                raise Stale
            return remote.tree if content is None else [*remote.tree, content]
        if content is not None:
            return content
        if isinstance(value, BaseException):
            kind = next(k for k in value.__class__.__mro__ if self._path(k) and issubclass(k, BaseException))
            arguments = () if isinstance(value, AssertionError) else value.args  # a hint may hold the answer
            parts = (self.encoder.encode(part, depth + 1) for part in (type(value).__name__, kind, arguments))
            return ["error", self._token(value), *parts]
        if path := self._path(value):
            return ["global", self._token(value), path]
        if callable(value):
            name, doc = (None if remote else getattr(value, key, None) for key in ("__name__", "__doc__"))
            doc = doc if self._with_docstrings and type(doc) is str else None
            is_function = type(value) is types.FunctionType
            self.callbacks[self._token(value)] = value
            return [
                "callback",
                self._token(value),
                name if type(name) is str else "function",
                doc,
                is_function,
            ]
        if isinstance(value, Iterator) and not hasattr(value, "read"):
            self.callbacks[self._token(value)] = value.__next__
            return ["iterator", self._token(value)]
        for name, given in self._setup.items():
            if given is value:
                return ["global", self._token(value), f"__main__:{name}"]
        raise NotSerializable(f"an object of type `{type(value).__name__}`")

    def _path(self, value: Any) -> str | None:
        """Of what the student's process has a copy of, which then runs there."""
        if remote_of(value):
            return None
        if isinstance(value, type) and self.setup_classes.get(value.__name__) is value:
            return f"__main__:{value.__name__}"
        path = path_of(value)
        return None if not path or path.partition(":")[0].partition(".")[0] in self._private else path

    def is_ours(self, value: object) -> bool:
        return id(value) in self._token_numbers

    def _token(self, value: Any) -> int:
        number = self._token_numbers.setdefault(id(value), len(self._tokens))
        self._tokens[number] = value
        return number

    # What comes from it

    def unpack(self, message: Message) -> dict[str, Any]:
        for description in message.get("classes", ()):
            self._describe(*description)
        return super().unpack(message)

    def look_up(self, tree: list[Any], depth: int) -> Any:
        tag, key, *parts = tree
        if tag == "handle":
            return self._handle(key, depth, *parts)
        if tag == "class":
            real = remote_of(self._mirrors[key]).real
            return real if real and real.__module__ != "builtins" else self._mirrors[key]
        if tag == "view":
            return view_of(*(self.decoder.decode(part, depth + 1) for part in tree[1:]))
        if tag == "callback":
            return self._tokens[key]
        if tag == "global" and key == "__main__":
            return self.setup_classes[parts[0]]
        kind = _BUILT_IN_TYPES[f"builtins:{parts[0] if tag == 'global' else key}"]
        if tag == "global" and (base_of(kind) is kind or issubclass(kind, BaseException)):
            return kind
        if tag == "error" and issubclass(kind, BaseException):
            arguments, cause = (self.decoder.decode(part, depth + 1) for part in parts)
            error = rebuilt(kind, exactly(tuple, arguments))
            error.__cause__ = cause
            return error
        raise BadMessage("unknown tag")

    def _handle(self, number: int, depth: int, of_class: int, code: int | None, content: Any = None) -> Any:
        kind = self._mirrors[of_class]
        base, content = remote_of(kind).base, self.decoder.decode(content, depth + 1)
        if number in self._handles:
            handle = self._handles[number]
            if content is not None and is_mutable(type(content)):
                update_in_place(handle, content)
            remote_of(handle).tree[3] = code and exactly(int, code)
            return handle
        if len(self._handles) >= self._most_handles:
            raise TooMany(f"more than {MAX_HANDLES:,} objects")
        if remote_of(kind).path.startswith("__main__:"):
            self._line.permits.allow("operator", "objects")
        if base and issubclass(base, BaseException):
            handle = base.__new__(kind)
            object.__setattr__(handle, "args", exactly(tuple, content))
        else:
            handle = instance_of(kind, base, content if base else None)
        tree = ["handle", exactly(int, number), of_class, code and exactly(int, code)]
        attach(handle, Remote(self._line, self, tree, self.name, has_content=base is not None))
        self._handles[number] = handle
        return handle

    def _describe(self, number: int, name: str, path: str, lineage: list[int], overrides: Any) -> None:
        if len(self._mirrors) >= self._most_classes:
            raise TooMany(f"objects of more than {MAX_CLASSES:,} classes")
        ancestors = [self._mirrors[ancestor] for ancestor in lineage[:50]]
        real = self._own_copy(exactly(str, path))
        linked = [kind for kind in (real, *(remote_of(one).real for one in ancestors)) if kind]
        built_in = [kind for kind in linked if kind in _BUILT_IN_TYPES.values()]
        bases = [
            k for k in built_in if issubclass(k, BaseException) and not issubclass(k, BaseExceptionGroup)
        ]
        bases = bases or [kind for kind in built_in if kind in VALUE_BASES and kind is not real][:1]
        remote = RemoteClass(self._line, self, ["class", exactly(int, number)], self.name, path=path[:200])
        remote.overrides, remote.ancestors = exactly(dict, overrides), ancestors
        remote.real, remote.base = real, next(iter(bases), None)
        self._mirrors[number] = mirror(name[:100], remote, bases, [k for k in linked if k not in built_in])

    def _own_copy(self, path: str) -> type | None:
        """Only a class that the reference had is ever imported."""
        module, _, name = path.partition(":")
        package = module.partition(".")[0]
        if module == "__main__":
            return self.setup_classes.get(name)
        if path in _BUILT_IN_TYPES or package not in sys.modules or package == "autograder":
            return _BUILT_IN_TYPES.get(path)
        if self._line.permits.allow("class", path) or path in self._known:
            with contextlib.suppress(Exception):
                importlib.import_module(module)
        elif name not in self._words:
            return None
        kind = getattr(sys.modules.get(module), "__dict__", {}).get(name)
        return kind if isinstance(kind, type) and kind.__qualname__ == name and kind is not type else None

    # Setup data

    def _is_setup_data(self, value: object) -> bool:
        if self._setup_ids is None:
            self._setup_ids = _ids_within(self._setup.values(), self.setup_classes.values())
        return id(value) in self._setup_ids

    def _refer_to_spare(self, value: Any, depth: int) -> Any:
        if self._is_setup_data(value) and self.is_mutable(value):
            value = copy.deepcopy(value, self._spares)
        return self.refer(value, depth)

    def overwrite(self, original: Any, changed: Any) -> None:
        if self._is_setup_data(original) and not self._line.permits.allow("operator", "change setup"):
            self.overwritten.setdefault(id(original), (original, copy.copy(original)))
        super().overwrite(original, changed)

    def restore_setup(self) -> None:
        self.drop_all()
        for original, before in self.overwritten.values():
            super().overwrite(original, before)


def _ids_within(values: Collection[Any], classes: Collection[type]) -> set[int]:
    ids, pending = set(), list(values)
    while pending:
        value = pending.pop()
        if type(value) not in (int, float, str) and id(value) not in ids:
            ids.add(id(value))
            if isinstance(value, dict):
                pending += value.values()
            elif isinstance(value, list | tuple):
                pending += value
            elif type(value) in classes:
                pending += getattr(value, "__dict__", {}).values()
    return ids


def exactly(kind: type, value: Any) -> Any:
    if type(value) is not kind:
        raise BadMessage("a part of the wrong type")
    return value
