"""NumPy's masked arrays, apart from the rest because NumPy imports them late."""

from typing import Any

import numpy as np
from numpy import ma

from .arrays import refill_array
from .form import NONE, checked, constant, nested, register_type, require


def _take(value: Any) -> tuple[Any, ...]:
    mask = ma.getmask(value)
    fill = np.asarray(ma.MaskedArray(value).fill_value)  # from a view, since reading it stores a default
    parts = (np.ndarray.view(value, np.ndarray), None if mask is ma.nomask else mask, fill)
    return *map(nested, parts), bool(value.hardmask)


def _masked(data: Any, mask: Any, fill: Any, hard: bool) -> Any:
    require(
        mask is None or (mask.shape, mask.dtype) == (data.shape, ma.make_mask_descr(data.dtype)), "bad mask"
    )
    require(not fill.shape and (data.dtype.hasobject or not fill.dtype.hasobject), "bad fill value")
    value: Any = ma.MaskedArray(data, ma.nomask if mask is None else mask, hard_mask=hard, copy=True)
    # The default need not fit the dtype, as 999999 for `int8`, and setting it would cast it.
    if np.asarray(ma.MaskedArray(value).fill_value).tobytes() != fill.tobytes():
        value.fill_value = fill
    return value


def _refill(original: Any, changed: Any) -> None:
    if original.flags.writeable:
        require(original.shape == changed.shape, "another shape")
        refill_array(original, changed)
        ma.MaskedArray.soften_mask(original)
        if ma.getmask(original) is not ma.nomask or changed.mask is not ma.nomask:
            ma.MaskedArray.__setmask__(original, changed.mask)
        if changed.hardmask:
            ma.MaskedArray.harden_mask(original)
        if np.asarray(original.fill_value).tobytes() != np.asarray(changed.fill_value).tobytes():
            original.fill_value = changed.fill_value


constant("numpy.ma.masked", ma.masked)
register_type(
    ma.MaskedArray,
    "numpy.ma.array",
    _take,
    checked(_masked, np.ndarray, {np.ndarray, NONE}, np.ndarray, bool),
    _refill,
)
