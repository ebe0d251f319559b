"""Random small assignments whose answers lean on each other, random damage, and plain runs to compare."""

import contextlib
import copy
import functools

from autograder.model import Role
from tests.intake.sample import cell, code, hand_in, notebook, plan_of, solution

VARIABLES = ("a", "b", "c", "n", "spare")
FUNCTIONS = ("f", "g", "helper")
SOURCE = [
    cell("code", "import math\nbase = 2", "setup", "setup"),
    cell("markdown", "First write the function that the lecture called f.", "ask_f"),
    cell("code", "def f(x):\n" + solution("return x + 1", "    "), "f", "answer"),
    cell("code", "assert f(1) == 2", "test_f", "test", 1),
    cell("markdown", "How many boxes do the eggs need? Show your working.", "ask_boxes"),
    cell("code", "", "boxes", "answer", 2),
    cell("code", "n = 3", "size"),
    cell("code", solution("a = 4\nb = 5"), "ab", "answer"),
    cell("code", "assert a == 4", "test_a", "test", 1),
    cell("code", "assert b == 5", "test_b", "test", 1),
    cell("markdown", "What do they cost altogether, at three coins each?", "ask_cost"),
    cell("code", "", "cost", "answer", 2),
    cell("code", "step = 2\n\ndef g(x):\n" + solution("return x + step", "    "), "g", "answer"),
    cell("code", "assert g(1) == 3", "test_g", "test", 1),
    cell("code", solution("c = 6"), "c", "answer"),
    cell("code", "assert c == 6", "test_c", "test", 1),
    cell("markdown", "Because it is.", "why", "answer", 1),
]
RIGHT = {
    "f": ["def f(x):\n    return x + 1", "def helper(x):\n    return x + 1\ndef f(x):\n    return helper(x)"],
    "ab": ["a = 4\nb = 5", "a = n + 1\nb = f(a)", "spare = 2\na = spare * base\nb = a + 1"],
    "g": ["step = 2\ndef g(x):\n    return x + step", "def g(x):\n    return f(f(x))"],
    "c": ["c = 6", "c = g(a)", "spare = 3\nc = spare + n"],
}
ODDITIES = ("import math", "raise NotImplementedError()", "oops(", "assert a == 4", "n = 3", "base = 2", "")


@functools.cache
def plan():
    return plan_of({"shapes": SOURCE})


def statement(rng):
    value = rng.choice([*VARIABLES, "base", "1", "4", f"{rng.choice(FUNCTIONS)}({rng.choice(VARIABLES)})"])
    variable, function = rng.choice(VARIABLES), rng.choice(FUNCTIONS)
    assignment, definition = (
        f"{variable} = {value} + {rng.randrange(2)}",
        f"def {function}(x):\n    return x + {value}",
    )
    return rng.choice([assignment, assignment, definition, f"{variable} += 1", f"str({value}, {variable})"])


def some_code(rng, oddities=()):
    is_odd = [oddities and rng.random() < 0.2 for _ in range(rng.randint(1, 4))]
    return "\n".join(rng.choice(oddities) if odd else statement(rng) for odd in is_odd)


def intact(rng, oddities=()):
    """The hand-out with answers that are right, blank, or any code over the same few names."""
    answers = {}
    for key in ("f", "boxes", "ab", "cost", "g", "c"):
        tangled = some_code(rng, oddities)
        right = rng.choice(RIGHT.get(key, [tangled]))
        if rng.random() < 0.9:
            answers[key] = rng.choice([right, right, right, tangled, f"{tangled}\n{right}"])
    return hand_in(answers, plan())


def damaged(rng):
    document = intact(rng)
    cells = document["cells"]
    for _ in range(rng.randint(1, 4)):
        at, to = rng.randrange(len(cells)), rng.randrange(len(cells) + 1)
        typed = rng.choice([some_code(rng), rng.choice(rng.choice([*RIGHT.values()]))])
        match rng.choice(["delete", "move", "copy", "edited copy", "add", "retype", "merge", "edit", "bare"]):
            case "delete":
                del cells[at]
            case "move":
                cells.insert(to, cells.pop(at))
            case "copy":
                cells.insert(to, copy.deepcopy(cells[at]))
            case "edited copy":
                cells.insert(to, copy.deepcopy(cells[at]) | {"source": typed})
            case "add":
                cells.insert(to, code(typed))
            case "retype":
                cells[at] |= {"cell_type": "markdown"}
            case "merge":
                cells[at : at + 2] = [
                    cells[at] | {"source": "\n".join(c["source"] for c in cells[at : at + 2])}
                ]
            case "edit":
                cells[at]["source"] += f"\n{typed}"
            case "bare":
                cells[at] = cell(cells[at]["cell_type"], cells[at]["source"])
    return document


def crammed(rng):
    """A fresh notebook of a cell or two, with answers and pieces of the hand-out in any order."""
    texts = [c["source"] for c in intact(rng)["cells"] if c["cell_type"] == "code"]
    texts = rng.sample([*texts, *(some_code(rng) for _ in texts)], rng.randint(3, len(texts)))
    cut = rng.randrange(len(texts))
    return notebook([code("\n".join(part)) for part in (texts[:cut], texts[cut:])])


def points(steps):
    """What pairs of code and whether it is a test come to, run from top to bottom."""
    names, earned = {"__name__": "__main__"}, 0
    for source, is_test in steps:
        with contextlib.suppress(Exception):
            exec(source, names)
            earned += is_test
    return earned


def points_as_handed_in(document):
    """As stock nbgrader: the last cell with each grade id gets its type back, and its text if locked."""
    planned = {c.grade_id: c for c in plan().cells if c.grade_id}
    ids = [entry["metadata"].get("nbgrader", {}).get("grade_id") for entry in document["cells"]]
    steps = []
    for at, entry in enumerate(document["cells"]):
        known = None if ids[at] in ids[at + 1 :] else planned.get(ids[at])
        if (known.cell_type if known else entry["cell_type"]) == "code":
            is_locked = bool(known and known.locked)
            steps.append(
                (known.source if is_locked else entry["source"], is_locked and known.role is Role.TEST)
            )
    return points(steps)


def points_of(reading):
    cells = (c for c in reading.cells if c.cell_type == "code")
    return points((c.source if c.runs is None else c.runs, c.role is Role.TEST) for c in cells)
