"""What a run of the notebook has to work with: the hand-out's files, and perhaps more.

Grading has the course's own copy of each of the hand-out's files. It has a file of the student's only if that
is handed in too, and a library only if the staff have installed it. Those are *extras*. The first run has
none. If it fails, a second run with them shows whether they are all that is missing.
"""

from __future__ import annotations

import base64
import contextlib
import importlib.util
import io
import re
import zipfile
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from .handout import Handout, file_digest
from .layout import Layout
from .saved import SavedNotebook
from .syntax import packages_imported_in, words_in

# Those that come with the grader.
_USUAL_LIBRARIES = {"numpy", "pandas", "matplotlib", "mpl_toolkits", "pylab", "IPython", "ipywidgets", "PIL"}
# As in grading.
_MAX_OWN_FILES = 200
_MAX_OWN_BYTES = 50 * 1024 * 1024


@dataclass
class Supplies:
    """The files and libraries of one run."""

    files: dict[str, bytes]  # by their paths in the clean folder
    homes: list[Path]  # the folders in which the student works, which the run must not read
    withheld_libraries: list[str] = field(default_factory=list)


@dataclass
class Extras:
    """What the student has here, and grading may lack."""

    own_files: dict[str, bytes] = field(default_factory=dict)  # that the code names
    libraries: list[str] = field(default_factory=list)  # that the hand-out never mentions
    # The student's versions of files of the hand-out, where the course's copy is not at hand.
    changed_files: dict[str, bytes] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        """A folder stands for the student's own files in it."""
        return [*top_level_names(self.own_files), *self.changed_files, *self.libraries]


class Inventory:
    """What lies beside the student's notebook, compared with the hand-out."""

    def __init__(self, notebook: SavedNotebook, layout: Layout) -> None:
        self.extras = Extras()
        self.changed: list[str] = []  # files of the hand-out
        self.missing: list[str] = []  # likewise, if the code names them
        self._handout = handout = layout.handout
        self._homes = list(dict.fromkeys([Path.cwd(), notebook.path.parent if notebook.path else Path.cwd()]))
        self._files = {handout.file_name: notebook.text.encode()}
        sources = [cell.source for cell in layout.cells if cell.is_code]

        self._gather_handout_files(_unpacked(notebook.packed_files, handout), "\n".join(sources))
        for name in handout.other_notebooks:
            if versions := self._versions_of(name):
                self._files[name] = versions[0]
        self._gather_own_files(sources)
        self.extras.libraries = _unusual_libraries(layout)

    def as_in_grading(self) -> Supplies:
        return Supplies(self._files, self._homes, self.extras.libraries)

    def with_extras(self) -> Supplies:
        return Supplies(self.extras.own_files | self.extras.changed_files | self._files, self._homes)

    def _versions_of(self, name: str) -> list[bytes]:
        """Read the file of this name in each of the student's folders that has one."""
        return [(home / name).read_bytes() for home in self._homes if (home / name).is_file()]

    def _gather_handout_files(self, packed: dict[str, bytes], code: str) -> None:
        for name, digest in self._handout.files.items():
            versions = self._versions_of(name)
            unchanged = [data for data in versions if file_digest(data) == digest]
            if versions and name in self._handout.editable:
                self._files[name] = versions[0]
            elif unchanged:
                self._files[name] = unchanged[0]
            elif name in packed:
                self._files[name] = packed[name]
                if versions:
                    self.changed.append(name)
            elif versions:
                self.changed.append(name)
                self.extras.changed_files[name] = versions[0]
            elif name.partition("/")[0].removesuffix(".py") in code:
                self.missing.append(name)

    def _gather_own_files(self, sources: list[str]) -> None:
        """Collect the student's files that the code names, and those that their modules name in turn."""
        own_files = self.extras.own_files
        unnamed = [path for home in self._homes for path in home.iterdir() if not path.name.startswith(".")]
        pending = list(sources)
        for name in self._handout.editable:
            pending += _module_sources({name: self._files.get(name, b"")})
        while pending:
            source = pending.pop()
            for path in [path for path in unnamed if _is_named(path, source)]:
                unnamed.remove(path)
                found = self._read_own_files(path)
                own_files.update(found)
                pending += _module_sources(found)

    def _read_own_files(self, top: Path) -> dict[str, bytes]:
        """Read a file, or the files in a folder, but for the hand-out's. Grading limits their size too."""
        if f"{top.name}/__init__.py" in self._handout.files:  # Nothing is added to a handed-out package.
            return {}
        files = {}
        room = _MAX_OWN_BYTES
        paths = islice(top.rglob("*"), _MAX_OWN_FILES) if top.is_dir() else [top]
        for path in paths:
            name = path.relative_to(top.parent).as_posix()
            is_own = name not in self._handout.files and name not in self._files and "__pycache__" not in name
            with contextlib.suppress(OSError):
                if is_own and path.is_file() and path.stat().st_size <= room:
                    files[name] = path.read_bytes()
                    room -= len(files[name])
        return files


def top_level_names(paths: dict[str, bytes] | list[str]) -> list[str]:
    """Return the files and folders beside the notebook to which some relative paths belong."""
    return sorted({path.partition("/")[0] for path in paths})


def _unpacked(packed_files: str, handout: Handout) -> dict[str, bytes]:
    """Return the course's own copies of the hand-out's files, which a single-file hand-out carries."""
    try:
        with zipfile.ZipFile(io.BytesIO(base64.b64decode(packed_files))) as archive:
            return {name: archive.read(name) for name in archive.namelist() if name in handout.files}
    except (zipfile.BadZipFile, ValueError):
        return {}


def _module_sources(files: dict[str, bytes]) -> list[str]:
    return [data.decode("utf-8", "replace") for name, data in files.items() if name.endswith(".py")]


def _is_named(path: Path, source: str) -> bool:
    """Whether code imports a file or folder, or has its name in a string or after `%run`."""
    module = path.name.removesuffix(".py")
    if module in source and module in packages_imported_in(source):
        return True
    as_path = rf"""(["'/]|%run ){re.escape(path.name)}(["'/\\\s]|$)"""
    return path.name in source and re.search(as_path, source) is not None


def _unusual_libraries(layout: Layout) -> list[str]:
    """List the installed libraries that the student imports, and that the hand-out never mentions."""
    imported: set[str] = set()
    mentioned = set(_USUAL_LIBRARIES)
    for cell in layout.cells:
        if cell.is_code and cell.is_students:
            imported |= packages_imported_in(cell.source)
        if cell.original:
            mentioned |= words_in(cell.source if cell.role == "prose" else cell.original.source)
    return sorted(name for name in imported - mentioned if _is_installed_library(name))


def _is_installed_library(name: str) -> bool:
    """Whether a module was installed with pip or the like. Python's own modules were not."""
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return False
    locations = [spec.origin or "", *(spec.submodule_search_locations or ())] if spec else []
    return any("-packages" in location for location in locations)
