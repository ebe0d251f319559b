"""An array that is a view of a test's array stays one, so that the test can tell it from a copy."""

import contextlib
import sys
from collections.abc import Iterable
from typing import Any


def _is_array(value: object) -> bool:
    return type(value) is getattr(sys.modules.get("numpy"), "ndarray", None)


def is_view_of_held(value: Any) -> bool:
    """Whether it is an array whose memory something else can still reach."""
    return _is_array(value) and value.base is not None and sys.getrefcount(value.base) > 2


def place_within(value: Any, shared: Iterable[Any]) -> tuple[Any, ...]:
    """The shared array that `value` is a view of, with its offset and strides there, or nothing."""
    if _is_array(value) and value.base is not None:
        for owner in shared:
            if (
                _is_array(owner)
                and (value.base is owner or value.base is owner.base)
                and owner.flags.c_contiguous
            ):
                return owner, value.ctypes.data - owner.ctypes.data, *value.strides
    return ()


def view_of(copy: Any, owner: Any, *place: int) -> Any:
    """`copy`, as a view of `owner` where that is safe. Trusts none of them."""
    with contextlib.suppress(TypeError, ValueError, BufferError, ZeroDivisionError):
        is_plain = (
            _is_array(copy) and _is_array(owner) and owner.dtype == copy.dtype and not owner.dtype.hasobject
        )
        if is_plain and all(
            type(n) is int and abs(n) <= owner.nbytes and not n % owner.itemsize for n in place
        ):
            view = type(owner)(copy.shape, copy.dtype, owner, place[0], place[1:])
            if place[0] >= 0 and view.tobytes() == copy.tobytes():
                return view
    return copy
