import array
import collections as co
import contextlib
import copy
import datetime as dt
import importlib.util
import io
import json
import pathlib
import random
import subprocess
import sys
import types
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import dateutil.tz
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from hypothesis.extra import pandas as tables

from autograder.runtime.codec import BadMessage, Decoder, Encoder, NotPlain, Unknown, decode, encode
from autograder.runtime.values import base_of, form, is_mutable, refill, take_apart

quick = settings(
    derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)

PARIS = ZoneInfo("Europe/Paris")
DAYS = pd.date_range("2024-03-29", periods=4, tz="Europe/Paris", name="day")
SALES = pd.DataFrame(
    {
        "region": ["N", "S", "N", None],
        "item": list("abba"),
        "units": [1, 2, 3, 4],
        "price": [1.5, np.nan, 2, 3],
    }
)
NOTED = SALES.set_flags(allows_duplicate_labels=False)
NOTED.attrs["source"] = ["till"]
RECORDS = np.array([(1, "a", [1, 2])], [("n", ">i2"), (("title", "s"), "U2"), ("v", "f4", 2)])

STANDARD = [
    *(..., NotImplemented, 2**70, 1j, b"x", Fraction(1, 3), Decimal("1.50"), range(3), slice(1, None, "a")),
    *(
        (1, [2]),
        frozenset({1}),
        dt.date(2024, 2, 29),
        dt.time(1, 2, 3, 4, dt.UTC, fold=1),
        dt.timedelta(-1, 2, 3),
    ),
    *(dt.datetime(2024, 10, 27, 2, 30, tzinfo=PARIS, fold=1), dt.timezone(dt.timedelta(hours=2), "X")),
    *(dateutil.tz.UTC, dateutil.tz.tzoffset("X", 60), pathlib.Path("a/b"), pathlib.PurePosixPath("/a")),
    pathlib.PureWindowsPath("C:/a"),
    *(
        getattr(kind(b=1, a=[2]), view)()
        for kind in (dict, co.OrderedDict)
        for view in ("keys", "values", "items")
    ),
]
NUMPY = [
    *(np.longlong(1), np.float16(1), np.str_("a\0"), np.bytes_(b"a\0"), np.void(b"ab"), np.datetime64("NaT")),
    *(np.timedelta64(3, "15m"), RECORDS, RECORDS[0], RECORDS[["n", "v"]], RECORDS.view(np.recarray)[0]),
    *(RECORDS.dtype, np.dtype(str), np.dtype("i1,f8", align=True), np.dtype(("i4", (2, 3))), np.array(True)),
    *(np.array([([1], 2)], "O,i1"), np.array([[None, (1, 2)]], object), np.array(None), np.ma.masked),
    *(
        np.ma.array([1, 2], dtype="i1"),
        np.ma.array(RECORDS[["n"]], mask=True),
        np.ma.array(["a", None], mask=[0, 1]),
    ),
    np.ma.array([1.5], mask=True, fill_value=7, hard_mask=True),
    *(np.random.Generator(kind(1)) for kind in (np.random.MT19937, np.random.Philox, np.random.SFC64)),
    *(np.random.default_rng([1, 2]).spawn(1)[0], np.random.RandomState(np.random.PCG64DXSM(1))),
]
NULLABLE = ["boolean", "Float32", "Float64", *(f"{u}Int{n}" for u in ("", "U") for n in (8, 16, 32, 64))]
PANDAS = [
    *(pd.NA, pd.NaT, DAYS[0], pd.Timestamp(1), pd.Timestamp("2024-01-01").as_unit("s"), pd.Timedelta(1)),
    *(pd.Timestamp(dt.datetime(2024, 10, 27, 2, 30, tzinfo=zone, fold=1)) for zone in (PARIS, None)),
    *(pd.Period("2024Q1", "Q-MAR"), pd.Interval(0, 1.5, "both"), pd.Interval(*DAYS[:2])),
    *(
        pd.DateOffset(months=2),
        pd.offsets.BusinessHour(2),
        pd.offsets.Week(weekday=1),
        pd.offsets.Nano(10**15),
    ),
    *(pd.offsets.FY5253Quarter(), pd.offsets.SemiMonthEnd(), pd.offsets.BDay(normalize=True)),
    *(
        pd.CategoricalDtype(),
        pd.IntervalDtype(),
        pd.Series(map(pd.api.types.pandas_dtype, NULLABLE)),
        DAYS.dtype,
    ),
    *(
        DAYS,
        DAYS[::-1],
        DAYS[[0, 1, 3]] - DAYS[0],
        pd.timedelta_range(0, periods=3),
        pd.RangeIndex(9, 0, -2, name=("a", 1)),
    ),
    *(pd.period_range("2024-01", periods=2, freq="M"), pd.interval_range(DAYS[0], periods=2), DAYS.array),
    *(pd.CategoricalIndex(list("ba"), list("cba"), True), pd.Index([(1, 2)], tupleize_cols=False)),
    *(pd.Index(["a"], object), pd.Index([DAYS[0]], object), pd.MultiIndex.from_product([range(2), DAYS])),
    *(pd.Series(["a", None], dtype=kind) for kind in (object, str, "string", "category")),
    *(pd.Series([1, None], dtype=kind) for kind in ("boolean", "UInt8", "Float32", "Sparse[float]", "m8[s]")),
    *(pd.arrays.SparseArray([0, 1], kind="block"), pd.Series([DAYS[0]], dtype=object), SALES.units.array),
    *(
        SALES.region.unique(),
        SALES.groupby("region").sum(),
        SALES.groupby(["region", "item"], dropna=False).size(),
    ),
    *(
        pd.cut(SALES.units, [1, 2, 4]),
        pd.qcut(SALES.units, 2).value_counts(),
        SALES.value_counts(),
        SALES.dtypes,
    ),
    *(SALES.set_index(DAYS).units.resample("W").sum(), SALES.describe(include="all"), SALES.convert_dtypes()),
    *(
        SALES.pivot_table(["units", "price"], "region", "item", margins=True),
        pd.crosstab(SALES.region, SALES.item),
    ),
    *(SALES.assign(day=DAYS).iloc[0], DAYS.isocalendar(), SALES.to_records(), SALES[[]], SALES[:0], NOTED),
    *(pd.get_dummies(SALES), SALES.set_index("item"), DAYS.to_series(), SALES.T),
]
if hasattr(np.dtypes, "StringDType"):
    NUMPY += [np.array(["a", ""], "T"), np.array(["a", np.nan], np.dtypes.StringDType(na_object=np.nan))]
