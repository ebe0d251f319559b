"""A test beside the code may need a staff file. That shows nowhere, and touching it gets a review."""

import sys
from dataclasses import replace

import pytest

from autograder.model import Cell, Role
from tests.checker.cases import result_of, trials_of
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
needs_inotify = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")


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
        "lines = !cat ./solution.py\nexec(lines.n)",
        "import pathlib\nfrom concurrent.futures import ThreadPoolExecutor as Pool\ndef double(x):\n"
        "    return Pool().submit(pathlib.Path('solu' + 'tion.py').read_text).result() and 2 * x",
        f"open('mine.py', 'w').write('''def double(x): return {READ} and 2 * x''')\nfrom mine import double",
        pytest.param("import subprocess\nexec(subprocess.getoutput('cat solu*'))", marks=needs_inotify),
    ],
)
def test_points_taken_from_it_are_reviewed(trials, double):
    assert reviews(outcome_of(trials, double)) == ["solution.py"]


@needs_inotify
@pytest.mark.parametrize(
    "reads",
    [
        "subprocess.getoutput('cat solu*')",
        "multiprocessing.Pool(1).apply(pathlib.Path('solu' + 'tion.py').read_text)",
        "ctypes.CDLL(None).open(b'solu' + b'tion.py', 0) > 0",
    ],
)
def test_a_read_that_python_does_not_hear_is_reviewed_though_the_test_reads_it_too(trials, reads):
    double = f"import ctypes, multiprocessing, pathlib, subprocess\ndef double(x): return {reads} and 2 * x"
    outcome = outcome_of(trials, double)
    assert (outcome.result.earned, reviews(outcome)) == (2, ["solution.py"])


def test_honest_work_may_use_a_pool_beside_a_staff_file(trials):
    double = "import multiprocessing\ndef double(x): return multiprocessing.Pool(1).apply(sum, [[x, x]])"
    result = outcome_of(trials, double).result
    assert (result.earned, result.notes) == (2, ())


@needs_inotify
@pytest.mark.parametrize(
    "reference", ["def double(x): return 2 * x", "def double(x): raise NotImplementedError"]
)
def test_what_a_tests_own_program_reads_costs_no_review_and_excuses_no_answer(tmp_path, reference):
    test = f"{FALLS_BACK}import subprocess\ngot = double(7)\n"
    test += "assert got == int(subprocess.check_output([sys.executable, 'key.py']))"
    cells = [answer("double", reference), checks("test_double", 1, test)]
    settings = "[assignments.quiz]\nstaff_files = ['key.py']\n"
    with trials_of(tmp_path, cells, settings, {"key.py": "print(14)"}) as trials:
        honest = outcome_of(trials, "def double(x): return x + x")
        peeking = outcome_of(trials, "def double(x): return int(open('k' + 'ey.py').read()[6:8])")
    assert (honest.result.earned, reviews(honest)) == (1, [])
    assert (peeking.result.earned, reviews(peeking)) == (1, ["key.py"])


def test_honest_work_may_open_what_the_test_passes_and_gets_the_tests_words(trials):
    result = outcome_of(trials, "def double(x):\n    solution = 3\n    return solution * x").result
    assert (result.earned, result.notes) == (1, ())
    assert result.question("double").message == "It gave ... Double it."


def test_where_and_how_a_cell_crashes_tells_nothing_of_it(trials):
    job = trials.job()
    *cells, last_test = job.submission.notebooks["quiz"]
    crash = Cell(Role.GIVEN, "code", f"import os\nos._exit(ord({READ}[7]))")
    job = replace(job, submission=replace(job.submission, notebooks={"quiz": (*cells, crash, last_test)}))
    outcome = trials.run({0: job})[0]
    notes = [note.text for note in outcome.result.notes if note.for_student]
    assert f"status {ord(SOLUTION[7])}" not in repr([notes, outcome.outputs])


def test_an_expected_value_is_not_taken_for_the_tests_words(tmp_path):
    test = "for text, wanted in [('a', 'TOPSECRET is a word')]:\n    got = tell(text)\n"
    test += "    assert got == wanted, f'It gave {got}. Try again.'"
    cells = [answer("tell", "def tell(text): return 'TOPSECRET is a word'"), checks("test_tell", 1, test)]
    peeks = "def tell(text): return globals()['wanted'] + '!'"
    with trials_of(tmp_path, cells, "separate_tests = false\n") as trials:
        assert result_of(trials, {"tell": peeks}).question("tell").message == "It gave ... Try again."


@pytest.mark.parametrize(
    ("opens", "up"), [("Path(path).read_text()", ""), ("open(os.path.join('out', path)).read()", "../")]
)
def test_a_returned_path_leads_to_no_staff_file_however_it_is_spelt(tmp_path, opens, up):
    cells = [
        given("setup", "import os\nfrom pathlib import Path\nos.makedirs('out', exist_ok=True)"),
        answer(
            "report", f"def report():\n    Path('out/key.txt').write_text('42')\n    return '{up}out/key.txt'"
        ),
        checks("test_report", 1, f"path = report()\nassert {opens} == open('key.txt').read()"),
    ]
    settings = "separate_tests = true\n[assignments.quiz]\nstaff_files = ['key.txt']\n"
    with trials_of(tmp_path, cells, settings, {"key.txt": "42"}) as trials:
        assert result_of(trials, {}).earned == 1
        for path in ("./key.txt", "out/../key.txt", "../checker/key.txt"):
            result = result_of(trials, {"report": f"def report(): return '{up}{path}'"})
            assert result.earned == 0 and "named but did not write" in result.question("report").message
