"""One slip costs once: later questions run again with the reference's answer in place of a wrong one."""

import sys

import pytest

from autograder import Course
from tests.checker.cases import parts_of, result_of, trials_of
from tests.support import (
    answer,
    by_student,
    checks,
    feedback_page,
    given,
    handout,
    insert_after,
    make_course,
    marked,
    submit,
)

SETUP = "import nbchecks, math\nOFFSET = 0\ndef unit(): return 1\nclass Bad(ValueError): pass"
DOUBLE = "def double(x):\n    if x is None:\n        raise Bad('none')\n    return 2 * x * unit() + OFFSET"
QUAD = "def quad(x):\n    return double(double(x))"
APPLY = "def apply(f, items):\n    items[:] = map(f, items)\n    return (math.floor(item) for item in items)"
WATCHING = """
with nbchecks.watch("unit", "math.floor") as calls:
    got = doubled([1, 2])
assert got == ([2, 4], [2, 4]), f"It gave {got}. Change the list too."
assert len(calls) == 4, "Use the earlier answers."
"""
HELPERS = """
def _check(name, x, y, hint): nbchecks.equal(_call(name, x), y, hint)
def _call(name, x): return nbchecks.call(name, x)
"""
CELLS = [
    given("setup", SETUP),
    answer("double", DOUBLE),
    checks("test_helpers", 0, HELPERS),
    checks("test_double", 1, "_check('double', 3, 6, 'Twice.')"),
    answer("quad", QUAD),
    checks("test_quad", 2, "_check('quad', 3, 12, 'Four times.')"),
    checks("test_quad_negative", 1, "_check('quad', -1, -4, 'Mind the sign.')"),
    answer("big", "big = quad(250)"),
    checks("test_big", 1, "nbchecks.number('big', 1000)"),
    answer("count", "count = 7"),
    checks("test_count", 1, "nbchecks.number('count', 7)"),
    answer("more", "more = count + 1"),
    checks("test_more", 1, "nbchecks.number('more', 8)"),
    answer("apply", APPLY),
    checks("test_apply", 1, "assert list(apply(abs, [-1])) == [1], 'Apply it.'"),
    answer("doubled", "def doubled(items):\n    return list(apply(lambda x: double(x), items)), items"),
    checks("test_doubled", 1, WATCHING),
]
WRONG = {"double": "def double(x):\n    return x * x"}


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    settings = "carry_forward = true\n[limits]\nseconds = 1\n"
    with trials_of(tmp_path_factory.mktemp("course"), CELLS, settings) as opened:
        yield opened


def lost(result):
    return {q.key: q.max_score - q.earned for q in result.questions if q.earned < q.max_score}


def told(result):
    return {note.subject: note.text for note in result.notes if note.code == "carried_forward"}


@pytest.mark.parametrize(
    "slip",
    [
        WRONG["double"],
        "",
        "def double(x):\n    print(x)",
        "def double(x)\n    return",
        "def double(x):\n    while True: pass",
        "import os\ndef double(x):\n    os._exit(1)",
    ],
)
def test_any_slip_costs_its_own_points_alone(trials, slip):
    result = result_of(trials, {"double": slip})
    assert lost(result) == {"double": 1}
    assert told(result).keys() == {"quad", "big", "doubled"}
    assert all(text.endswith("Mend your answer to double.") for text in told(result).values())
    assert not any(question.message for question in result.questions if question.key != "double")


def test_a_question_that_is_wrong_without_the_slow_slip_is_not_called_slow(trials):
    answers = {
        "double": "def double(x):\n    while True: pass",
        "quad": "quad = lambda x: 2 * abs(double(x))",
    }
    notes = result_of(trials, answers, only=["double", "quad"]).notes
    assert ["quad" in note.text for note in notes if note.code == "slow"] == [False]


def test_a_value_is_carried_as_a_function_is(trials):
    assert trials.baseline.reference.result.notes == ()
    result = result_of(trials, {"count": "count = 6"})
    assert lost(result) == {"count": 1}
    assert told(result).keys() == {"more"}


@pytest.mark.parametrize("more", ["more = 7", "more = count + 2", ""])
def test_an_answer_that_is_wrong_by_itself_gains_nothing(trials, more):
    assert lost(result_of(trials, {"count": "count = 6.5", "more": more})) == {"count": 1, "more": 1}


