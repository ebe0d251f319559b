"""A course that the release of format 2 stored, opened by today's."""

import json
import shutil
from dataclasses import replace

import pytest

from autograder import Course
from autograder.api.marking import whole_rubric_version
from tests.lms.helpers import zipped
from tests.marking.editing import WRONG, cells, edit, give_items, hand_in, outcomes, rubric, scheme
from tests.store.released import formats, released_python
from tests.support import feedback_page, grade, handout, make_course

pytestmark = pytest.mark.slow

RELEASED = "e233630"
SETTINGS = 'review_if_uses = ["operator"]\n[assignments.quiz]\ndue = 2026-01-01\nlate_percent_per_day = 10\n'
BORROWED = "import operator\ndef double(x):\n    return operator.mul(x, 2)"
# 1 and 9 are a group, 2 is adjusted, 3 resolved, 4 and 5 resubmit, 6 and 7 are excused, and 7 is missing.
TERM = """\
import sys
from autograder import Course

def give(student, numbers, score=None):
    with quiz.marking().sitting() as sitting:
        piles = sitting.questions["why"]
        ids = [piles.rubric()[number].id for number in numbers]
        piles.save(student, piles.pile(student).version, ids, score, f"For {student}.", "ana")

folder = sys.argv[1]
quiz = Course(f"{folder}/course").assignment("quiz")
quiz.release(force=True)
quiz.collect(f"{folder}/1.zip", f"{folder}/roster.csv", f"{folder}/groups.csv", f"{folder}/times.csv")
quiz.grade(jobs=1)
with quiz.marking().sitting() as sitting:
    sitting.change_item("why", None, "Untidy", -0.5, "ana")
give("1", [0, 2])
give("2", [1], 1.5)
give("4", [0])
give("5", [0, 1])
quiz.mark("2", "test_double", 0.5, by="bo")
quiz.adjust("2", 1, "A bonus.", by="bo")
quiz.adjust("9", -1, "Did less.", by="bo")
quiz.resolve("3", "Allowed by email.", by="bo")
quiz.excuse("6", "Ill.", by="bo")
quiz.excuse("7", "Away.", by="bo")
quiz.collect(f"{folder}/2.zip")
quiz.grade(jobs=1)
quiz.resolve("5", "Seen.", by="bo")
quiz.collect(f"{folder}/3.zip")
quiz.grade(jobs=1)
"""
# Both the released code and today's run this.
SHOW = """\
import json, sys
from autograder import Course

quiz = Course(sys.argv[1]).assignment("quiz")
marking = quiz.marking()
with (getattr(marking, "session", None) or marking.sitting)() as session:
    rubric = str(session.questions["why"].rubric())
items = [[str(part.rubric) for one in row.questions for part in one.parts] for row in quiz.standings()]
exports = [quiz.export(), quiz.export("canvas"), Course(sys.argv[1]).export()]
log = [(one.when, one.by, one.kind, one.student, one.subject, one.change, one.why) for one in quiz.log()]
print(json.dumps([rubric, items, exports, str(log)]))
"""


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """The course, and what the released code makes of it."""
    python, root = (
        released_python(RELEASED, tmp_path_factory.mktemp("code")),
        tmp_path_factory.mktemp("stored"),
    )
    course = make_course(root / "course", cells(), SETTINGS)
    first = {str(n): {"double": BORROWED if n == 3 else WRONG, "why": f"As {n} says."} for n in range(1, 7)}
    second = {student: first[student] | {"why": "Another try."} for student in "45"}
    third = {"5": second["5"] | {"double": "double = lambda x: x + x"}}
    for number, answers in enumerate([first, second, third], 1):
        files = {
            f"x_{s}_{number}_quiz.ipynb": json.dumps(handout(course, "quiz", answers[s])) for s in answers
        }
        (root / f"{number}.zip").write_bytes(zipped(files))
    (root / "roster.csv").write_text(
        "Student,ID,Quiz (5)\n" + "".join(f"Zo No{n},{n},\n" for n in range(1, 10))
    )
    (root / "groups.csv").write_text("Student,Group\n1,Red\n9,Red\n")
    (root / "times.csv").write_text("Student,Time\n2,2026-01-02 10:00\n")
    python("-c", TERM, root)
    assert formats(course / "gradebook.db") == {2}
    rows = json.loads(python("-m", "autograder", "grade", "quiz", "--json", "--course", course))
    return course, {row["student"]: row for row in rows}, json.loads(python("-c", SHOW, course))


@pytest.fixture
def course(stored, tmp_path):
    return shutil.copytree(stored[0], tmp_path / "course")


def shown(course, capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", ["", str(course)])
    exec(SHOW, {})
    return json.loads(capsys.readouterr().out)


def test_it_opens_whole_and_a_regrade_backs_it_up_and_changes_nothing(course, stored, capsys, monkeypatch):
    _, rows, before = stored
    assert [(row["status"], row["score"]) for row in rows.values()] == [
        *[("graded", 2.5), ("graded", 2.5), ("graded", 1), ("review", 0), ("graded", 1)],
        *[("excused", None), ("excused", None), ("missing", None), ("graded", 1.5)],
    ]
    gradebook = (course / "gradebook.db").read_bytes()
    assert (
        shown(course, capsys, monkeypatch) == before and (course / "gradebook.db").read_bytes() == gradebook
    )

    assert grade(course, "quiz") == rows and shown(course, capsys, monkeypatch) == before
    assert all(text in feedback_page(course, "quiz", "9") for text in ("Untidy", "For 1.", "Did less."))
    [backup] = (course / "backups").glob("*before-format-3.db")
    assert (formats(backup), formats(course / "gradebook.db")) == ({2}, {3})


def test_its_rubric_stays_private_until_staff_say_otherwise(course):
    quiz = Course(course).assignment("quiz")
    quiz.grade(jobs=1)
    give_items(quiz, "3", [1])
    quiz.feedback()
    assert not any("Missed" in feedback_page(course, "quiz", student) for student in "123")

    with quiz.marking().session() as session:
        items = session.questions["why"].rubric()
        opened = [replace(item, is_private=False) for item in items]
        session.edit_rubric("why", whole_rubric_version(items), opened, "ana")
    quiz.feedback()
    assert "Missed: Rate" in feedback_page(course, "quiz", "1")


def test_its_marks_follow_an_edit_that_comes_with_the_upgrade(course):
    edit(course, "why", points=8)
    quiz = Course(course).assignment("quiz")
    hand_in(course, "4", "As 4 says.")
    now = outcomes(quiz.grade(jobs=1))
    assert [now[student] for student in "124"] == [("graded", 0, 5), ("graded", 0.5, 3), ("graded", 0, 6)]
    assert rubric(quiz) == [("Law", 6), ("Rate", 2), ("Untidy", -1)]


def test_a_mark_scheme_that_changed_with_the_points_is_noticed_though_it_was_not_recorded(course):
    edit(course, "why", scheme(3, 5), points=8)
    assert outcomes(Course(course).assignment("quiz").grade(jobs=1))["1"] == ("review", 0, 2.5)


def test_it_can_be_renamed_and_a_student_removed_before_any_regrade(course, stored):
    Course(course).rename("quiz/why", "reason")
    Course(course).remove("1", yes=True)
    scores = {one.student: one.score for one in Course(course).rename("quiz", "week1").grade(jobs=1)}
    assert scores == {student: row["score"] for student, row in stored[1].items() if student != "1"}
