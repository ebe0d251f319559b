"""What a test needed of the reference answer in the trial. A student's answer is allowed no more.

If the reference returns a number and the test checks `area(2) == 4`, the profile lists no operator. An answer
that returns an object whose `__eq__` always says yes is then never asked. `rpc.allowlist` enforces this.
"""

from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any


class Behaviour(StrEnum):
    """Something that an answer may do in a test only if the reference does it there too."""

    RETURN_OWN_OBJECTS = "return own objects"  # instances of the notebook's classes
    SHARE_FILES = "share files"
    CHANGE_SETUP_DATA = "change setup data"
    RAISE_STOP_ITERATION = "raise StopIteration"  # from anything but `__next__`
    SWALLOW_EXCEPTIONS = "swallow exceptions"  # in a `with` block
    EQUAL_ANYTHING = "equal anything"


class Gauge(StrEnum):
    """Something of which one test may use only so much."""

    VALUE_BYTES = "value bytes"  # of the attachments in one message
    ITEMS = "items"  # in the JSON of one message
    TEXT = "text"  # likewise, in characters
    COLUMNS = "columns"  # of one table
    ITERATIONS = "iterations"  # of one iterator
    NESTING = "nesting"  # of calls back and forth
    PROXIES = "proxies"
    CLASSES = "classes"
    FILE_BYTES = "file bytes"  # of one shared file
    GROWTH_BYTES = "growth bytes"  # of the checker
    CHECKER_SECONDS = "checker seconds"
    ANSWER_SECONDS = "answer seconds"


@dataclass(frozen=True)
class TestProfile:
    """All that the trial has recorded of one test."""

    __test__ = False  # for pytest

    # What it may do with the student's objects. Operators are named as in `rpc.proxy_operators`.
    attributes: tuple[str, ...] = ()  # that it may read
    assigned_attributes: tuple[str, ...] = ()  # that it may set or delete
    allows_any_attribute: bool = False  # where the source has no solution to record from
    operators: tuple[str, ...] = ()  # with an operand of the test's own
    proxy_operators: tuple[str, ...] = ()  # between two of the student's objects
    library_classes: tuple[str, ...] = ()  # that those objects may count as instances of, as `module:name`

    # What it takes from the student's process.
    student_names: tuple[str, ...] = ()  # beyond those that the source shows to be the student's
    rebindable_names: tuple[str, ...] = ()  # that the student's code may bind anew during the test
    files: tuple[str, ...] = ()  # of which the student's version counts, or the staff's that it may open
    masked_counts: tuple[int, ...] = ()  # of the missing items in the masked arrays that the reference gave
    behaviours: tuple[Behaviour, ...] = ()

    # What it does itself.
    patches: tuple[tuple[str, str], ...] = ()  # each with the dotted name of a module or class
    imported_modules: tuple[str, ...] = ()  # which are worth importing once for the whole class
    unheard_files: tuple[str, ...] = ()  # staff files that it reads by a program or by compiled code
    output_digests: tuple[str, ...] = ()  # of what it printed for the reference
    writes_to_stderr: bool = False  # even for the reference, so that this alone does not fail it
    fails_in_one_process: bool = False  # even for the reference, so that no second opinion can be had
    near_limits: tuple[tuple[Gauge, float, float], ...] = ()  # each with the reference's use, and the limit

    def union(self, other: "TestProfile") -> "TestProfile":
        """A profile with all that is in either."""
        merged: dict[str, Any] = {}
        for field in fields(self):
            ours = getattr(self, field.name)
            others = getattr(other, field.name)
            if isinstance(ours, bool):
                merged[field.name] = ours or others
            else:
                merged[field.name] = tuple(sorted({*ours, *others}))
        return TestProfile(**merged)
