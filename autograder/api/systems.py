"""The names of the systems that `collect`, `export` and `feedback` take. Importing this is quick."""

from autograder.lms.systems import (
    EXCHANGE,
    MAIL,
    SITE,
    api_names,
    feedback_targets,
    one_of,
    sheet_names,
    title_of,
)

__all__ = [
    "EXCHANGE",
    "MAIL",
    "SITE",
    "api_names",
    "feedback_targets",
    "one_of",
    "sheet_names",
    "title_of",
]
