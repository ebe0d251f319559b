"""`grade --scheduler`, on a real scheduler with real workers."""

import json
import os
import shutil
import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest

from autograder import Course
from autograder.checker.job import Environment, Outcome, job_for
from autograder.errors import UserError
from autograder.intake.submission import submission_with
from tests import support
from tests.remote.dask_cluster import Cluster, alive, until
from tests.support import QUIZ_ANSWERS, handout, pokergrade

distributed = pytest.importorskip("distributed", reason="the `cluster` extra is not installed")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="it watches Linux's confined processes"),
]

# It marks its scratch folder, so that a test can tell when it is being graded.
SLOW = "import time\nopen('busy', 'w').close()\ntime.sleep(0.7)\n"


@pytest.fixture
def cluster(tmp_path_factory):
    started = Cluster(tmp_path_factory.mktemp("cluster"))
    yield started
    started.close()


@pytest.fixture
def course(tmp_path):
    root = support.make_course(tmp_path / "course")
    support.submit(root, "quiz", "ada", handout(root, "quiz", QUIZ_ANSWERS))
    return root


def jobs(course, *totals):
    plan = support.plan_of(course, "quiz")
    return [
        (
            number,
            job_for(plan, submission_with(plan, QUIZ_ANSWERS | {"total": total})),
        )
        for number, total in enumerate(totals)
    ]


def cluster_runner(address, most, warn=print, handout=None):
    from autograder.backends.cluster import ClusterBackend

    return ClusterBackend(Environment(handout or {}), address, most, warn)


def earned(outcome):
    return sum(question.earned for question in outcome.result.questions)


def grading_on(worker):
    return any(os.path.exists(f"/proc/{child.pid}/cwd/busy") for child in worker.children(recursive=True))


def libraries_with(folder, name):
    """A folder of installed packages, all of which student code may read."""
    (folder / f"{name}-1.0.dist-info").mkdir(parents=True)
    (folder / f"{name}.py").write_text("value = 465\n")
    return folder


def test_a_killed_worker_changes_no_result_and_leaves_nothing(cluster, course, tmp_path):
    libraries = libraries_with(tmp_path / "libraries", "installed")
    copy = shutil.copytree(course, libraries / "copy")  # the workers' own working folder
    workers = [cluster.add_worker(cwd=copy, env={"PYTHONPATH": str(libraries)}) for _ in range(2)]
    for number in range(8):
        answers = {
            "total": f"{SLOW}total = {465 + number % 3}",
            "halve": f"halve = lambda x: x {'/' * (1 + number % 2)} 2",
        }
        support.submit(course, "quiz", f"s{number}", handout(course, "quiz", QUIZ_ANSWERS | answers))
    for student, total in {
        "prying": f"total = 465 * bool(open({str(copy / 'source/quiz/quiz.ipynb')!r}).read())",
        "random": "import random\nraise ValueError(random.random())",
    }.items():
        support.submit(course, "quiz", student, handout(course, "quiz", QUIZ_ANSWERS | {"total": total}))
    support.submit(course, "quiz", "unreadable", b"%PDF-1.7")
    local = support.grade(shutil.copytree(course, tmp_path / "local"), "quiz")
    assert len({row["score"] for row in local.values()}) >= 4

    cluster.joined(*workers)
    command = support.command("grade", "quiz", "--course", course, "--json", "--scheduler", cluster.address)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as grading:
        until(lambda: grading.poll() is not None or grading_on(workers[0]), "a job on the first worker")
        assert grading.poll() is None, grading.stderr.read()
        orphans = workers[0].children(recursive=True)
        workers[0].kill()
        output, errors = grading.communicate(timeout=120)
    assert grading.returncode == 1 and "Traceback" not in errors, errors  # for the unreadable one
    assert {row["student"]: row for row in json.loads(output)} == local
    assert workers[1].children() == [] and orphans
    until(
        lambda: not alive(orphans) and not cluster.leftovers(),
        "the killed worker's processes and files to go",
    )
    with distributed.Client(cluster.address, set_as_default=False) as client:
        assert not any(client.has_what().values()) and not any(client.processing().values())


