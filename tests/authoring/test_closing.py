"""What the "ready to hand in?" cell says of a saved notebook, beside what the grader gives that file."""

import copy
import sys
from dataclasses import dataclass, field

import pytest

from autograder import Course
from tests.authoring.shop_course import (
    ANSWERS,
    FILES,
    FULL_MARKS,
    OLD_DOUBLE,
    RIGHT,
    passes_visible_checks,
    released_course,
    solved,
    write_files,
)
from tests.authoring.student import Kernel, cell_of, filled, states, unwrapped, verdict
from tests.support import by_student, code, save_notebook, submit

DOUBLE, QUAD, TOTAL = ANSWERS["double"], ANSWERS["quad"], ANSWERS["total"]
STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


# What a student may do to a solved notebook


def typed(**texts):
    return lambda notebook: filled(notebook, texts)


def put_below(notebook, cell_id, cell):
    cells = notebook["cells"]
    cells.insert(cells.index(cell_of(notebook, cell_id)) + 1, cell)


def added(source, below, cell_type="code"):
    def add(notebook):
        put_below(notebook, below, code(source, cell_type) | {"id": f"own{len(notebook['cells'])}"})

    return add


def copied(cell_id, source, below):
    def paste(notebook):
        duplicate = copy.deepcopy(cell_of(notebook, cell_id))
        put_below(notebook, below, duplicate | {"id": f"copy{len(notebook['cells'])}", "source": source})

    return paste


def deleted(cell_id):
    return lambda notebook: notebook["cells"].remove(cell_of(notebook, cell_id))


def moved(cell_id, below):
    def move(notebook):
        notebook["cells"].remove(cell := cell_of(notebook, cell_id))
        put_below(notebook, below, cell)

    return move


def without_metadata(notebook):
    for number, cell in enumerate(notebook["cells"][:-1]):
        cell.update(metadata={}, id=f"renumbered{number}")


@dataclass
class Case:
    """Some changes to a solved notebook, and what should come of them."""

    changes: list
    verdict: str
    score: float  # from the grader, if the notebook alone is handed in
    states: dict = field(default_factory=dict)  # that differ from those of right answers
    words: str = ""
    files: dict = field(default_factory=dict)  # beside the notebook

    def notebook(self, course):
        notebook = solved(course)
        for change in self.changes:
            change(notebook)
        return notebook


def ready(*changes, words="", files=None):
    return Case(changes, "Ready", FULL_MARKS, words=words, files=files or {})


def not_ready(*changes, score, words, files=None, **states):
    return Case(changes, "Not ready", score, states, words, files or {})


def nearly_ready(*changes, score, words, files=None, **states):
    return Case(changes, "Nearly ready", score, states, words, files or {})


WITH_HELPER = "def twice(x):\n    return x + x\ndef double(x):\n    return twice(x)"
NOTEBOOK_HABITS = f"""\
!pip install --no-index no-such-package
%pip install --no-index no-such-package
%no_such_magic
import no_such_module
no_such_module.start()
name = input("Your name? ")
import asyncio
await asyncio.sleep(0)
print("♠")
%time unit = 1
{TOTAL} * unit"""
POOL = """\
import multiprocessing
def price(line):
    return int(line)
with multiprocessing.get_context("fork").Pool(2) as pool:
    total = sum(pool.map(price, open("prices.txt").readlines()))"""