def test_a_pasted_copy_of_the_slip_is_replaced_too(trials):
    assert lost(result_of(trials, WRONG | {"quad": f"{WRONG['double']}\n{QUAD}"})) == {"double": 1}


def test_the_students_helpers_and_changed_data_do_not_reach_the_reference(trials):
    answers = {"double": f"OFFSET = 5\ndef unit(): return 0\n{WRONG['double']}"}
    assert lost(result_of(trials, answers, only=["double", "quad"])) == {"double": 1}


def test_a_test_that_fails_alike_in_both_runs_shows_its_example(trials):
    own_slip = "def quad(x):\n    return double(double(x)) if x > 0 else 77"
    message = result_of(trials, WRONG | {"quad": own_slip}).question("quad").message
    assert (
        message
        == "This test fails even with the staff's `double`. quad(-1) returned 77, expected -4. Mind the sign."
    )


def test_a_blank_hand_out_earns_nothing(trials):
    assert result_of(trials, dict.fromkeys(trials.plan.reference_answers, "")).earned == 0


def test_two_slips_cost_their_own_points_and_both_are_named(trials):
    result = result_of(trials, WRONG | {"quad": "def quad(x):\n    return abs(double(double(x)))"})
    assert lost(result) == {"double": 1, "quad": 1}
    assert told(result)["big"].endswith("Mend your answer to double and quad.")
    assert result.question("quad").message == "This test fails even with the staff's `double`. Mind the sign."


def test_the_better_score_stands(trials):
    leans = "def quad(x):\n    return 12 if double(x) == 9 else 0"
    result = result_of(trials, WRONG | {"quad": leans}, only=["double", "quad"])
    assert lost(result) == {"double": 1, "quad": 1}
    assert "quad(-1) returned 0" in result.question("quad").message and "no more" in told(result)["quad"]


def test_the_students_own_helpers_stay_and_lead_to_the_slip(trials):
    through = "def twice(x):\n    return double(x)\ndef quad(x):\n    return twice(twice(x))"
    own = "def twice(x):\n    return x * x\ndef quad(x):\n    return twice(twice(x))"
    assert lost(result_of(trials, WRONG | {"quad": through})) == {"double": 1}
    assert lost(result_of(trials, WRONG | {"quad": own})) == {"double": 1, "quad": 3}


def test_callbacks_changes_iterators_and_wrappers_all_reach_the_replacement(trials):
    assert lost(result_of(trials, WRONG | {"apply": ""})) == {"double": 1, "apply": 1}
    assert lost(result_of(trials, {"apply": ""})) == {"apply": 1}


def test_the_replacements_exception_can_be_caught(trials):
    catches = "def quad(x):\n    try:\n        double(None)\n    except Bad:\n        return 4 * x"
    assert lost(result_of(trials, WRONG | {"quad": catches})) == {"double": 1}


def test_a_crash_in_the_second_run_keeps_the_replacement(trials):
    crashes = "import os\nfour = double(2)\ndef quad(x):\n    return os._exit(1) if x > 0 else double(x) * 2"
    result = result_of(trials, WRONG | {"quad": crashes}, only=["double", "quad"])
    assert lost(result) == {"double": 1, "quad": 2}


def test_a_hang_in_the_second_run_costs_only_its_own_test(trials):
    hangs = "def quad(x):\n    while x > 0: pass\n    return double(double(x))"
    result = result_of(trials, WRONG | {"quad": hangs}, only=["double", "quad"])
    assert lost(result) == {"double": 1, "quad": 2}


@pytest.mark.parametrize(
    "tells",
    [
        "return f'{double(4321)} Mind the sign.'",
        "raise type(f'E{double(4321)}', (Exception,), {})(double(4321))",
        "print(double(4321)); __import__(f'm{double(4321)}')",
        "open('out.txt', 'w').write(str(double(4321)))",
    ],
)
def test_nothing_that_the_replacement_said_comes_out(trials, tells):
    spy = f"def quad(x):\n    if x > 0:\n        return double(double(x))\n    {tells}\nprint(double(4321))"
    outcome = trials.run({0: trials.job(WRONG | {"quad": spy}, only=["double", "quad"])})[0]
    assert lost(outcome.result) == {"double": 1, "quad": 1}
    shown = [outcome.result.questions, [n for n in outcome.result.notes if n.for_student], outcome.outputs]
    assert "8642" not in repr([*shown, outcome.files])


