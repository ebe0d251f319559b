"""A sample of what `make check` tries on the three assignments."""

import pytest

from autograder.authoring.bank import read_bank
from autograder.authoring.check import open_trials
from autograder.course import CourseFolder
from tests.support import REPO


@pytest.mark.parametrize("assignment", ["combinatorics", "euler54", "whowin"])
def test_a_slip_in_each_question_costs_once_and_gets_its_hint(assignment):
    course = CourseFolder.open(REPO)
    with open_trials(course, assignment) as trials:
        bank = read_bank(course, trials.plan)
        tested = {cell.question for cell in trials.plan.cells if cell.role == "test"} - {None}
        slips = {key: one for key in tested for one in bank[key] if one.kind == "wrong"}
        outcomes = trials.run({key: trials.job({key: one.source}) for key, one in slips.items()})
    assert len(slips) >= 5
    for key, outcome in outcomes.items():
        lost = {question.key for question in outcome.result.questions if question.lost_points}
        assert lost == {key, *slips[key].also_loses}
        assert " ".join(slips[key].hint.split()) in " ".join(outcome.result.question(key).message.split())
