"""Two other ways to grade a class on the same two cores: Otter, and our own jobs on a Dask cluster."""

import contextlib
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
from benchmarks.grading import grade, require_agreement, scores_in
from benchmarks.timing import Figure, Row, copy_of, timed
from benchmarks.works import WORKS

_SIZE = 100
_OTTER_TEST = """\
from otter.test_files import test_case
OK_FORMAT = False
name = "test_{key}"

@test_case(points=1)
def test({key}):
{checks}
"""


def against_otter(work: str = "trivial") -> Iterator[Row]:
    """Otter gets the same tests in its own format, and notebooks without nbgrader's."""
    with released_class(work, _SIZE) as course:
        otter = course.with_name("otter")
        for key, task in WORKS[work][1].items():
            checks = indent(f"{task.visible}\n{task.hidden}", "    ")
            write_atomically(otter / "tests" / f"test_{key}.py", _OTTER_TEST.format(key=key, checks=checks))
        for path in course.glob("submitted/*/*/*.ipynb"):
            notebook = json.loads(path.read_bytes())
            notebook["cells"] = [cell for cell in notebook["cells"] if not cell["id"].startswith("test_")]
            write_atomically(otter / f"{path.parts[-3]}.ipynb", json.dumps(notebook))
        timed(otter, "otter", "generate")
        while True:
            peer = timed(Path(__file__).parents[1], __name__, str(otter)).seconds
            with copy_of(course) as copy:
                ours = grade(copy, work, "--jobs", "2").seconds
                require_agreement(scores_in(copy, work), json.loads((otter / "scores").read_text()), "Otter")
            yield _row("Otter", work, peer, ours)


@contextlib.contextmanager
def local_cluster() -> Iterator[str]:
    """Two Dask workers on this machine. Gives the scheduler's address."""
    from distributed import LocalCluster

    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        yield cluster.scheduler_address


def against_dask(work: str) -> Iterator[Row]:
    """The cluster is up before the clock starts."""
    with released_class(work, _SIZE) as course:
        while True:
            with copy_of(course) as here, copy_of(course) as there:
                with local_cluster() as scheduler:
                    peer = grade(there, work, "--scheduler", scheduler).seconds
                ours = grade(here, work, "--jobs", "2").seconds
                require_agreement(scores_in(here, work), scores_in(there, work), "The cluster")
            yield _row("Dask", work, peer, ours)


def _row(name: str, work: str, peer: float, ours: float) -> Row:
    times = {"Its time, s": Figure(peer), "`--jobs 2`, s": Figure(ours), "Ratio": Figure(peer / ours)}
    return {"Peer": name, "Work": work, **times}


def _by_otter(notebook: Path) -> dict[str, float]:
    from otter.api import grade_submission

    results = grade_submission(str(notebook), quiet=True)
    return {test: results.get_score(test) for test in results.test_files}


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    notebooks = sorted(Path.cwd().glob("*.ipynb"))
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        scores = dict(zip((path.stem for path in notebooks), pool.map(_by_otter, notebooks), strict=True))
    write_atomically(Path("scores"), json.dumps(scores))
