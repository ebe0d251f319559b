"""Seccomp filters for what Landlock leaves open: file modes, other processes' settings, and sockets.

A seccomp filter is a small program that Linux runs before each of a process's system calls. It sees the
call's number and its raw arguments, and returns an action: allow the call, or fail it with an errno, for
example. It cannot follow a pointer, so it cannot see a path. That is why files are left to Landlock.

The policy is a list of `_Rule`s. The first that matches a call decides, and a call that none matches is
allowed. These two let a process change its own resource limits (a first argument of 0) and nobody else's:

    _Rule("prlimit64", _ALLOW, argument=0, equals=0)
    _Rule("prlimit64", _REFUSE)

`_compile` turns the rules into the kernel's instruction set, classic BPF. See `man 2 seccomp`.
"""

import ctypes
import errno
import functools
import platform
import struct
from collections.abc import Iterator
from typing import NamedTuple

from autograder.sandbox.landlock import Coverage
from autograder.sandbox.libc import libc
from autograder.sandbox.syscall_numbers import ARCHITECTURES, syscall_number

# The policy

# A filter's actions: SECCOMP_RET_* in <linux/seccomp.h>.
_ALLOW = 0x7FFF0000
_KILL_PROCESS = 0x80000000
_ASK_LISTENER = 0x7FC00000  # The call waits for the `signal_gate`.
_RETURN_ERRNO = 0x00050000  # The call is skipped, and the low bits are its errno.
_IGNORE = _RETURN_ERRNO | 0  # It "succeeds" and does nothing, so `shutil.copy` and `Popen` keep working.
_REFUSE = _RETURN_ERRNO | errno.EPERM
_NOT_IMPLEMENTED = _RETURN_ERRNO | 38  # This is Linux's ENOSYS, on which a program tries the older call.

_REFUSED_CALLS = (
    # These could get round the other checks.
    "io_uring_setup", "open_by_handle_at", "unshare",
    # These make objects that outlive the process, or that another student's process could find.
    "shmget", "semget", "msgget", "mq_open", "add_key", "request_key", "keyctl",
)  # fmt: skip
_IGNORED_CALLS = (
    # Landlock does not protect a file's mode, owner, times or attributes.
    "chmod", "fchmod", "fchmodat", "fchmodat2", "chown", "fchown", "lchown", "fchownat",
    "utime", "utimes", "futimesat", "file_setattr",
    "setxattr", "lsetxattr", "fsetxattr", "setxattrat",
    "removexattr", "lremovexattr", "fremovexattr", "removexattrat",
    # These could slow another process down.
    "setpriority", "ioprio_set", "sched_setaffinity", "sched_setparam", "sched_setscheduler", "sched_setattr",
)  # fmt: skip
# These are ignored too. No child leaves the process group, so one signal ends them all.
_REGROUPING_CALLS = ("setsid", "setpgid")
# The first argument of each is the target.
_SIGNALLING_CALLS = ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo")

# Linux's values for the arguments that rules look at. Python's modules lack some of them on other systems.
_AF_UNIX = 1
_SOCK_DGRAM = 2
_DGRAM_OR_RAW_MASK = 0xE  # SOCK_RAW is 3, so under this mask it equals SOCK_DGRAM.
_O_RDONLY = 0
_O_ACCMODE = 3
_O_TRUNC = 0o1000
_F_SETOWN = 8
_F_SETOWN_EX = 15
_FIOSETOWN = 0x8901
_SIOCSPGRP = 0x8902


class _Rule(NamedTuple):
    """What to do about a system call.

    With `argument`, a position from 0, the rule matches only where `arguments[argument] & mask == equals`.
    """

    call: str
    action: int
    argument: int | None = None
    equals: int = 0
    mask: int = 0xFFFFFFFF


def _main_rules(coverage: Coverage, may_regroup: bool = False) -> Iterator[_Rule]:
    """Yield the rules of the main filter. Some are needed only where Landlock's `coverage` falls short."""
    for call in _REFUSED_CALLS:
        yield _Rule(call, _REFUSE)
    for call in _IGNORED_CALLS:
        yield _Rule(call, _IGNORE)
    if not may_regroup:
        for call in _REGROUPING_CALLS:
            yield _Rule(call, _IGNORE)

    # `timeout` signals group 0, meaning a group of its own. It never got one, so that would end the notebook.
    yield _Rule("kill", _IGNORE, argument=0, equals=0)

    # A process may change only its own limits.
    yield _Rule("prlimit64", _ALLOW, argument=0, equals=0)
    yield _Rule("prlimit64", _REFUSE)

    # `Path.touch` tries to set the times to now (a null pointer), and makes the file only if that fails.
    yield _Rule("utimensat", _REFUSE, argument=2, equals=0)
    yield _Rule("utimensat", _IGNORE)

    if coverage.unix_sockets:
        yield _Rule("socket", _ALLOW, argument=0, equals=_AF_UNIX)
    else:
        # One end of a pair of datagram sockets can send to any address.
        yield _Rule("socketpair", _REFUSE, argument=1, equals=_SOCK_DGRAM, mask=_DGRAM_OR_RAW_MASK)
    yield _Rule("socket", _REFUSE)

    if coverage.files and not coverage.truncation:
        yield from _truncation_rules()


def _truncation_rules() -> Iterator[_Rule]:
    """Yield the rules that let a file be truncated only once Landlock has let it be opened for writing."""
    yield _Rule("truncate", _REFUSE)
    yield _Rule("openat2", _NOT_IMPLEMENTED)  # Its flags are behind a pointer.
    for call, flags_argument in (("open", 1), ("openat", 2)):
        # O_TRUNC also works in these two modes, which Landlock does not take for writing.
        for mode in (_O_RDONLY, _O_ACCMODE):
            yield _Rule(call, _REFUSE, flags_argument, equals=_O_TRUNC | mode, mask=_O_TRUNC | _O_ACCMODE)


