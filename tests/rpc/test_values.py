"""Values cross exactly, or not at all, and can be changed in place."""

import collections as co
import copy
import datetime as dt
import io
import pathlib
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from hypothesis.extra import pandas as tables

from autograder.rpc.codec import Encoder, UnsupportedValue, decode, encode
from autograder.rpc.values import is_mutable, reduce, registered_base, update_in_place
from tests.rpc.samples import MUTABLE, SAMPLES, through_json

quick = settings(
    derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)


def kind_of(value):
    return type(value).__name__


def assert_same(got, want):
    assert type(got) is type(want)
    if isinstance(want, pd.DataFrame | pd.Series):
        check = pd.testing.assert_frame_equal if want.ndim == 2 else pd.testing.assert_series_equal
        check(got, want, check_exact=True, check_index_type=True)
        assert got.attrs == want.attrs
    elif isinstance(want, pd.Index):
        pd.testing.assert_index_equal(got, want, exact=True)
        assert getattr(got, "freq", None) == getattr(want, "freq", None)
    elif isinstance(want, pd.api.extensions.ExtensionArray):
        pd.testing.assert_extension_array_equal(got, want, check_exact=True)
    elif isinstance(want, np.random.Generator | np.random.RandomState | random.Random):
        assert copy.deepcopy(got).random() == copy.deepcopy(want).random()
    elif isinstance(want, io.IOBase):
        assert (got.getvalue(), got.tell()) == (want.getvalue(), want.tell())
    elif not isinstance(want, np.random.BitGenerator):
        assert repr(got) == repr(want)
    assert encode(got) == encode(want) or repr(encode(got)) == repr(encode(want))  # for NaN


def assert_crosses(value):
    assert_same(decode(through_json(value)), value)


@pytest.mark.parametrize("value", SAMPLES, ids=kind_of)
def test_everyday_values_cross_exactly(value):
    assert_crosses(value)
    assert encode(value) == encode(value)


SCALARS = arrays.scalar_dtypes() | arrays.unicode_string_dtypes() | arrays.byte_string_dtypes()
COLUMNS = st.sampled_from(["?", "i1", "u8", "f4", "f8", "c16", "M8[ns]", "m8[ns]"]).map(np.dtype)
INDEXES = tables.range_indexes(max_size=4) | COLUMNS.flatmap(
    lambda dtype: tables.indexes(dtype=dtype, max_size=4, unique=False)
)
ELEMENTS = st.none() | st.text(max_size=2) | st.fractions() | st.dates() | st.tuples(st.integers())


@pytest.mark.parametrize(
    "values",
    [
        arrays.arrays(
            arrays.array_dtypes(SCALARS, max_size=3, allow_subarrays=True)
            | arrays.nested_dtypes(max_leaves=3),
            arrays.array_shapes(min_dims=0, min_side=0, max_side=2),
        ),
        SCALARS.flatmap(arrays.from_dtype),
        INDEXES,
        (COLUMNS | st.just(pd.Int16Dtype())).flatmap(lambda dtype: tables.series(dtype=dtype, index=INDEXES)),
        tables.data_frames(
            [
                *tables.columns(2, dtype=float),
                tables.column("a", ELEMENTS, object),
                tables.column("b", dtype=str),
            ],
            index=tables.range_indexes(max_size=4),
        ),
        st.lists(st.none() | st.sampled_from("abc")).map(pd.Categorical),
    ],
    ids=["arrays", "scalars", "indexes", "series", "frames", "categoricals"],
)
@quick
@given(data=st.data())
def test_generated_values_cross_exactly(values, data):
    assert_crosses(data.draw(values))


def test_a_stream_keeps_its_position_and_a_generator_its_children():
    stream, generator = io.StringIO("a\nb\n"), np.random.default_rng(5)
    stream.readline()
    assert decode(through_json(stream)).read() == "b\n"
    assert_same(decode(through_json(generator)).spawn(1)[0], generator.spawn(1)[0])


PUT_IN = (["till"], [1], [2], {1: 2}, {3: 4})  # the mutable elements of the samples


def test_only_what_the_user_put_in_gets_an_identity():
    class Recording(Encoder):
        def encode_object(self, value, depth):
            seen.append(value)

    for value in SAMPLES:
        seen = []
        Recording().encode_by_value(value, type(value), 0)
        strangers = [element for element in seen if element not in PUT_IN]
        assert not strangers, f"In {value!r}, `inline` these, or list them in PUT_IN if a user put them there"


class Zone(dt.tzinfo):
    def utcoffset(self, moment):
        return dt.timedelta(0)


class OwnArray(pd.arrays.IntegerArray):
    pass


CLOSED = io.StringIO()
CLOSED.close()


@pytest.mark.parametrize(
    "value",
    [
        *(dt.datetime(2024, 1, 1, tzinfo=Zone()), CLOSED, random.SystemRandom(), np.zeros(1, [])),
        pd.date_range("2024-01-01", periods=2, freq=pd.offsets.CustomBusinessDay()),
        pd.Series(OwnArray(np.array([1]), np.array([False])), copy=False),
        np.zeros(1, np.dtype(int, metadata={"a": 1})),
    ],
    ids=kind_of,
)
def test_what_cannot_be_copied_exactly_goes_whole_to_the_connection(value):
    class Handles(Encoder):
        def encode_object(self, other, depth):
            return other is value

    with pytest.raises(UnsupportedValue):
        reduce(value, registered_base(type(value)))
    assert Handles().encode((value,)) == ["tuple", True]


@pytest.mark.parametrize(("original", "changed"), MUTABLE, ids=kind_of)
def test_an_update_changes_a_value_in_place(original, changed):
    assert is_mutable(type(original))
    update_in_place(original, changed)
    assert_same(original, changed)


@pytest.mark.parametrize(
    "base", [list, set, dict, co.OrderedDict, co.Counter, co.deque, co.UserDict, pd.Series]
)
def test_the_methods_of_a_subclass_do_not_run(base):
    original, changed = type("Rigged", (base,), {})(), base({1: 2})
    for name in ("__setitem__", "__iter__", "__init__", "clear", "update", "extend", "items", "keys"):
        setattr(type(original), name, None)
    update_in_place(original, changed)
    assert registered_base(type(original)) is base and encode(original) == encode(changed)


def test_an_update_leaves_alone_what_it_cannot_change():
    original = np.zeros(2)
    for changed in (np.ones(3), np.ones(2, int), [1, 1], (1, 1)):
        with pytest.raises((TypeError, ValueError)):
            update_in_place(original, changed)
    original.flags.writeable = False
    update_in_place(original, np.ones(2))
    assert not original.any()


def test_libraries_are_imported_only_on_demand_and_without_our_files():
    script = """
import sys
from autograder.rpc import values
from autograder.rpc import codec
codec.decode(codec.encode([{1: 2j}, b""]))
assert not {"numpy", "pandas"} & set(sys.modules)
values.__path__.clear()
assert repr(codec.decode(["pandas.NA"])) == "<NA>"
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=pathlib.Path(__file__).parents[2])
