"""Making sure that a hand-out can still be collected and graded once a student has filled it in."""

import json

from autograder.errors import Refused, Unreadable
from autograder.intake.notebook import read_notebook
from autograder.model import Plan
from autograder.sandbox.limits import MB

# As much as a student may add, outputs apart: fifty cells of a hundred tokens, and a pasted picture.
_CODE_CELL = {"cell_type": "code", "source": "total = total + 1\n" * 17}
_PICTURE_CELL = {
    "cell_type": "markdown",
    "source": "A plot.",
    "attachments": {"plot.png": {"image/png": "A" * MB}},
}
_STUDENTS_WORK = [_CODE_CELL] * 50 + [_PICTURE_CELL]


def require_headroom(plan: Plan, name: str, notebook: bytes, more_advice: str = "") -> None:
    """Raise `Refused` if a released notebook is so large that a student's work would break a limit."""
    if problem := _size_problem(notebook, plan.limits.notebook_mb):
        raise Refused(f"{plan.assignment} was not released: {name} {problem} {more_advice}".strip())


def _size_problem(notebook: bytes, limit_mb: int) -> str:
    """Say why a notebook is too large, in words that follow its name, or return ""."""
    if len(notebook) > limit_mb * MB / 2:  # The other half is for outputs.
        return (
            f"would have {len(notebook) / MB:.1f} MB, over half of the {limit_mb} MB that a student may "
            "hand in. Raise `notebook_mb` in course.toml."
        )
    if complaints := _complaints_when_filled_in(notebook):
        return (
            f'leaves no room for a student\'s work, of which `grade` would say: "{complaints[0]}" '
            "Move large data and pictures out of its cells into files beside it, or split it."
        )
    return ""


def _complaints_when_filled_in(notebook: bytes) -> list[str]:
    """Add a student's work to a notebook, and list what reading that as a submission would tell staff."""
    document = json.loads(notebook)
    document["cells"] += _STUDENTS_WORK
    try:
        parsed = read_notebook(json.dumps(document, indent=1).encode())[0]
    except Unreadable as error:
        return [f"The file {error}"]
    return [note.text for note in parsed.notes if note.needs_person]