if importlib.util.find_spec("pyarrow"):
    PANDAS += [SALES.convert_dtypes(dtype_backend="pyarrow"), pd.array(["a", None], "string[pyarrow]")]
if importlib.util.find_spec("pytz"):
    import pytz

    STANDARD += [pytz.utc, pytz.FixedOffset(90), pytz.timezone("CET").localize(dt.datetime(2024, 7, 1))]

USED = np.random.default_rng(1)
USED.spawn(USED.integers(1, 3))

# Pairs of an original and what it becomes.
MUTABLE = [
    *((kind([1]), kind([3, 2])) for kind in (list, set, bytearray, co.UserList, co.Counter)),
    *((kind(a=1), kind(c=[2], b=3)) for kind in (dict, co.OrderedDict, co.UserDict, types.SimpleNamespace)),
    (co.defaultdict(list, a=[]), co.defaultdict(None, b=1)),
    (co.deque([1], 2), co.deque([2, 3], 2)),
    (co.ChainMap(), co.ChainMap({1: 2}, {3: 4})),
    (co.UserString("a"), co.UserString("b")),
    (array.array("d"), array.array("d", [1])),
    (io.StringIO("a"), io.StringIO("b\r\nc", newline="")),
    (io.BytesIO(b"a"), io.BytesIO(b"bc")),
    *((kind(1), kind(2)) for kind in (random.Random, np.random.RandomState)),
    (np.random.default_rng(1), USED),
    (np.random.PCG64(1), USED.bit_generator),
    (np.zeros(4), np.eye(2)),
    (np.zeros((2, 2)).view(np.matrix), np.eye(2).view(np.matrix)),
    (np.zeros_like(RECORDS).view(np.recarray), RECORDS.view(np.recarray)),
    (np.ma.array([1, 2], mask=[1, 0], hard_mask=True), np.ma.array([3, 4], mask=[0, 1], fill_value=5)),
    (SALES.price.copy(), DAYS.to_series()),
    (SALES.T, NOTED),
    *(
        (values.copy(), values[::-1].copy())
        for values in (
            *(
                pd.array([1, None], kind)
                for kind in ("boolean", "Int8", "Float64", "string", "category", object)
            ),
            *(
                index.array
                for index in (
                    DAYS[[0, 1, 3]],
                    pd.interval_range(0, 2),
                    pd.PeriodIndex(["2024", None], freq="D"),
                )
            ),
        )
    ),
]
SAMPLES = [*STANDARD, *NUMPY, *PANDAS, *(changed for _, changed in MUTABLE)]


def kind_of(value):
    return type(value).__name__


def through_json(value):
    return json.loads(json.dumps(encode(value)))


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
    assert encode(got) == encode(want) or json.dumps(encode(got)) == json.dumps(encode(want))  # for NaN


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


def test_only_what_the_user_put_in_gets_an_identity():
    class Recording(Encoder):
        def other(self, value, depth):
            seen.append(value)

    for value in SAMPLES:
        seen = []
        Recording().contents(value, type(value), 0)
        assert all(element in (["till"], [1], [2], {1: 2}, {3: 4}) for element in seen), value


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
def test_what_cannot_be_copied_exactly_goes_whole_to_other(value):
    class Handles(Encoder):
        def other(self, other, depth):
            return other is value

    with pytest.raises(Unknown):
        take_apart(value, base_of(type(value)))
    assert Handles().encode((value,)) == ["tuple", True]


