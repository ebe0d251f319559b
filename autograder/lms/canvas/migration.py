"""Reading the receipt of work that an earlier release collected from Canvas."""

from dataclasses import replace
from pathlib import Path

from autograder.files import list_files
from autograder.intake.arrival import ARRIVAL_FILES, Receipt, read_receipt
from autograder.lms.canvas.download import SOURCE
from autograder.lms.unpacking import is_notebook

_MAX_EXACT_RANK = 2**53  # a rank is a float, which may have rounded a larger id


def read_migrated_receipt(folder: Path) -> Receipt:
    """Read a folder's receipt, and fill in an `attachment` that it lacks where that can be worked out.

    An older receipt has only the attempt's highest attachment id, as its rank. That may be the id of a side
    file, so it is used only if all the files are notebooks. The attachment's name stays unknown.
    """
    receipt = read_receipt(folder)
    if receipt.attachment:
        return receipt
    rank_is_id = receipt.source == SOURCE and receipt.ranked_by_lms and receipt.rank < _MAX_EXACT_RANK
    if rank_is_id and all(map(is_notebook, list_files(folder, ARRIVAL_FILES))):
        return replace(receipt, attachment=f"{receipt.rank:.0f}_")
    return receipt
