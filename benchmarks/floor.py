"""What each further right submission costs, beside the reference and its tests in one plain process."""

import contextlib
import io
import os
import statistics
import sys
import tempfile
from collections.abc import Iterator
from multiprocessing import get_context
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from autograder.model import Plan, Role
from autograder.sandbox.scratch import write_tree
from benchmarks.calls import round_trip_seconds
from benchmarks.classes import plan_in, released_class, student_id
from benchmarks.grading import grade, require_agreement, scores_in
from benchmarks.timing import Figure, Row, copy_of, seconds_of

_FURTHER = 40
_TEST, _THEIRS = "<test>", "<answer>"


def further_submission(work: str) -> Iterator[Row]:
    with released_class(work, 1 + _FURTHER, as_reference=True) as course:
        plan = plan_in(course, work)
        scored = (cell for cell in plan.cells if cell.points is not None)
        full = {str(cell.grade_id): cell.points if cell.role is Role.TEST else None for cell in scored}
        while True:
            with copy_of(course) as one, copy_of(course) as every:
                start = grade(one, work, "--jobs", "1", "--student", student_id(0)).seconds
                each = (grade(every, work, "--jobs", "1").seconds - start) / _FURTHER
                scores = scores_in(every, work)
            require_agreement(scores, dict.fromkeys(scores, full), "The plain process")
            with tempfile.TemporaryDirectory() as folder, get_context("spawn").Pool(1) as pool:
                floor, calls = pool.apply(_plainly, (plan, folder))
            allowed = 1.5 * floor + 0.03 + calls * round_trip_seconds()
            yield {
                "Work": work,
                "Floor, ms": Figure(floor * 1000),
                "Calls": Figure(calls),
                "Ours, ms": Figure(each * 1000),
                "Share of the target": Figure(each / allowed, most=1),
            }


def _plainly(plan: Plan, folder: str) -> tuple[float, int]:
    """Seconds for a run once all is imported, and its calls between tests and answers. A failure raises."""
    write_tree(Path(folder), plan.files)
    os.chdir(folder)
    sys.path.insert(0, folder)
    code = (cell for cell in plan.cells if cell.cell_type == "code")
    cells = [compile(cell.source, _TEST if cell.role is Role.TEST else _THEIRS, "exec") for cell in code]
    calls = _count_calls(cells)
    return statistics.median(seconds_of(_run, cells) for _ in range(9)), calls


def _run(cells: list[CodeType]) -> None:
    names = {"__name__": "__main__"}
    with contextlib.redirect_stdout(io.StringIO()):
        for cell in cells:
            exec(cell, names)


def _count_calls(cells: list[CodeType]) -> int:
    sides, calls = [""], 0

    def watch(frame: FrameType, event: str, _: Any) -> None:
        nonlocal calls
        if event == "call":
            file = frame.f_code.co_filename
            side = file if file in (_TEST, _THEIRS) else _TEST if "nbchecks" in file else sides[-1]
            calls += {side, sides[-1]} == {_TEST, _THEIRS}
            sides.append(side)
        elif event == "return":
            sides.pop()

    sys.setprofile(watch)
    try:
        _run(cells)
    finally:
        sys.setprofile(None)
    return calls
