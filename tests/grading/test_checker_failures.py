"""When the grader's own processes fail or grow, no student pays for it in silence."""

import sys

import pytest

from tests.support import answer, checks, grade, handout, make_course, submit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs the fork launcher")

RIGHT = "def size(n):\n    return n"


def graded(tmp_path, hidden, answers, side_files=()):
    course = make_course(
        tmp_path,
        [answer("size", RIGHT), checks("test_size", 1, hidden, "# Size")],
        "[limits]\nmemory_mb = 400\n",
    )
    for name, text in side_files:
        (course / "source/quiz" / name).write_text(text)
    for student, source in answers.items():
        submit(course, "quiz", student, handout(course, "quiz", {"size": source}))
    return grade(course, "quiz", "--jobs", "1")


def test_losing_the_warm_server_in_the_last_test_is_no_zero_and_stops_nobody(tmp_path, monkeypatch):
    monkeypatch.setenv("POKERGRADE_SANDBOX", "off")  # A confined test cannot signal the server.
    hidden = """\
import psutil
if size(0) == "unlucky":
    next(one for one in psutil.Process().parent().children() if one != psutil.Process()).kill()
assert size(1) == 1, 'One.'"""
    rows = graded(tmp_path, hidden, {"ada": "def size(n):\n    return n or 'unlucky'", "ben": RIGHT})
    assert (rows["ada"]["status"], rows["ada"]["score"]) == ("unreadable", None)
    assert "The grader itself failed" in rows["ada"]["notes"][0]
    assert (rows["ben"]["status"], rows["ben"]["score"]) == ("graded", 1)


def test_a_large_import_is_free_but_a_pile_of_returned_data_is_not(tmp_path):
    hidden = "import heavy\nkept = [size(1) for _ in range(60)]\nassert sum(range(10**7)) and kept[0], 'One.'"
    heavy = [("heavy.py", "table = b'x' * 330_000_000")]
    rows = graded(tmp_path, hidden, {"ada": RIGHT, "ben": "def size(n):\n    return 'x' * 10**7"}, heavy)
    assert (rows["ada"]["status"], rows["ada"]["score"]) == ("graded", 1)
    assert "too much data" in rows["ben"]["questions"]["size"]["message"]
    assert rows["ben"]["status"] == "review"
