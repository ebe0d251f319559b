"""A full disk, a signal, a pause or a busy machine never costs a student points."""

import contextlib
import json
import os
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from autograder.backends.backend import Postponed
from tests.checker.cases import trials_of
from tests.support import answer, checks, command, handout, make_course, submit

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and /proc"),
]

CELLS = [answer("f", "def f():\n    return 1"), checks("test_f", 1, "assert f() == 1, 'One.'")]
# It names its process, so that the test knows when it is in the middle of a call.
WAITS = """
import ctypes, time
def f():
    ctypes.CDLL(None).prctl(15, b"in-a-call")
    time.sleep(0.5)
    return 1"""
COMPUTES = """
import multiprocessing, threading, time
def work():
    while time.thread_time() < 0.4: pass
def f():
    (other := {}(target=work)).start()
    other.join()
    return 1"""


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    with trials_of(tmp_path_factory.mktemp("trouble"), CELLS, "[limits]\nseconds = 1\n") as trials:
        yield trials


def graded_despite(trials, act, source=WAITS):
    """`act` gets each student process that is in a call, and its number from 0."""
    seen = []
    with ThreadPoolExecutor(1) as threads:
        future = threads.submit(trials._backend.run, trials.job({"f": source}))
        while not future.done():
            for process in psutil.Process().children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    if process not in seen and process.name() == "in-a-call":
                        seen.append(process)
                        act(process, len(seen) - 1)
            time.sleep(0.01)
    assert seen
    return future.result().result


@pytest.mark.parametrize("signal", ["kill", "terminate", "suspend"])
def test_a_process_that_is_signalled_once_runs_again(trials, signal):
    result = graded_despite(trials, lambda process, number: number or getattr(process, signal)())
    assert (result.earned, result.notes) == (1, ())


def test_one_that_is_killed_each_time_gets_no_score(trials):
    with pytest.raises(Postponed, match="killed from outside"):
        graded_despite(trials, lambda process, number: process.kill())


def test_code_that_kills_itself_or_hangs_up_has_itself_to_blame(trials):
    answers = {"Killed": "os.kill(os.getpid(), 9)", "disturbed": "os.closerange(3, 99); time.sleep(99)"}
    for says, act in answers.items():
        result = trials.run({0: trials.job({"f": f"import os, time\ndef f():\n    {act}"})})[0].result
        assert result.notes == () and says in result.questions[0].message


def test_a_pause_is_not_charged(trials):
    def pause(process, number):
        checkers = process.parent().parent().children()  # the warm server, and the fork that runs the job
        for step in ("suspend", "resume"):
            for one in checkers:
                getattr(one, step)()
            time.sleep(1.5 if step == "suspend" else 0)

    result = graded_despite(trials, pause)
    assert (result.earned, result.notes) == (1, ())


@pytest.mark.parametrize("kind", ["threading.Thread", "multiprocessing.Process"])
def test_waiting_for_a_core_is_not_charged(trials, kind):
    core, family = {min(os.sched_getaffinity(0))}, psutil.Process().children(recursive=True)
    loads = [subprocess.Popen(["sh", "-c", "while :; do :; done"], start_new_session=True) for _ in range(4)]
    try:
        for process in (*loads, *family):
            with contextlib.suppress(ProcessLookupError):
                os.sched_setaffinity(process.pid, core)
        result = trials.run({0: trials.job({"f": COMPUTES.format(kind)})})[0].result
    finally:
        for load in loads:
            load.kill()
            load.wait()
    assert (result.earned, result.notes) == (1, ())


def test_a_loop_in_a_child_is_charged(trials):
    endless = COMPUTES.format("multiprocessing.Process").replace("0.4", "400")
    assert "within 1 s" in trials.run({0: trials.job({"f": endless})})[0].result.questions[0].message


def test_work_that_met_a_full_disk_waits_for_the_next_run(tmp_path):
    if subprocess.run(["unshare", "-Urm", "true"]).returncode:
        pytest.skip("cannot mount a small disk")
    course, small = make_course(tmp_path / "course", CELLS), tmp_path / "small"
    small.mkdir()
    writes = "def f():\n    with open('big', 'wb') as f:\n        try: return bool(f.write(bytes(10**7)))\n"
    answers = {
        "tidies_up": f"import os\n{writes}        finally: os.remove('big')",
        "catches": f"{writes}        except OSError: pass",
        "wrong": "def f():\n    return 2",
    }
    for student, source in answers.items():
        submit(course, "quiz", student, handout(course, "quiz", {"f": source}))

    def scores_with(size):
        grading = shlex.join(command("grade", "quiz", "--course", course, "--json", "--jobs", "1"))
        script = f"mount -t tmpfs -o size={size} none {small} && TMPDIR={small} {grading}"
        done = subprocess.run(["unshare", "-Urm", "sh", "-c", script], capture_output=True, text=True)
        scores = {row["student"]: row["score"] or row["status"] for row in json.loads(done.stdout)}
        return scores, done.returncode, done.stderr.count("nearly full")

    assert scores_with("5m") == ({"tidies_up": "ungraded", "catches": "ungraded", "wrong": "graded"}, 1, 2)
    assert scores_with("50m") == ({"tidies_up": 1, "catches": 1, "wrong": "graded"}, 0, 0)


# Each has a worker call `work`, which names that process, and gives back what it returns.
FORKS = "import concurrent.futures, multiprocessing, os, time\nmultiprocessing.set_start_method('fork')\n"
WORK = FORKS + WAITS.replace("def f():", "def work():")
POOLS = {
    "executor": "with concurrent.futures.ProcessPoolExecutor(2) as pool: return pool.submit(work).result()",
    "executor left open": "return concurrent.futures.ProcessPoolExecutor(1).submit(work).result()",
    "pool": "with multiprocessing.Pool(2) as pool: return pool.apply(work)",
    "queue": (
        "queue = multiprocessing.Queue()\n    "
        "multiprocessing.Process(target=lambda: queue.put(work())).start()\n    return queue.get()"
    ),
}


@pytest.mark.parametrize("signal", ["kill", "terminate"])
@pytest.mark.parametrize("pool", POOLS)
def test_a_pools_process_that_is_killed_once_runs_again(trials, pool, signal):
    source = f"{WORK}\ndef f():\n    {POOLS[pool]}"
    result = graded_despite(trials, lambda process, number: number or getattr(process, signal)(), source)
    assert (result.earned, result.notes) == (1, ())


@pytest.mark.parametrize(
    "ending",
    [
        "with multiprocessing.Pool(2) as pool: pool.apply_async(time.sleep, [9])",
        "(child := multiprocessing.Process(target=time.sleep, args=[9])).start(); child.kill(); child.join()",
        "with concurrent.futures.ProcessPoolExecutor(2) as pool: pool.submit(os._exit, 1).exception()",
        "with concurrent.futures.ProcessPoolExecutor(2) as pool: pool.submit(os.abort).exception()",
        "multiprocessing.Pool(2).apply(time.sleep, [9])",
    ],
)
def test_a_pool_that_ends_its_own_processes_is_no_trouble(trials, ending):
    source = f"{FORKS}def f():\n    {ending}\n    return 2"
    # A first try raises Postponed at any sign of trouble.
    assert trials._backend._try_once(trials.job({"f": source})).result.earned == 0
