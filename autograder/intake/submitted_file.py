"""Reading one file of a submission safely, and naming files in a message. The student chose their names."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from autograder.errors import Unreadable
from autograder.notes import listed
from autograder.sandbox.limits import MB

SubmittedFile = Path | bytes  # where it is, or its content if that has been loaded


def read_file(submitted: SubmittedFile, limit_mb: float) -> bytes:
    """Return a submitted file's content. The message of `Unreadable` goes on from the name of the file."""
    with _opened(submitted) as file:
        size = len(submitted) if isinstance(submitted, bytes) else os.fstat(file.fileno()).st_size
        if size > limit_mb * MB:
            raise Unreadable(
                f"has {size / MB:.1f} MB, which is over the limit of {limit_mb:g} MB (notebook_mb). "
                "Clear its outputs and hand it in again."
            )
        return file.read(size) or b""


def read_start(submitted: SubmittedFile, size: int) -> bytes:
    """Return the first `size` bytes of a submitted file. Raises `Unreadable` as `read_file` does."""
    with _opened(submitted) as file:
        return file.read(size) or b""


@contextmanager
def _opened(submitted: SubmittedFile) -> Iterator[BinaryIO]:
    """Open a submitted file, and turn any `OSError` while it is open into `Unreadable`."""
    if isinstance(submitted, bytes):
        yield io.BytesIO(submitted)
        return

    def opener(name: str, flags: int) -> int:
        # The file may have been swapped for a link or a pipe since it was listed. Reading a pipe gives None.
        return os.open(name, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0))

    try:
        with open(submitted, "rb", opener=opener) as file:
            yield file
    except OSError as error:
        raise Unreadable(f"cannot be opened: {error.strerror}.") from None


def display_name(name: str) -> str:
    """Return a file's name fit for a message: printable, and at most 80 characters long."""
    text = "".join(character if character.isprintable() else "?" for character in name)
    return text if len(text) <= 80 else f"{text[:40]}...{text[-37:]}"


def list_names(names: Iterable[str]) -> str:
    """Return the names of some files as a short list for a message."""
    return listed(display_name(name) for name in names)
