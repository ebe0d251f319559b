"""The site before a deadline, and when it is idle. Students' browsers are threads here, on the same cores."""

import contextlib
import hashlib
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path
from typing import NamedTuple

import requests

from autograder import Course
from autograder.spreadsheets import csv_text
from benchmarks.classes import make_class, student_id
from benchmarks.peers import local_cluster
from benchmarks.serving import first_value, serving
from benchmarks.timing import Figure, Row, seconds_of

RUSHES = [("visible", False), ("visible", True), ("score", False)]  # `before_due`, and whether on a cluster

_ASSIGNMENTS = ("euler54", "combinatorics", "whowin", "ranges", "decisions")
_MARKED = "combinatorics"
_MARKED_QUESTION = "spot_the_error"
_MARKED_CLASS = 100
_IDLE_ATTEMPTS = 10
_TARGET_RECEIPT_MS = 500
_TARGET_RESULT_SECONDS = 2


class _Visit(NamedTuple):
    """When one student began to send, had their receipt, and saw the visible checks."""

    sent: float
    received: float
    checked: float


def rush(shown: str, on_cluster: bool, size: int = 400, seconds: float = 60) -> Row:
    """`size` students hand in whowin within `seconds`, while someone marks. Raises if an attempt is lost."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        notebooks = _notebooks(folder, "whowin", size + 1)
        root = folder / "course"
        make_class(root, _MARKED, _MARKED_CLASS)
        Course(root).assignment(_MARKED).grade()
        _open(root, ["whowin"], size + 1, shown)
        options = [f"--scheduler={stack.enter_context(local_cluster())}"] if on_cluster else []
        marker, address = stack.enter_context(serving(root, "serve", "--by=bench", *options))
        *links, spare_link = Course(root).links(url=address).values()
        _visit(spare_link, "whowin", notebooks[-1])  # The checkers are warm once this has its result.

        marks = _marking_times(root, marker, address)
        idle_ms = statistics.median(next(marks) for _ in range(20))
        start = time.monotonic()
        with ThreadPoolExecutor(size) as browsers:
            futures = [
                browsers.submit(_visit, link, "whowin", notebooks[number], start + number * seconds / size)
                for number, link in enumerate(links)
            ]
            marking_ms = []
            while not all(future.done() for future in futures):
                marking_ms.append(next(marks))
                time.sleep(0.5)
        visits = [future.result() for future in futures]
        last_check = max(path.stat().st_mtime for path in root.glob("collected/whowin/site/*/*/check.json"))
        last_upload = max(
            path.stat().st_mtime for path in root.glob("collected/whowin/site/*/*/attempt.json")
        )
        _require_all_collected(root, notebooks)

    waits = [visit.checked - visit.sent for visit in visits]
    receipts_ms = [1000 * (visit.received - visit.sent) for visit in visits]
    return {
        "`before_due`": f"{shown}, with `--scheduler`" if on_cluster else shown,
        "Receipt: median, ms": Figure(statistics.median(receipts_ms)),
        "95th percentile, ms": Figure(_95th(receipts_ms), most=_TARGET_RECEIPT_MS),
        "Visible checks: median, s": Figure(statistics.median(waits)),
        "Queue empty after, s": Figure(last_check - last_upload),
        "Marking: 95th percentile, ms": Figure(_95th(marking_ms)),
        "Times the idle median": Figure(_95th(marking_ms) / idle_ms),
    }


def on_idle_site() -> list[Row]:
    """A row for each assignment: how long it takes from sending an attempt to seeing its default result."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        notebooks = {name: _notebooks(folder, name, _IDLE_ATTEMPTS + 1) for name in _ASSIGNMENTS}
        root = folder / "course"
        Course.create(root)
        _open(root, _ASSIGNMENTS, _IDLE_ATTEMPTS + 1, "visible")
        with serving(root, "serve", "--by=bench") as (_, address):
            spare_link, *links = Course(root).links(url=address).values()
            for name in _ASSIGNMENTS:
                _visit(spare_link, name, notebooks[name].pop())
            visits = {
                name: [
                    _visit(link, name, notebook)
                    for link, notebook in zip(links, notebooks[name], strict=True)
                ]
                for name in _ASSIGNMENTS
            }
    rows: list[Row] = []
    for name in _ASSIGNMENTS:
        waits = [visit.checked - visit.sent for visit in visits[name]]
        slowest = Figure(max(waits), most=_TARGET_RESULT_SECONDS)
        rows.append(
            {"Assignment": name, "Median, s": Figure(statistics.median(waits)), "Slowest, s": slowest}
        )
    return rows


