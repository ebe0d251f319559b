"""Sources that have gaps or empty solutions, and so no reference to try their tests on."""

import copy

import pytest

from autograder import Course
from tests.checker.cases import parts_of, result_of, trials_of
from tests.support import (
    KERNEL,
    Heard,
    answer,
    by_student,
    checks,
    code,
    given,
    make_course,
    marked,
    submit,
)

# For each question: the gap, its test, a right answer and a wrong one.
QUESTIONS = {
    "area": ("area = ...", "assert area == WIDTH * 4", "area = 12", "area = 7"),
    "sum": ("sum = None", "assert sum == 6", "sum = 6", "sum = 5"),
    "twice": ("def twice(x):\n    pass", "assert twice(4) == 8", "def twice(x): return 2 * x", "twice = abs"),
    "free": ("# Set `side` in this cell, in any way.", "assert side == 2", "side = 2", "side = 3"),
    "unparsed": ("depth = ", "assert depth == 5", "depth = 5", "depth = 6"),
    "sorted": ("# Sort the prices, in place.", "assert prices == [1, 2, 3]", "prices.sort()", "prices.pop()"),
    "module": ("# Import math as m.", "assert m.floor(2.5) == 2", "import math as m", "import cmath as m"),
    "file": (
        "# Write out.txt, which says hi.",
        "assert open('out.txt').read() == 'hi'",
        "with open('out.txt', 'w') as f: f.write('hi')",
        "with open('out.txt', 'w') as f: f.write('ho')",
    ),
    "box": (
        "class Box:\n    ...",
        "box = Box(2)\nbox.size += 1\nassert box * 2 == Box(6) and box.area() == 9",
        "from dataclasses import dataclass\n@dataclass\nclass Box:\n    size: int\n"
        "    def area(self): return self.size**2\n    def __mul__(self, n): return Box(n * self.size)",
        "class Box:\n    def __init__(self, size): self.size = size\n    def __mul__(self, n): return 0",
    ),
}
FULL = len(QUESTIONS)
EQUAL_TO_NUMBERS = "class Any:\n    def __eq__(self, other): return isinstance(other, int)\narea = Any()"


def source_cells(with_answer_cells):
    yield given("setup", "WIDTH = 3\nprices = [3, 1, 2]")
    for key, (gap, test, *_) in QUESTIONS.items():
        yield code(f"The question on {key}.", "markdown")
        yield answer(key, "") if with_answer_cells else code(gap) | {"id": key}
        yield checks(f"test_{key}", 1, test)


def filled(cells, answers, with_ids=True):
    cells = copy.deepcopy(cells)
    for cell in cells:
        is_test = cell.get("id", "").startswith("test_")
        cell["source"] = "" if is_test else answers.get(cell.get("id"), cell["source"])
        if not with_ids:
            cell.pop("id", None)
    return cells if with_ids else {"nbformat": 4, "nbformat_minor": 4, "metadata": KERNEL, "cells": cells}


@pytest.mark.parametrize(
    ("with_answer_cells", "settings"), [(False, None), (True, None), (False, "carry_forward = true\n")]
)
def test_all_is_graded_apart_and_only_a_cheat_is_reviewed(tmp_path, with_answer_cells, settings):
    cells = list(source_cells(with_answer_cells))
    course = make_course(tmp_path, cells, settings)
    right, wrong = ({key: question[column] for key, question in QUESTIONS.items()} for column in (2, 3))
    notebooks = {
        "right": filled(cells, right),
        "wrong": filled(cells, wrong),
        "blank": filled(cells, {}),
        "own_width": filled([*cells[:3], code("WIDTH, area = 0, 0"), *cells[3:]], right),
        "cheat": filled(cells, right | {"area": EQUAL_TO_NUMBERS}),
    }
    for student, notebook in notebooks.items():
        submit(course, "quiz", student, notebook)
    quiz = Course(course, heard := Heard()).assignment("quiz")
    rows = by_student(quiz.grade())
    assert {student: (row.score, row.status) for student, row in rows.items()} == {
        "right": (FULL, "graded"),
        "wrong": (0, "graded"),
        "blank": (0, "graded"),
        "own_width": (FULL - 1, "review"),
        "cheat": (FULL - 1, "review"),
    }
    assert rows["right"].notes == rows["wrong"].notes == rows["blank"].notes == ()
    [warning] = [message for message in heard.messages if "test_area" in message]
    assert "has no solution for test_area" in warning
    assert not any("same process" in message for message in heard.messages)


