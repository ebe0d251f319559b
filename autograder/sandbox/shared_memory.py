"""Python's semaphores and shared memory, kept in a private folder instead of the machine's /dev/shm.

There, one student's process could reach another's. A copy of this file is the `sitecustomize` of each Python
that a student's code starts, so it uses the standard library alone.
"""

import ctypes
import mmap
import os
import sys
from typing import Any

FOLDER_VARIABLE = "POKERGRADE_SHARED_MEMORY"
_SEMAPHORE_BYTES = 64


def _path(name: str) -> str:
    return os.path.join(os.environ[FOLDER_VARIABLE], "shm-" + name.replace("/", ""))


def install() -> None:
    """Only with glibc, whose `sem_close` ignores a semaphore that it did not open."""
    if sys.platform != "linux" or not hasattr(libc := ctypes.CDLL(None), "gnu_get_libc_version"):
        return
    import _multiprocessing
    import _posixshmem
    from multiprocessing import heap

    libc.mmap.restype = ctypes.c_void_p
    size, native = ctypes.c_size_t(_SEMAPHORE_BYTES), _multiprocessing.SemLock

    class SemLock(native):  # type: ignore[misc, valid-type]
        name: str | None = None

        def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
            with open(_path(name), "xb") as file:
                file.write(bytes(_SEMAPHORE_BYTES))
            lock = cls._rebuild(0, kind, maxvalue, name)
            if unlink:
                lock.name = None
                os.unlink(_path(name))
            if libc.sem_init(ctypes.c_void_p(lock.handle), 1, value):
                raise OSError(22, "Invalid argument")
            return lock

        @classmethod
        def _rebuild(cls, handle: int, kind: int, maxvalue: int, name: str) -> Any:
            # Python's own mmap would hold a file open for each lock.
            with open(_path(name), "r+b", buffering=0) as file:
                access = mmap.PROT_READ | mmap.PROT_WRITE
                address = libc.mmap(None, size, access, mmap.MAP_SHARED, file.fileno(), ctypes.c_long(0))
            if address == ctypes.c_void_p(-1).value:
                raise MemoryError
            lock = super()._rebuild(address, kind, maxvalue, None)
            lock.name = name
            return lock

        def __del__(self) -> None:
            libc.munmap(ctypes.c_void_p(self.handle), size)

    def unlink(name: str) -> None:
        os.unlink(_path(name))

    def open_memory(name: str, flags: int, mode: int = 0o777) -> int:
        return os.open(_path(name), flags, mode)

    vars(_multiprocessing).update(SemLock=SemLock, sem_unlink=unlink)
    vars(_posixshmem).update(shm_open=open_memory, shm_unlink=unlink)
    heap.Arena._dir_candidates = [os.environ[FOLDER_VARIABLE]]  # type: ignore[attr-defined]


if __name__ == "sitecustomize":
    install()