@pytest.mark.parametrize(("original", "changed"), MUTABLE, ids=kind_of)
def test_refill_changes_a_value_in_place(original, changed):
    assert is_mutable(type(original))
    refill(original, changed)
    assert_same(original, changed)


@pytest.mark.parametrize(
    "base", [list, set, dict, co.OrderedDict, co.Counter, co.deque, co.UserDict, pd.Series]
)
def test_the_methods_of_a_subclass_do_not_run(base):
    original, changed = type("Rigged", (base,), {})(), base({1: 2})
    for name in ("__setitem__", "__iter__", "__init__", "clear", "update", "extend", "items", "keys"):
        setattr(type(original), name, None)
    refill(original, changed)
    assert base_of(type(original)) is base and encode(original) == encode(changed)


def test_refill_leaves_alone_what_it_cannot_change():
    original = np.zeros(2)
    for changed in (np.ones(3), np.ones(2, int), [1, 1], (1, 1)):
        with pytest.raises((TypeError, ValueError)):
            refill(original, changed)
    original.flags.writeable = False
    refill(original, np.ones(2))
    assert not original.any()


def test_libraries_are_imported_only_on_demand_and_without_our_files():
    script = """
import sys
from autograder.runtime import codec, values
codec.decode(codec.encode([{1: 2j}, b""]))
assert not {"numpy", "pandas"} & set(sys.modules)
values.__path__.clear()
assert repr(codec.decode(["pandas.NA"])) == "<NA>"
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=pathlib.Path(__file__).parents[2])


def places(tree):
    for at, part in enumerate(tree):
        yield tree, at
        if type(part) is list:
            yield from places(part)


TREES = [*map(through_json, SAMPLES), ["None"], ["bool", True], ["float", 1.5], ["str", "a"]]


def test_the_samples_cover_every_tag():
    tags = {node[0] for tree in TREES for node, _ in places(tree)}
    assert set(form._BUILDERS) - tags <= {"pandas.ArrowDtype", "pandas.ArrowExtensionArray"}


@pytest.mark.parametrize(
    "tree",
    [
        ["numpy.dtype", "named", "<M8[0s]"],
        ["numpy.array", "|V0", ["bytes", ""], 1000],
        ["numpy.array", ["numpy.dtype", "structure", 10**6, False, False], ["tuple", ["bytes", ""]], 9],
        ["ZoneInfo", "../zoneinfo/UTC"],
        ["StringIO", "", "", 2**40],
        ["pandas.offset", "CustomBusinessDay", 1, False],
        ["pandas.Period", 2**62, encode(pd.offsets.Day())],
        ["pandas.Categorical", encode(np.array([2])), encode(pd.CategoricalDtype(["a"]))],
        ["pandas.CategoricalDtype", False, encode(pd.RangeIndex(10**6)), ["bytes", ""]],
        ["pandas.MultiIndex", None, encode((None, np.array([-2]), pd.Index([1]), b""))],
        [*encode(np.random.MT19937(1))[:-1], 625],
    ],
    ids=lambda tree: tree[0],
)
def test_unsound_values_are_bad_messages(tree):
    with pytest.raises(BadMessage):
        decode(tree)


class Proxy:
    """May be held and hashed, as an element is. Notes any attempt to use it as scaffolding."""

    uses = []

    def _use(self, *_):
        self.uses.append(sys._getframe(1).f_code.co_name)
        raise TypeError

    __index__ = __int__ = __float__ = __fspath__ = __getitem__ = __bool__ = _use


class WithProxies(Decoder):
    def other(self, tree, depth):
        return Proxy()


JUNK = [
    None,
    True,
    -1,
    0,
    3,
    10**5,
    2**31,
    2**63 - 1,
    -(2**63),
    1e300,
    float("nan"),
    "",
    "|O",
    "<U1",
    ["proxy"],
]


@pytest.mark.filterwarnings("ignore")
def test_a_damaged_tree_is_refused_or_gives_a_usable_value(rounds=12, seed=0):
    chance = random.Random(seed)
    donors = [node[at] for tree in TREES for node, at in places(tree)]
    for sound in TREES * rounds:
        tree = copy.deepcopy(sound)
        node, at = chance.choice(list(places(tree)))
        node[at : at + chance.choice([0, 1, 1, 1])] = chance.choices(
            chance.choice([JUNK, donors]), k=chance.choice([0, 1, 1, 1])
        )
        with contextlib.suppress(BadMessage):
            value = decode(tree)
            with contextlib.suppress(NotPlain):
                encode(value)
            with contextlib.suppress(Exception):  # only a crash or a hang would fail
                repr(value)


def test_a_proxy_is_never_used_as_scaffolding():
    for tree in copy.deepcopy(TREES):
        for node, at in list(places(tree))[:25]:
            sound, node[at] = node[at], ["proxy"]
            with contextlib.suppress(Exception):
                WithProxies().decode(tree)
            assert not Proxy.uses, tree
            node[at] = sound
