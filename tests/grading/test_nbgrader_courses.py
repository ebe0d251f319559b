"""Stock nbgrader as the judge: on our course, and on a course that was written for it."""

import json
import shutil

import pytest
from nbgrader.api import Gradebook

from autograder.authoring.bank import read_bank
from autograder.course import CourseFolder
from tests.course.units import ASSIGNMENTS
from tests.support import (
    KERNEL,
    answer,
    automatic_scores,
    checks,
    code,
    copy_course,
    feedback_page,
    grade,
    handout,
    make_course,
    mark_by_hand,
    nbgrader,
    plan_of,
    pokergrade,
    reference_answers,
    save_notebook,
    scores,
    submit,
    task,
)

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_stock_nbgrader_gives_our_assignments_the_same_scores(tmp_path, assignment):
    ours, theirs = copy_course(tmp_path / "ours", carry_forward=False), tmp_path / "theirs"
    reference = reference_answers(ours, assignment)
    bank = read_bank(CourseFolder.open(ours), plan_of(ours, assignment))
    wrong = {key: [a.source for a in answers if a.kind == "wrong"] for key, answers in bank.items()}
    students = {
        "reference": reference,
        "blank": {},
        "odd_wrong": reference | {key: sources[0] for key, sources in list(wrong.items())[::2]},
        "even_wrong": reference | {key: sources[0] for key, sources in list(wrong.items())[1::2]},
    }
    for student, answers in students.items():
        submit(ours, assignment, student, handout(ours, assignment, answers))
    pokergrade("release", assignment, "--course", ours, expect=0)
    shutil.copytree(ours, theirs)

    rows = grade(ours, assignment)
    nbgrader(theirs, "autograde", assignment)
    assert automatic_scores(ours, assignment) == automatic_scores(theirs, assignment)
    best = rows.pop("reference")
    assert {question["verdict"] for question in best["questions"].values()} <= {"passed", "manual"}
    assert rows.pop("blank")["score"] == 0
    assert all(0 < row["score"] < best["score"] for row in rows.values())


@pytest.fixture(scope="module")
def quickstart(tmp_path_factory):
    """The course that `nbgrader quickstart` makes, released and graded by stock nbgrader."""
    course = tmp_path_factory.mktemp("quickstart") / "course"
    nbgrader(course.parent, "quickstart", "course")
    nbgrader(course, "generate_assignment", "ps1")
    for number, planned in enumerate(plan_of(course, "ps1").notebooks):
        reference = {cell.grade_id: cell.source for cell in planned.cells if cell.role == "answer"}
        partly = {key: text for key, text in reference.items() if key == "squares"}
        partly["sum_of_squares"] = "def sum_of_squares(n):\n    return sum(i * i for i in range(n + 1))"
        for student, answers in (("reference", reference), ("blank", {}), ("partly", partly)):
            submit(course, "ps1", student, handout(course, "ps1", answers, number), f"{planned.name}.ipynb")
    nbgrader(course, "autograde", "ps1")
    return course


@pytest.fixture
def existing(quickstart, tmp_path):
    return shutil.copytree(quickstart, tmp_path / "course")


def test_an_existing_course_gets_the_same_handouts_and_scores(existing, quickstart):
    pokergrade("release", "--course", existing, expect=0)
    for path in (quickstart / "release/ps1").iterdir():
        ours, theirs = (existing / "release/ps1" / path.name).read_bytes(), path.read_bytes()
        if path.suffix == ".ipynb":
            ours, theirs = (json.loads(data) | {"nbformat_minor": None} for data in (ours, theirs))
        assert ours == theirs

    done = pokergrade("grade", "ps1", "--course", existing, "--json", expect=0)
    assert "same process" not in done.stderr
    assert automatic_scores(existing, "ps1") == automatic_scores(quickstart, "ps1")
    rows = {row["student"]: row for row in json.loads(done.stdout)}
    assert 0 == rows["blank"]["score"] < rows["partly"]["score"] < rows["reference"]["score"]
    assert rows["partly"]["questions"]["problem1/squares"]["verdict"] == "passed"
    assert "problem2, Part A" in feedback_page(existing, "ps1", "partly")


