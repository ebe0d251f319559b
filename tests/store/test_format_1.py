"""A course that the release of format 1 stored, opened by today's."""

import json
import re
import shutil
from dataclasses import replace
from functools import partial

import pytest

from autograder import Course
from autograder.files import read_tree
from autograder.intake.arrival import RECEIPT_FILE, read_receipt
from tests.lms.helpers import zipped
from tests.store.released import formats, released_python
from tests.support import (
    QUIZ_ANSWERS,
    by_student,
    code,
    feedback_page,
    grade,
    handout,
    make_course,
    mark_by_hand,
    pokergrade,
    quiz_cells,
    task,
)

pytestmark = pytest.mark.slow

RELEASED = "91cd5ce"
SETTINGS = 'review_if_uses = ["operator"]\n[assignments.quiz]\ndue = 2026-01-01\nlate_percent_per_day = 10\n'
CHANGES = {
    "1": {},  # marked, with a comment and a task
    "2": {"halve": "def halve(x):\n    return x // 2"},  # a test overruled
    "3": {},  # marked, and then resubmits another answer
    "4": {"double": "import operator\ndef double(x):\n    return operator.mul(x, 2)"},
    "5": {"total": "import not_installed\ntotal = not_installed.add(prices)"},
    "LATE_6": {},
    "7": {},  # late by a time that staff wrote
}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """Runs the released command."""
    run = partial(released_python(RELEASED, tmp_path_factory.mktemp("released")), "-m", "autograder")
    assert "resolve" not in run("--help")
    return run


def download(course, attachment, changes):
    files = {}
    for student, answers in changes.items():
        notebook = handout(course, "quiz", QUIZ_ANSWERS | answers)
        notebook["cells"].append(code("print('my', 'drawing')"))
        files[f"name_{student}_{attachment}_quiz.ipynb"] = json.dumps(notebook)
    path = course.parent / f"download{attachment}.zip"
    path.write_bytes(zipped(files | {"cut_8_1_quiz.ipynb": "{"}))
    return path


@pytest.fixture(scope="module")
def stored(released, tmp_path_factory):
    root = tmp_path_factory.mktemp("stored")
    course = make_course(root / "course", [*quiz_cells(), task("draw", 2, "Draw it.")], SETTINGS)
    (root / "roster.csv").write_text(
        "Student,ID,Quiz (5)\n" + "".join(f"Zoë No{n},{n},\n" for n in range(1, 10)), "utf-8"
    )
    released(
        "collect", "quiz", download(course, 10, CHANGES), "--roster", root / "roster.csv", "--course", course
    )
    (course / "submitted/7/quiz/timestamp.txt").write_text("2026-01-02 10:00:00 -0800")
    released("grade", "quiz", "--course", course)
    mark_by_hand(course, "quiz", "1", "why", 2.5, "Sound.")
    mark_by_hand(course, "quiz", "1", "draw", 1, "Neat.")
    mark_by_hand(course, "quiz", "2", "test_halve", 1)
    mark_by_hand(course, "quiz", "3", "why", 1, "First try.")
    released("collect", "quiz", download(course, 20, {"3": {"why": "A new idea."}}), "--course", course)
    rows = json.loads(released("grade", "quiz", "--course", course, "--json"))
    assert formats(course / "gradebook.db") == {1}
    assert [row["status"] for row in rows] == [
        *["graded"] * 2,
        *["review"] * 4,
        "graded",
        "unreadable",
        "missing",
    ]
    exports = {to: released("export", "quiz", "--to", to, "--course", course) for to in ("csv", "canvas")}
    # An empty cell would remove an excusal in Canvas, so a student without a score has no row.
    exports["canvas"] = exports["canvas"].removesuffix("Zoë No8,8,,\nZoë No9,9,,\n")
    return course, {row["student"]: row for row in rows}, exports


@pytest.fixture
def course(stored, tmp_path):
    return shutil.copytree(stored[0], tmp_path / "course")


def test_it_reads_the_same_before_any_regrade_and_stays_as_it_was(course, stored):
    before, hw = (course / "gradebook.db").read_bytes(), Course(course).assignment("quiz")
    assert {to: hw.export(to) for to in stored[2]} == stored[2]
    assert hw.feedback().behind == [] and "Zoë No4" in hw.report().read_text(encoding="utf-8")
    assert (course / "gradebook.db").read_bytes() == before

    assert all(
        text in feedback_page(course, "quiz", "1") for text in ("Sound.", "Neat.", "evens out", "my drawing")
    )
    for student in "456":
        assert not re.search("do the question|--force|timestamp.txt", feedback_page(course, "quiz", student))
    assert "is cut off" in feedback_page(course, "quiz", "8")


def test_a_regrade_backs_it_up_first_and_changes_no_result(course, stored):
    rows, hint = grade(course, "quiz"), stored[1]["5"]["questions"]["total"]["message"]
    assert "No module named 'not_installed'" in rows["5"]["questions"]["total"]["message"]
    rows["5"]["questions"]["total"]["message"] = hint  # the cell now goes on, so its hint has other words
    assert rows == stored[1]
    assert {to: Course(course).assignment("quiz").export(to) for to in stored[2]} == stored[2]
    [backup] = (course / "backups").glob("*before-format-3.db")
    assert (formats(backup), formats(course / "gradebook.db")) == ({1}, {3})


def submitted(course):
    """Collecting again adds to a receipt only the name that Canvas knows the file by."""
    files = read_tree(course / "submitted")
    receipts = {
        name: read_receipt((course / "submitted" / name).parent) for name in files if RECEIPT_FILE in name
    }
    return files | {name: replace(receipt, attachment="") for name, receipt in receipts.items()}


def test_its_attempts_and_marks_carry_on_through_later_downloads(course):
    hw, before = Course(course).assignment("quiz"), submitted(course)
    report = hw.collect(download(course, 10, CHANGES))
    assert (report.new, report.replaced, submitted(course)) == ([], [], before)

    hw.collect(
        download(course, 30, {"1": {"total": "total = 0"}, "2": CHANGES["2"] | {"why": "So."}, "3": {}})
    )
    standings = by_student(hw.grade())
    assert [(standings[s].status, standings[s].score) for s in "123"] == [
        ("graded", 8.5),
        ("graded", 6),
        ("graded", 8),
    ]
    assert standings["3"].questions[3].comment == "First try."
    assert len(list((course / "collected/quiz/earlier/3").iterdir())) == 2


def test_what_is_marked_and_resolved_before_the_first_regrade_stays_so(course):
    hw = Course(course).assignment("quiz")
    hw.mark("4", "double", 2)
    for student in "34568":
        hw.resolve(student, "Seen.")
    hw.feedback()
    assert "operator.mul" in feedback_page(course, "quiz", "4")
    standings = hw.grade()
    assert len(standings.graded) == 8 and not any(standing.needs_person for standing in standings)
    assert by_student(standings)["4"].score == 6


def test_every_released_command_still_takes_its_flags(released):
    names = re.findall(r"(?m)^  ([a-z]+)  ", released("--help").partition("Commands:")[2])
    assert len(names) == 12
    for name in names:
        flags = [
            set(re.findall(r"(?m)^  (--[\w-]+)", text))
            for text in (released(name, "--help"), pokergrade(name, "--help", expect=0).stdout)
        ]
        assert "--help" in flags[0] and flags[0] <= flags[1], name
