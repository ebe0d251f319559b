"""What the check cells of all three assignments say to a student."""

import contextlib
import re

import pytest

from tests.course import harness

pytestmark = pytest.mark.parametrize("name", ["euler54", "combinatorics", "whowin"])


def test_every_test_of_a_blank_answer_says_the_same(name):
    for result in harness.run_all(name, dict.fromkeys(harness.questions(name), "")).values():
        assert {re.sub(r"^`\w+` ", "", message) for message in result.messages} == {
            "is not defined. Write your answer in its cell, then run that cell."
        }


def test_a_visible_check_prints_one_line_when_it_passes(name, capsys):
    namespace = {}
    with contextlib.chdir(harness.ROOT / "source" / name):
        for cell in harness.cells(name):
            if not cell.points:
                exec(cell.source, namespace)
                printed = capsys.readouterr().out.splitlines()
                assert cell.kind != "test" or len(printed) == 1, cell.id


def test_a_hidden_cell_says_that_it_is_no_place_to_type(name):
    hidden = [cell for cell in harness.cells(name) if cell.points]
    assert {cell.source.splitlines()[1] for cell in hidden} == {
        "# Nothing to type here: this test runs after you hand in."
    }