def _signal_rules() -> Iterator[_Rule]:
    """Yield the rules that leave no way to send a signal but through the `signal_gate`."""
    for call in _SIGNALLING_CALLS:
        yield _Rule(call, _ASK_LISTENER)
    yield _Rule("pidfd_send_signal", _NOT_IMPLEMENTED)  # Its target is a descriptor, which tells us nothing.
    yield _Rule("ptrace", _REFUSE)
    # A file's "owner" gets a signal when there is something to read.
    for command in (_F_SETOWN, _F_SETOWN_EX):
        yield _Rule("fcntl", _REFUSE, argument=1, equals=command)
    for command in (_FIOSETOWN, _SIOCSPGRP):
        yield _Rule("ioctl", _REFUSE, argument=1, equals=command)


_SIGNAL_RULES = tuple(_signal_rules())

# Compiling rules to BPF

# Operation codes. The machine has one register, which holds 32 bits.
_LOAD = 0x20
_AND = 0x54
_JUMP_IF_EQUAL = 0x15
_JUMP_IF_AT_LEAST = 0x35
_RETURN = 0x06

# Offsets in `struct seccomp_data`, from which a filter loads.
_NUMBER_OFFSET = 0
_ARCHITECTURE_OFFSET = 4
_ARGUMENTS_OFFSET = 16
_ARGUMENT_BYTES = 8

_FIRST_X32_NUMBER = 0x40000000  # From here on, x86-64 numbers every call a second time.
_SOCK_FILTER = struct.Struct("HBBI")


class _Instruction(NamedTuple):
    """One instruction of BPF. A jump says how many of the next instructions to skip."""

    code: int
    operand: int
    skip_if_true: int = 0
    skip_if_false: int = 0

    def pack(self) -> bytes:
        return _SOCK_FILTER.pack(self.code, self.skip_if_true, self.skip_if_false, self.operand)


@functools.cache
def _compile(rules: tuple[_Rule, ...]) -> bytes:
    """Compile rules to a filter. It is empty on a processor whose numbers we lack."""
    machine = platform.machine()
    is_64_bit = struct.calcsize("P") == 8
    if machine not in ARCHITECTURES or not is_64_bit:
        return b""

    # A call under any other numbering would slip past the rules, so it kills the process.
    program = [
        _Instruction(_LOAD, _ARCHITECTURE_OFFSET),
        _Instruction(_JUMP_IF_EQUAL, ARCHITECTURES[machine], skip_if_true=1),
        _Instruction(_RETURN, _KILL_PROCESS),
        _Instruction(_LOAD, _NUMBER_OFFSET),
        _Instruction(_JUMP_IF_AT_LEAST, _FIRST_X32_NUMBER, skip_if_false=1),
        _Instruction(_RETURN, _KILL_PROCESS),
    ]
    for rule in rules:
        number = syscall_number(rule.call, machine)
        if number is not None:
            body = _compile_body(rule)
            program.append(_Instruction(_JUMP_IF_EQUAL, number, skip_if_false=len(body)))
            program.extend(body)
    program.append(_Instruction(_RETURN, _ALLOW))
    return b"".join(instruction.pack() for instruction in program)


def _compile_body(rule: _Rule) -> list[_Instruction]:
    """Compile what runs once the call's number has matched the rule's."""
    if rule.argument is None:
        return [_Instruction(_RETURN, rule.action)]
    return [
        _Instruction(_LOAD, _ARGUMENTS_OFFSET + _ARGUMENT_BYTES * rule.argument),
        _Instruction(_AND, rule.mask),
        _Instruction(_JUMP_IF_EQUAL, rule.equals, skip_if_false=1),
        _Instruction(_RETURN, rule.action),
        _Instruction(_LOAD, _NUMBER_OFFSET),  # The next rule expects the number in the register.
    ]


# Installing filters

_SET_MODE_FILTER = 1
_FLAG_NEW_LISTENER = 8


def _install(rules: tuple[_Rule, ...], flags: int = 0) -> int:
    """Put a filter in force. Return what the `seccomp` call does, which is below 0 on failure."""
    program = _compile(rules)
    if not program:
        return -1
    instructions = ctypes.create_string_buffer(program)
    instruction_count = len(program) // _SOCK_FILTER.size
    sock_fprog = ctypes.create_string_buffer(
        struct.pack("HP", instruction_count, ctypes.addressof(instructions))
    )
    return libc().syscall(syscall_number("seccomp", platform.machine()), _SET_MODE_FILTER, flags, sock_fprog)


def compile_filters(coverage: Coverage) -> None:
    """Compile both filters ahead of time, so that forks find them in the cache."""
    _compile(tuple(_main_rules(coverage)))
    _compile(_SIGNAL_RULES)


def install_filter(coverage: Coverage, may_regroup: bool) -> bool:
    """Install the main filter, and return whether it is now in force.

    With `may_regroup`, a child can start a process group of its own.
    """
    return _install(tuple(_main_rules(coverage, may_regroup))) == 0


def install_signal_filter() -> int | None:
    """Make each signal wait for the `signal_gate`, and return the listener that the gate needs.

    Returns None if the kernel refuses, as it does to a process that is under another listener already.
    """
    listener = _install(_SIGNAL_RULES, _FLAG_NEW_LISTENER)
    return listener if listener >= 0 else None
