"""The files that a test and the student's code leave for each other.

    save_report("out.csv")                  # writes in the student's scratch folder
    assert Path("out.csv").exists()         # looks in the checker's

For such a test, each message carries the files that have changed. Few tests need that, so it is done only
where the trial has shown it. Staff files and Python source never cross.
"""

import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

from autograder.model import Behaviour
from autograder.rpc.allowlist import Allowlist
from autograder.rpc.attached_texts import with_text_replaced
from autograder.rpc.folder import Change, Folder
from autograder.rpc.requests import Query
from autograder.sandbox.channel import Attachment
from autograder.sandbox.message import M, from_frame

# These only decide where the trial looks for files, so a match too many does no harm.
_LOOKS_FOR_FILES = re.compile(r"\b(exists|is_?file|is_?dir|listdir|iterdir|walk|r?glob|getsize|stat)\(")
_USES_FILES = re.compile(
    r"(open|Path|File|Directory|mk[sd]temp|load\w*|save\w*|(read|write|to)_\w+|imread|fromtxt|connect|remove"
    r"|unlink|makedirs|mkdir)\("
)
_IMPORTABLE = (".py", ".pyc", ".pyw", ".pyd", ".so", ".pth")


class SharedFiles:
    """The checker's working folder, and what may pass between it and the student's."""

    def __init__(
        self, folder: Path, student_folder: Path, handout: Collection[str], staff_files: Collection[str]
    ) -> None:
        self.root = str(folder)
        self.are_shared = False  # in the running test
        self.has_student_files = False  # whether any has crossed, in any test
        self.largest_bytes = 0  # of the files that have crossed in the running test
        self._folder = Folder(folder)
        self._student_root = str(student_folder)
        self._handout = handout
        self._staff_files = staff_files

    def begin_test(self, allowlist: Allowlist, test_source: str) -> None:
        """Decide whether a test shares files."""
        self._allowlist = allowlist
        self.largest_bytes = 0
        if _LOOKS_FOR_FILES.search(test_source):  # perhaps for one that the reference rightly does not write
            allowlist.behaviours.record(Behaviour.SHARE_FILES)
        may_turn_out_to = allowlist.is_recording and bool(_USES_FILES.search(test_source))
        self.are_shared = Behaviour.SHARE_FILES in allowlist.behaviours or may_turn_out_to

    def fetch_written(self, query: Callable[..., Any], editable: Collection[str]) -> None:
        """Before a test, fetch the student's version of the files that the reference's cells write.

        `editable` are the hand-out's files that students are meant to change.
        """
        names: Iterable[str] = self._allowlist.files
        if self._allowlist.is_recording and self.are_shared:
            names = {*query(Query.WRITTEN_FILES), *editable}
        for name in filter(self._may_cross, sorted(names)):
            content = query(Query.READ_FILE, name)
            if content != self._folder.read(name) or name in editable:
                self._allowlist.files.record(name)
                self._store(name, content)

    def changes_to_send(self) -> tuple[Change, ...]:
        """What the test has changed since its last message."""
        changes = [(name, data) for name, data in self._folder.changes() if name not in self._staff_files]
        if changes and self._allowlist.behaviours.allows(Behaviour.SHARE_FILES):
            self.largest_bytes = max(self.largest_bytes, *(len(data or b"") for _, data in changes))
            return tuple(changes)
        return ()

    def receive(self, changes: Iterable[Change]) -> list[str]:
        """Make those of the student's changes that are allowed. A hand-out file is changed only if listed.

        Returns the names of the staff's files and the hand-out's that it has left as they were.
        """
        if not (self.are_shared and self._allowlist.behaviours.allows(Behaviour.SHARE_FILES)):
            return []
        kept = []
        for name, content in changes:
            if self._may_cross(name) and self._may_change(name, content):
                self._store(name, content)
            elif name in self._handout or name in self._staff_files:
                kept.append(name)
        return kept

    def with_student_paths(self, message: M) -> M:
        """A packed message to the student's process, with absolute paths leading into its own folder."""
        return _with_text_replaced(message, self.root, self._student_root)

    def with_checker_paths(self, message: M) -> M:
        """The same for a message from there."""
        return _with_text_replaced(message, self._student_root, self.root)

    def _may_cross(self, name: str) -> bool:
        """Letter case is ignored, as some file systems do."""
        is_staff_file = any(name.lower() == file.lower() for file in self._staff_files)
        return not is_staff_file and not name.lower().endswith(_IMPORTABLE)

    def _may_change(self, name: str, content: bytes | None) -> bool:
        """A file of the hand-out may be deleted, but gets new content only if the allowlist has it."""
        return name not in self._handout or self._allowlist.files.allows(name) or content is None

    def _store(self, name: str, content: bytes | None) -> None:
        if content:
            self.has_student_files = True
            self.largest_bytes = max(self.largest_bytes, len(content))
        self._folder.apply([(name, content)])


def _with_text_replaced(message: M, old: str, new: str) -> M:
    """A temporary file's path is absolute, and may stand anywhere in a value."""

    def replaced(part: Any) -> Any:
        if isinstance(part, str):
            return str.__str__(part).replace(old, new)
        if isinstance(part, list | tuple):
            return [replaced(item) for item in part]
        if isinstance(part, dict):
            return {key: replaced(item) for key, item in part.items()}
        return with_text_replaced(part, old, new) if isinstance(part, Attachment) else part

    return from_frame(replaced(message.to_frame()), [type(message)])
