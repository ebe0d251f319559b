"""A seccomp filter for what Landlock leaves open: file modes, other processes' settings, raw sockets."""

import ctypes
import errno
import functools
import platform
import struct
from collections.abc import Iterator
from typing import NamedTuple

from autograder.sandbox.landlock import Covered

_ALLOW, _KILL, _ASK = 0x7FFF0000, 0x80000000, 0x7FC00000
_IGNORE = 0x00050000  # "succeeds" and does nothing, so that shutil.copy and Popen keep working
_REFUSE = _IGNORE | errno.EPERM
_UNKNOWN = _IGNORE | 38  # ENOSYS, on which a program tries the older call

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
_SIGNALLING = {  # the first argument of each says whom
    "kill": (62, 129), "tkill": (200, 130), "tgkill": (234, 131),
    "rt_sigqueueinfo": (129, 138), "rt_tgsigqueueinfo": (297, 240),
}  # fmt: skip
_NUMBERS: dict[str, tuple[int, int | None]] = {
    **_REFUSED, **_IGNORED, **_SIGNALLING,
    "prlimit64": (302, 261), "utimensat": (280, 88), "socket": (41, 198), "socketpair": (53, 199),
    "truncate": (76, 45), "open": (2, None), "openat": (257, 56), "openat2": (437, 437),
    "pidfd_send_signal": (424, 424), "ptrace": (101, 117), "fcntl": (72, 25), "ioctl": (16, 29),
    "seccomp": (317, 277),
}  # fmt: skip
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

_AF_UNIX, _SOCK_DGRAM, _DGRAM_OR_RAW_BITS = 1, 2, 0xE
_O_TRUNC, _O_ACCMODE = 0o1000, 3
_F_SETOWN, _F_SETOWN_EX, _FIOSETOWN, _SIOCSPGRP = 8, 15, 0x8901, 0x8902

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16
_X32_CALLS = 0x40000000
_SET_MODE_FILTER, _NEW_LISTENER = 1, 8


class _Rule(NamedTuple):
    """The first that fits a call decides. With `argument`, it fits where that one's `bits` are `value`."""

    call: str
    action: int
    argument: int | None = None
    value: int = 0
    bits: int = 0xFFFFFFFF


def _rules(covered: Covered) -> Iterator[_Rule]:
    yield from (_Rule(call, _REFUSE) for call in _REFUSED)
    yield from (_Rule(call, _IGNORE) for call in _IGNORED)
    yield _Rule("kill", _IGNORE, 0, 0)  # `timeout` means a group of its own, but would end the notebook
    yield from (_Rule("prlimit64", _ALLOW, 0, 0), _Rule("prlimit64", _REFUSE))  # its own limits only
    # Path.touch makes the file only if this fails.
    yield from (_Rule("utimensat", _REFUSE, 2, 0), _Rule("utimensat", _IGNORE))
    if covered.unix_sockets:
        yield _Rule("socket", _ALLOW, 0, _AF_UNIX)
    else:  # one end of such a pair can send to any address
        yield _Rule("socketpair", _REFUSE, 1, _SOCK_DGRAM, _DGRAM_OR_RAW_BITS)
    yield _Rule("socket", _REFUSE)
    if covered.files and not covered.truncation:
        yield from (_Rule("truncate", _REFUSE), _Rule("openat2", _UNKNOWN))
        for call, argument in (("open", 1), ("openat", 2)):
            for mode in (0, _O_ACCMODE):  # those that Landlock does not take for writing
                yield _Rule(call, _REFUSE, argument, _O_TRUNC | mode, _O_TRUNC | _O_ACCMODE)


_SIGNAL_RULES = (
    *(_Rule(call, _ASK) for call in _SIGNALLING),
    *(_Rule("pidfd_send_signal", _UNKNOWN), _Rule("ptrace", _REFUSE)),
    # A file's "owner" gets a signal when there is something to read.
    *(_Rule("fcntl", _REFUSE, 1, command) for command in (_F_SETOWN, _F_SETOWN_EX)),
    *(_Rule("ioctl", _REFUSE, 1, command) for command in (_FIOSETOWN, _SIOCSPGRP)),
)


@functools.cache
def libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def prctl(option: int, *values: int) -> bool:
    arguments = [ctypes.c_ulong(value) for value in (*values, 0, 0, 0, 0)[:4]]
    return libc().prctl(option, *arguments) == 0


@functools.cache
def _program(rules: tuple[_Rule, ...]) -> bytes:
    """Empty on a machine whose numbers we lack."""
    if platform.machine() not in _MACHINES or struct.calcsize("P") != 8:
        return b""
    column, architecture = _MACHINES[platform.machine()]
    # An instruction is: code, steps to skip if true, steps to skip if false, operand.
    steps = [(_LOAD, 0, 0, _ARCHITECTURE_AT), (_IF_EQUAL, 1, 0, architecture), (_RETURN, 0, 0, _KILL)]
    steps += [(_LOAD, 0, 0, _NUMBER_AT), (_IF_AT_LEAST, 0, 1, _X32_CALLS), (_RETURN, 0, 0, _KILL)]
    for rule in rules:
        body = [(_RETURN, 0, 0, rule.action)]
        if rule.argument is not None:
            look = [(_LOAD, 0, 0, _ARGUMENTS_AT + 8 * rule.argument), (_AND, 0, 0, rule.bits)]
            body = [*look, (_IF_EQUAL, 0, 1, rule.value), *body, (_LOAD, 0, 0, _NUMBER_AT)]
        if (number := _NUMBERS[rule.call][column]) is not None:
            steps += [(_IF_EQUAL, 0, len(body), number), *body]
    steps.append((_RETURN, 0, 0, _ALLOW))
    return b"".join(struct.pack("HBBI", *step) for step in steps)


def _install(rules: tuple[_Rule, ...], flags: int = 0) -> int:
    """What the kernel says, which is below 0 if it refuses."""
    if not (instructions := _program(rules)):
        return -1
    number = _NUMBERS["seccomp"][_MACHINES[platform.machine()][0]]
    code = ctypes.create_string_buffer(instructions)
    header = ctypes.create_string_buffer(struct.pack("HP", len(instructions) // 8, ctypes.addressof(code)))
    return libc().syscall(number, _SET_MODE_FILTER, flags, header)


def prepare(covered: Covered) -> None:
    for rules in (tuple(_rules(covered)), _SIGNAL_RULES):
        _program(rules)


def install_filter(covered: Covered) -> bool:
    """Whether the filter is now in force."""
    return _install(tuple(_rules(covered))) == 0


def hold_signals() -> int | None:
    """Makes each signal wait for leave. Returns the descriptor on which that is given, if it can be had."""
    listener = _install(_SIGNAL_RULES, _NEW_LISTENER)
    return listener if listener >= 0 else None
