"""What a text source and its notebook last agreed on, which tells which of them has been edited since.

- The *stamp*, in the notebook's metadata, is a digest of the content that the notebook was written with.
- When the text follows an edit of the notebook, the stamp goes out of date. We leave the notebook alone then,
  since it is probably open in Jupyter, and put an *amendment* to the stamp into a hidden file beside it.
- The *record* in the cache has the two files as they were. It spares us parsing them while nothing changes,
  and stands in for a notebook that was deleted or replaced.

The first two travel with the course, so they serve in a fresh clone too.
"""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from autograder.course.folder import CourseFolder
from autograder.course.notebook_files import Document
from autograder.course.texts.notebooks import FORMAT, OUR_METADATA, content_digest
from autograder.errors import UserError
from autograder.files import digest, write_atomically
from autograder.formats import read_json, to_json

_STAMP = "written_from_text"
_Stored = TypeVar("_Stored")


def stamp_of(document: Document) -> str | None:
    """Read a notebook's stamp, if it has one."""
    with contextlib.suppress(LookupError, TypeError):
        return document["metadata"][OUR_METADATA][_STAMP]
    return None


def stamped(document: Document) -> Document:
    """Copy a notebook, with a stamp that says that a text has this content."""
    ours = {"format": FORMAT, _STAMP: content_digest(document)}
    return document | {"metadata": document.get("metadata", {}) | {OUR_METADATA: ours}}


def unstamped(document: Document) -> Document:
    """Return a notebook without its stamp, which is no part of the source."""
    if not stamp_of(document):
        return document
    metadata = {name: value for name, value in document["metadata"].items() if name != OUR_METADATA}
    return document | {"metadata": metadata}


def amendment_path(text: Path) -> Path:
    """The hidden file for a text's amendment. The patterns that ignore the text cover it."""
    return text.with_name(f".{text.name}.sync")


@dataclass(frozen=True)
class _Amendment:
    """The defaults stand for none."""

    stamp: str | None = ""  # the one that it amends; None for a notebook that has none
    agreed: str | None = None  # a digest of the content


@dataclass(frozen=True)
class _Record:
    """The defaults stand for none."""

    files: str = ""  # a digest of the bytes of both
    notebook: dict[str, Any] = field(default_factory=dict)  # without its outputs


class Agreement:
    """The last agreement of one text and its notebook. `group` names the folder for its record."""

    def __init__(self, course: CourseFolder, group: str, text: Path) -> None:
        self._course = course
        self._amendment_path = amendment_path(text)
        self._record_path = course.cache_path / "texts" / group / f"{text.stem}.json"
        self._record = _read(_Record, self._record_path)

    @property
    def notebook(self) -> Document:
        """The notebook as it was, or an empty dict if that is not known."""
        return self._record.notebook

    def covers(self, text_data: bytes, notebook_data: bytes | None) -> bool:
        """Whether the two files are byte for byte as they were."""
        return self._record.files == digest(text_data, notebook_data)

    def agreed_digest(self, notebook: Document, in_text: str) -> str | None:
        """Find the content that this notebook and the text, now with the digest `in_text`, have come from."""
        stamp = stamp_of(notebook)
        amendment = _read(_Amendment, self._amendment_path)
        if amendment.stamp == stamp:
            return amendment.agreed
        recorded = content_digest(self.notebook) if self.notebook else None
        if stamp is None:
            return recorded
        # Another version was put in the notebook's place, on purpose or by an old tab. Only a person knows.
        was_swapped = stamp == content_digest(notebook) and in_text == recorded
        return None if was_swapped else stamp

    def renew(self, notebook: Document, text_data: bytes, notebook_data: bytes | None) -> None:
        """Note that the files agree now. A course that cannot be written to is only slower without that."""
        amendment = _Amendment(stamp_of(notebook), content_digest(notebook))
        cells = [cell | {"outputs": []} for cell in notebook["cells"]]
        record = _Record(digest(text_data, notebook_data), notebook | {"cells": cells})
        with contextlib.suppress(OSError):
            if amendment.stamp == amendment.agreed:
                self._amendment_path.unlink(missing_ok=True)
            elif amendment != _read(_Amendment, self._amendment_path):
                write_atomically(self._amendment_path, to_json(amendment, format=FORMAT) + "\n")
            self._course.make_cache()
            write_atomically(self._record_path, to_json(record, format=FORMAT), private=True)


def _read(kind: type[_Stored], path: Path) -> _Stored:
    """Read one of the two files. One that is damaged, as by a merge, counts as none."""
    with contextlib.suppress(OSError, UserError):
        return read_json(kind, path, FORMAT, advice="")
    return kind()
