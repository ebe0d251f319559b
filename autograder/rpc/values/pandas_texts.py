"""pandas' arrays of texts, whether they are kept as Python's objects or in Arrow's buffers.

The parts are the dtype and the contents. A short array's contents are a tuple, with None for a missing text.
A long one's are an attachment: a run for Python's objects, and Arrow's own layout for the other.
"""

from types import NoneType
from typing import Any

import numpy as np
import pandas as pd

from autograder.sandbox.channel import Attachment

from .limits import MIN_ATTACHED_ITEMS
from .numpy_columns import BulkColumn, object_array, pack_column, unpack_column
from .pandas_arrays import register_array
from .pandas_arrow import BulkArrowTexts, build_arrow_texts
from .registry import Reduced, inline
from .runs import TEXTS
from .validation import checked_builder, require, require_types

_TEXT_OR_MISSING = {str, NoneType}


def _string_array_classes() -> list[type]:
    public: list[Any] = [pd.arrays.StringArray, pd.arrays.ArrowStringArray]
    # pandas 2 has a private subclass for the strings whose missing value is NaN.
    private = []
    for base in public:
        private += [cls for cls in base.__subclasses__() if cls.__module__ == base.__module__]
    return public + private


def _exact_texts(objects: Any, missing: object) -> list[Any]:
    """An array's elements, each as a plain `str` or else as `missing`. pandas also admits subclasses."""
    return [str.__str__(text) if isinstance(text, str) else missing for text in objects.tolist()]


class _BulkTexts(BulkColumn):
    """The objects of a long `StringArray`."""

    def __init__(self, array: Any) -> None:
        super().__init__(np.asarray(array))
        self._missing = array.dtype.na_value

    def pack_otherwise(self, objects: Any, room: int) -> Attachment | Reduced:
        run = pack_column(object_array(_exact_texts(objects, self._missing)), room)
        if run is None:
            return Reduced("tuple", tuple(_exact_texts(objects, None)))
        return run


def _reduce_strings(array: Any) -> tuple[Any, ...]:
    dtype = inline(array.dtype)
    if len(array) < MIN_ATTACHED_ITEMS:
        return dtype, tuple(_exact_texts(array.to_numpy(object), None))
    if array.dtype.storage == "python":
        return dtype, _BulkTexts(array)
    return dtype, BulkArrowTexts(array.__arrow_array__())


def _build_strings(dtype: Any, contents: tuple[Any, ...] | Attachment) -> Any:
    if isinstance(contents, tuple):
        require_types(contents, _TEXT_OR_MISSING)
        return pd.array(object_array(contents), dtype)
    if dtype.storage != "python":
        array = dtype.construct_array_type()(build_arrow_texts(contents, _arrow_type_of(dtype)))
        return array if array.dtype == dtype else array.astype(dtype)

    items, codes = unpack_column(contents)
    require(contents.kind == TEXTS or pd.isna(items).all(), "bad texts")
    array = pd.array(items, dtype)
    if codes is not None:
        array = array.take(codes)
    contents.source = np.array(array)
    return array


def _arrow_type_of(dtype: Any) -> Any:
    """How this version of pandas keeps texts in Arrow: with offsets of 32 bits or of 64."""
    return pd.array([], dtype).__arrow_array__().type


register_array(
    _string_array_classes(),
    reducer=_reduce_strings,
    builder=checked_builder(_build_strings, pd.StringDtype, {tuple, Attachment}),
)
