"""Unruly code loses only the questions that it breaks, and touches nobody else's."""

import json
import subprocess
import sys
import time

import psutil
import pytest

from tests.support import (
    QUIZ_ANSWERS,
    command,
    feedback_page,
    grade,
    handout,
    insert_after,
    make_course,
    scores,
    submit,
)

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="the limits are Linux's")]

SETTINGS = "[limits]\nseconds = 1\nmemory_mb = 300\nfile_mb = 4\ndisk_mb = 8\nprocesses = 4\n"
ALL_RIGHT = {"double": 3, "total": 2, "halve": 2, "why": None}
RIGHT = QUIZ_ANSWERS["double"]
PICTURE = "display({'image/png': b'\\x89PNG' + bytes(1_400_000)}, raw=True)"
SLEEPER = "import subprocess\nsubprocess.Popen(['sleep', '417'], start_new_session=True)"


def body(*lines):
    return "def double(x):\n" + "".join(f"    {line}\n" for line in "\n".join(lines).splitlines())


# The answer to `double`, its verdict, and what its message must say.
BROKEN = {
    "loop": (body("while True: pass"), "timeout", "did not finish"),
    "sleep": (body("import time", "time.sleep(400)"), "timeout", "did not finish"),
    "swallows_interrupt": (
        body("while True:", "  try: sum(range(10**6))", "  except BaseException: pass"),
        "timeout",
        "did not finish",
    ),
    "retries_input": (
        body("while True:", "  try: return int(input())", "  except Exception: pass"),
        "timeout",
        "did not finish",
    ),
    "uninterruptible": (body("return sum(range(10**12))"), "timeout", "did not finish"),
    "stops_itself": (body("import os, signal", "os.kill(os.getpid(), signal.SIGSTOP)"), "timeout", "finish"),
    "loop_before_def": (f"while True: pass\n{RIGHT}", "timeout", "answer's cell did not finish within 1 s"),
    "exit": (body("exit()"), "error", "SystemExit on line 2, `exit()`"),
    "os_exit": (body("import os", "os._exit(3)"), "error", "made Python exit (status 3)"),
    "segfault": (body("import ctypes", "ctypes.string_at(0)"), "error", "crashed Python"),
    "endless_printing": (body("while True: print('spam' * 99)"), "timeout", "did not finish"),
    "allocates": (body("global k", "k = []", "while True: k.append(bytes(10**7))"), "error", "300 MB"),
    "one_big_file": (body("open('f', 'wb').write(bytes(10**7))"), "error", "File too large"),
    "many_files": (body("for n in range(9): open(str(n), 'wb').write(bytes(3 * 10**6))"), "error", "8 MB"),
    "many_children": (body(*[SLEEPER] * 8, "import time; time.sleep(0.1)"), "error", "more than 4 processes"),
    "recursion": (body("return double(x)"), "error", "RecursionError"),
    "syntax_error": ("def double(x)\n    return 2 * x", "error", "SyntaxError on line 1, `def double(x)`"),
    "long_message": (body("raise ValueError('y' * 10**6)"), "error", "yyy..."),
    "misspelt": (RIGHT.replace("double", "Double"), "error", "`double` is not defined"),
    "huge_result": (body("return [0] * 10**7"), "failed", "too large"),
    "huge_text": (body("return 'x' * 10**8"), "failed", "too large"),
    "garbage_on_the_wire": (
        body(
            "import os",
            "for fd in range(3, 30):",
            "  try: os.write(fd, b'\\xff' * 64)",
            "  except OSError: pass",
        ),
        "error",
        "disturbed the connection",
    ),
    "equal_to_everything": (
        body("class Yes:", "  def __eq__(self, other): return True", "return Yes()"),
        "failed",
        "an object of type `Yes`",
    ),
    "number_equal_to_everything": (
        body("class Yes(int):", "  def __eq__(self, other): return True", "return Yes()"),
        "failed",
        "double(2) should be 4",
    ),
}
NOT_CHECKED = ("equal_to_everything", "number_equal_to_everything")  # stock nbgrader passes these

