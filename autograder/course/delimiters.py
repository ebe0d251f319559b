"""The delimiters, such as `### BEGIN SOLUTION`, round the parts of a cell that students must not get."""

from enum import Enum
from typing import NamedTuple

from autograder.course.folder import CourseFolder


class Delimiters(NamedTuple):
    """The texts that open and close a region. nbgrader finds each anywhere in a line."""

    begin: str
    end: str


class Region(Enum):
    """A kind of region that `release` takes out, in the order in which nbgrader's steps run."""

    SOLUTION = ("ClearSolutions", "solution", "SOLUTION")
    HIDDEN_TESTS = ("ClearHiddenTests", "test", "HIDDEN TESTS")
    MARK_SCHEME = ("ClearMarkScheme", "mark_scheme", "MARK SCHEME")

    def __init__(self, step: str, word_in_options: str, word_in_delimiters: str) -> None:
        self.step = step  # the preprocessor that takes it out, which is also its section of options
        self.default_delimiters = Delimiters(f"BEGIN {word_in_delimiters}", f"END {word_in_delimiters}")
        self._word_in_options = word_in_options

    def delimiters_in(self, course: CourseFolder) -> Delimiters:
        """Read the delimiters that a course has configured for this region, or else nbgrader's defaults."""
        word = self._word_in_options
        default = self.default_delimiters
        # The options' names have nbgrader's own spelling.
        return Delimiters(
            begin=course.option(f"begin_{word}_delimeter", default.begin, self.step),
            end=course.option(f"end_{word}_delimeter", default.end, self.step),
        )
