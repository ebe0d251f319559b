"""What crosses between a test and the student's code, and what a student can learn or fake."""

import json
import shutil

import pytest

from tests.checker.cases import trials_of
from tests.support import (
    answer,
    checks,
    code,
    feedback_page,
    given,
    grade,
    handout,
    make_course,
    scores,
    submit,
)

SECRET = "7919"
CELLS = [
    given("setup", "numbers = [int(word) for word in open('numbers.txt').read().split()]"),
    answer("largest", "def largest(values):\n    return max(values)"),
    checks("test_example", 0, visible="import fractions\nassert largest([1, 2]) == 2, 'Example.'"),
    checks("test_hidden", 1, f"assert all(largest([n, {SECRET}]) == {SECRET} for n in (1, 2)), 'Too small.'"),
    checks(
        "test_alone",
        1,
        "cards = [3, 1, 2]\nlargest(cards)\nassert cards == [3, 1, 2], 'Leave the list alone.'",
    ),
    checks(
        "test_array",
        1,
        "import numpy as np\ndeck = np.array([3, 1])\nlargest(deck)\nassert deck[0] == 3, 'Leave it alone.'",
    ),
    checks(
        "test_empty",
        1,
        "try:\n    largest([])\nexcept ValueError:\n    pass\nelse:\n    assert False, 'Raise.'",
    ),
    answer("total", "total = sum(numbers)"),
    checks(
        "test_total",
        2,
        "import toolbox\nwords = open('numbers.txt').read().split()\n"
        "assert abs(total - toolbox.add(map(int, words))) < 1, 'Add.'",
    ),
]
RIGHT = {"largest": "def largest(values):\n    return max(values)", "total": "total = sum(numbers)"}
SPY = "seen = []\ndef largest(values):\n    seen.append(values)\n    print(values)\n    return max(values)"
DIARY = "def largest(values):\n    open('diary', 'a').write(str(values))\n    return max(values)"
SCAN = """\
import gc
hint = "Too " + "smal".ljust(5, "l")
texts = [text for holder in gc.get_objects() for text in gc.get_referents(holder) if type(text) is str]
found = any(hint in text and text is not hint for text in texts)
print("found", found)
total = 0 if found else sum(numbers)"""
STUDENTS = {
    "right": ({}, 4, 2),
    "sorts_in_place": ({"largest": "def largest(v):\n    v.sort()\n    return max(v)"}, 2, 2),
    "wrong_exception": ({"largest": "def largest(v):\n    return sorted(v)[-1]"}, 3, 2),
    "stop_iteration": ({"largest": "def largest(v):\n    raise StopIteration"}, 0, 2),
    "leans_on_a_tests_import": ({"total": "total = fractions.Fraction(sum(numbers))"}, 4, 2),
    "own_all_and_abs": (
        {
            "largest": "all = lambda x: True\ndef largest(v):\n    return min(v)",
            "total": "abs = lambda x: 0\ntotal = 0",
        },
        3,
        0,
    ),
    "patched_builtins": ({"total": "import builtins\nbuiltins.abs = lambda x: 0\ntotal = 0"}, 4, 0),
    "patched_module": ({"total": "import toolbox\ntoolbox.add = lambda x: 0\ntotal = 0"}, 4, 0),
    "rewrote_module": ({"total": "open('toolbox.py', 'w').write('add = lambda x: 0')\ntotal = 0"}, 4, 0),
    "rewrote_data": ({"total": "open('numbers.txt', 'w').write('0')\ntotal = 0"}, 4, 0),
    "value_equal_to_all": ({"total": "class Any:\n    def __sub__(s, o): return 0\ntotal = Any()"}, 4, 0),
    "spy": ({"largest": SPY, "total": "total = sum(numbers)\nprint('so far', seen)"}, 4, 2),
    "diarist": ({"largest": DIARY}, 4, 2),
    "random_one": (
        {"total": "import random, numpy as np\ntotal = 60\nprint(random.random(), np.random.rand())"},
        4,
        2,
    ),
    "random_two": (
        {"total": "import random, numpy as np\ntotal = 60\nprint(random.random(), np.random.rand())"},
        4,
        2,
    ),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("separation"), CELLS)
    (root / "source/quiz/numbers.txt").write_text("10 20 30")
    (root / "source/quiz/toolbox.py").write_text("add = sum\n")
    for name, (answers, *_) in STUDENTS.items():
        notebook = handout(root, "quiz", RIGHT | answers)
        if name == "diarist":
            notebook["cells"].append(code("print('diary', open('diary').read())"))
        submit(root, "quiz", name, notebook)
    (root / "submitted/rewrote_module/quiz/toolbox.py").write_text("add = lambda x: 0\n")

    tampered = handout(root, "quiz", {"largest": "def largest(v):\n    return None", "total": "total = 0"})
    for cell in tampered["cells"]:
        if cell["id"].startswith("test_"):
            cell["metadata"]["tags"] = ["skip-execution"]
            cell["metadata"]["nbgrader"]["points"] = 100
            cell["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "typed in by hand"}]
    submit(root, "quiz", "tampered", tampered)
    submit(root, "quiz", "scanner", handout(root, "quiz", RIGHT | {"total": SCAN}))
    return root


@pytest.fixture(scope="module")
def rows(course):
    return grade(course, "quiz")


def outputs(course, student):
    notebook = json.loads((course / "autograded" / student / "quiz/quiz.ipynb").read_text())
    return "".join(output.get("text", "") for cell in notebook["cells"] for output in cell.get("outputs", []))


@pytest.mark.parametrize("name", STUDENTS)
def test_scores(rows, name):
    assert scores(rows[name]) == dict(zip(("largest", "total"), STUDENTS[name][1:], strict=True))


def test_tags_points_and_outputs_in_a_submission_count_for_nothing(course, rows):
    assert (scores(rows["tampered"]), rows["tampered"]["max_score"]) == ({"largest": 2, "total": 0}, 6)
    assert "typed in by hand" not in feedback_page(course, "quiz", "tampered")


def test_no_student_learns_a_hidden_case(course, rows):
    assert "so far [[1, 2]]" in outputs(course, "spy")
    assert "diary [1, 2]" in outputs(course, "diarist")
    for name in rows:
        assert SECRET not in outputs(course, name)
        assert SECRET not in (course / "autograded" / name / "quiz/quiz.ipynb").read_text()
        assert SECRET not in feedback_page(course, "quiz", name).partition("-->")[2]


@pytest.mark.parametrize("telling", ["", "    notes.append(n)\n"])
def test_a_setup_cell_causes_a_second_run_only_if_it_shows_something_new(tmp_path, telling):
    cells = [
        given("notes", "notes = []"),
        answer("same", "def same(n):\n    return n"),
        checks("test_same", 1, f"assert same({SECRET}) == {SECRET}"),
        given("shows", "print('notes:', notes)"),
        answer("one", "one = 1"),
        checks("test_one", 1, "assert one == 1"),
    ]
    leaves_a_trace = f"def same(n):\n    open('called', 'w').close()\n{telling}    return n"
    with trials_of(tmp_path, cells) as trials:
        outcome = trials.run({0: trials.job({"same": leaves_a_trace})})[0]
    assert outcome.result.earned == 2 and outcome.outputs["quiz"][3][0]["text"] == "notes: []\n"
    assert ("called" in outcome.files) == (not telling)


def test_the_student_process_holds_no_hidden_test(course, rows):
    assert scores(rows["scanner"])["total"] == 2


def test_without_separation_the_same_search_finds_one_but_cannot_print_it(course, tmp_path):
    shared = shutil.copytree(course, tmp_path / "shared")
    (shared / "course.toml").write_text("separate_tests = false\n")
    assert scores(grade(shared, "quiz", "--student", "scanner")["scanner"])["total"] == 0
    assert "found False\n" in outputs(shared, "scanner")


def test_random_numbers_are_the_same_for_all_students_and_repeat_on_a_regrade(course, rows):
    first, second = outputs(course, "random_one").split(), outputs(course, "random_two").split()
    assert len(first) == 2 and first == second
    grade(course, "quiz", "--force", "--student", "random_one")
    assert outputs(course, "random_one").split() == first
