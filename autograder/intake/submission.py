"""Find and read the notebooks in a student's folder."""

from collections.abc import Mapping
from pathlib import Path

from autograder.errors import Unreadable
from autograder.intake.align import align
from autograder.intake.notebook import RawCell, read_cells
from autograder.model import Plan, Role, Submission


def read_submission(plan: Plan, folder: Path) -> Submission:
    try:
        return Submission(
            {
                nb.name: align(nb, read_cells((folder / f"{nb.name}.ipynb").read_bytes()))
                for nb in plan.notebooks
            }
        )
    except OSError:
        raise Unreadable("No notebook was found.") from None


def submission_with(plan: Plan, answers: Mapping[str, str]) -> Submission:
    return Submission(
        {
            nb.name: align(
                nb,
                [
                    RawCell(
                        c.cell_type,
                        answers.get(c.question or "", c.released) if c.role is Role.ANSWER else c.released,
                        c.cell_id,
                        c.grade_id,
                    )
                    for c in nb.cells
                ],
            )
            for nb in plan.notebooks
        }
    )
