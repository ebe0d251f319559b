"""What one test may do with a student's code: all that it needed on the reference's, and no more.

The same code records and enforces. In the trial, whatever is asked for is granted and remembered:

>>> trial = Allowlist(TestProfile(), is_recording=True)
>>> trial.attributes.allows("area")
True
>>> grading = Allowlist(trial.to_profile())
>>> grading.attributes.allows("area"), grading.attributes.allows("equals")
(True, False)
"""

from collections.abc import Iterable
from typing import TypeVar

from autograder.model import TestProfile

T = TypeVar("T")


class Allowed(set[T]):
    """The things of one kind that are allowed. A plain `in` only looks, and records nothing."""

    def __init__(self, items: Iterable[T], is_recording: bool, allows_all: bool = False) -> None:
        super().__init__(items)
        self._is_recording = is_recording
        self._allows_all = allows_all

    def allows(self, item: T) -> bool:
        """Whether the test may use `item`. In a trial it always may, and that is recorded."""
        self.record(item)
        return item in self or self._allows_all

    def record(self, item: T) -> None:
        """In a trial, note that the test needs `item`. Otherwise do nothing."""
        if self._is_recording:
            self.add(item)


class Allowlist:
    """A test's profile while the test runs. `TestProfile` explains each part."""

    def __init__(self, profile: TestProfile, is_recording: bool = False) -> None:
        self.is_recording = is_recording
        any_attribute = profile.allows_any_attribute
        self.attributes = Allowed(profile.attributes, is_recording, any_attribute)
        self.assigned_attributes = Allowed(profile.assigned_attributes, is_recording, any_attribute)
        self.operators = Allowed(profile.operators, is_recording)
        self.proxy_operators = Allowed(profile.proxy_operators, is_recording)
        self.library_classes = Allowed(profile.library_classes, is_recording)
        self.student_names = Allowed(profile.student_names, is_recording)
        self.rebindable_names = Allowed(profile.rebindable_names, is_recording)
        self.files = Allowed(profile.files, is_recording)
        self.masked_counts = Allowed(profile.masked_counts, is_recording)
        self.behaviours = Allowed(profile.behaviours, is_recording)
        self.patches = Allowed(profile.patches, is_recording)
        self.imported_modules = Allowed(profile.imported_modules, is_recording)
        self.near_limits = Allowed(profile.near_limits, is_recording)

    def to_profile(self) -> TestProfile:
        """What is listed, with all that has been recorded."""
        parts = {name: part for name, part in vars(self).items() if isinstance(part, Allowed)}
        return TestProfile(**{name: tuple(sorted(part)) for name, part in parts.items()})  # type: ignore[arg-type]
