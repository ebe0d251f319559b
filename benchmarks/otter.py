"""The same class by Otter, through its Python API in two processes, without containers."""

import json
import multiprocessing
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from textwrap import indent

from autograder.files import write_atomically
from benchmarks.classes import released_class
from benchmarks.grading import CLASS_SIZE, Scores, grade, require_agreement, scores_in, seconds_for_class
from benchmarks.timing import Runs, copy_of, timed
from benchmarks.works import MADE_UP

_WORK = "trivial"
_PROCESSES = 2
_SAMPLE = 20
_OTTER_TEST = """\
from otter.test_files import test_case
OK_FORMAT = False
name = "test_{key}"

@test_case(points=1)
def test({key}):
{checks}
"""


def measure() -> Iterator[Runs]:
    with released_class(_WORK, CLASS_SIZE) as course:
        with copy_of(course) as copy:
            ours = grade(copy, _WORK).seconds
            scores = scores_in(copy, _WORK)
        folder = course.with_name("otter")
        _write_for_otter(course, folder)
        peer = seconds_for_class(lambda count: _otter_seconds(folder, count, scores), _PROCESSES, _SAMPLE)
    yield [{"Work": _WORK, "Otter, s": peer, "Times faster": peer / ours}]


def _write_for_otter(course: Path, folder: Path) -> None:
    """Otter gets the same tests in its own format, and notebooks without nbgrader's."""
    _, tasks = MADE_UP[_WORK]
    for key, task in tasks.items():
        checks = indent(f"{task.visible}\n{task.hidden}", "    ")
        write_atomically(folder / "tests" / f"test_{key}.py", _OTTER_TEST.format(key=key, checks=checks))
    for path in course.glob("submitted/*/*/*.ipynb"):
        notebook = json.loads(path.read_bytes())
        notebook["cells"] = [cell for cell in notebook["cells"] if not cell["id"].startswith("test_")]
        write_atomically(folder / f"{path.parts[-3]}.ipynb", json.dumps(notebook))
    timed(folder, "otter", "generate")


def _otter_seconds(folder: Path, count: int, ours: Scores) -> float:
    seconds = timed(Path(__file__).parents[1], __name__, str(folder), str(count)).seconds
    theirs = json.loads((folder / "scores").read_text())
    require_agreement(dict(sorted(ours.items())[:count]), theirs, "Otter")
    return seconds


def _by_otter(notebook: Path) -> dict[str, float]:
    from otter.api import grade_submission

    results = grade_submission(str(notebook), quiet=True)
    return {test: results.get_score(test) for test in results.test_files}


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    notebooks = sorted(Path.cwd().glob("*.ipynb"))[: int(sys.argv[2])]
    with ProcessPoolExecutor(_PROCESSES, multiprocessing.get_context("fork")) as pool:
        scores = dict(zip((path.stem for path in notebooks), pool.map(_by_otter, notebooks), strict=True))
    write_atomically(Path("scores"), json.dumps(scores))
