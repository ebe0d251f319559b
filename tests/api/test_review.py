"""Notes and their audiences, marks given through the API, and reviews that close."""

import json
import shutil
import subprocess
import time
from datetime import UTC, datetime

import pytest
from nbgrader.api import Gradebook

from autograder import Course, UserError
from tests.support import (
    QUIZ_ANSWERS,
    Heard,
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
    save_notebook,
    submit,
)

pytestmark = pytest.mark.slow

SETTINGS = 'review_if_uses = ["operator"]\n[assignments.quiz]\ndue = 2026-01-01\n'
HELPER = "import operator\ndef times(a, b):\n    return operator.mul(a, b)"


def borrow(course, helper=HELPER, **changes):
    notebook = handout(
        course, "quiz", QUIZ_ANSWERS | {"double": "def double(x):\n    return times(x, 2)"} | changes
    )
    submit(course, "quiz", "borrower", insert_after(notebook, "setup", helper))


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("review"), settings=SETTINGS)
    borrow(course)
    hand_in(course, "ada", halve="def halve(x):\n    return x // 2")
    hand_in(course, "late").with_name(".pokergrade.json").write_text('{"format": 1, "marked_late": true}')
    hand_in(course, "timeless").with_name("timestamp.txt").write_text("last Tuesday")
    hand_in(course, "lacking", total="import not_installed\ntotal = not_installed.add(prices)")
    hand_in(course, "pretender", halve="def halve(x):\n    raise ValueError(\"No module named 'scipy'\")")
    submit(course, "quiz", "pdf", b"%PDF-1.7")
    Course(course).assignment("quiz").grade()
    return course


@pytest.fixture
def course(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "course")


@pytest.fixture
def hw(course):
    return Course(course).assignment("quiz")


def standing(hw, student):
    return by_student(hw.standings())[student]


@pytest.mark.parametrize(
    ("student", "code", "for_student", "for_staff"),
    [
        ("borrower", "borrowed", None, "may do the question's work"),
        ("late", "late_untimed", "marked this submission late", "timestamp.txt"),
        ("timeless", "time_unreadable", None, "timestamp.txt"),
        ("lacking", "missing_module", "could not be imported", "--force"),
    ],
)
def test_a_student_reads_only_what_is_meant_for_them(graded, student, code, for_student, for_staff):
    found = standing(Course(graded).assignment("quiz"), student)
    [note], page = found.notes, feedback_page(graded, "quiz", student).replace("&#39;", "'")
    assert (found.status, note.code, note.audience) == ("review", code, "student" if for_student else "staff")
    assert for_staff in str(note) and for_staff not in page
    assert for_student in page if for_student else "staff" not in page.lower()


def test_an_error_that_only_reads_like_a_missing_library_is_no_review(graded):
    assert standing(Course(graded).assignment("quiz"), "pretender").notes == ()


def test_a_review_ends_everywhere_once_it_is_resolved(course, hw):
    hw.mark("borrower", "double", 2, comment="Write it yourself.")
    assert standing(hw, "borrower").status == "review"
    for student in ("borrower", "late", "timeless", "lacking"):
        done = pokergrade("resolve", "quiz", student, "--note", "Seen <b>.", "--course", course, expect=0)
        assert done.stdout.startswith("Resolved: ")
    pokergrade("grade", "quiz", "--course", course, expect=1)
    hw.resolve("pdf", "Sent no notebook.")
    pokergrade("grade", "quiz", "--course", course, "--force", expect=0)

    rows = grade(course, "quiz")
    assert (rows["borrower"]["status"], rows["borrower"]["score"]) == ("graded", 6)
    assert (rows["pdf"]["status"], rows["pdf"]["score"]) == ("unreadable", None)
    assert "uses operator" in rows["borrower"]["notes"][0] and "Seen <b>." in rows["borrower"]["notes"][0]
    assert not [warning for warning in hw.export().warnings if "review" in warning]
    report = hw.report().read_text(encoding="utf-8")
    assert "<p>Nobody.</p>" in report and "Seen &lt;b&gt;." in report
    page = feedback_page(course, "quiz", "late")
    assert "Seen" not in page and "will look" not in page
    assert "no open note" in pokergrade("resolve", "quiz", "late", "--course", course, expect=0).stdout


def test_a_note_opens_again_only_when_its_own_work_changes(course, hw):
    def status():
        return hw.grade("borrower")[0].status

    assert [(note.code, note.is_open) for note in hw.resolve("borrower")] == [("borrowed", False)]
    borrow(course, halve="def halve(x):\n    return x / 2", why="Another thought.")
    with pytest.raises(UserError, match="have changed"):
        hw.resolve("borrower")
    make_course(course, [*quiz_cells(), checks("test_more", 1, "assert halve(0) == 0")], SETTINGS)
    assert status() == "graded"
    borrow(course, helper=HELPER.replace("mul(a, b)", "add(a, a)"))
    assert status() == "review"


def test_a_resolution_closes_no_later_note_and_outlasts_a_new_time(course, hw):
    hw.resolve("lacking")
    time_file = course / "submitted/lacking/quiz/timestamp.txt"
    time_file.write_text("soon")
    assert [(note.code, note.is_open) for note in hw.grade("lacking")[0].notes] == [
        ("time_unreadable", True),
        ("missing_module", False),
    ]
    time_file.write_text("2025-12-31 10:00")
    assert hw.grade("lacking")[0].status == "graded"


