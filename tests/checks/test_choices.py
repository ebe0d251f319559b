"""Multiple choice: what students type, hedging, and what a message gives away."""

import itertools

import numpy as np
import pytest

from nbchecks import choice
from tests.checks.support import each_awkward, failure, result, variable

WORDS = ["Mean", "Median", "Bias and variance", "standard deviation"]


@pytest.mark.parametrize(
    ("expected", "options", "typed"),
    [
        ("b", "abcd", ["B", " b ", "b)", "(b)", "b.", "(B).", ["b"], {"B"}, "'b'", "Option B", np.str_("b")]),
        (
            ["a", "c"],
            "abcd",
            [{"a", "C"}, ("c", "a", "a"), "a, c", "a and c", "CA", "a c", "(a), (c)", ["ac"]],
        ),
        ({"a", "c"}, "abcd", ["A & C", "a; c.", "['a', 'c']", np.array(["a", "c"]), "a) and c)"]),
        ("a, c", "abcd", [["a", "c"], "a, c"]),
        (2, [1, 2, 3], [2, "2", 2.0, "2.", "(2)", [2], np.int64(2)]),
        (("1", "3"), [1, 2, 3], [[3, 1], "1,3", "1 and 3"]),
        (0, [0, 10], [0, "0", 0.0]),
        (0.5, [0.5, 5], [".5", "0.50"]),
        (True, [True, False], [True, "true"]),
        ("Median", WORDS, ["median", " MEDIAN. ", ["Median"]]),
        (WORDS[2:], WORDS, ["Standard  deviation, bias and variance", WORDS[:1:-1]]),
        ("O(n)", ["O(n)", "O(n log n)"], ["o(n)", "O(N)."]),
        ([], "abcd", [[], set()]),
    ],
)
def test_what_students_type_is_understood(expected, options, typed):
    for value in typed:
        assert choice(variable(value), expected) is None
        choice(variable(value), expected, options=options)
        variable(value).as_choice(options)


@pytest.mark.parametrize(
    ("expected", "typed"),
    [
        ("b", ["a", "abcd", "a, b", ["a", "b"], "b or c", "b/c", "not b", "b?", "", [], [["b"]], {"b": 1}]),
        (["a", "c"], ["a", "abc", list("abcd"), "a or c", "a/c", "a-c", ["a", "c", None]]),
        (2, [-2, 2.5, "12", 22, [1, 2]]),
        (1, [True]),
        ([1, 3], [13, 1.3]),
        ("Median", ["mean", "med", "mean median", "not median"]),
        ("C", ["C++", "C#"]),
    ],
)
def test_a_wrong_or_hedged_answer_fails(expected, typed):
    for value in typed:
        assert failure(choice, variable(value), expected).startswith("`x` is")


@each_awkward()
def test_an_awkward_value_is_not_the_choice(value):
    failure(choice, variable(value), "b")
    failure(variable(value).as_choice, "abcd")


@pytest.mark.parametrize("options", [None, "abc"])
@pytest.mark.parametrize("subject", [variable, result])
@pytest.mark.parametrize("typed", ["a", "ab", ["a", "b", "c"], "z", "", [], 7, None])
def test_a_message_is_the_same_whatever_the_key(options, subject, typed):
    keys = ["b", "c", *itertools.combinations("bc", 2), ("a", "c")]
    assert len({failure(choice, subject(typed), key, options=options) for key in keys}) == 1


def test_an_answer_that_is_no_option_is_told_the_options():
    message = "`x` is 'e', expected a choice from ['a', 'b', 'c']."
    assert failure(choice, variable("e"), "b", options="abc") == message
    assert failure(variable("e").as_choice, {"c", "a", "b"}) == message
    assert variable("A and c").as_choice("abc") == {"a", "c"}


@pytest.mark.parametrize(
    ("typed", "hint"),
    [("B)", "Not b."), ("abc", "Not b."), ("a", "Go on."), ("cd", "Pair."), ("ad", "Other.")],
)
def test_a_mistake_is_a_wrong_option_or_a_whole_choice(typed, hint):
    mistakes = {"b": "Not b.", "a": "Go on.", ("d", "c"): "Pair."}
    assert failure(choice, variable(typed), ["a", "c"], "Other.", mistakes) == f"`x` is {typed!r}. {hint}"


@pytest.mark.parametrize("expected", ["e", ["a", "e"], None, ""])
def test_a_key_that_is_no_option_is_the_authors_error(expected):
    with pytest.raises(ValueError, match="not among"):
        choice(variable([]), expected, options="abc")


@pytest.mark.parametrize(("key", "options"), [("(1, 2)", None), ("[]", None), ("2.0", ["2", "2.0"])])
def test_options_that_would_pass_for_each_other_are_refused(key, options):
    with pytest.raises(ValueError, match="Give each option a letter"):
        choice(variable(key), key, options=options)
