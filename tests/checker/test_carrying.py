"""One slip costs once: later questions run again with the reference's function in place of a wrong one."""

import sys
import textwrap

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


def test_right_work_and_a_wrong_value_are_not_run_again(trials):
    assert trials.baseline.reference.result.notes == ()
    result = result_of(trials, {"count": "count = 6"})
    assert (lost(result), result.notes) == ({"count": 1, "more": 1}, ())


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


def test_what_a_replacement_took_and_gave_is_not_compared_again_at_every_later_call(tmp_path):
    """Else the comparing gives up, after a long while, and a change to an argument no longer arrives."""
    many = "rows = [[n] for n in range(1500)]\nkept = [grow(row) for row in rows]\nsize = sum(map(len, rows))"
    cells = [
        answer("grow", "def grow(row):\n    row.append(0)\n    return [row[0]]"),
        checks("test_grow", 1, "assert grow([1]) == [1], 'Grow it.'"),
        answer("size", f"def count():\n{textwrap.indent(many, '    ')}\n    return size\n{many}"),
        checks("test_size", 1, "assert size == count() == 3000, 'Use grow.'"),
    ]
    with trials_of(tmp_path, cells, "carry_forward = true\n") as trials:
        assert lost(result_of(trials, {"grow": "def grow(row): pass"})) == {"grow": 1}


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


def test_what_cannot_cross_asks_for_a_person(trials):
    passes = "class Three:\n    def __rmul__(self, n): return 6\ndef quad(x):\n    return 2 * double(Three())"
    result = result_of(trials, WRONG | {"quad": passes}, only=["double", "quad"])
    assert [(note.code, note.for_student) for note in result.notes if note.is_open] == [
        ("not_carried", False)
    ]


def test_the_reference_runs_apart_with_only_the_hand_outs_files_and_no_later_solution(tmp_path):
    look = "import os\ndef look():\n    return [os.getpid() != run('os.getpid()'), run('os.listdir()'), "
    look += "run('\"look\" in globals()'), 'ev' + 'al(' in repr([In, run]), os.listdir()]"
    cells = [
        given("setup", "import os"),
        answer("run", "def run(text):\n    return eval(text)"),
        checks("test_run", 1, "assert run('1 + 1') == 2, 'Evaluate.'"),
        answer("look", "def look():\n    return [True, ['data.txt'], False, False, ['data.txt']]"),
        checks("test_look", 1, "assert look() == [True, ['data.txt'], False, False, ['data.txt']], 'No.'"),
    ]
    settings = "carry_forward = true\n[assignments.quiz]\nstaff_files = ['key.txt']\n"
    with trials_of(tmp_path, cells, settings, {"key.txt": "secret", "data.txt": ""}) as trials:
        assert lost(result_of(trials, {"run": "", "look": look})) == {"run": 1}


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
