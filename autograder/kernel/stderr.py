"""What a test itself writes to standard error, which nbgrader reads as its failure.

`unittest.main()`, for one, reports a failure only there. But a student's warning or a library's progress bar
goes to the same stream, and must fail nothing. So each write is traced to the nearest code on the stack that
speaks for itself, and counts only if that is the test's.
"""

import sys
import sysconfig
from collections.abc import Callable
from itertools import chain
from traceback import walk_stack, walk_tb
from types import FrameType

from autograder.kernel.outputs import Outputs, Stream

MAX_TEST_STDERR = 2000  # characters, counted from its end
_STANDARD_LIBRARY = (sysconfig.get_path("stdlib"), "<frozen ")


class ErrorStream(Stream):
    """Stands in for `sys.stderr`, and keeps a copy of what the test itself writes."""

    def __init__(self, outputs: Outputs, is_test: Callable[[str], bool], is_helper: Callable[[str], bool]):
        """The functions take the name of a code file. A helper's code speaks for whoever called it."""
        super().__init__(outputs, "stderr")
        self._is_test = is_test
        self._is_helper = is_helper
        self._test_stderr = ""

    def write(self, text: str) -> int:
        caller = sys._getframe(1)
        written = str(text)
        if caller.f_globals.get("__name__") in ("warnings", "_py_warnings"):
            # Other kinds of warning come from what the test did with the student's values.
            _, _, warning = written.partition("UserWarning: ")
            written = "".join(warning.splitlines(keepends=True)[:1])
        if written and self._is_test(self._file_of_writer(caller)):
            self._test_stderr = (self._test_stderr + written)[-MAX_TEST_STDERR:]
        return super().write(text)

    def take_test_stderr(self) -> str:
        """Return what tests have written since the last call, and forget it."""
        text, self._test_stderr = self._test_stderr, ""
        return text.strip()

    def _file_of_writer(self, caller: FrameType) -> str:
        """The file of the nearest code that is neither a helper nor the standard library."""
        # Nothing but the standard library is on the stack when a thread reports the error that ended it.
        handled_error = walk_tb(sys.exc_info()[2])
        for frame, _ in chain(walk_stack(caller), handled_error):
            file = frame.f_code.co_filename
            is_standard_library = file.startswith(_STANDARD_LIBRARY) and "-packages" not in file
            if not (is_standard_library or self._is_helper(file)):
                return file
        return ""
