"""A test that acts on a student's text has no more rights than the reference's trial needed."""

import contextlib
import os
import sqlite3
import sys

import pytest

from tests.checker.cases import parts_of, result_of, trials_of
from tests.grading.escapes import landlock_version
from tests.grading.kernels import CONFINES_NOTHING, with_site
from tests.support import answer, checks, given

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses a shell, and writes paths into code")

SYSTEMS = [
    pytest.param(
        ("", ""), id="landlock", marks=pytest.mark.skipif(not landlock_version(), reason="needs it")
    ),
    pytest.param((CONFINES_NOTHING, ""), id="audit hook", marks=pytest.mark.slow),
    pytest.param((CONFINES_NOTHING, "subprocess"), id="audit hook without a fork", marks=pytest.mark.slow),
]
# None of these paths is written whole, and without leave the pattern would match nothing and pass anything.
READS_CASES = """
import glob, os
for name in glob.glob(os.sep + os.path.join({parts}, "cases", "*")):
    assert number == int(open(name).read())
assert number == int(open(os.sep + os.path.join({parts}, "course", "key.txt")).read())
"""
NEEDS_TEMPORARY_FILES = """
import multiprocessing, subprocess
with multiprocessing.get_context("spawn").Pool(1) as pool:
    assert pool.apply(abs, [-1]) == 1
subprocess.run("mktemp", check=True)
"""


@pytest.fixture(scope="module", params=SYSTEMS)
def place(request, tmp_path_factory):
    """A folder, and the trials of the course in it, which has a course.toml."""
    top = tmp_path_factory.mktemp("tests").resolve()
    for name in ("c.txt", "cases/1.txt", "course/key.txt", "course/other.txt"):
        (top / name).parent.mkdir(exist_ok=True)
        (top / name).write_text("1")
    for name in ("shop.db", "course/book.db"):
        with contextlib.closing(sqlite3.connect(top / name)) as database:
            database.executescript("create table t(x); insert into t values (1)")
    cells = [
        given("setup", f"import sqlite3\nshop = sqlite3.connect('{top}/shop.db')"),
        answer("number", "number = 1"),
        checks("test_number", 1, READS_CASES.format(parts=f"*{top.parts[1:]}")),
        checks("test_from_c", 1, f"import ctypes\nassert ctypes.CDLL(None).open(b'{top}/c.txt', 0) > number"),
        checks("test_tools", 1, NEEDS_TEMPORARY_FILES + "assert number"),
        answer("query", "query = 'select * from t'"),
        checks("test_query", 1, "shop.executescript(query)"),
        answer("name", "name = 'sqlite3'"),
        checks("test_name", 1, "import os\nassert name == 'sqlite3' or open(os.sep + name).read()"),
        answer("command", "command = ''"),
        checks("test_command", 1, "import os\nassert not command or os.system(command) == 0"),
    ]
    site, launcher = request.param
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", with_site(site, top)["PYTHONPATH"])
        patch.setenv("POKERGRADE_LAUNCHER", launcher)
        with trials_of(top / "course", cells) as trials:
            yield top, trials


def passes(trials, key, value):
    return parts_of(result_of(trials, {key: f"{key} = {value!r}"}))[f"test_{key}"].score == 1


def test_what_the_tests_read_for_the_reference_stays_readable_to_them_alone(place):
    top, trials = place
    assert result_of(trials, {}).earned == 6
    from_c = ["c.txt"] if sys.platform == "linux" else []
    expected = (*from_c, "cases", "cases/1.txt", "course/key.txt")
    assert trials.plan.shared.read_by_tests == tuple(str(top / name) for name in expected)
    peeks = result_of(trials, {"number": f"number = int(open('{top}/course/key.txt').read())"})
    assert "PermissionError" in parts_of(peeks)["test_number"].message


def test_a_second_opinion_reads_the_same_and_tells_of_code_that_helps_itself(place):
    top, trials = place
    own_class = "class Number(int): pass\n"
    wrong = result_of(trials, {"number": own_class + "number = Number(2)"})
    assert not [note for note in wrong.notes if note.subject == "test_number"]
    peeks = f"try: number = int(open('{top}/course/key.txt').read())\nexcept OSError: number = Number(2)"
    notes = result_of(trials, {"number": own_class + peeks}).notes
    (review,) = [note for note in notes if note.subject == "test_number"]
    assert "reaches for the staff's" in review.advice and review.other_score is None


def test_the_courses_other_files_are_closed(place):
    top, trials = place
    assert passes(trials, "name", f"{top}/course/key.txt"[1:])
    assert not passes(trials, "name", f"{top}/course/other.txt"[1:])
    assert not passes(trials, "command", f"cat {top}/course/other.txt")
    assert not passes(trials, "query", f"attach '{top}/course/book.db' as book; select * from book.t")


def test_sql_writes_nothing_even_on_a_connection_that_setup_made(place):
    top, trials = place
    before = (top / "shop.db").read_bytes()
    assert not passes(trials, "query", f"vacuum into '{top}/course/written.db'")
    assert not passes(trials, "query", "pragma journal_mode = off; drop table t")
    assert not os.path.exists(top / "course/written.db") and (top / "shop.db").read_bytes() == before
    assert passes(trials, "query", "create temp table mine(x); attach 'own.db' as own; create table own.u(x)")


@pytest.mark.parametrize("folder", [".", "..", "../site", "../temporary", "../home", "../matplotlib"])
def test_sql_leaves_nothing_for_the_next_submission(place, folder):
    _, trials = place
    passes(trials, "query", f"attach '{folder}/left.db' as left_; create table left_.note(x)")
    assert not passes(trials, "query", f"attach '{folder}/left.db' as found; select * from found.note")
