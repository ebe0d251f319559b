"""What stands for a test's function or iterator in the student's process. It can only be called."""

import types
from collections.abc import Callable
from typing import Any

CallBack = Callable[[int, tuple[Any, ...], dict[str, Any]], Any]  # makes the call in the checker


class CallbackProxy:
    """Something of a test's. All that is known of it here is its number."""

    # These stay out of `__dict__`, which `functools.wraps` copies over the attributes of a student's object.
    __slots__ = ("_binds", "_call_back", "_callback")

    def __init__(self, call_back: CallBack, callback: int) -> None:
        self._call_back = call_back
        self._callback = callback


class FunctionProxy(CallbackProxy):
    """A test's function, or any other callable of its own, such as a `Mock`."""

    __class__ = types.FunctionType  # type: ignore[assignment]

    def __init__(
        self, call_back: CallBack, callback: int, name: str, docstring: str | None, binds: bool
    ) -> None:
        """`binds` says whether it becomes a method when it is put in a class, as a function does."""
        super().__init__(call_back, callback)
        self.__name__ = name
        self.__qualname__ = name
        self.__module__ = "__main__"
        self.__doc__ = docstring
        self._binds = binds

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._call_back(self._callback, arguments, keywords)

    def __get__(self, instance: object, owner: object = None) -> Any:
        return types.MethodType(self, instance) if self._binds and instance is not None else self

    def __reduce__(self) -> str:
        """Pickle by name, as a function goes to a pool's process."""
        return self.__name__

    def __repr__(self) -> str:
        return f"<function {self.__name__}>"


class IteratorProxy(CallbackProxy):
    """A test's iterator. Each item is fetched by a call."""

    def __iter__(self) -> "IteratorProxy":
        return self

    def __next__(self) -> Any:
        return self._call_back(self._callback, (), {})


# These are the names that a student reads in error messages.
FunctionProxy.__name__ = "function"
IteratorProxy.__name__ = "iterator"
