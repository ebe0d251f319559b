"""Keeping Python's semaphores and shared memory in a private folder instead of the machine's /dev/shm.

`multiprocessing` makes a named POSIX semaphore for each lock, and the C library keeps those as files in
/dev/shm. There, one student's process could reach another's, so confinement closes it. To keep pools
working, `install` replaces the few private functions through which Python uses it. A semaphore becomes a
small file in the private folder, which each process maps into its memory.

A copy of this file is the `sitecustomize` of each Python that a student's code starts, so it uses the
standard library alone.
"""

import ctypes
import errno
import mmap
import os
import sys
from typing import Any

FOLDER_VARIABLE = "POKERGRADE_SHARED_MEMORY"  # the environment variable that names the private folder
_SEMAPHORE_BYTES = 64  # enough for a `sem_t`
_MAP_FAILED = ctypes.c_void_p(-1).value


def install() -> None:
    """Make `multiprocessing` use the private folder.

    This does nothing without glibc. Python calls `sem_close` on every semaphore, and we count on glibc's
    ignoring one that it did not open.
    """
    if sys.platform != "linux":
        return
    libc = ctypes.CDLL(None)
    if not hasattr(libc, "gnu_get_libc_version"):
        return
    import _multiprocessing
    import _posixshmem
    from multiprocessing import heap

    private_semlock = _semlock_class(_multiprocessing.SemLock, libc)
    vars(_multiprocessing).update(SemLock=private_semlock, sem_unlink=_unlink)
    vars(_posixshmem).update(shm_open=_open_shared_memory, shm_unlink=_unlink)
    heap.Arena._dir_candidates = [os.environ[FOLDER_VARIABLE]]  # type: ignore[attr-defined]


def pass_on(site: os.PathLike[str]) -> None:
    """Have each Python that this process starts use the private folder too. `site` has this file's copy."""
    search_path = filter(None, (os.fspath(site), os.getenv("PYTHONPATH")))
    os.environ["PYTHONPATH"] = os.pathsep.join(search_path)


def _path(name: str) -> str:
    """The file that stands for a named semaphore or block of shared memory."""
    return os.path.join(os.environ[FOLDER_VARIABLE], "shm-" + name.replace("/", ""))


def _unlink(name: str) -> None:
    os.unlink(_path(name))


def _open_shared_memory(name: str, flags: int, mode: int = 0o777) -> int:
    return os.open(_path(name), flags, mode)


def _semlock_class(native_class: Any, libc: ctypes.CDLL) -> type:
    """Make a subclass of `_multiprocessing.SemLock` whose semaphore lives in a file of the private folder."""
    libc.mmap.restype = ctypes.c_void_p
    size = ctypes.c_size_t(_SEMAPHORE_BYTES)

    class SemLock(native_class):
        name: str | None = None

        def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
            with open(_path(name), "xb") as file:
                file.write(bytes(_SEMAPHORE_BYTES))
            lock = cls._rebuild(0, kind, maxvalue, name)
            if unlink:
                lock.name = None
                _unlink(name)
            shared_between_processes = 1
            if libc.sem_init(ctypes.c_void_p(lock.handle), shared_between_processes, value):
                raise OSError(errno.EINVAL, "Invalid argument")
            return lock

        @classmethod
        def _rebuild(cls, handle: int, kind: int, maxvalue: int, name: str) -> Any:
            """Attach to an existing semaphore, as a child process does when it unpickles a lock."""
            # Python's own mmap would hold a file open for each lock.
            with open(_path(name), "r+b", buffering=0) as file:
                access = mmap.PROT_READ | mmap.PROT_WRITE
                address = libc.mmap(None, size, access, mmap.MAP_SHARED, file.fileno(), ctypes.c_long(0))
            if address == _MAP_FAILED:
                raise MemoryError
            # Given no name, the native class takes the address as it is, and does not open /dev/shm.
            lock = super()._rebuild(address, kind, maxvalue, None)
            lock.name = name
            return lock

        def __del__(self) -> None:
            libc.munmap(ctypes.c_void_p(self.handle), size)

    return SemLock


if __name__ == "sitecustomize":
    install()
