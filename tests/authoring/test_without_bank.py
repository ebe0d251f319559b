"""`check` on an assignment that has no answer bank."""

import pytest

from autograder import Course
from autograder.authoring.check import open_trials
from autograder.authoring.likely_mutants import likely_mutants
from autograder.authoring.mutant_search import caught_mutants
from autograder.authoring.mutants import mutants
from autograder.course import CourseFolder
from autograder.files import write_atomically
from tests.authoring.plans import plan_with
from tests.support import Heard, answer, checks, make_course, pokergrade, written

MEAN = "def mean(xs):\n    if not xs:\n        return 0\n    return sum(xs) / len(xs)"
CELLS = [
    answer("letter", "letter = 'b'"),
    checks("test_letter", 1, "assert letter == 'b', 'No.'"),
    answer("mean", MEAN),
    checks("test_mean", 1, "assert mean([1, 2]) == 1.5, 'No.'"),
    checks("test_mean_empty", 1, "mean([])\nassert True, 'No.'"),
    answer("size", "size = len([4, 5, 6])"),
    checks("test_size", 1, "assert size > 0, 'No.'"),
    written("why", 1),
]


def check(root, cells, **options):
    return Course(make_course(root, cells)).assignment("quiz").check(**options)


def test_it_passes_says_what_each_test_caught_and_advises_on_a_weak_one(tmp_path):
    course = make_course(tmp_path, CELLS)
    # Neither of these makes a bank.
    write_atomically(course / "answers/quiz/why.md", "# %% right: short\nIt evens out.")
    write_atomically(course / "answers/quiz/mean.py", "# %% equivalent: mean: return 0 -> return 1")
    done = pokergrade("check", "--course", course, expect=0)
    assert "test_letter catches letter: letter = 'b' -> letter = 'a'" in done.stdout
    assert "test_mean catches mean: " in done.stdout and "test_mean_empty catches mean: " in done.stdout
    verdict, advice = done.stdout.split("Advice:\n")
    assert "quiz: passed, with the blank and " in verdict
    assert advice.startswith("  - test_size catches only mutants that crash") and advice.count("\n") == 1
    assert "quiz: trying the questions on mutants (0/3)\n" in done.stderr


def test_with_mutate_survivors_are_advice_and_progress_is_whole(tmp_path):
    heard = Heard()
    proof = Course(make_course(tmp_path, CELLS[2:5]), heard).assignment("quiz").check(mutate=True)
    assert not proof.gaps and any(
        "`mean: return 0 -> return 1` gets full marks" in line for line in proof.advice
    )
    starts = [total for done, total in heard.steps if done == 0]
    ends = [total for done, total in heard.steps if done == total]
    assert starts == ends and proof.mutants in ends


def test_a_test_may_catch_a_mutant_of_an_earlier_cell_of_its_question(tmp_path):
    cells = [
        answer("low", "low = 1"),
        answer("high", "high = 9"),
        checks("test_low", 1, "assert low == 1, 'No.'"),
    ]
    with open_trials(CourseFolder.open(make_course(tmp_path, cells)), "quiz") as trials:
        assert caught_mutants(trials) == [("low", "low: low = 1 -> low = 2", "low = 2")]


def test_a_solution_that_cannot_be_mutated_proves_nothing(tmp_path):
    cells = [
        answer("words", "words = %who_ls\nn = 3"),
        checks("test_n", 1, "assert len(words) < 99 + n, 'No.'"),
    ]
    proof = check(tmp_path, cells)
    assert not proof.gaps and proof.advice[0].startswith("test_n was tried only on the blank")


@pytest.mark.slow
def test_mutants_that_hang_are_given_up_and_count_for_nothing(tmp_path):
    hangs_if_changed = "while 1 + 1 + 1 != 3:\n    pass\nn = None"
    cells = [answer("n", hangs_if_changed), checks("test_n", 1, "assert n is None, 'No.'")]
    [advice] = check(tmp_path, cells, seeds=1).advice
    assert "catches no mutant" in advice and "until 3 had run out of time" in advice


def test_further_seeds_are_tried_only_if_a_random_number_was_drawn(tmp_path):
    def further_seeds(root, solution):
        heard = Heard()
        cells = [answer("x", f"import random\nx = {solution}"), checks("test_x", 1, "assert x > 0.5, 'No.'")]
        gaps = Course(make_course(root, cells), heard).assignment("quiz").check().gaps
        return (0, 8) in heard.steps, any("other random numbers" in gap for gap in gaps)

    assert further_seeds(tmp_path / "fixed", "1") == (False, False)
    assert further_seeds(tmp_path / "drawn", "random.random()") == (True, True)


@pytest.mark.parametrize(
    ("solution", "first"),
    [
        ("x = 'C'", "x = 'B'"),
        ("x = 'yes'", "x = 'no'"),
        ("x = df.dropna()", "x = df"),
        ("x = df['age'].mean()", "x = df['age'].median()"),
        ("x = df[df['kept'].isin(names) & mask]", "x = df[df['kept'].isin(names) | mask]"),
        ("x = split(df, share=0.5)", "x = split(df, share=0.25)"),
        ("x = model.fit(X, y)", "x = model.fit(X[::2], y[::2])"),
        ("x = sorted(names)", "x = names"),
        ("x = len(df)", "x = len(df) + 1"),
    ],
)
def test_a_wrong_value_comes_first_and_no_value_last(solution, first):
    found = likely_mutants(plan_with(answer("x", solution)).cells[0])
    assert (found[0].source, found[-1].source) == (first, "pass")


def test_a_bank_is_not_held_to_the_further_kinds():
    cell = plan_with(answer("x", "x = df.dropna().mean()")).cells[0]
    assert list(mutants(cell).values()) == ["x = df.dropna().mean()", "pass"]


def test_rules_that_decide_no_score_are_advice_until_there_is_a_bank(tmp_path):
    course = make_course(tmp_path, [answer("n", "n = 1 + 2"), checks("q1", 1, "assert n == 3")])
    proof = Course(course).assignment("quiz").check()
    assert proof.gaps == [] and len(proof.advice) == 2
    write_atomically(course / "answers/quiz/n.py", "# %% right: typed\nn = 3\n")
    assert set(proof.advice) <= set(Course(course).assignment("quiz").check().gaps)
