"""What the audit hook lets a process reach."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from autograder.sandbox.readable import EVERYTHING, ReadablePath, library_folders

CTYPES_FLAG = "used-ctypes"  # a file in the launcher's folder, where the code itself cannot delete it


class Rules(NamedTuple):
    """The hook's rules for one process and its pools. They can be written as JSON, and paths are resolved."""

    lacking: list[str]  # those of `FULL_PROTECTION` that the hook stands in for
    readable: list[ReadablePath]
    writable: list[str]  # folders, which can be read too
    libraries: list[str]  # the folders of installed modules
    cache: str  # a folder in which a library may write while it is being imported
    ctypes_flag: str  # a file to create if code that is neither a library's nor the staff's uses ctypes


def rules_for(root: Path, lacking: list[str], readable: list[ReadablePath], writable: list[Path]) -> Rules:
    """The rules for a process of the launcher whose folder is `root`."""
    our_code = [Path(__file__).resolve().parents[2], root / "site"]
    libraries = list(map(str, library_folders() + our_code))
    cache = str(root / "matplotlib")  # of the fonts, which can take half a minute to find
    return Rules(lacking, readable, list(map(str, writable)), libraries, cache, str(root / CTYPES_FLAG))


class PathSet:
    """The paths that some of Landlock's rules would allow.

    >>> paths = PathSet([("/srv/data", False), ("/srv/data/x.csv", True)])
    >>> paths.allows("/srv/data/x.csv"), paths.allows("/srv/data/y.csv")
    (True, False)
    >>> paths.allows("/srv/data", is_folder=True)
    True
    """

    def __init__(self, rules: Iterable[ReadablePath]) -> None:
        rules = [(path, may_read_files) for path, may_read_files in rules]
        self._has_everything = EVERYTHING in rules
        self._listable = frozenset(os.path.normcase(path) for path, _ in rules)
        self._readable = frozenset(os.path.normcase(path) for path, may_read_files in rules if may_read_files)

    def allows(self, resolved_path: str, is_folder: bool = False) -> bool:
        """Whether this file may be read, or this folder listed."""
        allowed = self._listable if is_folder else self._readable
        path = os.path.normcase(resolved_path)
        while path not in allowed:
            parent = os.path.dirname(path)
            if parent == path:
                return self._has_everything
            path = parent
        return True