def test_any_object_can_be_passed_to_the_reference(trials):
    passes = "class Six:\n    def __rmul__(self, n): return 6\ndef quad(x):\n    return 2 * double(Six())"
    result = result_of(trials, WRONG | {"quad": passes}, only=["double", "quad"])
    assert lost(result) == {"double": 1, "quad": 1}
    assert not any(note.is_open for note in result.notes)


def test_no_answer_enters_before_its_own_tests_have_run(tmp_path):
    """The last answer says, by passing, that it has found the first solution and neither of the others."""
    look = (
        "import gc, linecache\ndef look():\n    texts = repr([linecache.cache, In, gc.get_objects()[-9:]])\n"
    )
    look += "    return [f'SECRET{n}' in texts for n in (1, 2, 3)] == [True, False, False] and first() == 1"
    cells = [
        answer("first", "def first():\n    return 1  # SECRET1"),
        checks("test_first", 1, "assert first() == 1"),
        answer("look", "def look():\n    return True  # SECRET2"),
        checks("test_look", 1, "assert look()"),
        answer("last", "last = look()  # SECRET3"),
        checks("test_last", 1, "assert last is True"),
    ]
    with trials_of(tmp_path, cells, "carry_forward = true\n") as trials:
        assert lost(result_of(trials, {"first": "", "look": look, "last": "last = look()"})) == {"first": 1}


TABLES = [
    given("setup", "import pandas as pd\nraw = pd.DataFrame({'k': list('aabb'), 'v': [1, 1, 5, None]})"),
    answer("unique", "table = raw.drop_duplicates()"),
    checks("test_unique", 1, "assert len(table) == 3"),
    answer("whole", "table = table.dropna()"),
    checks("test_whole", 1, "assert len(table) == 2"),
    answer("column", "table['w'] = 2 * table.v"),
    checks("test_column", 1, "assert list(table.w) == [2, 10]"),
    answer("row", "class Row:\n    def __init__(self, w): self.half = w / 2"),
    checks("test_row", 1, "assert Row(3).half == 1.5"),
    answer("halves", "halves = [Row(w).half for w in table.w]"),
    checks("test_halves", 1, "assert halves == [1, 5]"),
]


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    with trials_of(tmp_path_factory.mktemp("tables"), TABLES, "carry_forward = true\n") as opened:
        yield opened


@pytest.mark.parametrize(
    "slips",
    [
        {"unique": "table = raw.copy()"},
        {"unique": "raw.dropna(inplace=True)\ntable = raw.drop_duplicates()"},
        {"whole": "table = table.fillna(0)"},
        {"column": "table['w'] = table.v"},
        {"row": "class Row:\n    def __init__(self, w): self.half = w"},
        {"unique": "", "column": "table['w'] = 3", "row": ""},
    ],
)
def test_tables_changes_in_place_and_classes_are_carried(tables, slips):
    result = result_of(tables, slips)
    assert lost(result) == dict.fromkeys(slips, 1)
    assert not any(note.is_open for note in result.notes)


@pytest.mark.parametrize("separate", ["true", "false"])
def test_the_reference_works_on_the_same_random_setup_data(tmp_path, separate):
    cells = [
        given("setup", "import random\nrandom.random()"),
        given("data", "data = [random.random() for _ in range(3)]\nrandom.shuffle(data)"),
        answer("ranked", "ranked = sorted(data)"),
        checks("test_ranked", 1, "assert ranked == sorted(data)"),
        answer("least", "least = ranked[0]"),
        checks("test_least", 1, "assert least == min(data)"),
    ]
    with trials_of(tmp_path, cells, f"carry_forward = true\nseparate_tests = {separate}\n") as trials:
        assert lost(result_of(trials, {"ranked": "ranked = [random.random()]"})) == {"ranked": 1}


def test_a_long_chain_runs_once_more_and_names_only_the_slip(tmp_path):
    cells = [given("setup", "def f0(x): return x")]
    for n in range(1, 30):
        cells += [
            answer(f"q{n}", f"def f{n}(x): return f{n - 1}(x) + 1"),
            checks(f"test_{n}", 1, f"assert f{n}(0) == {n}"),
        ]
    with trials_of(tmp_path, cells, "carry_forward = true\n") as trials:
        result = result_of(trials, {"q1": "def f1(x): return x"})
    assert lost(result) == {"q1": 1}
    assert told(result)["q29"].endswith(
        "the staff's `f1`. That raised its points from 0 to 1. Mend your answer to q1."
    )


