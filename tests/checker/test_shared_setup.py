"""Slow setup cells run once for a class, and no student can tell, or leave anything for the next."""

import contextlib
import random
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from autograder.backends.choice import open_backend
from autograder.checker.job import job_for
from autograder.course import CourseFolder
from autograder.course.plan import build_plan
from autograder.course.source import read_source
from autograder.intake.submission import submission_with
from autograder.model import Cell, Role
from autograder.sandbox.confine import would_confine_signals
from autograder.sandbox.limits import FULL_PROTECTION
from tests.support import answer, checks, given, make_course

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not would_confine_signals(), reason="only Landlock 6 keeps such forks apart"
)

# `maker` tells which process has run it. The checker, which runs it too, need not wait.
SETUP = """\
import os, random, sys, time
time.sleep(1.05 if "IPython" in sys.modules and "ipykernel" in sys.argv[0] else 0)
pid = lambda: int(os.readlink("/proc/self"))
maker = pid()
prices = [3, 4]
drawn = random.random()
written = os.path.getmtime("prices.txt")
print("Loaded.", open("prices.txt").read())
"""
RIGHT = "def total():\n    return sum(prices)\n"
TELLS = "print(maker != pid())\n"


class Grader:
    def __init__(self, backend, plan):
        self._backend = backend
        self._plan = plan

    def outcome(self, source, edit=lambda cells: cells, files=None):
        submission = submission_with(self._plan, {"total": source})
        cells = tuple(edit(list(submission.notebooks["quiz"])))
        submission = replace(submission, notebooks={"quiz": cells}, files=files or {})
        return self._backend.run(job_for(self._plan, submission))

    def printed(self, source, **options):
        """What an answer prints, which must also earn its point."""
        outcome = self.outcome(RIGHT + source, **options)
        assert outcome.result.earned == 1 and outcome.result.protection == FULL_PROTECTION
        return "".join(
            output.get("text", output.get("evalue")) for output in outcome.outputs["quiz"][-2]
        ).strip()


@contextlib.contextmanager
def grader_with(folder, setup, settings=""):
    cells = [given("setup", setup), answer("total", RIGHT), checks("test_total", 1, "assert total() == 7")]
    root = make_course(folder, cells, "separate_tests = true\n" + settings)
    (root / "source/quiz/prices.txt").write_text("3 4")
    if "clocked" in setup:
        (root / "source/quiz/clocked.py").write_text("import time\nSTART = time.process_time()\n")
    course = CourseFolder.open(root)
    source = read_source(course, "quiz")
    with open_backend(course, source, jobs=1) as backend:
        yield Grader(backend, build_plan(course, "quiz", source))


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    with grader_with(tmp_path_factory.mktemp("course"), SETUP) as made:
        assert made.printed(TELLS) == "False"
        yield made


def test_later_students_get_a_fork_of_the_process_that_ran_it(grader):
    assert [grader.printed(TELLS) for _ in range(3)] == ["True"] * 3


def test_a_fork_gives_just_what_a_process_of_its_own_does(tmp_path):
    source = RIGHT + "print(drawn, random.random(), random.Random().random(), len(In), os.listdir())"
    with grader_with(tmp_path, SETUP) as grader:
        first, *later = (grader.outcome(source) for _ in range(3))
        assert grader.printed(TELLS) == "True"
    assert later == [first, first] and first.outputs["quiz"][0][0]["text"] == "Loaded. 3 4\n"


def test_nothing_of_one_student_reaches_the_next(grader):
    leaves = "prices.append(0); mine = 1; open('prices.txt', 'w').write('0'); open('mine', 'w').close()\n"
    assert grader.printed(leaves + TELLS) == "True"
    finds = "print(prices, 'mine' in globals(), open('prices.txt').read(), os.path.exists('mine'), end=' ')\n"
    assert grader.printed(finds + TELLS) == "[3, 4] False 3 4 False True"


@pytest.mark.parametrize(
    "reach",
    ["os.kill(maker, 0)", "open(f'/proc/{maker}/mem', 'r+b')", "os.listdir('/proc')", "os.listdir('..')"],
)
def test_a_fork_is_confined_as_any_process_is(grader, reach):
    source = f"try:\n    {reach}\nexcept PermissionError:\n    {TELLS}"
    assert grader.printed(source) == "True"


def test_its_children_stay_in_a_group_of_their_own(grader):
    source = "os.setsid(); print(os.getpgid(0) == pid() != maker)"
    assert grader.printed(source) == "True"


def test_a_crash_is_replayed_and_harms_nobody_else(grader):
    assert grader.outcome(RIGHT + "os._exit(3)").result.earned == 1
    assert grader.printed(TELLS) == "True"


def test_a_cell_above_the_setup_runs_before_it(grader):
    own = Cell(Role.OWN, "code", "prices = None")
    assert grader.printed(TELLS, edit=lambda cells: [own, *cells]) == "False"


def test_an_edited_setup_cell_runs_as_edited(grader):
    def edit(cells):
        return [replace(cells[0], source=SETUP + "extra = 5"), *cells[1:]]

    assert grader.printed("print(extra, end=' ')\n" + TELLS, edit=edit) == "5 False"


def test_an_answer_that_could_tell_the_difference_gets_a_process_of_its_own(grader):
    assert grader.printed("import multiprocessing\n" + TELLS) == "False"


def test_files_keep_the_times_that_the_setup_saw(grader):  # or %autoreload would reload the modules
    assert (
        grader.printed("print(os.path.getmtime('prices.txt') == written, end=' ')\n" + TELLS) == "True True"
    )


def test_setup_sees_a_students_own_files(grader):
    assert grader.printed(TELLS, files={"mine.txt": b""}) == "False"


@pytest.mark.parametrize(
    "leftover",
    [
        "open('log.txt', 'w').close()",
        "os.symlink('prices.txt', 'link')",
        "start = time.process_time()",
        "import psutil; me = psutil.Process()",
        "import clocked",
        "kept = open('prices.txt')",
        "import mmap; kept = mmap.mmap(-1, 8)",
        "kept = os.pipe()",
        "import threading; threading.Thread(target=time.sleep, args=[60], daemon=True).start()",
        "import no_such_module",
    ],
)
def test_setup_that_leaves_more_than_memory_runs_for_each_student(tmp_path, leftover):
    with grader_with(tmp_path, SETUP + leftover) as grader:
        assert [grader.printed(TELLS) for _ in range(2)] == ["False", "False"]


def test_each_fork_has_its_own_place_in_a_librarys_open_file(tmp_path):
    with grader_with(tmp_path, SETUP + "kept = open(random.__file__, 'rb', buffering=0)") as grader:
        printed = [grader.printed("print(kept.read(3), end=' ')\n" + TELLS) for _ in range(3)]
    assert printed == [
        f"{Path(random.__file__).read_bytes()[:3]} {is_fork}" for is_fork in (False, True, True)
    ]


def test_the_setups_memory_counts_with_that_of_a_forks_children(tmp_path):
    children = """\
for _ in range(4):
    if not os.fork():
        block = b"x" * 90_000_000
        time.sleep(60)
time.sleep(2)
"""
    with grader_with(tmp_path, SETUP + "data = b'x' * 200_000_000", "[limits]\nmemory_mb = 300\n") as grader:
        assert [grader.printed(TELLS) for _ in range(2)] == ["False", "True"]
        assert grader.outcome(children + RIGHT).result.earned == 0
