"""A course folder: its paths, its settings and the plans of its assignments."""

from autograder.course.folder import Course, bundled_course

__all__ = ["Course", "bundled_course"]
