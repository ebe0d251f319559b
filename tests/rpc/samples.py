"""A value of every kind that can cross between the processes."""

import array
import collections as co
import datetime as dt
import importlib.util
import io
import pathlib
import random
import types
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import dateutil.tz
import numpy as np
import pandas as pd

from autograder.rpc.codec import NotSerializable, encode
from autograder.rpc.messages import Result
from autograder.rpc.shared_values import SharedValues
from autograder.sandbox.channel import BadMessage, Channel
from autograder.sandbox.message import from_frame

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

# Values that are just long enough to cross as attachments.
ROWS = np.arange(1100)
FEW = [["Oslo", "Łódź", "", "\U0001f0a1"][row % 4] for row in ROWS]
DISTINCT = [f"é{row}" for row in ROWS]
DATES = [dt.date(2024, 1, 1) + dt.timedelta(row) for row in ROWS.tolist()]
MOMENTS = pd.Series(pd.date_range("2024-03-29", periods=len(ROWS), freq="h", tz="Europe/Paris"))


def with_gaps(items, *missing):
    return [missing[row // 7 % len(missing)] if row % 7 == 3 else item for row, item in enumerate(items)]


LONG_COLUMNS = [
    *(
        pd.Series(with_gaps(items, None, np.nan, pd.NA, pd.NaT), dtype=object)
        for items in (FEW, DISTINCT, DATES, DATES[:2] * 550, (ROWS > 5).tolist(), ROWS.tolist())
    ),
    *(
        pd.Series(with_gaps(items, None), dtype=kind)
        for items in (FEW, DISTINCT, [None] * len(ROWS))
        for kind in (str, "string[python]", "category")
    ),
    *(pd.Series(with_gaps(ROWS % 2, None), dtype=kind) for kind in ("Int64", "Float32", "boolean")),
    *(
        MOMENTS,
        MOMENTS.dt.tz_localize(None),
        MOMENTS - MOMENTS[0],
        pd.Series([0.0, -0.0] * 550, dtype=object),
    ),
    pd.Series(["a\0b", "\ud800"] * 550, dtype=object),
    pd.Series(np.array(FEW).astype(object)[::-1], pd.Index(DISTINCT, object), object),
    pd.Series(ROWS, pd.MultiIndex.from_arrays([FEW, DISTINCT, MOMENTS])),
]
if importlib.util.find_spec("pyarrow"):
    import pyarrow

    LONG_COLUMNS += [
        *(
            column
            for items in (DISTINCT * 2, with_gaps(FEW * 2, None))
            for kind in ("string[pyarrow]", pd.ArrowDtype(pyarrow.string()))
            for whole in [pd.Series(items, dtype=kind)]
            for column in (whole[5:], pd.concat([whole[:3], whole[9:]], ignore_index=True))
        ),
        *(
            pd.Series(pd.arrays.ArrowExtensionArray(pyarrow.array(with_gaps(items, None))))
            for items in (ROWS.tolist(), ROWS / 7, (ROWS > 5).tolist(), DATES, MOMENTS, [b"x"] * len(ROWS))
        ),
    ]
LONG = [
    *(bytes(2000), bytearray(2000), ROWS.reshape(2, -1).T, ROWS > 5, np.array(FEW), np.array(FEW, object)),
    *(
        ROWS.tolist(),
        tuple((ROWS / 7).tolist()),
        list(ROWS),
        list(ROWS / 7),
        with_gaps(DISTINCT, None),
        DATES,
    ),
    *([True, False] * 550, [None] * 1100, dict(zip(DISTINCT, DATES, strict=True)), co.Counter(DISTINCT)),
    *(
        pd.RangeIndex(1_002_000),
        np.ma.array(ROWS, mask=ROWS % 2),
        np.zeros(1100, np.dtype("i1,f8", align=True)),
    ),
    MOMENTS.dt.tz_localize(None).tolist(),
    with_gaps(MOMENTS.dt.tz_localize(None).dt.as_unit("s"), pd.NaT),
    [dt.datetime.max - dt.timedelta(row, row, row) for row in range(1100)],
    [dt.time(row % 24, row % 60, 59, row) for row in range(1100)],
    *LONG_COLUMNS,
    pd.DataFrame({"n": ROWS, "few": FEW, "id": DISTINCT, "day": DATES, "at": MOMENTS}),
]
if hasattr(np.dtypes, "StringDType"):
    LONG += [np.array(with_gaps(FEW, None), np.dtypes.StringDType(na_object=None))]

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
SAMPLES = [*STANDARD, *NUMPY, *PANDAS, *LONG, *(changed for _, changed in MUTABLE)]


class Loopback(io.BytesIO):
    """A connection that receives what has been sent on it."""

    def send(self, data):
        position = self.tell()
        self.seek(0, io.SEEK_END)
        self.write(data)
        self.seek(position)
        return len(data)

    def recv(self, size):
        return self.read(size)


def carried(frame, max_bytes=10**9):
    channel = Channel(Loopback())
    channel.max_attached_bytes = max_bytes
    channel.send(frame)
    return channel.receive()


class End(SharedValues):
    """One side's table of shared values, for values that need no proxy."""

    def __init__(self, first_number, max_bytes=10**9):
        super().__init__(first_number, max_bytes)

    def box(self, value, contents, depth):
        raise NotSerializable("an object")

    def unbox(self, tree, depth):
        raise BadMessage("unknown tag")

    def send(self, value=None):
        """The packed message as the other side gets it."""
        message = Result(value=value)
        self.pack(message)
        return from_frame(carried(message.to_frame()), [Result])

    def receive(self, message):
        self.unpack(message)
        return message.value


def through_json(value):
    return carried({"tree": encode(value)})["tree"]