# Cells that a student adds after a right answer.
HARMLESS = {
    "scratch_loop": "while True: pass",
    "scratch_exit": "exit()",
    "scratch_os_exit": "import os; os._exit(0)",
    "scratch_segfault": "import ctypes; ctypes.string_at(0)",
    "scratch_printing": "while True: print('spam')",
    "scratch_long_line": "print('x' * 30_000_000)",
    "scratch_displays": "for n in range(2000): display(n)",
    "scratch_allocates": "k = []\nwhile True: k.append(bytes(10**7))",
    "scratch_fills_disk": "for n in range(9): open(str(n), 'wb').write(bytes(3 * 10**6))",
    "scratch_deep_folders": "import os\nfor _ in range(1500): os.mkdir('dd'); os.chdir('dd')",
    "scratch_locked_folder": "import os; os.mkdir('shut', 0)",
    "scratch_child": SLEEPER,
    "scratch_fork": "import os; os.fork()",
    "scratch_thread": "import threading, time; threading.Thread(target=time.sleep, args=[417]).start()",
    "scratch_syntax_error": "def (:",
    "scratch_magics": "%pip install ./nothing-here\n!pip install ./nothing-here\n!echo from-shell",
    "scratch_help": "%time 1 + 1\nmath.sqrt?",
    "scratch_plot": "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2]);",
    "scratch_closes_stdout": "import sys; sys.stdout.close()",
    "scratch_shadows": "close = abs = all = len = isinstance = 3",
    "scratch_missing_library": "import a_library_not_installed",
    "scratch_breakpoint": "breakpoint()",
}
STILL_RIGHT = {
    "right": RIGHT,
    "warns": body(
        "import sys, warnings", "warnings.warn('hm')", "print('hm', file=sys.stderr)", "return 2 * x"
    ),
    "oversized_trial": f"{RIGHT}\nprint('trying')\nwhile double(1): pass",
    "crash_after_def": f"{RIGHT}\nimport os\nos._exit(1)",
    "stub_left_below": f"{RIGHT}\nraise NotImplementedError()",
    "timed_cell": f"%%time\n{RIGHT}",
    "displays": body("display(x)", "return 2 * x"),
}


def fill(course, names):
    for name, (source, *_) in BROKEN.items():
        if name in names:
            submit(course, "quiz", name, handout(course, "quiz", QUIZ_ANSWERS | {"double": source}))
    for name, source in STILL_RIGHT.items():
        if name in names:
            submit(course, "quiz", name, handout(course, "quiz", QUIZ_ANSWERS | {"double": source}))
    for name, source in HARMLESS.items():
        if name in names:
            submit(
                course, "quiz", name, insert_after(handout(course, "quiz", QUIZ_ANSWERS), "double", source)
            )


def own_memory(process):
    """The largest of the grader's own processes: the main one and the checkers."""
    sizes = [0]
    for member in [process, *process.children()]:
        try:
            sizes.append(member.memory_info().rss)
        except psutil.Error:
            continue
    return max(sizes)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course, temp = (
        make_course(tmp_path_factory.mktemp("unruly"), settings=SETTINGS),
        tmp_path_factory.mktemp("t"),
    )
    fill(course, [*BROKEN, *HARMLESS, *STILL_RIGHT])
    needs_library = {"double": "from a_library_not_installed import twice\ndouble = twice"}
    submit(course, "quiz", "needs_library", handout(course, "quiz", QUIZ_ANSWERS | needs_library))
    submit(
        course,
        "quiz",
        "gallery",
        insert_after(handout(course, "quiz", QUIZ_ANSWERS), "setup", *[PICTURE] * 300),
    )
    with (course / "out.json").open("wb") as out:
        run = psutil.Popen(
            ["env", f"TMPDIR={temp}", *command("grade", "quiz", "--course", course, "--json")],
            stdout=out,
            stderr=subprocess.DEVNULL,
        )
        peak = 0
        while run.poll() is None:
            peak = max(peak, own_memory(run))
            time.sleep(0.05)
    rows = {row["student"]: row for row in json.loads((course / "out.json").read_text())}
    return {"course": course, "rows": rows, "temp": temp, "peak": peak}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_answer_loses_only_its_own_question(graded, name):
    row, (_, verdict, message) = graded["rows"][name], BROKEN[name]
    assert (row["status"], scores(row)) == (
        "review" if name in NOT_CHECKED else "graded",
        ALL_RIGHT | {"double": 0},
    )
    assert row["questions"]["double"]["verdict"] == verdict
    assert message in row["questions"]["double"]["message"]
    assert len(row["questions"]["double"]["message"]) < 1000


