"""What holds of aligning for any answers and any damage."""

import random

import pytest

from autograder.intake.align import align, alignments
from autograder.intake.notebook import read_notebook
from tests.intake import tangles
from tests.intake.sample import as_bytes, read


def alignments_of(document):
    notebook, cells = tangles.plan().notebooks[0], read_notebook(as_bytes(document))[0].cells
    return alignments(notebook, cells, align(notebook, cells))


@pytest.mark.parametrize("make", [tangles.damaged, tangles.crammed])
def test_aligning_ends_and_adds_no_more_cells_than_the_plan_has(make):
    size = len(tangles.plan().cells)
    for seed in range(100):
        document = make(random.Random(seed))
        for alignment in alignments_of(document):
            assert "too_tangled" not in [note.code for note in alignment.notes], seed
            assert [c.plan_index for c in alignment.cells if c.plan_index is not None] == [*range(size)], seed
            assert len(alignment.cells) <= len(document["cells"]) + size, seed


def test_nothing_is_said_about_an_intact_notebook(tmp_path):
    oddities = (*tangles.ODDITIES, *(cell.released for cell in tangles.plan().cells))
    for seed in range(100):
        document = tangles.intact(random.Random(seed), oddities)
        submission = read(tmp_path, document, tangles.plan())
        assert (submission.notes, submission.other_alignment) == ((), None), seed
        assert len(submission.cells) == len(document["cells"]), seed


def test_repairs_cost_no_points():
    for seed in range(100):
        document = tangles.damaged(random.Random(seed))
        best = max(map(tangles.points_of, alignments_of(document)))
        assert best >= tangles.points_as_handed_in(document), seed
