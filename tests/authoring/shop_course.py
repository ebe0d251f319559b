"""A small course on which the closing cell is compared with the grader."""

import json

from autograder import Course
from tests.authoring.student import filled
from tests.support import answer, checks, given, make_course, save_notebook, written

SETTINGS = """format = 1
timezone = "America/New_York"
review_if_uses = ["statistics"]
[limits]
seconds = 3
[assignments.quiz]
due = 2027-02-01
review_if_uses = ["shop.doubled"]
[assignments.quiz.questions.total]
review_if_uses = ["math.fsum"]
"""
FILES = {
    "prices.txt": b"120\n345\n",
    "shop.py": b'__all__ = ["doubled", "TAX"]\nTAX = 0\ndoubled = inner = lambda n: n + n\n',
}
CELLS = [
    given("intro", "## Question 1\n\nDefine `double`, `quad`, `total` and `secret`.", "markdown"),
    given("setup", "import shop\nSIZES = [1, 2]"),
    answer("double", "def double(x):\n    return 2 * x"),
    checks("test_double", 1, visible="assert double(2) == 4, 'It is 4.'"),
    checks("test_double_negative", 2, "assert double(-7919) == -15838, 'Hush.'"),
    answer("quad", "def quad(x):\n    return double(double(x))"),
    checks("test_quad", 1, visible="assert [quad(size) for size in SIZES] == [4, 8], 'Four times.'"),
    answer("total", "total = sum(map(int, open('prices.txt')))"),
    checks("test_total", 2, visible="2 if total % 15 == 0 else 1"),
    answer("secret", "staffs_own_helper = 41\nsecret = staffs_own_helper + 1"),
    checks("test_secret", 1, "assert secret == 42, 'No.'", "# Hidden"),
    given("why_question", "## Question 2\n\nWhy?", "markdown"),
    written("why", 1),
]
VISIBLE_TESTS = ("test_double", "test_quad", "test_total")
FULL_MARKS = 7  # of the tests
ANSWERS = {
    "double": "def double(x):\n    return x + x",
    "quad": "def quad(x):\n    return 2 * double(x)",
    "total": "total = sum(int(line) for line in open('prices.txt'))",
    "secret": "secret = 6 * 7",
    "why": "It evens out.",
}
RIGHT = dict.fromkeys(ANSWERS, "passed") | {"secret": "no check", "why": "written"}
OLD_DOUBLE = "def double(x):\n    return abs(2 * x)"  # which fails only the hidden test


def released_course(root, settings=SETTINGS):
    make_course(root, CELLS, settings)
    write_files(root / "source/quiz", FILES)
    Course(root).assignment("quiz").release(single=True)
    return root


def write_files(folder, files):
    for name, data in files.items():
        save_notebook(folder / name, data)


def solved(course, released="release/quiz/quiz.ipynb"):
    """The hand-out, with right answers."""
    return filled(json.loads((course / released).read_bytes()), ANSWERS)


def passes_visible_checks(standing):
    parts = [part for question in standing.questions for part in question.parts]
    return all(part.score == part.points for part in parts if part.grade_id in VISIBLE_TESTS)