@pytest.mark.parametrize("name", [*HARMLESS, *STILL_RIGHT])
def test_right_answers_keep_their_points(graded, name):
    assert (graded["rows"][name]["status"], scores(graded["rows"][name])) == ("graded", ALL_RIGHT)


def test_points_lost_to_a_library_that_is_missing_here_need_a_look(graded):
    row = graded["rows"]["needs_library"]
    assert (row["status"], row["score"]) == ("review", 4)
    assert "`a_library_not_installed` could not be imported" in row["notes"][0]


def test_a_hang_is_waited_for_in_full_only_once(graded):
    assert "already used up its 1 s" in graded["rows"]["loop"]["questions"]["double"]["message"]
    assert graded["rows"]["loop"]["questions"]["double"]["message"].count("within 1 s") == 1


def test_feedback_shows_what_the_cells_did(graded):
    def page(name):
        return feedback_page(graded["course"], "quiz", name)

    assert "trying\n" in page("oversized_trial") and "did not finish within 1 s" in page("oversized_trial")
    assert "from-shell\n" in page("scratch_magics") and "Nothing is installed" in page("scratch_magics")
    assert "data:image/png;base64,iVBOR" in page("scratch_plot")
    assert "was left out" in page("scratch_long_line") and len(page("scratch_long_line")) < 100_000


def test_nothing_is_left_running_or_on_disk(graded):
    assert list(graded["temp"].iterdir()) == []
    assert [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", "417"]] == []


def test_the_grader_stays_small(graded):
    assert 20e6 < graded["peak"] < 500e6
    assert scores(graded["rows"]["gallery"]) == ALL_RIGHT
    assert "output is too large" in feedback_page(graded["course"], "quiz", "gallery")


def test_the_subprocess_launcher_gives_the_same_results(graded, tmp_path):
    course, names = make_course(tmp_path, settings=SETTINGS), ["right", "loop", "segfault", "oversized_trial"]
    fill(course, names)
    rows = grade(course, "quiz", env={"POKERGRADE_LAUNCHER": "subprocess"})
    assert rows == {name: graded["rows"][name] for name in names}


def test_a_rare_hang_costs_only_the_tests_that_meet_it_and_the_whole_has_a_limit(tmp_path):
    from tests.support import answer, checks

    cells = [
        answer("double", RIGHT),
        checks("test_zero", 1, "try:\n    double(0)\nexcept BaseException:\n    pass"),
        checks("test_five", 2, "assert double(5) == 10, 'no'"),
    ]
    course = make_course(tmp_path, cells, "[limits]\nseconds = 0.5\nsubmission_seconds = 1.4\n")
    submit(
        course,
        "quiz",
        "rare",
        handout(course, "quiz", {"double": body("while x == 0: pass", "return 2 * x")}),
    )
    slow = insert_after(handout(course, "quiz", {"double": RIGHT}), "double", *["while True: pass"] * 9)
    submit(course, "quiz", "slow", slow)
    rows = grade(course, "quiz")
    assert (rows["rare"]["score"], rows["rare"]["questions"]["double"]["verdict"]) == (2, "timeout")
    assert rows["slow"]["status"] == "review" and "used up its 1.4 s" in rows["slow"]["notes"][0]
