"""`check --watch`. No test here measures time: `python -m benchmarks --only watch` does."""

import contextlib
import signal
import subprocess
import sys
import threading

import psutil
import pytest

from autograder import Course, Listener, UserError
from autograder.files import write_atomically
from tests.support import answer, checks, command, given, make_course, save_notebook

pytestmark = pytest.mark.slow


def cells(setup="import string", test="assert n == 3, 'No.'"):
    return [given("setup", setup), answer("n", "n = 3"), checks("test_n", 1, test)]


def save(course, notebook, name="quiz"):
    """As many editors do: beside the file, and then renamed over it."""
    path = course / "source" / name / f"{name}.ipynb"
    save_notebook(course / "draft", notebook)
    path.parent.mkdir(exist_ok=True)
    (course / "draft").replace(path)


def test_each_kind_of_input_brings_a_result_like_that_of_check(tmp_path):
    reads_option = "import string\nassert n == string.wanted, 'No.'"
    course = make_course(tmp_path, cells("import string\nstring.wanted = 3", reads_option))
    quiz = Course(course).assignment("quiz")
    with contextlib.closing(Course(course).watch("quiz")) as results:
        assert not next(results).gaps

        # What the old setup cell did to a library must not outlive it.
        save(course, cells(test=reads_option))
        proof = next(results)
        assert "The reference fails test_n" in proof.gaps[0] and repr(proof) == repr(quiz.check())

        save(course, b"{")
        assert "cannot be read" in str(next(results))
        (course / "course.toml").write_text("format = [")
        assert isinstance(error := next(results), UserError) and "course.toml" in str(error)

        save(course, cells("import helper", "assert n == helper.N, 'No.'"))
        (course / "helper.py").write_text("N = 3")
        (course / "lesson.md").write_text("Count.")
        (course / "course.toml").write_text("hand_out = ['helper']\n[assignments.quiz]\nlesson = 'lesson.md'")
        assert not next(results).gaps

        # These come while it waits.
        for name, text, expected in [
            ("answers/quiz/n.py", "# %% wrong: low\n# hint: No\nn = 2", "with 1 answers from the bank"),
            ("lesson.md", "### BEGIN SOLUTION", "lesson.md has the marker"),
            ("helper.py", "N = 4", "The reference fails test_n"),
        ]:
            threading.Timer(0.5, write_atomically, (course / name, text)).start()
            assert expected in next(results).summary


def test_a_save_during_a_check_is_answered_in_place_of_it_and_no_other_write_is(tmp_path):
    course = make_course(tmp_path, cells())
    saves = [cells(test="assert n == 4, 'No.'")]

    class Saver(Listener):
        def progress(self, label, done, total):
            if done and saves:
                save(course, saves.pop())

    with contextlib.closing(Course(course, Saver()).watch()) as results:
        assert "The reference fails test_n" in next(results).gaps[0]
        save(course, cells(test="assert n == 4, 'No.'"))
        (course / "notes.txt").write_text("No input.")
        threading.Timer(0.5, save, (course, cells(), "second")).start()
        assert next(results).assignment == "second"


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_the_command_survives_an_error_and_leaves_nothing_after_ctrl_c(tmp_path):
    course = make_course(tmp_path, cells())
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command("check", "--watch", "--course", course), **pipes) as process:

        def has_printed(start):
            return any(line.startswith(start) for line in process.stdout)

        try:
            assert has_printed("quiz: passed")
            save(course, b"{")
            assert has_printed("Error: ")
            children = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.send_signal(signal.SIGINT)
        _, errors = process.communicate()
    assert process.returncode == 0 and "Traceback" not in errors
    assert children and not psutil.wait_procs(children, timeout=5)[1]
