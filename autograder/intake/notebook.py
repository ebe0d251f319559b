"""From the bytes of a submitted file to its cells."""

import json
from dataclasses import dataclass, field
from typing import Any

from autograder.errors import Unreadable


@dataclass(frozen=True)
class RawCell:
    cell_type: str
    source: str
    cell_id: str | None = None
    grade_id: str | None = None
    attachments: dict[str, Any] = field(default_factory=dict)


def read_cells(data: bytes) -> list[RawCell]:
    try:
        return [
            RawCell(
                c["cell_type"],
                "".join(c["source"]),
                c.get("id"),
                c["metadata"].get("nbgrader", {}).get("grade_id"),
            )
            for c in json.loads(data)["cells"]
        ]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Unreadable("The file is not a notebook.") from None
