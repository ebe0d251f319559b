"""The "ready to hand in?" cell, in a real kernel."""

import copy
import json
import sys

import pytest

from autograder import Course
from tests.authoring.student import Kernel, cell_of, filled, states
from tests.support import answer, checks, given, make_course, save_notebook, submit, task, written

SETTINGS = """format = 1
timezone = "America/New_York"
[limits]
seconds = 12
[assignments.quiz]
due = 2027-02-01
"""
CELLS = [
    given(
        "intro",
        "# A quiz\n\n## Question 1\n\nDefine `double`, `quad`, `rows`, `secret` and `share`.",
        "markdown",
    ),
    given("setup", "prices = [120, 345]"),
    answer("double", "def double(x):\n    return 2 * x"),
    checks("test_double", 1, "assert double(-7919) == -15838, 'Hush.'", "assert double(2) == 4, 'It is 4.'"),
    answer("quad", "def quad(x):\n    return double(double(x))"),
    checks("test_quad", 1, visible="assert quad(1) == 4"),
    answer("rows", "rows = list(prices)"),
    checks("test_rows", 1, visible="assert len(rows) == 2, 'Two rows.'"),
    answer("more_rows", "rows.append(0)"),
    checks("test_more_rows", 1, visible="assert rows.pop() == 0 and len(rows) == 2, 'Add a zero.'"),
    given("tidy", "rows = None"),
    answer("secret", "staffs_own_helper = 41\nsecret = staffs_own_helper + 1"),
    checks("test_secret", 1, "assert secret == 42, 'No.'", "# Hidden"),
    answer("share", "share = 1"),
    checks("test_share", 2, visible="2 * share"),
    written("why", 1),
]
ANSWERS = {
    "double": "def double(x):\n    return x + x",
    "quad": "def quad(x):\n    return 2 * double(x)",
    "rows": "rows = prices[:]",
    "more_rows": "rows += [0]",
    "secret": "secret = 7",
    "share": "share = 1",
    "why": "It evens out.",
}
RIGHT = dict.fromkeys(ANSWERS, "passed") | {"secret": "no check", "why": "written"}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("course"), CELLS, SETTINGS)
    Course(root).assignment("quiz").release()
    return root


@pytest.fixture(scope="module")
def shared_kernel(tmp_path_factory):
    with Kernel(sys.executable, tmp_path_factory.mktemp("kernel") / "none.ipynb") as kernel:
        yield kernel


class Student:
    def __init__(self, kernel, released, path):
        self.kernel, self.path, self.notebook = kernel, path, json.loads(released.read_bytes())
        kernel.start_afresh(save_notebook(path, self.notebook))

    def work_through(self, answers):
        save_notebook(self.path, filled(self.notebook, answers))
        return self.kernel.run_all(self.notebook)

    def change(self, cell_id, text, run=True, save=True):
        filled(self.notebook, {cell_id: text})
        if save:
            save_notebook(self.path, self.notebook)
        if run:
            self.run(cell_id)

    def run(self, cell_id):
        return self.kernel.run(cell_of(self.notebook, cell_id))

    def said(self):
        return self.run("pokergrade-closing")


@pytest.fixture(params=[True, False], ids=["with cell ids", "without"])
def student(request, course, shared_kernel, tmp_path):
    shared_kernel.with_ids = request.param
    return Student(shared_kernel, course / "release/quiz/quiz.ipynb", tmp_path / "quiz.ipynb")


def test_right_work_is_ready_though_later_cells_change_what_a_check_saw(student):
    assert student.work_through(ANSWERS) == []
    assert states(said := student.said()) == RIGHT and said.startswith("Ready") and said == student.said()
    assert "Question 1 [double]" in said
    assert "Monday 1 February 2027 at 23:59 (America/New_York time, UTC-05:00)" in said
    assert all(words in said for words in ("12 seconds", "locked", "double-click", "hidden tests"))


def test_blank_work_is_unanswered(student):
    student.work_through({})
    assert states(said := student.said()).keys() == ANSWERS.keys() and said.startswith("Not ready")
    assert {states(said)[key] for key in ("double", "quad", "secret", "share", "why")} == {"unanswered"}


def test_nothing_passes_before_anything_has_run(student):
    save_notebook(student.path, filled(student.notebook, ANSWERS))
    assert states(student.said()) == dict.fromkeys(ANSWERS, "not run") | {"why": "written"}
    student.path.unlink()
    assert set(states(student.said()).values()) == {"unanswered", "not run", "look"}


def test_a_changed_answer_counts_without_its_check_and_so_do_those_that_use_it(student):
    student.work_through(ANSWERS)
    student.change("double", "def double(x):\n    return 3 * x")
    student.run("test_share")
    assert states(said := student.said()) == RIGHT | {"double": "failed", "quad": "failed"}
    assert "It is 4." in said
    student.run("test_double")
    student.change("double", "def double(x):\n    return x * 2")
    assert states(student.said()) == RIGHT


