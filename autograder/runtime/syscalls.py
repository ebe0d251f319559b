"""A seccomp filter for what Landlock leaves open: file modes, other processes' settings, raw sockets."""

import ctypes
import errno
import functools
import platform
import struct

_ALLOW, _KILL = 0x7FFF0000, 0x80000000
_REFUSE = 0x00050000 | errno.EPERM
_IGNORE = 0x00050000  # "succeeds" and does nothing, so that shutil.copy and Popen keep working

# Each call's numbers on x86-64 and on 64-bit Arm.
_REFUSED = {
    "io_uring_setup": (425, 425), "open_by_handle_at": (304, 265), "unshare": (272, 97),
    "shmget": (29, 194), "semget": (64, 190), "msgget": (68, 186), "mq_open": (240, 180),
    "add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219),
}  # fmt: skip
_IGNORED = {
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452),
    "chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None), "file_setattr": (469, 469),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7), "setxattrat": (463, 463),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16),
    "removexattrat": (466, 466),
    "setpriority": (141, 140), "ioprio_set": (251, 30), "sched_setaffinity": (203, 122),
    "sched_setparam": (142, 118), "sched_setscheduler": (144, 119), "sched_setattr": (314, 274),
    # No child leaves the process group, so one signal ends them all.
    "setsid": (112, 157), "setpgid": (109, 154),
}  # fmt: skip
# Numbers, the argument that decides, a value, the action where it has that value, and the action otherwise.
_BY_ARGUMENT = [
    ((302, 261), 0, 0, _ALLOW, _REFUSE),  # prlimit64: its own limits only
    ((280, 88), 2, 0, _REFUSE, _IGNORE),  # utimensat: Path.touch makes the file only if this fails
]
_SOCKET, _AF_UNIX = (41, 198), 1
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16
_X32_CALLS = 0x40000000
_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 22, 2


@functools.cache
def libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def prctl(option: int, *values: int) -> bool:
    arguments = [ctypes.c_ulong(value) for value in (*values, 0, 0, 0, 0)[:4]]
    return libc().prctl(option, *arguments) == 0


@functools.cache
def program(unix_sockets: bool) -> bytes | None:
    if platform.machine() not in _MACHINES or struct.calcsize("P") != 8:
        return None
    column, architecture = _MACHINES[platform.machine()]
    # An instruction is: code, steps to skip if true, steps to skip if false, operand.
    steps = [(_LOAD, 0, 0, _ARCHITECTURE_AT), (_IF_EQUAL, 1, 0, architecture), (_RETURN, 0, 0, _KILL)]
    steps += [(_LOAD, 0, 0, _NUMBER_AT), (_IF_AT_LEAST, 0, 1, _X32_CALLS), (_RETURN, 0, 0, _KILL)]
    for table, action in ((_REFUSED, _REFUSE), (_IGNORED, _IGNORE)):
        for numbers in table.values():
            if (number := numbers[column]) is not None:
                steps += [(_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, action)]
    sockets = (_SOCKET, 0, _AF_UNIX, _ALLOW if unix_sockets else _REFUSE, _REFUSE)
    for numbers, argument, value, if_equal, otherwise in (*_BY_ARGUMENT, sockets):
        steps += [(_IF_EQUAL, 0, 4, numbers[column]), (_LOAD, 0, 0, _ARGUMENTS_AT + 8 * argument)]
        steps += [(_IF_EQUAL, 0, 1, value), (_RETURN, 0, 0, if_equal), (_RETURN, 0, 0, otherwise)]
    steps.append((_RETURN, 0, 0, _ALLOW))
    return b"".join(struct.pack("HBBI", *step) for step in steps)


def install_filter(unix_sockets: bool) -> bool:
    """Whether the filter is now in force."""
    if (instructions := program(unix_sockets)) is None:
        return False
    code = ctypes.create_string_buffer(instructions)
    header = ctypes.create_string_buffer(struct.pack("HP", len(instructions) // 8, ctypes.addressof(code)))
    return prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(header))
