"""How long a marker waits, here and in formgrader. Both are asked over loopback."""

import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import requests

from autograder import Course
from benchmarks.classes import make_class
from benchmarks.serving import first_value, serving
from benchmarks.timing import Row, Runs, percentile_95, repeated, seconds_of

ASSIGNMENT = "combinatorics"
_QUESTION = "spot_the_error"
_CLASS_SIZE = 1000
_MOVES = 100
_FORMGRADER_MOVES = 3


class Marker:
    """Makes the requests that a marker's browser would."""

    def __init__(self, root: Path, browser: requests.Session, address: str) -> None:
        self._browser = browser
        self._address = address
        browser.get(Course(root).markers().invite("bench", address), allow_redirects=False).raise_for_status()

    def open_overview(self) -> None:
        self._open(f"/a/{ASSIGNMENT}/")

    def open_question(self) -> None:
        self._open(f"/a/{ASSIGNMENT}/next?q={_QUESTION}")

    def skip(self) -> None:
        self._open(first_value('data-key="n" data-moves-on href', self._page))

    def save(self) -> None:
        page = self._page
        form = {
            "version": first_value('name="version" value', page),
            "item": first_value('name="item" value', page),
            "comment": "Say which steps.",
        }
        reply = self._browser.post(page.url, form, headers={"X-Proof": first_value("data-proof", page)})
        self._open(reply.json()["go"])

    def _open(self, path: str) -> None:
        self._page = self._browser.get(self._address + path)
        self._page.raise_for_status()


def measure() -> Iterator[Runs]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "course")
        make_class(root, ASSIGNMENT, _CLASS_SIZE)
        assignment = Course(root).assignment(ASSIGNMENT)
        assignment.collect(shutil.move(root / "submitted", Path(folder, "download")))
        assignment.grade()
        yield from repeated(lambda: _time_our_pages(root))
        yield [_row("Formgrader's Next", _time_formgrader(root))]


def _time_our_pages(root: Path) -> list[Row]:
    """Each run starts the server anew, so its first page finds nothing in memory."""
    with serving(root, "mark", "--by=bench") as (browser, address):
        marker = Marker(root, browser, address)
        return [
            _row("The first page", _milliseconds(marker.open_overview, 1)),
            _row("The first answer", _milliseconds(marker.open_question, 1)),
            _row("Next unmarked", _milliseconds(marker.skip, _MOVES)),
            _row("Save, and next", _milliseconds(marker.save, _MOVES)),
        ]


def _time_formgrader(root: Path) -> list[float]:
    with serving(root, "formgrader", "--allow-root", "--IdentityProvider.token=bench") as (browser, address):
        browser.headers["Authorization"] = "token bench"
        reply = browser.get(f"{address}/formgrader/api/submitted_notebooks/{ASSIGNMENT}/{ASSIGNMENT}")
        first_id = min(notebook["id"] for notebook in reply.json())
        next_url = f"{address}/formgrader/submissions/{first_id}/next"
        return _milliseconds(lambda: browser.get(next_url).raise_for_status(), _FORMGRADER_MOVES)


def _row(move: str, times: list[float]) -> Row:
    slow = percentile_95(times) if len(times) >= _MOVES else ""
    return {"Move": move, "Median, ms": statistics.median(times), "95th percentile, ms": slow}


def _milliseconds(move: Callable[[], None], repeats: int) -> list[float]:
    return [1000 * seconds_of(move) for _ in range(repeats)]
