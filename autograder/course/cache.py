"""Keeping an assignment's plan, as its last faultless trial left it, between commands.

Making a plan and trying it takes seconds. So it is stored with a digest of everything that it was made from,
and used again for as long as that digest stays the same.
"""

import contextlib
import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course.folder import CourseFolder
from autograder.course.options import with_stable_repr
from autograder.course.source import Source
from autograder.errors import UserError
from autograder.files import code_digest, digest, write_atomically
from autograder.formats import read_json, to_json
from autograder.model import Plan
from autograder.sandbox.readable import library_folders

_FORMAT = 1


@dataclass(frozen=True)
class _CacheFile:
    """What is stored. The defaults stand for a file that does not exist."""

    made_from: str = ""  # a digest of the plan's inputs
    plan: Plan | None = None  # without its files, which are read from the source each time


def read_cached_plan(course: CourseFolder, assignment: str, source: Source) -> Plan | None:
    """Return the stored plan, or None if there is none, it cannot be read, or any of its inputs changed."""
    with contextlib.suppress(OSError, UserError):
        cached = read_json(_CacheFile, _cache_path(course, assignment), _FORMAT, advice="")
        if cached.plan and cached.made_from == _digest_of_inputs(course, source, cached.plan):
            return replace(cached.plan, files=source.files, staff_files=source.staff_files)
    return None


def write_cached_plan(course: CourseFolder, source: Source, plan: Plan) -> None:
    """Store a tried plan. It holds the solutions, so it is kept from other users and from git."""
    path = _cache_path(course, plan.assignment)
    # The plan at hand may have the limits of this command's --timeout.
    stored_plan = replace(plan.without_files, limits=course.limits())
    cached = _CacheFile(_digest_of_inputs(course, source, plan), stored_plan)
    with contextlib.suppress(OSError):  # Without a cache, the next command is only slower.
        course.make_cache()
        write_atomically(path, to_json(cached, format=_FORMAT), private=True)


def delete_cached_plan(course: CourseFolder, assignment: str) -> None:
    """Delete an assignment's stored plan, if it has one."""
    _cache_path(course, assignment).unlink(missing_ok=True)


def _cache_path(course: CourseFolder, assignment: str) -> Path:
    return course.cache_path / f"{assignment}.json"


def _digest_of_inputs(course: CourseFolder, source: Source, plan: Plan) -> str:
    """Fingerprint all that a tried plan depends on: the source, the settings, our code and the libraries."""
    shared_paths = (*plan.shared.opened_by_setup, *plan.shared.read_by_tests, *plan.shared.used_in_folders)
    return digest(
        source.notebooks,
        source.frames,
        source.fingerprint,
        source.options,
        with_stable_repr(course.config),
        course.settings,
        course.limits(),
        course.settings_file.exists(),
        code_digest(),
        sys.version,
        _installed_libraries(),
        [_state_of(Path(path)) for path in shared_paths],
    )


def _state_of(path: Path) -> object:
    """What decides which shared files the trial finds: a folder's names, and where a file really is."""
    try:
        return sorted(os.listdir(path)) if path.is_dir() else str(path.resolve(strict=True))
    except (OSError, RuntimeError):
        return None


def _installed_libraries() -> list[str]:
    """List the libraries' metadata folders, whose names hold their versions, as in numpy-2.1.0.dist-info."""
    names: set[str] = set()
    for folder in library_folders():
        names.update(path.name for path in folder.glob("*.*-info"))
    return sorted(names)