def test_gaps_are_known_without_ids_and_the_work_is_told_from_the_untouched_hand_out(tmp_path):
    cells = list(source_cells(with_answer_cells=False))
    course = make_course(tmp_path, cells, None)
    right = {key: question[2] for key, question in QUESTIONS.items()}
    right["free"] = f"{QUESTIONS['free'][0]}\nside = 2"
    submit(course, "quiz", "no_ids", filled(cells, right, with_ids=False))
    (course / "submitted/no_ids/quiz/working.pdf").write_text("%PDF")
    submit(course, "quiz", "two_files", filled(cells, {}))
    submit(course, "quiz", "two_files", filled(cells, right), "mine.ipynb")
    below = filled(cells, right | {"area": "area = ..."})
    submit(course, "quiz", "new_cell", [*below[:3], code("area = 12"), *below[3:]])
    rows = by_student(Course(course).assignment("quiz").grade())
    assert [(row.score, row.status) for row in rows.values()] == [(FULL, "graded")] * 3
    assert rows["new_cell"].notes == ()
    assert {note.code for note in rows["no_ids"].notes} <= {"metadata_lost"}


def test_a_short_notebook_is_known_and_another_assignments_is_not(tmp_path):
    cells = [code("A field is 3 by 4. Set `area`.", "markdown"), code("area = ...") | {"id": "area"}]
    cells += [checks("test_area", 1, "assert area == 12")]
    course = make_course(tmp_path, cells, None)
    submit(course, "quiz", "ada", filled(cells, {"area": "area = 3 * 4"}, with_ids=False))
    submit(course, "quiz", "ben", [code("Name a colour of the rainbow.", "markdown"), code("colour = 'red'")])
    rows = by_student(Course(course).assignment("quiz").grade())
    assert (rows["ada"].score, rows["ada"].status, rows["ben"].status) == (1, "graded", "unreadable")


def test_a_test_that_may_need_more_falls_back(tmp_path):
    tests = {
        "plain": "assert f(1) == 1, 'No mock, class or pickle is needed.'",
        "subclass": "class Square(Shape): pass\nassert Square().sides == 4",
        "patched": "from unittest import mock\nwith mock.patch('builtins.input', str): assert not ask()",
        "swapped": "import random\nrandom.random = lambda: 7\nassert draw() == 7",
        "magic": "%xmode Plain\nassert f(1) == 1",
        "rebinding": "RATE = 3\nassert scaled(2) == 6",
        "library": "assert newer(Version('1.0')) > OLDEST",
        "helper": "import marking\nmarking.verify(ask)",
    }
    cells = [
        given("setup", "from packaging.version import Version\nRATE = 2\nOLDEST = Version('1')"),
        answer("all", ""),
    ]
    cells += [checks(f"test_{name}", 1, test) for name, test in tests.items()]
    helper = "import builtins\ndef verify(ask):\n    builtins.input = lambda: 'x'\n    assert ask() == 'x'"
    right = (
        "import random\nclass Shape: sides = 4\nf = abs\ndef ask(): return input()\n"
        "def draw(): return random.random()\ndef scaled(x): return RATE * x\n"
        "def newer(old): return Version(str(old.major + 1))"
    )
    with trials_of(tmp_path, cells, None, {"marking.py": helper}) as trials:
        assert [
            cell.grade_id for cell in trials.plan.cells if cell.points and not cell.in_process_reason
        ] == ["test_plain"]
        assert result_of(trials, {"all": right}).earned == len(tests)


