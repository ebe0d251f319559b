"""nbgrader's checksum of a cell. Its own function takes a second to import, and raises on damaged cells.

Both functions take `nbgrader_metadata`, which is the cell's `metadata["nbgrader"]`.
"""

import contextlib
import hashlib
from typing import Any


def is_locked(nbgrader_metadata: dict[str, Any]) -> bool:
    """Whether nbgrader treats a cell as read-only. A test always is, and an answer never."""
    if nbgrader_metadata.get("solution"):
        return False
    return bool(nbgrader_metadata.get("grade") or nbgrader_metadata.get("locked"))


def checksum(source: str, cell_type: str, nbgrader_metadata: dict[str, Any]) -> str:
    """Compute what `nbgrader.utils.compute_checksum` would. Points that are no number are left out."""
    is_graded = bool(nbgrader_metadata.get("grade"))
    is_solution = bool(nbgrader_metadata.get("solution"))
    grade_id = nbgrader_metadata.get("grade_id")
    text = f"{source}{cell_type}{is_graded}{is_solution}{is_locked(nbgrader_metadata)}{grade_id}"
    if is_graded:
        with contextlib.suppress(LookupError, TypeError, ValueError, OverflowError):
            text += str(float(nbgrader_metadata["points"]))
    return hashlib.md5(text.encode("utf-8", "replace"), usedforsecurity=False).hexdigest()
