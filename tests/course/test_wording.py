"""What the test cells of all the assignments look like, and what they say to a student."""

import contextlib
import re

import pytest

from autograder.authoring.description import describe_handout
from autograder.course import CourseFolder
from tests.course import trials
from tests.course.units import ASSIGNMENTS
from tests.support import REPO, plan_of

each_assignment = pytest.mark.parametrize("name", ASSIGNMENTS)


def checking_cells(name):
    return [cell for cell in trials.code_cells(name) if cell.role == "test"]


@each_assignment
def test_every_test_runs_apart_from_students_code(name):
    plan = trials.engine(name).plan
    assert plan.separate
    assert {cell.grade_id: cell.in_process_reason for cell in plan.cells if cell.in_process_reason} == {}


@each_assignment
def test_every_test_of_a_blank_answer_says_the_same(name):
    for result in trials.run_all(name, dict.fromkeys(trials.questions(name), "")).values():
        assert {re.sub(r"^`\w+` ", "", message) for message in trials.hints(result)} == {
            "is not defined. Check its spelling, and run the cell with your answer."
        }


@each_assignment
def test_a_visible_check_prints_one_line_when_it_passes(name, capsys):
    namespace = {}
    with contextlib.chdir(REPO / "source" / name):
        for cell in trials.code_cells(name):
            if not cell.is_withheld and not cell.is_skipped:
                exec(cell.source, namespace)
                printed = capsys.readouterr().out.splitlines()
                assert cell.role != "test" or len(printed) == 1, cell.grade_id


@each_assignment
def test_a_hand_out_has_short_checks_and_no_placeholder(name):
    for cell in checking_cells(name):
        assert cell.is_withheld or (cell.source == cell.released and len(cell.source.splitlines()) <= 10)


@pytest.mark.parametrize("name", ["ranges", "decisions"])
def test_the_closing_cell_names_each_question_by_its_number(name):
    """One of them stresses "`p` may be exactly 0.5" in bold, below its own heading."""
    plan = plan_of(REPO, name)
    handout = describe_handout(CourseFolder.open(REPO), plan, plan.notebooks[0], {})
    titles = [question.title.partition(" (")[0] for question in handout.questions]
    assert titles == [f"Question {number}" for number in range(1, len(plan.notebooks[0].questions) + 1)]
