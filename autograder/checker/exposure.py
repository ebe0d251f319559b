"""Which outputs a student may see, once their process has been given hidden input.

An answer can save its hidden arguments, and any later cell can print them. So from the first hidden test on,
all that comes from the process is *exposed*. An exposed output may show only if the reference's was the same.
Otherwise the notebook runs again without the hidden tests, and the page shows that run.
"""

from dataclasses import replace

from autograder.checker.cell_run import CellRun
from autograder.files import digest
from autograder.model import Cell, Part, PlanCell
from autograder.rpc.failure import Failure

_NOT_SHOWN = "[Left out: what this test printed could tell of a hidden test.]\n"


def shows_nothing_new(run: CellRun, cell: Cell, planned: PlanCell | None) -> bool:
    """Whether a cell that is no test shows what it did for the reference, or nothing of its own choosing."""
    if planned and planned.output_digest:
        return digest(run.outputs()) == planned.output_digest
    if run.pieces or run.skipped_errors:
        return False
    if not run.failure or run.has_hung:
        return True
    return cell.blank and run.failure.is_stub_of(run.source)


def as_student_sees(run: CellRun, test: PlanCell, part: Part, is_recording: bool) -> CellRun:
    """A test's run with its part's message as its error.

    If exposed, it prints only what the reference's did.
    """
    failure = None
    if run.failure and part.message:
        failure = Failure(part.verdict, part.message, "Error" if run.is_exposed else run.failure.kind)
    pieces = run.pieces
    is_as_reference = is_recording or digest(pieces) in test.profile.output_digests
    if run.is_exposed and pieces and not is_as_reference:
        pieces = [("stdout", _NOT_SHOWN)]
    return replace(run, pieces=pieces, failure=failure)