def test_a_gradebook_that_stock_nbgrader_filled_keeps_its_marks(existing):
    for student in ("reference", "partly"):
        mark_by_hand(existing, "ps1", student, "sum_of_squares_equation", 0.75, "Neat.", "problem1")
    with Gradebook(f"sqlite:///{existing}/gradebook.db") as book:
        total = book.find_submission("ps1", "reference").score
    assert f"graded,{total:g}," in pokergrade("export", "ps1", "--course", existing, expect=0).stdout
    pokergrade("feedback", "ps1", "--course", existing, expect=0)
    assert "Neat." in feedback_page(existing, "ps1", "reference")
    assert "HIDDEN" not in feedback_page(existing, "ps1", "reference")
    pokergrade("report", "ps1", "--course", existing, expect=0)

    changed = handout(existing, "ps1", {"sum_of_squares_equation": "Another formula."})
    submit(existing, "ps1", "partly", changed, "problem1.ipynb")
    rows = grade(existing, "ps1")
    assert (rows["reference"]["status"], rows["reference"]["score"]) == ("graded", total)
    assert "Neat." in feedback_page(existing, "ps1", "reference")
    assert rows["partly"]["status"] == "review" and "the mark 0.75" in rows["partly"]["notes"][0]


def test_check_says_that_its_tests_run_apart(existing):
    printed = pokergrade("check", "--course", existing, expect=0).stdout
    assert "4 of the 4 tests of ps1 run apart" in printed


def test_scores_by_returned_value_classes_and_files_between_notebooks(tmp_path):
    cells = [
        code("import helper"),
        answer("box", "class Box:\n    size = helper.SIZE"),
        checks("same_process", 1, "assert isinstance(Box(), Box) and Box.size == 3"),
        checks("partial", 2, "1.5"),
        checks("numpy_partial", 2, "import numpy as np\nnp.float64(0.5)"),
        checks("numpy_zero", 4, "import numpy as np\nnp.float64(0)"),
        checks("false", 8, "Box.size == 4"),
        checks("true", 16, "Box.size == 3"),
        checks("prints", 32, "import sys\nprint('hidden', 'case', file=sys.stderr)"),
        answer("saved", "open('saved.txt', 'w').write('7')"),
        task("essay", 5, "Write about boxes."),
    ]
    course = make_course(tmp_path, cells, settings=None)
    (course / "source/quiz/helper.py").write_text("SIZE = 3\n")
    save_notebook(
        course / "source/quiz/then.ipynb",
        [answer("n", "n = 1"), checks("read", 64, "assert open('saved.txt').read()")],
    )
    reference = reference_answers(course, "quiz")
    for student, answers in (("ada", reference), ("exits", reference | {"box": "import os\nos._exit(0)"})):
        for number, name in enumerate(("quiz", "then")):
            submit(course, "quiz", student, handout(course, "quiz", answers, number), f"{name}.ipynb")
    rows = grade(course, "quiz")
    assert scores(rows["ada"]) == {"quiz/box": 51, "quiz/saved": 0, "quiz/essay": None, "then/n": 64}
    assert scores(rows["exits"])["quiz/box"] == 34
    assert "hidden case" not in (course / "autograded/ada/quiz/quiz.ipynb").read_text()


def test_nbgraders_own_folders_and_late_policy_are_honoured(tmp_path):
    course = make_course(tmp_path, [answer("n", "n = 1"), checks("one", 2, "assert n == 1")], settings=None)
    (course / "nbgrader_config.py").write_text(
        "c.CourseDirectory.submitted_directory = 'in'\nc.CourseDirectory.db_url = 'sqlite:///marks.db'\n"
        "c.LateSubmissionPlugin.penalty_method = 'zero'\n"
    )
    for student, day in (("early", 1), ("late", 3)):
        save_notebook(course / "in" / student / "quiz/quiz.ipynb", handout(course, "quiz", {"n": "n = 1"}))
        (course / "in" / student / "quiz/timestamp.txt").write_text(f"2026-01-0{day} 12:00:00 UTC")
    nbgrader(course, "db", "assignment", "add", "quiz", "--duedate=2026-01-02 12:00:00 UTC")
    for _ in range(2):
        assert {name: row["score"] for name, row in grade(course, "quiz").items()} == {"early": 2, "late": 0}
    assert not (course / "gradebook.db").exists()


def test_another_kernel_is_refused(tmp_path):
    course = make_course(tmp_path, settings=None)
    submit(course, "quiz", "ada", handout(course, "quiz"))
    path = course / "source/quiz/quiz.ipynb"
    kernel = {"kernelspec": KERNEL["kernelspec"] | {"name": "ir", "language": "R"}}
    save_notebook(path, json.loads(path.read_text()) | {"metadata": kernel})
    assert "runs only Python" in pokergrade("grade", "quiz", "--course", course, expect=2).stderr
