"""The student's own modules and data, which go into the scratch folder beside the hand-out's files.

They never replace, shadow or collide with a file of the hand-out that is not editable.
"""

from fnmatch import fnmatch
from pathlib import PurePosixPath

from autograder.errors import Unreadable
from autograder.intake.submitted_file import SubmittedFile, list_names, read_file, read_start
from autograder.model import Plan
from autograder.notes import Notes
from autograder.sandbox.limits import MB

MAX_FILES = 200
MAX_TOTAL_MB = 50


def read_side_files(
    plan: Plan, paths: dict[str, SubmittedFile], notebook_folder: str, code: str, notes: Notes
) -> dict[str, bytes]:
    """Read the student's other files, and key them by their paths from the notebook's folder.

    Where the limits leave no room for all, modules come first, and then the files that `code` names.
    """
    if not paths:
        return {}
    paths = _seen_from(notebook_folder, paths)
    paths = {name: path for name, path in paths.items() if not _is_ignored(name, plan)}
    _note_changed_handout_files(plan, paths, notes)

    def priority(name: str) -> tuple[bool, bool, int]:
        is_module = name.endswith(".py")
        is_named_in_code = name.rpartition("/")[2] in code
        return (not is_module, not is_named_in_code, name.count("/"))

    taken = _TakenPaths(plan)
    names = [name for name in paths if name not in taken]
    if len(names) < 10 * MAX_FILES:  # searching the code for any more would take too long
        names.sort(key=priority)

    files: dict[str, bytes] = {}
    left_out = []
    bytes_left = MAX_TOTAL_MB * MB
    for name in names:
        has_plain_name = name.isprintable() and "\\" not in name
        if len(files) >= MAX_FILES or not has_plain_name or name in taken:
            left_out.append(name)
            continue
        try:
            files[name] = read_file(paths[name], min(plan.limits.notebook_mb, bytes_left / MB))
        except Unreadable:
            left_out.append(name)
            continue
        bytes_left -= len(files[name])
        taken.add(name)
    if left_out:
        notes.note(
            "files_left_out",
            f"These files were left out: {list_names(left_out)}. Files beside the notebook need "
            f"plain, distinct names, and the limits are {MAX_FILES} files and {MAX_TOTAL_MB} MB in all.",
        )
    return dict(sorted(files.items()))


def _seen_from(folder: str, paths: dict[str, SubmittedFile]) -> dict[str, SubmittedFile]:
    """Key the files in `folder` by their paths from there. The others keep theirs, unless those are taken."""
    prefix = f"{folder}/" if folder else ""
    outside = {name: path for name, path in paths.items() if not name.startswith(prefix)}
    inside = {name.removeprefix(prefix): path for name, path in paths.items() if name.startswith(prefix)}
    return outside | inside


def _is_ignored(name: str, plan: Plan) -> bool:
    """Whether any part of a path matches a pattern that the course ignores."""
    return any(fnmatch(part, pattern) for part in name.split("/") for pattern in plan.ignored)


def _note_changed_handout_files(plan: Plan, paths: dict[str, SubmittedFile], notes: Notes) -> None:
    fixed = [name for name in paths if name in plan.files and name not in plan.editable]
    changed = [name for name in fixed if _differs(paths[name], plan.files[name])]
    if changed:
        notes.note("file_restored", f"The hand-out's own version was used of: {list_names(changed)}.")


def _differs(submitted: SubmittedFile, original: bytes) -> bool:
    """Whether a file differs from the hand-out's in more than white space."""
    try:
        content = read_start(submitted, 2 * len(original) + 1)  # Windows' line ends can at most double it
    except Unreadable:
        return False
    return content.split() != original.split()


class _TakenPaths:
    """The paths that would replace, shadow or collide with a file already there, on any file system."""

    def __init__(self, plan: Plan) -> None:
        self._closed: set[str] = set()  # nothing may be at or below these
        self._folders: set[str] = set()  # no file may be at these
        for name in plan.files.keys() - set(plan.editable):
            self.add(name)
            path = PurePosixPath(name.lower())
            if path.name == "__init__.py" and path.parent.name:  # nothing is added to a handed-out package
                self._closed.add(str(path.parent))
            elif path.suffix == ".py":  # a package of the same name would shadow the module
                self._closed.add(f"{path.with_suffix('')}/__init__.py")

    def add(self, name: str) -> None:
        """Record that a file has this path."""
        self._closed.add(name.lower())
        self._folders.update(str(parent) for parent in PurePosixPath(name.lower()).parents)

    def __contains__(self, name: str) -> bool:
        path = PurePosixPath(name.lower())
        return str(path) in self._folders or any(str(part) in self._closed for part in (path, *path.parents))
