"""The student's global names and working folder, as a test sees and changes them."""

import pkgutil
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.rpc.folder import Folder
from autograder.rpc.identity import fingerprint_of, import_path_of
from autograder.rpc.messages import FromStudent, FromTest, Keywords
from autograder.rpc.overlay import ABSENT, MAIN, Overlay

_REFERENCE = "reference"  # stands for that namespace in the place of a patch


class NotebookState:
    """Lives in the student's process. Its first methods are the handlers of the checker's queries."""

    def __init__(self, names: dict[str, Any], shell_names: dict[str, Any], reference: ModuleType) -> None:
        """`names` are the notebook's globals, and `shell_names` what IPython itself has put among them.

        `reference` has those of any answers that are carried forward, for which a test's patches hold too.
        """
        self.names = names
        self.folder = Folder(Path.cwd())
        self.overlay = Overlay()  # what the running test has patched
        self._shell_names = shell_names
        self._reference = reference
        self._watched: dict[str, Any] = {}  # the names that the test knows, with the values that it knows

    def fetch(self, name: str) -> tuple[Any, ...]:
        """The value of a name as a tuple of one, or an empty tuple. The test hears of later changes too."""
        value = self.names.get(name, ABSENT)
        self._watched[name] = value
        return () if value is ABSENT else (value,)

    def import_path(self, name: str) -> tuple[str | None, ...]:
        """Which library's function, class or module a name holds, if any. Empty if it is not defined."""
        return (import_path_of(self.names[name]),) if name in self.names else ()

    def fingerprint(self, name: str) -> str | None:
        """The fingerprint of a name's value, or None unless the notebook has defined it."""
        value = self.names.get(name, ABSENT)
        if value is self._shell_names.get(name, ABSENT):
            return None
        return fingerprint_of(value)

    def read_file(self, name: str) -> bytes | None:
        """The content of a file in the working folder, or None."""
        return self.folder.read(name)

    def written_files(self) -> tuple[str, ...]:
        """The paths of all that has changed in the working folder."""
        return tuple(self.folder.ever_changed())

    def bind(self, values: Keywords) -> None:
        """Set names for good, beneath whatever the test has patched."""
        for name, value in values:
            if (MAIN, name) in self.overlay.owners:
                self.overlay.originals[MAIN, name] = value
            self.names[name] = value
            if name in self._watched:
                self._watched[name] = value

    def evaluate(self, expression: str) -> Any:
        """Evaluate text that the student's own code gave to the test, as in `eval(repr(answer))`."""
        return eval(expression, self.names)

    def take_patches(self, message: FromTest) -> None:
        """Replace the test's patches with those in a message. They are not yet in force."""
        overlay = self.overlay = Overlay()
        deletions = [(owner, name, ABSENT) for owner, name in message.deleted_attributes]
        for owner, name, value in (*(message.patches or ()), *deletions):
            overlay.owners[owner, name] = pkgutil.resolve_name(owner)
            overlay.patches[owner, name] = value
            if owner == MAIN:
                overlay.owners[_REFERENCE, name] = self._reference
                overlay.patches[_REFERENCE, name] = value
        patched_names = [name for owner, name in overlay.owners if owner == MAIN]
        self._watched = {name: self._value_of(name) for name in (*self._watched, *patched_names)}

    def add_name_changes(self, message: FromStudent) -> None:
        """Tell in a message of the names that the test knows, and that the code has bound anew or deleted."""
        for name, known_value in self._watched.items():
            value = self._value_of(name)
            if value is known_value:
                continue
            self._watched[name] = value
            if value is ABSENT:
                message.deleted_names += (name,)
            else:
                message.rebound_names += ((name, value),)

    def end_test(self) -> None:
        """Undo the test's patches, and stop watching its names."""
        if self.overlay.in_force:
            self.overlay.lift()
        self.overlay = Overlay()
        self._watched = {}

    def _value_of(self, name: str) -> Any:
        """What the student's code finds under a name while the test's patches are in force."""
        value = self.names.get(name, ABSENT)
        return self.overlay.patches.get((MAIN, name), value) if self.overlay.patches else value
