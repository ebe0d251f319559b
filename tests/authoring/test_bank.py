"""What `check` demands of the bank's answers, of the mutants, and of hints that are worked out."""

import pytest

from autograder import Course, Refused, UserError
from autograder.authoring.mutants import mutants
from autograder.files import write_atomically
from tests.support import answer, checks, given, make_course, plan_of, pokergrade

SETUP = given("setup", "import nbchecks, random")


def quiz(root, cells, bank, settings="carry_forward = true\n"):
    make_course(root, [SETUP, *cells], settings)
    for key, text in bank.items():
        write_atomically(root / f"answers/quiz/{key}.py", text)
    return Course(root).assignment("quiz")


def wrong(title, source, more=""):
    return f"# %% wrong: {title}\n# hint: No\n{more}\n{source}\n"


def test_a_loss_on_another_question_is_a_gap_unless_the_bank_says_why(tmp_path):
    cells = [answer("a", "a = 3"), checks("test_a", 1, "assert a % 3 == 0, 'No.'")]
    cells += [answer("b", "b = 1"), checks("test_b", 1, "assert b == a % 2, 'No.'")]
    why = "# also loses: b: an even number is absurd"
    bank = wrong("spills", "a = 2") + wrong("says why", "a = 4", why) + wrong("stale", "a = 5", why)
    spills, stale = quiz(tmp_path, cells, {"a": bank, "b": wrong("0", "b = 0")}).check(seeds=1).gaps
    assert "'spills' also loses points on b" in spills and "'stale' loses nothing on b" in stale
    assert quiz(tmp_path, cells, {}, settings="").check(seeds=1).gaps == []
    with pytest.raises(UserError, match="does not say why"):
        quiz(tmp_path, cells, {"a": wrong("bare", "a = 2", "# also loses: b")}).check()


def test_a_score_that_varies_with_the_seed_is_a_gap(tmp_path):
    cells = [answer("f", "def f(): return 1"), checks("test_f", 1, "assert f() > 0.5, 'No.'")]
    bank = wrong("guesses", "def f(): return random.random()") + wrong(
        "low", "def f(): return random.random() / 2"
    )
    gaps = quiz(tmp_path, cells, {"f": bank}, settings="").check().gaps
    assert any("'guesses' scores 0 or 1, depending on the seed" in gap for gap in gaps)
    assert not any("'low'" in gap for gap in gaps)


def test_a_surviving_mutant_is_a_gap_until_it_is_caught_or_called_equivalent(tmp_path):
    def cells(cases):
        test = f"nbchecks.function('size', {cases}, abs, 'No.')"
        return [answer("size", "def size(x):\n    return -x if x < 0 else x"), checks("test_size", 1, test)]

    bank = wrong("one", "def size(x): return 7")
    quiz(tmp_path, cells([[2], [0]]), {"size": bank})
    printed = pokergrade("check", "--mutate", "--seeds", 1, "--course", tmp_path, expect=1).stdout
    assert "add `# %% equivalent: size: -x -> x` to answers/quiz/size.py" in printed

    bank += "# %% equivalent: size: x < 0 -> x <= 0\n# Zero has no sign.\n# %% equivalent: size: gone\n"
    [gap] = quiz(tmp_path, cells([[0.5], [-0.5]]), {"size": bank}).check(mutate=True, seeds=1).gaps
    assert "`size: gone` equivalent, but no such mutant survives" in gap


def test_one_answer_in_the_bank_calls_for_a_wrong_one_for_every_test(tmp_path):
    cells = [answer("a", "a = 3"), checks("test_a", 1, "assert a == 3, 'No.'")]
    cells += [answer("b", "b = 1"), checks("test_b", 1, "assert b == 1, 'No.'")]
    proof = quiz(tmp_path, cells, {"a": wrong("even", "a = 2")}).check(seeds=1)
    [gap] = proof.gaps
    assert gap.startswith("test_b catches no wrong answer") and not proof.advice and not proof.mutants


def test_only_the_solution_is_mutated(tmp_path):
    cell = answer("f", "    return x + 1")
    cell["source"] = f"LIMIT = 5\ndef f(x):\n    '''Add 1.'''\n{cell['source']}"
    found = mutants(plan_of(make_course(tmp_path, [cell]), "quiz").cells[0])
    assert "f: x + 1 -> x - 1" in found and all(
        "LIMIT = 5" in code and "Add 1." in code for code in found.values()
    )


@pytest.mark.parametrize(
    "test",
    [
        "nbchecks.number('n', 624, mistakes={156: 'Times four is 624.'})",
        "hint = 'It comes to 624'\nassert n == 624, hint",
        "if n != 624:\n    raise AssertionError('624')",
        "want = 13 * 48\nassert n == want, f'Expected {want}.'",
    ],
)
def test_a_hint_that_gives_the_answer_stops_a_release_however_it_is_made(tmp_path, test):
    with pytest.raises(Refused, match="the value of `n`"):
        quiz(tmp_path, [answer("n", "n = 52 * 12"), checks("test_n", 1, test)], {}).release()


def test_a_hint_for_one_mistake_may_not_work_the_answer_out_but_may_repeat_a_right_number(tmp_path):
    test = "nbchecks.number('n', 624, 'No.', {156: f'No: {4 * 156}.'})\nassert half == 312, f'No: halve {n}.'"
    cells = [answer("n", "n = 52 * 12\nhalf = n // 2"), checks("test_n", 1, test)]
    bank = wrong("no suit", "n = half = 156") + wrong("no half", "n = half = 624")
    [gap] = quiz(tmp_path, cells, {"n": bank}).check(seeds=1).gaps
    assert "'no suit' is told the value of `n`" in gap
