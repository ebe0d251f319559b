"""Making sure that a hand-out can still be collected and graded once a student has filled it in."""

import json

from autograder.errors import Refused, Unreadable
from autograder.intake.notebook import read_notebook
from autograder.model import Plan
from autograder.sandbox.limits import MB

# As much as a student may add, outputs apart: fifty cells of a hundred words and signs, and a pasted picture.
_STUDENTS_WORK = [
    *[{"cell_type": "code", "source": "total = total + 1\n" * 17}] * 50,
    {"cell_type": "markdown", "source": "A plot.", "attachments": {"plot.png": {"image/png": "A" * MB}}},
]


def require_room(plan: Plan, name: str, notebook: bytes, way_out: str = "") -> None:
    """Raises `Refused` for a notebook that is too large. `way_out` is one more sentence of advice."""
    if obstacle := _obstacle(notebook, plan.limits.notebook_mb):
        raise Refused(f"{plan.assignment} was not released: {name} {obstacle} {way_out}".strip())


def _obstacle(notebook: bytes, limit_mb: int) -> str:
    if len(notebook) > limit_mb * MB / 2:  # the other half is for outputs
        return (
            f"would have {len(notebook) / MB:.1f} MB, over half of the {limit_mb} MB that a student may "
            "hand in. Raise `notebook_mb` in course.toml."
        )
    filled = json.loads(notebook)
    filled["cells"] += _STUDENTS_WORK
    try:
        [read, *_] = read_notebook(json.dumps(filled, indent=1).encode())
        causes = [note.text for note in read.notes if note.needs_person]
    except Unreadable as error:
        causes = [f"The file {error}"]
    if not causes:
        return ""
    return (
        f'leaves no room for a student\'s work, of which `grade` would say: "{causes[0]}" '
        "Move large data and pictures out of its cells into files beside it, or split it."
    )
