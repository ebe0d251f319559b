"""A visible test or a hint that gives away a short answer is a leak, and a check of its form is none."""

import pytest

from autograder import Course, Refused
from autograder.authoring.rules import lint_tests
from autograder.authoring.short_answers import stated_short_answers
from tests.authoring.plans import plan_with, prose
from tests.support import answer, checks, code, given, make_course

SOLUTION = "answer = 'b'\nfirst = 'a'\nseveral = ['c', 'a']\nn = 7\nflag = True\ndef f(x): return x"


def leaked(*cells):
    return [leak.name for leak in stated_short_answers(plan_with(*cells), {}, {})]


@pytest.mark.parametrize(
    ("visible", "name"),
    [
        ("assert answer == 'b'", "answer"),
        ("assert 'B' == answer.strip().upper(), 'No.'", "answer"),
        ("assert answer.lower() in ('b',)", "answer"),
        ("assert answer in ['b', 'B']", "answer"),
        ("assert answer == 'b' or answer == 'B'", "answer"),
        ("assert isinstance(answer, str) and answer == 'b'", "answer"),
        ("answer = answer.lower()\nright = 'b'\nassert answer == right", "answer"),
        ("if answer != 'b':\n    raise AssertionError('No.')", "answer"),
        ("assert digest(answer) == digest('b')", "answer"),
        ("class Check(TestCase):\n    def test(self):\n        self.assertEqual(answer, 'b')", "answer"),
        ("assert_equal(answer, 'b')", "answer"),
        ("@nbchecks.test('answer')\ndef _():\n    nbchecks.choice('answer', 'b')", "answer"),
        ("nbchecks.equal(nbchecks.defined('answer'), expected='b')", "answer"),
        ("assert set(several) == {'a', 'c'}", "several"),
        ("assert 'a' in several and 'c' in several", "several"),
        ("assert n == 7", "n"),
        ("assert abs(n - 7) < 1e-6", "n"),
        ("assert n == pytest.approx(7)", "n"),
        ("nbchecks.number('n', 7)", "n"),
        ("assert flag is True", "flag"),
        ("assert flag", "flag"),
        ("assert check(answer), 'The answer is b'", "answer"),
        ("# The correct option is (b).\nassert check(answer)", "answer"),
        ("assert check(first), 'No. The answer is a.'", "first"),
        ("assert check(several), 'The answers are a and c.'", "several"),
        ("assert check(n), '`n` should be 7.'", "n"),
    ],
)
def test_a_visible_test_that_states_the_answer_is_found(visible, name):
    assert leaked(answer("q", SOLUTION), checks("test_q", 1, visible=visible)) == [name]


@pytest.mark.parametrize(
    "visible",
    [
        "assert answer in ('a', 'b', 'c'), 'The answer should be a, b or c.'",
        "assert answer in 'abc'",
        "assert answer == 'a' or answer == 'b'",
        "assert answer != 'c'",
        "assert answer, 'Give an answer, for example: answer = \"b\".'",
        "assert isinstance(first, str), 'The answer is a letter. Expected a string.'",
        "assert check(first), f'Expected a {kind}.'",
        "assert check(first), 'Expected a (lower-case) letter.'",
        "# The answer is a\n# letter.\nassert check(first)",
        "assert len(first) == 1, 'The answer must be a single letter.'",
        "assert first in 'abc', 'The answer should be a, b, or c.'",
        "assert len(several) == 2 and set(several) <= {'a', 'b', 'c'}",
        "assert 0 < n < 10 and abs(n - 7) < 5",
        "assert flag in (True, False), 'The answer should be True or False.'",
        "assert sha256(answer.encode()).hexdigest() == '3e23e816'",
        "assert f(7) == 7, 'Expected 7.'",
        "n = f(3)\nassert n == 3",
        "def check(n):\n    assert n == 0",
        "if answer == 'a':\n    raise AssertionError('If your answer is b, think of the mean.')",
        "nbchecks.defined('answer').as_choice(['a', 'b'])",
    ],
)
def test_a_check_of_form_or_of_an_example_is_no_leak(visible):
    assert leaked(answer("q", SOLUTION), checks("test_q", 1, visible=visible)) == []


@pytest.mark.parametrize(
    ("instructions", "leaks"),
    [
        ("Set `n` to 7, and `word` to `'b'`.", []),
        ("Set `n` to the number of days in a week. Set `word` to 'a', 'b' or 'c'.", ["n", "word"]),
        ("**Question 7 (7 points).** Find `n`. Give a letter, for example `word = 'b'`.", ["n", "word"]),
    ],
)
def test_a_value_that_the_question_hands_over_is_no_secret(instructions, leaks):
    test = checks("test_q", 1, visible="assert n == 7 and word == 'b'")
    assert leaked(prose(instructions), answer("q", "n = 7\nword = 'b'"), test) == leaks