CASES = {
    "an answer that fails": not_ready(
        typed(double="def double(x):\n    return x"),
        score=3,
        words="It is 4.",
        double="failed",
        quad="failed",
    ),
    "partial credit, a syntax error and a misspelt name": not_ready(
        typed(total="total = 1", quad="def quad(x)\n    return 4 * x", secret="secrte = 42"),
        score=4,
        words="Its check gives 1 of 2 points.",
        quad="failed",
        total="failed",
        secret="failed",
    ),
    "a leftover raise": not_ready(
        typed(total=f"{STUB}\n{TOTAL}"), score=7, words="Replace that line", total="unanswered"
    ),
    # Copies
    "harmless copies": ready(
        copied("double", OLD_DOUBLE, below="setup"),
        copied("quad", f"# The same.\n{QUAD}", below="test_quad"),
        copied("total", STUB, below="total"),
        copied("test_double", "assert double(2) == 4, 'It is 4.'", below="why"),
        words="is a copy of an answer cell",
    ),
    "the answer in a copy of its stub": ready(typed(double=STUB), copied("double", DOUBLE, below="double")),
    "an old copy below the check": not_ready(
        copied("double", OLD_DOUBLE, below="test_quad"),
        score=7,  # with a review, since its two readings differ
        words="a copy of its answer cell defines `double` again",
        double="failed",
    ),
    "an old copy that differs only in its loop": not_ready(
        typed(total="total = 0\nfor price in (120, 345):\n    total += price"),
        copied("total", "total = 0\nfor price in (120,):\n    total += price", below="total"),
        score=7,
        words="defines `total` again",
        total="failed",
    ),
    "a wrong copy above an answer that was made text": not_ready(
        copied("quad", "quad = None", below="intro"),
        lambda notebook: cell_of(notebook, "quad").update(cell_type="markdown"),
        score=6,
        words="not callable",
        quad="failed",
    ),
    "an old version pasted as text": not_ready(
        added(OLD_DOUBLE, below="double"), score=5, words="another cell defines `double`", double="failed"
    ),
    "a renamed copy that breaks a helper": not_ready(
        typed(double=WITH_HELPER),
        copied("double", WITH_HELPER.replace("double", "broken").replace("x + x", "abs(2 * x)"), "double"),
        score=5,
        words="give `twice` a new name",
        double="failed",
    ),
    "the same below all questions": ready(
        typed(double=WITH_HELPER),
        copied("double", WITH_HELPER.replace("double", "broken").replace("x + x", "0"), below="why"),
    ),
    # Other damage
    "answers that go on in, or stand in, the next cell": ready(
        typed(total="total = 0", quad=STUB),
        added("for line in open('prices.txt'):\n    total += int(line)", below="total"),
        added(QUAD, below="quad"),
    ),
    "an answer far from its stub": not_ready(
        typed(quad=STUB), added(QUAD, below="why"), score=7, words="move its code", quad="unanswered"
    ),
    "a helper below the check": not_ready(
        typed(quad="def quad(x):\n    return four * x"),
        added("four = 4", below="test_quad"),
        score=7,
        words="`four` is defined only further down",
        quad="failed",
    ),
    "deleted and moved cells": ready(
        deleted("setup"), deleted("test_double"), moved("quad", below="test_total"), words="You moved"
    ),
    "a weakened check and a deleted one": not_ready(
        typed(quad="def quad(x):\n    return 0", test_quad="pass", total="total = 1"),
        deleted("test_total"),
        score=5,
        words="You changed the locked cell",
        quad="failed",
        total="failed",
    ),
    "an import in a locked cell": ready(
        typed(setup="import shop, operator\nimport math\nSIZES = []", secret="secret = math.isqrt(1764)")
    ),
    "changed given data": not_ready(
        typed(quad="SIZES = [4, 8]\ndef quad(x):\n    return x"),
        score=6,
        words="changes `SIZES`",
        quad="failed",
    ),
    "scratch that reuses a given name after its check": ready(added("SIZES = None", below="test_quad")),
    "lost metadata": ready(without_metadata),
    "code typed into the closing cell": ready(
        typed(secret="pass"),
        lambda notebook: cell_of(notebook, "pokergrade-closing")["source"].append("\nsecret = 42"),
    ),
    # Files and libraries
    "own data through an own module": nearly_ready(
        typed(total="from mine import total"),
        files={
            "mine.py": b"total = int(open('data/sum.txt').read())",
            "data/sum.txt": b"465",
            "idle.py": b"",
        },
        score=5,
        words="Your code needs data, mine.py, which",
        total="look",
    ),
    "an own module that only a hidden test reaches": nearly_ready(
        typed(double="import mine\ndef double(x):\n    return 2 * x if x > 0 else mine.twice(x)"),
        files={"mine.py": b"twice = lambda x: 2 * x"},
        score=5,
        words="Your code needs mine.py",
        double="look",
        quad="look",
    ),
    "an own file that no answer needs": ready(
        added("print(open('euler.txt').read())", below="why"),
        files={"euler.txt": b"1"},
        words="needs euler.txt, which is not among the hand-out's files",
    ),
    "a changed file of the hand-out": nearly_ready(
        typed(total="total = int(open('prices.txt').read())"),
        files={"prices.txt": b"465"},
        score=5,
        words="Your prices.txt differs from the hand-out's",
        total="look",
    ),
    "other line ends in such a file": ready(files={"prices.txt": b"120\r\n345\r\n"}),
    "a library that the hand-out never mentions": nearly_ready(
        typed(total=f"import iniconfig\n{TOTAL} * bool(iniconfig)"),
        score=7,  # since this machine's grader happens to have it
        words="Your code imports iniconfig",
        total="look",
    ),
    # Running
    "habits of notebooks": ready(typed(total=NOTEBOOK_HABITS, secret="%%time\nsecret = 42")),
    "an answer from the keyboard": not_ready(
        typed(total="total = int(input())"), score=5, words="waits for `input()`", total="failed"
    ),
    "a crash and an exit that cost nothing": ready(
        typed(double=f"{DOUBLE}\nimport os\nos._exit(3)"),
        added("exit()", below="quad"),
        words="made Python crash or exit",
    ),
    "a crash in a check": not_ready(
        typed(quad="import os\ndef quad(x):\n    os._exit(3)"),
        score=6,
        words="made Python crash or exit",
        quad="failed",
        total="not run",
        secret="not run",
    ),
    "a long experiment": ready(
        added("import time\ntime.sleep(20)", below="test_double"),
        words="`import time` ran for more than the limit of 3 seconds",
    ),
    # Written answers
    "words beside the placeholder": not_ready(
        typed(why="YOUR ANSWER HERE\n\nIt evens out."), score=7, words="still says", why="unanswered"
    ),
    "more words in a new cell": ready(added("And so on.", "why", "markdown"), words="move its words into"),
}
if sys.platform == "linux":  # Elsewhere a pool cannot run a notebook's function, in grading or in a kernel.
    CASES["a pool"] = ready(typed(total=POOL))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return released_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def standings(course):
    """What the grader gives each case's notebook."""
    for number, case in enumerate(CASES.values()):
        submit(course, "quiz", f"s{number}", case.notebook(course))
    graded = by_student(Course(course).assignment("quiz").grade())
    return {name: graded[f"s{number}"] for number, name in enumerate(CASES)}


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    with Kernel(sys.executable, tmp_path_factory.mktemp("kernel") / "none.ipynb") as kernel:
        yield kernel


@pytest.mark.parametrize("name", CASES)
def test_it_is_ready_only_if_the_grader_agrees(course, standings, kernel, tmp_path, name):
    case = CASES[name]
    write_files(tmp_path, FILES | case.files)
    kernel.start_afresh(save_notebook(tmp_path / "quiz.ipynb", case.notebook(course)))
    said = kernel.run(cell_of(solved(course), "pokergrade-closing"))

    assert verdict(said) == case.verdict, said
    assert states(said) == RIGHT | case.states, said
    assert case.words in unwrapped(said)
    assert standings[name].score == case.score
    if case.verdict == "Ready":
        assert passes_visible_checks(standings[name]) and standings[name].status == "graded"
