"""Marks given by hand outlast a lost, locked, full or damaged gradebook, and a folder that cannot be read."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys

import pytest

from autograder import Course, UserError
from autograder.course import CourseFolder
from autograder.files import read_tree
from autograder.store.database import Database
from tests.support import (
    Heard,
    command,
    feedback_page,
    hand_in,
    make_course,
    mark_by_hand,
    nbgrader,
    pokergrade,
)

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("marked"))
    hand_in(course, "ada")
    hw = Course(course).assignment("quiz")
    hw.grade()
    mark_by_hand(course, "quiz", "ada", "why", 2, "Nearly.")
    hw.feedback()
    return course


@pytest.fixture
def course(marked, tmp_path):
    return shutil.copytree(marked, tmp_path / "course")


def backups(course):
    return sorted((course / "backups").iterdir())


def score(course):
    return Course(course).assignment("quiz").grade()[0].score


def sql(course, script):
    with contextlib.closing(sqlite3.connect(course / "gradebook.db")) as database:
        database.executescript(script)


@pytest.mark.parametrize("left", ["feedback", "autograded"])
@pytest.mark.parametrize("loss", ["deleted", "emptied"])
def test_a_lost_gradebook_stops_every_command_until_its_backup_is_in_place(course, left, loss):
    shutil.rmtree(course / ({"feedback", "autograded"} - {left}).pop())
    (course / "gradebook.db").unlink()
    if loss == "emptied":
        (course / "gradebook.db").touch()
    Course(course).new("week2")
    Course(course).assignment("week2").check()  # so that its trial is cached already
    before, [backup], hw = read_tree(course), backups(course), Course(course).assignment("quiz")
    calls = (lambda: hw.grade(force=True), hw.feedback, hw.export, hw.report, Course(course).back_up)
    for call in (*calls, Course(course).assignment("week2").release):
        with pytest.raises(UserError, match=f"gradebook.db is gone.*{left}.*{backup.name}"):
            call()
    assert read_tree(course) == before
    shutil.copy(backup, course / "gradebook.db")
    assert score(course) == 9 and "Nearly." in feedback_page(course, "quiz", "ada")


def test_an_empty_gradebook_that_nbgrader_made_hides_no_loss_and_one_can_start_again(course):
    (course / "gradebook.db").unlink()
    nbgrader(course, "db", "student", "add", "ada")
    assert "has lost its results for quiz" in pokergrade("grade", "quiz", "--course", course, expect=2).stderr
    for step in ("feedback", "autograded"):
        (course / step).rename(course / f"old-{step}")
    assert score(course) == 7


def test_only_new_work_by_hand_makes_a_backup_and_a_few_days_are_kept(course):
    hw, [first] = Course(course).assignment("quiz"), backups(course)
    hw.grade(force=True)
    hw.export()
    assert backups(course) == [first]

    old = [f"gradebook-2020-01-0{day}-{hour}0000-0.db" for day in range(1, 8) for hour in (10, 11)]
    for name in (*old, "gradebook-2019-01-01-100000-before-format-2.db", "mine.db"):
        shutil.copy(first, course / "backups" / name)
    for mark in (0, 0.5, 1, 1.5, 3):
        mark_by_hand(course, "quiz", "ada", "why", mark)
        hw.export()
    migration, *days, _, _, _, mine = (path.name for path in backups(course))
    assert ("before" in migration, days, mine) == (True, old[7::2], "mine.db")
    shutil.copy(max(backups(course), key=lambda path: path.stat().st_mtime_ns), course / "gradebook.db")
    assert score(course) == 10


def test_marking_makes_a_backup_now_and_then(course):
    hw, [first] = Course(course).assignment("quiz"), backups(course)
    hw.mark("ada", "why", 1)
    assert backups(course) == [first]
    os.utime(first, (0, first.stat().st_mtime - 601))
    hw.mark("ada", "why", 3)
    assert len(backups(course)) == 2


def test_a_backup_that_fails_is_a_warning_but_stops_a_migration(course):
    shutil.rmtree(course / "backups")
    (course / "backups").touch()
    hw = Course(course, heard := Heard()).assignment("quiz")
    assert hw.grade(force=True)[0].score == 9 and "No backup could be written" in heard.messages[0]
    sql(course, "DROP TABLE pokergrade_log")
    before = (course / "gradebook.db").read_bytes()
    with pytest.raises(UserError, match="No backup could be written"):
        hw.mark("ada", "why", 1)
    assert (course / "gradebook.db").read_bytes() == before


def test_a_full_disk_loses_nothing_and_the_advice_is_to_make_room(course):
    with Database(CourseFolder.open(course), print) as database:
        database.run("PRAGMA max_page_count = 1")  # it cannot grow
        with pytest.raises(UserError, match="full. Nothing in it is lost.*has room"), database.transaction():
            database.run("DELETE FROM grade")
            database.insert("course", id="x" * 10**6)
    assert score(course) == 9


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ("ALTER TABLE grade DROP COLUMN extra_credit", "run `nbgrader db upgrade`"),
        ("UPDATE pokergrade_record SET data = '{'", "row for ada is damaged. See .*backups"),
        ("UPDATE pokergrade_record SET format = 99", "has format 99.*Upgrade"),
    ],
)
def test_a_gradebook_that_cannot_be_used_gets_advice_that_keeps_it(course, change, advice):
    sql(course, change)
    with pytest.raises(UserError, match=advice) as raised:
        score(course)
    assert "move" not in str(raised.value)


@pytest.mark.parametrize("arguments", [["export"], ["report"], ["feedback"], ["resolve", "ada"]], ids=str)
def test_every_command_that_waits_for_the_gradebook_says_so(course, arguments):
    with contextlib.closing(sqlite3.connect(course / "gradebook.db")) as database:
        database.execute("BEGIN EXCLUSIVE")
        line = command(arguments[0], "quiz", *arguments[1:], "--course", course)
        run = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        assert "locked by another program" in run.stderr.readline()
    assert (run.communicate(), run.returncode)[1] == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs file modes, which root must be made to heed")
@pytest.mark.parametrize("shut", ["submitted/ada", "submitted/ada/quiz"])
def test_a_folder_that_cannot_be_read_is_unreadable_and_its_marks_come_back(course, shut):
    heeding = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.getuid() == 0)

    def run(*arguments):
        line = [*heeding, *command(*arguments, "quiz", "--course", course)]
        return subprocess.run(line, capture_output=True, text=True)

    (course / shut).chmod(0)
    assert "ada,,unreadable," in run("export").stdout
    done = run("grade")
    assert done.returncode == 1 and "1 unreadable" in done.stdout and "Permission denied" in done.stdout
    (course / shut).chmod(0o700)
    assert score(course) == 9

    (course / "submitted").chmod(0)
    done = run("export")
    (course / "submitted").chmod(0o700)
    assert done.returncode == 2 and "submitted: Permission denied" in done.stderr


def test_a_database_server_that_cannot_be_used_is_named_without_its_password(course):
    (course / "nbgrader_config.py").write_text('c.CourseDirectory.db_url = "nosuchdb://ana:sesame@/marks"')
    with pytest.raises(UserError, match="db_url .* cannot be used: .*nosuchdb") as raised:
        Course(course).assignment("quiz").grade()
    assert "sesame" not in str(raised.value)
