"""NumPy's masked arrays. They have a module of their own because NumPy imports `numpy.ma` only on demand."""

from types import NoneType
from typing import Any

import numpy as np
from numpy import ma

from .numpy_arrays import update_array
from .registry import inline, register_singleton, register_type
from .validation import checked_builder, require


def _fill_value_of(array: Any) -> Any:
    """Return the fill value as an array. It is read from a view, since reading it stores a default."""
    return np.asarray(ma.MaskedArray(array).fill_value)


def _reduce_masked_array(value: Any) -> tuple[Any, ...]:
    mask: Any = ma.getmask(value)
    if mask is ma.nomask:
        mask = None
    fill_value = _fill_value_of(value)
    data = np.ndarray.view(value, np.ndarray)
    return inline(data), inline(mask), inline(fill_value), bool(value.hardmask)


def _build_masked_array(data: Any, mask: Any, fill_value: Any, is_hard: bool) -> Any:
    if mask is None:
        mask = ma.nomask
    else:
        require(mask.dtype == ma.make_mask_descr(data.dtype) and mask.shape == data.shape, "bad mask")
    require(not fill_value.shape, "bad fill value")
    require(data.dtype.hasobject or not fill_value.dtype.hasobject, "bad fill value")
    value: Any = ma.MaskedArray(data, mask, hard_mask=is_hard, copy=True)
    # The default need not fit the dtype, as 999999 for `int8`, and setting it would cast it.
    if _fill_value_of(value).tobytes() != fill_value.tobytes():
        value.fill_value = fill_value
    return value


def _update_masked_array(original: Any, changed: Any) -> None:
    if not original.flags.writeable:
        return
    require(original.shape == changed.shape, "another shape")
    update_array(original, changed)

    ma.MaskedArray.soften_mask(original)  # A hard mask would let nothing be unmasked.
    if ma.getmask(original) is not ma.nomask or changed.mask is not ma.nomask:
        ma.MaskedArray.__setmask__(original, changed.mask)
    if changed.hardmask:
        ma.MaskedArray.harden_mask(original)

    if np.asarray(original.fill_value).tobytes() != np.asarray(changed.fill_value).tobytes():
        original.fill_value = changed.fill_value


register_singleton("numpy.ma.masked", ma.masked)
register_type(
    ma.MaskedArray,
    "numpy.ma.array",
    reducer=_reduce_masked_array,
    builder=checked_builder(_build_masked_array, np.ndarray, {np.ndarray, NoneType}, np.ndarray, bool),
    updater=_update_masked_array,
)
