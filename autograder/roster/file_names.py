"""Turning names and ids that students chose into names that are safe for a file or a folder."""

import os
import re
import unicodedata

from pathvalidate import FileNameSanitizer
from pathvalidate.handler import ReservedNameHandler

from autograder.files import digest

_MAX_NAME_BYTES = 120
_UNPRINTABLE = re.compile(r"[\x7f-\x9f\ud800-\udfff]")  # pathvalidate lets these by, or fails on them
_UNSAFE_IN_ID = re.compile(r"[\[\]{}#%+&;$`=,]|^[\s.@-]+")
_SANITIZER = FileNameSanitizer(255, "utf-8", reserved_name_handler=ReservedNameHandler.add_leading_underscore)


def safe_file_name(name: str) -> str:
    """Make `name` one path component that Linux, macOS and Windows can all store.

    A long name is cut, and gets a digest that keeps it apart from others with the same start.
    """
    name = _UNPRINTABLE.sub("_", unicodedata.normalize("NFC", name))
    name = name.strip().rstrip(". ") or "_"
    if len(name.encode()) > _MAX_NAME_BYTES:
        stem, suffix = os.path.splitext(name)
        short_stem = stem.encode()[:60].decode(errors="ignore")
        name = f"{short_stem}-{digest(name)[:8]}{suffix[:10]}"
    return _SANITIZER.sanitize(name, "_")


def safe_id(key: str) -> str:
    """Make a folder's name that is also safe in nbgrader's globs, in formgrader's URLs and as an argument."""
    return safe_file_name(_UNSAFE_IN_ID.sub("_", key))
