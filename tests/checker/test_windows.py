"""The limits on Windows. tests/grading/test_unruly.py tries Linux's."""

import sys

import psutil
import pytest

from tests.checker.cases import Question, assert_holds, cells_of, named, result_of, right, trials_of, wrong

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows, or `make test-windows`")

CHILD = "subprocess.Popen([sys._base_executable, '-c', 'import time; time.sleep(99)'])"
RIGHT = "def count():\n    return 1"


def doing(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    return f"import ctypes, os, subprocess, sys, time\ndef count():\n{body}    return 1"


QUESTIONS = {
    "count": Question(
        RIGHT,
        "assert sum(1 for _ in range(count())) == 1, 'One.'",
        {
            "uses_the_venv": right(doing(f"assert sys.executable == {sys.executable!r}", "import numpy")),
            "naps": right(doing("time.sleep(1)")),
            "sleeps": wrong(doing("time.sleep(99)"), "did not finish within 3 s"),
            "loops": wrong(doing("while True: pass"), "did not finish within 3 s"),
            "allocates": wrong(doing("kept = [b'x' * 10**8 for _ in range(6)]", "time.sleep(1)"), "300 MB"),
            "starts_many": wrong(
                doing(f"for _ in range(3): {CHILD}", "time.sleep(1)"), "more than 2 processes"
            ),
            "needs_a_pool": wrong(
                doing("import multiprocessing", "multiprocessing.Pool(1).apply(count)"), review=True
            ),
            "exits": wrong(doing("os._exit(3)"), "made Python exit (status 3)"),
            "crashes": wrong(doing("ctypes.windll.kernel32.ExitProcess(0xC0000005)"), "crashed Python"),
            "keeps_the_test_busy": wrong("def count():\n    return 10**12", "took too long"),
        },
    )
}


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    settings = "[limits]\nseconds = 3\nmemory_mb = 300\nprocesses = 2\n"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POKERGRADE_SANDBOX", "off")  # or the audit hook would refuse the programs first
        with trials_of(tmp_path_factory.mktemp("windows"), list(cells_of(QUESTIONS)), settings) as trials:
            yield trials


@pytest.mark.parametrize(("key", "name"), named(QUESTIONS))
def test_answer(trials, key, name):
    assert_holds(trials, QUESTIONS, key, name)


def test_no_process_and_no_file_is_left_for_the_next_student(trials, tmp_path):
    leaves = doing(
        "assert not os.path.exists('left')",
        "open('left', 'w').close(), os.chmod('left', 0o444)",
        f"open({str(tmp_path / 'child')!r}, 'w').write(str({CHILD}.pid))",
    )
    for _ in range(2):
        assert result_of(trials, {"count": leaves}).earned == 1
        assert not psutil.pid_exists(int((tmp_path / "child").read_text()))