@pytest.mark.parametrize("settings", ["separate_tests = false\n", ""])
def test_it_works_for_tests_beside_the_code(tmp_path, settings):
    beside = "import sys\nsys.setrecursionlimit(3000)\nassert quad(3) == 12, 'Four times.'"
    cells = [*CELLS[:5], checks("test_quad", 2, beside)]
    with trials_of(tmp_path, cells, f"carry_forward = true\n{settings}") as trials:
        assert not trials.plan.separate or trials.plan.cells[-1].in_process_reason
        assert lost(result_of(trials, WRONG)) == {"double": 1}


def test_a_function_that_a_later_question_defines_again_is_not_replaced_there(tmp_path):
    again = answer("again", "def double(x):\n    return x + x")
    cells = [*CELLS[:4], again, checks("test_again", 2, "assert double(3) == 6, 'Twice.'")]
    with trials_of(tmp_path, cells, "carry_forward = true\n") as trials:
        assert parts_of(result_of(trials, WRONG | {"again": "double = double"}))["test_again"].score == 0


def test_the_setting_regrades_and_the_page_says_what_to_mend(tmp_path):
    course = make_course(tmp_path, CELLS[:7])
    submit(course, "quiz", "ada", handout(course, "quiz", WRONG | {"quad": QUAD}))
    scores = []
    for settings in (
        "",
        "carry_forward = true\n[assignments.quiz]\ncarry_forward = false",
        "carry_forward = true",
    ):
        (course / "course.toml").write_text(settings)
        scores.append(by_student(Course(course).assignment("quiz").grade())["ada"].score)
    assert scores == [0, 0, 3]
    assert "Mend your answer to double." in feedback_page(course, "quiz", "ada")


def test_the_same_work_gets_the_same_score_and_a_notebooks_own_seed_holds(tmp_path):
    draws = "import random, numpy as np\ndef draw():\n    return {}"
    unseeded = "sum(g.random() for g in (random, random.Random(), np.random, np.random.default_rng())) / 4"
    cells = [
        answer("draw", draws.format("1")),
        checks("test_draw", 1, "# waive last-value: A score.\ndraw()"),
    ]
    course = make_course(tmp_path, cells)
    for student, value in [*((name, unseeded) for name in "abc"), ("seeded", "random.Random(1).random()")]:
        submit(course, "quiz", student, handout(course, "quiz", {"draw": draws.format(value)}))
    quiz = Course(course).assignment("quiz")
    first, second = ([standing.score for standing in quiz.grade(force=True)] for _ in "12")
    assert first == second == [first[0]] * 3 + [0.134364] and 0 < first[0] < 1


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a pool cannot run a notebook's functions")
def test_a_pools_processes_call_the_function_that_a_test_watches(tmp_path):
    pool = "from multiprocessing import Pool\ndef quad(x):\n    with Pool(1) as pool:\n"
    pool += "        return pool.apply(work, [pool.apply(double, [x])])\ndef work(x):\n    return double(x)"
    cells = [
        *CELLS[:5],
        checks("test_quad", 2, "with nbchecks.watch('double'):\n    assert quad(3) == 12, 'No.'"),
    ]
    with trials_of(tmp_path, cells) as trials:
        assert lost(result_of(trials, {"quad": pool})) == {}


def test_a_slip_is_carried_into_an_answer_that_goes_on_in_the_next_cell(tmp_path):
    cells = [*CELLS[:4], answer("out", "out = [double(3)]"), checks("test_out", 2, "assert out == [6]")]
    course = make_course(tmp_path, cells, "carry_forward = true\n")
    notebook = handout(course, "quiz", WRONG | {"out": "out = []"})
    submit(course, "quiz", "ada", insert_after(notebook, "out", "def fill(): out.append(double(3))\nfill()"))
    assert Course(course).assignment("quiz").grade()[0].score == 2


def question(key, solution, test):
    return [answer(key, solution), checks(f"test_{key}", 1, test)]


def carried(root, cells, answers):
    with trials_of(root, cells, "carry_forward = true\n") as trials:
        return result_of(trials, answers)


