"""The quick part of `make check`, on the three assignments."""

import pytest

from autograder import Course
from autograder.authoring.bank import read_bank
from autograder.authoring.check import open_trials
from autograder.course import CourseFolder
from tests.support import REPO, copy_course

pytestmark = pytest.mark.parametrize("assignment", ["combinatorics", "euler54", "whowin"])


def test_every_answer_gets_its_score_and_its_hint(tmp_path, assignment):
    """Without carrying forward, a wrong answer meets only its own question's tests."""
    settings = copy_course(tmp_path) / "course.toml"
    settings.write_text(settings.read_text().replace("carry_forward = true", "carry_forward = false"))
    proof = Course(tmp_path).assignment(assignment).check(seeds=1)
    assert proof.gaps == [] and proof.answers > 100


def test_a_slip_in_each_question_costs_once(assignment):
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
