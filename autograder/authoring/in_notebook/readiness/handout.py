"""What the closing cell knows of its hand-out. `release` writes it, and students can read it.

So it holds nothing of a solution or a hidden test. The course's settings that name a library or a folder are
there only as digests, which can confirm a name but do not show one.
"""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from typing import Literal

Role = Literal["prose", "setup", "coded answer", "written answer", "check"]


@dataclass(frozen=True)
class HandoutCell:
    """A cell as it was handed out."""

    place: int  # among the hand-out's cells
    role: Role
    source: str  # empty for prose
    digest: str  # of its text, by `text_digest`
    grade_id: str | None
    cell_id: str | None
    is_locked: bool
    points: float | None  # of a check whose last value is its score
    may_write_to_stderr: bool  # whether a check does so even for a right answer
    given_names: list[str]  # of the setup cells' values, which a check reads as the course gave them

    @property
    def is_answer(self) -> bool:
        return self.role in ("coded answer", "written answer")


@dataclass(frozen=True)
class Question:
    """An answer with its checks, or a task, or a check that stands alone."""

    title: str
    is_task: bool
    answer: int | None  # the place of its answer cell
    checks: list[int]  # their places
    names: list[str]  # that it asks for
    forbidden: list[str]  # a digest of each dotted name in its `review_if_uses`
    guarded_packages: list[str]  # a digest of the package of each of those


@dataclass(frozen=True)
class Handout:
    """One notebook of an assignment, with the files that come beside it."""

    key: str  # by which a file is known to be this notebook
    file_name: str
    other_notebooks: list[str]  # of the same assignment, by their files' names
    cells: list[HandoutCell]
    questions: list[Question]
    written_stub: str  # "YOUR ANSWER HERE"
    files: dict[str, str]  # a `file_digest` for each relative path
    editable: list[str]  # those of `files` of which the student's version counts
    shared_folders: list[str]  # a digest of each absolute path that code may read in grading
    cell_seconds: float
    total_seconds: float
    advice: list[str]  # the lines that are printed last

    @classmethod
    def from_json(cls, text: str) -> Handout:
        fields = json.loads(text)
        fields["cells"] = [HandoutCell(**cell) for cell in fields["cells"]]
        fields["questions"] = [Question(**question) for question in fields["questions"]]
        return cls(**fields)


def text_digest(text: str) -> str:
    """Fingerprint a text, apart from its blank lines and the spaces that end its lines."""
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    return file_digest("\n".join(lines).encode("utf-8", "replace"))


def file_digest(data: bytes) -> str:
    """Fingerprint a file, apart from its style of line ends, which git and editors change."""
    plain = data.replace(b"\r\n", b"\n").rstrip(b"\n")
    return hashlib.sha256(plain).hexdigest()[:12]
