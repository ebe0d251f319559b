from fractions import Fraction
from math import factorial

import numpy as np
import pandas as pd
import pytest

from poker_helpers import cardNameToInt, check_answer, check_function


@pytest.fixture
def verdict(capsys):
    def run(check, *arguments, **options):
        assert check(*arguments, **options) is None
        return capsys.readouterr().out.strip()

    return run


@pytest.mark.parametrize("answer", [1, 1.0, np.int8(1), np.array(1.0), Fraction(2, 2), (0.1 + 0.2) / 0.3])
def test_a_number_is_right_in_any_type(verdict, answer):
    assert verdict(check_answer, answer, 1, why="Because.") == "Right! Because."


@pytest.mark.parametrize("answer", [True, "1", [1], np.ones(2), pd.Series([1, 1]), {1}, len, 1j])
def test_what_is_no_number_is_named(verdict, answer):
    assert verdict(check_answer, answer, 1).startswith("Not yet. The answer should be one number, but it is")


@pytest.mark.parametrize("answer", [78, np.nan, np.inf, pytest.param(factorial(500), id="huge")])
def test_a_wrong_number_gets_advice_but_not_the_answer(verdict, answer):
    assert verdict(check_answer, answer, 77, hints={154: "Twice."}, advice="Try.") == "Not yet. Try."


def test_the_tolerance_holds_for_hints_too(verdict):
    said = [verdict(check_answer, x, 0.5, within=0.01, hints={0.6: "High."}) for x in (0.509, 0.511, 0.595)]
    assert said == ["Right!", "Not yet.", "Not yet. High."]


def test_sequences_match_item_by_item(verdict):
    answers = [(1, 2), np.array([1, 2]), [2, 1], [1], [1, 2, 3], "12", 12, [[1, 2], 2]]
    assert [verdict(check_answer, answer, [1, 2]) for answer in answers] == ["Right!"] * 2 + ["Not yet."] * 6


def test_an_unreadable_answer_is_explained(verdict):
    assert "'9x' is not a card's name" in verdict(check_answer, "9x", 29, read=cardNameToInt)


@pytest.mark.parametrize("blank", [..., None])
def test_a_blank_is_not_wrong(verdict, blank):
    assert verdict(check_answer, blank, 29, read=cardNameToInt).startswith("Not answered yet.")
    assert verdict(check_function, blank, {(1,): 1}).startswith("Not answered yet.")


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (lambda n: n * n, "Right!"),
        (lambda n: ..., "Not answered yet."),
        (lambda n: n + n, "Not yet. <lambda>(3) returned 6, expected 9. Square it."),
        (lambda n: None, "Not yet. <lambda>(2) returned None, expected 4. Does it end with `return`?"),
        (lambda n: n / 0, "Not yet. <lambda>(2) raised ZeroDivisionError"),
        (4, "Not yet. function(2) raised TypeError"),
    ],
)
def test_functions(verdict, function, said):
    assert verdict(check_function, function, {(2,): 4, (3,): 9}, advice="Square it.").startswith(said)