def _notebooks(folder: Path, assignment: str, size: int) -> list[bytes]:
    scratch = folder / "scratch"
    make_class(scratch, assignment, size)
    notebooks = [path.read_bytes() for path in sorted(scratch.glob("submitted/*/*/*.ipynb"))]
    shutil.rmtree(scratch)
    return notebooks


def _open(root: Path, assignments: Sequence[str], size: int, shown: str) -> None:
    """Release the assignments, and open them to a class of `size` that has slip days."""
    course = Course(root)
    roster = root / "roster.csv"
    ids = map(student_id, range(size))
    roster.write_text(csv_text([["Username", "Email"], *([one, f"{one}@example.edu"] for one in ids)]))
    course.links(roster)
    settings = {
        "opens": date(2020, 1, 1),
        "due": date(2199, 1, 1),
        "late_percent_per_day": 10,
        "before_due": shown,
    }
    course.configure({("term", "slip_days"): 3})
    course.configure(
        {("assignments", name, key): value for name in assignments for key, value in settings.items()}
    )
    for name in assignments:
        course.assignment(name).release()


def _visit(link: str, assignment: str, notebook: bytes, at: float = 0) -> _Visit:
    """Do as a student and their page's script do: open the page, hand in, and wait for the result."""
    time.sleep(max(0, at - time.monotonic()))
    address = f"{link.partition('/?')[0]}/my/a/{assignment}/"
    with requests.Session() as browser:
        browser.trust_env = False
        browser.get(link).raise_for_status()
        proof = {"X-Proof": first_value("data-proof", browser.get(address))}
        sent = time.monotonic()
        browser.post(
            f"{address}attempts", files={"file": (f"{assignment}.ipynb", notebook)}, headers=proof
        ).raise_for_status()
        received = time.monotonic()
        page, wait, checked = browser.get(address).text, 0.4, 0.0
        while "Waiting for its" in page:
            time.sleep(wait)
            page, wait = browser.get(f"{address}attempts").json()["html"], min(wait * 1.3, 10)
            if "Waiting for its check" not in page:
                checked = checked or time.monotonic()
    if (
        hashlib.sha256(notebook).hexdigest() not in page
        or "It could be read" not in page
        or "cannot run" in page
    ):
        raise SystemExit(f"An attempt at {assignment} has no result of its own.")
    return _Visit(sent, received, checked or time.monotonic())


def _marking_times(root: Path, browser: requests.Session, address: str) -> Iterator[float]:
    """Go from one unmarked answer to the next, and yield the milliseconds of each move."""
    browser.get(Course(root).markers().invite("bench", address)).raise_for_status()
    page = browser.get(f"{address}/a/{_MARKED}/next?q={_MARKED_QUESTION}")

    def skip() -> None:
        nonlocal page
        page = browser.get(address + first_value('data-key="n" data-moves-on href', page))

    while True:
        yield 1000 * seconds_of(skip)


def _require_all_collected(root: Path, notebooks: list[bytes]) -> None:
    Course(root).assignment("whowin").standings()
    if [path.read_bytes() for path in sorted(root.glob("submitted/*/whowin/whowin.ipynb"))] != notebooks:
        raise SystemExit("submitted/ does not hold what was handed in.")


def _95th(values: list[float]) -> float:
    return statistics.quantiles(values, n=20)[-1]
