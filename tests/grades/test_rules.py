"""Groups, slip days and the term's total, which need no course."""

from datetime import UTC, datetime

import pytest

from autograder.course.settings import AssignmentSettings, TermSettings
from autograder.grades.groups import Candidate, choose_work
from autograder.grades.slip_days import days_to_spend
from autograder.grades.term_total import term_total

MONDAY, TUESDAY = (datetime(2027, 2, day, tzinfo=UTC) for day in (1, 2))


@pytest.mark.parametrize(
    "flaw", [{"may_have_notebook": False}, {"is_after_closing": True}, {"is_draft": True}]
)
def test_later_work_that_cannot_count_does_not_win(flaw):
    later = Candidate("ben", "second", TUESDAY, **flaw)
    assert choose_work([Candidate("ada", "first", MONDAY), later]).folder == "ada"
    assert choose_work([Candidate("ada", "first", MONDAY, **flaw), later]).folder == "ben"


@pytest.mark.parametrize(("rankers", "is_sure"), [(("a", "a"), True), (("a", "b"), False), (("", ""), False)])
def test_without_times_a_person_is_asked_unless_one_lms_ranked_all(rankers, is_sure):
    ada = Candidate("ada", "first", TUESDAY, rank=1, ranked_by=rankers[0])
    ben = Candidate("ben", "second", None, rank=2, ranked_by=rankers[1])
    choice = choose_work([ada, ben])
    assert (choice.folder, [note.needs_person for note in choice.notes]) == ("ben", [not is_sure])


@pytest.mark.parametrize(("limit", "days_left", "spent"), [(None, [5], 3), (None, [5, 1], 1), (2, [5], 2)])
def test_slip_days_are_limited_by_lateness_each_member_and_the_assignment(limit, days_left, spent):
    settings = AssignmentSettings(late_percent_per_day=10, max_slip_days=limit)
    assert days_to_spend(settings, 3, days_left) == spent


def test_of_equal_shares_the_weightier_is_dropped_and_one_stays():
    shares = {"light": 0.5, "heavy": 0.5}
    weights = {"light": 1, "heavy": 3}
    assert term_total(shares, weights, TermSettings(drop_lowest=5)) == (50, ["heavy"])
    assert term_total({}, weights, TermSettings(drop_lowest=5)) == (None, [])
