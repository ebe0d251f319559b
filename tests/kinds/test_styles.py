"""Every kind of question, answered in many styles: no score differs from a real kernel's without a review."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from autograder import Course
from autograder.analysis.names import defined_names
from tests.kinds.styles import RESTYLE, STYLES
from tests.kinds.test_kinds import KINDS, POINTS, cells_of, stock_scores
from tests.support import automatic_scores, handout, make_course, nbgrader, submit

pytestmark = pytest.mark.slow

SEED = 7
STUDENTS = 8


def restyled_answers(chance):
    """One student's answers. Each is a right or a wrong one, in a style of its own."""
    answers = {}
    for kind in KINDS:
        source = chance.choice([*kind.right, kind.wrong])
        names = defined_names(kind.right[0], imports=False)
        answers[kind.name] = f"{source}\nrestyle({names}, {chance.choice(STYLES)!r})"
    first = KINDS[0].name
    return answers | {first: RESTYLE + answers[first]}


def test_no_score_differs_from_a_real_kernels_without_a_review(tmp_path):
    cells = [cell for kind in KINDS for cell in cells_of(kind)]
    ours = make_course(tmp_path / "ours", cells, "separate_tests = true\n", "kinds")
    nbgrader(ours, "generate_assignment", "kinds")
    theirs = shutil.copytree(ours, tmp_path / "theirs")
    chance = random.Random(SEED)
    answers = {f"s{number}": restyled_answers(chance) for number in range(STUDENTS)}
    for student in answers:
        for course in (ours, theirs):
            submit(course, "kinds", student, handout(ours, "kinds", answers[student]))
    with ThreadPoolExecutor() as pool:
        by_stock = pool.submit(stock_scores, theirs)
        standings = Course(ours).assignment("kinds").grade()

    scores = automatic_scores(ours, "kinds")
    stock = by_stock.result()
    reviewed = {
        (standing.student, "kinds", note.subject)
        for standing in standings
        for note in standing.notes
        if note.is_open
    }
    differing = {key for key in stock if scores[key] != stock[key]}
    silent = {key: answers[key[0]][key[2].removeprefix("test_")] for key in differing - reviewed}
    assert silent == {}
    # Neither a class that fails everything nor a review of everything would show anything.
    assert 0.4 < sum(score == POINTS for score in stock.values()) / len(stock) < 0.8
    assert len(reviewed - differing) < 0.02 * len(stock)
