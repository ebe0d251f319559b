"""The numbers by which Linux knows the system calls that our seccomp filters mention.

They differ between processors. 64-bit Arm lacks some old calls, which have a newer form that ends in "at".
"""

from typing import NamedTuple


class _Numbers(NamedTuple):
    """One call's number on each processor, under the name that `platform.machine()` gives."""

    x86_64: int
    aarch64: int | None


# How the kernel tells a filter which processor's numbers a call uses: AUDIT_ARCH_* in <linux/audit.h>.
ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}

_NUMBERS = {
    "add_key": _Numbers(248, 217),
    "chmod": _Numbers(90, None),
    "chown": _Numbers(92, None),
    "fchmod": _Numbers(91, 52),
    "fchmodat": _Numbers(268, 53),
    "fchmodat2": _Numbers(452, 452),
    "fchown": _Numbers(93, 55),
    "fchownat": _Numbers(260, 54),
    "fcntl": _Numbers(72, 25),
    "file_setattr": _Numbers(469, 469),
    "fremovexattr": _Numbers(199, 16),
    "fsetxattr": _Numbers(190, 7),
    "futimesat": _Numbers(261, None),
    "io_uring_setup": _Numbers(425, 425),
    "ioctl": _Numbers(16, 29),
    "ioprio_set": _Numbers(251, 30),
    "keyctl": _Numbers(250, 219),
    "kill": _Numbers(62, 129),
    "lchown": _Numbers(94, None),
    "lremovexattr": _Numbers(198, 15),
    "lsetxattr": _Numbers(189, 6),
    "mq_open": _Numbers(240, 180),
    "msgget": _Numbers(68, 186),
    "open": _Numbers(2, None),
    "open_by_handle_at": _Numbers(304, 265),
    "openat": _Numbers(257, 56),
    "openat2": _Numbers(437, 437),
    "pidfd_send_signal": _Numbers(424, 424),
    "prlimit64": _Numbers(302, 261),
    "ptrace": _Numbers(101, 117),
    "removexattr": _Numbers(197, 14),
    "removexattrat": _Numbers(466, 466),
    "request_key": _Numbers(249, 218),
    "rt_sigqueueinfo": _Numbers(129, 138),
    "rt_tgsigqueueinfo": _Numbers(297, 240),
    "sched_setaffinity": _Numbers(203, 122),
    "sched_setattr": _Numbers(314, 274),
    "sched_setparam": _Numbers(142, 118),
    "sched_setscheduler": _Numbers(144, 119),
    "seccomp": _Numbers(317, 277),
    "semget": _Numbers(64, 190),
    "setpgid": _Numbers(109, 154),
    "setpriority": _Numbers(141, 140),
    "setsid": _Numbers(112, 157),
    "setxattr": _Numbers(188, 5),
    "setxattrat": _Numbers(463, 463),
    "shmget": _Numbers(29, 194),
    "socket": _Numbers(41, 198),
    "socketpair": _Numbers(53, 199),
    "tgkill": _Numbers(234, 131),
    "tkill": _Numbers(200, 130),
    "truncate": _Numbers(76, 45),
    "unshare": _Numbers(272, 97),
    "utime": _Numbers(132, None),
    "utimensat": _Numbers(280, 88),
    "utimes": _Numbers(235, None),
}


def syscall_number(call: str, machine: str) -> int | None:
    """Return a call's number on one of `ARCHITECTURES`, or None if that has no such call."""
    return getattr(_NUMBERS[call], machine)
