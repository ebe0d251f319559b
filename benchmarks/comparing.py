"""`similar` against the clock, on a large class."""

import base64
import json
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.classes import make_class
from benchmarks.timing import RUNS, Runs, pokergrade

_ASSIGNMENT = "whowin"
_CLASS_SIZE = 1000
_STEPS = (
    *("{a} = sorted({b})[{n}:] + [{c}]", "{a} = [{c} * k for k in {b} if k > {n}]", "{a} += len({b}) // {c}"),
    *("for {a} in range({n}, {b}):\n        {c}.append({a})", "if {a} in {b}:\n        return {c} - {n}"),
    *("{a} = np.mean({b}[:, {n}] == {c})", "{a}, {b} = divmod({c}, {n})", "{a} = max({b}, default={c})"),
)
_OPERANDS = (
    "{}",
    "{}",
    "{}[0]",
    "abs({})",
    "{}.copy()",
    "-{}",
    "list({})",
    "{}.sum()",
    "{}[::-1]",
    "set({})",
)


def own_function(seed: int, steps: int = 25) -> str:
    """Generated code that is one student's own. It parses, and means nothing."""
    draws, lines = random.Random(seed), ["def helper(p, q, r):"]
    for _ in range(steps):
        a, b, c = draws.sample("pqrstu", 3)
        step = draws.choice(_STEPS)
        b = b if "{a}, {b}" in step else draws.choice(_OPERANDS).format(b)
        lines.append(
            "    " + step.format(a=a, b=b, c=draws.choice(_OPERANDS).format(c), n=draws.randrange(9))
        )
    return "\n".join(lines)


def measure() -> Iterator[Runs]:
    """To answers from the bank, each student adds a function and a saved plot."""
    with tempfile.TemporaryDirectory() as folder:
        make_class(course := Path(folder), _ASSIGNMENT, _CLASS_SIZE)
        for number, path in enumerate(sorted(course.glob("submitted/*/*/*.ipynb"))):
            notebook, draws = json.loads(path.read_bytes()), random.Random(number)
            data = {
                "image/png": base64.b64encode(draws.randbytes(50_000)).decode(),
                "text/plain": str(draws.random()),
            }
            source = own_function(number - (number % 50 == 1))  # one in fifty copies their neighbour's
            outputs = [{"output_type": "display_data", "data": data, "metadata": {}}]
            notebook["cells"].append(
                {"cell_type": "code", "metadata": {}, "source": source, "outputs": outputs}
            )
            path.write_text(json.dumps(notebook))
        runs = [pokergrade(course, "similar", _ASSIGNMENT) for _ in range(RUNS)]
    yield [
        {"Submissions": f"{_CLASS_SIZE:,}", "Time, s": run.seconds, "Memory at its peak, MB": run.peak_mb}
        for run in runs
    ]
