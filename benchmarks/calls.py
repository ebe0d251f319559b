"""What one call from a test to the student's code costs, beside a bare round trip over a socket."""

import multiprocessing
import socket
import tempfile
from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.check import open_trials
from autograder.course import CourseFolder
from benchmarks.timing import Row, Runs, repeated, seconds_of
from benchmarks.works import answer_cell, checking_cell, write_source

_CALLS = 5000
_TURNS = 3
_ANSWER = "import numpy\ndef first(*values): return values[0]\nclass Box:\n    def get(self): return 1"
_WORK = {
    "No calls": "first(1)",
    "A number": "for n in range(CALLS): first(n)",
    "A number, by `nbchecks.calls`": "import nbchecks\nnbchecks.calls('first', [(n,) for n in range(CALLS)])",
    "Two short arrays": "import numpy as np\nfor n in range(CALLS): first(np.arange(5), np.arange(2))",
    "A method of the student's object": "box = Box()\nfor n in range(CALLS): box.get()",
}


def measure() -> Iterator[Runs]:
    return repeated(_measure_once)


def _measure_once() -> list[Row]:
    """All take turns, and the best of each counts."""
    with tempfile.TemporaryDirectory() as folder:
        cells = []
        for number, test in enumerate(_WORK.values()):
            source = test.replace("CALLS", str(_CALLS)) + "\npass"
            cells += [answer_cell(f"q{number}", _ANSWER), checking_cell(f"test_q{number}", source)]
        write_source(Path(folder), "calls", cells)
        (Path(folder) / "course.toml").write_text("separate_tests = true\n")
        with open_trials(CourseFolder.open(Path(folder)), "calls") as trials:
            jobs = [trials.job(only=[f"q{number}"]) for number in range(len(_WORK))]
            turns = [
                [seconds_of(_round_trips) / _CALLS, *(seconds_of(trials.run, {0: job}) for job in jobs)]
                for _ in range(_TURNS)
            ]
    peer, overhead, *totals = (min(times) for times in zip(*turns, strict=True))
    each = ((total - overhead) / _CALLS for total in totals)
    return [
        {"Arguments": work, "Each call, µs": seconds * 1e6, "Bare round trips": seconds / peer}
        for work, seconds in zip([*_WORK][1:], each, strict=True)
    ]


def _round_trips() -> None:
    ours, theirs = socket.socketpair()
    with ours, theirs:
        (echo := multiprocessing.Process(target=_echo, args=(theirs,))).start()
        for _ in range(_CALLS):
            ours.send(b"x" * 60)
            ours.recv(100)
        echo.join()


def _echo(connection: socket.socket) -> None:
    for _ in range(_CALLS):
        connection.send(connection.recv(100))
