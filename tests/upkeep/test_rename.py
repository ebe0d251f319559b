"""`rename`, before and after a renaming by hand."""

import json
import shutil
import tomllib

import pytest

from autograder import Course, UserError
from autograder.course import CourseFolder
from autograder.files import read_tree
from autograder.upkeep.settings_file import rename_assignment_settings
from tests.marking.editing import AS_MARKED, cells, edit, hand_in, marked_course, outcomes, rubric
from tests.support import by_student, feedback_page, make_course, pokergrade, records

pytestmark = pytest.mark.slow

SETTINGS = """\
[term]
never_drop = ["quiz"]

[assignments.quiz]  # the first quiz
due = 2027-02-01

[assignments.quiz.questions.double]
review_if_uses = ["operator"]
"""


@pytest.fixture
def course(tmp_path):
    course = marked_course(tmp_path)
    (course / "course.toml").write_text(SETTINGS)
    (course / "answers/quiz").mkdir(parents=True)
    (course / "answers/quiz/double.py").write_text("# %% wrong: a double\ndouble = abs\n")
    (course / "answers/quiz/why.md").write_text("# %% wrong: no\n# also loses: double: a double slip\nNo.\n")
    quiz = Course(course).assignment("quiz")
    quiz.grade(jobs=1)
    return course


def assignment(course, name="quiz"):
    return Course(course).assignment(name)


def by_hand(course, new="week1"):
    for folder in (course / "source", *course.glob("submitted/*")):
        (folder / "quiz").rename(folder / new)


def test_an_assignment_takes_all_that_is_stored_under_its_name_along(course, tmp_path):
    quiz = assignment(course)
    (tmp_path / "groups.csv").write_text("Student,Group\nada,Red\ndee,Red\n")
    quiz.collect(groups=tmp_path / "groups.csv")
    quiz.release(zip=True, single=True, force=True)
    quiz.adjust("ben", -1, "No figures.")
    quiz.excuse("cy", "Ill.")
    quiz.report()
    before, log = quiz.export(), quiz.log()

    pokergrade("rename", "quiz", "week1", "--course", course, expect=0)
    week = assignment(course, "week1")
    assert week.export() == before and week.log()[:-1] == log and rubric(week) == [("Law", 3), ("Rate", 1)]
    assert week.grade(jobs=1).graded == () and "week1" in feedback_page(course, "week1", "ada")
    assert {path.name for path in course.rglob("quiz*")} == {"quiz.ipynb"}
    assert (course / "course.toml").read_text() == SETTINGS.replace(".quiz", ".week1").replace(
        '"quiz', '"week1'
    )
    assert {path.name for path in week.release(force=True)} == {"week1", "week1.zip", "week1.ipynb"}


@pytest.mark.parametrize("new", ["quiz1", "week1"])
def test_after_a_renaming_by_hand_commands_refuse_until_rename_has_run(course, new):
    by_hand(course, new)
    (course / f"source/{new}/quiz.ipynb").rename(course / f"source/{new}/{new}.ipynb")
    for command in (["grade", new], ["export", new], ["collect", new, course / "answers"]):
        assert f"pokergrade rename quiz {new}" in pokergrade(*command, "--course", course, expect=2).stderr
    Course(course).rename("quiz", new)
    assert outcomes(assignment(course, new).standings()) == AS_MARKED
    assert outcomes(assignment(course, new).grade(jobs=1)) == AS_MARKED


def test_a_renamed_source_alone_is_noticed_and_another_assignment_is_not_held_up(course):
    (course / "course.toml").write_text("")
    (course / "source/quiz").rename(course / "source/week1")
    with pytest.raises(UserError, match="pokergrade rename quiz week1"):
        assignment(course, "week1").grade()
    shutil.rmtree(course / "source/week1")
    make_course(course, assignment="week2")
    hand_in(course, "ada", "So.", assignment="week2")
    assert assignment(course, "week2").grade(jobs=1)[0].status == "graded"
    assert any("results for quiz, which is gone" in text for text in Course(course).export().warnings)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("quiz", "../up", "cannot name an assignment"),
        ("quiz", "other", "There is an assignment other already"),
        ("quiz", "taken", "both .*ada.quiz and .*ada.taken exist"),
        ("..", "week1", "cannot name an assignment"),
        ("nosuch", "other", "Nothing is stored under the name"),
        ("quiz/why", "double", "has a cell double already"),
        ("quiz/why", "a b", "cannot be a cell's id"),
        ("quiz/how", "why", "has no cell 'how'"),
        ("quiz/quiz.ipynb", "../up.ipynb", "cannot name a notebook"),
    ],
)
def test_a_renaming_that_cannot_be_done_changes_nothing(course, old, new, cause):
    make_course(course, settings=SETTINGS, assignment="other")
    (course / "submitted/ada/taken").mkdir()
    before = read_tree(course, ["backups"])
    with pytest.raises(UserError, match=cause):
        Course(course).rename(old, new)
    assert read_tree(course, ["backups"]) == before


