"""Carrying out a cell's `CellOptions` in the student's process."""

import contextlib
from collections.abc import Iterable, Iterator

from autograder.kernel.cell_options import CellOptions
from autograder.kernel.given_names import GivenNames
from autograder.kernel.random_streams import RandomStreams
from autograder.kernel.reference import Reference
from autograder.kernel.shell import StudentShell
from autograder.kernel.staff_files import StaffFileWatch


class OptionHandler:
    """Holds what the options of one cell leave for those of the next."""

    def __init__(self, shell: StudentShell, staff_modules: Iterable[str]) -> None:
        self.staff_files = StaffFileWatch(shell.authors, staff_modules)
        self._given_names = GivenNames(shell.user_ns)
        self._reference = Reference(shell, self._given_names)
        self._random_streams = RandomStreams(shell.authors)

    @contextlib.contextmanager
    def applied(self, options: CellOptions | None) -> Iterator[None]:
        """The block in which to run a cell."""
        if options is None:
            yield
            return
        if options.staff_files:
            self.staff_files.watch(options.staff_files)
        if options.splits_random:
            self._random_streams.split()
        with contextlib.ExitStack() as stack:
            if options.is_reference:
                stack.enter_context(self._reference.running(options.setup_index))
            elif options.setup_index is not None:
                self._reference.note_setup(options.setup_index)
            if options.test_seed is not None:
                stack.enter_context(self._random_streams.in_test(options.test_seed))
            stack.enter_context(self._given_names.put_back(options.put_back, options.aliased))
            stack.enter_context(self._given_names.remembering(options.given_names))
            yield
        self._reference.release(options.released_names)
        self._reference.carry(options.carried_names)
