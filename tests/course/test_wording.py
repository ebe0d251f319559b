"""What the check cells of all three assignments say to a student."""

import contextlib
import re

import pytest

from tests.course import trials
from tests.support import REPO

pytestmark = pytest.mark.parametrize("name", ["euler54", "combinatorics", "whowin"])


def test_every_test_of_a_blank_answer_says_the_same(name):
    for result in trials.run_all(name, dict.fromkeys(trials.questions(name), "")).values():
        assert {re.sub(r"^`\w+` ", "", message) for message in trials.hints(result)} == {
            "is not defined. Write your answer in its cell, then run that cell."
        }


def test_a_visible_check_prints_one_line_when_it_passes(name, capsys):
    namespace = {}
    with contextlib.chdir(REPO / "source" / name):
        for cell in trials.code_cells(name):
            if not cell.points:
                exec(cell.source, namespace)
                printed = capsys.readouterr().out.splitlines()
                assert cell.role != "test" or len(printed) == 1, cell.grade_id


def test_a_hidden_cell_says_that_it_is_no_place_to_type(name):
    hidden = [cell for cell in trials.code_cells(name) if cell.points]
    assert {cell.source.splitlines()[1] for cell in hidden} == {
        "# Nothing to type here: this test runs after you hand in."
    }
