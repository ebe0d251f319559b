"""The files in a student's folder: on this machine's disk, or loaded, to be read on another machine."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.errors import Unreadable
from autograder.files import CLUTTER, list_files
from autograder.intake.arrival import SECRET_FILE, TIMESTAMP_FILE
from autograder.intake.choosing import CHECKPOINTS
from autograder.intake.submitted_file import SubmittedFile, read_start

_IGNORED = (
    *(pattern for pattern in CLUTTER if pattern != CHECKPOINTS),  # a checkpoint may hold the only answers
    *(".git", ".venv", "venv", "node_modules", ".idea", ".vscode", ".virtual_documents", ".*_cache"),
    *("Thumbs.db", "desktop.ini", "~$*", "*Zone.Identifier"),
    *(TIMESTAMP_FILE, SECRET_FILE, ".pokergrade.*"),  # ours, not the student's
)
# Beyond these, sending a folder takes longer than reading what counts of it.
_MAX_LOADED_BYTES = 4_000_000
_MAX_LOADED_FILES = 50


@dataclass(frozen=True)
class Listing:
    """What a student has handed in. Make one with `list_folder`."""

    files: dict[str, SubmittedFile]  # by relative POSIX path
    links: list[str]  # the names of those at the top of the folder, which are not followed

    def loaded(self) -> "Listing | None":
        """A copy that needs no disk, or None if the files are too large, or one cannot be read."""
        if len(self.files) > _MAX_LOADED_FILES:
            return None
        contents: dict[str, SubmittedFile] = {}
        room = _MAX_LOADED_BYTES
        for name, file in self.files.items():
            try:
                contents[name] = content = read_start(file, room + 1)
            except Unreadable:
                return None
            room -= len(content)
            if room < 0:
                return None
        return replace(self, files=contents)


def list_folder(folder: Path) -> Listing:
    """List a student's folder, without clutter. Raises `Unreadable` if that cannot be done."""
    if os.path.islink(folder):
        raise Unreadable("The submission's folder is a link, which is not followed.", "Copy the files in.")
    try:
        files: dict[str, SubmittedFile] = {**list_files(folder, _IGNORED)}
        links = [path for path in folder.glob("*") if path.is_symlink()]
    except OSError as error:
        advice = f"Check the permissions of {error.filename}."
        raise Unreadable(f"The submission's folder cannot be read: {error.strerror}.", advice) from None
    return Listing(files, [link.name for link in links if not any(map(link.match, _IGNORED))])
