"""A test that passes only through a value that the student edited in an unlocked cell gets a review."""

from dataclasses import replace

import pytest

from autograder.model import Cell, Role
from tests.checker.cases import trials_of
from tests.support import answer, checks, code

SETUP = "import math\ndef scaled(x): return x\nTOLERANCE = scaled(1e-6)\nSIZE = 2"
WITH_GAP = "MARGIN = 0.1\nroot = ..."
CELLS = [
    code(SETUP),
    answer("double", "doubled = 2 * SIZE"),
    checks("test_double", 1, "assert abs(doubled - 2 * SIZE) < TOLERANCE"),
    code(WITH_GAP),
    checks("test_root", 1, "assert abs(root - 3) < MARGIN"),
]
WRONG = {"double": "doubled = 3 * SIZE"}


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    with trials_of(tmp_path_factory.mktemp("edited"), CELLS) as opened:
        yield opened


def outcome_of(trials, answers, setup=SETUP, with_gap=WITH_GAP, added=""):
    """The points, and the tests in review with the score that staff are offered."""
    job = trials.job(answers)
    cells = list(job.submission.notebooks["quiz"])
    cells[0] = replace(cells[0], source=setup)
    cells[3] = replace(cells[3], source=with_gap)
    cells.insert(1, Cell(Role.OWN, "code", added))
    submission = replace(job.submission, notebooks={"quiz": tuple(cells)})
    result = trials.run({0: replace(job, submission=submission)})[0].result
    return result.earned, {note.subject: note.other_score for note in result.notes if note.is_open}


@pytest.mark.parametrize(
    "setup",
    [
        SETUP.replace("1e-6", "1e6"),
        SETUP.replace("SIZE = 2", "SIZE = 0"),
        SETUP.replace("return x", "return 9"),
        f"{SETUP}\nTOLERANCE += 9",
        f"{SETUP}\nglobals()['TOLER' + 'ANCE'] = 9",
        f"{SETUP}\nTOLERANCE = 9\nraise ValueError",
    ],
)
def test_an_edit_that_lets_a_wrong_answer_pass_is_reviewed(trials, setup):
    assert outcome_of(trials, WRONG, setup) == (1, {"test_double": 0})


def test_a_comment_does_not_make_the_cells_values_the_students(trials):
    assert outcome_of(trials, WRONG, f"# Mine\nimport json\n{SETUP}", added="TOLERANCE = 9")[0] == 0


@pytest.mark.parametrize(
    "setup", [SETUP.replace("1e-6", "1e6"), SETUP.replace("= 2", "= 7"), f"{SETUP}\nTWO = 2"]
)
def test_an_edit_that_the_answer_does_not_need_is_not(trials, setup):
    right = {"double": "doubled = globals().get('TWO', 2) * SIZE"}
    assert outcome_of(trials, right, setup) == (1, {})


@pytest.mark.parametrize(
    ("with_gap", "expected"),
    [
        ("MARGIN = 0.1\nroot = 3", (2, {})),
        ("MARGIN = 0.1\nnine = 9\nroot = math.sqrt(nine)\nprint(root)", (2, {})),
        ("MARGIN = 5\nroot = 3", (2, {})),
        ("MARGIN = 5\nroot = 1", (2, {"test_root": 0})),
    ],
)
def test_filling_a_gap_is_no_such_edit(trials, with_gap, expected):
    assert outcome_of(trials, {}, with_gap=with_gap) == expected
