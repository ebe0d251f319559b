"""Kinds of question from first-year programming and data science. Tests and answers are model-written.

Each test is written as for stock nbgrader. A record has a label in the margin and Python beside it:

    kind     its name
    setup    a read-only cell before the answer, if it needs one
    right    three times: the reference, then two other styles
    wrong    a plausible wrong answer, or
    slip     `old => new`, an edit that makes the reference wrong
    visible  the part of the test cell that students see
    hidden   the part that they do not

All kinds share one notebook, so keep their names distinct.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from textwrap import dedent


@dataclass(frozen=True)
class Kind:
    name: str
    setup: str
    right: list[str]
    wrong: str
    visible: str
    hidden: str


def read_kinds(text):
    return [_read_kind(record) for record in re.split(r"(?m)^(?=kind )", text)[1:]]


def _read_kind(record):
    parts = defaultdict(list)
    for label, block in re.findall(r"(?ms)^(\w+)(.*?)(?=^\w|\Z)", record):
        parts[label].append(dedent(" " * len(label) + block).strip())
    [name], right = parts.pop("kind"), parts.pop("right")
    for slip in parts.pop("slip", []):
        old, new = slip.split(" => ")
        assert right[0].count(old) == 1, f"{name}: {old!r} must stand once in the reference"
        parts["wrong"].append(right[0].replace(old, new))
    [wrong] = parts.pop("wrong")
    [setup], [visible], [hidden] = (parts.pop(label, [""]) for label in ("setup", "visible", "hidden"))
    assert len(right) == 3 and not parts, f"{name}: needs three right answers, and known labels"
    return Kind(name, setup, right, wrong, visible, hidden)
