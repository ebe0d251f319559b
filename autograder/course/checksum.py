"""nbgrader's checksum of a cell. Its own function takes a second to import, and raises on damaged cells."""

import contextlib
import hashlib
from typing import Any


def is_locked(marks: dict[str, Any]) -> bool:
    return not marks.get("solution") and bool(marks.get("grade") or marks.get("locked"))


def checksum(source: str, cell_type: str, marks: dict[str, Any]) -> str:
    """`marks` is nbgrader's part of the cell's metadata."""
    flags = f"{bool(marks.get('grade'))}{bool(marks.get('solution'))}{is_locked(marks)}"
    text = f"{source}{cell_type}{flags}{marks.get('grade_id')}"
    with contextlib.suppress(LookupError, TypeError, ValueError, OverflowError):
        text += str(float(marks["points"])) if marks.get("grade") else ""
    return hashlib.md5(text.encode("utf-8", "replace"), usedforsecurity=False).hexdigest()
