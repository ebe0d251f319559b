"""The API as a guest in someone else's process."""

import io
import json
import re
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import nbformat
import pandas
import psutil
import pytest
from nbclient import NotebookClient
from nbgrader.api import Gradebook

from autograder import Course, Refused, UserError
from tests.support import (
    REPO,
    Heard,
    answer,
    checks,
    given,
    hand_in,
    handout,
    make_course,
    nbgrader,
    reference_answers,
    save_notebook,
    submit,
)


@pytest.mark.slow
def test_the_manuals_notebook_runs_a_whole_assignment_in_a_real_kernel(tmp_path):
    reference = reference_answers(REPO, "whowin")
    borrowed = reference | {"cardNameToInt": "from poker_helpers import cardNameToInt"}
    with zipfile.ZipFile(tmp_path / "submissions.zip", "w") as archive:
        for student, answers in ((48213, reference), (48225, borrowed)):
            archive.writestr(f"a_{student}_99_whowin.ipynb", json.dumps(handout(REPO, "whowin", answers)))
    (tmp_path / "gradebook.csv").write_text(
        "Student,ID,Whowin (5)\nAda <b>Quill</b>,48213,\nMeera Rao,48225,\n"
    )
    blocks = re.findall(r"(?ms)^```python\n(.*?)^```", (REPO / "docs/python.md").read_text(encoding="utf-8"))
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, blocks)))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()

    *quiet, chatty = (cell.outputs for cell in notebook.cells)
    assert not [output for outputs in quiet for output in outputs if output.output_type == "stream"]
    assert "Grading whowin: 1 of 1" in "".join(output.get("text", "") for output in chatty)
    progress, standings = filter(None, (output.data.get("text/html") for output in quiet[1]))
    assert '<progress value="2" max="2">' in progress
    assert "&lt;b&gt;Quill" in standings and standings.index("48225") < standings.index("48213")
    assert re.search(r"Written answers are unmarked, and count as 0, for [^(]+\(48225\)", str(quiet[2]))
    assert "review" in standings and "review" not in str(quiet[2])
    assert (tmp_path / "upload.csv").read_text().splitlines()[1:] == [
        "Ada <b>Quill</b>,48213,,19.5",
        "Meera Rao,48225,,17",
    ]


def test_two_courses_are_graded_at_once_and_the_shorter_run_ends_none_of_the_longer(tmp_path):
    short, long = make_course(tmp_path / "short"), make_course(tmp_path / "long")
    hand_in(short, "ada", total="total = 0")
    for number in range(6):
        hand_in(long, f"s{number}", total="import time\ntime.sleep(0.4)\ntotal = 465")
    before, heard = psutil.Process().children(), Heard()
    with ThreadPoolExecutor() as threads:
        longer = threads.submit(Course(long, heard).assignment("quiz").grade, jobs=1)
        runs = 0
        while not longer.done():
            assert [one.score for one in Course(short).assignment("quiz").grade(force=True)] == [5]
            runs += 1
    assert runs > 1 and [(one.status, one.score) for one in longer.result()] == [("graded", 7)] * 6
    assert heard.steps == [(done, 6) for done in range(7)]
    assert psutil.Process().children() == before


CONFIG = """\
import os, sys
print("Loading the configuration.")
sys.path.append("plugins")
c = get_config()
c.CourseDirectory.db_url = "sqlite:///" + os.path.abspath(open("where.txt").read())
c.IncludeHeaderFooter.header = "header.ipynb"
"""
POLICY = """\
from nbgrader.plugins import BasePlugin
class Hourly(BasePlugin):
    def late_submission_penalty(self, student, score, seconds):
        return seconds / 3600
"""
SCRIPT = """\
import os, sys
from autograder import Course
sys.addaudithook(lambda event, arguments: event == "os.chdir" and os._exit(9))
import setuptools  # nbgrader imports it, and it adds to sys.path
path = list(sys.path)
hw = Course("course").assignment("quiz")
hw.release()
[ada] = hw.grade()
assert (ada.raw_score, ada.late_penalty, sys.path) == (7, 2, path), ada
hw.mark("ada", "why", 1); hw.resolve("ada"); hw.feedback(); hw.report(); hw.export(); hw.table()
"""


