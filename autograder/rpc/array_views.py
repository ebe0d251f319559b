"""An array that is a view of a test's array stays one, so that the test can tell it from a copy.

If a test passes `grid` and the answer returns `grid[0]`, the student process sends the row's contents with
its place in `grid`. The checker then makes the same view of its own `grid`.
"""

import contextlib
import sys
from collections.abc import Iterable
from typing import Any

_UNSHARED_BASE = 2  # references to an array's base: the array's own, and `getrefcount`'s argument


def _is_array(value: object) -> bool:
    """This does not import NumPy: where nothing else has, there are no arrays."""
    return type(value) is getattr(sys.modules.get("numpy"), "ndarray", None)


def is_view_of_live_array(value: Any) -> bool:
    """Whether it is an array whose memory something else can still reach."""
    return _is_array(value) and value.base is not None and sys.getrefcount(value.base) > _UNSHARED_BASE


def locate_view(value: Any, shared: Iterable[Any]) -> tuple[Any, ...]:
    """The shared array that `value` is a view of, then its offset and strides there.

    Empty if there is none.
    """
    if not _is_array(value) or value.base is None:
        return ()
    for owner in filter(_is_array, shared):
        has_same_memory = value.base is owner or value.base is owner.base
        if has_same_memory and owner.flags.c_contiguous:
            offset = value.ctypes.data - owner.ctypes.data
            return owner, offset, *value.strides
    return ()


def rebuild_view(copy: Any, owner: Any, offset: Any, *strides: Any) -> Any:
    """`copy` as a view of `owner`, where that is safe and holds the same data. Otherwise `copy` itself.

    All the arguments come from the student's process, and a wrong place could reach any memory.
    """
    if not (_is_array(copy) and _is_array(owner)) or owner.dtype != copy.dtype or owner.dtype.hasobject:
        return copy
    with contextlib.suppress(TypeError, ValueError, BufferError, ZeroDivisionError):
        for distance in (offset, *strides):
            if type(distance) is not int or abs(distance) > owner.nbytes or distance % owner.itemsize:
                return copy
        view = type(owner)(copy.shape, copy.dtype, owner, offset, strides)
        if offset >= 0 and view.tobytes() == copy.tobytes():
            return view
    return copy
