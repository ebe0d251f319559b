"""Grading again: only what changed, with nothing lost, however the last run ended."""

import contextlib
import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
import zipfile
from datetime import datetime

import pytest
from nbgrader.api import Gradebook

from autograder import Course
from autograder.files import read_tree
from tests.support import (
    QUIZ_ANSWERS,
    answer,
    by_student,
    checks,
    command,
    feedback_page,
    grade,
    hand_in,
    handout,
    insert_after,
    make_course,
    mark_by_hand,
    pokergrade,
    quiz_cells,
    submit,
)

pytestmark = pytest.mark.slow


@pytest.fixture
def course(tmp_path):
    root = make_course(tmp_path / "course")
    for student in ("ada", "ben"):
        hand_in(root, student)
    return root


def regrade(course, **options):
    """Who was graded afresh, and everyone's standing."""
    standings = Course(course).assignment("quiz").grade(jobs=1, **options)
    return list(standings.graded), by_student(standings)


@contextlib.contextmanager
def submission(course, student):
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        yield book.find_submission("quiz", student)


def test_only_what_changed_is_graded_again(course):
    before = read_tree(course / "submitted")
    assert regrade(course)[0] == ["ada", "ben"]
    assert read_tree(course / "submitted") == before
    os.utime(course / "submitted/ada/quiz/quiz.ipynb")
    assert regrade(course)[0] == []

    hand_in(course, "ben", total="total = 0")
    assert "ungraded" in pokergrade("export", "quiz", "--course", course).stdout
    graded, standings = regrade(course)
    assert (graded, standings["ben"].score) == (["ben"], 5)
    with submission(course, "ben") as stored:
        assert (stored.score, stored.max_score, stored.needs_manual_grade) == (5, 10, True)

    (course / "feedback/ada/quiz/quiz.html").unlink()
    with sqlite3.connect(course / "gradebook.db") as database:  # as formgrader's Autograde button would
        database.execute("UPDATE grade SET auto_score = 2 WHERE auto_score = 0")
    assert regrade(course)[0] == ["ada", "ben"]
    (course / "course.toml").write_text("[limits]\nseconds = 30\n")
    assert regrade(course)[0] == []
    assert regrade(course, timeout=9)[0] == ["ada", "ben"]


def test_marks_by_hand_follow_the_answer_that_they_were_given_to(course):
    regrade(course)
    for student in ("ada", "ben"):
        mark_by_hand(course, "quiz", student, "why", 2, "Nearly there.")
    hand_in(course, "ada", halve="def halve(x):\n    return x // 2")
    hand_in(course, "ben", why="A new idea.")
    ada, ben = regrade(course)[1].values()
    assert (ada.status, ada.score, ada.questions[-1].comment) == ("graded", 7, "Nearly there.")
    assert (ben.status, ben.score, ben.unmarked) == ("review", 7, ("why",))
    assert 'the mark 2 and the comment "Nearly there."' in ben.notes[0].text
    with submission(course, "ben") as stored:
        assert stored.score == 7

    mark_by_hand(course, "quiz", "ben", "why", 3)
    submit(course, "quiz", "ada", b"%PDF-1.7")
    graded, standings = regrade(course)
    assert (graded, standings["ben"].status, standings["ben"].score) == (["ada"], "graded", 10)
    assert "10 / 10" in feedback_page(course, "quiz", "ben")
    assert (standings["ada"].status, standings["ada"].score) == ("unreadable", None)
    assert "This is not a zero" in feedback_page(course, "quiz", "ada")
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        assert [stored.student_id for stored in book.assignment_submissions("quiz")] == ["ben"]

    hand_in(course, "ada")
    ada = regrade(course)[1]["ada"]
    assert (ada.status, ada.score, ada.questions[-1].comment, ada.notes) == ("graded", 9, "Nearly there.", ())


def test_tests_can_be_fixed_added_and_removed_after_grading(course):
    regrade(course)
    mark_by_hand(course, "quiz", "ada", "why", 2, "Fine.")
    mark_by_hand(course, "quiz", "ada", "test_halve", 1.5)
    mark_by_hand(course, "quiz", "ben", "test_double_example", 0.5)
    cells = [cell for cell in quiz_cells() if cell["id"] != "test_double_example"]
    cells[4] = answer("total", "total = sum(prices) + 1")
    cells[5] = checks("test_total", 2, "assert total == 466, 'Count the tip.'", "# The total")
    cells.insert(-1, checks("test_halve_zero", 4, "assert halve(0) == 0, 'Zero.'", "# Zero"))
    make_course(course, cells)
    assert "tests" in pokergrade("export", "quiz", "--course", course, expect=0).stderr

    graded, standings = regrade(course)
    assert graded == ["ada", "ben"]
    assert [(s.status, s.score, s.max_score) for s in standings.values()] == [
        ("graded", 9.5, 13),
        ("graded", 8, 13),
    ]
    assert "`test_double_example` was given the mark 0.5" in standings["ben"].notes[0].text
    with submission(course, "ada") as stored:
        assert (stored.score, stored.max_score) == (9.5, 13)

    make_course(course, quiz_cells()[:-1])
    assert '`why` was given the mark 2 and the comment "Fine."' in regrade(course)[1]["ada"].notes[0].text
    make_course(course, quiz_cells())
    assert [standing.score for standing in regrade(course)[1].values()] == [8.5, 6.5]