@pytest.mark.filterwarnings("ignore:Object of type <SubmittedAssignment>")  # nbgrader's own
@pytest.mark.parametrize("plugin", ['"late.Hourly"', "Hourly"])
@pytest.mark.slow
def test_a_configuration_that_computes_runs_in_its_folder_and_leaves_no_trace(tmp_path, plugin):
    course = make_course(tmp_path / "course")
    hand_in(course, "ada").with_name("timestamp.txt").write_text("2026-01-02 15:00:00 UTC")
    save_notebook(course / "header.ipynb", [given("honour", "Do your own work.", "markdown")])
    (course / "plugins").mkdir()
    for name, text in {
        "where.txt": "marks.db",
        "plugins/late.py": POLICY,
        "nbgrader_config.py": CONFIG,
    }.items():
        (course / name).write_text(text)
    nbgrader(course, "db", "assignment", "add", "quiz", "--duedate=2026-01-02 12:00:00 UTC")
    with Gradebook(f"sqlite:///{course}/marks.db") as book:
        book.add_student("ada")
        book.add_submission("quiz", "ada").extension = timedelta(hours=1)
        book.db.commit()
    (course / "nbgrader_config.py").write_text(
        f"{CONFIG}{POLICY}c.AssignLatePenalties.plugin_class = {plugin}\n"
    )

    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert "Do your own work." in (course / "release/quiz/quiz.ipynb").read_text()
    assert [path.relative_to(course).as_posix() for path in tmp_path.rglob("marks.db")] == ["marks.db"]


@pytest.mark.parametrize("text", ["import sys\nsys.exit(3)", "exit()", "raise SystemExit('Not today')"])
def test_a_configuration_that_exits_does_not_end_the_caller(tmp_path, text):
    (make_course(tmp_path) / "nbgrader_config.py").write_text(text)
    with pytest.raises(UserError, match="nbgrader_config.py"):
        Course(tmp_path)


def test_the_table_is_the_plain_csv_and_follows_edits_to_the_settings(tmp_path):
    course = make_course(tmp_path)
    hand_in(course, "007").with_name("timestamp.txt").write_text("2026-01-02 15:00:00")
    submit(course, "quiz", "=cut", b"{")
    hw = Course(course).assignment("quiz")
    assert [one.student for one in hw.grade(students="007")] == ["007"]
    hw.grade()
    (course / "course.toml").write_text("[assignments.quiz]\ndue = 2026-01-01\nlate_percent_per_day = 10\n")

    table, exported = hw.table(), hw.export()
    assert table.student.tolist() == ["007", "=cut"] and table.score[0] == 6
    numbers = pandas.read_csv(io.StringIO(exported)).drop(columns=["student", "name"])
    pandas.testing.assert_frame_equal(table.drop(columns=["student", "name"]), numbers, check_dtype=False)
    assert any("Unreadable, so left empty: =cut" in warning for warning in exported.warnings)


def test_wrong_use_raises_and_a_faulty_source_is_refused(tmp_path):
    course = Course(
        make_course(tmp_path, [answer("one", "one = 2"), checks("test_one", 1, "assert one == 1")])
    )
    hw = course.assignment("quiz")
    with pytest.raises(Refused, match="The reference fails test_one"):
        hw.release()
    for call, cause in [
        (lambda: course.assignment("exam"), "Choose from: quiz"),
        (lambda: hw.grade(jobs=0), "1 or more"),
        (lambda: hw.export("excel"), "Choose from: csv, canvas"),
        (lambda: hw.gradescope(visibility="soon"), "after_published"),
    ]:
        with pytest.raises(UserError, match=cause):
            call()
    assert not (tmp_path / "release").exists() and hw.table().empty
