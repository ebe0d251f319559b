"""Courses without a configuration, at odd paths, and with gradebooks that an older nbgrader made."""

import contextlib
import glob
import re
import sqlite3
import sys
from urllib.parse import unquote

import pytest
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from traitlets.config.loader import PyFileConfigLoader

from autograder import Course, UserError
from autograder.course import CourseFolder
from autograder.store.gradebook import Gradebook as OurGradebook
from tests.support import REPO, hand_in, make_course, nbgrader, plan_of, task

# On Windows no name has a `?`, and the link that hides a bracket from formgrader needs a privilege.
ODD = "Who wins? 100%20 #1 [a] {b} 'c'" if sys.platform != "win32" else "100%20 #1 {b} 'c'"


def test_a_bare_course_at_an_odd_path_keeps_everything_inside_it(tmp_path, monkeypatch):
    root = make_course(tmp_path / ODD, settings=None)
    (root / "nbgrader_config.py").unlink()
    hand_in(root, "a#b%20")
    hw = (course := Course(root)).assignment("quiz")
    assert hw.release(zip=True)[1].is_file() and hw.grade()[0].score == 7 and hw.gradescope().is_file()
    hw.mark("a#b%20", "why", 2)
    course.back_up()
    link = re.search(r'href="(\.\./[^"#?]*)"', hw.report().read_text())[1]
    assert (root / "reports" / unquote(link)).is_file() and list((root / "backups").glob("*.db"))

    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(root.with_name("runtime")))
    folder, options = course.formgrader_setup()
    given = dict(option.split("=", 1) for option in options)
    assert glob.glob(f"{given.get('--CourseDirectory.root', root)}/source/*"), "as formgrader lists them"
    monkeypatch.chdir(folder)
    with Gradebook(given["--CourseDirectory.db_url"]) as book:
        assert book.find_submission("quiz", "a#b%20").score == 9
    (root / "nbgrader_config.py").write_bytes((REPO / "nbgrader_config.py").read_bytes())
    config = PyFileConfigLoader("nbgrader_config.py", str(root)).load_config()
    with Gradebook(CourseDirectory(config=config).db_url) as book:
        assert book.find_student("a#b%20").score == 9
    assert {path.name for path in tmp_path.iterdir()} - {"runtime"} == {ODD}


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("sqlite:///{root}/marks.db", "marks.db"),
        ("sqlite:///marks.db?timeout=30", "marks.db"),
        ("sqlite+pysqlite:///our%20marks.db", "our marks.db"),
    ],
)
def test_only_the_url_that_staff_wrote_is_read_as_one(tmp_path, url, name):
    root = make_course(tmp_path / ODD)
    (root / "nbgrader_config.py").write_text(f"c.CourseDirectory.db_url = {url.format(root=root)!r}")
    assert CourseFolder.open(root).gradebook == root / name


def test_a_source_folder_without_notebooks_makes_no_course(tmp_path):
    (tmp_path / "source/docs").mkdir(parents=True)
    with pytest.raises(UserError, match="is not a course folder"):
        Course(tmp_path)


def test_an_old_gradebook_that_a_newer_nbgrader_has_opened_is_left_for_its_upgrade(tmp_path):
    path = make_course(tmp_path) / "gradebook.db"
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE grade_cell (id VARCHAR(32) PRIMARY KEY, name VARCHAR(128))")
    Gradebook(f"sqlite:///{path}").close()
    hand_in(tmp_path, "ada")
    before, course = path.read_bytes(), Course(tmp_path)
    for use in (course.assignment("quiz").grade, course.assignment("quiz").export, course.back_up):
        with pytest.raises(UserError, match="run `nbgrader db upgrade`"):
            use()
    assert path.read_bytes() == before


@pytest.mark.slow
def test_a_table_that_nbgraders_upgrade_leaves_out_is_made(tmp_path):
    path = make_course(tmp_path) / "gradebook.db"
    nbgrader(tmp_path, "db", "student", "list")
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute("DROP TABLE task_cells")
    plan = plan_of(make_course(tmp_path, [task("draw", 2, "Draw it.")]), "quiz")
    with OurGradebook(CourseFolder.open(tmp_path), "quiz", print) as book:
        book.sync(plan)
        assert book.run("SELECT max_score FROM task_cells") == [(2,)]
