"""The .gitignore that `init` writes, as git itself reads it."""

import shutil
import subprocess

import pytest

from autograder import Course
from tests.support import Heard

PRIVATE = [
    "submitted/ada/whowin/whowin.ipynb",
    "autograded/ada/whowin/whowin.ipynb",
    "feedback/ada/whowin/whowin.html",
    "collected/whowin/people.json",
    "reports/whowin.html",
    "gradebook.db",
    "gradebook.db-journal",
    "backups/gradebook-1.db",
    ".pokergrade-markers.json",
    ".pokergrade_cache/whowin.json",
    "links.csv",
    "marks.xlsx",
    "submissions.zip",
    "whowin-feedback-canvas.zip",
    "whowin-feedback-mail/ada.eml",
    "demo-lms/roster.csv",
    ".nbgrader.log",
]
SHARED = ["course.toml", "source/week4/data.csv", "source/week4/feedback/a.txt", "answers/whowin/whowin.py"]


def ignored(course, paths):
    if not shutil.which("git"):
        pytest.skip("needs git")
    subprocess.run(["git", "init", "--quiet"], cwd=course, check=True)
    command = ["git", "-c", "core.excludesFile=", "check-ignore", *paths]
    return subprocess.run(command, cwd=course, capture_output=True, text=True).stdout.split()


def test_work_grades_and_tokens_stay_out_of_git(tmp_path):
    Course.create(tmp_path)
    assert ignored(tmp_path, PRIVATE + SHARED) == PRIVATE
    Course.create(tmp_path, heard := Heard())
    assert heard.messages == []


def test_it_follows_nbgraders_configuration(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text(
        "c.CourseDirectory.submitted_directory = 'in'\nc.CourseDirectory.db_url = 'sqlite:///marks.db'\n"
    )
    Course.create(tmp_path)
    assert ignored(tmp_path, ["in/ada/quiz/quiz.ipynb", "marks.db"]) == ["in/ada/quiz/quiz.ipynb", "marks.db"]


def test_one_that_is_there_stays_and_its_missing_lines_are_named(tmp_path):
    (tmp_path / ".gitignore").write_bytes(b"/submitted/\r\n")
    Course.create(tmp_path, heard := Heard())
    [told] = heard.messages
    assert (tmp_path / ".gitignore").read_bytes() == b"/submitted/\r\n"
    assert "/gradebook.db*" in told and "/submitted/" not in told
