"""Finding out which short values a job's answers come to, so that `check` can look for them in the hand-out.

The values exist only in the student process. So a cell is added that prints them as JSON, and they are read
back from its output. With the answer `area = 3 * 4` to the question `q1`, the numbers are
`{"q1": {"area": 12.0}}`.
"""

import contextlib
import json
from typing import Any, Literal

from autograder.checker.job import Job, Outcome
from autograder.model import Cell, Role

# The reference may have rebound any built-in. Only a finite float, a truth value or a few short texts can be
# sought in the hand-out.
_PRINT_VALUES = """\
def _print_values(names):
    from builtins import Exception, all, bool, float, globals, isinstance, len, list, print, set, sorted, str
    from builtins import tuple, type
    import contextlib, json, math, numbers
    found = {{kind: {{key: {{}} for key in names}} for kind in ("numbers", "words")}}
    for key, name in [(key, name) for key in names for name in names[key]]:
        with contextlib.suppress(Exception):
            value = globals()[name]
            if isinstance(value, numbers.Real) and math.isfinite(value):
                found["numbers"][key][name] = float(value)
            if type(value).__name__ in ("bool", "bool_"):
                found["words"][key][name] = bool(value)
            is_several = isinstance(value, (list, tuple, set))
            items = value if is_several else [value]
            if 0 < len(items) <= 10 and all(isinstance(item, str) and len(item) <= 60 for item in items):
                found["words"][key][name] = sorted(value) if is_several else value
    print(json.dumps(found))
_print_values({names!r})"""

Numbers = dict[str, dict[str, float]]  # the answers that are numbers, by question and name
Words = dict[str, dict[str, bool | str | list[str]]]  # likewise, those that are truth values or short texts


def add_cell_that_prints_values(job: Job) -> None:
    """End each notebook of a job with a cell that prints the values of the names that are tested."""
    for notebook in job.plan.notebooks:
        names = {question.key: question.tested_names for question in notebook.questions}
        cell = Cell(Role.OWN, "code", _PRINT_VALUES.format(names=names))
        job.submission.notebooks[notebook.name] += (cell,)


def read_values(outcome: Outcome, kind: Literal["numbers", "words"]) -> dict[str, dict[str, Any]]:
    """The values that `add_cell_that_prints_values` had printed, in the notebooks that got so far."""
    values: dict[str, dict[str, Any]] = {}
    for outputs in outcome.outputs.values():
        with contextlib.suppress(LookupError, ValueError):
            last_cell = outputs[-1]
            values |= json.loads(last_cell[0]["text"])[kind]
    return values
