"""The files that a test and the student's code leave for each other."""

import json
import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

from autograder.rpc.allowlist import Permits
from autograder.rpc.folder import Change, Folder
from autograder.sandbox.channel import Message

_LOOKS_FOR_FILES = re.compile(r"\b(exists|is_?file|is_?dir|listdir|iterdir|walk|r?glob|getsize|stat)\(")
_USES_FILES = re.compile(
    r"(open|Path|File|Directory|mk[sd]temp|load\w*|save\w*|(read|write|to)_\w+|imread|fromtxt|connect|remove"
    r"|unlink|makedirs|mkdir)\("
)
_IMPORTABLE = (".py", ".pyc", ".pyw", ".pyd", ".so", ".pth")


class Files:
    def __init__(self, ours: Path, theirs: Path, handout: Collection[str], staff: Collection[str]) -> None:
        self._folder, self._handout, self._staff = Folder(ours), handout, staff
        self.root = str(ours)
        self._paths = [json.dumps(str(path))[1:-1] for path in (ours, theirs)]
        self.are_shared = self.have_theirs = False

    def begin(self, permits: Permits, text: str) -> None:
        self._permits = permits
        if _LOOKS_FOR_FILES.search(text):  # perhaps for one that the reference rightly does not write
            permits.allow("operator", "files")
        self.are_shared = "files" in permits.of("operator") or (
            permits.learning and bool(_USES_FILES.search(text))
        )

    def fetch(self, query: Callable[..., Any], editable: Collection[str]) -> None:
        """Those that the reference's cells write."""
        learns = self._permits.learning and self.are_shared
        for name in sorted({*query("files"), *editable} if learns else self._permits.of("file")):
            if self._may_cross(name) and (
                (data := query("file", name)) != self._folder.read(name) or name in editable
            ):
                self._permits.allow("file", name)
                self._store(name, data)

    def outgoing(self) -> tuple[Change, ...]:
        changes = tuple(change for change in self._folder.changes() if change[0] not in self._staff)
        return changes if changes and self._permits.allow("operator", "files") else ()

    def take(self, changes: Iterable[Change]) -> None:
        for name, data in changes if self.are_shared and self._permits.allow("operator", "files") else ():
            if self._may_cross(name) and (
                name not in self._handout or self._permits.allow("file", name) or data is None
            ):
                self._store(name, data)

    def _may_cross(self, name: str) -> bool:
        staff = (file.lower() for file in self._staff)
        return name.lower() not in staff and not name.lower().endswith(_IMPORTABLE)

    def _store(self, name: str, data: bytes | None) -> None:
        self.have_theirs |= bool(data)
        self._folder.apply([(name, data)])

    def translated(self, message: Message, outgoing: bool) -> Message:
        """A temporary file's path is absolute, and each side has its own folder."""
        old, new = self._paths if outgoing else reversed(self._paths)
        return json.loads(json.dumps(message).replace(old, new))