def test_a_test_broken_after_release_is_not_passed_off_as_the_students_fault(course):
    cells = quiz_cells()
    cells[6] = checks("test_total", 2, "assert totl == 465, 'Add.'", "# The total")
    cells[8] = checks("test_halve", 2, "def never_called():\n    assert halve(9) == 4.5, 'Halve.'", "# Odd")
    done = pokergrade("grade", "quiz", "--course", make_course(course, cells), expect=1)
    assert "the reference answer fails test_total" in done.stderr
    assert "a blank hand-out earns 2 on test_halve" in done.stderr
    assert "2 review" in done.stdout and "may be at fault" in feedback_page(course, "quiz", "ada")


def test_a_source_without_cell_ids_blames_no_student_for_it(course):
    path = course / "source/quiz/quiz.ipynb"
    source = json.loads(path.read_text())
    del source["cells"][0]["id"]
    path.write_text(json.dumps(source))
    hand_in(course, "cy")
    assert regrade(course, students=["cy"])[1]["cy"].notes == ()


def test_a_late_policy_that_cannot_bite_is_pointed_out(course):
    (course / "course.toml").write_text("[assignments.quiz]\nlate_percent_per_day = 0.1\n")
    regrade(course)
    warnings = pokergrade("export", "quiz", "--course", course, expect=0).stderr
    assert "no `due`" in warnings and "For 10%, write 10" in warnings
    assert "No time of arrival, so no late penalty, for ada, ben" in warnings


def test_times_and_penalties_reach_the_gradebook_without_grading_again(course):
    (course / "submitted/ada/quiz/timestamp.txt").write_text("2026-01-10 20:00:00 -0800")
    (course / "submitted/ben/quiz/timestamp.txt").write_text("last Tuesday")
    ben = regrade(course)[1]["ben"]
    assert (ben.status, ben.score) == ("review", 7)

    (course / "course.toml").write_text("[assignments.quiz]\ndue = 2026-01-10\nlate_percent_per_day = 10\n")
    graded, standings = regrade(course)
    assert (graded, standings["ada"].raw_score, standings["ada"].score) == ([], 7, 6)
    assert "Late penalty: 1 of 7 points" in feedback_page(course, "quiz", "ada")
    with submission(course, "ada") as stored:
        assert (stored.timestamp, stored.late_submission_penalty) == (datetime(2026, 1, 11, 4), 1)


def test_feedback_takes_up_marks_and_packs_the_pages(course):
    regrade(course)
    mark_by_hand(course, "quiz", "ada", "why", 1, "Say more.")
    done = pokergrade("feedback", "quiz", "--course", course, "--zip", expect=0)
    assert "1 of the pages still have answers to be marked" in done.stderr
    with zipfile.ZipFile(course / "quiz-feedback.zip") as archive:
        assert archive.namelist() == ["ada/quiz.html", "ben/quiz.html"]
        assert b"Say more." in archive.read("ada/quiz.html") and b"8 / 10" in archive.read("ada/quiz.html")


def start(course, temp):
    temp.mkdir(exist_ok=True)
    return subprocess.Popen(
        command("grade", "quiz", "--course", course, "--json"),
        env=os.environ | {"TMPDIR": str(temp)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell starts a background job with SIGINT ignored, and its children inherit that.
        preexec_fn=None if sys.platform == "win32" else lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def slow_class(course, size=12):
    for number in range(size):
        notebook = insert_after(
            handout(course, "quiz", QUIZ_ANSWERS), "setup", "import time; time.sleep(0.2)"
        )
        submit(course, "quiz", f"s{number}", notebook)


def test_a_locked_gradebook_is_waited_for(course, tmp_path):
    regrade(course, students=["ada"])
    with contextlib.closing(sqlite3.connect(course / "gradebook.db")) as database:
        database.execute("BEGIN IMMEDIATE")
        run = start(course, tmp_path / "temp")
        assert "locked by another program" in run.stderr.readline()
    assert [row["score"] for row in json.loads(run.communicate()[0])] == [7, 7]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_run_that_is_cut_short_leaves_the_rest_for_the_next(course, tmp_path, name):
    slow_class(course)
    run = start(course, tmp_path / "temp")
    while len(list(course.glob("feedback/*/quiz/quiz.html"))) < 4:
        assert run.poll() is None
        time.sleep(0.01)
    run.send_signal(getattr(signal, name))
    assert "Traceback" not in run.communicate()[1] and run.returncode not in (0, 1)
    finished = {page.parts[-3] for page in course.glob("feedback/*/quiz/quiz.html")}

    graded, standings = regrade(course)
    assert graded and set(graded) == set(standings) - finished
    assert {standing.score for standing in standings.values()} == {7}
    with sqlite3.connect(course / "gradebook.db") as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("SELECT count(*), sum(auto_score) FROM grade").fetchall() == [
            (14 * 5, 14 * 7)
        ]
    assert list((tmp_path / "temp").iterdir()) == []


def test_two_graders_at_once_take_turns(course, tmp_path):
    slow_class(course, 6)
    runs = [start(course, tmp_path / "temp") for _ in range(2)]
    (first, first_log), (second, second_log) = (run.communicate() for run in runs)
    assert json.loads(first) == json.loads(second) == list(grade(course, "quiz").values())
    assert "Another pokergrade command" in first_log + second_log
    assert {row["score"] for row in json.loads(first)} == {7}
