"""The special methods of proxies. A proxy gives values, and does not judge.

`assert answer == 42` must not be decided by the student's `__eq__`, which could always say yes. So an
operator that sees the test's operand is forwarded only if the test used it on the reference's objects too.
Otherwise Python's default stands in, or the test is refused.

In a profile, `==` stands for both tests of equality, `<` for all four of order, and `__add__` also for
`__iadd__` and `__radd__`: right answers differ in which of those they define.
"""

import contextlib
import functools
import numbers
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from autograder.model import Behaviour
from autograder.rpc import operations
from autograder.rpc.proxies import CannotCross, forwarding_method, remote_of, running_test

EQUALITY = "=="
ORDER = "<"
_EQUALITY_METHODS = ("__eq__", "__ne__")
_UNRELATED_VALUE = "Nothing honest equals this."


@functools.cache
def special_method(name: str, is_value: bool) -> Callable[..., Any]:
    """The method that a proxy class gets under this name. `is_value`: its instances also hold contents."""
    if name in _SPECIAL_CASES:
        return _SPECIAL_CASES[name]
    if name in operations.UNRESTRICTED:
        return forwarding_method(name)
    if name in operations.CONTAINER_AND_CONTEXT:
        return functools.partialmethod(_restricted, name)  # type: ignore[return-value]
    return lambda proxy, other, *modulus: _binary(proxy, name, other, is_value)


def _restricted(proxy: Any, name: str, *arguments: Any) -> Any:
    """`in`, changing an item, or entering a `with` block."""
    remote_class = remote_of(type(proxy))
    test = remote_class.connection.test
    only_iterates = name == "__contains__" and name not in remote_class.overrides
    if test.allowlist.operators.allows(name) and not only_iterates:
        return test.call(name, proxy, *arguments)
    if hasattr(remote_class.base, name):
        return getattr(remote_class.base, name)(proxy, *arguments)
    if name == "__contains__" and "__iter__" in remote_class.overrides:
        [wanted] = arguments
        if not only_iterates:
            test.exactness.note_refusal(f"An object of type `{type(proxy).__name__}` may not decide `in`.")
        return wanted in (item for item in proxy)  # so the checker compares
    test.forbid(proxy, f"use `{name}` of")


def _binary(proxy: Any, name: str, other: Any, is_value: bool) -> Any:
    """A comparison or an arithmetic operator, such as `__eq__` or `__radd__`.

    The student's own method runs only if the test's allowlist has the operator. Otherwise an object that
    holds contents, such as one of a subclass of `str`, is judged by those, and a number by its value. Any
    other gets Python's default, but if that would pass over a method of the student's, the test is refused.
    """
    remote_class = remote_of(type(proxy))
    connection = remote_class.connection
    related_methods = _EQUALITY_METHODS if name in _EQUALITY_METHODS else (name,)
    is_overridden = not remote_class.overrides.keys().isdisjoint(related_methods)
    if connection.is_decoding:
        # Building a set or a dict compares its items, and no request can be made in the middle of a reply.
        is_overridden = False

    profile_name = _name_in_profile(name)
    if remote_of(other) is not None:
        # This is recorded even if the reference defines no such method, since a right answer may.
        is_allowed = connection.test.allowlist.proxy_operators.allows(profile_name)
    else:
        is_allowed = is_overridden and connection.test.allowlist.operators.allows(profile_name)

    if is_overridden and is_allowed:
        return _forward_operator(proxy, name, other)
    is_number = remote_class.is_number and not is_value
    if is_overridden and (is_value or (is_number and remote_class.path.startswith("__main__:"))):
        connection.test.exactness.note_refusal(
            f"An object of type `{type(proxy).__name__}` may not decide `{profile_name}`."
        )
    if is_overridden and is_number:
        return _on_plain_number(proxy, name, other)
    if is_value:
        base_method = getattr(remote_class.base, name, None)
        return base_method(proxy, other) if base_method else NotImplemented
    if is_overridden and other is not None:
        connection.test.forbid(proxy, f"use `{profile_name}` on")
    return NotImplemented


def _forward_operator(proxy: Any, name: str, other: Any) -> Any:
    """Apply a binary operator in the student's process."""
    operator = operations.REFLECTED.get(name, name)
    try:
        result = running_test(proxy).apply_operator(operator, proxy, other, name in operations.REFLECTED)
    except CannotCross:
        return NotImplemented
    plain_denial = name == "__ne__"  # the result that says "these differ"
    if name in _EQUALITY_METHODS and result is not plain_denial:
        _refuse_if_equal_to_anything(proxy, name)
    return result


def _on_plain_number(proxy: Any, name: str, other: Any) -> Any:
    """Apply a binary operator here, to Python's own number for the student's. That sees no operand."""
    if isinstance(proxy, numbers.Integral):
        number: Any = int(proxy)
    elif isinstance(proxy, numbers.Rational):
        number = Fraction(int(proxy.numerator), int(proxy.denominator))
    elif isinstance(proxy, numbers.Complex) and not isinstance(proxy, numbers.Real):
        number = complex(proxy)
    else:
        number = float(proxy)
    if name in operations.REFLECTED:
        return operations.OPERATIONS[operations.REFLECTED[name]](other, number)
    return operations.OPERATIONS[name](number, other)


def _name_in_profile(method: str) -> str:
    if method in _EQUALITY_METHODS:
        return EQUALITY
    if method in operations.COMPARISONS:
        return ORDER
    return operations.REFLECTED.get(method, method).replace("__i", "__")


def _refuse_if_equal_to_anything(proxy: Any, name: str) -> None:
    """An object has said that it equals an operand. See whether it says so of an unrelated value too."""
    test = running_test(proxy)
    with contextlib.suppress(Exception):  # an honest `__eq__` may well raise for it
        reply = bool(test.call(name, proxy, _UNRELATED_VALUE))
        claims_equality = reply if name == "__eq__" else not reply
        if claims_equality and not test.allowlist.behaviours.allows(Behaviour.EQUAL_ANYTHING):
            test.forbid(proxy, "trust `==`, which holds for everything, on")


def _hash(proxy: Any) -> int:
    remote = remote_of(proxy)
    if remote.connection.is_decoding:
        return remote.hash_code
    return remote.connection.test.call("__hash__", proxy)


def _exit(proxy: Any, error_type: Any, error: Any, traceback: Any) -> bool:
    """Leave a `with` block. To swallow an exception is to decide the test: a failed `assert` raises one."""
    test = running_test(proxy)
    swallows = test.call("__exit__", proxy, error)
    if not swallows or error is None:
        return False
    may_swallow = test.allowlist.behaviours.allows(Behaviour.SWALLOW_EXCEPTIONS)
    if may_swallow:
        return True
    if not isinstance(error, AssertionError):
        test.forbid(proxy, f"let {type(error).__name__} be swallowed by")
    test.exactness.note_refusal(f"An object of type `{type(proxy).__name__}` would swallow a failed check.")
    return False


def _array(proxy: Any, dtype: Any = None, copy: Any = None) -> Any:
    array = running_test(proxy).call("__array__", proxy)
    return array if dtype is None else array.astype(dtype)


def _deepcopy(proxy: Any, memo: Any) -> Any:
    return running_test(proxy).call("__deepcopy__", proxy)


_SPECIAL_CASES: dict[str, Callable[..., Any]] = {
    "__hash__": _hash,
    "__exit__": _exit,
    "__array__": _array,
    "__deepcopy__": _deepcopy,
}
