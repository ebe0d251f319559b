"""Calls into Linux's C library, for what Python's `os` module does not offer."""

import ctypes
import functools


@functools.cache
def libc() -> ctypes.CDLL:
    """The C library that this process has loaded."""
    return ctypes.CDLL(None, use_errno=True)


def prctl(option: int, value: int) -> None:
    """Set one of this process's options, as in `man 2 prctl`. A refusal is ignored."""
    unused = ctypes.c_ulong(0)  # The kernel wants the other arguments to be 0, at their full width.
    libc().prctl(option, ctypes.c_ulong(value), unused, unused, unused)