@pytest.mark.parametrize(
    "text",
    [
        "format = 1\n[assignments.{}]\nweight = 1 # 1\n",
        "[assignments]\n{}.weight = 1\n{}.questions.1.solution_is_public = true\n",
        "assignments = {{ {} = {{ lesson = '1' }} }}\n",
    ],
)
@pytest.mark.parametrize("written", ["1", '"1"', "'1'"])
def test_only_the_name_changes_in_the_settings_however_they_are_written(tmp_path, text, written):
    make_course(tmp_path, settings=text.format(written, written), assignment="1")
    rename_assignment_settings(CourseFolder.open(tmp_path), "1", "é")
    assert (tmp_path / "course.toml").read_text("utf-8") == text.format('"é"', '"é"')


def test_the_settings_keep_their_line_ends(tmp_path):
    make_course(tmp_path)
    (tmp_path / "course.toml").write_bytes(b"[assignments.quiz]\r\nweight = 1\r\n")
    rename_assignment_settings(CourseFolder.open(tmp_path), "quiz", "week1")
    assert (tmp_path / "course.toml").read_bytes() == b"[assignments.week1]\r\nweight = 1\r\n"


def test_a_cell_is_renamed_in_the_source_the_settings_the_bank_and_the_gradebook(course):
    hand_in(course, "cy", "So.", "import operator\ndef double(x):\n    return operator.mul(x, 2)")
    quiz = assignment(course)
    assert quiz.grade(jobs=1)[2].status == "review"
    quiz.resolve("cy")
    quiz.mark("cy", "double", None, "Borrowed.")
    for old, new in [("double", "twice"), ("test_double", "test_twice"), ("quiz/why", "reason")]:
        pokergrade("rename", f"quiz/{old}", new, "--course", course, expect=0)

    source = json.loads((course / "source/quiz/quiz.ipynb").read_text())["cells"]
    assert [cell["metadata"]["nbgrader"]["grade_id"] for cell in source] == ["twice", "test_twice", "reason"]
    assert list(tomllib.loads((course / "course.toml").read_text())["assignments"]["quiz"]["questions"]) == [
        "twice"
    ]
    assert (course / "answers/quiz/twice.py").exists()
    assert "also loses: twice: a double slip" in (course / "answers/quiz/reason.md").read_text()
    expected = AS_MARKED | {"cy": ("graded", 1, None)}
    assert outcomes(quiz.standings()) == expected and records(quiz.export())[0]["reason"] == "3"
    with quiz.marking().session() as session:
        group = session.questions["reason"].group_of("ada")
        assert (group.by, group.assessment.items[0].text, group.view.answer[0].source) == (
            "ana",
            "Law",
            "As ada sees it.",
        )
    standings = quiz.grade(jobs=1)
    assert outcomes(standings) == expected and standings[2].questions[0].comment == "Borrowed."


@pytest.mark.parametrize("then", ["nothing", "release", "grade"])
def test_a_cell_renamed_by_hand_gets_its_marks_back_at_its_new_points(course, then):
    quiz = assignment(course)
    edit(course, "why", grade_id="reason", points=2)
    if then != "nothing":
        getattr(quiz, then)(force=True)
    Course(course).rename("quiz/why", "reason")
    standings = quiz.grade(jobs=1)
    assert outcomes(standings) == AS_MARKED | {"ada": ("graded", 1, 1.5), "ben": ("graded", 0, 1)}
    assert rubric(quiz, "reason") == [("Law", 1.5), ("Rate", 0.5)] and "Law" in feedback_page(
        course, "quiz", "ada"
    )
    assert by_student(standings)["ben"].questions[1].comment == "Half."


def test_a_mark_given_under_the_new_name_is_not_overwritten(course):
    quiz = assignment(course)
    edit(course, "why", grade_id="reason")
    quiz.grade(jobs=1)
    quiz.mark("ben", "reason", 4)
    Course(course).rename("quiz/why", "reason")
    assert outcomes(quiz.standings()) == AS_MARKED | {"ben": ("graded", 0, 4)}


@pytest.mark.parametrize("is_by_hand", [False, True])
def test_a_notebook_is_renamed_with_all_its_marks(course, is_by_hand):
    quiz = assignment(course)
    if is_by_hand:
        (course / "source/quiz/quiz.ipynb").rename(course / "source/quiz/part1.ipynb")
        ben = quiz.grade(jobs=1)[1]
        assert ben.status == "review" and "rename quiz/quiz.ipynb part1.ipynb" in str(ben.notes[0])
    Course(course).rename("quiz/quiz.ipynb", "part1.ipynb")
    assert outcomes(quiz.standings()) == outcomes(quiz.grade(jobs=1)) == AS_MARKED
    assert json.loads((course / "source/quiz/part1.ipynb").read_text())["cells"] == cells()
