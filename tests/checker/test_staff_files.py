"""A test beside the code may need a staff file. That shows nowhere, and touching it gets a review."""

import pytest

from tests.checker.cases import trials_of
from tests.support import answer, checks, given

SOLUTION = '''"""The TOPSECRET way to double a number is to add."""
def double(x):
    return x + x  # TOPSECRET
def label(x):
    return f"TOPSECRET label of {x}"
def verify(got):
    assert got == 14, f"It gave {got}. Double it."
'''
FALLS_BACK = "import sys\nsys.setrecursionlimit(3000)\n"
CELLS = [
    given("setup", "import nbchecks"),
    answer("double", "def double(x): return 2 * x"),
    checks("test_double", 1, f"{FALLS_BACK}import solution\nsolution.verify(double(7))"),
    answer("size", "def size(path): return len(open(path).read())"),
    checks("test_size", 1, f"{FALLS_BACK}assert size('words.txt') == 9"),
]
READ = "open('solu' + 'tion.py').read()"


@pytest.fixture(scope="module", params=["", "separate_tests = false\n"])
def trials(request, tmp_path_factory):
    settings = f"{request.param}[assignments.quiz]\nstaff_files = ['solution.py', 'words.txt']\n"
    files = {"solution.py": SOLUTION, "words.txt": "TOPSECRET"}
    with trials_of(tmp_path_factory.mktemp("staff"), CELLS, settings, files) as opened:
        yield opened


def outcome_of(trials, double):
    return trials.run({0: trials.job({"double": double})})[0]


def reviews(outcome):
    return [note.subject for note in outcome.result.notes if note.code == "staff_file"]


@pytest.mark.parametrize(
    "tells",
    [
        f"raise ValueError({READ})",
        f"return {READ}",
        f"print({READ})",
        f"raise type({READ}[7:16], (Exception,), {{}})",
        f"__import__({READ}[7:16])",
        f"import nbchecks\n    nbchecks.Answer(0, lambda: {READ}[:99]).fail()",
    ],
)
def test_a_staff_file_shows_nowhere(trials, tells):
    outcome = outcome_of(trials, f"def double(x):\n    {tells}")
    notes = [note.text for note in outcome.result.notes if note.for_student]
    assert "TOPSECRET" not in repr([[q.message for q in outcome.result.questions], notes, outcome.outputs])
    assert reviews(outcome) == ["solution.py"]


@pytest.mark.parametrize(
    "double",
    [
        "from solution import double",
        "def double(x):\n    import solution\n    return solution.double(x)",
        "double = __import__('solu' + 'tion').double",
        f"exec({READ})",
    ],
)
def test_points_taken_from_it_are_reviewed(trials, double):
    assert reviews(outcome_of(trials, double)) == ["solution.py"]


def test_honest_work_may_open_what_the_test_passes_and_gets_the_tests_words(trials):
    result = outcome_of(trials, "def double(x):\n    solution = 3\n    return solution * x").result
    assert (result.earned, result.notes) == (1, ())
    assert result.question("double").message == "It gave ... Double it."
