"""Knowing which of the files that only tests may read have been named by the student's code.

A test may respell a path before it opens it, so this goes by where a text leads, and not by its spelling:

>>> secrets = SecretPaths(Path("/tests"), ["expected.txt"])
>>> secrets.note(["out/expected.txt"])
>>> secrets.was_named("expected.txt")
False
>>> secrets.note(["out/../expected.txt"])
>>> secrets.was_named("expected.txt")
True
"""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from autograder.rpc.recent_texts import SentText
from autograder.rpc.values.attachments import RAW

_MAX_PATH_LENGTH = 4096


class SecretPaths:
    """The staff's files, and those that the tests read elsewhere. Letter case is ignored."""

    def __init__(self, folder: Path, files: Collection[str]) -> None:
        """`files` are absolute, or relative to the tests' `folder`."""
        self._folder = folder
        self._files = files
        self._paths = set(map(self._resolved, files))
        self._base_names = {os.path.basename(path).casefold() for path in (*files, *self._paths)}
        self._named: set[str] = set()
        self._has_texts = False

    def __bool__(self) -> bool:
        return bool(self._files)

    def note(self, texts: Iterable[SentText]) -> None:
        """Look at texts that the student's process has sent."""
        for text in texts:
            self._has_texts = True
            if isinstance(text, str):
                self._note_path(text.strip())
            elif text.kind != RAW:  # a long column, which is searched as it is packed
                packed = text.sections[0]
                self._named.update(
                    self._resolved(file) for file in self._files if os.fsencode(file) in packed
                )

    def was_named(self, path: str | bytes) -> bool:
        """Whether a test is opening one of the files on the word of the student's code."""
        if isinstance(path, bytes):  # These cross encoded, and staff do not write paths so.
            return self._has_texts and self._resolved(os.fsdecode(path)) in self._paths
        return bool(self._named) and self._resolved(path) in self._named

    def _note_path(self, text: str) -> None:
        if len(text) > _MAX_PATH_LENGTH or "\0" in text:
            return
        path = os.path.normpath(text)
        if os.path.basename(path).casefold() not in self._base_names:
            return
        # The test may join it to a subfolder, which takes up a leading "..".
        parts = path.split(os.sep)
        for start in range(parts.count(os.pardir) + 1):
            self._named |= {self._resolved(os.sep.join(parts[start:]))} & self._paths

    def _resolved(self, path: str) -> str:
        return os.path.realpath(os.path.join(self._folder, path)).casefold()
