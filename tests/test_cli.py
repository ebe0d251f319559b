"""Wrong use, broken courses and what the terminal shows."""

import subprocess
import sys

import pytest

from autograder import Course
from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import read_tree
from tests.course.units import ASSIGNMENTS
from tests.support import grade, hand_in, make_course, pokergrade, quiz_cells, submit

HEAVY = {
    "nbgrader",
    "nbformat",
    "numpy",
    "pandas",
    "IPython",
    "matplotlib",
    "sqlalchemy",
    "jinja2",
    "distributed",
}


def imported_by(*arguments):
    run = [sys.executable, "-X", "importtime", "-m", "autograder", *map(str, arguments)]
    lines = subprocess.run(run, capture_output=True, text=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}


def test_help_imports_nothing_heavy():
    modules = imported_by("--help")
    assert "typer" in modules and not modules & HEAVY


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["grade", "quizz"], "Choose from: quiz"),
        (["release", "../quiz"], "no assignment '../quiz'"),
        (["grade", "quiz", "--student", "nobody"], "no student 'nobody'"),
        (["grade", "quiz", "--timeout", "0"], "--timeout must be"),
        (["grade", "quiz", "--course", ".."], "is not a course folder"),
        (["grade", "quiz", "--course", "source/quiz"], "Did you mean --course"),
        (["grade", "quiz", "--course", "nowhere"], "no folder nowhere"),
        (["report", "quiz"], "Nothing is graded yet"),
        (["feedback", "quiz"], "Nothing is graded yet"),
        (["init", "course.toml"], "is a file"),
    ],
)
def test_wrong_use_names_the_cause(tmp_path, arguments, cause):
    assert cause in pokergrade(*arguments, cwd=make_course(tmp_path), expect=2).stderr


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("source/quiz/quiz.ipynb", '{"cells": [', "quiz.ipynb cannot be read"),
        ("source/quiz/quiz.ipynb", "[]", "quiz.ipynb is not a version 4 notebook"),
        ("nbgrader_config.py", "import nothing_of_this_name", "nbgrader_config.py cannot be run"),
        ("gradebook.db", "not a database" * 99, "gradebook.db cannot be used"),
    ],
)
def test_a_broken_course_names_the_file(tmp_path, name, content, cause):
    (make_course(tmp_path) / name).write_text(content)
    assert cause in pokergrade("grade", "quiz", cwd=tmp_path, expect=2).stderr


def test_a_source_that_nbgrader_rejects_names_the_fault(tmp_path):
    cells = quiz_cells()
    cells[3]["metadata"]["nbgrader"]["grade_id"] = "double"
    assert "Duplicate grade id" in pokergrade("release", cwd=make_course(tmp_path, cells), expect=2).stderr


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("timezone = 'Mars/Olympus'", "no time zone"),
        ("[limits]\nsecs = 3", "`limits.secs` is not a setting"),
        ("[limits]\nseconds = -3", "seconds must be a number above 0"),
        ("[assignments.quiz]\ndue = 'soon'", "`assignments.quiz.due`"),
        ("[assignments.Quiz]\ndue = 2027-01-01", r"Rename it to \[assignments.quiz\]"),
        ("[assignments.quiz]\ndue = 2027-01-01 23:59", "with the seconds"),
        ("[assignments.quiz]\ndue_date = 2027-01-01", "Its table may hold: .* due,"),
        ("hand_out = 'tools'", "must be a list"),
        ("format = 2", "Upgrade"),
        ("format = ", "not valid TOML"),
    ],
)
def test_bad_settings_are_named(tmp_path, settings, cause):
    with pytest.raises(UserError, match=cause):
        Course(make_course(tmp_path, settings=settings)).assignment("quiz")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_settings_are_read_however_they_were_saved(tmp_path, encoding):
    (make_course(tmp_path) / "course.toml").write_bytes(
        "# Zürich\r\ntimezone =\xa0'Europe/Zurich'\r\n".encode(encoding)
    )
    assert CourseFolder.open(tmp_path).settings.timezone == "Europe/Zurich"


def test_init_overwrites_nothing_and_demo_keeps_out_of_a_real_class(tmp_path):
    pokergrade("init", tmp_path, expect=0)
    (tmp_path / "course.toml").write_text("format = 1\n")
    submit(tmp_path, "whowin", "ada", b"{}")
    before = read_tree(tmp_path)
    assert "Kept your own course.toml" in pokergrade("init", tmp_path, expect=0).stderr
    assert "holds students' work" in pokergrade("demo", tmp_path, expect=2).stderr
    assert read_tree(tmp_path) == before
    assert CourseFolder.open(tmp_path).assignments() == sorted(ASSIGNMENTS)


@pytest.mark.skipif(sys.platform == "win32", reason="such file names cannot exist")
def test_students_text_stays_text_and_an_unreadable_file_stops_nobody(tmp_path):
    course, odd = make_course(tmp_path / "a [b] c"), "[bold]<i>\x1b[2J"
    raises = "def double(x):\n    raise ValueError('<script>\\x1b[31m\\ud800')"
    hand_in(course, "ada", double=raises)
    submit(course, "quiz", odd, b"", "\x1b]0;title\x07.ipynb")
    if sys.platform == "linux":
        hand_in(course, "Latin\udce9")
    printed = pokergrade("grade", "quiz", "--course", course, expect=1).stdout
    assert sys.platform != "linux" or "not valid UTF-8" in printed
    assert "[bold]<i>\\x1b[2J" in printed and "\x1b" not in printed

    assert not imported_by("grade", "quiz", "--course", course) & HEAVY, "a rerun must stay light"
    rows = grade(course, "quiz")
    assert [(rows[name]["status"], rows[name]["score"]) for name in ("ada", odd)] == [
        ("graded", 4),
        ("unreadable", None),
    ]
    pokergrade("report", "quiz", "--course", course, expect=0)
    for command in ("export", "feedback"):
        pokergrade(command, "quiz", "--course", course, expect=0)
    report = (course / "reports/quiz.html").read_text()
    assert "&lt;script&gt;" in report and "<script>" not in report and "<i>" not in report
