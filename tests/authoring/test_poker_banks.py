"""A sample of what `make check` tries on the poker assignments."""

import pytest

from autograder.authoring.bank import read_bank
from autograder.authoring.check import open_trials
from autograder.course import CourseFolder
from tests.course.units import ASSIGNMENTS
from tests.support import REPO

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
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


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_right_answers_need_no_second_opinion(assignment):
    course = CourseFolder.open(REPO)
    with open_trials(course, assignment) as trials:
        bank = read_bank(course, trials.plan)
        jobs = {
            (key, one.title): trials.job({key: one.source}, only=[key])
            for key in trials.plan.reference_answers
            for one in bank[key]
            if one.kind == "right"
        }
        outcomes = trials.run(jobs)
    assert len(outcomes) >= 10
    assert not [answer for answer, outcome in outcomes.items() if outcome.second_opinions]


def test_two_games_that_happen_to_be_alike_do_not_cost_a_second_point():
    """With one board for all games, the same opponent comes twice in a row once in 990 games."""
    one_board = """
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    board, left = poker_helpers.generateDealerCards(np.setdiff1d(np.arange(52), hand))
    seats = [poker_helpers.generatePlayersCards(n_players, left)[0] for _ in range(n_games)]
    seats[1:4] = seats[:1] * len(seats[1:4])
    return np.mean([whowin(hand, others, board) for others in seats], axis=0)
"""
    with open_trials(CourseFolder.open(REPO), "whowin") as trials:
        jobs = {seed: trials.job({"estimateOdds": one_board}, seed, ["estimateOdds"]) for seed in range(4)}
        outcomes = trials.run(jobs).values()
    assert [outcome.result.question("estimateOdds").earned for outcome in outcomes] == [3] * 4
