"""A student's processes on Windows, held together in a job object.

Windows has neither process groups that can be killed at once nor resource limits that a process sets for
itself. A *job object* does both jobs. It is a kernel object to which a process is assigned, and which all
that process's descendants then join. Windows lists its members, adds up their CPU time, enforces limits on
them together, and can end them when the last handle to the job is closed. So they end with the grader,
even if it is killed.

A job object does not restrict files or the network. The structures and constants here are those of
<winnt.h>, and the functions those of kernel32.
"""

import ctypes
import os
import sys
import time
import weakref
from ctypes import c_int64, c_size_t, c_uint32, c_void_p
from typing import Any

import psutil

from autograder.sandbox.limits import MB, Limits
from autograder.sandbox.process_tree import ProcessTree, sum_over

# JOBOBJECTINFOCLASS: which structure a call reads or writes.
_BASIC_ACCOUNTING_INFORMATION = 1
_BASIC_PROCESS_ID_LIST = 3
_EXTENDED_LIMIT_INFORMATION = 9

# JOB_OBJECT_LIMIT_*: which limits are in force.
_LIMIT_JOB_TIME = 0x4
_LIMIT_ACTIVE_PROCESS = 0x8
_LIMIT_JOB_MEMORY = 0x200
_LIMIT_DIE_ON_UNHANDLED_EXCEPTION = 0x400  # A crash opens no dialog.
_LIMIT_KILL_ON_JOB_CLOSE = 0x2000

_PROCESS_SET_QUOTA_AND_TERMINATE = 0x101  # the rights that assigning a process to a job needs
_TICKS_PER_SECOND = 10**7
_MAX_SECONDS_TO_END = 5


class _BasicLimits(ctypes.Structure):
    """JOBOBJECT_BASIC_LIMIT_INFORMATION."""

    _fields_ = [
        ("process_time", c_int64),
        ("job_time", c_int64),
        ("flags", c_uint32),
        ("working_set", c_size_t * 2),
        ("active_processes", c_uint32),
        ("affinity", c_size_t),
        ("priorities", c_uint32 * 2),
    ]


class _ExtendedLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION. The fields of `basic` can be named as its own."""

    _anonymous_ = ["basic"]
    _fields_ = [
        ("basic", _BasicLimits),
        ("io_counters", c_int64 * 6),
        ("process_memory", c_size_t),
        ("job_memory", c_size_t),
        ("peak_memory", c_size_t * 2),
    ]


class _Accounting(ctypes.Structure):
    """JOBOBJECT_BASIC_ACCOUNTING_INFORMATION. Each pair of times is in user mode and in the kernel."""

    _fields_ = [("times", c_int64 * 2), ("recent_times", c_int64 * 2), ("counts", c_uint32 * 4)]


class _ProcessIdList(ctypes.Structure):
    """JOBOBJECT_BASIC_PROCESS_ID_LIST, with room for 4,096 ids."""

    _fields_ = [("assigned", c_uint32), ("listed", c_uint32), ("ids", c_size_t * 4096)]


_kernel32: Any
if sys.platform == "win32":
    _kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
    # Both return a handle, which does not fit ctypes' default `int`.
    _kernel32.CreateJobObjectW.restype = c_void_p
    _kernel32.OpenProcess.restype = c_void_p


def _call(name: str, *arguments: object) -> int:
    """Call a function of kernel32 that returns 0 on failure, and raise `OSError` for that."""
    if sys.platform != "win32":
        raise OSError("job objects need Windows")
    result = getattr(_kernel32, name)(*arguments)
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def _cpu_seconds_of_threads(process: psutil.Process) -> float:
    return sum(thread.user_time + thread.system_time for thread in process.threads())


class JobObject(ProcessTree):
    """A process tree that Windows itself keeps track of."""

    def __init__(self, pid: int) -> None:
        """Put a process into a new job. It must not have started another process yet."""
        super().__init__(pid)
        self._job = c_void_p(_call("CreateJobObjectW", None, None))
        weakref.finalize(self, _call, "CloseHandle", self._job)
        self._set_limits(0)
        process = c_void_p(_call("OpenProcess", _PROCESS_SET_QUOTA_AND_TERMINATE, False, pid))
        try:
            _call("AssignProcessToJobObject", self._job, process)
        finally:
            _call("CloseHandle", process)

    def members(self) -> list[int]:
        id_list = self._query(_BASIC_PROCESS_ID_LIST, _ProcessIdList())
        return id_list.ids[: id_list.listed]

    def has_ended(self) -> bool:
        return self.pid not in self.members()

    def cpu_seconds(self, members: list[int]) -> float:
        accounting = self._query(_BASIC_ACCOUNTING_INFORMATION, _Accounting())
        ticks = sum(accounting.times)
        if ticks:
            return ticks / _TICKS_PER_SECOND
        # Wine keeps no account of a job, nor of another process as a whole.
        return sum_over(members, _cpu_seconds_of_threads)

    def apply_limits(self, limits: Limits) -> None:
        """Have Windows cap the job's CPU time, processes and memory.

        Time and processes get some slack, so that the checker sees the excess first and can name it.
        """
        cores = os.cpu_count() or 1
        cpu_seconds = min(2 * (limits.submission_seconds + 1) * cores, 1e9)
        self._set_limits(
            _LIMIT_JOB_TIME | _LIMIT_ACTIVE_PROCESS | _LIMIT_JOB_MEMORY,
            job_time=int(cpu_seconds * _TICKS_PER_SECOND),
            active_processes=limits.processes + 2,
            job_memory=psutil.Process(self.pid).memory_info().vms + int(limits.memory_mb * MB),
        )

    def end(self) -> None:
        _call("TerminateJobObject", self._job, 1)
        # Their files cannot be deleted until they have really gone.
        deadline = time.monotonic() + _MAX_SECONDS_TO_END
        while self.members() and time.monotonic() < deadline:
            time.sleep(0.005)

    def _set_limits(self, flags: int, **fields: int) -> None:
        flags |= _LIMIT_KILL_ON_JOB_CLOSE | _LIMIT_DIE_ON_UNHANDLED_EXCEPTION
        limits = _ExtendedLimits(flags=flags, **fields)
        size = ctypes.sizeof(limits)
        _call("SetInformationJobObject", self._job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), size)

    def _query(self, information_class: int, structure: ctypes.Structure) -> Any:
        """Have Windows fill `structure`, and return it."""
        size = ctypes.sizeof(structure)
        _call("QueryInformationJobObject", self._job, information_class, ctypes.byref(structure), size, None)
        return structure
