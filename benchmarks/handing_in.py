"""The site before a deadline. Students' browsers are threads here, on the same cores."""

import hashlib
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path
from typing import NamedTuple

import requests

from autograder import Course
from autograder.spreadsheets import csv_text
from benchmarks import marking
from benchmarks.classes import make_class, student_id
from benchmarks.serving import first_value, serving
from benchmarks.timing import Row, Runs, percentile_95, seconds_of

_ASSIGNMENT = "whowin"
_CLASS_SIZE = 400
_SECONDS = 60  # within which they all hand in
_MARKED_CLASS_SIZE = 100


class _Visit(NamedTuple):
    """When one student began to send, had their receipt, and saw the visible checks."""

    sent: float
    received: float
    checked: float


def measure() -> Iterator[Runs]:
    for shown in ("visible", "score"):
        yield [_rush(shown)]


def _rush(shown: str) -> Row:
    """A class hands in while someone marks. `shown` is `before_due`. It stops if an attempt is lost."""
    with tempfile.TemporaryDirectory() as folder:
        notebooks = _notebooks(Path(folder), _CLASS_SIZE + 1)
        root = Path(folder, "course")
        make_class(root, marking.ASSIGNMENT, _MARKED_CLASS_SIZE)
        Course(root).assignment(marking.ASSIGNMENT).grade()
        _open(root, _CLASS_SIZE + 1, shown)
        with serving(root, "serve", "--by=bench") as (browser, address):
            *links, spare_link = Course(root).links(url=address).values()
            _visit(spare_link, notebooks[-1])  # The checkers are warm once this has its result.
            marker = marking.Marker(root, browser, address)
            marker.open_question()
            visits, marking_ms = _hand_in_together(links, notebooks, marker)
        last_check, last_upload = (_last_written(root, name) for name in ("check.json", "attempt.json"))
        _require_all_collected(root, notebooks)

    return {
        "`before_due`": shown,
        "Receipt: 95th percentile, ms": percentile_95([1000 * (one.received - one.sent) for one in visits]),
        "Visible checks: median, s": statistics.median(one.checked - one.sent for one in visits),
        "Queue empty after, s": last_check - last_upload,
        "Marking: 95th percentile, ms": percentile_95(marking_ms),
    }


def _hand_in_together(
    links: list[str], notebooks: list[bytes], marker: marking.Marker
) -> tuple[list[_Visit], list[float]]:
    """Each student's visit, and the milliseconds of each move that the marker has made meanwhile."""
    start = time.monotonic()
    marking_ms = []
    with ThreadPoolExecutor(len(links)) as browsers:
        futures = [
            browsers.submit(_visit, link, notebooks[number], start + number * _SECONDS / len(links))
            for number, link in enumerate(links)
        ]
        while not all(future.done() for future in futures):
            marking_ms.append(1000 * seconds_of(marker.skip))
            time.sleep(0.5)
    return [future.result() for future in futures], marking_ms


def _last_written(root: Path, name: str) -> float:
    return max(path.stat().st_mtime for path in root.glob(f"collected/{_ASSIGNMENT}/site/*/*/{name}"))


def _notebooks(folder: Path, size: int) -> list[bytes]:
    scratch = folder / "scratch"
    make_class(scratch, _ASSIGNMENT, size)
    notebooks = [path.read_bytes() for path in sorted(scratch.glob("submitted/*/*/*.ipynb"))]
    shutil.rmtree(scratch)
    return notebooks


def _open(root: Path, size: int, shown: str) -> None:
    """Release the assignment, and open it to a class of `size` that has slip days."""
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
    course.configure({("assignments", _ASSIGNMENT, key): value for key, value in settings.items()})
    course.assignment(_ASSIGNMENT).release()


def _visit(link: str, notebook: bytes, at: float = 0) -> _Visit:
    """Do as a student and their page's script do: open the page, hand in, and wait for the result."""
    time.sleep(max(0, at - time.monotonic()))
    address = f"{link.partition('/?')[0]}/my/a/{_ASSIGNMENT}/"
    with requests.Session() as browser:
        browser.trust_env = False
        browser.get(link).raise_for_status()
        proof = {"X-Proof": first_value("data-proof", browser.get(address))}
        sent = time.monotonic()
        browser.post(
            f"{address}attempts", files={"file": (f"{_ASSIGNMENT}.ipynb", notebook)}, headers=proof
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
        raise SystemExit(f"An attempt at {_ASSIGNMENT} has no result of its own.")
    return _Visit(sent, received, checked or time.monotonic())


def _require_all_collected(root: Path, notebooks: list[bytes]) -> None:
    Course(root).assignment(_ASSIGNMENT).standings()
    if [path.read_bytes() for path in sorted(root.glob(f"submitted/*/{_ASSIGNMENT}/*.ipynb"))] != notebooks:
        raise SystemExit("submitted/ does not hold what was handed in.")
