"""What a test itself writes to standard error, which nbgrader reads as its failure."""

import sys
import sysconfig
from collections.abc import Callable
from itertools import chain, filterfalse
from traceback import walk_stack, walk_tb
from types import FrameType

from autograder.kernel.outputs import Outputs, Stream

MAX_TEST_STDERR = 2000  # characters, of its end
_STANDARD_LIBRARY = (sysconfig.get_path("stdlib"), "<frozen ")


class ErrorStream(Stream):
    """Keeps the test's own words apart from a student's warning or a library's progress bar."""

    def __init__(self, outputs: Outputs, is_test: Callable[[str], bool], is_helper: Callable[[str], bool]):
        """The functions take the name of a code file. A helper's code speaks for whoever called it."""
        super().__init__(outputs, "stderr")
        self._is_test, self._is_helper, self._complaint = is_test, is_helper, ""

    def write(self, text: str) -> int:
        frame: FrameType | None = sys._getframe(1)
        words = str(text)
        if frame and frame.f_globals.get("__name__") in ("warnings", "_py_warnings"):
            # The other kinds come from what the test did with the student's values.
            words = "".join(words.partition("UserWarning: ")[2].splitlines(keepends=True)[:1])
        # Nothing but the standard library is on the stack when a thread reports the error that ended it.
        frames = chain(walk_stack(frame), walk_tb(sys.exc_info()[2]))
        files = (one.f_code.co_filename for one, _ in frames)
        if words and self._is_test(next(filterfalse(self._passes_on, files), "")):
            self._complaint = (self._complaint + words)[-MAX_TEST_STDERR:]
        return super().write(text)

    def _passes_on(self, file: str) -> bool:
        return (file.startswith(_STANDARD_LIBRARY) and "-packages" not in file) or self._is_helper(file)

    def take_complaint(self) -> str:
        complaint, self._complaint = self._complaint, ""
        return complaint.strip()