def test_a_test_of_an_earlier_answer_gains_nothing_where_it_stands_under_a_later_one(tmp_path):
    cells = [
        *question("cube", "def cube(x): return x**3", "assert cube(1) == 1"),
        *question("more", "def more(x): return cube(x) + 1", "assert more(2) == 9"),
        checks("test_cube_again", 8, "assert cube(5) == 125"),
    ]
    result = carried(tmp_path, cells, {"cube": ""})
    assert [part.score for part in parts_of(result).values()] == [0, 1, 0]


def test_an_expected_value_does_not_pass_for_a_hint(tmp_path):
    cells = [
        *question("plain", "plain = 'Attack at dawn'", "assert plain == 'Attack at dawn'"),
        *question("loud", "loud = plain.upper()", "assert loud.isupper(), f'Not in capitals: {loud}'"),
        checks("test_text", 1, "assert isinstance(loud, str)"),
    ]
    result = carried(tmp_path, cells, {"plain": "plain = None", "loud": "loud = plain"})
    assert result.earned == 1 and "dawn" not in repr(result)


def test_the_references_cell_has_what_its_examples_use(tmp_path):
    cells = [
        given("setup", "prices = [1, 2]"),
        *question("total", "print(prices)\ndef total(items): return sum(items)", "assert total([1, 2]) == 3"),
        *question("mean", "def mean(items): return total(items) / len(items)", "assert mean([1, 3]) == 2"),
    ]
    result = carried(tmp_path, cells, {"total": "def total(items): return 0"})
    assert lost(result) == {"total": 1} and not any(note.is_open for note in result.notes)


def test_a_carried_function_shares_the_notebooks_classes_and_sentinels(tmp_path):
    take = "def take(n):\n    if n > {}: raise Short\n    return NOTHING"
    safe = "def safe(n):\n    try: return take(n) is NOTHING\n    except Short: return 'short'"
    cells = [
        given("setup", "NOTHING = object()"),
        *question("Short", "class Short(Exception): pass", "assert issubclass(Short, Exception)"),
        *question("take", take.format(5), "take(5)"),
        *question("safe", safe, "assert [safe(5), safe(6)] == [True, 'short']"),
    ]
    assert lost(carried(tmp_path, cells, {"take": take.format(4)})) == {"take": 1}


def test_no_step_is_applied_twice_to_data_that_a_setup_helper_mentions(tmp_path):
    cells = [
        given("setup", "scale = 100\ndef peek(): return prices[0]"),
        *question("prices", "prices = [scale, 200]", "assert len(prices) == 2"),
        *question("scaled", "prices[0] /= scale", "assert prices[0] == 1"),
        *question("taxes", "taxes = [2 * price for price in prices]", "assert taxes == [2, 400]"),
        *question("first", "first = taxes[0]", "assert first == 2"),
    ]
    slips = {"prices": "prices = [100]", "taxes": "taxes = [3 * price for price in prices]"}
    assert lost(carried(tmp_path, cells, slips)) == {"prices": 1, "taxes": 1}


def test_a_value_that_a_given_line_makes_from_the_slip_is_carried(tmp_path):
    cell = "def unique(items):\n    {}\ndata = unique([2, 1, 2])"
    solution = "### BEGIN SOLUTION\n    return sorted(set(items))\n    ### END SOLUTION"
    cells = [
        marked("unique", cell.format(solution), solution=True),
        checks("test_unique", 1, "assert unique([1, 1]) == [1]"),
        *question("total", "total = sum(data)", "assert total == 3"),
    ]
    assert lost(carried(tmp_path, cells, {"unique": cell.format("return items")})) == {"unique": 1}


def test_answers_that_share_only_a_module_are_not_tested_again(tmp_path):
    cells = [
        given("setup", "import random"),
        *question("items", "items = [1, 2]", "assert len(items) == 2"),
        *question("die", "die = random.choice([6])", "assert die == 6"),
    ]
    slips = {"items": "items = [1]\nrandom.shuffle(items)", "die": "die = random.choice([5])"}
    assert not told(carried(tmp_path, cells, slips))


def test_a_question_without_a_solution_is_not_carried(tmp_path):
    cells = [
        *question("side", "side = ...", "assert side == 2"),
        *question("area", "area = ...", "assert area == 4"),
    ]
    assert carried(tmp_path, cells, {"side": "side = 1", "area": "area = side**2"}).notes == ()