def test_a_questions_total_is_set_exactly_and_stays(course, hw):
    mark_by_hand(course, "quiz", "ada", "test_double_example", 0)
    for total, parts in [(1.5, [0, 1.5]), (3, [1, 2]), (0.25, [0.25, 0]), (None, [1, 2]), (2.5, [1, 1.5])]:
        hw.mark("ada", "double", total)
        assert [part.score for part in standing(hw, "ada").questions[0].parts] == parts
    hw.mark("ada", "halve", 0, comment="Rounds.")
    hw.mark("ada", "test_halve", 1, comment="Close, though.")
    hw.mark("ada", "why", 2.5, comment="Good.")
    [ada] = hw.grade("ada", force=True)
    assert [(q.score, q.comment) for q in ada.questions] == [
        (2.5, ""),
        (2, ""),
        (1, "Rounds.\nClose, though."),
        (2.5, "Good."),
    ]
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        stored = book.find_submission("quiz", "ada")
        assert (stored.score, stored.needs_manual_grade) == (8, False)


def test_each_act_is_logged_with_who_when_and_why(hw):
    began = datetime.now(UTC)
    hw.mark("ada", "why", 1, comment="Thin.", by="ana")
    hw.resolve("late", note="Allowed by email.", by="ben")
    hw.mark("ada", "why", 2, comment="Fair.")
    first, second, third = hw.log()
    assert (first.by, first.subject, first.why) == ("ana", "why", "Thin.")
    assert (second.by, second.kind, second.student, second.why) == (
        "ben",
        "resolve",
        "late",
        "Allowed by email.",
    )
    assert third.by and third.change == "from 1 to 2; the comment was 'Thin.'"
    assert began <= first.when <= third.when <= datetime.now(UTC)
    assert hw.log("late") == [second]


@pytest.mark.parametrize(
    ("student", "target", "score", "cause"),
    [
        *(("ada", "why", bad, "from 0 to 3") for bad in (3.5, -1, float("nan"), "2", True)),
        ("ada", "test_halve", 3, "from 0 to 2"),
        ("ada", "Why", 1, "Choose from: double, total, halve, why"),
        ("nobody", "why", 1, "no student 'nobody'"),
        ("pdf", "why", 1, "nothing to mark"),
        ("new", "why", 1, "not been graded yet"),
    ],
)
def test_a_bad_mark_is_refused_and_changes_nothing(course, hw, student, target, score, cause):
    hand_in(course, "new")
    before = hw.standings()
    with pytest.raises(UserError, match=cause):
        hw.mark(student, target, score, comment="Lost?")
    assert (hw.standings(), hw.log()) == (before, [])


def test_a_mark_for_a_test_that_has_left_the_gradebook_is_refused(course, hw):
    make_course(course, [cell for cell in quiz_cells() if cell["id"] != "test_double_example"], SETTINGS)
    hw.release()
    with pytest.raises(UserError, match="tests of double have changed"):
        hw.mark("ada", "double", 3)


def test_ids_in_several_notebooks_and_a_test_without_an_answer_cell(tmp_path):
    course, heard = (
        make_course(tmp_path, [answer("n", "n = 1"), checks("test_n", 1, "assert n == 1")], None),
        Heard(),
    )
    save_notebook(
        course / "source/quiz/then.ipynb", [checks("alone", 2, "assert False"), answer("n", "n = 1")]
    )
    for number, name in enumerate(("quiz", "then")):
        submit(course, "quiz", "ada", handout(course, "quiz", {}, number), f"{name}.ipynb")
    hw = Course(course, heard).assignment("quiz")
    hw.grade()
    with pytest.raises(UserError, match="Choose from: quiz/n, then/n"):
        hw.mark("ada", "n", 1)
    hw.mark("ada", "quiz/n", 0.5)
    hw.mark("ada", "alone", 2, comment="Our fault.")
    assert hw.standings()[0].score == 2.5
    assert "only the log has it" in heard.messages[-1] and hw.log()[-1].why == "Our fault."


def test_marking_and_resolving_go_on_while_a_long_run_grades(course, hw):
    for number in range(8):
        hand_in(course, f"a{number}", total="import time\ntime.sleep(0.5)\ntotal = 465")
    arguments = command("grade", "quiz", "--course", course, "--json", "--force", "--jobs", "1")
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        while not (course / "feedback/a0/quiz/quiz.html").exists():
            assert run.poll() is None
            time.sleep(0.02)
        for student in ("a0", "borrower"):  # one that the run has saved, and one that it has yet to
            hw.mark(student, "why", 3, comment="Good.")
        hw.resolve("borrower")
        assert not (course / "feedback/a7").exists(), "they waited for the run"
        rows = {row["student"]: row for row in json.loads(run.communicate()[0])}
    for student in ("a0", "borrower"):
        assert (rows[student]["status"], rows[student]["score"]) == ("graded", 10)
        assert "Good." in feedback_page(course, "quiz", student)


def test_pages_are_made_from_the_store_alone(course, hw):
    before = feedback_page(course, "quiz", "borrower")
    shutil.rmtree(course / "autograded")
    hw.feedback()
    assert feedback_page(course, "quiz", "borrower") == before
    assert '<span class="keyword">return</span> operator.mul(a, b)' in before
