"""How long a marker waits for the next answer, here and in formgrader. Both are asked over loopback."""

import contextlib
import re
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import requests

from autograder import Course
from benchmarks.classes import make_class
from benchmarks.timing import Figure, Row, seconds_of

_ASSIGNMENT, _QUESTION, _MOVES = "combinatorics", "spot_the_error", 100


def measure(size: int = 1000) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        make_class(root := Path(folder, "course"), _ASSIGNMENT, size)
        assignment = Course(root).assignment(_ASSIGNMENT)
        assignment.collect(shutil.move(root / "submitted", Path(folder, "download")))
        assignment.grade()
        return _rows_for(root)


def _rows_for(root: Path) -> list[Row]:
    with _serving(root, "mark", "--by=bench") as (browser, address):
        browser.get(Course(root).markers().invite("bench")).raise_for_status()
        page = browser.get(f"{address}/a/{_ASSIGNMENT}/next?q={_QUESTION}")

        def skip() -> None:
            nonlocal page
            page = browser.get(address + _found('data-key="n" href', page))

        def save() -> None:
            nonlocal page
            form = {
                "version": _found('name="version" value', page),
                "item": _found('name="item" value', page),
            }
            proof = {"X-Proof": _found("data-proof", page)}
            reply = browser.post(page.url, form | {"comment": "Say which steps."}, headers=proof)
            page = browser.get(address + reply.json()["go"])

        ours = {"Next unmarked": _timed(skip, _MOVES), "Save, and next": _timed(save, _MOVES)}
    with _serving(root, "formgrader", "--allow-root", "--IdentityProvider.token=bench") as (browser, address):
        browser.headers["Authorization"] = "token bench"
        listed = browser.get(
            f"{address}/formgrader/api/submitted_notebooks/{_ASSIGNMENT}/{_ASSIGNMENT}"
        ).json()
        onward = f"{address}/formgrader/submissions/{min(one['id'] for one in listed)}/next"
        peer = statistics.median(_timed(lambda: browser.get(onward).raise_for_status(), 5))
    spreads = {move: statistics.quantiles(times, n=20) for move, times in ours.items()}
    return [
        {
            "Move": move,
            "Median, ms": Figure(cuts[9], most=100),
            "95th percentile, ms": Figure(cuts[18], most=100),
            "Formgrader, ms": Figure(peer),
            "Ratio": Figure(peer / cuts[9]),
        }
        for move, cuts in spreads.items()
    ]


def _found(attribute: str, page: requests.Response) -> str:
    return re.findall(f'{attribute}="([^"]+)"', page.text)[0]


def _timed(move: Callable[[], None], times: int) -> list[float]:
    return [1000 * seconds_of(move) for _ in range(times)]


@contextlib.contextmanager
def _serving(root: Path, *command: str) -> Iterator[tuple[requests.Session, str]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [
        sys.executable,
        "-m",
        "autograder",
        *command,
        f"--course={root}",
        f"--port={port}",
        "--no-browser",
    ]
    server = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        with requests.Session() as browser:
            browser.trust_env, address = False, f"http://127.0.0.1:{port}"
            while server.poll() is None:
                with contextlib.suppress(requests.ConnectionError):
                    browser.get(address)
                    break
                time.sleep(0.2)
            yield browser, address
    finally:
        server.terminate()
        server.wait()
