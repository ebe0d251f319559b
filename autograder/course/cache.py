"""The plan of an assignment as its last faultless trial left it. Making one takes seconds."""

import contextlib
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course.folder import CourseFolder
from autograder.course.options import steady
from autograder.course.source import Source
from autograder.errors import UserError
from autograder.files import code_digest, digest, write_atomically
from autograder.formats import read_json, to_json
from autograder.model import Plan
from autograder.sandbox.readable import library_folders

_FORMAT = 1


@dataclass(frozen=True)
class _Entry:
    made_from: str = ""
    plan: Plan | None = None


def read_cached_plan(course: CourseFolder, assignment: str, source: Source) -> Plan | None:
    """None unless it was made from all that it would be made from now."""
    with contextlib.suppress(OSError, UserError):
        entry = read_json(_Entry, _path(course, assignment), _FORMAT, advice="")
        if entry.plan and entry.made_from == _made_from(course, source):
            return replace(entry.plan, files=source.files, staff_files=source.staff_files)
    return None


def write_cached_plan(course: CourseFolder, source: Source, plan: Plan) -> None:
    """It holds the solutions, so it is kept from other users and from git."""
    path = _path(course, plan.assignment)
    entry = _Entry(_made_from(course, source), replace(plan.without_files(), limits=course.limits()))
    with contextlib.suppress(OSError):  # the next command is only slower
        write_atomically(path.with_name(".gitignore"), "*\n")
        write_atomically(path, to_json(entry, format=_FORMAT), private=True)


def delete_cached_plan(course: CourseFolder, assignment: str) -> None:
    _path(course, assignment).unlink(missing_ok=True)


def _path(course: CourseFolder, assignment: str) -> Path:
    return course.root / ".pokergrade_cache" / f"{assignment}.json"


def _made_from(course: CourseFolder, source: Source) -> str:
    libraries = sorted({found.name for folder in library_folders() for found in folder.glob("*.*-info")})
    texts = source.notebooks, source.frames, source.fingerprint, source.options
    options = steady(course.config), course.settings, course.limits(), course.settings_file.exists()
    return digest(*texts, *options, code_digest(), sys.version, libraries)
