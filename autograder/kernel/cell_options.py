"""What the student's process does around a cell when it holds more than the student's own notebook.

That is so in a run that carries forward, in a second opinion, and wherever a test runs in process with the
staff's files. An ordinary cell has no options.
"""

from collections.abc import Sequence

from autograder.sandbox.message import Message


class CellOptions(Message):
    """Sent with a cell. The modules named here explain each group."""

    # `given_names`
    given_names: Sequence[str] = ()  # that the cell binds for the staff. With "*", all that it binds.
    put_back: Sequence[str] = ()  # names that have the staff's values while the cell runs
    aliased: Sequence[str] = ()  # names that the cell reads under their aliases

    # `reference`
    is_reference: bool = False  # whether the cell runs in the reference's namespace
    setup_index: int | None = None  # of a setup cell, which draws the same numbers in both namespaces
    carried_names: Sequence[str] = ()  # to bind to the reference's values, after the cell
    released_names: Sequence[str] = ()  # to get the student's own values back, after the cell

    # `random_streams`
    splits_random: bool = False  # whether, from here on, tests draw other numbers than the student's code
    test_seed: int | None = None  # of the numbers that this test draws

    # `staff_files`
    staff_files: Sequence[str] = ()  # to watch from here on
