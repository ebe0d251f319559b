"""How long a marker waits for the next answer, here and in formgrader. Both are asked over loopback."""

import shutil
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from autograder import Course
from benchmarks.classes import make_class
from benchmarks.serving import first_value, serving
from benchmarks.timing import Figure, Row, seconds_of

_ASSIGNMENT = "combinatorics"
_QUESTION = "spot_the_error"
_MOVES = 100
_FORMGRADER_MOVES = 5
_TARGET_MS = 100


def measure(size: int = 1000) -> list[Row]:
    """A row for each of a marker's two moves, in a graded class of `size` students."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "course")
        make_class(root, _ASSIGNMENT, size)
        assignment = Course(root).assignment(_ASSIGNMENT)
        download = shutil.move(root / "submitted", Path(folder, "download"))
        assignment.collect(download)
        assignment.grade()
        times_by_move = _time_our_pages(root)
        formgrader_ms = _time_formgrader(root)
    return [_row(move, times, formgrader_ms) for move, times in times_by_move.items()]


def _row(move: str, times: list[float], formgrader_ms: float) -> Row:
    twentieths = statistics.quantiles(times, n=20)
    median = twentieths[9]
    return {
        "Move": move,
        "Median, ms": Figure(median, most=_TARGET_MS),
        "95th percentile, ms": Figure(twentieths[18], most=_TARGET_MS),
        "Formgrader, ms": Figure(formgrader_ms),
        "Ratio": Figure(formgrader_ms / median),
    }


def _time_our_pages(root: Path) -> dict[str, list[float]]:
    """The milliseconds that each repeat of each move took."""
    with serving(root, "mark", "--by=bench") as (browser, address):
        browser.get(Course(root).markers().invite("bench")).raise_for_status()
        page = browser.get(f"{address}/a/{_ASSIGNMENT}/next?q={_QUESTION}")

        def skip() -> None:
            nonlocal page
            page = browser.get(address + first_value('data-key="n" data-moves-on href', page))

        def save() -> None:
            nonlocal page
            form = {
                "version": first_value('name="version" value', page),
                "item": first_value('name="item" value', page),
                "comment": "Say which steps.",
            }
            reply = browser.post(page.url, form, headers={"X-Proof": first_value("data-proof", page)})
            page = browser.get(address + reply.json()["go"])

        return {"Next unmarked": _milliseconds(skip, _MOVES), "Save, and next": _milliseconds(save, _MOVES)}


def _time_formgrader(root: Path) -> float:
    """The median milliseconds that its Next button takes."""
    with serving(root, "formgrader", "--allow-root", "--IdentityProvider.token=bench") as (browser, address):
        browser.headers["Authorization"] = "token bench"
        reply = browser.get(f"{address}/formgrader/api/submitted_notebooks/{_ASSIGNMENT}/{_ASSIGNMENT}")
        first_id = min(notebook["id"] for notebook in reply.json())
        next_url = f"{address}/formgrader/submissions/{first_id}/next"
        times = _milliseconds(lambda: browser.get(next_url).raise_for_status(), _FORMGRADER_MOVES)
        return statistics.median(times)


def _milliseconds(move: Callable[[], None], repeats: int) -> list[float]:
    return [1000 * seconds_of(move) for _ in range(repeats)]
