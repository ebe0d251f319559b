"""Telling from the call stack whether a test's code is running, or the grader's own."""

import enum
from collections.abc import Callable
from types import FrameType

# The file names that a test's statements, and a setup cell's, are compiled under in the checker.
TEST_FILE = "<test>"
SETUP_FILE = "<setup>"


class Abandoned(BaseException):
    """Ends a test whose failure is already on record. A test's `except Exception` lets it by."""


class Actor(enum.Enum):
    """On whose behalf a frame runs. A library's code runs on behalf of whoever called it."""

    TEST = enum.auto()
    IMPORT = enum.auto()
    GRADER = enum.auto()


def actor_of(frame: FrameType | None) -> Actor:
    """Look outwards from a frame for the nearest code that is a test's, an import's or the grader's."""
    while frame:
        file = frame.f_code.co_filename
        if file in (TEST_FILE, SETUP_FILE) or frame.f_code is on_behalf_of_test.__code__:
            return Actor.TEST
        if file.startswith("<frozen importlib"):
            return Actor.IMPORT
        if frame.f_globals.get("__name__", "").startswith("autograder."):
            break
        frame = frame.f_back
    return Actor.GRADER


def on_behalf_of_test(function: Callable[..., object], /, *arguments: object, **keywords: object) -> object:
    """Call a function so that it counts as the test's doing, even if it is a library's."""
    return function(*arguments, **keywords)
