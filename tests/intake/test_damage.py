"""Harmless damage changes no score: many mixes on a small assignment."""

import random

import pytest

from tests.intake import damage
from tests.intake.sample import RIGHT, TESTS, WRONG_SQUARE, answer, doubts, hand_in, passed, read

IN_STEPS = (
    "import math as m\nhalf = m.floor(WIDTH / 2)\narea = 4 * half**2\nperimeter = 0\nperimeter += 8 * half"
)
STUDENTS = {
    "right": (RIGHT, TESTS),
    "right in steps": (RIGHT | {"table": IN_STEPS}, TESTS),
    "wrong": (RIGHT | {"square": WRONG_SQUARE}, {"test_perimeter", "test_cube"}),
    "mostly blank": ({"cube": RIGHT["cube"]}, {"test_cube"}),
    "blank": ({}, set()),
}


@pytest.mark.parametrize("student", STUDENTS)
@pytest.mark.slow
def test_random_mixes(tmp_path, student):
    answers, expected = STUDENTS[student]
    for seed in range(100):
        files, kinds = damage.damaged(hand_in(answers), "shapes", random.Random(f"{student} {seed}"))
        submission = read(tmp_path / str(seed), files)
        assert (passed(submission), doubts(submission)) == (expected, ()), (seed, kinds)
        assert ("both double" in answer(submission, "why").source) == ("why" in answers), (seed, kinds)
