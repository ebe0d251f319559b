"""The processes that a test or an answer starts, under the default launcher."""

import contextlib
import sys

import psutil
import pytest

from tests.checker.cases import result_of, trials_of
from tests.support import answer, checks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs jobs and pools that fork")


def test_what_a_test_starts_ends_with_its_job(tmp_path):
    """A pool's resource tracker would delete the next job's semaphores, whose names are the same."""
    starts = "import subprocess\nprogram = subprocess.Popen(['sleep', '60'])\nassert number == 1, program.pid"
    with trials_of(tmp_path, [answer("number", "number = 1"), checks("test_number", 1, starts)]) as trials:
        pid = int(result_of(trials, {"number": "number = 2"}).question("number").message)
        with contextlib.suppress(psutil.NoSuchProcess):
            program = psutil.Process(pid)
            psutil.wait_procs([program], timeout=20)
            assert program.status() == psutil.STATUS_ZOMBIE  # if nothing has reaped it


@pytest.mark.slow
def test_a_confined_checker_counts_what_a_pool_shares_only_once(tmp_path):
    shares = """import multiprocessing, time
table = b"x" * 200_000_000
with multiprocessing.get_context("fork").Pool(4) as pool:
    count = len(pool.map(time.sleep, [0.2] * 4))"""
    cells = [answer("count", "count = 4"), checks("test_count", 1, "assert count == 4")]
    with trials_of(tmp_path, cells, "[limits]\nmemory_mb = 500\n") as trials:
        assert result_of(trials, {"count": shares}).earned == 1
