"""How the closing cell finds its notebook, runs it, and leaves the student's kernel and disk."""

import http.server
import json
import os
import sys
import threading
import time

import psutil
import pytest

from autograder import Course
from tests.authoring.shop_course import FILES, RIGHT, SETTINGS, released_course, solved, write_files
from tests.authoring.student import Kernel, cell_of, filled, states, unwrapped, verdict
from tests.support import (
    QUIZ_ANSWERS,
    answer,
    checks,
    code,
    given,
    insert_after,
    make_course,
    quiz_cells,
    save_notebook,
    submit,
    task,
)

CLOSING = "pokergrade-closing"
ROOMY_SETTINGS = SETTINGS.replace("seconds = 3", "seconds = 90")
# It tells where it runs, starts a second process, and never ends.
ENDLESS = """\
import os, subprocess, sys, time
sleeper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
with open("pids.partial", "w") as file:
    print(os.getpid(), sleeper.pid, file=file)
os.rename("pids.partial", "pids")
time.sleep(60)"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return released_course(tmp_path_factory.mktemp("course"), ROOMY_SETTINGS)


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    with Kernel(sys.executable, tmp_path_factory.mktemp("kernel") / "none.ipynb") as kernel:
        yield kernel


class Student:
    """Has saved a notebook, and has a fresh kernel for it."""

    def __init__(self, kernel, notebook, path):
        self.kernel, self.notebook, self.path = kernel, notebook, path
        kernel.start_afresh(save_notebook(path, notebook))

    def save(self, **answers):
        save_notebook(self.path, filled(self.notebook, answers))

    def said(self):
        return self.kernel.run(cell_of(self.notebook, CLOSING))


@pytest.fixture
def student(course, kernel, tmp_path):
    write_files(tmp_path / "work", FILES)
    return Student(kernel, solved(course), tmp_path / "work/quiz.ipynb")


def student_of(kernel, root, released="quiz/quiz.ipynb"):
    Course(root).assignment("quiz").release()
    path = root / "release" / released
    return Student(kernel, json.loads(path.read_bytes()), path)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def test_it_says_when_the_file_was_saved_and_how_to_hand_in(student):
    saved_at = time.time() - 7300
    os.utime(student.path, (saved_at, saved_at))
    said = student.said()
    assert verdict(said) == "Ready" and states(said) == RIGHT and "Also note" not in said
    assert str(student.path) in said and "Question 1 [double]" in said
    assert time.strftime("saved at %H:%M:%S on %d %B, 2 hours ago", time.localtime(saved_at)) in said
    assert "Monday 1 February 2027 at 23:59 (America/New_York time, UTC-05:00)" in said
    assert all(words in said for words in ("90 seconds", "locked", "double-click", "hidden tests"))


def test_it_neither_minds_nor_changes_the_students_kernel(student):
    student.kernel.run("import sys; exec = len = sum = open = json = os = main = In = display = 0")
    snapshot = "print([name for name in dir() if name[0] != '_'], sys.path, 'readiness' in str(sys.modules))"
    before = student.kernel.run(snapshot)
    assert verdict(student.said()) == "Ready"
    assert student.kernel.run(snapshot) == before
    assert {path.name for path in student.path.parent.iterdir()} == {"quiz.ipynb", *FILES}


def test_it_does_nothing_under_nbgrader(student):
    student.kernel.run("import os; os.environ['NBGRADER_EXECUTION'] = 'validate'")
    said = student.said()
    student.kernel.run("del os.environ['NBGRADER_EXECUTION']")
    assert said == ""


def test_a_deleted_helper_is_named_though_no_visible_check_reaches_it(student):
    student.kernel.run("def negative(x):\n    return 2 * x")
    student.save(double="def double(x):\n    return 2 * x if x > 0 else negative(x)")
    said = student.said()
    assert states(said) == RIGHT | {"double": "failed", "quad": "failed"}
    assert "`negative` exists in your running kernel" in unwrapped(said)


def test_plots_are_drawn_without_a_screen(student):
    plot = "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()"
    student.save(secret=f"{plot}\nsecret = 42")
    assert verdict(student.said()) == "Ready"


def test_the_network_is_out_of_reach(student):
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        student.save(secret=f"import urllib.request\nsecret = urllib.request.urlopen({address!r})")
        said = student.said()
        server.shutdown()
    assert states(said) == RIGHT | {"secret": "failed"} and "uses the internet" in unwrapped(said)


# Finding the file


def test_a_renamed_notebook_is_found_only_if_no_other_could_be_meant(student):
    renamed = student.path.rename(student.path.with_name("mine.ipynb"))
    save_notebook(student.path.with_name("unrelated.ipynb"), [code("1")])
    said = student.said()
    assert verdict(said) == "Ready" and str(renamed) in said and "the one you have open" in said

    save_notebook(student.path.with_name("backup.ipynb"), student.notebook)
    said = student.said()
    assert verdict(said) == "Not checked" and "backup.ipynb, mine.ipynb" in unwrapped(said)

    student.kernel.run(f"__vsc_ipynb_file__ = {str(renamed)!r}")
    assert f"Checking {renamed}" in student.said()


def test_a_later_version_under_another_name_leaves_a_doubt_until_this_one_is_saved(student):
    os.utime(student.path, (0, 1e9))
    later = save_notebook(student.path.with_name("later.ipynb"), filled(student.notebook, {"why": "So."}))
    os.utime(later, (0, 1.1e9))
    said = student.said()
    assert verdict(said) == "Nearly ready" and "later.ipynb was saved later" in unwrapped(said)
    student.save(why="Because.")
    assert verdict(student.said()) == "Ready"


def test_a_notebook_that_is_broken_or_gone_is_not_checked(student):
    student.path.write_text("{")
    assert verdict(said := student.said()) == "Not checked" and "cannot be read" in unwrapped(said)
    student.path.unlink()
    assert verdict(said := student.said()) == "Not checked" and "cannot find" in said and "Due:" in said


def test_in_colab_the_open_single_file_runs_with_the_courses_own_files(course, kernel, tmp_path):
    student = Student(kernel, solved(course, "release/quiz.ipynb"), tmp_path / "quiz.ipynb")
    (tmp_path / "prices.txt").write_text("1")
    open_notebook = filled(student.notebook, {"why": "YOUR ANSWER HERE"})
    reply = f"lambda kind, timeout_sec: {{'get_ipynb': {{'ipynb': {open_notebook!r}}}}}[kind]"
    module = "sys.modules['google.colab._message']"
    kernel.run(f"import sys, types; {module} = types.SimpleNamespace(blocking_request={reply})")
    said = student.said()
    kernel.run(f"del {module}")
    assert states(said) == RIGHT | {"why": "unanswered"} and said.startswith("Checking the open notebook")
    assert "Your prices.txt differs" in said and "locked cell" not in said


# Stopping it


@pytest.mark.parametrize("how", ["interrupted", "the kernel is killed"])
def test_a_stopped_check_leaves_no_process_or_folder(student, tmp_path, how):
    student.save(secret=ENDLESS)
    (temporary := tmp_path / "temporary").mkdir()
    with Kernel(sys.executable, student.path) as kernel:
        kernel_pid = kernel.run(
            f"import os, tempfile; tempfile.tempdir = {str(temporary)!r}; print(os.getpid())"
        )
        request = kernel.start(cell_of(student.notebook, CLOSING))
        (pids,) = wait_until(lambda: list(temporary.rglob("pids")))
        processes = [psutil.Process(int(pid)) for pid in pids.read_text().split()]
        if how == "interrupted":
            kernel.interrupt()
            assert "stopped before it finished" in kernel.wait_for(request)
        else:
            psutil.Process(int(kernel_pid)).kill()
        wait_until(lambda: all(map(has_ended, processes)))
    assert list(temporary.iterdir()) == []


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_total_time_limit_holds_too(kernel, tmp_path):
    student = student_of(
        kernel, make_course(tmp_path, settings="format = 1\n[limits]\nsubmission_seconds = 2\n")
    )
    insert_after(student.notebook, "test_double_example", "import time\ntime.sleep(20)")
    student.save(**QUIZ_ANSWERS)
    said = student.said()
    assert states(said) == {"double": "passed", "total": "not run", "halve": "not run", "why": "written"}
    assert "had used up its 2 seconds" in unwrapped(said)


# Other kinds of course


def test_the_starter_with_a_task(kernel, tmp_path):
    Course(root := make_course(tmp_path / "course")).new("week1", ipynb=True)
    source = json.loads((path := root / "source/week1/week1.ipynb").read_bytes())
    save_notebook(path, source | {"cells": [*source["cells"], task("plot", 1, "Draw it.")]})
    Course(root).assignment("week1").release()
    released = root / "release/week1/week1.ipynb"
    student = Student(kernel, json.loads(released.read_bytes()), released)
    student.save(median="def median(numbers):\n    return 0")
    said = student.said()
    assert states(said) == {"median": "failed", "why_median": "unanswered", "plot": "look"}
    assert (
        "Question 1 (3 points) [median]" in said
        and "returned 0, expected 4" in unwrapped(said)
        and "Due" not in said
    )

    student.save(median="from statistics import median", why_median="It ignores outliers.")
    assert verdict(student.said()) == "Ready"


def test_a_second_notebook_with_an_editable_module_shared_data_and_unittest(kernel, tmp_path):
    shared = save_notebook(tmp_path / "shared/rate.txt", b"3")
    root = make_course(
        tmp_path / "course", quiz_cells(), f"format = 1\nshared_data = [{str(shared.parent)!r}]\n"
    )
    (root / "nbgrader_config.py").write_text("c.Autograde.exclude_overwriting = {'quiz': ['tools.py']}\n")
    (root / "source/quiz/tools.py").write_text("BONUS = 0\n")
    check = (
        "import unittest\nclass Check(unittest.TestCase):\n    def test(self):\n        assert rate == 3\n"
        "result = unittest.main(argv=[''], exit=False)"
    )
    cells = [
        given("ask", "Set `rate` to 3.", "markdown"),
        answer("rate", "rate = 3"),
        checks("t", 1, visible=check),
    ]
    save_notebook(root / "source/quiz/second.ipynb", cells)
    student = student_of(kernel, root, "quiz/second.ipynb")
    student.save(rate=f"import tools\nrate = int(open({str(shared)!r}).read()) + tools.BONUS")
    said = student.said()
    assert verdict(said) == "Ready" and "file and tools.py" in said and "2 notebooks" in said
    assert str(shared.parent) not in "".join(cell_of(student.notebook, CLOSING)["source"])

    student.path.with_name("tools.py").write_text("BONUS = 1\n")
    assert "Its check reports: FAILED" in student.said()


def test_a_new_due_date_regrades_nobody(tmp_path):
    course = released_course(tmp_path, ROOMY_SETTINGS)
    submit(course, "quiz", "ada", solved(course))
    (ada,) = Course(course).assignment("quiz").grade()
    assert ada.score == 7 and ada.status == "graded"
    (course / "course.toml").write_text(ROOMY_SETTINGS.replace("02-01", "03-01"))
    assert Course(course).assignment("quiz").grade().graded == ()