@pytest.mark.parametrize(
    ("question", "text", "state"),
    [
        ("quad", "def quad(x)\n    return 4 * x", "failed"),
        ("quad", "def quad(x):\n    raise SystemExit", "failed"),
        ("share", "share = 1\nraise NotImplementedError", "unanswered"),
        ("quad", "async def quad(x):\n    return 4 * x", "failed"),
        ("share", "share = 0.5", "failed"),
        ("share", f"share = 1\nopen({__file__!r}).close()", "failed"),
        ("share", f"share = 1  # not {__file__!r}", "passed"),
        ("why", " ", "unanswered"),
    ],
)
def test_an_answer_that_was_right_is_spoilt(student, question, text, state):
    student.work_through(ANSWERS)
    student.change(question, text, run=question != "why")
    assert states(student.said()) == RIGHT | {question: state}


def test_an_answer_that_was_not_run_or_not_saved(student):
    student.work_through(ANSWERS)
    student.change("quad", "def quad(x):\n    return 0", run=False)
    assert states(student.said()) == RIGHT | {"quad": "not run"}
    student.change("quad", "", run=False)
    student.change("quad", ANSWERS["quad"], save=False)
    assert states(said := student.said()) == RIGHT and said.startswith("Nearly") and "Save it." in said


def test_a_check_that_never_ran_is_run_and_leaves_no_trace(student):
    save_notebook(student.path, filled(student.notebook, ANSWERS))
    student.run("double")
    student.kernel.run("del get_ipython().pokergrade_runs[:]; before = set(dir())")
    assert states(student.said())["double"] == "passed"
    assert student.kernel.run("print([n for n in set(dir()) - before if n[0] != '_'])") == "['before']\n"


def test_no_name_of_the_students_matters(student):
    student.work_through(ANSWERS)
    student.kernel.run("exec = print = len = sum = open = set = json = os = main = In = display = 0")
    assert states(student.said()) == RIGHT


def test_it_says_when_the_first_cell_was_skipped(student):
    assert student.run("pokergrade-opening") == "The notebook is ready.\n"
    assert "has not run. Run it first" not in student.said()
    student.kernel.run("kept = vars(get_ipython()).pop('pokergrade_runs')")
    said = student.said()
    student.kernel.run("get_ipython().pokergrade_runs = kept")
    assert said.startswith("The folded cell at the top has not run.")


def test_a_notebook_that_cannot_be_read_is_not_called_ready(student):
    student.work_through(ANSWERS)
    student.path.write_text("{")
    assert states(said := student.said()) == RIGHT | {"why": "look"} and said.startswith("Nearly")


def test_colab_and_vs_code_have_their_own_ways_to_the_notebook(student, tmp_path):
    student.work_through(ANSWERS)
    elsewhere = str(student.path.rename(tmp_path / "renamed.ipynb"))
    student.kernel.run(f"__vsc_ipynb_file__ = {elsewhere!r}")
    assert states(student.said()) == RIGHT
    live = filled(copy.deepcopy(student.notebook), {"why": "YOUR ANSWER HERE"})
    reply = f"lambda kind, timeout_sec: {{'get_ipynb': {{'ipynb': {live!r}}}}}[kind]"
    module = "sys.modules['google.colab._message']"
    student.kernel.run(f"import sys, types; {module} = types.SimpleNamespace(blocking_request={reply})")
    said = student.said()
    student.kernel.run(f"del {module}")
    assert states(said) == RIGHT | {"why": "unanswered"}


def test_the_starter_with_a_task(shared_kernel, tmp_path):
    Course(root := make_course(tmp_path / "course")).new("week1")
    source = json.loads((path := root / "source/week1/week1.ipynb").read_bytes())
    save_notebook(path, source | {"cells": [*source["cells"], task("plot", 1, "Draw it.")]})
    Course(root).assignment("week1").release()
    student = Student(shared_kernel, released := root / "release/week1/week1.ipynb", released)
    student.work_through({"median": "def median(numbers):\n    return 0"})
    assert states(said := student.said()) == {"median": "failed", "why_median": "unanswered", "plot": "look"}
    assert "Question 1 (3 points) [median]" in said and "returned 0, expected 4" in said and "Due" not in said


def test_it_holds_no_secret_and_a_new_due_date_regrades_nobody(course):
    text = (course / "release/quiz/quiz.ipynb").read_text()
    assert not any(secret in text for secret in ("7919", "Hush", "staffs_own_helper"))
    submit(course, "quiz", "ada", filled(json.loads(text), ANSWERS))
    (ada,) = Course(course).assignment("quiz").grade()
    assert ada.score == 6 and ada.status == "graded"
    (course / "course.toml").write_text(SETTINGS.replace("02-01", "03-01"))
    assert Course(course).assignment("quiz").grade().graded == ()
