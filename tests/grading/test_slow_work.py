"""Slow is not hung: it keeps each test that it passes in time, and staff hear of the others."""

import json

import pytest

from autograder.analysis.loops import definitions_with_endless_loops
from tests.support import answer, checks, feedback_page, handout, make_course, pokergrade, submit

PLAYS = (
    "import time\ndef play(games):\n    played = 0\n    while played < games:\n        {}\n    return played"
)
ANSWERS = {
    "slow": PLAYS.format("played += 1; time.sleep(0.01)"),
    "slow_and_wrong": PLAYS.format("played += 7; time.sleep(0.07)"),
    "hung": PLAYS.format("time.sleep(0.01)"),
}


def test_a_slow_answer_loses_only_the_tests_that_it_cannot_finish(tmp_path):
    cells = [answer("play", "def play(games):\n    return games")]
    cells += [checks(f"test_{n}", 1, f"assert play({n}) == {n}, 'Miscounted.'") for n in (900, 901, 15, 16)]
    course = make_course(tmp_path, cells, "[limits]\nseconds = 0.6\n")
    for student, source in ANSWERS.items():
        submit(course, "quiz", student, handout(course, "quiz", {"play": source}))

    summary = pokergrade("grade", "quiz", "--course", course, expect=0).stdout
    rows = {
        r["student"]: r for r in json.loads(pokergrade("grade", "quiz", "--course", course, "--json").stdout)
    }
    assert {student: row["score"] for student, row in rows.items()} == {
        "slow": 2,
        "slow_and_wrong": 0,
        "hung": 0,
    }
    assert "slow: Only the time limit cost points on play" in summary and "slow_and_wrong:" not in summary
    assert "already used up" in rows["hung"]["questions"]["play"]["message"]
    page = feedback_page(course, "quiz", "slow")
    assert "did not finish within 0.6 s.\nLook for a loop" in page and "Only the time limit" not in page
    pokergrade("report", "quiz", "--course", course, expect=0)
    assert "lost points to the time limit" in (course / "reports/quiz.html").read_text()


@pytest.mark.parametrize(
    ("loop", "is_endless"),
    [
        ("while True: pass", True),
        ("while n > 0: total = n + deal()", True),
        ("while len(hand) < 5: print(hand)", True),
        ("while n > 0: n -= 1", False),
        ("while len(hand) < 5: hand.append(1)", False),
        ("while hand: take(hand)", False),
        ("while not done: step()", False),
        ("while deal(): pass", False),
        ("while True:\n        if deal(): break", False),
        ("try:\n        while True: hand.pop()\n    except IndexError: pass", False),
        ("for _ in range(10**12): pass", False),
    ],
)
def test_only_a_loop_with_no_way_out_counts_as_endless(loop, is_endless):
    assert definitions_with_endless_loops(f"def f(n, hand):\n    {loop}") == ({"f"} if is_endless else set())
