"""A course folder: its paths, its settings and the plans of its assignments."""

from autograder.course.folder import CourseFolder, bundled_course

__all__ = ["CourseFolder", "bundled_course"]
