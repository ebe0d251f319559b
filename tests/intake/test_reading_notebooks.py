"""An assignment's notebooks that hold no question."""

import pytest

from autograder.errors import Unreadable
from tests.intake.sample import SHAPES, hand_in, plan_of, prose, read
from tests.support import code


@pytest.fixture(scope="module")
def plan():
    return plan_of({"formulas": [prose("A square has four equal sides."), code("4 * 3")], "shapes": SHAPES})


@pytest.mark.parametrize(
    "beside", [{}, {"formulas.ipynb": b'{"cells": [{"cell_'}], ids=["missing", "cut off"]
)
def test_nothing_is_said_about_one_that_was_not_handed_in(tmp_path, plan, beside):
    submission = read(tmp_path, {"shapes.ipynb": hand_in(plan=plan, index=1), **beside}, plan)
    assert submission.notes == ()
    assert [cell.source for cell in submission.notebooks["formulas"]][-1] == "4 * 3"


def test_alone_it_is_no_submission(tmp_path, plan):
    with pytest.raises(Unreadable, match=r"only formulas.ipynb\. Hand in shapes.ipynb\.$"):
        read(tmp_path, {"formulas.ipynb": hand_in(plan=plan)}, plan)
