"""On Windows, a job object holds a student's processes together, bounds them, and ends them with us."""

import ctypes
import os
import sys
import time
import weakref
from ctypes import c_int64, c_size_t, c_uint32, c_void_p
from typing import Any

import psutil

from autograder.sandbox.limits import MB, Limits
from autograder.sandbox.process_tree import ProcessTree, total

_ACCOUNTING, _MEMBERS, _LIMITS = 1, 3, 9  # kinds of information
_TIME, _PROCESSES, _MEMORY, _NO_CRASH_DIALOG, _END_ON_CLOSE = 0x4, 0x8, 0x200, 0x400, 0x2000
_SET_QUOTA_AND_TERMINATE = 0x101
_STEPS_A_SECOND = 10**7
_SECONDS_TO_END = 5


class _BasicLimits(ctypes.Structure):
    _fields_ = [
        ("time_of_each", c_int64), ("time", c_int64), ("flags", c_uint32), ("working_set", c_size_t * 2),
        ("processes", c_uint32), ("affinity", c_size_t), ("priorities", c_uint32 * 2),
    ]  # fmt: skip


class _Limits(ctypes.Structure):
    _anonymous_ = ["basic"]
    _fields_ = [
        ("basic", _BasicLimits), ("transfers", c_int64 * 6),
        ("memory_of_each", c_size_t), ("memory", c_size_t), ("peaks", c_size_t * 2),
    ]  # fmt: skip


class _Accounting(ctypes.Structure):
    _fields_ = [("times", c_int64 * 2), ("recent_times", c_int64 * 2), ("counts", c_uint32 * 4)]


class _Members(ctypes.Structure):
    _fields_ = [("assigned", c_uint32), ("listed", c_uint32), ("ids", c_size_t * 4096)]


_kernel: Any
if sys.platform == "win32":
    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = c_void_p


def _call(name: str, *arguments: object) -> int:
    if sys.platform != "win32":
        raise OSError("job objects need Windows")
    if not (result := getattr(_kernel, name)(*arguments)):
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class JobObject(ProcessTree):
    def __init__(self, pid: int) -> None:
        """The process must not have started another yet."""
        super().__init__(pid)
        self._job = c_void_p(_call("CreateJobObjectW", None, None))
        weakref.finalize(self, _call, "CloseHandle", self._job)
        self._set(0)
        process = c_void_p(_call("OpenProcess", _SET_QUOTA_AND_TERMINATE, False, pid))
        try:
            _call("AssignProcessToJobObject", self._job, process)
        finally:
            _call("CloseHandle", process)

    def members(self) -> list[int]:
        found = self._query(_MEMBERS, _Members())
        return found.ids[: found.listed]

    def has_ended(self) -> bool:
        return self.pid not in self.members()

    def computed(self, members: list[int]) -> float:
        if steps := sum(self._query(_ACCOUNTING, _Accounting()).times):
            return steps / _STEPS_A_SECOND
        # Wine keeps no account of a job, nor of another process as a whole.
        return total(members, lambda one: sum(sum(thread[1:]) for thread in one.threads()))

    def bound(self, limits: Limits) -> None:
        """Time and processes get some slack, so that the checker sees the excess first and can name it."""
        self._set(
            _TIME | _PROCESSES | _MEMORY,
            time=int(min(2 * (limits.submission_seconds + 1) * (os.cpu_count() or 1), 1e9) * _STEPS_A_SECOND),
            processes=limits.processes + 2,
            memory=psutil.Process(self.pid).memory_info().vms + int(limits.memory_mb * MB),
        )

    def end(self) -> None:
        _call("TerminateJobObject", self._job, 1)
        deadline = time.monotonic() + _SECONDS_TO_END
        while self.members() and time.monotonic() < deadline:  # until then their files cannot be deleted
            time.sleep(0.005)

    def _set(self, flags: int, **values: int) -> None:
        limits = _Limits(flags=flags | _END_ON_CLOSE | _NO_CRASH_DIALOG, **values)
        _call("SetInformationJobObject", self._job, _LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))

    def _query(self, kind: int, found: ctypes.Structure) -> Any:
        _call("QueryInformationJobObject", self._job, kind, ctypes.byref(found), ctypes.sizeof(found), None)
        return found
