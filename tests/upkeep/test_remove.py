"""`remove`, and a student who was removed with nbgrader's command."""

import contextlib
import json
import shutil
import sqlite3
import subprocess

import pytest

from autograder import Course, UserError
from autograder.files import read_tree
from tests.lms.helpers import zipped
from tests.marking.editing import AS_MARKED, WRONG, cells, hand_in, marked_course, outcomes
from tests.support import command, handout, make_course, nbgrader, pokergrade, records


@pytest.fixture
def course(tmp_path):
    return marked_course(tmp_path)


def traces(course, text):
    """The files and gradebook rows outside backups/ that hold this text, in their names or contents."""
    files = read_tree(course, ["backups", "gradebook.db"])
    with contextlib.closing(sqlite3.connect(course / "gradebook.db")) as database:
        rows = [line[:60] for line in database.iterdump() if f"'{text}'" in line or f'"{text}"' in line]
    return rows + [name for name, data in files.items() if text in name or f'"{text}"'.encode() in data]


def give_list(course, name, text, kind):
    (path := course.parent / f"{kind}.csv").write_text(text)
    Course(course).assignment(name).collect(**{kind: path})


def test_it_asks_backs_up_and_leaves_nothing_that_could_come_back(course):
    quiz = Course(course).assignment("quiz")
    give_list(course, "quiz", "ID,Name\nada,Ada Quill\nben,Ben Okafor\ncy,Cy Lee\n", "roster")
    quiz.adjust("ben", -0.5, "No figures.")
    quiz.report()
    before = read_tree(course)
    asked = subprocess.run(
        command("remove", "ben", "--course", course), input="n\n", capture_output=True, text=True
    )
    assert "Removing Ben Okafor" in asked.stdout and asked.returncode == 1 and read_tree(course) == before

    pokergrade("remove", "ben", "--yes", "--course", course, expect=0)
    assert traces(course, "ben") == []
    assert outcomes(quiz.grade(jobs=1)) == {student: AS_MARKED[student] for student in ("ada", "cy")}
    [backup] = (course / "backups").glob("removed-*")
    assert (backup / "quiz/submitted/quiz.ipynb").read_bytes() == before["submitted/ben/quiz/quiz.ipynb"]
    with contextlib.closing(sqlite3.connect(backup / "gradebook.db")) as database:
        assert database.execute("SELECT student FROM pokergrade_ruling").fetchall() == [("ben",)]

    hand_in(course, "ben", "As ben sees it.", "double = lambda x: x + x")
    assert quiz.grade("ben", jobs=1)[0].score == 1


@pytest.mark.slow
def test_nothing_comes_back_for_a_student_whom_nbgrader_removed(course):
    make_course(course, cells(), assignment="week2")
    quiz, week = (Course(course).assignment(name) for name in ("quiz", "week2"))
    quiz.adjust("ben", -0.5, "No figures.")
    week.excuse("ben", "Ill.")
    for step in ("submitted", "autograded", "feedback"):
        shutil.rmtree(course / step / "ben")
    nbgrader(course, "db", "student", "remove", "ben", "--force")
    for one in (week, quiz):
        hand_in(course, "ben", "As ben sees it.", "double = lambda x: x + x", one.name)
        assert [(ben.status, ben.score) for ben in one.grade("ben", jobs=1)] == [("graded", 1)]


def test_a_student_is_found_under_each_id_that_an_lms_gave_them(tmp_path):
    course = tmp_path / "course"
    for name, ids in {"quiz": (71, 72), "week2": (72, 95)}.items():
        make_course(course, cells(), assignment=name)
        notebook = json.dumps(handout(course, name, {"double": WRONG}))
        people = list(zip(ids, ("Eve Marsh", "Fay Lund"), strict=True))
        download, sheet = tmp_path / f"{name}.zip", tmp_path / f"{name}.csv"
        download.write_bytes(
            zipped({f"{who}_{n}_assignsubmission_file/{name}.ipynb": notebook for n, who in people})
        )
        rows = "".join(f"Participant {n},{who},{who[:3].lower()}@example.edu,\n" for n, who in people)
        sheet.write_text(f"Identifier,Full name,Email address,Grade\n{rows}")
        Course(course).assignment(name).collect(download, sheet)
        Course(course).assignment(name).grade(jobs=1)

    with pytest.raises(UserError, match="72 could be two students"):
        Course(course).remove("72", yes=True)
    with pytest.raises(UserError, match="No assignment has a student"):
        Course(course).remove("../source", yes=True)
    assert Course(course).remove("Eve@example.edu", yes=True).ids == {"quiz": "71", "week2": "72"}
    assert [(row["name"], row["quiz"], row["week2"]) for row in records(Course(course).export())] == [
        ("Fay Lund", "0", "0")
    ]


def test_a_group_keeps_the_work_that_the_removed_member_handed_in(course):
    quiz = Course(course).assignment("quiz")
    give_list(course, "quiz", "Student,Group\nada,Red\ndee,Red\n", "groups")
    (course / "course.toml").write_text("[assignments.quiz]\ndue = 2027-02-01\nextensions.ada = 2027-02-03\n")
    with pytest.raises(UserError, match="holds for the group Red. First give it to dee"):
        Course(course).remove("ada", yes=True)

    (course / "course.toml").write_text("")
    assert Course(course).remove("ada", yes=True).heirs == {"quiz": "dee"}
    expected = {"ben": AS_MARKED["ben"], "cy": AS_MARKED["cy"], "dee": AS_MARKED["ada"]}
    assert outcomes(quiz.standings()) == outcomes(quiz.grade(jobs=1)) == expected
    assert traces(course, "ada") == [] and [entry.by for entry in quiz.log("dee")] == ["ana", "ana"]


def test_a_placeholder_on_the_roster_does_not_make_two_students_one(course):
    quiz = Course(course).assignment("quiz")
    give_list(course, "quiz", "Username,Student ID\nada,N/A\nben,N/A\ncy,5\ndee,N/A\n", "roster")
    quiz.adjust("ben", -0.5, "No figures.")
    quiz.excuse("dee", "Ill.")
    Course(course).remove("ada", yes=True)
    give_list(course, "quiz", "Username,Student ID\nben,N/A\ncy,5\n", "roster")
    ben = quiz.standings()[0]
    assert (ben.student, ben.status, ben.score) == ("ben", "graded", 1.5)
