"""What a table of a million rows costs to send to another process and get back, beside pickle.

Both go over a socket, and the figures are the CPU seconds of the two processes together. Ours takes the whole
way of a call's argument and result, with the tables of shared values and the record of the student's texts.
"""

import datetime
import gc
import multiprocessing
import pickle
import socket
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
import pandas as pd

from autograder.rpc.messages import Result
from autograder.rpc.recent_texts import RecentTexts, texts_in
from autograder.rpc.shared_values import SharedValues
from autograder.sandbox.channel import Channel
from autograder.sandbox.limits import Limits
from autograder.sandbox.message import from_frame
from benchmarks.timing import Figure, Row

_ROWS = 1_000_000
_TURNS = 3
_MAX_RATIO = 3


def measure() -> list[Row]:
    """The two take turns, and the best of each counts."""
    rows: list[Row] = []
    for title, table in _tables().items():
        turns = [[_cpu_seconds(end, table) for end in (_PickleEnd, _OurEnd)] for _ in range(_TURNS)]
        pickled, ours = (min(times) for times in zip(*turns, strict=True))
        ratio = Figure(ours / pickled, most=_MAX_RATIO)
        rows.append({"Columns": title, "Ours, s": Figure(ours), "Pickle, s": Figure(pickled), "Ratio": ratio})
    return rows


def _tables() -> dict[str, Any]:
    """Tables of ten columns, as `read_csv` would give them: equal texts are one object."""
    generator = np.random.default_rng(0)

    def chosen_from(values: list[Any]) -> Any:
        return np.array(values, object)[generator.integers(len(values), size=_ROWS)]

    seconds = pd.to_timedelta(generator.integers(10**8, size=_ROWS), unit="s")
    few = pd.DataFrame(
        {
            **{name: generator.random(_ROWS) for name in ("price", "weight", "share")},
            **{name: generator.integers(1000, size=_ROWS) for name in ("units", "shop")},
            "ordered": pd.Timestamp("2020-01-01") + seconds,
            "shipped": pd.Timestamp("2020-01-02", tz="Europe/Oslo") + seconds,
            "city": chosen_from(["Oslo", "Lima", "Łódź", "Nairobi", None]),
            "product": chosen_from([f"product {number}" for number in range(2000)]),
            "status": chosen_from(["open", "paid", "returned"]),
        }
    )
    distinct = few.assign(status=[f"order-{number:08}" for number in range(_ROWS)])
    days = [datetime.date(2020, 1, 1) + datetime.timedelta(number) for number in range(1000)]
    objects = distinct.astype(dict.fromkeys(("city", "product", "status"), object))
    return {
        "Numbers, times, and texts that repeat": few,
        "The same, but one of distinct texts": distinct,
        "The same, with texts and dates as objects": objects.assign(ordered=chosen_from(days)),
    }


class _PickleEnd:
    def __init__(self, connection: socket.socket, first_number: int) -> None:
        self._file = connection.makefile("rwb")

    def send(self, value: Any) -> None:
        pickle.dump(value, self._file, pickle.HIGHEST_PROTOCOL)
        self._file.flush()

    def receive(self) -> Any:
        return pickle.load(self._file)


class _OurEnd(SharedValues):
    def __init__(self, connection: socket.socket, first_number: int) -> None:
        super().__init__(first_number, Limits().value_bytes)
        self._channel = Channel(connection)
        self._channel.max_attached_bytes = Limits().value_bytes
        self._texts = RecentTexts()

    def box(self, value: Any, contents: Any, depth: int) -> Any:
        raise TypeError("A table holds nothing that needs a proxy.")

    def unbox(self, tree: list[Any], depth: int) -> Any:
        raise TypeError("A table holds nothing that needs a proxy.")

    def send(self, value: Any) -> None:
        message = Result(value=value)
        self.pack(message)
        self._channel.send(message.to_frame())

    def receive(self) -> Any:
        message = from_frame(self._channel.receive(), [Result])
        self._texts.extend(texts_in(message))
        self.unpack(message)
        return message.value


_End = Callable[[socket.socket, int], _PickleEnd | _OurEnd]


def _cpu_seconds(end_type: _End, table: Any) -> float:
    """Of one round trip."""
    ours, theirs = socket.socketpair()
    report, reporter = multiprocessing.Pipe()
    with ours, theirs:
        echo = multiprocessing.Process(target=_echo, args=(end_type, theirs, reporter))
        echo.start()
        end = end_type(ours, 0)
        gc.collect()
        report.recv()
        start = time.process_time()
        end.send(table)
        returned = end.receive()
        seconds = time.process_time() - start
        seconds += report.recv()
        echo.join()
    pd.testing.assert_frame_equal(returned.tail(1000), table.tail(1000))
    return seconds


def _echo(end_type: _End, connection: socket.socket, reporter: Connection) -> None:
    end = end_type(connection, 1)
    reporter.send("ready")
    start = time.process_time()
    table = end.receive()
    end.send(table.copy(deep=False))  # The table itself would go back as a mere number.
    reporter.send(time.process_time() - start)
