"""A remembered plan makes `grade` start sooner, and never changes a grade."""

import json
import site
import stat
import sys

import pytest

from autograder import Course
from autograder.authoring.check import open_trials
from autograder.course import CourseFolder
from autograder.course.cache import read_cached_plan, write_cached_plan
from autograder.course.source import read_source
from autograder.model import TestProfile
from tests.support import (
    Heard,
    answer,
    by_student,
    checks,
    code,
    given,
    hand_in,
    handout,
    make_course,
    plan_of,
    pokergrade,
    quiz_cells,
    save_notebook,
    submit,
)

HEADER = "c = get_config()\nc.IncludeHeaderFooter.header = 'header.ipynb'\n"


def recalled(root):
    course = CourseFolder.open(root)
    return read_cached_plan(course, "quiz", read_source(course, "quiz"))


@pytest.fixture
def remembered(tmp_path):
    root = make_course(tmp_path / "course")
    (root / "source/quiz/data.txt").write_text("1")
    (root / "nbgrader_config.py").write_text(HEADER)
    save_notebook(root / "header.ipynb", [given("welcome", "Hello.", "markdown")])
    course = CourseFolder.open(root)
    write_cached_plan(course, read_source(course, "quiz"), plan_of(root, "quiz"))
    return root


def test_after_a_release_grading_needs_no_nbgrader_and_gives_the_same(tmp_path):
    root = make_course(tmp_path / "course")
    hand_in(root, "ada")
    hand_in(root, "ben", halve="def halve(x):\n    return x // 2")
    Course(root).assignment("quiz").release()
    arguments, imports = ("grade", "quiz", "--course", root, "--json"), {"PYTHONPROFILEIMPORTTIME": "1"}
    quick, afresh = pokergrade(*arguments, env=imports), pokergrade(*arguments, "--force", env=imports)
    assert " nbgrader" not in quick.stderr and " nbgrader" in afresh.stderr  # each module's line is indented
    assert quick.stdout == afresh.stdout
    assert [row["score"] for row in json.loads(quick.stdout)] == [7, 5]


def test_the_plan_comes_back_with_all_that_its_trial_found(tmp_path):
    cells = [
        answer("box", "class Box:\n    size = 3"),
        checks("test_box", 1, "assert Box().size == 3"),
        checks("test_traced", 1, "import tracemalloc\nassert Box().size"),
    ]
    root = make_course(tmp_path / "course", cells)
    with open_trials(CourseFolder.open(root), "quiz") as trials:
        assert trials.plan.cells[1].profile != TestProfile() and trials.plan.cells[2].in_process_reason
        assert recalled(root) == trials.plan


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("source/quiz/quiz.ipynb", quiz_cells()[:-1]),
        ("source/quiz/quiz.ipynb", [cell | {"id": f"new-{n}"} for n, cell in enumerate(quiz_cells())]),
        ("source/quiz/data.txt", b"2"),
        ("header.ipynb", [given("welcome", "Hello.", "markdown") | {"id": "new"}]),
        ("course.toml", b"carry_forward = true"),
        ("nbgrader_config.py", f"{HEADER}c.OverwriteCells.add_missing_cells = True".encode()),
        (".pokergrade_cache/quiz.json", b'{"format": 1, "plan": {'),
        (".pokergrade_cache/quiz.json", b'{"format": 2}'),
        (".pokergrade_cache/quiz.json", b"[]"),
    ],
)
def test_any_change_ends_it(remembered, file, content):
    assert recalled(remembered)
    save_notebook(remembered / file, content)
    assert recalled(remembered) is None


def test_so_does_a_new_library(remembered, tmp_path, monkeypatch):
    (tmp_path / "libraries" / "shapes-1.0.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "libraries")
    assert recalled(remembered) is None


def test_but_not_a_librarys_own_copy_of_another(tmp_path, monkeypatch):
    (tmp_path / "libraries" / "_vendor" / "shapes-1.0.dist-info").mkdir(parents=True)
    monkeypatch.setattr(site, "getusersitepackages", lambda: tmp_path / "libraries")
    course = CourseFolder.open(root := make_course(tmp_path / "course"))
    write_cached_plan(course, read_source(course, "quiz"), plan_of(root, "quiz"))
    monkeypatch.syspath_prepend(tmp_path / "libraries" / "_vendor")
    assert recalled(root)


@pytest.mark.skipif(sys.platform == "win32", reason="has no such modes")
def test_it_is_kept_from_other_users_and_from_git(remembered):
    assert stat.S_IMODE((remembered / ".pokergrade_cache/quiz.json").stat().st_mode) == 0o600
    assert (remembered / ".pokergrade_cache/.gitignore").read_text() == "*\n"


def test_grading_goes_on_where_it_cannot_be_written(tmp_path):
    root = make_course(tmp_path / "course")
    hand_in(root, "ada")
    (root / ".pokergrade_cache").write_text("in the way")
    assert Course(root).assignment("quiz").grade(jobs=1)[0].score == 7


def test_a_test_that_something_outside_the_course_broke_is_found_before_it_costs_points(tmp_path):
    (key := tmp_path / "key.txt").write_text("42")
    cells = [code("import pathlib"), answer("x", "x = 42")]
    cells.append(checks("test_x", 1, f"assert x == int(pathlib.Path({str(key)!r}).read_text())"))
    root, heard = make_course(tmp_path / "course", cells), Heard()
    (quiz := Course(root, heard).assignment("quiz")).release()
    for student, text in {"ada": "", "ben": "x = 42", "cy": "x = 6 * 7"}.items():
        submit(root, "quiz", student, handout(root, "quiz", {"x": text}))
    key.write_text("41")

    assert recalled(root)
    standings = by_student(quiz.grade(jobs=1))
    assert [standing.status for standing in standings.values()] == ["graded", "review", "review"]
    assert "broken_test" in [note.code for note in standings["ben"].notes]
    assert any("the reference answer fails test_x" in message for message in heard.messages)
    assert heard.steps == [(done, 3) for done in range(4)]
