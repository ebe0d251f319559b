"""Each use of a library's private parts. If one fails after an upgrade, lower that library's bound."""

import sqlite3
import subprocess
import sys

import pandas
import pytest
from nbgrader.api import Gradebook

from autograder import Course
from autograder.rpc.values import update_in_place
from tests.support import make_course, nbgrader, quiz_cells, task


def python(script):
    return subprocess.check_output([sys.executable, "-c", script], text=True)


@pytest.mark.slow
def test_our_gradebook_is_the_one_that_nbgrader_would_make(tmp_path):
    ours, theirs = (make_course(tmp_path / name, [*quiz_cells(), task("draw", 2, "Draw.")]) for name in "ab")
    Course(ours).assignment("quiz").release()
    nbgrader(theirs, "generate_assignment", "quiz")

    def contents(course):
        database = sqlite3.connect(course / "gradebook.db")
        tables = database.execute("SELECT sql FROM sqlite_master WHERE sql NOT LIKE '%pokergrade_%'")
        schema = sorted("".join(sql.split()) for (sql,) in tables)
        with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
            notebook = book.find_notebook("quiz", "quiz")
            cells = (
                *notebook.grade_cells,
                *notebook.solution_cells,
                *notebook.task_cells,
                *notebook.source_cells,
            )
            rows = sorted(str(cell.to_dict() | {"id": None}) for cell in cells)
        return schema, rows, database.execute("SELECT * FROM alembic_version").fetchall()

    assert contents(ours) == contents(theirs)


def test_ipython_keeps_no_copy_of_what_is_printed_and_reports_each_statement():
    script = """\
import gc
from autograder.kernel.error_report import Author
from autograder.kernel.shell import StudentShell
shell, steps = StudentShell.create(), []
shell.on_statement = steps.append
shell.run("import sys; print('ke' + 'pt'); a = 1; b = 2", 3, Author.STUDENT)
kept = any("kept" in str(outputs) for outputs in getattr(shell.history_manager, "outputs", {}).values())
print(len(steps), "b" in shell.user_ns, kept)"""
    assert python(script).split() == ["kept", "3", "False", "False"]


def test_pandas_lets_a_table_be_refilled_in_place():
    original, changed = pandas.DataFrame({"a": [1, 2]}), pandas.DataFrame({"b": ["x"]}, index=[7])
    update_in_place(original, changed)
    pandas.testing.assert_frame_equal(original, changed)


def test_numpy_takes_its_entropy_from_where_we_seed_it():
    script = "import numpy\nfrom autograder.kernel.seeding import seed_random\nseed_random(1)\n"
    draws = python(script + "print(numpy.random.default_rng().random(), numpy.random.default_rng().random())")
    assert len(set(draws.split())) == 2
    assert draws.startswith(python(script + "print(numpy.random.default_rng().random(), end=' ')"))


def test_jsonschema_does_without_its_slow_check_of_addresses():
    script = """\
import sys
sys.modules["rfc3987_syntax"] = None
import nbformat
nbformat.validate(nbformat.v4.new_notebook())
print("lark" in sys.modules)"""
    assert python(script).split() == ["False"]
