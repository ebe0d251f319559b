"""The names of the systems that `collect`, `export` and `feedback` take. Importing this is quick."""

from autograder.lms.systems import api_names, api_titles, feedback_targets, one_of, sheet_names

__all__ = ["api_names", "api_titles", "feedback_targets", "one_of", "sheet_names"]