def test_only_workers_like_us_get_work_whenever_they_join(cluster, course, tmp_path, monkeypatch):
    altered = tmp_path / "altered"
    shutil.copytree(support.REPO / "autograder", altered / "autograder")
    with open(altered / "autograder/checker/job.py", "a") as file:
        file.write("# Another release under the same version number.\n")
    first = cluster.add_worker()
    cluster.joined(first)
    monkeypatch.syspath_prepend(libraries_with(tmp_path / "libraries", "only_here"))
    warnings = []
    with cluster_runner(cluster.address, None, warnings.append) as runner:
        stranger, second = cluster.add_worker(env={"PYTHONPATH": str(altered)}), cluster.add_worker()
        first.kill()
        cluster.joined(stranger, second)
        until(lambda: warnings, "the stranger to be refused")
        work = jobs(course, "total = 465", "total = 1", "from only_here import value as total", "total = 465")
        outcomes = {key: outcome for key, _, outcome in runner.outcomes(work)}
        assert [earned(outcomes[key]) for key in (0, 1, 3)] == [7, 5, 7]
        assert not isinstance(outcomes[2], Outcome) and "imports only_here" in str(outcomes[2])
        assert second.children() and not stranger.children()

    assert len(warnings) == 1 and "other grading code" in warnings[0]

    with (
        pytest.raises(UserError, match="other grading code.*1 of 2 differ"),
        cluster_runner(cluster.address, None),
    ):
        pass
    stranger.kill()
    with distributed.Client(cluster.address, set_as_default=False) as client:
        until(lambda: len(client.nthreads()) == 1, "the stranger to leave")
    with (
        cluster_runner(cluster.address, None, handout={"helper.py": b"import only_here"}) as runner,
        pytest.raises(UserError, match="quiz imports only_here, which the worker"),
    ):
        list(runner.outcomes(work[:1]))
    monkeypatch.setattr("autograder.backends.cluster_worker.sys", SimpleNamespace(version_info=(3, 99, 0)))
    with (
        pytest.raises(UserError, match=r"has Python 3\.\d+, and this is 3\.99"),
        cluster_runner(cluster.address, None),
    ):
        pass


def test_a_cluster_that_falls_apart_is_reported(cluster, course, monkeypatch):
    monkeypatch.setattr("autograder.backends.cluster._FIRST_WORKER_SECONDS", 0)
    monkeypatch.setattr("autograder.backends.cluster._NEXT_WORKER_SECONDS", 0)
    with pytest.raises(UserError, match="has no workers"), cluster_runner(cluster.address, None):
        pass
    worker = cluster.add_worker()
    cluster.joined(worker)
    [job], taken = jobs(course, "total = 465"), []
    with cluster_runner(cluster.address, None) as longer:  # the end of one run does not disturb another
        list(longer.outcomes([job]))
        checkers = worker.children()
        with cluster_runner(cluster.address, None) as shorter:
            list(shorter.outcomes([job]))
        assert worker.children() == checkers != []
    assert worker.children() == [] and not cluster.leftovers()

    endless = (taken.append(job) or job for _ in range(1000))
    with (
        pytest.raises(UserError, match="No usable worker is left"),
        cluster_runner(cluster.address, 1) as runner,
    ):
        outcomes = runner.outcomes(endless)
        assert earned(next(outcomes)[2]) == 7 and len(taken) == 2
        worker.kill()
        list(outcomes)

    cluster.joined(cluster.add_worker())
    with pytest.raises(UserError, match="stopped answering"), cluster_runner(cluster.address, 1) as runner:
        cluster.scheduler.kill()
        list(runner.outcomes([job]))


def test_an_unreachable_scheduler_is_a_clear_error(course):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        done = pokergrade("grade", "quiz", "--course", course, "--scheduler", address, expect=2)
    assert f"Cannot reach a Dask scheduler at {address}" in done.stderr
    assert not (course / "feedback").exists()


@pytest.mark.parametrize(
    "address", ["localhost", "http://localhost:1", "tcp://localhost:99999", "a b:1", ":1"]
)
def test_a_bad_address_is_refused(address):
    with pytest.raises(UserError, match="is not an address"), cluster_runner(address, None):
        pass


def test_the_missing_extra_is_named(course, monkeypatch):
    monkeypatch.delitem(sys.modules, "autograder.backends.cluster", raising=False)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match="`cluster` extra"):
        Course(course).assignment("quiz").grade(scheduler="localhost:1")
