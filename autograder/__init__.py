"""Releases, grades and reports on nbgrader notebooks. Start from `Course`."""

from typing import TYPE_CHECKING

from autograder.errors import Refused, UserError

if TYPE_CHECKING:
    from autograder.api.assignment import Assignment
    from autograder.api.course import Course
    from autograder.listener import Listener

__all__ = ["Assignment", "Course", "Listener", "Refused", "UserError"]


def __getattr__(name: str) -> object:
    """Imported on first use: every student process imports this package, and must stay small."""
    if name not in __all__:
        raise AttributeError(f"module 'autograder' has no attribute {name!r}")
    from autograder.api import course

    return getattr(course, name)
