"""Finding which students or assignments have a folder, whatever `directory_structure` the course uses."""

import os
from collections.abc import Callable
from pathlib import Path

from autograder.files import is_folder

_PLACEHOLDER = "\0"  # No real path holds it.


def names_with_folder(path_for: Callable[[str], Path]) -> list[str]:
    """List, in order, every name for which `path_for(name)` may be a folder.

    A link counts, and so does a path behind something that cannot be read. Whoever opens it then reports the
    problem, where skipping it here would lose a submission silently.
    """
    # For "submitted/id-<name>.d/ps1", look in "submitted" for entries like "id-*.d".
    before, _, after = str(path_for(_PLACEHOLDER)).partition(_PLACEHOLDER)
    parent, prefix = os.path.split(before)
    suffix = after.partition(os.sep)[0]
    if not is_folder(parent):
        return []

    names = []
    for entry in os.listdir(parent):
        if entry.startswith(".") or not (entry.startswith(prefix) and entry.endswith(suffix)):
            continue
        name = entry.removeprefix(prefix).removesuffix(suffix)
        if name and _may_be_folder(before + name + after):
            names.append(name)
    return sorted(names)


def _may_be_folder(path: str) -> bool:
    try:
        return is_folder(path) or os.path.islink(path)
    except OSError:
        return True
