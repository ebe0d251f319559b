import collections
import enum
import json
import socket
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.rpc.codec import NotSerializable, decode, encode
from autograder.sandbox.channel import BadMessage, Channel
from tests.rpc.samples import through_json

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)

hashable = st.one_of(
    *(st.none(), st.booleans(), st.integers(), st.integers(-(2**200), 2**200), st.floats(allow_nan=False)),
    *(st.text(), st.binary(), st.fractions(), st.complex_numbers(allow_nan=False)),
    st.builds(range, st.integers(-9, 9), st.integers(-9, 9)),
)
plain = st.recursive(
    hashable | st.sets(hashable) | st.frozensets(hashable),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(hashable, inner),
    max_leaves=10,
)


def across(value):
    return decode(through_json(value))


@quick
@given(plain)
def test_plain_data_crosses_unchanged(value):
    assert across(value) == value and type(across(value)) is type(value)


@quick
@given(
    arrays.arrays(
        arrays.scalar_dtypes() | arrays.unicode_string_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)
    )
)
def test_arrays_keep_their_dtype_and_shape_and_can_be_written(array):
    copy = across(array.T)
    assert (copy.dtype, copy.shape, copy.tobytes()) == (array.dtype, array.T.shape, array.T.tobytes())
    assert copy.flags.writeable


@pytest.mark.parametrize(
    "value",
    [np.int8(3), np.float64(0.1), np.bool_(True), np.str_("a"), np.str_(""), Decimal("1.50"), "\ud800"],
)
def test_scalars_keep_their_type(value):
    assert across(value) == value and type(across(value)) is type(value)


TABLE = pd.DataFrame(
    {"Hand": ["Royal Flush", "Pair"], "Number": [4, 2**60], "Probability": [4 / 2598960, np.nan]}
)


@pytest.mark.parametrize(
    "frame",
    [
        TABLE,
        TABLE.iloc[::-1],
        TABLE.iloc[:0],
        TABLE.set_index("Hand"),
        TABLE.set_index(["Hand", "Number"]),
        TABLE.T,
        TABLE.astype({"Hand": "category"}),
        TABLE.assign(Odds=[Fraction(1, 3), None], Count=pd.array([1, None], dtype="Int64")),
        TABLE[["Hand", "Hand"]],
        pd.DataFrame(),
    ],
)
def test_tables_cross_exactly(frame):
    pd.testing.assert_frame_equal(across(frame), frame, check_exact=True)
    for _, column in frame.items():
        pd.testing.assert_series_equal(across(column), column, check_exact=True)


def test_subclasses_cross_as_their_base():
    point, suit = collections.namedtuple("Point", "x y")(1, 2), enum.IntEnum("Suit", "CLUBS")
    crossed = across([point, suit.CLUBS, collections.Counter("aa"), enum.StrEnum("Name", "ace").ace])
    assert crossed == [(1, 2), 1, {"a": 2}, "ace"]
    assert list(map(type, crossed)) == [tuple, int, collections.Counter, str]


def nested(depth, tag=()):
    return [*tag, nested(depth - 1, tag)] if depth else [*tag]


@pytest.mark.parametrize(
    "make",
    [object, lambda: iter([]), lambda: [len], lambda: nested(40), lambda: range(10**30), lambda: 1 << 200_000]
    + [lambda: np.empty((10**9, 0)), lambda: np.array([object()])],
)
def test_anything_else_is_refused(make):
    with pytest.raises(NotSerializable):
        encode(make())


def test_the_limits_are_named():
    with pytest.raises(NotSerializable, match="a value with more than 1,000,000 items"):
        encode([[0] * 1000] * 1000)
    with pytest.raises(NotSerializable, match="too large"):
        encode(np.broadcast_to(0, 10**12))


@pytest.mark.parametrize(
    "tree",
    [
        [],
        {"a": 1},
        ["eval", "1"],
        ["numpy.array", "|O", ["bytes", "AAAAAAAAAAA="], 1],
        ["numpy.array", "<i8", ["bytes", ""], 10**9, 0],
        ["numpy.array", "<U1", ["bytes", "/////w=="], 1],
        ["range", 0, 10**18, 1],
        ["fraction", "1e999999999", None],
        ["decimal", "1e999999999"],
        ["bytes", 5],
        ["set", ["list"]],
        nested(50, ["list"]),
    ],
)
def test_hostile_trees_are_bad_messages(tree):
    with pytest.raises(BadMessage):
        decode(tree)


junk = st.recursive(st.none() | st.integers() | st.floats() | st.text(max_size=4), st.lists, max_leaves=8)


@quick
@given(
    st.binary(max_size=40) | junk.map(lambda tree: json.dumps(tree).encode()) | st.just(b"[" * 50_000),
    st.booleans(),
)
def test_any_bytes_are_a_message_or_a_clean_failure(data, framed):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        theirs.sendall(len(data).to_bytes(4) + data if framed else data)
        theirs.shutdown(socket.SHUT_WR)
        try:
            assert isinstance(Channel(ours).receive(), dict)
        except (BadMessage, EOFError):
            return