def test_only_what_a_solution_sets_is_an_answer():
    cell = answer("q", "def f(x): return x\nword = 'b'")
    cell["source"] = f"word = None\n{cell['source']}\nexample = f(3)"
    test = checks("test_q", 1, visible="assert example == 3 and size == 5 and word == 'b'")
    assert leaked(given("setup", "size = 5"), cell, test) == ["word"]


def test_a_name_may_serve_several_questions():
    cells = [answer("one", "answer = 'b'"), checks("test_one", 1, "assert answer == 'b', 'The answer is b.'")]
    cells += [answer("two", "answer = 'c'"), checks("test_two", 1, "assert answer == 'c', 'It is not b.'")]
    assert [leak.question for leak in stated_short_answers(plan_with(*cells), {}, {})] == ["one"]


def test_the_new_checks_of_nbchecks_keep_the_rules_and_as_choice_is_only_form():
    def broken_rules(hidden):
        plan = plan_with(answer("q", "q = 'b'"), checks("test_q", 1, hidden))
        return [violation.rule for violation in lint_tests(plan.notebooks[0])]

    for check in ("choice", "series", "plot", "model"):
        assert broken_rules(f"assert isinstance(q, str), 'No.'\nnbchecks.{check}('q', 'b')") == []
    assert broken_rules("@nbchecks.test('q')\ndef _():\n    nbchecks.defined('q').as_choice('abc')") == [
        "form"
    ]


CELLS = [
    answer("letter", "letter = 'b'"),
    checks("test_letter", 1, visible="assert letter == 'b', 'The answer is b.'"),
    answer("n", "n = 6 * 6"),
    checks("test_n", 1, visible="assert n == 36, 'No.'"),
    answer("day", "day = max(['Monday', 'Friday'])"),
    checks("test_day", 1, "right = 'Mon' + 'day'\nassert day == right, f'Expected {right}, got {day}.'"),
    answer("flag", "flag = 2 > 3"),
    checks("test_flag", 1, visible="assert not flag, 'No.'"),
    answer("first", "first = 'a'"),
    checks("test_first", 1, "assert first == 'a', f'You chose {first}. Expected a better choice.'"),
]


def test_each_leak_stops_a_release_once_unless_it_is_forced(tmp_path):
    quiz = Course(make_course(tmp_path, CELLS)).assignment("quiz")
    with pytest.raises(Refused, match="--force overrides") as refused:
        quiz.release()
    faults = str(refused.value).splitlines()[1:]
    assert sorted(fault.split("`")[1] for fault in faults) == ["day", "flag", "letter", "n"]
    assert quiz.release(force=True)


def test_a_public_solution_or_a_course_without_course_toml_waives_it(tmp_path):
    public = "".join(
        f"[assignments.quiz.questions.{key}]\nsolution_is_public = true\n" for key in ("n", "flag")
    )
    gaps = Course(make_course(tmp_path / "public", CELLS, public)).assignment("quiz").check(seeds=1).gaps
    assert [gap.split("`")[1] for gap in gaps] == ["letter", "day"]
    assert not Course(make_course(tmp_path / "stock", CELLS[:2], None)).assignment("quiz").check().gaps


@pytest.mark.parametrize(
    ("visible", "names"),
    [
        ("assert means.to_dict() == {'a': 1.5, 'b': 2.0}", ["means"]),
        ("assert list(means) == [1.5, 2.0]", ["means"]),
        ("nbchecks.series('means', {'a': 1.5, 'b': 2.0})", ["means"]),
        ("assert list(means) == ['year', 'score'] and list(means.index) == ['a', 'b']", []),
    ],
)
def test_the_values_of_a_short_series_are_an_answer_and_its_labels_are_not(visible, names):
    assert leaked(answer("q", "means = table.mean()"), checks("test_q", 1, visible=visible)) == names


def test_a_solutions_expression_in_a_visible_test_or_a_scratch_cell_is_refused(tmp_path):
    expression = "sorted(words, key=str.lower)[::-1]"
    cells = [
        given("setup", "words = ['b', 'A']"),
        answer("last_first", f"last_first = {expression}"),
        checks("test_last_first", 1, visible=f"assert {expression} == last_first, 'No.'"),
        code(f"{expression}  # my scratch"),
    ]
    with pytest.raises(Refused, match=r"(?s)cell 3 .* would show students .*cell 4 would show students"):
        Course(make_course(tmp_path, cells)).assignment("quiz").release()