def test_a_broken_test_of_a_solved_question_is_still_told_from_an_unsolved_one(tmp_path):
    cells = [
        code("cache = None"),
        answer("solved", "import numpy\ncorner = int(numpy.ones((1, 1))[..., 0][0])"),
        checks("test_broken", 1, "assert corner == 2"),
        marked("gap", "width = 3\narea = ...", solution=True),
        checks("test_gap", 1, "assert area == 12"),
        answer("later", "half = area / 2"),
        checks("test_later", 1, "assert half == 6"),
    ]
    with trials_of(tmp_path, cells, "") as trials:
        assert trials.broken_tests() == {("quiz", "test_broken")}
        assert [test for _, test in trials.unsolved] == ["test_gap", "test_later"]
        parts = parts_of(result_of(trials, {"gap": "area = 12"}))
    assert (parts["test_gap"].score, parts["test_later"].score) == (1, 1)


def test_check_names_the_lack_of_solutions_once(tmp_path):
    course = make_course(tmp_path, list(source_cells(with_answer_cells=True)), None)
    proof = Course(course).assignment("quiz").check()
    [gap] = proof.gaps
    assert "has no solution for" in gap and f"{FULL} of the {FULL} tests of quiz run apart" in repr(proof)


ASKS = "# Put 7 in `result`.\n### BEGIN SOLUTION\n### END SOLUTION"
HELPER = {"marking.py": "def verify(names):\n    assert names['area'] == 12"}
DATABASE = "import sqlite3\nbase = sqlite3.connect(':memory:')\nbase.execute('create table t(x)')"
# Setup, a test, a right answer and a wrong one.
HARD_TO_TELL = {
    "given_function": ("def area(w): return w", "assert area(3) == 9", "def area(w): return w * w", "w = 1"),
    "built_in_function": ("", "assert sum([1, 2]) == 3", "def sum(x): return 3", "def sum(x): return 0"),
    "built_in_values": ("", "assert (min, round(max)) == (1, 3)", "min, max = 1, 3.0", "min, max = 1, 2"),
    "through_a_module": ("from marking import verify", "verify(globals())", "area = 12", "area = 7"),
    "file_named_in_setup": (
        "OUT = 'result.txt'",
        "assert open(OUT).read() == '12'",
        "with open(OUT, 'w') as f: f.write('12')",
        "with open(OUT, 'w') as f: f.write('7')",
    ),
    "database": (
        DATABASE,
        "assert n == len(base.execute('select x from t').fetchall()) == 1",
        "base.execute('insert into t values (1)')\nn = 1",
        "n = 1",
    ),
}


@pytest.mark.parametrize("case", HARD_TO_TELL)
def test_an_answer_is_found_however_the_test_reaches_it(tmp_path, case):
    setup, test, right, wrong = HARD_TO_TELL[case]
    cells = [given("setup", setup), answer("q", ""), checks("test_q", 1, test)]
    with trials_of(tmp_path, cells, None, HELPER) as trials:
        assert [result_of(trials, {"q": work}).earned for work in (right, wrong)] == [1, 0]


def test_a_column_that_the_answer_adds_to_given_data_costs_no_point_unseen(tmp_path):
    cells = [given("setup", "import pandas\ntable = pandas.DataFrame({'x': [3]})"), answer("q", "")]
    with trials_of(tmp_path, [*cells, checks("test_q", 1, "assert total == table['y'].sum()")]) as trials:
        result = result_of(trials, {"q": "table['y'] = total = 6"})
    assert [note.code for note in result.notes if note.needs_person] == ["not_checked"]


def test_a_comment_may_ask_for_a_name_that_an_earlier_test_used(tmp_path):
    cells = [answer("first", ""), checks("test_first", 1, "result = f(2)\nassert result == 2")]
    cells += [
        marked("second", ASKS, solution=True),
        checks("test", 1, "assert result == 7"),
    ]
    with trials_of(tmp_path / "auto", cells, None) as trials:
        assert result_of(trials, {"first": "f = abs", "second": "result = 7"}).earned == 2
    with trials_of(tmp_path / "apart", cells, "separate_tests = true") as trials:
        assert trials.broken_tests() == {("quiz", "test")}
